"""Trying a spell out on one of a power's mages: its price and time for her, and her risk."""

from collections.abc import Mapping

from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major
from loe.engine.model.holdings import Casting, Form, Mage
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig, Place, World
from loe.engine.phases.plan import plan
from loe.engine.phases.rolling import resolve_releases
from loe.modules.registry import find_module
from loe.modules.risk import Risk
from loe.rules.calendar import first_week, show_week, turn_of
from loe.rules.magic import Magic, check_skill
from loe.rules.preparation import at_speed
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Quote
from loe.rules.rows import Row
from loe.rules.spells import free_classes, quote_spell
from loe.rules.text import fold, unknown


def find_mage(power: Power, name: str) -> Mage:
    """Of a circle, whoever is free soonest among the members in service who are like its first."""
    serving = [mage for mage in power.members(name) if mage.status == "active"]
    if not serving:
        raise Unreadable(unknown("mage", name, power.mage_names()))
    alike = (mage for mage in serving if (mage.rank, mage.magic) == (serving[0].rank, serving[0].magic))
    return min(alike, key=lambda mage: mage.busy_until)


def try_spell(
    power: Power,
    situation: Situation,
    places: Mapping[str, Place],
    mage: Mage,
    magic: Magic,
    aoe: int,
    *,
    doomsday: bool,
    orders: Submission | None = None,
) -> tuple[Quote, Risk | None]:
    """The risk is that of releasing it where she is, as soon as it is ready, in a row below all of the `orders`."""
    quote = quote_spell(magic, aoe, mage.rank, mage.free_aoe, doomsday=doomsday)
    problems = (*check_skill(mage.name, mage.magic, magic), *quote.problems)
    starts = first_week(situation.turn)
    if quote.weeks and situation.rules.one_preparation_at_a_time:
        starts = max(starts, mage.busy_until)
    if turn_of(starts) > situation.turn:
        message = f"{mage.name} is busy until {show_week(starts)}, so cannot start it this month"
        problems += (Problem("mage-busy", message, "Mage"),)
    quote = replace(quote, weeks=at_speed(quote.weeks, mage.speed), problems=problems)
    if not mage.module:
        return quote, None

    spell = Casting(
        number=0,
        name="",
        form=Form.SPELL,
        magic=magic,
        aoe=aoe,
        free=free_classes(magic, mage.free_aoe, doomsday=doomsday),
        doomsday=doomsday,
        mage=mage.name,
        place=mage.place,
    )
    power = power.copy()
    if orders is not None:
        plan(power, orders, situation)
    last_row = Result(id="trial", row=Row({}), action="", summary="", status=Status.DONE)
    major = counts_as_major(spell, situation.rules)
    power.log.results.append(last_row)
    power.log.releases.append(Release(spell, week=starts + quote.weeks, major=major, order=last_row.id))
    world = World(situation.turn, powers={power.id: power}, places=dict(places))
    resolve_releases(world, GameConfig(situation.rules))
    return quote, power.log.releases[-1].risk


def surroundings(places: Mapping[str, Place], mage: Mage) -> str:
    """A sentence on the place and the weave that `try_spell` works out her risk for."""
    if not mage.module or not find_module(mage.module.module).feels_weave:
        return "The risk is the same in any place and any weave."
    weave = places.get(fold(mage.place), Place(mage.place)).weave
    where = f"at {mage.place}, where {mage.name} is" if mage.place else f"with no place given for {mage.name}"
    return f"Worked out {where}: the weave is {weave}. In another weave the risk may differ."
