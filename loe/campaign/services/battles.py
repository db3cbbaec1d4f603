"""Declaring and withdrawing battles, and reading the forces in each place and the reports of what was fought."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from loe.campaign.services.past_months import corrections_of, month_now
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import DeclareBattles
from loe.engine.model.battles import Battle, battle_of, phases_of
from loe.engine.model.event_records import EventRecord
from loe.engine.model.places import same_place, similar_place
from loe.engine.model.world import World
from loe.engine.old_formats import with_battle
from loe.reports.corrections import month_so_far
from loe.reports.document import Document
from loe.reports.forces import Forces, forces_of
from loe.reports.posts import Fighting
from loe.rules import limits
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.rules.text import join_with_and, name_key, unknown


class BattleCommand(Struct, frozen=True, kw_only=True):
    """A battle to declare, change or withdraw. A place or phases that are not given stay as they are."""

    name: str
    place: str = ""
    phases: tuple[str, ...] = ()
    withdraw: bool = False
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""


def declare(uow: UnitOfWork, commands: Sequence[BattleCommand]) -> list[str]:
    """Apply the commands to the open month's battles, and return a line for each change."""
    before = {name_key(battle.name): battle for battle in uow.world.battles}
    after = dict(before)
    problems: list[Problem] = []
    for command in commands:
        problems += map(command.source.locate, _change(uow, after, command))
    for command in commands:
        if battle := after.get(name_key(command.name)):
            problems += map(command.source.locate, _shared_phases(battle, list(after.values())))
    if len(after) > limits.BATTLES:
        problems.append(Problem("over-limit", f"a month has at most {limits.BATTLES} battles; join some of them"))
    refuse_if(problems)
    if after == before:
        return []
    act = DeclareBattles(tuple(after.values()))
    done = list(act.changes(uow.world).values())
    uow.perform(act)
    uow.warnings += _orders_left_out(uow.world)
    return done


def find_battle(battles: Sequence[Battle], name: str) -> Battle:
    """The battle of that name, or a refusal that suggests the nearest."""
    for battle in battles:
        if name_key(battle.name) == name_key(name):
            return battle
    raise Refused(Problem("unknown-battle", unknown("battle", name, (battle.name for battle in battles))))


def _change(uow: UnitOfWork, battles: dict[str, Battle], command: BattleCommand) -> Iterator[Problem]:
    key = name_key(command.name)
    old = battles.get(key)
    if command.withdraw:
        battle = find_battle(list(battles.values()), command.name)
        if fought := _fought(uow.world, battle):
            played = f"{join_with_and(fought)} has been played"
            yield Problem("phase-settled", f"{battle.name} cannot be withdrawn: {played}")
        del battles[key]
        return
    if not old and not (command.place and command.phases):
        column = "Phases" if command.place else "Place"
        yield Problem("unreadable", f"{command.name} is a new battle, so it needs its Place and its Phases", column)
        return
    old = old or Battle(command.name, place="", phases=())
    known = uow.world.known_places()
    place = known.get(name_key(command.place), command.place) or old.place
    battles[key] = Battle(old.name, place=place, phases=command.phases or old.phases)
    yield from _rewritten(uow.world, old, battles[key])
    if guess := similar_place(place, known):
        warning = Problem("new-place", f"nobody is at {place}; did you mean {guess}?", "Place")
        uow.warnings.append(command.source.locate(warning))


def _fought(world: World, battle: Battle) -> tuple[str, ...]:
    """The phases that can no longer change: up to the last that is settled or has an order that has been played."""
    played = (result for power in world.playing for result in power.log.results if result.accepted)
    begun = {*map(name_key, world.settled), *(name_key(result.row.cells.get("Phase", "")) for result in played)}
    counts = (count for count, phase in enumerate(battle.phases, 1) if name_key(phase) in begun)
    return battle.phases[: max(counts, default=0)]


def _rewritten(world: World, old: Battle, new: Battle) -> Iterator[Problem]:
    if not (fought := _fought(world, old)):
        return
    played = f"{join_with_and(fought)} has been played"
    if not same_place(old.place, new.place):
        yield Problem("phase-settled", f"{played} at {old.place}, so the battle stays there", "Place")
    if list(map(name_key, new.phases[: len(fought)])) != list(map(name_key, fought)):
        yield Problem("phase-settled", f"{played}; keep that first, and change only the later phases", "Phases")


def _shared_phases(battle: Battle, battles: Sequence[Battle]) -> Iterator[Problem]:
    others = [other for other in battles if other is not battle]
    for phase in battle.phases:
        if other := battle_of(others, phase):
            message = f"{phase} is a phase of {other.name} too; give each battle labels of its own"
            yield Problem("duplicate-name", message, "Phases")


def _orders_left_out(world: World) -> Iterator[Problem]:
    """One warning for each power that has sent orders for phases which are not declared."""
    declared = set(map(name_key, phases_of(world.battles)))
    for power in world.playing if declared else ():
        rows = world.submission(power).rows(power)
        named = {name_key(row.cells["Phase"]): row.cells["Phase"] for row in rows if "Phase" in row.cells}
        others = [phase for key, phase in named.items() if key not in declared and phase not in world.settled]
        if others:
            fact = f"{power.name} has orders for {join_with_and(others)}"
            yield Problem("unknown-phase", f"{fact}, which will be refused unless you declare that")


def forces(uow: UnitOfWork, place: str = "") -> Forces:
    """Every power's forces, at each place or at that one. They are for the moderator alone."""
    month, _ = uow.preview()
    found = forces_of(uow.world.all_powers, uow.situation, month.reports.values())
    if not place:
        return found
    known = uow.world.known_places()
    if name_key(place) not in known:
        raise Refused(Problem("unknown-place", unknown("place", place, known.values())))
    return found.at(place)


def fighting_now(uow: UnitOfWork) -> Fighting:
    """What has been fought so far in the open month."""
    world = uow.world
    corrections = corrections_of(uow, world.turn)
    powers = sorted(world.powers.values(), key=lambda power: name_key(power.name))
    return Fighting(
        turn=world.turn,
        battles=world.battles,
        reports=[month_so_far(power, world.turn, corrections.get(power.id)) for power in powers],
        losses=_losses(world, world.events, world.turn, world.battles),
        settled=world.settled,
    )


def fighting_in(uow: UnitOfWork, turn: int) -> Fighting | None:
    """What was fought in that month, or None if it is neither open nor run."""
    if turn == uow.world.turn:
        return fighting_now(uow)
    if not (month := month_now(uow, turn)):
        return None
    following = uow.month(turn + 1, powers=()) or uow.world
    return Fighting(
        turn=turn,
        battles=month.battles,
        reports=list(month.reports.values()),
        losses=_losses(uow.world, [*month.events, *following.events], turn, month.battles),
        settled=phases_of(month.battles),
    )


def _losses(world: World, events: Iterable[EventRecord], turn: int, battles: Sequence[Battle]) -> list[EventRecord]:
    """Of those events, the losses that stand and belong to that month's battles."""
    standing = (with_battle(event, turn, battles) for event in events if event.id not in world.voided_events)
    return [event for event in standing if event.public and event.battle and event.battle.turn == turn]


def battle_report(uow: UnitOfWork, name: str, turn: int | None = None) -> Document:
    """A battle's public report: of that month, or else of the open one or the last, whichever has it."""
    world = uow.world
    if turn is None:
        last = uow.month(world.turn - 1, powers=())
        latest = [*world.battles, *(last.battles if last else ())]
        turn = world.turn if find_battle(latest, name) in world.battles else world.turn - 1
    if not (fighting := fighting_in(uow, turn)):
        raise Refused(Problem("wrong-turn", f"{show_turn(turn)} has not been played, so it has no battles"))
    return fighting.battle_post(find_battle(fighting.battles, name))
