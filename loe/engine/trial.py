"""Trying a spell out on one of a power's mages: its price and time for her, and her risk."""

from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.situation import Situation
from loe.engine.model.world import Place, World
from loe.engine.phases.rolling import Sustained, scene_of
from loe.modules.attached import odds
from loe.modules.registry import find_module
from loe.rules.calendar import first_week, show_week, turn_of
from loe.rules.magic import Magic, check_skill
from loe.rules.preparation import at_speed
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Quote
from loe.rules.spells import free_classes, quote_spell
from loe.rules.text import fold, unknown


def find_mage(power: Power, name: str) -> Mage:
    """Of a circle, whoever is free soonest among the members in service who are like its first."""
    if not (serving := [mage for mage in power.members(name) if mage.status == "active"]):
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
) -> tuple[Quote, dict[str, Fraction]]:
    """The odds are those of releasing it where she is, as soon as it is ready; there are none if she has no module."""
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
        return quote, {}
    free = free_classes(magic, mage.free_aoe, doomsday=doomsday)
    spell = Casting(0, "", Form.SPELL, magic, aoe=aoe, free=free, doomsday=doomsday, place=mage.place)
    week = starts + quote.weeks
    release = Release(spell, week, counts_as_major(spell, situation.rules))
    sustained = Sustained(c for c in power.castings.values() if c.state is State.ACTIVE and c.mage == mage.name)
    scene = scene_of(release, mage, week, World(situation.turn, places=dict(places)), sustained)
    return quote, odds(mage.module, scene, mage.memory, situation.rules)


def surroundings(places: Mapping[str, Place], mage: Mage) -> str:
    """A sentence on the place and the weave that `try_spell` works out her risk for."""
    if not mage.module or not find_module(mage.module.module).feels_weave:
        return "The risk is the same in any place and any weave."
    weave = places.get(fold(mage.place), Place(mage.place)).weave
    where = f"at {mage.place}, where {mage.name} is" if mage.place else f"with no place given for {mage.name}"
    return f"Worked out {where}: the weave is {weave}. In another weave the risk may differ."
