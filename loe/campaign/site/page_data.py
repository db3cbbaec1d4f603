"""What every page is given, whoever asks for it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

from loe.campaign.unit_of_work import UnitOfWork
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused

T = TypeVar("T")


class PageData(Struct, Generic[T], frozen=True):
    """A page's subject, under the heading that every page has. All of it comes from one moment."""

    campaign: str
    turn: int
    deadline: str
    subject: T
    power: str = ""
    commitment: str = ""
    """The SHA-256 of that power's secret for the open month."""
    is_retired: bool = False


class PastMonth(Struct, Generic[T], frozen=True):
    """The `turns` that have been run and, if there are any, the `content` of the one that was chosen."""

    turns: list[int]
    turn: int | None = None
    content: T | None = None


def page_data(uow: UnitOfWork, subject: T, power: str = "") -> PageData[T]:
    world = uow.world
    return PageData(
        campaign=uow.settings.name, turn=world.turn, deadline=world.inbox.deadline, subject=subject, power=power
    )


def past_month(uow: UnitOfWork, turn: int | None, read: Callable[[int], T | None]) -> PastMonth[T]:
    """That month, or the latest."""
    turns = [seal.turn for seal in uow.journal.seals(act="turn") if not uow.journal.is_undone(seal.number)]
    if turn is not None and turn not in turns:
        raise Refused(Problem("not-run", f"{show_turn(turn)} has not been run; choose a month that has"))
    if not turns:
        return PastMonth(turns)
    chosen = turns[-1] if turn is None else turn
    return PastMonth(turns, chosen, read(chosen))
