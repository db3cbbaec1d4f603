"""What has become of some castings, in counts that a report can amend once counters and dice are known."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form, State
from loe.rules.calendar import show_turn, turn_of
from loe.rules.text import join_with_and


class Fate(Struct, frozen=True, array_like=True):
    """What has become of one casting. `month` is when it will be ready, or the last in which it is active."""

    stage: Literal["preparing", "stored", "dormant", "released", "active", "lost"]
    month: int = 0

    @classmethod
    def of(cls, casting: Casting) -> "Fate":
        """The casting's fate as its state gives it, whatever a counter or the dice may do."""
        if casting.state is State.PREPARING:
            return cls("preparing", turn_of(casting.ready))
        if casting.state is State.ACTIVE:
            return cls("released") if casting.form is Form.SPELL else cls("active", casting.last_month)
        return cls("stored" if casting.state is State.STORED else "dormant")

    def __str__(self) -> str:
        match self.stage:
            case "preparing":
                return f"ready in {show_turn(self.month)}"
            case "active":
                return f"active until the end of {show_turn(self.month)}"
            case "lost":
                return "never took effect"
            case stage:
                return stage


class Tally(Struct, frozen=True):
    """How many of some castings have each name, and how many each fate."""

    names: dict[str, int]
    fates: tuple[tuple[Fate, int], ...]

    @classmethod
    def of(cls, castings: Sequence[Casting]) -> "Tally":
        """Counts the castings as they stand."""
        return cls(Counter(casting.name for casting in castings), tuple(Counter(map(Fate.of, castings)).items()))

    def losing(self, castings: Iterable[Casting]) -> "Tally":
        """The tally with those of its castings counted as lost, since they were countered or failed."""
        fates = Counter(dict(self.fates))
        lost = Counter(map(Fate.of, castings)) & fates
        return replace(self, fates=tuple((fates - lost + Counter({Fate("lost"): lost.total()})).items()))

    def __str__(self) -> str:
        fates = (f"{count} {fate}" if len(self.fates) > 1 else str(fate) for fate, count in self.fates)
        return f"{counted_names(self.names)}: {join_with_and(fates)}."


def counted_names(counts: Mapping[str, int]) -> str:
    """Lists names with their counts, as in `Hush × 3 and Gate`."""
    return join_with_and(name if count == 1 else f"{name} × {count}" for name, count in counts.items())
