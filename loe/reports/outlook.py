"""Whether a forecast goes through, in a sentence or two."""

from loe.reports.document import Paragraph, Tone
from loe.reports.forecast import Forecast
from loe.reports.wording import joined
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.text import plural

RUNS_SHORT = "Something runs short in "


def outlook(forecast: Forecast) -> Paragraph:
    if warning := first_shortage(forecast):
        return Paragraph("Forecast", warning, Tone.ALARM)
    return Paragraph("Forecast", all_clear(forecast))


def first_shortage(forecast: Forecast) -> str:
    """The first balance below zero, and the first order that is left out. Empty if there is neither."""
    return joined(_arrears(forecast), left_out(forecast))


def all_clear(forecast: Forecast) -> str:
    last = show_turn(forecast.this_year[-1].report.turn)
    return f"On income, upkeep and your orders so far, nothing runs short up to the end of {last}."


def left_out(forecast: Forecast) -> str:
    """Of the orders that the figures leave out, the first that is refused, and how many there are."""
    if not forecast.setbacks:
        return forecast.stopped
    first = min(forecast.setbacks, key=lambda setback: not setback.is_refusal)
    summary = first.result.summary
    text = f"{first.label} {first.fate}: {summary}."
    if first.short:
        text = f"{RUNS_SHORT}{show_turn(first.turns[0])}: you cannot afford to {summary}."
    more = len(forecast.setbacks) - 1
    return joined(text, f"The figures leave out that and {plural(more, 'more order')}." * bool(more), forecast.stopped)


def _arrears(forecast: Forecast) -> str:
    for month in forecast.this_year:
        falls = [f"{name} falls to {show(left)}" for name, left in month.report.balances.items() if left < 0]
        if falls:
            return f"{RUNS_SHORT}{show_turn(month.report.turn)}: {'; '.join(falls)}."
    return ""
