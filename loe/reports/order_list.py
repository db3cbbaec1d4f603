"""Orders as they are shown: a power's list, what its last edit did, its receipts, and what came of them or would."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.records import NoticeKind, Report, Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import LineKind, OrderFile, PostLine, Submission
from loe.engine.orders.order_list import OrderList
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.phases.month import Month
from loe.engine.phases.plan import plan
from loe.engine.preview import MonthPreview, preview_month
from loe.reports.document import Bullets, Document, Paragraph, Section
from loe.reports.markup import Tone, Toned
from loe.rules import limits
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem
from loe.rules.text import join_with_and, joined, name_key, plural

_AMPLE = Decimal(limits.AMOUNT // 2)
_FATES = {
    Status.DONE: "accepted",
    Status.STARTED: "accepted",
    Status.SCHEDULED: "held",
    Status.RULING: "waits for a ruling",
    Status.REFUSED: "refused (the private receipt says why)",
}


class OrdersToWrite(Struct, frozen=True):
    """The cells of a power's orders by the ids of their results, as a job that a worker can take."""

    cells: dict[str, Mapping[str, str]]
    power: Power
    situation: Situation

    @classmethod
    def of(cls, preview: MonthPreview, situation: Situation) -> Self:
        return cls({result.id: result.row.cells for result in preview.report.results}, preview.power, situation)

    def written(self) -> dict[str, str]:
        """Every order's sentence, by the id of its result."""
        return dict(_Sentences(self))


class _Sentences(Mapping[str, str]):
    """Each is written when it is first asked for, since reading it back takes longer than running its order."""

    def __init__(self, orders: OrdersToWrite) -> None:
        self._cells = orders.cells
        reader = cache(lambda: SentenceReader(orders.power, orders.situation))
        self._written = cache(lambda id: sentence(orders.cells[id], reader()))

    def __getitem__(self, id: str) -> str:
        return self._written(id)

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)


def sentences_of(preview: MonthPreview, situation: Situation) -> Mapping[str, str]:
    """Each order in full, by the id of its result. Posted again, it is the same order."""
    return _Sentences(OrdersToWrite.of(preview, situation))


def public_receipt(
    power: Power, submission: Submission, situation: Situation, post: OrderFile, sentences: Mapping[str, str]
) -> Document:
    """A receipt that is safe to post: each of the post's own lines, whether it is accepted, and its price.

    A reason, an outcome or a warning may tell of balances, mages or other orders, so none is given. Nor is a price
    that would differ for a rich power with no assets or free classes, such as an instalment or a trait's price.
    What the player has since made of a line in private stays private, as does the name of a casting that the line
    calls only by its vessel.

    `sentences` are any that have been worked out already, by the ids of their results.
    """
    results = _results(power.copy(), submission, situation)
    if_rich = _results(_rich_and_unaided(power), submission, situation)

    def fates(line: PostLine) -> Iterator[str]:
        if line.kind is LineKind.NO_ORDERS or line.kind is LineKind.CANCEL:
            yield f"{line.said}: accepted"
            return
        for number in line.orders:
            result = results.get(number)
            if result and result.row.file != post.name:
                yield f"{line.said}: ordered already"
            elif result and (result.row.number, result.row.said) == (line.number, line.said):
                name = result.row.cells.get("Name", "")
                is_secret = power.count(name, *State) and name_key(name) not in name_key(line.said)
                read = line.said if is_secret else sentences.get(result.id) or sentence(result.row.cells)
                yield f"{read}: {_fate(result, if_rich.get(number))}"
            else:
                yield f"{line.said}: {'changed' if result else 'removed'} since"

    items = [f"Line {line.number}: {fate}" for line in post.lines for fate in fates(line)]
    title = f"Receipt for {power.name}, {show_turn(situation.turn)} ({post.digest[:12]})"
    return Document(title, [Bullets.of(items or ["No orders were found in the post."])])


def _results(power: Power, submission: Submission, situation: Situation) -> dict[int, Result]:
    plan(power, submission, situation)
    return {result.number: result for result in power.log.results}


def _rich_and_unaided(power: Power) -> Power:
    rich = power.copy()
    rich.balances = dict.fromkeys(power.balances, _AMPLE)
    rich.allowance = _AMPLE
    rich.assets = ()
    rich.purchases = []
    rich.mages = {key: replace(mage, free_aoe=0) for key, mage in power.mages.items()}
    return rich


def _fate(result: Result, if_rich: Result | None) -> str:
    if result.row.is_unread and result.problems[0].code == "unreadable":
        return "not understood (the private receipt says why)"
    if result.accepted and result.cost and if_rich and if_rich.cost == result.cost:
        return f"{_FATES[result.status]}, {show_amounts(result.cost)}"
    return _FATES[result.status]


class OrderChange(NamedTuple):
    """What an edit made of one order: it is `added`, `changed`, `dropped` or `kept`."""

    kind: str
    number: int
    text: str
    was: str = ""

    def __str__(self) -> str:
        was = f" (it was: {self.was})" if self.was else ""
        return f"{self.kind.capitalize()} order {self.number}: {self.text}{was}"


def order_changes(current: OrderList, after: Submission, *, with_kept: bool = False) -> list[OrderChange]:
    """What the edit that gave `after` did to each order, from the top down, and then those that it dropped."""
    changes, reader = after.changes, current.sentences
    added = set(changes.added)
    was = {order.number: sentence(order.row.cells, reader) for order in changes.changed}
    found = []
    for order in after.listed(current.power):
        kind = "added" if order.number in added else "changed" if order.number in was else "kept"
        if with_kept or kind != "kept":
            found.append(OrderChange(kind, order.number, sentence(order.row.cells, reader), was.get(order.number, "")))
    return found + [OrderChange("dropped", each.number, sentence(each.row.cells, reader)) for each in changes.dropped]


def change_notes(current: OrderList) -> tuple[str, ...]:
    """The last edit's difference, a line to an order. A list that is all new is not repeated."""
    changes = current.submission.changes
    if changes.added and len(changes.added) == len(current.orders) and not changes.dropped:
        return (f"Added {plural(len(changes.added), 'order')}.",)
    notes = [str(change) for change in order_changes(current, current.submission)]
    if changes.is_reordered:
        notes.append("The orders run in a new sequence.")
    elif kept := len(current.orders) - len(changes.added) - len(changes.changed):
        notes.append(f"Kept {plural(kept, 'order')} unchanged.")
    return tuple(notes)


class ShownList:
    """One power's list with its `check`. `results` has what the check makes of each order, by its number."""

    def __init__(self, current: OrderList, check: MonthPreview) -> None:
        self._current = current
        self.power = current.power
        self.submission = current.submission
        self.version = current.submission.version
        self.check = check
        self.orders = {order.number: order for order in current.orders}
        free = [number for number in self.orders if number not in current.played]
        self.editable = dict(zip(free, zip([0, *free], [*free[1:], 0], strict=False), strict=False))
        """The numbers of the orders that have not been played, each with those of its neighbours or 0."""
        self.played = {result.id for result in current.power.log.results}
        self.results = {result.number: result for result in check.report.results}
        self.refused = [result for result in check.report.results if result.status is Status.REFUSED]
        self.sentences = sentences_of(check, current.situation)

    @cached_property
    def changes(self) -> tuple[str, ...]:
        """What the last edit did, if there has been one."""
        return change_notes(self._current) if self.submission.last_number else ()

    @cached_property
    def suggested(self) -> Mapping[int, Result]:
        """By number, what would come of each suggestion if all were accepted."""
        numbers = {order.number for order in self._current.orders if order.row.suggestion}
        if not numbers:
            return {}
        accepted = self._current.finished(self._current.with_accepted(numbers), self.submission)
        results = preview_month(self.power, accepted, self._current.situation, None).report.results
        return {result.number: result for result in results if result.number in numbers}

    @cached_property
    def lookalikes(self) -> Mapping[int, Problem]:
        """By number, a warning for each suggestion that may be a correction of another order."""
        return self._current.lookalikes(self.submission, self.suggested)

    def waiting_lines(self, post: OrderFile) -> set[int]:
        """The numbers of the post's lines that are still unread."""
        unread = {order.number for order in self.submission.unread}
        return {line.number for line in post.lines if not unread.isdisjoint(line.orders)}

    def document(self, *, unread_only: bool = False) -> Document:
        """Each order under its number, with its source, the player's words and any suggestion."""
        results = (result for result in self.check.report.results if result.row.is_unread or not unread_only)
        items = [self._paragraph(result) for result in results] or [Paragraph("", "No orders.")]
        notes = [] if unread_only else [Paragraph("Last edit", note, Tone.QUIET) for note in self.changes]
        title = f"Orders of {self.power.name}, {show_turn(self.check.report.turn)}"
        return Document(title, [Bullets([*items, *notes])])

    def _paragraph(self, result: Result) -> Paragraph:
        row = result.row
        fate = joined(result.status, result.spending, "played" if result.id in self.played else "", separator=", ")
        details = [f"from {row.where if row.is_unread else row.citation}"]
        if offer := self.suggested.get(result.number):
            left_out = f"leaves out {join_with_and(map(repr, row.left_out))}" if row.left_out else ""
            price = offer.spending if offer.accepted else offer.status
            details.append(f"suggestion: {row.suggestion} ({joined(price or 'free', left_out, separator='; ')})")
            if alike := self.lookalikes.get(result.number):
                details.append(f"warning: {alike}")
        else:
            details += (problem.message for problem in result.problems)
        return Paragraph(str(result.number or "Carried over"), f"{self.sentences[result.id]}: {fate}", details=details)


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
        fate = joined(result.status, result.spending, separator=", ")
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
