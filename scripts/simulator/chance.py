"""Seeded choices."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Chance(Random):
    def happens(self, chance: float) -> bool:
        return self.random() < chance

    def maybe(self, chance: float, **cells: str) -> dict[str, str]:
        """Those cells, or none."""
        return cells if self.happens(chance) else {}

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def shuffled(self, things: Iterable[T]) -> list[T]:
        shuffled = list(things)
        self.shuffle(shuffled)
        return shuffled

    def some(self, things: Sequence[T], chance: float) -> list[T]:
        """Each with that chance, in their order."""
        return [thing for thing in things if self.happens(chance)]
