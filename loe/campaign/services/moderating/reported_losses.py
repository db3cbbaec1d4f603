"""Telling the moderator which losses a battle's public report will show, and which it leaves out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.events.battle_losses import PRIVATE, LeftOut, battle_behind, battles_near
from loe.engine.model.battles import Battle
from loe.engine.model.event_records import EventRecord
from loe.rules.problems import Problem

_WAYS_IN = {
    LeftOut.TOO_EARLY: "enter it after orders, or once a phase is settled",
    LeftOut.SCATTERED: "enter what was lost there by itself",
}


def report_warnings(uow: UnitOfWork, events: Iterable[EventRecord]) -> Iterator[Problem]:
    """One for each battle that gains losses, and one for each loss at a battle's place that is left out."""
    losses = [event for event in events if event.is_loss]
    if not losses:
        return
    world = uow.world
    last = uow.month(world.turn - 1, powers=())
    months = [(world.turn, world.battles), (world.turn - 1, last.battles if last else ())]
    shown = defaultdict[Battle, list[str]](list)
    for loss in losses:
        told = f"{world.powers[loss.power].name}: {loss.public}"
        for turn, battles in months:
            match battle_behind(loss, turn, battles):
                case Battle() as battle:
                    shown[battle].append(told)
                case LeftOut() as why:
                    yield _left_out(told, battles_near(loss, battles)[0], why)
    for battle, lines in shown.items():
        way_out = f"to keep a loss out, enter it instead with a Reason that begins '{PRIVATE}'"
        message = f"the public report of {battle.name} will show this ({'; '.join(lines)}); {way_out}"
        yield Problem("loss-reported", message)


def _left_out(told: str, battle: Battle, why: LeftOut) -> Problem:
    fact = f"the report of {battle.name} leaves this out ({told}), since {why.value}"
    return Problem("loss-unreported", f"{fact}; if it belongs there, {_WAYS_IN[why]}")
