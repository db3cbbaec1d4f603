"""The lookup tables of what a power has: its mages, units and castings."""

from collections.abc import Sequence
from fractions import Fraction

from loe.engine.model.batches import loads
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import DRAFT, ETHER, GEODES, PP
from loe.rules.area import CLASSES
from loe.rules.artificing import check_artificer, quote_artifice
from loe.rules.calendar import WEEKS_PER_MONTH, first_week
from loe.rules.enchantments import MOST_PER_BATCH, check_enchantable
from loe.rules.house import HouseRules
from loe.rules.magic import show_magic
from loe.rules.preparation import check_bargain
from loe.rules.quote import Quote
from loe.rules.ranks import Rank, reach
from loe.rules.requirements import required_rank
from loe.rules.spells import quote_charge
from loe.rules.summonings import quote_summoning
from loe.rules.text import fold
from loe.rules.units import Design, Kind
from loe.workbooks.estimates.steps import Table, Value, keys
from loe.workbooks.estimates.verdicts import refusal

NO_CIRCLE = -1
NOTHING = Design(Kind.SUMMONED, Fraction(0), Fraction(0))
_MANY = Fraction(10**12)
"""Batches enough that the rounding of their price does not show in the price of one."""


def holdings(power: Power, situation: Situation) -> dict[str, Table]:
    """`mage`, `unit` and `stored` begin with a row for an order that names none."""
    crews = {"": [], **_crews(power)}
    ids = {name: id for id, name in enumerate(crews, 1)}
    units, castings = [Unit("", NOTHING), *power.units.values()], power.castings.values()
    return {
        "mage": {name: _crew(name, crew, ids, situation) for name, crew in crews.items()},
        "unit": {unit.name.lower(): _unit(unit, power, situation.rules) for unit in units},
        "stored": _stored_spells(power),
        "casting": keys(name for c in castings for name in (fold(c.name), c.name.lower())),
        "finished": keys(c.name.lower() for c in castings if not power.count(c.name, State.PREPARING)),
    }


def _crews(power: Power) -> dict[str, list[Mage]]:
    """Every name that means a mage or a circle, with those of its members who are neither dead nor captive."""
    names = (name for mage in power.mages.values() for name in (mage.name, mage.circle) if name)
    return {name.lower(): [m for m in power.members(name) if m.status == "active"] for name in dict.fromkeys(names)}


def _crew(name: str, crew: Sequence[Mage], ids: dict[str, int], situation: Situation) -> dict[str, Value]:
    """A circle has the least of each of its members' powers. A row with nobody in it still has every column."""
    members = crew or [Mage("", min(Rank), {})]
    rank, circle = min(mage.rank for mage in members), members[0].circle.lower()
    month_ends = first_week(situation.turn + 1)
    free = [max(0, min(WEEKS_PER_MONTH, month_ends - mage.busy_until)) for mage in crew]
    skills = [min(mage.magic.get(category, 0) for mage in members) for category in situation.rules.categories]

    def differ(*traits: str) -> bool:
        return any(getattr(mage, trait) != getattr(members[0], trait) for mage in members for trait in traits)

    return {
        "circle": ids.get(circle, NO_CIRCLE) if circle not in ("", name) else NO_CIRCLE,
        "size": len(crew),
        "mixed": differ("rank", "magic"),
        "mixed_aoe": differ("free_aoe"),
        "mixed_speed": differ("speed"),
        "rank": int(rank),
        "free_aoe": min(mage.free_aoe for mage in members),
        "speed": min(mage.speed for mage in members),
        "can_bargain": not any(check_bargain(name, mage.magic) for mage in members),
        "reach": int(reach(rank, detection=False)),
        "detection": int(reach(rank, detection=True)),
        "free_weeks": sum(free),
        "idle": free.count(WEEKS_PER_MONTH),
        **{f"skill{n}": skill for n, skill in enumerate(skills)},
    }


def _unit(unit: Unit, power: Power, rules: HouseRules) -> dict[str, Value]:
    design, carried = unit.design, loads(power, unit)
    slow, fast = quote_artifice(design, _MANY), quote_artifice(design, _MANY, geodes=True)
    faults = [problem.code for problem in check_artificer(power.name, power.skill, design, rules.categories)]
    faults = faults if design.kind is Kind.ARTIFICED else ["not-applicable"]
    numbered = not carried and sorted(unit.batches) == list(range(1, len(unit.batches) + 1))
    return {
        "kind": str(design.kind),
        "base_cost": design.base_cost,
        "advancement": design.advancement,
        "enchantable": not check_enchantable(unit.name, design),
        "rank_to_enchant": int(required_rank(design.base_cost, Fraction(0), rules)),
        "rank_to_summon": int(required_rank(design.base_cost, design.advancement, rules)),
        "being": Fraction(quote_summoning(0, design, rules, share=_MANY).charges[-1].amount) / _MANY,
        "artifice_fault": refusal(faults[0]) if faults else "",
        "pp": _for_one(slow, PP),
        "geodes": _for_one(fast, GEODES),
        "weeks": slow.weeks,
        "weeks_with_geodes": fast.weeks,
        "draft": design.draft if fold(DRAFT) in power.resources else 0,
        "batches": len(unit.batches),
        "bare": sum(not carried[number] for number in unit.batches),
        "room": sum(max(0, MOST_PER_BATCH - carried[number]) for number in unit.batches),
        "bare_up_to": len(unit.batches) if numbered else 0,
    }


def _for_one(quote: Quote, resource: str) -> Fraction:
    return Fraction(quote.cost.get(resource, 0)) / _MANY


def _stored_spells(power: Power) -> Table:
    """Those whose name leaves no doubt what charging one costs."""
    by_name: dict[str, list[Casting]] = {}
    for casting in power.castings.values():
        if casting.state is State.STORED:
            by_name.setdefault(fold(casting.name), []).append(casting)
    captives = {mage.name for mage in power.mages.values() if mage.status == "captive"}
    table: Table = {"": _stored_spell(Casting(0, "", Form.SPELL, {}), 0)}
    for name, castings in by_name.items():
        kinds = {(c.form, show_magic(c.magic), c.aoe, c.free, c.doomsday, c.rank) for c in castings}
        if len(kinds) == 1 and castings[0].form is Form.SPELL and captives.isdisjoint(c.mage for c in castings):
            table[name] = _stored_spell(castings[0], len(castings))
    return table


def _stored_spell(spell: Casting, count: int) -> dict[str, Value]:
    quotes = (
        quote_charge(spell.level, spell.aoe, aoe, spell.free, doomsday=spell.doomsday) for aoe in range(len(CLASSES))
    )
    prices = {f"to{aoe}": quote.cost.get(ETHER, 0) for aoe, quote in enumerate(quotes)}
    return {"magic": show_magic(spell.magic), "class": spell.aoe, "rank": int(spell.rank), "count": count, **prices}
