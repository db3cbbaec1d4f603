"""When two rows are one order: when they mean the same, however each is spelled."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action, Trait
from loe.engine.orders.actions import action_named
from loe.engine.orders.names import FullNames
from loe.engine.orders.order import COLUMNS, Order, read_order
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key

T = TypeVar("T")

_BLANK = Order()
_FIGURES = frozenset({"Quantity", "AoE", "Capabilities", "ML", "Delivery"})
_NAMED_FIGURES = frozenset({"Magic", "Amount", "For"})


class Meaning(NamedTuple):
    """What a row orders, apart from its spelling. A row that cannot be read means its words."""

    values: frozenset[tuple[str, Hashable]]
    spell: str = ""
    """The Spellbook's name for its magic. Two spells with the same magic are still two spells."""
    held_until: int | None = None
    repeat: int = 1

    @property
    def unnamed(self) -> "Meaning":
        """The same without the name of its spell."""
        return self._replace(spell="")

    @property
    def in_any_month(self) -> "Meaning":
        """The same without its Repeat or its Month."""
        return self._replace(repeat=1, held_until=None)

    def without_figures(self, *also: str) -> "Meaning":
        """The same without how many or how much, and without those other columns."""
        values = (
            (column, frozenset(dict(value)) if column in _NAMED_FIGURES and isinstance(value, frozenset) else value)
            for column, value in self.values
            if column not in _FIGURES and column not in also
        )
        return Meaning(frozenset(values), held_until=self.held_until)


class OrderMatcher:
    """Finds the rows of one power that are the same order, spelled differently."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation
        self._full_names = FullNames(power, situation)

    def of(self, row: Row) -> Meaning:
        """Return what the row means, by the power's Spellbook as it is now."""
        action = action_named(row.cells.get("Action", ""))
        if action is None:
            return _words_of(row)
        cells = Cells(self._full_names.completed(row))
        order = read_order(cells, action.name, self._power.spellbook, self._situation)
        if cells.problems:
            return _words_of(row)
        values = {name: _comparable(order.value(name)) for name in row.cells if _counts(name, order, action)}
        if Trait.TARGETS_A_POWER in action.traits and (power := self._situation.power_id(order.target)):
            values["Target"] = power
        turn = self._situation.turn
        return Meaning(frozenset(values.items()), name_key(order.spell), order.held_until(turn), order.repeat)

    def of_all(self, rows: Iterable[Row]) -> list[Meaning]:
        """Return what each row means."""
        return [self.of(row) for row in rows]

    def repeating(self, rows: Sequence[Row], others: Sequence[Row]) -> dict[int, int]:
        """Map the index of each row that does this month what one of the others does to that one's index."""
        if not rows or not others:
            return {}
        new, old = ([self.of(row)._replace(repeat=1) for row in some] for some in (rows, others))
        return pair_off(new, old)

    def lacking(self, rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
        """Return those of the rows that are not among the others."""
        pairs = self.repeating(rows, others)
        return [row for index, row in enumerate(rows) if index not in pairs]


def _words_of(row: Row) -> Meaning:
    return Meaning(frozenset((column, name_key(text)) for column, text in row.cells.items() if column != "Note"))


def _counts(name: str, order: Order, action: Action) -> bool:
    """Return whether a cell is part of the meaning: not a note, ignored by the action, or the same as a blank."""
    column = COLUMNS.get(name)
    if column is None or column.show is None:
        return False
    is_taken = column.any_action or name in action.columns
    is_blank = order.value(name) in (_BLANK.value(name), *column.harmless)
    return (is_taken or bool(column.misplaced)) and not is_blank


def _comparable(value: object) -> Hashable:
    """Return the value without letter case, or the order in which a list was typed."""
    if isinstance(value, dict):
        return frozenset((name_key(name), figure) for name, figure in value.items())
    if isinstance(value, tuple):
        return frozenset(value)
    return name_key(value) if isinstance(value, str) else value


def pair_off(new: Sequence[Meaning], old: Sequence[Meaning]) -> dict[int, int]:
    """Map the index of each new order that repeats an old one to that one's. Each is used once, earliest first.

    A spell's name and the magic that it stands for are one order.
    """
    whole, unnamed = tuple, attrgetter("unnamed")
    return paired(dict(enumerate(new)), dict(enumerate(old)), [(whole, whole), (unnamed, whole), (whole, unnamed)])


def paired(
    new: Mapping[int, T], old: Mapping[int, T], ways: Iterable[tuple[Callable[[T], Hashable], Callable[[T], Hashable]]]
) -> dict[int, int]:
    """Pair new things with old ones, earliest first. Each way gives a key for the new and one for the old."""
    pairs: dict[int, int] = {}
    for new_key, old_key in ways:
        used = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, each in old.items():
            if index not in used:
                waiting[old_key(each)].append(index)
        for index, each in new.items():
            if waiting and index not in pairs and (twins := waiting.get(new_key(each))):
                pairs[index] = twins.popleft()
    return pairs
