"""`rank Master`: the order's Mage rises to that rank."""

from typing import Self

from loe.rules.effects.effect import Ability, Training
from loe.rules.magic import Categories
from loe.rules.ranks import Rank, parse_rank


class NewRank(Training, frozen=True, tag="rank"):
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
