"""All that one power's month may know of the world."""

from functools import cached_property

from msgspec import Struct, field

from loe.engine.model.questions import Question, Ruling
from loe.rules.house import HouseRules
from loe.rules.text import fold


class Situation(Struct, frozen=True, omit_defaults=True, dict=True):
    turn: int
    rules: HouseRules = field(default_factory=HouseRules)
    powers: dict[str, int] = field(default_factory=dict)
    """Every power in play, by its name and any former names."""
    rulings: dict[str, Ruling] = field(default_factory=dict)
    settled: tuple[str, ...] = ()
    """The battle phases of this month that are over."""
    retired: tuple[str, ...] = ()

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {fold(name): id for name, id in self.powers.items()}

    def power_id(self, name: str) -> int | None:
        return self._ids.get(fold(name))

    def question(self, id: str, topic: str, power: str, facts: str) -> Question:
        id = f"q{id[:8]}"
        return Question(id, topic, power, facts, self.rulings.get(id))
