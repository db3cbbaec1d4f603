"""The lookup tables of the rules and of spellings. Every figure comes from calling the rules.

Where a formula may find nothing typed, its table begins with a row for that.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import TypeVar

from loe.engine.model.codec import decode, encode
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import ALWAYS, ETHER, GEODES
from loe.rules.area import CLASSES, SIZES, parse_aoe, people_covered
from loe.rules.calendar import MONTH_NAMES, MONTHS_PER_YEAR, month_of, parse_turn, show_turn, year_end
from loe.rules.effects.cost_factor import Priced, factor_on
from loe.rules.effects.lasting_enchantments import makes_enchantments_last
from loe.rules.enchantments import quote_enchantment
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL, parse_category
from loe.rules.numbers import format_number
from loe.rules.problems import Unreadable
from loe.rules.ranks import required_rank
from loe.rules.spells import free_classes, high_magic, quote_spell, spell_weeks, summoning_weeks
from loe.rules.summonings import quote_summoning
from loe.rules.units import Design, Kind
from loe.workbooks.order_form.cells import CATEGORIES
from loe.workbooks.order_form.holdings import term_code
from loe.workbooks.order_form.notation import Table, Value
from loe.workbooks.order_form.prices import action_spellings, action_table

T = TypeVar("T")

_MONTHS_AHEAD = 2 * MONTHS_PER_YEAR
_ONE = Fraction(1)


def rule_tables(power: Power, situation: Situation) -> dict[str, Table]:
    """Return the tables by name. `power` is as the month's opening leaves it."""
    return {
        "action": action_table(),
        "verb": action_spellings(),
        "power": {"": _power(power, situation)},
        "month": _values(_months(power, situation.turn)),
        "resource": _values(_resource_numbers(power).items()),
        **_rulebook(encode(situation.rules)),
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


def _values(pairs: Iterable[tuple[str, Value]]) -> Table:
    return {text.lower(): {"value": value} for text, value in pairs}


def _readable(texts: Iterable[str], parse: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    for text in texts:
        with suppress(Unreadable):
            yield text.lower(), parse(text)


def _power(power: Power, situation: Situation) -> dict[str, Value]:
    """Return the figures that hold for every order of this power."""
    rules = situation.rules
    benefits = power.benefits(situation.catalogue)
    pays_for_the_year = not makes_enchantments_last(benefits)
    enchantment = partial(quote_enchantment, _ONE, _ONE, _ONE, rules, level=1)
    summoning = partial(quote_summoning, 1, Design(Kind.SUMMONED, _ONE, _ONE), rules)
    return {
        **{str(kind): factor_on(benefits, kind) for kind in Priced},
        "times_builds": rules.build_months_per_point > 0,
        "one_at_a_time": rules.one_preparation_at_a_time,
        "base_per_capability": rules.enchantment_formula == "whole-per-capability",
        "beings_cost_ether": rules.summoned_being_currency == ETHER,
        "enchantments_last": not pays_for_the_year,
        "enchantments_cross": rules.enchantments_cross_new_year,
        "enchantment_year": enchantment(year=pays_for_the_year).cost[ETHER] / enchantment().cost[ETHER],
        "summoning_year": summoning(year=True).cost[ETHER] / summoning().cost[ETHER],
    }


def _terms(rules: HouseRules) -> dict[str, tuple[str, int]]:
    """Return each category and level by its spellings: the name, an alias or the first letters, then the level."""
    starts = [name[:length] for name in rules.categories for length in (1, 2, 3, 4, 5, len(name))]
    aliases = [alias for aliases in rules.categories.values() for alias in aliases]
    return {
        f"{word.replace(' ', '')}{level}": (category, level)
        for word, category in _readable(starts + aliases, lambda word: parse_category(word, rules.categories))
        for level in range(1, HIGHEST_LEVEL + 1)
    }


def _term_table(rules: HouseRules) -> Table:
    table: Table = {"": {"level": 0, "free_classes": 0, "code": ","}}
    for spelling, (category, level) in _terms(rules).items():
        table[spelling] = {
            "level": level,
            "free_classes": free_classes({category: level}, 0, doomsday=False),
            "code": term_code(list(rules.categories).index(category), level),
        }
    return table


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


def _resource_numbers(power: Power) -> dict[str, int]:
    """Number the power's resources from 1, starting with those that every power has."""
    names = list(dict.fromkeys((*ALWAYS, *(resource.name for resource in power.resources.values()))))
    return {name: number for number, name in enumerate(names, 1)} | {"geode": names.index(GEODES) + 1}
