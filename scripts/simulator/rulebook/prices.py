"""What an order costs, in ten-thousandths."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

from loe.engine.model.holdings import Mage
from loe.engine.model.power import Power
from loe.rules.house import HouseRules
from loe.rules.units import Design
from scripts.simulator.books import units
from scripts.simulator.powers import PLACES, Cells
from scripts.simulator.rulebook.assets import Estate

Exact: TypeAlias = Mapping[str, Fraction]

_CLASSES = {
    name: number for number, roman in enumerate(("0", "I", "II", "III", "IV", "V")) for name in (roman, str(number))
}


class Typed(NamedTuple):
    """An order's cells, as the simulator's players type them."""

    cells: Cells
    power: Power
    rules: HouseRules
    estate: Estate
    moved: Collection[str]
    """Whom this month's orders and events have moved, as they were named."""

    @property
    def crew(self) -> list[Mage]:
        return [mage for mage in self.power.mages.values() if self.cells.get("Mage") in (mage.name, mage.circle)]

    def places(self, mage: Mage) -> tuple[str, ...]:
        """Where she may have been when the order ran."""
        has_moved = mage.journey or any((mage.circle or mage.name) in name for name in self.moved)
        return ("", *PLACES) if has_moved else (mage.place,)

    @property
    def magic(self) -> dict[str, int]:
        spell = self.power.spellbook.get(self.cells["Magic"].lower())
        text = spell.magic if spell else self.cells["Magic"]
        return {category: int(level) for category, level in map(str.split, text.split("+"))}

    @property
    def level(self) -> int:
        return sum(self.magic.values())

    @property
    def high_magic(self) -> int:
        return max(0, self.level - 3)

    @property
    def magic_level(self) -> Fraction:
        return Fraction(self.cells.get("ML", max(self.magic.values())))

    @property
    def area(self) -> int:
        return _CLASSES[self.cells.get("AoE", "0")]

    @property
    def quantity(self) -> Fraction:
        return Fraction(self.cells.get("Quantity", 1))

    @property
    def design(self) -> Design | None:
        unit = self.power.units.get(self.cells.get("Unit", "").lower())
        return unit.design if unit else None

    @property
    def year_factor(self) -> int:
        return 2 if self.has_option("year") else 1

    def has_option(self, *options: str) -> bool:
        return any(option in self.cells.get("Options", "") for option in options)


def prices(order: Typed, action: str) -> list[dict[str, int]]:
    """There are several if it depends on which mages of a circle cast it, or on where they were."""
    kind, formula = PRICES[action]
    factor = order.estate.factor(kind)
    return [{name: units(amount * factor) for name, amount in price.items() if amount} for price in formula(order)]


def _spell(order: Typed) -> Iterator[Exact]:
    if order.has_option("doomsday"):
        levels = order.quantity * order.level
        yield {"Geodes": levels, "Ether": levels * order.area}
        return
    by_magic = 1 if "Destruction" in order.magic else 0
    free = {mage.free_aoe + order.estate.free_aoe(place) for mage in order.crew for place in order.places(mage)}
    each = {order.high_magic + max(0, order.area - by_magic - classes) for classes in free}
    for castings in combinations_with_replacement(each, int(order.quantity)):
        yield {"Ether": Fraction(sum(castings))}


def _enchantment(order: Typed) -> Iterator[Exact]:
    design = order.design
    if not design:
        return
    added = int(order.cells.get("Capabilities", 1))
    bases = added if order.rules.enchantment_formula == "whole-per-capability" else 1
    each = bases * design.base_cost * order.magic_level + added * (order.magic_level - design.advancement)
    year_factor = 1 if order.estate.has_lasting_enchantments else order.year_factor
    yield {"Ether": each * year_factor * math.ceil(order.quantity)}


def _summoning(order: Typed) -> Iterator[Exact]:
    design = order.design
    if not design:
        return
    price = defaultdict(Fraction, Ether=Fraction((order.level + order.high_magic) * order.year_factor))
    price[str(order.rules.summoned_being_currency)] += _batch_price(design) * order.quantity * order.year_factor
    yield price


def _units(order: Typed) -> Iterator[Exact]:
    if order.design:
        yield {"PP": _batch_price(order.design) * order.quantity}


def _batch_price(design: Design) -> Fraction:
    return (design.base_cost + design.capabilities) * design.advancement


def _purchase(order: Typed) -> Iterator[Exact]:
    price = order.estate.catalogue[order.cells["Name"]].price or {}
    yield {resource: figure * order.quantity for resource, figure in price.items()}


PRICES: dict[str, tuple[str, Callable[[Typed], Iterator[Exact]]]] = {
    "cast": ("spells", _spell),
    "prepare": ("spells", _spell),
    "enchant": ("enchantments", _enchantment),
    "summon": ("summonings", _summoning),
    "build": ("units", _units),
    "buy": ("", _purchase),
}
"""Each action's formula, after the word by which an effect changes its price."""
