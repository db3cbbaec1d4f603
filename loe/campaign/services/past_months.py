"""Months that have been run, as they stand after later voids and overrulings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ApplyEvents, Void, VoidEvent
from loe.engine.events import find_event
from loe.engine.events.castings import find_outcome, find_rolled, overrule
from loe.engine.events.command import EventCommand
from loe.engine.model.event_records import event_id
from loe.engine.model.records import Release, Report
from loe.engine.phases.month import Month
from loe.ledger.journal import Seal
from loe.modules.attached import outcomes
from loe.reports.corrections import Corrections, OverruledRoll, VoidedOrder, restated_month
from loe.reports.data import Stamp
from loe.reports.document import Document
from loe.reports.posts import news_post
from loe.rules.problems import Unreadable
from loe.rules.rows import Row

_CORRECTING_ACTS = ("void", "void-event", "undo", "update")
_CORRECTING_EVENTS = ("add", "remove", "overrule")
_Overruling: TypeAlias = tuple[int, EventCommand, Sequence[Release]]


def month_now(uow: UnitOfWork, turn: int, powers: Collection[int] | None = None) -> Month | None:
    """A month that has been run, with the reports of those powers or of all."""
    corrections = corrections_of(uow, turn)
    month = uow.month(turn, powers)
    if not month:
        return None
    standing = [record for record in month.events if record.id not in uow.world.voided_events]
    return restated_month(replace(month, events=standing), corrections)


def report_now(uow: UnitOfWork, turn: int, power: int) -> Report | None:
    """One power's report of a month that has been run."""
    month = month_now(uow, turn, [power])
    return month.reports.get(power) if month else None


def news_now(uow: UnitOfWork, turn: int) -> Document | None:
    """The public news of a month that has been run."""
    run = uow.journal.run_of(turn)
    month = month_now(uow, turn, uow.month_of(run, ()).newsmakers) if run else None
    stamp = stamp_after(uow, turn)
    if not run or not month or not stamp:
        return None
    after = uow.world if run.number == uow.journal.head else uow.world_at(run.number)
    return news_post(uow.settings.name, turn, month.news, after, stamp, _count_corrections(uow, run))


def stamp_after(uow: UnitOfWork, turn: int) -> Stamp | None:
    """The head of the ledger's chain just after that month was run, if it has been."""
    run = uow.journal.run_of(turn)
    return Stamp(uow.journal.identity, run.number, uow.journal.hash_of(run.number) or "") if run else None


def _count_corrections(uow: UnitOfWork, run: Seal) -> int:
    """Count the voids, undos, updates, adjustments and overrulings between the month before and that run."""
    before = uow.journal.run_of(run.turn - 1)
    seals = uow.journal.seals(*_CORRECTING_ACTS, after=before.number if before else 0)
    month = uow.month(run.turn, ())
    events = [record for record in month.events if record.event in _CORRECTING_EVENTS] if month else []
    return sum(seal.number < run.number for seal in seals) + len(events)


def lately_corrected(uow: UnitOfWork) -> set[int]:
    """The months with an order voided since the last one opened, also where an undo has taken that back."""
    seals = (seal for seal in uow.journal.seals("void") if seal.turn >= uow.world.turn - 1)
    return {act.turn for act in map(uow.act_of, seals) if isinstance(act, Void)}


def corrections_of(uow: UnitOfWork, turn: int) -> dict[int, Corrections]:
    """The voids, take-backs and overrulings that may bear on a month, open or run, by power."""
    found = defaultdict[int, Corrections](Corrections)
    run = uow.journal.run_of(turn)
    for seal in uow.journal.standing("void", "void-event", after=run.number) if run else ():
        match uow.act_of(seal):
            case Void() as void:
                for power, result in void.results.items():
                    found[power].voided[result.id] = VoidedOrder(seal.turn, void.reason)
            case VoidEvent(record=record) if record.turn == turn:
                for diff in record.effects:
                    found[diff.before.id].withdrawn.update(notice.text for notice in diff.notices)

    for power, command, rolled in (*_at_once(uow, turn), *_after_orders(uow, turn, run), *_at_once(uow, turn + 1)):
        with suppress(Unreadable):  # One that waited for the orders may have found no such roll.
            release = find_rolled(rolled, command.subject)
            outcome = find_outcome(release, command.detail)
            fails = outcomes(release.module)[outcome]
            found[power].overrule(release, OverruledRoll(outcome, fails, command.reason))
    return dict(found)


def _at_once(uow: UnitOfWork, turn: int) -> Iterator[_Overruling]:
    """The overrulings made while that month was open, each with its power and the rolls that it could name."""
    for seal in uow.journal.standing("happen", turn=turn):
        act = uow.act_of(seal)
        assert isinstance(act, ApplyEvents)
        for id, command in _overrulings(uow, act.rows_with_ids):
            power = uow.archive.power(uow.record_at(seal.number).snapshot, id)
            yield id, command, (*act.recalled.get(id, ()), *(power.log.releases if power else ()))


def _after_orders(uow: UnitOfWork, turn: int, run: Seal | None) -> Iterator[_Overruling]:
    if not run:
        return
    waiting = uow.archive.waiting_events(uow.record_at(run.number - 1).snapshot)
    for id, command in _overrulings(uow, ((row, event_id(turn, key)) for key, row in waiting.items())):
        report = uow.report(turn, id)
        yield id, command, report.releases if report else ()


def _overrulings(uow: UnitOfWork, rows: Iterable[tuple[Row, str]]) -> Iterator[tuple[int, EventCommand]]:
    """Of those events, each with its id, the overrulings that have not been taken back."""
    for command in (EventCommand.from_row(row) for row, id in rows if id not in uow.world.voided_events):
        with suppress(Unreadable):
            if find_event(command.event) is overrule:
                yield uow.world.power(command.power, retired_too=True).id, command
