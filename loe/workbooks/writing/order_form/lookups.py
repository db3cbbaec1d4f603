"""The tables that the estimate looks things up in. Every figure comes from calling the rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from loe.rules.amounts import DRAFT, ETHER, GEODES, PP
from loe.rules.area import CLASSES, SIZES, parse_aoe, people_covered
from loe.rules.artificing import check_artificer, quote_artifice
from loe.rules.calendar import MONTHS_PER_YEAR, WEEKS_PER_MONTH, first_week, month_of, parse_turn, show_turn, year_end
from loe.rules.enchantments import MOST_PER_BATCH, check_enchantable
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL, Skill, parse_magic, show_magic
from loe.rules.numbers import show
from loe.rules.preparation import check_bargain, spell_weeks, summoning_weeks
from loe.rules.problems import Unreadable
from loe.rules.quote import Quote
from loe.rules.ranks import RANGES, reach
from loe.rules.requirements import required_rank
from loe.rules.spells import high_magic, quote_charge, quote_spell
from loe.rules.summonings import quote_summoning
from loe.rules.text import fold, listing
from loe.rules.units import Design, Kind
from loe.turn.actions import ACTIONS
from loe.turn.actions.action import Action
from loe.turn.batches import loads
from loe.turn.codec import decode, encode
from loe.turn.holdings import Casting, Form, Mage, State, Unit
from loe.turn.orders import OPTIONS
from loe.turn.power import Power
from loe.turn.records import Status
from loe.turn.setting import Setting
from loe.workbooks.writing.order_form.steps import Table, Value
from loe.workbooks.writing.order_form.verdicts import refusal

T = TypeVar("T")

NO_CIRCLE = -1
_MONTHS_AHEAD = 2 * MONTHS_PER_YEAR
_MANY = Fraction(10**12)
"""Batches enough that the rounding of their price does not show in the price of one."""
_NOTHING = Design(Kind.SUMMONED, Fraction(0), Fraction(0))


def lookups(power: Power, setting: Setting) -> dict[str, Table]:
    """`power` is as the month's opening leaves it."""
    rules, skill = setting.rules, power.skill
    crews = {"": [], **_crews(power)}
    ids = {name: id for id, name in enumerate(crews, 1)}
    units = ["", *(unit.name for unit in power.units.values())]
    played = [result for result in power.log.results if result.status is not Status.RULING]
    return _rulebook(encode(rules)) | {
        "month": _months(power, setting.turn),
        "resource": _resources(power),
        "power": _keys(name.lower() for name, id in setting.powers.items() if id != power.id),
        "mage": {name: _crew(name, crew, ids, setting) for name, crew in crews.items()},
        "unit": {
            name.lower(): _unit(power.units.get(fold(name), Unit("", _NOTHING)), power, skill, rules) for name in units
        },
        "stored": _stored_spells(power),
        "played": _keys(f"{r.action} {r.row.cells.get('Mage', '')}".lower() for r in played),
        "settled": _keys(phase.lower() for phase in setting.settled),
        "Mage": _keys(power.mage_names()),
        "Unit": _keys(units[1:]),
        "Name": _keys(casting.name for casting in power.castings.values()),
    }


@lru_cache(maxsize=1)
def _rulebook(house_rules: bytes) -> dict[str, Table]:
    """The tables that are the same for every power. The rules come encoded, so that they can be the cache's key."""
    rules = decode(house_rules, HouseRules)
    return {
        "action": {name: _action(action) for name, action in ACTIONS.items()},
        "option": _keys(f",{option}," for option in OPTIONS),
        "separator": _keys((",", ";", "+", " and ")),
        "word": _category_words(rules),
        "level": {str(n): _level(n, rules) for n in range(1, HIGHEST_LEVEL * len(rules.categories) + 1)},
        "ml": _magic_levels(rules),
        "area": _areas(),
        "crowd": {name: {"people": people_covered(aoe)} for aoe, name in enumerate(CLASSES)},
        "range": {"": {}} | {name.lower(): {"distance": int(distance)} for name, distance in RANGES.items()},
    }


def _keys(keys: Iterable[str]) -> Table:
    return {key: {} for key in keys}


def _readable(texts: Iterable[str], parse: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    for text in dict.fromkeys(text.lower() for text in texts):
        with suppress(Unreadable):
            yield text, parse(text)


def _action(action: Action) -> dict[str, Value]:
    columns = set(action.takes).union(*action.choices)
    return {
        "needs": f"Needs {', '.join(listing(choice, 'or') for choice in action.choices)}",
        "options": f",{','.join(action.options)},",
        "takes_area": "AoE" in columns,
        "takes_quantity": "Quantity" in columns,
    }


def _category_words(rules: HouseRules) -> Table:
    """Every way to write a category, between the markers for a Term and its Level."""
    categories = list(rules.categories)
    starts = [name[:length] for name in categories for length in range(1, len(name) + 1)]
    aliases = [alias for aliases in rules.categories.values() for alias in aliases]
    words = _readable(starts + aliases, lambda word: parse_magic(f"{word} 1", rules.categories))
    return {f"T{word}L": {"category": categories.index(next(iter(magic)))} for word, magic in words}


def _level(level: int, rules: HouseRules) -> dict[str, Value]:
    doomsday = quote_spell({"": level}, 1, doomsday=True).cost
    return {
        "high_magic": high_magic(level),
        "weeks": spell_weeks(level),
        "doomsday_geodes": doomsday[GEODES],
        "doomsday_ether": doomsday[ETHER],
        "summoning_ether": quote_summoning(level, _NOTHING, rules).cost[ETHER],
        "summoning_weeks": summoning_weeks(level),
    }


def _magic_levels(rules: HouseRules) -> Table:
    table: Table = {}
    for level in (Fraction(halves, 2) for halves in range(2 * HIGHEST_LEVEL + 1)):
        row: dict[str, Value] = {"level": level, "rank": int(required_rank(Fraction(0), level, rules))}
        table |= {f"{prefix}{show(level)}": row for prefix in ("", "ml", "ml ")}
    return table


def _areas() -> Table:
    classes = [*CLASSES, *map(str, range(len(CLASSES)))]
    spellings = [*classes, *(f"class {name}" for name in classes), *SIZES]
    return {"": {}} | {text: {"class": aoe} for text, aoe in _readable(spellings, parse_aoe)}


def _months(power: Power, now: int) -> Table:
    """The months to come, and any further off that a standing order names."""
    coming = range(now, now + _MONTHS_AHEAD + 1)
    named = (row.cells.get(column, "") for row in power.standing for column in ("Month", "Delivery"))
    turns = {"": now} | {fold(show_turn(turn)): turn for turn in coming}
    turns |= {text.replace(" ", ""): turn for text, turn in turns.items()}
    turns |= {f"{m}{month_of(turn)}": turn for turn in range(now, year_end(now) + 1) for m in ("", "m")}
    turns |= dict(_readable(named, lambda text: parse_turn(text, now)))
    return {text: {"ahead": turn - now} for text, turn in turns.items() if turn >= now}


def _resources(power: Power) -> Table:
    """In the order of the power's balances, so that a position here is a number among the steps."""
    names = [resource.name for resource in power.resources.values()]
    table: Table = {name.lower(): {"number": number, "name": name} for number, name in enumerate(names)}
    return table | {"geode": {"number": names.index(GEODES)}}


def _crews(power: Power) -> dict[str, list[Mage]]:
    crews: dict[str, list[Mage]] = {}
    for mage in power.mages.values():
        if mage.status == "active":
            crews[mage.name.lower()] = [mage]
            if mage.circle and fold(mage.circle) not in power.mages:
                crews.setdefault(mage.circle.lower(), []).append(mage)
    return crews


def _crew(name: str, crew: Sequence[Mage], ids: dict[str, int], setting: Setting) -> dict[str, Value]:
    """A mage, or a circle if its members are alike. The nameless row has every column, and nobody in it."""
    mage = crew[0] if crew else Mage("", required_rank(Fraction(0), Fraction(0), setting.rules), {})
    month_ends = first_week(setting.turn + 1)
    free = [max(0, min(WEEKS_PER_MONTH, month_ends - member.busy_until)) for member in crew]
    traits = [(member.rank, member.magic, member.free_aoe, member.speed) for member in crew]
    return {
        "circle": ids.get(mage.circle.lower(), NO_CIRCLE) if mage.circle.lower() not in ("", name) else NO_CIRCLE,
        "size": len(crew),
        "mixed": any(trait != traits[0] for trait in traits),
        "rank": int(mage.rank),
        "free_aoe": mage.free_aoe,
        "speed": mage.speed,
        "can_bargain": not check_bargain(name, mage.magic),
        "reach": int(reach(mage.rank, detection=False)),
        "detection": int(reach(mage.rank, detection=True)),
        "free_weeks": sum(free),
        "idle": free.count(WEEKS_PER_MONTH),
        **{f"skill{n}": mage.magic.get(category, 0) for n, category in enumerate(setting.rules.categories)},
    }


def _unit(unit: Unit, power: Power, skill: Skill, rules: HouseRules) -> dict[str, Value]:
    design, carried = unit.design, loads(power, unit)
    slow, fast = quote_artifice(design, _MANY), quote_artifice(design, _MANY, geodes=True)
    faults = [problem.code for problem in check_artificer(power.name, skill, design, rules.categories)]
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
