"""All that one power's month may know of the world, with what it asks the moderator and her answers."""

from enum import StrEnum
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.battles import Battle, battle_of
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.numbers import Mark, parse_whole
from loe.rules.problems import Problem
from loe.rules.text import ShortNames, choose, name_key, taken_as


class Answer(StrEnum):
    """What the moderator can answer to a question."""

    APPROVE = "approve"
    DENY = "deny"
    DEFER = "defer"
    PRICE = "price"
    DELIVERY = "delivery"
    MAGE_LOST = "mage lost"
    WAIVE = "waive"
    COUNTERED = "countered"
    WEAKENED = "weakened"
    NO_EFFECT = "no effect"


VERDICTS = (Answer.NO_EFFECT, Answer.WEAKENED, Answer.COUNTERED)
"""What can come of a counter that is tried, the weakest first."""

_YES_OR_NO = (Answer.APPROVE, Answer.DENY, Answer.DEFER)

ANSWERS = {
    **dict.fromkeys(("range", "distance", "move", "condition", "late charge", "third casting"), _YES_OR_NO),
    **dict.fromkeys(("design", "recruit", "site", "transfer", "proposal"), _YES_OR_NO),
    **dict.fromkeys(("price", "summoned being"), (Answer.APPROVE, Answer.PRICE, Answer.DENY, Answer.DEFER)),
    "delivery": (Answer.DELIVERY, Answer.DENY, Answer.DEFER),
    "bargain": (Answer.APPROVE, Answer.DENY, Answer.MAGE_LOST, Answer.DEFER),
    "unpriced enchantment": (Answer.PRICE, Answer.DENY, Answer.DEFER),
    "counter": (Answer.COUNTERED, Answer.WEAKENED, Answer.NO_EFFECT, Answer.DENY, Answer.DEFER),
    "refusal": (Answer.WAIVE, Answer.DENY),
}
"""The answers that each topic takes."""

_SPELLINGS = {answer.value: answer for answer in Answer} | {"succeeds": Answer.APPROVE, "fails": Answer.DENY}


def parse_answer(text: str) -> Answer:
    """Reads an answer as the moderator typed it."""
    return choose("answer", text.replace("-", " "), _SPELLINGS)


def parse_count(text: str, mark: Mark = "") -> int:
    """Reads how many castings a verdict holds for."""
    return parse_whole(text, mark, least=1)


class Ruling(Struct, frozen=True, omit_defaults=True):
    """The moderator's answer to one question, with her reason."""

    answer: Answer
    reason: str
    price: Amounts = field(default_factory=dict)
    count: int | None = None
    """How many of the castings a verdict holds for; None is all."""
    delivery: int | None = None
    """The month in which a build arrives."""


class Question(Struct, frozen=True, omit_defaults=True):
    """Something for the moderator to decide. Its id comes from what is asked, so a ruling survives a resubmission."""

    id: str
    topic: str
    power: str
    facts: str
    ruling: Ruling | None = None
    castings: int = 0
    """How many a counter meets, if its verdict may hold for only some of them."""

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers that it takes."""
        return ANSWERS[self.topic]

    @property
    def answer(self) -> Answer | None:
        """The ruling's answer, if there is one that fits the topic."""
        return self.ruling.answer if self.ruling and self.ruling.answer in self.answers else None

    @property
    def cells(self) -> dict[str, str]:
        """The ruling in force as it would be typed, by column. Empty if there is none."""
        if not (ruling := self.ruling):
            return {}
        return {
            "Answer": str(self.answer or ""),
            "Reason": ruling.reason,
            "Price": show_amounts(ruling.price) if ruling.price else "",
            "How many": str(ruling.count or ""),
            "Delivery": "" if ruling.delivery is None else show_turn(ruling.delivery),
        }

    @property
    def is_open(self) -> bool:
        """Whether it stops the turn. A refusal never does: it stands unless it is waived."""
        return self.answer is None and self.topic != "refusal"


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
