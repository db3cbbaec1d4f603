"""`Destruction +1`: the order's Mage gains levels in a category."""

import re
from fractions import Fraction
from typing import Self

from loe.rules.effects.effect import Ability, Training
from loe.rules.magic import HIGHEST_LEVEL, Categories, parse_category
from loe.rules.numbers import format_number, parse_positive
from loe.rules.problems import Unreadable


class NewLevel(Training, frozen=True, tag="level"):
    example = "Destruction +1"
    category: str
    levels: Fraction

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if not (parts := re.fullmatch(r"([^+]+?) ?\+ ?([^+]+)", text)):
            return None
        category = parse_category(parts[1], categories)
        levels = parse_positive(parts[2])
        if levels > HIGHEST_LEVEL:
            raise Unreadable(f"a category goes up to level {HIGHEST_LEVEL}; add fewer than {format_number(levels)}")
        return cls(category, levels)

    def obstacle(self, ability: Ability) -> str:
        held = ability.magic.get(self.category, 0)
        if held + self.levels <= HIGHEST_LEVEL:
            return ""
        return f"has {self.category} {format_number(held)}, and a category goes up to level {HIGHEST_LEVEL}"

    def taught(self, ability: Ability) -> Ability:
        level = min(ability.magic.get(self.category, 0) + self.levels, Fraction(HIGHEST_LEVEL))
        return ability._replace(magic=ability.magic | {self.category: level})

    def __str__(self) -> str:
        return f"{self.category} +{format_number(self.levels)}"
