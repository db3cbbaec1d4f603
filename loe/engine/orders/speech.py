"""What columns and actions declare so that they can be found in a sentence.

Wordings are listed with commas between them. `{}` stands for the value, and may be left off the end.
"""

from collections.abc import Mapping
from enum import IntEnum, auto

from msgspec import Struct, field


class Sense(IntEnum):
    """What some words of a sentence can stand for. Each is a bit, so that several make a plain, quick integer."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return 1 << count

    NOTHING = 0

    # What the power knows by name
    MAGE = auto()
    ORDINARY = auto()
    ARTIFICED = auto()
    SUMMONED = auto()
    UNIT = ORDINARY | ARTIFICED | SUMMONED
    SPELL = auto()
    STORED = auto()
    DORMANT = auto()
    UNDER_WAY = auto()
    CASTING = STORED | DORMANT | UNDER_WAY
    IN_VESSEL = auto()
    """A stored casting, called by what it is kept in."""
    VESSEL = auto()
    ITEM = auto()
    PLACE = auto()
    POWER = auto()
    OWN_POWER = auto()
    PHASE = auto()
    RESOURCE = auto()
    NAMED = MAGE | UNIT | SPELL | CASTING | IN_VESSEL | VESSEL | ITEM | PLACE | POWER | OWN_POWER | RESOURCE

    # Values
    MAGIC = auto()
    NUMBER = auto()
    COUNT = auto()
    """A number that counts the name beside it, as in 2 Golems."""
    AREA = auto()
    SIZE = auto()
    """An area given as what it covers: 500 people."""
    MONTH = auto()
    RANGE = auto()
    BATCHES = auto()
    AMOUNT = auto()
    RESEARCH = auto()
    """An amount of that alone."""
    GOODS = auto()
    """Counts of anything that can be traded."""
    SUM = auto()
    """A player's own bookkeeping, which no column takes."""
    REMARK = auto()
    """Such bookkeeping as is fully understood, and so does not keep an order from running."""

    # Other text
    NEW = auto()
    """What looks like a name, and is not a known one."""
    QUOTED = auto()
    PROSE = auto()
    CONDITION = auto()


class Speech(Struct, frozen=True):
    """How else a sentence may give a column, besides its phrase and `Header: value`."""

    senses: int = Sense.NEW
    """What its value may be."""
    phrases: str = ""
    """Other wordings that are as good as its phrase."""
    hints: str = ""
    """Wordings that other columns share. They leave no doubt only if the value is a known one."""
    guesses: str = ""
    """Wordings that are good enough for a suggestion."""
    words: Mapping[str, str] = field(default_factory=dict)
    """From a value to the wordings that stand for all of it, as `twice` does for 2."""
    looked_up: bool = False
    """Whether the engine refuses a name that it does not know, so that such a name can be left to it."""
    prose: bool = False
    """Whether all that follows its header is its value, up to a semicolon or another header."""


class Idiom(Struct, frozen=True):
    """How players say one action, besides by its name."""

    verbs: str = ""
    """Everyday verbs. Where actions share one, the rest of the sentence decides."""
    loose_verbs: str = ""
    """Verbs that are good enough for a suggestion."""
    idle: str = ""
    """Wordings that add nothing to this action, as `to artificing` adds nothing to `allot`."""
    reads: Mapping[str, str] = field(default_factory=dict)
    """By column, wordings that only this action has."""
    wants: Mapping[str, int] = field(default_factory=dict)
    """By column, what suits this action: `artifice` wants an artificed unit."""
    rare: tuple[str, ...] = ()
    """Columns that make another action the likelier, if that has use for them."""
    sure_with: tuple[str, ...] = ()
    """Columns of which the sentence must give one, for anything but the action's own name to be sure."""
    implied: bool = False
    """Whether it may be suggested for a line that has no verb."""
    directed: bool = False
    """Whether `to` or an arrow will do for its verb."""
    several: tuple[str, ...] = ()
    """The columns that a line may give several times over, to make an order of each."""


def listed(wordings: str) -> list[str]:
    """Split a list of wordings."""
    return [wording.strip() for wording in wordings.split(",") if wording.strip()]


FOR_MONTHS = "for {} months, for the next {} months"
"""A Repeat, in the actions that have no duration of their own for it to be."""
KEPT_IN = "in, from, inside, stored in, held in, kept in, sealed in"
"""How a stored casting is called by its vessel."""
