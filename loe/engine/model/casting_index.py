"""Finding a power's castings by name or by batch, without looking through them all."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable

from loe.engine.model.holdings import Casting, State
from loe.rules.text import fold


class CastingIndex:
    def __init__(self, castings: Iterable[Casting]) -> None:
        self.numbers = defaultdict[tuple[str, State], list[int]](list)
        """By folded name and state, oldest first."""
        self.loads = defaultdict[str, defaultdict[int, int]](lambda: defaultdict(int))
        """By unit, the capabilities on each batch: active, dormant or still being prepared."""
        self.on_batch = defaultdict[tuple[str, int], set[int]](set)
        """By unit and batch, the numbers of those castings."""
        for casting in castings:
            self.add(casting)

    def add(self, casting: Casting) -> None:
        insort(self.numbers[fold(casting.name), casting.state], casting.number)
        if casting.batch:
            self.loads[casting.unit][casting.batch] += casting.capabilities
            self.on_batch[casting.unit, casting.batch].add(casting.number)

    def remove(self, casting: Casting) -> None:
        numbers = self.numbers[fold(casting.name), casting.state]
        del numbers[bisect_left(numbers, casting.number)]
        if casting.batch:
            self.loads[casting.unit][casting.batch] -= casting.capabilities
            self.on_batch[casting.unit, casting.batch].remove(casting.number)
