"""A forecast as a report: whether the plan goes through, its balances, and its later orders."""

from collections.abc import Iterator

from msgspec.structs import replace

from loe.engine.model.records import Result
from loe.reports.calendar import Heading, calendar_sections
from loe.reports.document import (
    Document,
    Paragraph,
    ReportTable,
    Section,
    Tone,
    Toned,
    figure_columns,
    list_section,
)
from loe.reports.forecast import Forecast, label_of, order_key, outlook
from loe.reports.wording import cost_of, joined, sentence
from loe.rules.calendar import show_turn


def plan_document(forecast: Forecast, *, with_calendar: bool = False) -> Document:
    """The report of a forecast that has at least one month. The calendar is for a reader with no page for it."""
    verdict = outlook(forecast)
    tone = Tone.GOOD if verdict.tone is Tone.PLAIN else verdict.tone
    setbacks = (
        Paragraph(
            each.label, str(each), Tone.ALARM if each.is_refusal else Tone.CAUTION, query=_listed(forecast, each.result)
        )
        for each in forecast.setbacks
    )
    balances = forecast.balances
    months = [show_turn(month.report.turn) for month in forecast.months]
    table = ReportTable.of(["Month", *figure_columns(*balances)], zip(months, *balances.values(), strict=True))
    blocks: list[Paragraph | Section] = [
        replace(verdict, label="", tone=tone),
        Section("Balances at each month's end", [table]),
        *list_section(Heading.LEFT_OUT, setbacks),
        *list_section("Later orders", _later_orders(forecast)),
    ]
    if with_calendar:
        blocks += calendar_sections(forecast, without=(Heading.HELD, Heading.LEFT_OUT))
    return Document("Forecast", blocks, f"To {months[-1]}, if no die, event or other power intervenes.")


def _later_orders(forecast: Forecast) -> Iterator[Paragraph]:
    """Those that will run. The others are among the setbacks."""
    for first, *later in forecast.later_orders:
        if first.accepted:
            months = f"{show_turn(first.turn)} to {show_turn(later[-1].turn)}" if later else show_turn(first.turn)
            cost = f"{cost_of(first)} a month" if later and cost_of(first) else cost_of(first)
            warnings = (Toned(sentence(warning.message), Tone.CAUTION) for warning in first.warnings)
            details: list[str | Toned] = [joined(label_of(first.row), cost, separator=", "), *warnings]
            yield Paragraph(months, first.summary, details=details, query=_listed(forecast, first))


def _listed(forecast: Forecast, result: Result) -> dict[str, int] | None:
    """The number on the open month's list of the order that has this result, now or in a later month."""
    now = forecast.months[0].report.results
    return next(({"row": each.number} for each in now if each.number and order_key(each) == order_key(result)), None)
