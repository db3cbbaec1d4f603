"""The next twelve months: who works on what, and what ends or arrives when."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.order import describe
from loe.reports.data import PowerView
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn, show_week, turn_of, year_end
from loe.rules.numbers import show
from loe.rules.text import listing, plural

_WHEN_READY = {State.ACTIVE: "released", State.STORED: "stored", State.DORMANT: "laid dormant"}
_MOST_NAMES = 12


class Heading(StrEnum):
    WORK = "Mages' work"
    EFFECTS = "Enchantments and summonings"
    BUILDS = "Builds"
    HELD = "Orders held for later"


class Period(Struct, frozen=True):
    """A row, with a bar over the turns from `first` to `last` and a mark in the last. An idle mage has no bar."""

    who: str
    what: str
    when: str
    first: int = 0
    last: int = -1
    mark: str = ""


class Calendar(Struct, frozen=True):
    """Each section lists what is under way, soonest first. Empty sections are left out."""

    turns: range
    sections: dict[Heading, list[Period]]


def calendar_of(view: PowerView) -> Calendar:
    power = view.power
    now = view.situation.turn
    found = {
        Heading.WORK: [*_work(power), *_idle(power)],
        Heading.EFFECTS: list(_effects(power, view.situation)),
        Heading.BUILDS: list(_builds(power, now)),
        Heading.HELD: list(_held(power, now)),
    }
    sections = {
        heading: sorted(periods, key=lambda period: (not period.mark, period.last))
        for heading, periods in found.items()
        if periods
    }
    return Calendar(turns=range(now, now + MONTHS_PER_YEAR), sections=sections)


def _work(power: Power) -> Iterator[Period]:
    """Members of a circle who do the same work at the same time share a row."""
    work = defaultdict[tuple[str, int, int, State], list[Casting]](list)
    for casting in power.castings.values():
        if casting.state is State.PREPARING:
            work[casting.name, casting.starts, casting.ready, casting.then].append(casting)
    for (_, starts, ready, then), castings in work.items():
        mages = dict.fromkeys(casting.mage for casting in castings)
        yield Period(
            who=_some(list(mages)),
            what=f"preparing {names(castings)}, to be {_WHEN_READY[then]}",
            when=f"ready in {show_week(ready)}",
            first=turn_of(starts),
            last=turn_of(ready),
            mark="ready",
        )


def _idle(power: Power) -> Iterator[Period]:
    busy = {casting.mage for casting in power.castings.values() if casting.state is State.PREPARING}
    free_from = defaultdict[int, list[str]](list)
    for mage in power.mages.values():
        if mage.status == "active" and mage.name not in busy:
            free_from[mage.busy_until].append(mage.name)
    for week, mages in free_from.items():
        when = f"free from {show_week(week)}" if week else "free now"
        yield Period(who=_some(mages), what="nothing in preparation", when=when)


def _effects(power: Power, situation: Situation) -> Iterator[Period]:
    effects = defaultdict[tuple[str, str, int], list[Casting]](list)
    for casting in power.castings.values():
        if casting.state is State.ACTIVE:
            last = casting.last_month
        elif _lapses_with_the_year(casting, situation):
            last = year_end(situation.turn)
        else:
            continue
        kind = f"{casting.state} {casting.form}"
        what = f"{kind}: {casting.unit}" if casting.unit else kind
        effects[casting.name, what, last].append(casting)
    for (_, what, last), castings in effects.items():
        verb = "ends" if castings[0].state is State.ACTIVE else "lapses"
        yield Period(
            who=names(castings),
            what=what,
            when=f"{verb} after {show_turn(last)}",
            first=situation.turn,
            last=last,
            mark=verb,
        )


def _lapses_with_the_year(casting: Casting, situation: Situation) -> bool:
    if casting.state is State.STORED and casting.form is Form.ENCHANTMENT:
        return situation.rules.stored_enchantments_lapse
    return casting.state is State.DORMANT


def _builds(power: Power, now: int) -> Iterator[Period]:
    for build in power.builds:
        due = max(build.due, now)
        what = plural(show(build.batches), "batch")
        when = f"due in {show_turn(build.due)}"
        if build.owed:
            what = f"{what}, with {show(build.owed)} PP still owed"
            when = f"once paid, from {show_turn(due)}"
        yield Period(who=build.unit, what=what, when=when, first=now, last=due, mark="due")


def _held(power: Power, now: int) -> Iterator[Period]:
    for row in power.standing:
        if month := row.cells.get("Month"):
            turn = parse_turn(month, now)
            yield Period(
                who=f"Orders row {row.number}",
                what=describe(row.cells),
                when=f"runs in {month}",
                first=turn,
                last=turn,
                mark="runs",
            )


def _some(mages: list[str]) -> str:
    more = len(mages) - _MOST_NAMES
    return listing([*mages[:_MOST_NAMES], f"{more} more"] if more > 1 else mages)
