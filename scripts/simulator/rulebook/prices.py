"""What an order for a new casting costs, in ten-thousandths."""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from loe.engine.model.holdings import Mage
from loe.engine.model.power import Power
from loe.rules.house import HouseRules
from loe.rules.units import Design
from scripts.simulator.books import units
from scripts.simulator.powers import Cells

_CLASSES = {
    name: number for number, roman in enumerate(("0", "I", "II", "III", "IV", "V")) for name in (roman, str(number))
}


class Typed(NamedTuple):
    """An order's cells, as the simulator's players type them."""

    cells: Cells
    power: Power
    rules: HouseRules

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

    def has_option(self, option: str) -> bool:
        return option in self.cells.get("Options", "")


def _spell(order: Typed, mage: Mage) -> Counter[str]:
    if order.has_option("doomsday"):
        levels = order.quantity * order.level
        return Counter(Geodes=units(levels), Ether=units(levels * order.area))
    free = mage.free_aoe + (1 if "Destruction" in order.magic else 0)
    return Counter(Ether=units(order.quantity * (order.high_magic + max(0, order.area - free))))


def _enchantment(order: Typed, mage: Mage) -> Counter[str]:
    design = order.design
    if not design:
        return Counter()
    added = int(order.cells.get("Capabilities", 1))
    bases = added if order.rules.enchantment_formula == "whole-per-capability" else 1
    each = bases * design.base_cost * order.magic_level + added * (order.magic_level - design.advancement)
    return Counter(Ether=units(each * order.year_factor * math.ceil(order.quantity)))


def _summoning(order: Typed, mage: Mage) -> Counter[str]:
    design = order.design
    if not design:
        return Counter()
    price = Counter(Ether=units((order.level + order.high_magic) * order.year_factor))
    being = (design.base_cost + design.capabilities) * design.advancement
    price[str(order.rules.summoned_being_currency)] += units(being * order.quantity * order.year_factor)
    return price


PRICES: dict[str, Callable[[Typed, Mage], Counter[str]]] = {
    "cast": _spell,
    "prepare": _spell,
    "enchant": _enchantment,
    "summon": _summoning,
}
