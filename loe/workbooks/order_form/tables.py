"""The lookup tables: of the rules, of spellings, and of what one power has or can buy. Every figure is the rules'.

Where a formula may find nothing typed, its table begins with a row for that.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import permutations
from typing import TypeVar

from loe.engine.model.assets import count_with_purchases
from loe.engine.model.codec import decode, encode
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action, Estimate
from loe.engine.orders.actions import ACTIONS
from loe.rules import limits
from loe.rules.amounts import ALWAYS, ETHER, GEODES, PP, ZERO, Quote
from loe.rules.calendar import (
    MONTH_NAMES,
    MONTHS_PER_YEAR,
    WEEKS_PER_MONTH,
    month_of,
    parse_turn,
    show_turn,
    turn_of,
    year_end,
)
from loe.rules.catalogue import Benefits, Item, Needs, Priced
from loe.rules.enchantments import check_enchantable, quote_enchantment
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL, Magic, parse_category
from loe.rules.numbers import format_number
from loe.rules.problems import Unreadable
from loe.rules.ranks import CLASSES, SIZES, Rank, parse_aoe, people_covered, required_rank
from loe.rules.spells import (
    free_classes,
    high_magic,
    quote_charge,
    quote_spell,
    quote_summoning,
    spell_weeks,
    summoning_weeks,
)
from loe.rules.text import join_with_and
from loe.rules.units import Design, Kind, check_artificer
from loe.workbooks.order_form.prices import CATEGORIES
from loe.workbooks.order_form.workings import UNKNOWN, Table, Value

T = TypeVar("T")

FOLLOWED = (ETHER, GEODES, PP)
"""The resources that follow the orders as they are typed."""
_MANY = Fraction(10**12)
"""Batches enough that the rounding of their price does not show in the price of one."""
_MONTHS_AHEAD = 2 * MONTHS_PER_YEAR
_MOST_OPTIONS = 3
_MOST_WEIGHT = 999_983
_ONE = Fraction(1)


def lookup_tables(power: Power, situation: Situation) -> dict[str, Table]:
    """Return the tables by name. `power` is as the month's opening leaves it."""
    rules = situation.rules
    benefits = power.benefits(situation.catalogue)
    nothing = Unit("", Design(Kind.TECHNOLOGICAL, Fraction(0), Fraction(0)))
    names = dict.fromkeys(name for mage in power.mages.values() for name in (mage.circle, mage.name) if name)
    mages = {"": [Mage("", min(Rank), {})]} | {name: power.members(name) for name in names}
    resources = dict.fromkeys((*ALWAYS, *(resource.name for resource in power.resources.values())))
    numbers = {name: number for number, name in enumerate(resources, 1)}
    return {
        "action": _action_table(),
        "verb": _action_spellings(),
        "power": {"": _power(benefits, rules)},
        "month": _values(_months(power, situation.turn)),
        "resource": _values([*numbers.items(), ("geode", numbers[GEODES])]),
        **_rulebook(encode(rules)),
        "mage": {name: _mages(members, rules, benefits) for name, members in mages.items()},
        "unit": {unit.name: _unit(unit, power, rules) for unit in (nothing, *power.units.values())},
        "stored": _stored_spells(power),
        "item": {item.name: _item(item, power) for item in (Item(""), *situation.catalogue.values())},
    }


@lru_cache(maxsize=1)
def _rulebook(house_rules: bytes) -> dict[str, Table]:
    """Return the tables that are the same for every power. The rules come encoded, to be the cache's key."""
    rules = decode(house_rules, HouseRules)
    return {
        "term": _term_table(rules),
        "level": {str(level): _level(level, rules) for level in range(1, HIGHEST_LEVEL * len(CATEGORIES) + 1)},
        "ml": _magic_levels(rules),
        "area": _values(_areas()),
        "repeat": _values(_repeats()),
    }


def _action_table() -> Table:
    """Describe each action. The first row is for an order with no Action."""
    table = {name: _action_row(action) for name, action in ACTIONS.items()}
    blank: dict[str, Value] = dict.fromkeys(next(iter(table.values())), 0)
    return {"": blank | {"needs": "Needs Action", "options": ""}} | table


def _action_spellings() -> Table:
    """List each name and alias, with its action's position in `_action_table`."""
    spellings = [("",), *((action.name, *action.aliases) for action in ACTIONS.values())]
    return {word: {"value": position} for position, words in enumerate(spellings, 1) for word in words}


def _action_row(action: Action) -> dict[str, Value]:
    """Describe one action. `options` has every way to list its options, with nothing between them."""
    lists = ("".join(chosen) for n in range(_MOST_OPTIONS + 1) for chosen in permutations(action.options, n))
    estimate = action.estimate or Estimate(ether="NA()")
    return {
        "needs": f"Needs {', '.join(join_with_and(choice, 'or') for choice in action.choices)}",
        "options": f"|{'|'.join(lists)}|",
        "takes_batches": estimate.counts_batches,
        "has_factor": estimate.is_changed_by_assets,
        "buys": bool(estimate.assets),
        "is_priced": action.estimate is not None,
    }


def _values(pairs: Iterable[tuple[str, Value]]) -> Table:
    return {text.lower(): {"value": value} for text, value in pairs}


def _readable(texts: Iterable[str], parse: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    for text in texts:
        with suppress(Unreadable):
            yield text.lower(), parse(text)


def _power(benefits: Benefits, rules: HouseRules) -> dict[str, Value]:
    """Return the figures that hold for every order of this power."""
    pays_for_the_year = not benefits.lasting
    enchantment = partial(quote_enchantment, _ONE, _ONE, _ONE, rules, level=1)
    summoning = partial(quote_summoning, 1, Design(Kind.SUMMONED, _ONE, _ONE), rules)
    return {
        **{str(kind): benefits.factor_on(kind)[0] for kind in Priced},
        "times_builds": rules.build_months_per_point > 0,
        "one_at_a_time": rules.one_preparation_at_a_time,
        "base_per_capability": rules.enchantment_formula == "whole-per-capability",
        "beings_cost_ether": rules.summoned_being_currency == ETHER,
        "enchantments_last": not pays_for_the_year,
        "enchantments_cross": rules.enchantments_cross_new_year,
        "enchantment_year": enchantment(year=pays_for_the_year).cost[ETHER] / enchantment().cost[ETHER],
        "summoning_year": summoning(year=True).cost[ETHER] / summoning().cost[ETHER],
    }


def _term_table(rules: HouseRules) -> Table:
    """List each category and level by its spellings: the name, an alias or the first letters, then the level."""
    starts = [name[:length] for name in rules.categories for length in (1, 2, 3, 4, 5, len(name))]
    aliases = [alias for aliases in rules.categories.values() for alias in aliases]
    table: Table = {"": {"level": 0, "free_classes": 0, "code": ",", "weight": 0}}
    for word, category in _readable(starts + aliases, lambda word: parse_category(word, rules.categories)):
        for level in range(1, HIGHEST_LEVEL + 1):
            table[f"{word.replace(' ', '')}{level}"] = {
                "level": level,
                "free_classes": free_classes({category: level}, 0, doomsday=False),
                "code": _term_code(list(rules.categories).index(category), level),
                "weight": magic_weight({category: level}, rules),
            }
    return table


def magic_weight(magic: Magic, rules: HouseRules) -> int:
    """Return a number that tells one Magic from another. It is the sum of its terms', in whatever order."""
    places = list(rules.categories)
    return sum(level * pow(HIGHEST_LEVEL + 1, places.index(name), _MOST_WEIGHT) for name, level in magic.items())


def _level(level: int, rules: HouseRules) -> dict[str, Value]:
    no_being = Design(Kind.SUMMONED, Fraction(0), Fraction(0))
    doomsday = quote_spell({"": level}, 1, doomsday=True).cost
    return {
        "doomsday_geodes": doomsday[GEODES],
        "doomsday_ether": doomsday[ETHER],
        "high_magic": high_magic(level),
        "weeks": spell_weeks(level),
        "summoning_ether": quote_summoning(level, no_being, rules).cost[ETHER],
        "summoning_weeks": summoning_weeks(level),
    }


def _magic_levels(rules: HouseRules) -> Table:
    table: Table = {}
    for halves in range(2 * HIGHEST_LEVEL + 1):
        level = Fraction(halves, 2)
        for spelling in (format_number(level), format_number(level).replace(".", ","), f"ml{format_number(level)}"):
            table[spelling] = {"level": level, "rank": int(required_rank(Fraction(0), level, rules))}
    return table


def _areas() -> Iterator[tuple[str, int]]:
    classes = (*CLASSES, *map(str, range(len(CLASSES))))
    heads = (times * people_covered(aoe) for aoe in range(len(CLASSES)) for times in (1, 2, 5))
    crowds = (spelling for count in heads for spelling in (f"{count} people", f"{count:,} people"))
    yield "", 0
    yield from _readable((*classes, *(f"class {name}" for name in classes), *SIZES, *crowds), parse_aoe)


def _repeats() -> Iterator[tuple[str, int]]:
    """List the spellings of Repeat. Nothing after M12 is counted, so a year will do for `monthly`."""
    yield "", 1
    yield "monthly", MONTHS_PER_YEAR
    yield "every month", MONTHS_PER_YEAR
    yield from ((str(months), months) for months in range(1, _MONTHS_AHEAD + 1))
    yield from ((f"{months} months", months) for months in range(2, MONTHS_PER_YEAR + 1))


def _months(power: Power, now: int) -> Iterator[tuple[str, int]]:
    """List the spellings of the months to come, and any further off that a standing order names."""
    yield "", now
    for turn in range(now, now + _MONTHS_AHEAD + 1):
        yield show_turn(turn), turn
    for turn in range(now, year_end(now) + 1):
        month = month_of(turn)
        name = MONTH_NAMES[month - 1]
        for spelling in (show_turn(turn).replace(" ", ""), f"M{month}", str(month), name, name[:3]):
            yield spelling, turn
    named = (row.cells.get(column, "") for row in power.standing for column in ("Month", "Delivery"))
    yield from ((text, turn) for text, turn in _readable(named, partial(parse_turn, now=now)) if turn >= now)


def _term_code(category: int, level: int) -> str:
    """Return what a mage's `holds` has in it if she can cast at that level in the category at that position."""
    return f"({category}:{level})"


def _agreed(values: Iterable[Value]) -> Value:
    """Return the one value that they all have, or else one that no formula can use."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else UNKNOWN


def _mages(members: Sequence[Mage], rules: HouseRules, benefits: Benefits) -> dict[str, Value]:
    """Describe a mage or a circle. A circle has its members' best rank and magic, so its faults hold for them all."""
    active = [mage for mage in members if mage.status == "active"]
    crew = active or members
    are_alike = all((mage.rank, mage.magic) == (crew[0].rank, crew[0].magic) for mage in crew)
    kinds = crew[:1] if are_alike else crew
    best = (int(max(mage.magic.get(category, 0) for mage in kinds)) for category in rules.categories)
    codes = (_term_code(at, n) for at, top in enumerate(best) for n in range(1, min(top, HIGHEST_LEVEL) + 1))
    return {
        "active": len(active),
        "size": len(crew) if are_alike else UNKNOWN,
        "rank": int(max(mage.rank for mage in crew)),
        "holds": f",{''.join(codes)}",
        "free_aoe": _agreed(benefits.free_aoe_at(mage.place, mage.free_aoe).value for mage in crew),
        "speed": _agreed(benefits.speed_at(mage.place, mage.speed).value for mage in crew),
        "free_in": turn_of(min(mage.busy_until for mage in crew)),
    }


def _unit(unit: Unit, power: Power, rules: HouseRules) -> dict[str, Value]:
    design = unit.design
    return {
        "kind": str(design.kind),
        "base_cost": design.base_cost,
        "advancement": design.advancement,
        "rank_to_enchant": int(required_rank(design.base_cost, Fraction(0), rules)),
        "rank_to_summon": int(required_rank(design.base_cost, design.advancement, rules)),
        "is_enchantable": not check_enchantable(unit.name, design),
        "can_be_artificed": not check_artificer(power.name, power.skill, design, rules.categories),
        **{f"{resource.lower()}_upkeep": batch_upkeep(resource, design, power, rules) for resource in FOLLOWED},
        **dict.fromkeys(("being", "pp", "geodes", "months_to_build", "months", "months_with_geodes"), 0),
        **_making(design, rules),
    }


def _making(design: Design, rules: HouseRules) -> dict[str, Value]:
    """Return the price and time of one batch, by the one order that can make it."""
    if design.kind is Kind.SUMMONED:
        return {"being": Fraction(quote_summoning(0, design, rules, share=_MANY).charges[-1].amount) / _MANY}
    if design.kind is not Kind.ARTIFICED:
        built = design.quote_build(_MANY, rules)
        return {"pp": _for_one(built, PP), "months_to_build": built.weeks // WEEKS_PER_MONTH}
    slow = design.quote_artifice(_MANY)
    fast = design.quote_artifice(_MANY, geodes=True)
    return {
        "pp": _for_one(slow, PP),
        "geodes": _for_one(fast, GEODES),
        "months": slow.weeks // WEEKS_PER_MONTH,
        "months_with_geodes": fast.weeks // WEEKS_PER_MONTH,
    }


def _for_one(quote: Quote, resource: str) -> Fraction:
    return Fraction(quote.cost.get(resource, 0)) / _MANY


def _stored_spells(power: Power) -> Table:
    """List the stored spells by name, with those that will be stored when they are ready."""
    by_name: dict[str, list[Casting]] = {}
    for casting in power.castings.values():
        fate = casting.then if casting.state is State.PREPARING else casting.state
        if fate is State.STORED and casting.form is Form.SPELL:
            by_name.setdefault(casting.name.lower(), []).append(casting)
    none: dict[str, Value] = {"copies": 0, "covered": 0, "rate": 0}
    return {"": none} | {name: _stored_spell(spells) for name, spells in by_name.items()}


def _stored_spell(spells: Collection[Casting]) -> dict[str, Value]:
    """Describe the spells of one name: the highest class that is `covered`, and the `rate` for each above it."""
    one_class = (quote_charge(spell.level, 0, 1, 0, doomsday=spell.doomsday) for spell in spells)
    return {
        "copies": len(spells),
        "covered": _agreed(max(spell.aoe, spell.free) for spell in spells),
        "rate": _agreed(quote.cost[ETHER] for quote in one_class),
    }


def _item(item: Item, power: Power) -> dict[str, Value]:
    """Describe an item of the catalogue, as this power could buy it.

    `room` is how many more its Limit allows. A plain item asks nothing that the form cannot check. One that
    `costs_more` has a part of its price in a resource that the form does not follow.
    """
    price = item.price or {}
    return {
        "is_for_sale": item.price is not None,
        **{resource.lower(): price.get(resource, ZERO) for resource in FOLLOWED},
        **{f"{resource.lower()}_flow": asset_flow(resource, item) for resource in FOLLOWED},
        "costs_more": any(resource not in FOLLOWED for resource in price),
        "months": item.months,
        "is_held": item.can_be_held,
        "room": limits.ASSETS if item.limit is None else item.limit - count_with_purchases(power, item.name),
        "changes_prices": bool(item.effects) and item.can_be_held,
        "changes_mages": bool(item.effects) and not item.can_be_held,
        "is_plain": item.can_be_held and item.needs == Needs(),
    }


def pays_on_arrival(rules: HouseRules) -> bool:
    """Tell whether new batches pay at once for the rest of the year. Those that leave then get nothing back."""
    return rules.unit_upkeep == "yearly" and rules.upkeep_on_arrival


def batch_upkeep(resource: str, design: Design, power: Power, rules: HouseRules) -> Fraction:
    """Return what one new batch costs for each month that is left of this year."""
    upkeep = design.upkeep_per_batch.get(resource, Fraction(0)) if power.is_charged_in(resource) else Fraction(0)
    if pays_on_arrival(rules):
        return upkeep / MONTHS_PER_YEAR
    return upkeep if rules.unit_upkeep == "monthly" else Fraction(0)


def asset_flow(resource: str, item: Item) -> Decimal:
    """Return an item's monthly income less its upkeep. Its yearly figures first count in the next M1."""
    if not item.can_be_held:
        return ZERO
    return item.monthly_income.get(resource, ZERO) - item.monthly_upkeep.get(resource, ZERO)
