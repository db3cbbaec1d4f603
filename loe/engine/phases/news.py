"""What the world hears of a month's fighting."""

from collections.abc import Iterator

from loe.engine.model.battles import battle_of
from loe.engine.model.places import at_place
from loe.engine.model.records import Release
from loe.engine.model.world import World
from loe.rules.calendar import turn_of
from loe.rules.text import listing


def war_news(world: World) -> Iterator[str]:
    """Each battle, and each doomsday release in the month in which it was let loose."""
    battles = world.battles
    for battle in battles:
        yield f"A battle was fought at {battle.place}: {battle.name}."
    if undeclared := [phase for phase in world.settled if not battle_of(battles, phase)]:
        yield f"A battle was fought: {listing(undeclared)}."
    for power in world.playing:
        for release in power.log.releases:
            if release.casting.doomsday and turn_of(release.week) >= world.turn:
                yield doomsday_news(power.name, release)


def doomsday_news(power: str, release: Release) -> str:
    return f"{power} released a doomsday spell{at_place(release.casting.place)}."
