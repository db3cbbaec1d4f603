"""What a column declares so that its value can be found in a sentence."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct, field

from loe.engine.model.battles import phases_of
from loe.engine.model.places import known_places
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import ALWAYS

Names: TypeAlias = Callable[[Power, Situation], Iterable[str]]

NUMBER = r"[-+\u2212]?[\d.,/\u00bc-\u00be\u2150-\u215e]+(?: \d+/\d+| ?[\u00bc-\u00be\u2150-\u215e])?"
BATCHES = r"(?:#|batch(?:es)? #?|\d+-)\d[-\d#,/() ]*(?<=[\d)])"
MONTH = r"(?:y(?:ear)? ?\d+[ ,/-]*)?(?:m(?:onth)?|turn) ?\d+"
_LEVEL = r"(?:\d(?:[.]\d)?|(?<=[ (])[iv]{1,3})"
_CATEGORY = r"[^\W\d]+"
_TERM = rf"(?:(?:level|lvl) ?{_LEVEL} {_CATEGORY}|{_CATEGORY}[ :.]*\(?(?:(?:level|lvl) ?)?{_LEVEL}\)?)"
LEVELS = rf"{_TERM}(?:(?: ?[+,/&] ?| and | )?{_TERM})*"

_SMALL_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
QUANTITIES = {"once": "1", "twice": "2", "thrice": "3", "a batch": "1", "one batch": "1", "half a batch": "1/2"} | {
    f"{word} {noun}": str(number) for number, word in enumerate(_SMALL_NUMBERS, 2) for noun in ("times", "batches")
}
EVERY_MONTH = dict.fromkeys(
    ("monthly", "every month", "each month", "a month", "per month", "every turn", "each turn"), "monthly"
)


class Speech(Struct, frozen=True):
    """How else a sentence may give the column, besides its phrase and `Header: value`. `{}` stands for the value."""

    phrases: tuple[str, ...] = ()
    """Other wordings, which are as good as its phrase."""
    hints: tuple[str, ...] = ()
    """Wordings that other columns share, and so count only if the value is recognised or the action needs it."""
    words: Mapping[str, str] = field(default_factory=dict)
    """Wordings that stand for a whole value, as `twice` does for 2."""
    names: Names | None = None
    """The names by which a value is recognised."""
    shape: str = ""
    """A regular expression for text that is meant for this column, even if its parser then finds fault with it."""
    open: bool = True
    """Whether the value may be a name that nothing knows yet. If not, the parser says what is a value."""
    unchecked: bool = False
    """Whether the engine takes any name for it, so that only the reader can point out a doubtful one."""
    any_name: bool = False
    """Whether the name of a power, a unit or anything else that is known is a likely value."""
    unlike: tuple[str, ...] = ()
    """Words of which a near miss is a slip, and no new name."""
    loose_phrase: bool = False
    """Whether its phrase so often means something else that every new name after it is pointed out."""
    counted: bool = False
    """Whether the value is a list of counts and names, as in 5 Ether, 2 Geodes."""
    several: bool = False
    """Whether a sentence may give it more than once, the values making a list."""
    subject: bool = False
    """Whether it may stand before the verb."""
    counts: bool = False
    """Whether it is the number that stands directly before a name, as in 2 Golems."""
    prose: bool = False
    """Whether all that follows its header is its value, up to a semicolon or another header."""


def mages(power: Power, situation: Situation) -> Iterable[str]:
    return (name for mage in power.mages.values() for name in (mage.name, mage.circle) if name)


def spells(power: Power, situation: Situation) -> Iterable[str]:
    return (spell.name for spell in power.spellbook.values())


def units(power: Power, situation: Situation) -> Iterable[str]:
    return (unit.name for unit in power.units.values())


def castings(power: Power, situation: Situation) -> Iterable[str]:
    """A casting made from the Spellbook takes the spell's name."""
    return (*(casting.name for casting in power.castings.values()), *spells(power, situation))


def resources(power: Power, situation: Situation) -> Iterable[str]:
    return (*ALWAYS, *(resource.name for resource in power.resources.values()))


def goods(power: Power, situation: Situation) -> Iterable[str]:
    return (*resources(power, situation), *units(power, situation), *castings(power, situation))


def powers_and_mages(power: Power, situation: Situation) -> Iterable[str]:
    return (*situation.powers, *mages(power, situation))


def places(power: Power, situation: Situation) -> Iterable[str]:
    return (*known_places(power).values(), *(battle.place for battle in situation.battles))


def phases(power: Power, situation: Situation) -> Iterable[str]:
    return phases_of(situation.battles)


def castings_and_items(power: Power, situation: Situation) -> Iterable[str]:
    return (*castings(power, situation), *(item.name for item in situation.catalogue.values()))
