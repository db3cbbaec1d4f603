"""Copies of a campaign, which have its dice, and how a copy's month differs from the original's."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from loe.campaign import Campaign
from loe.engine.events.command import EventCommand
from loe.engine.model.records import Report
from loe.engine.phases.month import Month
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from scripts.simulator.files import as_workbook
from scripts.simulator.powers import Cells


@contextmanager
def copy_of(campaign: Campaign) -> Iterator[Campaign]:
    with TemporaryDirectory(prefix="loe-twin-") as folder:
        for file in campaign.folder.iterdir():
            if file.is_file():
                shutil.copy(file, folder)
        yield Campaign(Path(folder), publish=False)


def answer_mildly(campaign: Campaign) -> None:
    """Answers every open question, always in the same way, and so that no order is stopped."""
    while waiting := [question for question in campaign.turn(dry_run=True).value.questions if question.is_open]:
        rulings: list[Cells] = []
        for question in waiting:
            answer = next(
                answer for answer in ("approve", "no effect", "price", "delivery") if answer in question.answers
            )
            price = "3 Ether" if answer == "price" else ""
            delivery = show_turn(campaign.status().value.turn + 1) if answer == "delivery" else ""
            rulings.append(
                {"Question": question.id, "Answer": answer, "Price": price, "Delivery": delivery, "Reason": "so ruled"}
            )
        campaign.apply(as_workbook("moderator", {"Rulings": rulings}))
    while withdrawal := stale_event_withdrawal(campaign):
        withdrawal()


def stale_event_withdrawal(campaign: Campaign) -> Callable[[], object] | None:
    """The command that withdraws the first waiting event that would stop the turn, if there is one."""
    waiting = campaign.status().value.inbox.events
    for key in campaign.turn(dry_run=True).value.dropped_events if waiting else ():
        event = EventCommand.from_row(waiting[key])
        return partial(campaign.withdraw_event, event.power, event.event, event.subject, event.detail, to=event.to)
    return None


class _Fact(NamedTuple):
    compared: object
    told: str


def difference(month: Month, twins: Month) -> list[str]:
    """The first order, release or balance in which the two months differ; nothing if they are the same."""
    for id, report in month.reports.items():
        for facts in (_orders, _releases, _balances):
            pairs = zip_longest(facts(report), facts(twins.reports[id]), fillvalue=_Fact(None, "nothing more"))
            for ours, theirs in pairs:
                if ours.compared != theirs.compared:
                    return [f"{report.name} had: {ours.told}", f"and its twin had: {theirs.told}"]
    return []


def _orders(report: Report) -> Iterator[_Fact]:
    """Whatever their files, row numbers and spellings."""
    for result in report.results:
        told = f"{result.summary} ({result.id}): {result.status}, for {show_amounts(result.cost)}"
        yield _Fact((result.id if result.accepted else "", result.status, result.cost), told)


def _releases(report: Report) -> Iterator[_Fact]:
    for release in sorted(report.releases, key=lambda release: release.casting.number):
        casting = release.casting
        faces = " ".join(str(roll.face) for roll in release.rolls)
        fate = ", ".join(filter(None, (release.verdict, "jammed" if release.jammed else "", release.outcome, faces)))
        told = f"casting {casting.number}, {casting}, by {casting.mage} in {release.phase or 'no phase'}: {fate}"
        yield _Fact(told.casefold(), told)


def _balances(report: Report) -> Iterator[_Fact]:
    yield _Fact(report.balances, f"balances of {show_amounts(report.balances)}")
