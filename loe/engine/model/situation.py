"""All that one power's month may know of the world."""

from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.battles import Battle, battle_of
from loe.engine.model.questions import Question, Ruling
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.problems import Problem
from loe.rules.text import ShortNames, name_key, taken_as


class Situation(Struct, frozen=True, omit_defaults=True, dict=True):
    """The month, the rules, the other powers' names and the moderator's decisions: all that a plan may see."""

    turn: int
    rules: HouseRules = field(default_factory=HouseRules)
    powers: dict[str, int] = field(default_factory=dict)
    """Every power in play, by its name and any former names."""
    rulings: dict[str, Ruling] = field(default_factory=dict)
    settled: tuple[str, ...] = ()
    """The battle phases of this month that are over."""
    retired: tuple[str, ...] = ()
    battles: tuple[Battle, ...] = ()
    """Those declared for this month."""
    catalogue: Catalogue = field(default_factory=dict)

    def in_month(self, turn: int) -> "Situation":
        """The situation in a later month, for which the moderator has decided nothing yet."""
        return replace(self, turn=turn, rulings={}, settled=(), battles=())

    def place_of_phase(self, phase: str) -> str:
        """Where that phase is fought. Empty unless it belongs to a declared battle."""
        battle = battle_of(self.battles, phase) if phase else None
        return battle.place if battle else ""

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name_key(name): id for name, id in self.powers.items()}

    def power_id(self, name: str) -> int | None:
        """The id of the power in play that has, or had, that name."""
        return self._ids.get(name_key(name))

    @cached_property
    def names(self) -> dict[int, str]:
        """By id, each power's present name, which `powers` has before its former ones."""
        return {id: name for name, id in reversed(self.powers.items())}

    @cached_property
    def _short_names(self) -> ShortNames:
        return ShortNames([*self.names.values(), *self.retired])

    def full_name(self, typed: str) -> str | None:
        """The present name of the power in play that is so called, or of the only one with those words in its name."""
        id = self.power_id(typed)
        if id is None and name_key(typed) not in map(name_key, self.retired):
            id = self.power_id(self._short_names.only(typed) or "")
        return None if id is None else self.names[id]

    def short_name_warnings(self, typed: str) -> list[Problem]:
        """A warning if `typed` is only part of a power's name."""
        name = self.full_name(typed) if self.power_id(typed) is None else None
        return [Problem("short-name", taken_as(typed, name), "Name")] if name else []

    def ruling(self, key: str) -> Ruling | None:
        """The ruling on the question with that fingerprint, if one has been given."""
        return self.rulings.get(_question_id(key))

    def question(self, key: str, topic: str, power: str, facts: str) -> Question:
        """A question for the moderator, with its ruling if given. `key` is a fingerprint of what is asked."""
        return Question(_question_id(key), topic=topic, power=power, facts=facts, ruling=self.ruling(key))


def _question_id(key: str) -> str:
    return f"q{key[:8]}"
