"""What a power has: resources, mages, units, castings, builds and purchases.

Each is an immutable value. An `origin` is the id of the order that it came from.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from loe.modules.attached import Attachment
from loe.modules.protocol import Memory
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn, year_of
from loe.rules.catalogue import AnyEffect, Asset, Training
from loe.rules.house import HouseRules
from loe.rules.magic import Magic, Skill, casting_level, show_magic
from loe.rules.numbers import format_number
from loe.rules.ranks import CLASSES, Rank
from loe.rules.spells import is_major
from loe.rules.text import join_with_and, joined, name_key
from loe.rules.units import Design

ONE = Fraction(1)
NONE = Fraction(0)
"""A field is left out of a stored document only while it holds the very object that is its default."""


class Resource(Struct, frozen=True, omit_defaults=True):
    """A row of the Budget sheet, less its balance."""

    name: str
    yearly_income: Decimal = ZERO
    monthly_income: Decimal = ZERO
    yearly_upkeep: Decimal = ZERO
    monthly_upkeep: Decimal = ZERO
    expires: Literal["never", "month", "year"] = "never"
    came_as_gift: bool = False
    """Whether the row is there only because another power sent some. Its units are then charged nothing in it."""


class Journey(Struct, frozen=True):
    """A trip to a place. Whoever is on one is at no place until the opening of the month `due`."""

    to: str
    due: int


def show_position(where: str | Journey) -> str:
    """Words for where something is, as in `at Ford`."""
    if isinstance(where, Journey):
        return f"on the road to {where.to} until {show_turn(where.due)}"
    return f"at {where}" if where else "at no named place"


class Mage(Struct, frozen=True, omit_defaults=True):
    """One person. The members of a circle are separate mages who share its name in `circle`."""

    name: str
    rank: Rank
    magic: Skill
    circle: str = ""
    upkeep: Decimal = ZERO
    free_aoe: int = 0
    speed: Fraction = ONE
    place: str = ""
    module: Attachment | None = None
    memory: Memory = field(default_factory=dict)
    status: Literal["active", "captive", "dead"] = "active"
    busy_until: int = 0
    """The week in which her work ends."""
    journey: Journey | None = None


class Batch(Struct, frozen=True, array_like=True):
    """One batch of a unit's troops, or a part of one. `origin` is the id of the order that brought it."""

    share: Fraction = ONE
    """Above 0, and at most 1."""
    origin: str = ""
    place: str = ""
    """Empty if it is at its unit's home, so read it through `Unit.place_of`."""
    journey: Journey | None = None


class Unit(Struct, frozen=True, omit_defaults=True):
    """A design of troops, with the power's batches of it."""

    name: str
    design: Design
    place: str = ""
    """Its home: where batches are until they are sent elsewhere, and new ones arrive if their order has no Place."""
    batches: dict[int, Batch] = field(default_factory=dict)
    """By number. A batch keeps its number for life, and no other is given it afterwards."""
    last_number: int = 0
    """The highest number given out, once that batch is gone. `Power.put` keeps it."""
    is_foreign: bool = False
    """Whether the design came from another power, and the moderator has yet to let this one make it."""

    @property
    def highest_number(self) -> int:
        """The highest number that any of its batches has ever had."""
        return max(self.last_number, max(self.batches, default=0))

    @property
    def owned(self) -> Fraction:
        """How many batches there are, counting parts."""
        parts = [batch.share for batch in self.batches.values() if batch.share.denominator != 1]
        return sum(parts, Fraction(len(self.batches) - len(parts)))

    @property
    def is_all_at_home(self) -> bool:
        """Whether none of the unit's batches has left its home."""
        return not any(batch.place or batch.journey for batch in self.batches.values())

    def place_of(self, batch: Batch) -> str:
        """Where the batch is. Empty if it is on the road, or nobody has given it a place."""
        return "" if batch.journey else batch.place or self.place

    def garrisons(self) -> dict[str, dict[int, Fraction]]:
        """By place, the share of each batch that is not on the road. The place is empty if nobody has given one."""
        spellings: dict[str, str] = {}
        found: dict[str, dict[int, Fraction]] = {}
        for number, batch in self.batches.items():
            if not batch.journey:
                place = self.place_of(batch)
                found.setdefault(spellings.setdefault(name_key(place), place), {})[number] = batch.share
        return found

    def on_the_road(self) -> dict[Journey, dict[int, Fraction]]:
        """The share of each batch that is travelling, by its journey."""
        found: dict[Journey, dict[int, Fraction]] = {}
        for number, batch in self.batches.items():
            if batch.journey:
                found.setdefault(batch.journey, {})[number] = batch.share
        return found

    def positions(self) -> list[tuple[str | Journey, dict[int, Fraction]]]:
        """Its garrisons, and then its parties on the road."""
        return [*self.garrisons().items(), *self.on_the_road().items()]

    def batches_at(self, place: str) -> dict[int, Fraction]:
        """The share of each of the unit's batches at that place."""
        key = name_key(place)
        return {number: batch.share for number, batch in self.batches.items() if name_key(self.place_of(batch)) == key}

    def placed(self, batch: Batch, where: str | Journey) -> Batch:
        """The batch at that place, or on that journey."""
        if isinstance(where, Journey):
            return replace(batch, place="", journey=where)
        return replace(batch, place="" if name_key(where) == name_key(self.place) else where, journey=None)

    def is_redeployed(self, stated: "Unit") -> bool:
        """Whether the file has its batches in other places, in a way that only a move can bring about."""
        return not (self.is_all_at_home and stated.is_all_at_home) and self.deployment != stated.deployment

    @property
    def whereabouts(self) -> str:
        """Words for where its batches are, as in `2 at Home and 5 at Ford`."""
        parties = (f"{format_number(sum(shares.values()))} {show_position(at)}" for at, shares in self.positions())
        return join_with_and(parties) or "none"

    @property
    def deployment(self) -> dict[str, Fraction]:
        """How many batches are in each position, for telling whether two accounts of a unit agree."""
        counts = defaultdict[str, Fraction](Fraction)
        for where, shares in self.positions():
            counts[name_key(show_position(where))] += sum(shares.values())
        return counts


class Form(StrEnum):
    """What a casting is."""

    SPELL = "spell"
    ENCHANTMENT = "enchantment"
    SUMMONING = "summoning"


class State(StrEnum):
    """How far a casting has come."""

    PREPARING = "preparing"
    STORED = "stored"
    DORMANT = "dormant"
    ACTIVE = "active"


class Casting(Struct, frozen=True, omit_defaults=True):
    """A spell, enchantment or summoning that still exists. The lower its number, the older it is."""

    number: int
    name: str
    form: Form
    magic: Magic
    state: State = State.PREPARING
    then: State = State.ACTIVE
    """What it becomes when ready; ACTIVE means that it is released."""
    mage: str = ""
    """Who prepares it, holds it, or released it."""
    vessel: str = ""
    """Empty if the mage is her own vessel."""
    starts: int = 0
    ready: int = 0
    """The weeks in which its preparation starts and ends."""
    last_month: int = 0
    aoe: int = 0
    free: int = 0
    """Its free classes of area, as they were at preparation."""
    doomsday: bool = False
    year: bool = False
    rank: Rank = Rank.POSTULANT
    """The lowest rank that may use it."""
    unit: str = ""
    batch: int = 0
    share: Fraction = ONE
    capabilities: int = 0
    magic_level: Fraction = Fraction(0)
    price: Decimal = ZERO
    """What an enchantment cost, which decides the units that it fits in another power."""
    jams: tuple[str, ...] = ()
    place: str = ""
    target: str = ""
    origin: str = ""
    via: str = ""
    """The order by which it came from another power."""
    label: str = ""
    """What its dice are derived from."""
    journey: Journey | None = None
    """Of summoned beings."""
    work: Fraction = NONE
    """If an asset speeds up its preparation, the weeks that this would take at speed 1."""

    @property
    def level(self) -> int:
        """Its Casting Level."""
        return casting_level(self.magic)

    @property
    def is_being(self) -> bool:
        """Whether it is a summoning that is present."""
        return self.form is Form.SUMMONING and self.state is State.ACTIVE

    @property
    def is_for_a_batch(self) -> bool:
        """Whether it is an enchantment for a batch, and not for a place."""
        return self.form is Form.ENCHANTMENT and not self.place

    @property
    def description(self) -> str:
        """Its form, magic and area, as in `spell, Destruction 4, class III`."""
        form = f"doomsday {self.form}" if self.doomsday else self.form
        area = f", class {CLASSES[self.aoe]}" if self.aoe else ""
        return f"{form}, {show_magic(self.magic)}{area}"

    def __str__(self) -> str:
        return f"{self.name} ({self.description})"

    def counts_as_major(self, rules: HouseRules) -> bool:
        """Whether the casting is a major one. Every enchantment and summoning is."""
        if self.form is not Form.SPELL:
            return True
        return is_major(self.level, self.aoe, self.free, rules, doomsday=self.doomsday)

    def lapses_with_the_year(self, rules: HouseRules) -> bool:
        """Whether the casting ends with the year: a dormant one does, and by house rule a stored enchantment."""
        is_stored_enchantment = self.state is State.STORED and self.form is Form.ENCHANTMENT
        return self.state is State.DORMANT or (is_stored_enchantment and rules.stored_enchantments_lapse)

    def has_lapsed(self, rules: HouseRules, *, since: int, turn: int) -> bool:
        """Whether time alone would have ended, before that turn, a casting that stood so in the month `since`."""
        if self.state is State.ACTIVE:
            return self.last_month < turn
        return year_of(since) < year_of(turn) and self.lapses_with_the_year(rules)

    @property
    def in_full(self) -> str:
        """Describe a release, as in `Sunfall (spell, Destruction 4) by Ysolde at Harrow`."""
        circumstances = {"by": self.mage, "on": self.target, "at": self.place}
        return joined(str(self), *(f"{word} {name}" for word, name in circumstances.items() if name))


class Build(Struct, frozen=True, omit_defaults=True):
    """Batches that join the army at the first opening, from `due` on, at which nothing is owed."""

    unit: str
    batches: Fraction
    due: int
    owed: Decimal = ZERO
    origin: str = ""
    cause: str = ""
    place: str = ""
    """Where they arrive, if not at their unit's home."""


class Purchase(Struct, frozen=True, omit_defaults=True):
    """Something bought from the catalogue, which arrives at the opening of the month `due`."""

    asset: Asset
    due: int
    effects: tuple[AnyEffect, ...] = ()
    """For what trains or recruits, the effects as they were paid for. Empty for what will be held."""
    mage: str = ""
    """Whom it trains, or the circle that its recruits join."""
    magic: Skill = field(default_factory=dict)
    """A recruit's."""

    @property
    def trainee(self) -> str:
        """The mage whom it trains. Empty if it is no training."""
        return self.mage if self.effects and all(isinstance(effect, Training) for effect in self.effects) else ""

    def __str__(self) -> str:
        return f"{self.asset} for {self.mage}" if self.mage else str(self.asset)


class Gain(Struct, frozen=True, omit_defaults=True):
    """What one order did to one mage, kept so that a void can take it back."""

    origin: str
    mage: str
    recruited: bool = False
    ranks: tuple[Rank, Rank] | None = None
    """Before and after, if her rank rose."""
    levels: Skill = field(default_factory=dict)


class CastingIndex:
    """Looks up a power's castings by name and by batch."""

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
        """Enters a casting."""
        insort(self.numbers[name_key(casting.name), casting.state], casting.number)
        if casting.batch:
            self.loads[casting.unit][casting.batch] += casting.capabilities
            self.on_batch[casting.unit, casting.batch].add(casting.number)

    def remove(self, casting: Casting) -> None:
        """Takes out a casting, as it was entered."""
        numbers = self.numbers[name_key(casting.name), casting.state]
        del numbers[bisect_left(numbers, casting.number)]
        if casting.batch:
            self.loads[casting.unit][casting.batch] -= casting.capabilities
            self.on_batch[casting.unit, casting.batch].remove(casting.number)
