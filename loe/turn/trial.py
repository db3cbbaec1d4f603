"""Trying a spell out on one of a power's mages: its price and time for her, and her risk."""

from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

from loe.modules.attached import odds
from loe.rules.calendar import first_week
from loe.rules.magic import Magic, check_skill
from loe.rules.preparation import at_speed
from loe.rules.problems import Unreadable
from loe.rules.quote import Quote
from loe.rules.spells import free_classes, quote_spell
from loe.rules.text import unknown
from loe.turn.castings import counts_as_major
from loe.turn.holdings import Casting, Form, Mage, State
from loe.turn.power import Power
from loe.turn.records import Release
from loe.turn.rolling import Sustained, scene_of
from loe.turn.setting import Setting
from loe.turn.world import Place, World


def find_mage(power: Power, name: str) -> Mage:
    """Of a circle, its first member in service."""
    if not (mage := next((mage for mage in power.members(name) if mage.status == "active"), None)):
        raise Unreadable(unknown("mage", name, power.mage_names()))
    return mage


def try_spell(
    power: Power, setting: Setting, places: Mapping[str, Place], mage: Mage, magic: Magic, aoe: int, *, doomsday: bool
) -> tuple[Quote, dict[str, Fraction]]:
    """The odds are those of releasing it where she is, as soon as it is ready; there are none if she has no module."""
    quote = quote_spell(magic, aoe, mage.rank, mage.free_aoe, doomsday=doomsday)
    problems = (*check_skill(mage.name, mage.magic, magic), *quote.problems)
    quote = replace(quote, weeks=at_speed(quote.weeks, mage.speed), problems=problems)
    if not mage.module:
        return quote, {}
    free = free_classes(magic, mage.free_aoe, doomsday=doomsday)
    spell = Casting(0, "", Form.SPELL, magic, aoe=aoe, free=free, doomsday=doomsday, place=mage.place)
    week = first_week(setting.turn) + quote.weeks
    release = Release(spell, week, counts_as_major(spell, setting.rules))
    sustained = Sustained(c for c in power.castings.values() if c.state is State.ACTIVE and c.mage == mage.name)
    scene = scene_of(release, mage, week, World(setting.turn, places=dict(places)), sustained)
    return quote, odds(mage.module, scene, mage.memory, setting.rules)
