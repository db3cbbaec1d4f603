"""An event that has happened, with all that is needed to report it or to take it back.

What it changed is found field by field and key by key, so taking it back needs to know no kind of event.
"""

import re
from functools import cache
from typing import Any, TypeAlias

from msgspec import Struct, field
from msgspec.structs import asdict, fields, replace

from loe.engine.model.battles import BattlePhase
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Notice
from loe.rules.amounts import Amounts

_ID = re.compile(r"e(\d{1,6})-[0-9a-f]{6}", re.ASCII)
_ABSENT = object()

Path: TypeAlias = tuple[object, ...]
"""The fields and keys that lead to something within a value."""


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


def diff_of(before: Power, after: Power) -> PowerDiff:
    """Return what an event changed in one power, so that it can be taken back."""
    was, became = _differing(_holdings(before), _holdings(after))
    return PowerDiff(
        before=was,
        after=became,
        entries=tuple(after.unposted[len(before.unposted) :]),
        balances={name: held for name, held in after.balances.items() if held != before.balance(name)},
        notices=tuple(after.log.notices[len(before.log.notices) :]),
        played=sum(not result.is_held for result in before.log.results),
    )


def _holdings(power: Power) -> Power:
    """Return a copy without what is never put back as it was: balances, notices and the numbers given out."""
    twin = power.copy()
    units = {key: replace(unit, last_number=0) for key, unit in twin.units.items()}
    return replace(twin, units=units, balances={}, unposted=[], log=replace(twin.log, notices=[]))


def _differing(before: Any, after: Any) -> tuple[Any, Any]:
    """Strips two values of the entries and the optional fields in which they agree."""
    if isinstance(before, Struct) and type(before) is type(after):
        kind: Any = type(before)
        required = {name: getattr(before, name) for name in _required(kind)}
        was, became = _differing(asdict(before), asdict(after))
        return kind(**required | was), kind(**required | became)
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return before, after
    was = {key: value for key, value in before.items() if key not in after}
    became = {}
    for key, value in after.items():
        if key not in before:
            became[key] = value
        elif before[key] is not value and before[key] != value:
            was[key], became[key] = _differing(before[key], value)
    return was, became


@cache
def _required(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.required]


def reverted(now: Any, before: Any, after: Any, conflicts: list[Path], path: Path = ()) -> Any:
    """Returns `now` with each difference between `before` and `after` taken back.

    What has changed again since is taken back all the same, unless it is gone, and its path is added to `conflicts`.
    """
    if before == after:
        return now
    if isinstance(now, Struct) and type(now) is type(before) is type(after):
        return replace(now, **reverted(asdict(now), asdict(before), asdict(after), conflicts, path))
    if isinstance(now, dict) and isinstance(before, dict) and isinstance(after, dict):
        entries = dict(now)
        for key in before | after:
            current, was, became = (side.get(key, _ABSENT) for side in (now, before, after))
            entries[key] = reverted(current, was, became, conflicts, (*path, key))
        keys = sorted(entries) if all(isinstance(key, int) for key in entries) else entries
        return {key: entries[key] for key in keys if entries[key] is not _ABSENT}
    if now != after:
        conflicts.append(path)
    return now if now is _ABSENT and after is not _ABSENT else before
