"""Declaring the open month's battles, and changing or withdrawing them before they are fought."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from loe.campaign.services.moderating.reported_losses import report_warnings
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import DeclareBattles
from loe.engine.model.battles import Battle, battle_of, phases_of
from loe.engine.model.places import same_place, similar_place
from loe.engine.model.world import World
from loe.rules import limits
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.rules.text import fold, listing, unknown


class BattleCommand(Struct, frozen=True, kw_only=True):
    """A place or phases that are not given stay as they are."""

    name: str
    place: str = ""
    phases: tuple[str, ...] = ()
    withdraw: bool = False
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""


def declare(uow: UnitOfWork, commands: Sequence[BattleCommand]) -> list[str]:
    """Returns what was done, which is nothing if the battles are like that already."""
    before = {fold(battle.name): battle for battle in uow.world.battles}
    after = dict(before)
    problems: list[Problem] = []
    for command in commands:
        faults = list(_change(uow, after, command))
        problems += map(command.source.locate, faults)
    for command in commands:
        if battle := after.get(fold(command.name)):
            problems += map(command.source.locate, _shared_phases(battle, list(after.values())))
    if len(after) > limits.BATTLES:
        problems.append(Problem("over-limit", f"a month has at most {limits.BATTLES} battles; join some of them"))
    refuse_if(problems)
    if after == before:
        return []
    act = DeclareBattles(tuple(after.values()))
    done = act.changes(uow.world)
    uow.perform(act)
    uow.warnings += _orders_left_out(uow.world)
    if uow.world.inbox.events:
        month, _ = uow.preview()
        uow.warnings += report_warnings(uow, month.events[len(uow.world.events) :])
    return done


def find_battle(battles: Sequence[Battle], name: str) -> Battle:
    for battle in battles:
        if fold(battle.name) == fold(name):
            return battle
    raise Refused(Problem("unknown-battle", unknown("battle", name, (battle.name for battle in battles))))


def _change(uow: UnitOfWork, battles: dict[str, Battle], command: BattleCommand) -> Iterator[Problem]:
    key = fold(command.name)
    old = battles.get(key)
    if command.withdraw:
        battle = find_battle(list(battles.values()), command.name)
        if fought := _fought(uow.world, battle):
            yield Problem("phase-settled", f"{battle.name} cannot be withdrawn: {listing(fought)} has been played")
        del battles[key]
        return
    if not old and not (command.place and command.phases):
        column = "Phases" if command.place else "Place"
        yield Problem("unreadable", f"{command.name} is a new battle, so it needs its Place and its Phases", column)
        return
    old = old or Battle(command.name, place="", phases=())
    known = uow.world.known_places()
    place = known.get(fold(command.place), command.place) or old.place
    battles[key] = Battle(old.name, place=place, phases=command.phases or old.phases)
    yield from _rewritten(uow.world, old, battles[key])
    if guess := similar_place(place, known):
        warning = Problem("new-place", f"nobody is at {place}; did you mean {guess}?", "Place")
        uow.warnings.append(command.source.locate(warning))


def _fought(world: World, battle: Battle) -> tuple[str, ...]:
    """Its phases up to the last that is settled, or that has an order which another phase's settling has played."""
    played = (result for power in world.playing for result in power.log.results if result.accepted)
    begun = {*map(fold, world.settled), *(fold(result.row.cells.get("Phase", "")) for result in played)}
    counts = (count for count, phase in enumerate(battle.phases, 1) if fold(phase) in begun)
    return battle.phases[: max(counts, default=0)]


def _rewritten(world: World, old: Battle, new: Battle) -> Iterator[Problem]:
    if not (fought := _fought(world, old)):
        return
    played = f"{listing(fought)} has been played"
    if not same_place(old.place, new.place):
        yield Problem("phase-settled", f"{played} at {old.place}, so the battle stays there", "Place")
    if list(map(fold, new.phases[: len(fought)])) != list(map(fold, fought)):
        yield Problem("phase-settled", f"{played}; keep that first, and change only the later phases", "Phases")


def _shared_phases(battle: Battle, battles: Sequence[Battle]) -> Iterator[Problem]:
    others = [other for other in battles if other is not battle]
    for phase in battle.phases:
        if other := battle_of(others, phase):
            message = f"{phase} is a phase of {other.name} too; give each battle labels of its own"
            yield Problem("duplicate-name", message, "Phases")


def _orders_left_out(world: World) -> Iterator[Problem]:
    """One warning for each power that has sent orders for phases which are not declared."""
    declared = set(map(fold, phases_of(world.battles)))
    for power in world.playing if declared else ():
        rows = world.submission(power).rows(power)
        named = {fold(row.cells["Phase"]): row.cells["Phase"] for row in rows if "Phase" in row.cells}
        others = [phase for key, phase in named.items() if key not in declared and phase not in world.settled]
        if others:
            message = f"{power.name} has orders for {listing(others)}, which will be refused unless you declare that"
            yield Problem("unknown-phase", message)
