"""`grant`: a power comes by an asset or a stored casting, without paying for it."""

import re
from fractions import Fraction
from functools import partial
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.events.assets import grant_assets, names_item
from loe.engine.events.context import Event, EventContext
from loe.engine.model.holdings import Casting, Form, State, Unit
from loe.engine.model.selection import select_mages
from loe.rules import limits
from loe.rules.area import parse_aoe
from loe.rules.magic import parse_magic
from loe.rules.problems import Unreadable
from loe.rules.ranks import required_rank
from loe.rules.text import choose, parse_name, unknown
from loe.rules.units import Kind

_CASTING = "Destruction 4 class III in Orb, or Movement 2 for Guard"
_PARTS = re.compile(
    r"(?P<magic>.+?)(?:,? class (?P<aoe>.+?))?(?:,? for (?P<unit>.+?))?(?:,? (?:kept )?in (?P<holder>.+))?",
    re.IGNORECASE,
)


def _grant(context: EventContext) -> str:
    if names_item(context) and not _names_magic(context):
        return grant_assets(context)
    if not context.cells.has("Detail"):
        _stop_for_detail(context)
    power = context.power
    name = context.read("Subject", parse_name)
    casting = context.read("Detail", partial(_parse_casting, context, name))
    if len(power.castings) >= limits.CASTINGS:
        context.stop("Subject", f"a power holds at most {limits.CASTINGS:,} castings; end some first")
    number = power.next_casting()
    vessel = casting.vessel or ("" if casting.mage else f"vessel {number}")
    power.put(replace(casting, number=number, vessel=vessel))
    return f"{casting} was granted, stored in {vessel or casting.mage}"


def _names_magic(context: EventContext) -> bool:
    """Return whether the Detail describes a casting, which may have the same name as an item."""
    parts = _PARTS.fullmatch(context.cells.text("Detail"))
    try:
        parse_magic(parts["magic"] if parts else "", context.rules.categories)
    except Unreadable:
        return False
    return True


def _stop_for_detail(context: EventContext) -> NoReturn:
    if catalogue := context.world.catalogue:
        items = (item.name for item in catalogue.values())
        context.stop("Subject", f"{unknown('item', context.cells.text('Subject'), items)} (a casting needs its Detail)")
    context.stop("Detail", f"grant needs its Detail: {_CASTING}")


def _parse_casting(context: EventContext, name: str, text: str) -> Casting:
    parts = _PARTS.fullmatch(text)
    assert parts, "every part but the first may be missing"
    magic = parse_magic(parts["magic"], context.rules.categories)
    casting = Casting(0, name, Form.SPELL, magic, state=State.STORED, then=State.STORED)
    if parts["aoe"] and parts["unit"]:
        raise Unreadable("only a spell has a class, and one for a unit is an enchantment or a summoning; drop one")
    if parts["aoe"]:
        casting = replace(casting, aoe=parse_aoe(parts["aoe"]))
    if parts["unit"]:
        units = {unit.name: unit for unit in context.power.units.values()}
        casting = _for_unit(context, casting, choose("unit", parts["unit"], units))
    holder = parts["holder"]
    if holder and context.power.members(holder):
        return replace(casting, mage=select_mages(context.power, holder, ["active"])[0].name)
    return replace(casting, vessel=parse_name(holder) if holder else "")


def _for_unit(context: EventContext, casting: Casting, unit: Unit) -> Casting:
    """Make the casting a summoning of one batch, or an enchantment of one capability at its highest level."""
    design = unit.design
    if design.kind is Kind.SUMMONED:
        rank = required_rank(design.base_cost, design.advancement, context.rules)
        return replace(casting, form=Form.SUMMONING, unit=unit.name, rank=rank)
    level = Fraction(max(casting.magic.values()))
    rank = required_rank(design.base_cost, level, context.rules)
    return replace(casting, form=Form.ENCHANTMENT, unit=unit.name, rank=rank, capabilities=1, magic_level=level)


GRANT = Event(
    name="grant",
    handler=_grant,
    help="An asset is found or won; or a stored spell, or with a unit an enchantment or a summoning.",
    subject="an item, or a name for the casting",
    detail=f"(2 at Spire; for a casting, {_CASTING})",
)
