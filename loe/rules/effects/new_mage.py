"""`new mage Adept`: a mage with the order's Magic joins the circle that the order names."""

from typing import Self

from loe.rules.effects.effect import Effect
from loe.rules.magic import Categories
from loe.rules.problems import Unreadable
from loe.rules.ranks import Rank, parse_rank


class NewMage(Effect, frozen=True, tag="new-mage"):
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
