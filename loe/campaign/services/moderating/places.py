"""Changes to a place's weave and jamming."""

from collections.abc import Iterator

from msgspec import Struct

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import SetPlace
from loe.engine.model.world import Place, World
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Row
from loe.rules.text import fold, nearest


class PlaceCommand(Struct, frozen=True, kw_only=True):
    """A weave or a jamming of None stays as it is."""

    name: str
    weave: str | None = None
    jams: tuple[str, ...] | None = None
    reason: str
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""

    def applied_to(self, world: World) -> Place:
        old = _place_called(world, self.name)
        return Place(old.name, weave=self.weave or old.weave, jams=old.jams if self.jams is None else self.jams)


def set_place(uow: UnitOfWork, command: PlaceCommand) -> list[str]:
    """Returns what was done, which is nothing if the place is like that already."""
    place = command.applied_to(uow.world)
    if place == _place_called(uow.world, command.name):
        return []
    if not command.reason:
        message = "a change to a place needs its Reason; fill it in"
        raise Refused(command.source.locate(Problem("unreadable", message, "Reason")))
    uow.warnings += map(command.source.locate, _if_misspelt(uow.world, command.name))
    uow.perform(SetPlace(place, command.reason))
    return [f"{place}. ({command.reason})"]


def _place_called(world: World, name: str) -> Place:
    return world.places.get(fold(name), Place(name))


def _if_misspelt(world: World, name: str) -> Iterator[Problem]:
    """A place needs no introduction, so a slip would otherwise make a new one unnoticed."""
    known = world.known_places()
    if fold(name) not in known and (guess := nearest(name, known.values())):
        yield Problem("new-place", f"{name} is charted as a new place; did you mean {guess}?", "Place")
