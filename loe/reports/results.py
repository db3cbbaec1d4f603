"""What came of a power's orders, or would: in full for a check or a receipt, and in brief for a month that was run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from loe.engine.model.records import NoticeKind, Report
from loe.engine.phases.month import Month
from loe.engine.preview import MonthPreview
from loe.reports.document import Bullets, Document, Paragraph, Section
from loe.reports.markup import Tone, Toned
from loe.reports.wording import cost_of, joined
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem
from loe.rules.text import join_with_and


def flagged(report: Report) -> list[Problem]:
    """The notices of a power's month that are warnings."""
    return [Problem(notice.code, f"{report.name}: {notice.text}") for notice in report.notices if notice.code]


def check_document(
    title: str, preview: MonthPreview, sentences: Mapping[str, str], notes: Iterable[str], warnings: Iterable[Problem]
) -> Document:
    """What the month will make of one power's orders. `sentences` are the orders in full, by their results' ids."""
    questions = (Paragraph("For the moderator to rule on", each.facts) for each in preview.questions if each.is_open)
    items = [
        *_in_full(preview.report, sentences, with_waivers=False),
        *(Paragraph("", note) for note in notes),
        *questions,
        *_warnings([*warnings, *flagged(preview.report)]),
    ]
    return Document(title, [Bullets(items)])


def dry_run_document(month: Month) -> Document:
    """Every power's orders in full, with the id by which the moderator can waive each refusal."""
    powers = (
        Section(report.name, [Bullets([*_in_full(report, {}, with_waivers=True), *_warnings(flagged(report))])])
        for report in month.reports.values()
    )
    return Document("", [Paragraph("", f"A dry run of {show_turn(month.turn)}: nothing was changed."), *powers])


def month_document(month: Month) -> Document:
    """A line for each power in a month that was run, with whatever went wrong beneath it."""
    return Document(f"Ran {show_turn(month.turn)}.", [Bullets.of(map(_in_brief, month.reports.values()))])


def _in_brief(report: Report) -> Paragraph:
    counts = Counter(result.status for result in report.results)
    orders = join_with_and(f"{count} {status}" for status, count in counts.items()) or "no orders"
    spent = total(term for result in report.results for term in result.spent.items())
    faults = [line for result in report.results for line in _faults(result.problems, result.warnings, "refused")]
    text = f"{orders}; spent {show_amounts(spent)}; has {show_amounts(report.balances)}"
    return Paragraph(report.name, text, details=[*faults, *_faults((), flagged(report))])


def _in_full(report: Report, sentences: Mapping[str, str], *, with_waivers: bool) -> Iterator[Paragraph]:
    several_files = len({result.row.file for result in report.results}) > 1
    for result in report.results:
        unit = "line" if result.row.is_line else "row"
        where = f"{result.row.file} {unit}" if several_files else unit.capitalize()
        fate = joined(result.status, cost_of(result), separator=", ")
        details: list[str | Toned] = [*result.working, result.outcome, *_faults(result.problems, result.warnings)]
        if with_waivers and not result.accepted:
            refusals = (question for question in result.questions if question.topic == "refusal")
            details += (f"to waive it: loe rule {question.id} waive --reason ..." for question in refusals)
        order = sentences.get(result.id, result.summary)
        number = f" (order {result.number})" if result.number else ""
        yield Paragraph(f"{where} {result.row.number}{number}", f"{order}: {fate}", details=details)
    if not report.results:
        yield Paragraph("", "No orders.")
    for release in report.releases:
        if release.odds:
            casting = release.casting
            yield Paragraph(f"Risk of {casting.name} by {casting.mage} ({release.module})", str(release.risk))
    yield Paragraph("After the month", show_amounts(report.balances))
    yield from (Paragraph("", notice.text) for notice in report.notices if notice.kind is NoticeKind.OFFER)


def _faults(problems: Iterable[Problem], warnings: Iterable[Problem], label: str = "problem") -> list[Toned]:
    alarms = [Toned(f"{label}: {problem}", Tone.ALARM) for problem in problems]
    return alarms + [Toned(f"warning: {warning}", Tone.CAUTION) for warning in warnings]


def _warnings(warnings: Iterable[Problem]) -> list[Paragraph]:
    return [Paragraph("warning", str(warning), Tone.CAUTION) for warning in warnings]
