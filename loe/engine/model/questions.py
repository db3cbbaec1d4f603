"""What the engine asks the moderator, and the answers."""

from enum import StrEnum

from msgspec import Struct, field

from loe.rules.amounts import Amounts, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import Mark, parse_whole
from loe.rules.text import choose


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
