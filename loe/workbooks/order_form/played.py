"""Orders that a settled phase has played, or that the moderator carried over. The balances start after them.

A row that the sheet can read is known by what it means, as the engine knows it, and any other by its words.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS, action_named
from loe.engine.orders.identity import OrderMatcher
from loe.engine.orders.names import FullNames
from loe.engine.orders.order import COLUMNS, OPTIONS
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL
from loe.rules.numbers import SCALE
from loe.rules.rows import Row
from loe.rules.text import name_key
from loe.workbooks.order_form.cells import CATEGORIES, RESOURCES
from loe.workbooks.order_form.lookups import resource_numbers, terms
from loe.workbooks.order_form.notation import Quantity, Shorthand, Step, Table, key_formula, trimmed

_TELLING = tuple(name for name, column in COLUMNS.items() if column.show or name == "Month")
_LONGEST = 250
"""MATCH and COUNTIF fail on more than 255 characters."""
_APART = 9973
_MOST_WEIGHT = 19_999_999
_PRIME = 999_999_937
"""Every spreadsheet writes a number below this in plain digits."""


class _Figure(NamedTuple):
    """A column that has many spellings, as a whole number: by a formula, from the engine's value, and when blank."""

    formula: str
    of: Callable[[Any], int]
    blank: int = 0


def _figures(power: Power, situation: Situation) -> dict[str, _Figure]:
    weights = _weights(situation.rules)
    numbers = {name_key(name): number for name, number in resource_numbers(power).items()}
    amount = "+".join(
        f"[figure{n}]*([resource{n}]*[resource{n}]*[resource{n}]*{_APART}+[resource{n}])" for n in RESOURCES
    )
    return {
        "Magic": _Figure(
            "+".join(f"INDEX([weight.value:],[term{n}])" for n in CATEGORIES),
            lambda magic: sum(weights[category] * level for category, level in magic),
        ),
        "AoE": _Figure("[aoe]", int),
        "Quantity": _Figure(f"ROUND([quantity]*{SCALE},0)", lambda quantity: round(quantity * SCALE), SCALE),
        "Options": _Figure(
            "+".join(f"{2**bit}*[option.{option}]" for bit, option in enumerate(OPTIONS)),
            lambda options: sum(2 ** OPTIONS.index(option) for option in options),
        ),
        "Amount": _Figure(
            f"MOD(ROUND(({amount})*{SCALE},0),{_PRIME})",
            lambda amounts: sum(round(n * SCALE) * _spread(numbers.get(name, 0)) for name, n in amounts) % _PRIME,
        ),
        "Capabilities": _Figure("[capabilities]", int, 1),
        "ML": _Figure('IF([@ML]="",-1,2*[ml.level])', lambda level: int(2 * level), -1),
        "Delivery": _Figure('IF(TRIM([@Delivery])="",-1,[delivery])', int, -1),
    }


def _weights(rules: HouseRules) -> dict[str, int]:
    """The sum of each level times its category's weight tells one Magic from another, however its terms are ordered."""
    return {name_key(name): pow(HIGHEST_LEVEL + 1, at, _MOST_WEIGHT) for at, name in enumerate(rules.categories)}


def _spread(resource: int) -> int:
    """So that no two likely Amounts come to the same number."""
    return resource**3 * _APART + resource


def _counts(column: str, action: Action) -> bool:
    """An action ignores the other columns."""
    return COLUMNS[column].any_action or column in action.columns or bool(COLUMNS[column].misplaced)


def played_tables(power: Power, situation: Situation, on_the_form: Iterable[Mapping[str, object]]) -> dict[str, Table]:
    """`order` has how many copies of each were played, and `weight` a row for each of the table `term`.

    `on_the_form` has the cells of the rows that loe takes for played, which may be in words that only loe reads.
    """
    if not power.log.results:
        return {}
    rows = [result.row for result in power.log.results if not result.is_held]
    copies = Counter(_words(row.cells) for row in rows) | Counter(map(_words, on_the_form))
    copies.update(_meanings(rows, power, situation))
    weights = _weights(situation.rules)
    weighed = {spelling: weights[name_key(name)] * level for spelling, (name, level) in terms(situation.rules).items()}
    return {
        "order": {key[:_LONGEST]: {"copies": count} for key, count in {"": 0, **copies}.items()},
        "weight": {spelling: {"value": weight} for spelling, weight in {"": 0, **weighed}.items()},
    }


def _words(cells: Mapping[str, object]) -> str:
    return "|".join(str(cells.get(column, "")) for column in _TELLING).lower()


def _meanings(rows: Iterable[Row], power: Power, situation: Situation) -> Iterator[str]:
    meanings = OrderMatcher(power, situation)
    full_names = FullNames(power, situation)
    figures = _figures(power, situation)
    for row in rows:
        action = action_named(row.cells.get("Action", ""))
        values = dict(meanings.of(row).values)
        means_its_words = "Month" in values or any(isinstance(values.get(column), str) for column in figures)
        if action is None or means_its_words:
            continue
        texts = row.cells | full_names.of(row, action)
        parts = [list(ACTIONS).index(action.name) + 2, situation.turn]
        parts += (figure.of(values[name]) if name in values else figure.blank for name, figure in figures.items())
        words = (texts[name] if name in values else "" for name in _text_columns(figures))
        yield "|".join((*map(str, parts), *words)).lower()


def _text_columns(figures: Mapping[str, _Figure]) -> list[str]:
    return [name for name, column in COLUMNS.items() if column.show and name not in figures and name != "Action"]


def recognising(power: Power, situation: Situation) -> Iterator[Quantity]:
    """`played` is 1 for such an order, and otherwise 0. `twin` is its position in the table."""
    if not power.log.results:
        yield Shorthand("played", "0")
        return
    figures = _figures(power, situation)
    parts = [_if_counted(name, figure.formula, str(figure.blank)) for name, figure in figures.items()]
    parts += (_if_counted(name, trimmed(f"[@{name}]"), '""') for name in _text_columns(figures))
    meaning = '&"|"&'.join(("[action]", "[month]", *parts))
    words = '&"|"&'.join(f"TRIM([@{column}])" for column in _TELLING)

    def position(key: str) -> str:
        return f"MATCH({key_formula(f'LEFT({key},{_LONGEST})')},[order.key:],0)"

    by_meaning = f'IF([unread]="",{position(meaning)},NA())'
    yield Step("twin", f"IFERROR({by_meaning},{position(words)})", failed="1")
    yield Shorthand("played", "IF([twin]=1,0,IF(COUNTIF([twin:],[twin])<INDEX([order.copies:],[twin]),1,0))")


def _if_counted(column: str, formula: str, blank: str) -> str:
    counted = "".join(str(int(_counts(column, action))) for action in ACTIONS.values())
    return f'IF(MID("0{counted}",[action],1)="1",{formula},{blank})' if "0" in counted else f"({formula})"
