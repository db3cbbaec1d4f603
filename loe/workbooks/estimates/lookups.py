"""The tables that the estimate looks things up in. Every figure comes from calling the rules."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from loe.engine.model.codec import decode, encode
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.order import OPTIONS
from loe.rules.amounts import ETHER, GEODES, show_amounts
from loe.rules.area import CLASSES, SIZES, parse_aoe, people_covered
from loe.rules.calendar import MONTHS_PER_YEAR, month_of, parse_turn, show_turn, year_end
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL, parse_magic
from loe.rules.numbers import show
from loe.rules.preparation import spell_weeks, summoning_weeks
from loe.rules.problems import Unreadable
from loe.rules.ranks import RANGES
from loe.rules.requirements import required_rank
from loe.rules.spells import high_magic, quote_spell
from loe.rules.summonings import quote_summoning
from loe.rules.text import fold, listing
from loe.workbooks.estimates.holdings import NOTHING, holdings
from loe.workbooks.estimates.steps import Table, Value, keys

T = TypeVar("T")

_MONTHS_AHEAD = 2 * MONTHS_PER_YEAR


def lookups(power: Power, situation: Situation) -> dict[str, Table]:
    """`power` is as the month's opening leaves it."""
    return _rulebook(encode(situation.rules)) | {
        "month": _months(power, situation.turn),
        "resource": _resources(power),
        "power": keys(name.lower() for name, id in situation.powers.items() if id != power.id),
        **holdings(power, situation),
        "begun": keys(power.log.majors),
        "settled": keys(phase.lower() for phase in situation.settled),
        "Mage": keys(power.mage_names()),
        "Unit": keys(unit.name for unit in power.units.values()),
        "Name": keys(casting.name for casting in power.castings.values()),
    }


@lru_cache(maxsize=1)
def _rulebook(house_rules: bytes) -> dict[str, Table]:
    """The tables that are the same for every power. The rules come encoded, so that they can be the cache's key."""
    rules = decode(house_rules, HouseRules)
    return {
        "action": {name: _action(action) for name, action in ACTIONS.items()},
        "option": keys(f",{option}," for option in OPTIONS),
        "separator": keys((",", ";", "+", " and ")),
        "word": _category_words(rules),
        "level": {str(n): _level(n, rules) for n in range(1, HIGHEST_LEVEL * len(rules.categories) + 1)},
        "ml": _magic_levels(rules),
        "area": _areas(),
        "crowd": {name: {"people": people_covered(aoe)} for aoe, name in enumerate(CLASSES)},
        "range": {"": {}} | {name.lower(): {"distance": int(distance)} for name, distance in RANGES.items()},
    }


def _readable(texts: Iterable[str], parse: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    for text in dict.fromkeys(text.lower() for text in texts):
        with suppress(Unreadable):
            yield text, parse(text)


def _action(action: Action) -> dict[str, Value]:
    columns = set(action.takes).union(*action.choices)
    return {
        "needs": f"Needs {', '.join(listing(choice, 'or') for choice in action.choices)}",
        "options": f",{','.join(action.options)},",
        "takes_mage": "Mage" in columns,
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
        "summoning_ether": quote_summoning(level, NOTHING, rules).cost[ETHER],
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
    table: Table = {name.lower(): {"number": n, "name": name, "one": _one(name)} for n, name in enumerate(names)}
    return table | {"geode": {"number": names.index(GEODES)}}


def _one(resource: str) -> str:
    return show_amounts({resource: Decimal(1)})
