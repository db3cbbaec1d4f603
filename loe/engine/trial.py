"""Trying a casting out on one of a power's mages: its price and time for her, and her risk."""

from collections.abc import Mapping
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major
from loe.engine.model.holdings import Casting, Mage
from loe.engine.model.power import Power
from loe.engine.model.questions import Answer, Ruling
from loe.engine.model.records import Log, Release, Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig, Place, World
from loe.engine.phases.plan import plan
from loe.engine.phases.resolution import resolve_releases
from loe.modules.registry import find_module
from loe.modules.risk import Risk
from loe.rules import limits
from loe.rules.calendar import first_week, show_week, turn_of
from loe.rules.effects.places import free_aoe_at
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.quote import Account, Quote
from loe.rules.rows import Row
from loe.rules.text import name_key, unknown

_AMPLE = Decimal(limits.AMOUNT // 2)
_MOST_TRIES = 3
"""As it stands, with its faults waived, and with its questions answered."""


class Trial(Struct, frozen=True):
    """An order as it would go if there were enough to pay with. The `risk` is that of its first casting.

    The `mage` has the free classes of the power's assets with her own.
    """

    quote: Quote
    warnings: tuple[Problem, ...]
    mage: Mage
    casting: Casting
    risk: Risk | None


def find_mage(power: Power, name: str) -> Mage:
    """The mage of that name. Of a circle, whoever is free soonest among those in service who are like its first."""
    serving = [mage for mage in power.members(name) if mage.status == "active"]
    if not serving:
        raise Unreadable(unknown("mage", name, power.mage_names()))
    alike = (mage for mage in serving if (mage.rank, mage.magic) == (serving[0].rank, serving[0].magic))
    return min(alike, key=lambda mage: mage.busy_until)


def try_order(
    power: Power,
    situation: Situation,
    places: Mapping[str, Place],
    cells: dict[str, str],
    orders: Submission | None = None,
) -> Trial:
    """Runs a casting's order alone, with its mages free. If it breaks a limit it is priced all the same.

    Its risk is that of a row below all of the `orders`.
    """
    booked = power.copy()
    if orders is not None:
        plan(booked, orders, situation)
    soonest_free = find_mage(booked, cells["Mage"])
    submission = Submission.of([Row(cells)])
    rulings: dict[str, Ruling] = {}
    results = []
    for _ in range(_MOST_TRIES):
        tried = _with_ample_means(power)
        plan(tried, submission, replace(situation, rulings=rulings))
        result = tried.log.results[-1]
        results.append(result)
        if result.accepted:
            break
        for question in result.questions:
            rulings[question.id] = Ruling(Answer.WAIVE if question.topic == "refusal" else Answer.APPROVE, "")
    else:
        raise Refused(*results[0].problems)

    casting = tried.trace.begun[0]
    mage = power.mages[name_key(casting.mage)]
    opens = first_week(situation.turn)
    weeks = max(each.ready for each in tried.trace.begun) - opens
    charges = (posting for entry in tried.unposted for posting in entry.postings)
    quote = Quote(
        charges=tuple(charge for charge in charges if charge.account is not Account.HOLDINGS),
        working=result.working,
        weeks=weeks,
        problems=results[0].problems,
    )
    warnings = [warning for warning in result.warnings if warning.code != "waived"]
    warnings += [Problem("needs-ruling", asked.facts) for asked in result.questions if asked.topic != "refusal"]
    starts = _start(soonest_free, weeks, situation)
    warnings += _check_free(soonest_free, starts, situation)
    released = replace(casting, place=casting.place or mage.place)
    risk = _risk(booked, situation, places, released, week=starts + casting.ready - opens) if mage.module else None
    free_aoe = free_aoe_at(power.benefits(situation.catalogue), mage.place, mage.free_aoe).value
    return Trial(quote, tuple(warnings), replace(mage, free_aoe=free_aoe), casting, risk)


def _with_ample_means(power: Power) -> Power:
    """A copy whose month has opened, with nothing else ordered, no mage busy, and plenty of everything."""
    power = replace(
        power.copy(), standing=[], deferred=[], proposals=[], purchases=[], unposted=[], log=Log(opened=True)
    )
    power.balances = dict.fromkeys(power.balances, _AMPLE)
    for mage in list(power.mages.values()):
        power.put(replace(mage, busy_until=0))
    return power


def _start(mage: Mage, weeks: int, situation: Situation) -> int:
    opens = first_week(situation.turn)
    return max(opens, mage.busy_until) if weeks and situation.rules.one_preparation_at_a_time else opens


def _check_free(mage: Mage, starts: int, situation: Situation) -> list[Problem]:
    if turn_of(starts) <= situation.turn:
        return []
    message = f"{mage.name} is busy until {show_week(starts)}, so cannot start it this month"
    return [Problem("mage-busy", message, "Mage")]


def _risk(power: Power, situation: Situation, places: Mapping[str, Place], casting: Casting, *, week: int) -> Risk:
    power = power.copy()
    last_row = Result(id="trial", row=Row({}), action="", summary="", status=Status.DONE)
    major = counts_as_major(casting, situation.rules)
    power.log.results.append(last_row)
    power.log.releases.append(Release(casting, week=week, major=major, order=last_row.id))
    world = World(situation.turn, powers={power.id: power}, places=dict(places))
    resolve_releases(world, GameConfig(situation.rules))
    return power.log.releases[-1].risk


def surroundings(places: Mapping[str, Place], mage: Mage) -> str:
    """A sentence on the place and the weave that her risk is worked out for."""
    if not mage.module or not find_module(mage.module.module).feels_weave:
        return "The risk is the same in any place and any weave."
    weave = places.get(name_key(mage.place), Place(mage.place)).weave
    where = f"at {mage.place}, where {mage.name} is" if mage.place else f"with no place given for {mage.name}"
    return f"Worked out {where}: the weave is {weave}. In another weave the risk may differ."
