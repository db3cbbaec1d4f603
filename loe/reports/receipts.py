"""What a receipt adds to a check: each order as a sentence, notes on a post, and a form that is safe to post."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.order import UNREAD
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.phases.plan import plan
from loe.engine.preview import MonthPreview
from loe.reports.document import Bullets, Document
from loe.rules import limits
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.rows import Row
from loe.rules.text import join_with_and, plural

_AMPLE = Decimal(limits.AMOUNT // 2)
_FATES = {
    Status.DONE: "accepted",
    Status.STARTED: "accepted",
    Status.SCHEDULED: "held",
    Status.RULING: "waits for a ruling",
    Status.REFUSED: "refused (the private receipt says why)",
}


class _Sentences(Mapping[str, str]):
    """Each is written when it is first asked for, since reading it back takes longer than running its order."""

    def __init__(self, results: Iterable[Result], reader: SentenceReader) -> None:
        self._cells = {result.id: result.row.cells for result in results}
        self._reader = reader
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
    return _Sentences(preview.report.results, SentenceReader(preview.power, situation))


def post_notes(power: Power, submission: Submission, post: OrderFile) -> tuple[str, ...]:
    """Say what a post cancels, and which other orders it keeps."""
    notes = [f"Line {cancel.line} cancels {plural(len(cancel.wordings), 'order')}." for cancel in post.cancels]
    standing = set(map(id, power.standing))
    others = [row for row in submission.rows(power) if row.file != post.name]
    by_file = Counter("" if id(row) in standing else row.file for row in others)
    kept = [f"{plural(n, 'order')} from {file}" if file else plural(n, "standing order") for file, n in by_file.items()]
    if kept:
        notes.append(f"The post keeps {join_with_and(kept)}. To drop one, post 'cancel' and its sentence.")
    return tuple(notes)


def public_receipt(
    power: Power, submission: Submission, situation: Situation, post: OrderFile, sentences: Mapping[str, str]
) -> Document:
    """A receipt that is safe to post: each of the post's own lines, whether it is accepted, and its price.

    A reason, an outcome or a warning may tell of balances, mages or other orders, so none is given. Nor is a price
    that would differ for a rich power with no assets or free classes, such as an instalment or a trait's price.

    `sentences` are any that have been worked out already, by the ids of their results.
    """
    results = _results(power.copy(), submission, situation, post)
    if_rich = _results(_rich_and_unaided(power), submission, situation, post)
    lines = [(cancel.line, f"{cancel.text}: accepted") for cancel in post.cancels]
    for row, result, rich_result in zip(post.rows, results, if_rich, strict=True):
        said = sentences.get(result.id) if result and result.row.cells == row.cells else None
        lines.append((row.number, f"{said or sentence(row.cells)}: {_fate(row, result, rich_result)}"))
    items = tuple(f"Line {number}: {text}" for number, text in sorted(lines, key=lambda line: line[0]))
    title = f"Receipt for {power.name}, {show_turn(situation.turn)} ({post.digest[:12]})"
    return Document(title, [Bullets.of(items or ["No orders were found in the post."])])


def _results(power: Power, submission: Submission, situation: Situation, post: OrderFile) -> list[Result | None]:
    """For each of the post's rows. None if it repeats an order that was sent or played before."""
    played = {result.id for result in power.log.results}
    running = set(map(id, submission.rows(power)))
    plan(power, submission, situation)
    by_line: dict[int, deque[Result]] = defaultdict(deque)
    for result in power.log.results:
        if result.row.file == post.name and result.id not in played:
            by_line[result.row.number].append(result)
    return [by_line[row.number].popleft() if id(row) in running and by_line[row.number] else None for row in post.rows]


def _rich_and_unaided(power: Power) -> Power:
    rich = power.copy()
    rich.balances = dict.fromkeys(power.balances, _AMPLE)
    rich.allowance = _AMPLE
    rich.assets = ()
    rich.purchases = []
    rich.mages = {key: replace(mage, free_aoe=0) for key, mage in power.mages.items()}
    return rich


def _fate(row: Row, result: Result | None, if_rich: Result | None) -> str:
    if UNREAD in row.cells and row.problems[0].code == "unreadable":
        return "not understood (the private receipt says why)"
    if result is None:
        return "ordered already"
    if result.accepted and result.cost and if_rich and if_rich.cost == result.cost:
        return f"{_FATES[result.status]}, {show_amounts(result.cost)}"
    return _FATES[result.status]
