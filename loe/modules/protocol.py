"""What a resolution module is given, and what it answers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from msgspec import Struct

from loe.modules.dice import Dice, Odds, enumerate_odds
from loe.modules.inputs import Nothing, pairs_of, parse_choice
from loe.modules.results import Span, Tables
from loe.rules.magic import Magic, casting_level
from loe.rules.problems import Unreadable
from loe.rules.text import name_key

WEAVES = {"stable": 0, "unstable": 0, "node": 1, "storm": 2, "overcharged": 2, "distorted": 2, "rift": 3, "scarcity": 0}
"""Each weave, with the dice that it adds to a surge check."""
TROUBLED = frozenset({"unstable", "storm", "overcharged", "distorted", "rift"})
"""Where ordinary casting calls for a check."""


def parse_weave(text: str) -> str:
    """Read one weave, or several that overlap, as in `unstable+node`. `Aethyrstorm` and `Aethyr Rift` do too."""
    words = (re.sub("^aethyr ?| zone$", "", word.strip()) for word in re.split("[+/,]", name_key(text)))
    found = {parse_choice("weave", word, WEAVES) for word in words}
    return "+".join(weave for weave in WEAVES if weave in found)


Memory: TypeAlias = dict[str, str]
"""What a module remembers about one mage. Never changed in place; no value has a comma or `=`."""

Terms = TypeVar("Terms", bound=Struct)
Settings = TypeVar("Settings", bound=Struct)
Bridge = TypeVar("Bridge", bound=Struct)
State = TypeVar("State", bound=Struct)

MOST_SEQUEL_DRAWS = 5_000
"""Fewer than for odds, since sequels are worked out for each memory that a mage may have."""


class Scene(Struct, frozen=True, omit_defaults=True):
    """One release of a Lords of Ether casting.

    `week` is counted from the start of the calendar. `phase` is unique over the campaign, and empty out of battle.
    `enchantments` holds the Casting Level of each of the mage's active enchantments.
    """

    magic: Magic
    aoe: int
    tier: int
    major: bool
    week: int
    phase: str = ""
    weave: str = "stable"
    enchantments: tuple[int, ...] = ()
    summonings: int = 0
    targets: int = 0

    @property
    def level(self) -> int:
        """The Casting Level."""
        return casting_level(self.magic)


class Resolution(Struct, frozen=True, omit_defaults=True):
    """What came of a roll. `text` is for the player, `flags` for the moderator, and `news` (no names) for all."""

    outcome: str
    text: str
    fails: bool = False
    memory: Memory = {}
    flags: tuple[str, ...] = ()
    news: str = ""


class Sequel(NamedTuple):
    """All of a release that can bear on the mage's later odds: whether it fails, and her memory afterwards."""

    fails: bool
    memory: tuple[tuple[str, str], ...] = ()

    @classmethod
    def remembering(cls, memory: Struct, *, fails: bool) -> "Sequel":
        """Make a sequel from a module's own memory Struct."""
        return cls(fails, tuple(pairs_of(memory).items()))

    @classmethod
    def of(cls, resolution: Resolution) -> "Sequel":
        """Make the sequel of a resolution."""
        return cls(resolution.fails, tuple(resolution.memory.items()))


class Caster(Struct, Generic[Settings, Bridge, State], frozen=True):
    """A mage as her module knows her: her settings, the campaign's numbers for the bridge, and her memory."""

    tier: int
    settings: Settings
    bridge: Bridge
    memory: State


class Module(ABC, Generic[Terms, Settings, Bridge, State]):
    """A magic system. `roll` plays it in its own game's terms; `release` bridges a casting into them.

    `terms`, `settings`, `bridge` and `memory` are Structs of `Input` fields. The other methods are optional.
    """

    title: str
    outcomes: Mapping[str, bool]
    """Each outcome, in the order shown, with whether the casting fails."""
    bridge_outcomes: Mapping[str, bool] = {}
    """Outcomes that only `release` gives."""
    meanings: Mapping[str, str] = {}
    """Each outcome in plain words that say whether the casting works."""
    tables: Mapping[str, Span] = {}
    """A name that ends in capitals, such as `wild-SCHOOL`, stands for a family of tables."""
    feels_weave = False
    """Whether the odds depend on the weave of the place."""
    follows_earlier = True
    """Whether the odds can depend on the mage's memory or on what she sustains."""
    terms: type[Struct]
    settings: type[Struct] = Nothing
    bridge: type[Struct] = Nothing
    memory: type[Struct] = Nothing

    @abstractmethod
    def roll(self, terms: Terms, dice: Dice, tables: Tables) -> Resolution:
        """Resolve one casting in the module's own game's terms."""

    @abstractmethod
    def release(self, scene: Scene, caster: Caster[Settings, Bridge, State], dice: Dice, tables: Tables) -> Resolution:
        """Resolve a Lords of Ether casting by this mage."""

    def check(self, terms: Terms) -> None:
        """Raise `Unreadable` for typed inputs that do not go together."""

    def other_meanings(self, terms: Terms) -> Mapping[str, str]:
        """Return words to use in place of `meanings`, for a roll that is not a casting."""
        return {}

    def odds(self, terms: Terms) -> Odds:
        """Return the exact odds of `roll`. By default every face of every die is tried."""
        return enumerate_odds(lambda dice: self.roll(terms, dice, {}).outcome)

    def release_odds(self, scene: Scene, caster: Caster[Settings, Bridge, State]) -> Odds:
        """Return the exact odds of `release`. By default every face of every die is tried."""
        return enumerate_odds(lambda dice: self.release(scene, caster, dice, {}).outcome)

    def release_sequels(self, scene: Scene, caster: Caster[Settings, Bridge, State]) -> dict[Sequel, Fraction]:
        """Return the chance of each sequel. A memory here may leave out whatever has no bearing on odds."""
        return enumerate_odds(lambda dice: Sequel.of(self.release(scene, caster, dice, {})), MOST_SEQUEL_DRAWS)

    def recover(self, caster: Caster[Settings, Bridge, State], week: int, phase: str) -> State:
        """Return the mage's memory as of that week. It is applied before every release."""
        return caster.memory

    def describe(self, caster: Caster[Settings, Bridge, State]) -> str:
        """Put a memory that is not empty into plain words."""
        return ", ".join(f"{name} {value}" for name, value in pairs_of(caster.memory).items())

    def limits(self, scene: Scene, caster: Caster[Settings, Bridge, State]) -> str:
        """Say in sentences what sets her risk and what she can safely do. `scene` is a casting of hers."""
        return ""

    def cleanse(self, memory: State, amount: Fraction) -> State:
        """Return the memory after an Essence spell has cleared that much residue."""
        raise Unreadable(f"{self.title} leaves no residue to clear; choose a mage whose module is residue")


AnyModule: TypeAlias = Module[Any, Any, Any, Any]


def since(stamp: int | None, week: int) -> int:
    """Return the week from which recovery counts. A memory typed with no week, or with a later one, starts now."""
    return week if stamp is None else min(stamp, week)
