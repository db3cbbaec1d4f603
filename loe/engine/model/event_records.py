"""An event that has happened, with all that is needed to report it or to take it back."""

import re

from msgspec import Struct, field

from loe.engine.model.battles import BattlePhase
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Notice
from loe.rules.amounts import Amounts

_ID = re.compile(r"e(\d{1,6})-[0-9a-f]{6}", re.ASCII)


def event_id(turn: int, key: str) -> str:
    """An event's id, as in `e3-91c0af` for one in the third month of the campaign's calendar."""
    return f"e{turn + 1}-{key[:6]}"


def turn_of_event(id: str) -> int | None:
    """The turn that an event's id names, or None if that is no event's id."""
    found = _ID.fullmatch(id)
    return int(found[1]) - 1 if found else None


class PowerDiff(Struct, frozen=True, omit_defaults=True):
    """What an event did to one power. `before` and `after` hold only what differs between them."""

    before: Power
    after: Power
    entries: tuple[Entry, ...] = ()
    balances: Amounts = field(default_factory=dict)
    """As those entries left them."""
    notices: tuple[Notice, ...] = ()
    played: int = 0
    """How many of the month's orders the power had played by then."""
    had_opened: bool = False
    """Whether the month's income and upkeep had been posted by then."""


class EventRecord(Struct, frozen=True, omit_defaults=True):
    """An event that has happened. Only `public` and `places` are fit for another power's eyes."""

    id: str
    turn: int
    next_month: int
    """The first month that was run after it."""
    power: int
    event: str
    cells: dict[str, str]
    """Its row, as it was entered."""
    told: str
    """What its power was told, without the reason."""
    is_loss: bool = False
    public: str = ""
    """What onlookers would see of a loss, as in `3 batches of Guard lost`."""
    places: tuple[str, ...] = ()
    """Where what it took or moved stood. An empty one beside others is the road, or no named place."""
    destination: str = ""
    """Where it put something."""
    effects: tuple[PowerDiff, ...] = ()
    battle: BattlePhase | None = None
    """The one in whose public report a loss is listed."""
    news: tuple[str, ...] = ()
    settled: tuple[str, ...] = ()
    """The battle phases that were over by then, in the order in which they were settled."""
