"""What a receipt adds to a check: each order as a sentence, and a form that is safe to post."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import LineKind, OrderFile, PostLine, Submission
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.phases.plan import plan
from loe.engine.preview import MonthPreview
from loe.reports.document import Bullets, Document
from loe.rules import limits
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn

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
        return dict(_Sentences(self))


class _Sentences(Mapping[str, str]):
    """Each is written when it is first asked for, since reading it back takes longer than running its order."""

    def __init__(self, orders: OrdersToWrite) -> None:
        self._cells = orders.cells
        self._reader = SentenceReader(orders.power, orders.situation)
        self._written: dict[str, str] = {}

    def __getitem__(self, id: str) -> str:
        if id not in self._written:
            self._written[id] = sentence(self._cells[id], self._reader)
        return self._written[id]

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
            if result and (result.row.file, result.row.number, result.row.said) == (post.name, line.number, line.said):
                yield f"{sentences.get(result.id) or sentence(result.row.cells)}: {_fate(result, if_rich.get(number))}"
            else:
                is_repeat = result and result.row.file != post.name
                yield f"{line.said}: {'ordered already' if is_repeat else 'changed or removed since'}"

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
