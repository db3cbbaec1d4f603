"""What an order means: the mages, powers and places that it names, and so when two rows are one order."""

import dataclasses
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from loe.engine.model.places import known_places, similar_place
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action, Trait
from loe.engine.orders.actions import action_named
from loe.engine.orders.columns import is_quoted
from loe.engine.orders.context import OrderContext
from loe.engine.orders.order import COLUMNS, Order, read_order
from loe.rules.rows import Cells, Row
from loe.rules.text import ShortNames, name_key


class FullNames:
    """Completes the short names of mages and powers in one power's orders."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation

    def completed(self, row: Row) -> Row:
        """Return the row with a full name in each cell that holds only part of one."""
        if not (action := action_named(row.cells.get("Action", ""))):
            return row
        found = {"Mage": self._mage(row.cells.get("Mage", ""))}
        if Trait.TARGETS_A_POWER in action.traits:
            found["Target"] = self._other_power(row.cells.get("Target", ""))
        return replace(row, cells=row.cells | {column: name for column, name in found.items() if name})

    def _mage(self, typed: str) -> str | None:
        if not typed or self._power.members(typed) or self._power.has_proposed(typed):
            return None
        return self._mages_and_circles.only(typed) or self._members.only(typed)

    def _other_power(self, typed: str) -> str | None:
        """Return the power's full name, unless it could as well be an own mage or a power that has left."""
        if not typed or self._situation.power_id(typed) is not None or self._power.members(typed) or self._mage(typed):
            return None
        name = self._powers.only(typed)
        return name if name and name_key(name) != name_key(typed) else None

    @cached_property
    def _mages_and_circles(self) -> ShortNames:
        return ShortNames(mage.circle or mage.name for mage in self._power.mages.values())

    @cached_property
    def _members(self) -> ShortNames:
        return ShortNames(mage.name for mage in self._power.mages.values())

    @cached_property
    def _powers(self) -> ShortNames:
        return ShortNames([*self._situation.powers, *self._situation.retired])


def places_known_to(power: Power, situation: Situation) -> dict[str, str]:
    """Return, by folded name, the power's own places and those of declared battles. No other power's are among them."""
    return {name_key(battle.place): battle.place for battle in situation.battles} | known_places(power)


class PlaceNames:
    """Checks the spelling of places in one power's orders. A new place needs no declaring."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation

    def check(self, context: OrderContext) -> None:
        """Give the order's Place its known spelling. One that nearly matches a known one must be in quotation marks."""
        order = context.order
        if order.source and (guess := similar_place(order.source, self._known)):
            context.fault("unknown-place", f"you have nothing at '{order.source}'; did you mean {guess}?", "From")
        if not order.place:
            return
        if not is_quoted(context.row.cells["Place"]) and (guess := similar_place(order.place, self._known)):
            message = f"no place '{order.place}'; did you mean {guess}? If it is a new one, put it in quotation marks"
            context.fault("unknown-place", message, "Place")
        else:
            place = self._known.setdefault(name_key(order.place), order.place)
            context.order = dataclasses.replace(order, place=place)

    @cached_property
    def _known(self) -> dict[str, str]:
        return places_known_to(self._power, self._situation)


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
