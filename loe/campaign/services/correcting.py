"""Undo and void. Neither changes an entry: each adds entries that point to what they reverse."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Undo, Void
from loe.engine.model.records import Entry, Line, Report, Result, Status
from loe.engine.model.world import World
from loe.engine.void import relied_on
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import fold, listing


class Voided(Struct, frozen=True):
    """`dependents` are the later orders that relied on it. They stand until they are voided too."""

    effects: tuple[str, ...]
    dependents: tuple[str, ...]


def undo(uow: UnitOfWork, reason: str, *, discard_later: bool, expected: int | None = None) -> int:
    """Returns the turn that is open again."""
    turn, journal = uow.world.turn - 1, uow.journal
    if not (run := journal.run_of(turn)):
        raise Refused(Problem("nothing-to-undo", "no turn has been run, so there is none to undo"))
    if expected not in (None, turn):
        raise Refused(Problem("wrong-turn", f"the latest turn is now {show_turn(turn)}; look again before undoing it"))
    later = [seal for seal in journal.seals(after=run.number) if not journal.is_undone(seal.number)]
    lost = [seal for seal in later if seal.act != "undo" and not uow.act_of(seal).survives_undo]
    if not discard_later:
        advice = "add --discard-later to take it back too, and enter it again afterwards"
        refuse_if(Problem("later-acts", f"this would lose entry {s.number}, {s.memo}; {advice}") for s in lost)
    for seal in lost:
        uow.warn("discarded", f"taken back with the turn: {seal.memo}")
    if early := [power.name for power in uow.world.playing if uow.world.submission(power).orders]:
        message = (
            f"the orders that {listing(early)} sent for {show_turn(turn + 1)} are kept, with the standing orders that "
            "they held; if the month comes out differently, have them look again"
        )
        uow.warn("orders-kept", message)

    before = journal.seal_at(run.number - 1)
    assert before, "a campaign is founded before its first turn"
    act = Undo(turn, before.number, reason)
    entries = reversals(journal.lines(after=act.back_to), act)
    uow.world = rewound(uow, act, uow.world)
    uow.store(act, turn, entries)
    return turn


def rewound(uow: UnitOfWork, act: Undo, now: World) -> World:
    run = next(seal for seal in uow.journal.seals(act="turn", turn=act.turn, after=act.back_to))
    return act.rewind(now, uow.world_at(act.back_to), uow.month_of(run).reports)


def reversals(lines: Iterable[Line], act: Undo) -> list[Entry]:
    """The latest first."""

    def reversal(line: Line) -> Entry:
        postings = tuple(replace(posting, amount=-posting.amount) for posting in line.entry.postings)
        memo = f"undo: {line.entry.memo}"
        return replace(line.entry, memo=memo, postings=postings, cause=act.reason, working="", reverses=line.number)

    return [reversal(line) for line in lines][::-1]


def void_order(uow: UnitOfWork, name: str, turn: int, row: int, reason: str, file: str = "") -> Voided:
    power = uow.power(name, retired_too=True)
    if not (report := uow.report(turn, power.id)):
        raise Refused(
            Problem("wrong-turn", f"{power.name} has not played {show_turn(turn)}; name a month that has been run")
        )
    result = _find(report, row, file)
    if result.id in power.voided:
        raise Refused(Problem("already-void", f"that order ({result.summary}) has been voided already"))

    months = [month for later in range(turn, uow.world.turn) if (month := uow.month(later))]
    sides = [(report, result)]
    sides += [(other, r) for other in months[0].reports.values() for r in other.results if r.id == result.partner]
    ids = {result.id for _, result in sides}
    lines = tuple(line for line in uow.journal.lines(since=turn) if line.entry.order in ids)
    since = [report for month in months[1:] for report in month.reports.values()]
    since += [Report(p.id, p.name, uow.world.turn, {}, results=tuple(p.log.results)) for p in uow.world.playing]
    dependents = [
        f"{later.name}, {show_turn(later.turn)} row {other.row.number}: {other.summary}"
        for own, side in sides
        for later, other in relied_on(side, own, since)
        if other.id not in uow.world.powers[later.power].voided
    ]

    told = {id: len(each.log.notices) for id, each in uow.world.powers.items()}
    uow.perform(Void(turn, {own.power: side for own, side in sides}, lines, reason))
    effects = (f"{p.name}: {notice.text}" for id, p in uow.world.powers.items() for notice in p.log.notices[told[id] :])
    return Voided(tuple(effects), tuple(dependents))


def _find(report: Report, row: int, file: str) -> Result:
    found = [r for r in report.results if r.row.number == row and (not file or fold(r.row.file) == fold(file))]
    accepted = [result for result in found if result.accepted]
    where = f"row {row} of {report.name}'s orders for {show_turn(report.turn)}"
    if len(accepted) > 1:
        files = listing((f"'{result.row.file}'" for result in accepted), "or")
        raise Refused(Problem("unknown-order", f"several files have a {where}; add --file with {files}"))
    if not accepted:
        fate = f"was {found[0].status} and cost nothing" if found else "does not exist; see that month's Results sheet"
        if found and found[0].status in (Status.RULING, Status.SCHEDULED):
            fate = "was carried over unpaid; void it in the month in which it ran, under its row on that Results sheet"
        raise Refused(Problem("unknown-order", f"{where} {fate}"))
    return accepted[0]
