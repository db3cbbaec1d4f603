"""Reading the state of the war: the forces in each place, and the reports of battles."""

from loe.campaign.services.moderating.battles import find_battle
from loe.campaign.services.reporting import corrections_of, month_now
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.battles import phases_of
from loe.engine.model.event_records import EventRecord
from loe.reports.battle_report import Fighting, battle_post
from loe.reports.forces import Forces, forces_of
from loe.reports.posts import Post
from loe.reports.restating import month_so_far
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import fold, unknown


def forces(uow: UnitOfWork, place: str = "") -> Forces:
    """Every power's, so it is for the moderator alone."""
    month, _ = uow.preview()
    found = forces_of(uow.world.playing, uow.situation, month.reports.values())
    if not place:
        return found
    known = uow.world.known_places()
    if fold(place) not in known:
        raise Refused(Problem("unknown-place", unknown("place", place, known.values())))
    return found.at(place)


def fighting_now(uow: UnitOfWork) -> Fighting:
    world = uow.world
    corrections = corrections_of(uow, world.turn)
    powers = sorted(world.powers.values(), key=lambda power: fold(power.name))
    return Fighting(
        turn=world.turn,
        battles=world.battles,
        reports=[month_so_far(power, world.turn, corrections.get(power.id)) for power in powers],
        events=[event for event in world.events if event.id not in world.voided_events],
        settled=world.settled,
    )


def fighting_in(uow: UnitOfWork, turn: int) -> Fighting | None:
    """None for a month that is neither open nor run."""
    if turn == uow.world.turn:
        return fighting_now(uow)
    if not (month := month_now(uow, turn)):
        return None
    return Fighting(
        turn=turn,
        battles=month.battles,
        reports=list(month.reports.values()),
        events=[event for event in month.events if event.id not in uow.world.voided_events],
        settled=phases_of(month.battles),
        later_events=_events_of_the_next_month(uow, turn),
    )


def _events_of_the_next_month(uow: UnitOfWork, turn: int) -> list[EventRecord]:
    """Those that stand."""
    world = uow.world
    following = uow.month(turn + 1, powers=()) if turn + 1 < world.turn else None
    events = following.events if following else world.events
    return [event for event in events if event.id not in world.voided_events]


def battle_report(uow: UnitOfWork, name: str, turn: int | None = None) -> Post:
    """With no month, it is the open one if that has such a battle, and otherwise the last one run."""
    world = uow.world
    if turn is None:
        last = uow.month(world.turn - 1, powers=())
        latest = [*world.battles, *(last.battles if last else ())]
        turn = world.turn if find_battle(latest, name) in world.battles else world.turn - 1
    if not (fighting := fighting_in(uow, turn)):
        raise Refused(Problem("wrong-turn", f"{show_turn(turn)} has not been played, so it has no battles"))
    return battle_post(fighting, find_battle(fighting.battles, name))
