"""All that one power's month may know of the world."""

from msgspec import Struct, field

from loe.rules.house import HouseRules
from loe.turn.questions import Question, Ruling


class Setting(Struct, frozen=True, omit_defaults=True):
    turn: int
    rules: HouseRules = field(default_factory=HouseRules)
    powers: dict[str, int] = field(default_factory=dict)
    """Every power in play, by its name and any former names."""
    rulings: dict[str, Ruling] = field(default_factory=dict)
    settled: tuple[str, ...] = ()
    """The battle phases of this month that are over."""

    def question(self, id: str, topic: str, power: str, facts: str) -> Question:
        id = f"q{id[:8]}"
        return Question(id, topic, power, facts, self.rulings.get(id))
