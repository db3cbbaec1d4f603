"""Effects that train or recruit a mage. They happen once, and leave nothing to hold."""

import re
from fractions import Fraction
from typing import Self

from loe.rules.assets import Ability, Effect, Training
from loe.rules.magic import HIGHEST_LEVEL, Categories, parse_category
from loe.rules.numbers import format_number, parse_positive
from loe.rules.problems import Unreadable
from loe.rules.ranks import Rank, parse_rank


class NewRank(Training, frozen=True, tag="rank"):
    """`rank Master`: the order's Mage rises to that rank."""

    example = "rank Master"
    rank: Rank

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        return cls(parse_rank(text.removeprefix("rank "))) if text.startswith("rank ") else None

    def obstacle(self, ability: Ability) -> str:
        return f"holds the rank of {ability.rank} already" if ability.rank >= self.rank else ""

    def taught(self, ability: Ability) -> Ability:
        return ability._replace(rank=max(ability.rank, self.rank))

    def __str__(self) -> str:
        return f"rank {self.rank}"


class NewLevel(Training, frozen=True, tag="level"):
    """`Destruction +1`: the order's Mage gains levels in a category."""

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


class NewMage(Effect, frozen=True, tag="new-mage"):
    """`new mage Adept`: a mage with the order's Magic joins the circle that the order names."""

    example = "new mage Adept"
    needs_holding = False
    rank: Rank

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if text == "new mage":
            raise Unreadable(f"a new mage needs her rank; add it, as in {cls.example}")
        return cls(parse_rank(text.removeprefix("new mage "))) if text.startswith("new mage ") else None

    def __str__(self) -> str:
        return f"new mage {self.rank}"
