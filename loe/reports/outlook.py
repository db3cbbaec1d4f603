"""Whether a power's forecast runs short of anything, in a sentence."""

from collections.abc import Sequence

from loe.engine.preview import MonthPreview
from loe.reports.document import Paragraph, Tone
from loe.rules.calendar import show_turn
from loe.rules.numbers import show

_MOST_CAUSES = 3


def outlook(previews: Sequence[MonthPreview]) -> Paragraph:
    if warning := first_shortage(previews):
        return Paragraph("Forecast", warning, Tone.ALARM)
    last = show_turn(previews[-1].report.turn)
    return Paragraph("Forecast", f"On income, upkeep and standing orders, nothing runs short up to the end of {last}.")


def first_shortage(previews: Sequence[MonthPreview]) -> str:
    """Names the first month in which something runs short. Empty if nothing does."""
    for preview in previews:
        if preview.short_of:
            return f"Something runs short in {show_turn(preview.report.turn)}: {shortage(preview)}."
    return ""


def shortage(preview: MonthPreview) -> str:
    balances = preview.report.balances
    causes = [
        f"{what} falls to {show(balances[what])}" if what in balances else f"you cannot afford to {what}"
        for what in dict.fromkeys(preview.short_of)
    ]
    if len(causes) > _MOST_CAUSES:
        causes[_MOST_CAUSES:] = ["and more"]
    return "; ".join(causes)
