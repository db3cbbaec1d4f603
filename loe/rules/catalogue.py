"""The moderator's catalogue: its items, their effects, and the assets that they are once a power holds them.

loe has no figures of its own for any of it. To add an effect, subclass `Effect` and name it in `AnyEffect`.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from fractions import Fraction
from typing import ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar, get_args

from msgspec import Struct, field
from msgspec.structs import replace

from loe.rules import limits
from loe.rules.amounts import ZERO, Amounts, Quote, show_amounts
from loe.rules.calendar import year_end
from loe.rules.enchantments import last_active_month
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL, Categories, Skill, parse_category, show_magic
from loe.rules.numbers import format_number, parse_non_negative, parse_number, parse_positive, parse_whole, round_up
from loe.rules.problems import Unreadable
from loe.rules.ranks import CLASSES, Rank, parse_rank
from loe.rules.text import join_with_and, name_key, plain_key, unknown

E = TypeVar("E", bound="Effect")
T = TypeVar("T")


class Asset(Struct, frozen=True, omit_defaults=True):
    """Some of one item at one place. `origin` is the id of the order that bought them."""

    name: str
    count: int = 1
    place: str = ""
    origin: str = ""

    @property
    def lot(self) -> tuple[str, str, str]:
        """Its item, place and origin. Assets that share these are interchangeable."""
        return name_key(self.name), name_key(self.place), self.origin

    def __str__(self) -> str:
        count = f" × {self.count}" if self.count > 1 else ""
        place = f" at {self.place}" if self.place else ""
        return f"{self.name}{count}{place}"


def counts(assets: Iterable[Asset]) -> Counter[str]:
    """Count assets by name, wherever they are."""
    found: Counter[str] = Counter()
    for asset in assets:
        found[asset.name] += asset.count
    return found


def by_place(assets: Iterable[Asset]) -> list[Asset]:
    """Merge the assets that are the same item at the same place, whichever orders bought them."""
    found: Counter[tuple[str, str]] = Counter()
    for asset in assets:
        found[asset.name, asset.place] += asset.count
    return [Asset(name, count, place) for (name, place), count in found.items()]


def show_assets(assets: Iterable[Asset]) -> str:
    """Write assets as `Ley Well × 2 at Spire and Laborium`."""
    return join_with_and(by_place(assets))


class Effect(Struct, frozen=True, tag_field="effect"):
    """Something that an item does, beyond income and upkeep.

    A subclass's tag is how it is stored, so it never changes. `str` gives the words that `read` takes.
    """

    example: ClassVar[str]
    needs_holding: ClassVar[bool] = True
    """Whether it works for as long as its item is held. If not, it happens once and nothing is held afterwards."""

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        """Parse lower-case text. Return None if it is another kind of effect; raise `Unreadable` if it is faulty."""
        raise NotImplementedError


class Ability(NamedTuple):
    """What training can change in a mage."""

    rank: Rank
    magic: Skill


class Training(Effect, frozen=True):
    """An effect that changes the order's Mage."""

    needs_holding = False

    def obstacle(self, ability: Ability) -> str:
        """Say why she cannot take it, in words that follow her name. Empty if she can."""
        raise NotImplementedError

    def taught(self, ability: Ability) -> Ability:
        """Return her rank and magic after the training."""
        raise NotImplementedError


class FreeArea(Effect, frozen=True, tag="free-aoe"):
    """`free AoE 1`: mages have free classes of area. Several of these add up."""

    example = "free AoE 1"
    classes: int

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        parts = re.fullmatch(r"free (?:aoe|area)[ :]*(.+)", text)
        return cls(parse_whole(parts[1], least=1, most=len(CLASSES) - 1)) if parts else None

    def __str__(self) -> str:
        return f"free AoE {self.classes}"


class PreparationSpeed(Effect, frozen=True, tag="preparation-speed"):
    """`preparation speed 2`: mages prepare faster. Only the best speed counts."""

    example = "preparation speed 2"
    speed: Fraction

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if not (parts := re.fullmatch(r"prep(?:aration)? speed[ :x×]*(.+)", text)):
            return None
        speed = parse_number(parts[1])
        if speed <= 1:
            raise Unreadable(
                f"a speed of {format_number(speed)} would help nobody; type one above 1, as in {cls.example}"
            )
        return cls(speed)

    def __str__(self) -> str:
        return f"preparation speed {format_number(self.speed)}"


class LastingEnchantments(Effect, frozen=True, tag="lasting-enchantments"):
    """`enchantments last the year`: all of the power's do, at no extra cost."""

    example = "enchantments last the year"

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        return cls() if text in (cls.example, "enchantments last all year") else None

    def __str__(self) -> str:
        return self.example


class Priced(StrEnum):
    """What the rules put a price on."""

    SPELLS = "spells"
    ENCHANTMENTS = "enchantments"
    SUMMONINGS = "summonings"
    ARTIFICING = "artificing"
    UNITS = "units"


_SPELLINGS = {
    **{spelling: kind for kind in Priced for spelling in (kind, kind.removesuffix("s"))},
    **dict.fromkeys(("artifice", "artifices", "artificed units"), Priced.ARTIFICING),
    **dict.fromkeys(("builds", "build", "ordinary units"), Priced.UNITS),
}


class CostFactor(Effect, frozen=True, tag="cost-factor"):
    """`summonings cost 75%`. Several of these multiply."""

    example = "summonings cost 75%"
    kind: Priced
    factor: Fraction

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if not (parts := re.fullmatch(r"(.+?) costs? (.+)", text)):
            return None
        kind, figure = parts.groups()
        if kind not in _SPELLINGS:
            raise Unreadable(unknown("kind of casting or build", kind, Priced))
        if not re.fullmatch(r"\d[\d.,/ ]*%", figure):
            raise Unreadable(f"'{figure}' is not a share of the usual price; type one as in {cls.example}")
        return cls(_SPELLINGS[kind], parse_non_negative(figure))

    @property
    def percentage(self) -> str:
        """The factor as `75%`."""
        return f"{format_number(self.factor * 100)}%"

    def __str__(self) -> str:
        return f"{self.kind} {'costs' if self.kind is Priced.ARTIFICING else 'cost'} {self.percentage}"


class NewRank(Training, frozen=True, tag="rank"):
    """`rank Master`: the order's Mage rises to that rank."""

    example = "rank Master"
    rank: Rank

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        return cls(parse_rank(text.removeprefix("rank "))) if text.startswith("rank ") else None

    def obstacle(self, ability: Ability) -> str:
        return f"holds the rank of {ability.rank} already" if ability.rank >= self.rank else ""

    def taught(self, ability: Ability) -> Ability:
        return ability._replace(rank=max(ability.rank, self.rank))

    def __str__(self) -> str:
        return f"rank {self.rank}"


class NewLevel(Training, frozen=True, tag="level"):
    """`Destruction +1`: the order's Mage gains levels in a category."""

    example = "Destruction +1"
    category: str
    levels: Fraction

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if not (parts := re.fullmatch(r"([^+]+?) ?\+ ?([^+]+)", text)):
            return None
        category = parse_category(parts[1], categories)
        levels = parse_positive(parts[2])
        if levels > HIGHEST_LEVEL:
            raise Unreadable(f"a category goes up to level {HIGHEST_LEVEL}; add fewer than {format_number(levels)}")
        return cls(category, levels)

    def obstacle(self, ability: Ability) -> str:
        held = ability.magic.get(self.category, 0)
        if held + self.levels <= HIGHEST_LEVEL:
            return ""
        return f"has {self.category} {format_number(held)}, and a category goes up to level {HIGHEST_LEVEL}"

    def taught(self, ability: Ability) -> Ability:
        level = min(ability.magic.get(self.category, 0) + self.levels, Fraction(HIGHEST_LEVEL))
        return ability._replace(magic=ability.magic | {self.category: level})

    def __str__(self) -> str:
        return f"{self.category} +{format_number(self.levels)}"


class NewMage(Effect, frozen=True, tag="new-mage"):
    """`new mage Adept`: a mage with the order's Magic joins the circle that the order names."""

    example = "new mage Adept"
    needs_holding = False
    rank: Rank

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if text == "new mage":
            raise Unreadable(f"a new mage needs her rank; add it, as in {cls.example}")
        return cls(parse_rank(text.removeprefix("new mage "))) if text.startswith("new mage ") else None

    def __str__(self) -> str:
        return f"new mage {self.rank}"


AnyEffect: TypeAlias = PreparationSpeed | FreeArea | LastingEnchantments | CostFactor | NewRank | NewMage | NewLevel

_KINDS: tuple[type[AnyEffect], ...] = get_args(AnyEffect)
EXAMPLES = join_with_and((kind.example for kind in _KINDS), "or")


def split_list(text: str) -> list[str]:
    """Split at each semicolon, and at each comma that is not within a number."""
    return [part.strip() for part in re.split(r";|(?<!\d),|,(?!\d)", text) if part.strip()]


def parse_effect(text: str, categories: Categories) -> AnyEffect:
    """Read one effect, of whichever kind it is."""
    key = plain_key(text).removesuffix(".")
    for kind in _KINDS:
        if (effect := kind.read(key, categories)) is not None:
            return effect
    raise Unreadable(f"no effect '{text}'; type one such as {EXAMPLES}")


FLOWS = ("yearly_income", "monthly_income", "yearly_upkeep", "monthly_upkeep")
"""The fields of an item that say what each one held brings in or costs."""


class Needs(Struct, frozen=True, omit_defaults=True):
    """What an item requires. Levels and rank are asked of the mage whom it trains, and otherwise of the power."""

    magic: Skill = field(default_factory=dict)
    rank: Rank | None = None
    items: tuple[str, ...] = ()

    def __str__(self) -> str:
        rank = "" if self.rank is None else str(self.rank)
        return ", ".join(filter(None, (show_magic(self.magic), rank, *self.items)))


class Item(Struct, frozen=True, omit_defaults=True):
    """One row of the catalogue: its price, its income and upkeep, and its effects."""

    name: str
    price: Amounts | None = None
    """None if only the moderator grants it."""
    months: int = 0
    yearly_income: Amounts = field(default_factory=dict)
    monthly_income: Amounts = field(default_factory=dict)
    yearly_upkeep: Amounts = field(default_factory=dict)
    monthly_upkeep: Amounts = field(default_factory=dict)
    effects: tuple[AnyEffect, ...] = ()
    needs: Needs = field(default_factory=Needs)
    limit: int | None = None
    note: str = ""

    @property
    def can_be_held(self) -> bool:
        """Whether buying it leaves an asset. Training and recruiting do not."""
        return all(effect.needs_holding for effect in self.effects)

    @property
    def flows(self) -> dict[str, Amounts]:
        """Its income and upkeep, under names such as `monthly income`."""
        return {name.replace("_", " "): getattr(self, name) for name in FLOWS if getattr(self, name)}

    @property
    def gives(self) -> str:
        """All that one of it does, in words."""
        flows = (f"{name} {show_amounts(amounts)}" for name, amounts in self.flows.items())
        return "; ".join((*flows, *map(str, self.effects)))


Catalogue: TypeAlias = dict[str, Item]
"""By the `name_key` of each item's name."""


def find_item(catalogue: Catalogue, name: str) -> Item:
    """Look up an item by its name in any case, or raise `Unreadable` with the likeliest one."""
    if not catalogue:
        raise Unreadable("this campaign has no catalogue; the moderator can import one")
    if name_key(name) not in catalogue:
        raise Unreadable(unknown("item in the catalogue called", name, (item.name for item in catalogue.values())))
    return catalogue[name_key(name)]


class Benefit(NamedTuple, Generic[E]):
    """An effect, with the asset that gives it."""

    effect: E
    asset: Asset


class WithAssets(NamedTuple, Generic[T]):
    """A figure, with the assets that made it what it is."""

    value: T
    assets: tuple[Asset, ...] = ()


def free_aoe_working(free_aoe: WithAssets[int]) -> list[str]:
    """Return the line of working that names the assets behind free classes, if any."""
    return [f"free classes from {show_assets(free_aoe.assets)}"] if free_aoe.assets else []


class Benefits:
    """The effects of all that one power holds, and what they do to its mages and prices."""

    def __init__(self, assets: Iterable[Asset], catalogue: Catalogue) -> None:
        self._by_kind: defaultdict[type, list[Benefit[Effect]]] = defaultdict(list)
        self._by_place: dict[tuple[str, type], list[Benefit[Effect]]] = {}
        self._factors: dict[Priced, tuple[Fraction, str]] = {}
        for asset in assets:
            for effect in catalogue[name_key(asset.name)].effects:
                self._by_kind[type(effect)].append(Benefit(effect, asset))

    def of(self, kind: type[E]) -> list[Benefit[E]]:
        """List the effects of one kind."""
        return self._by_kind.get(kind, [])  # type: ignore[return-value]

    def at(self, place: str, kind: type[E]) -> list[Benefit[E]]:
        """List those of one kind that reach a place: from assets there, and from assets that have no place."""
        if (place, kind) not in self._by_place:
            reaching = ("", name_key(place))
            of_kind = self._by_kind.get(kind, [])
            self._by_place[place, kind] = [benefit for benefit in of_kind if name_key(benefit.asset.place) in reaching]
        return self._by_place[place, kind]  # type: ignore[return-value]

    def free_aoe_at(self, place: str, own: int) -> WithAssets[int]:
        """Return the free classes of a mage at that place, who has `own` of them herself."""
        reaching = self.at(place, FreeArea)
        added = sum(effect.classes * asset.count for effect, asset in reaching)
        return WithAssets(own + added, tuple(asset for _, asset in reaching))

    def speed_at(self, place: str, own: Fraction) -> WithAssets[Fraction]:
        """Return the preparation speed of a mage at that place, whose own speed is `own`."""
        helped = [WithAssets(effect.speed, (asset,)) for effect, asset in self.at(place, PreparationSpeed)]
        return max((WithAssets(own), *helped), key=lambda speed: speed.value) if helped else WithAssets(own)

    @property
    def lasting(self) -> Asset | None:
        """An asset that makes enchantments last the year, if the power holds one."""
        return next((asset for _, asset in self.of(LastingEnchantments)), None)

    @property
    def lasting_working(self) -> list[str]:
        """The line of working that names that asset, if any."""
        return [f"it lasts the year at no extra cost ({self.lasting.name})"] if self.lasting else []

    def last_active_month(self, released: int, rules: HouseRules, *, year: bool) -> int:
        """Return an enchantment's last month. With such an asset it is the year's end, or its third month if later."""
        if self.lasting:
            return max(year_end(released), last_active_month(released, rules, year=False))
        return last_active_month(released, rules, year=year)

    def factors_on(self, kind: Priced) -> list[Benefit[CostFactor]]:
        """List the cost factors for one kind of casting or build."""
        return [benefit for benefit in self.of(CostFactor) if benefit.effect.kind is kind]

    def with_factors(self, quote: Quote, kind: Priced) -> Quote:
        """Apply the cost factors to a quote. Each resource is rounded once, after the factors."""
        if not self.factors_on(kind) or not quote.cost:
            return quote
        factor, steps = self.factor_on(kind)
        exact = quote.exact or [Fraction(charge.amount) for charge in quote.charges]
        so_far: dict[str, Fraction] = {}
        charged: Amounts = {}
        charges = []
        for charge, amount in zip(quote.charges, exact, strict=True):
            so_far[charge.resource] = so_far.get(charge.resource, 0) + amount
            due = round_up(so_far[charge.resource] * factor)
            charges.append(replace(charge, amount=due - charged.get(charge.resource, ZERO)))
            charged[charge.resource] = due
        working = (*quote.working, f"{steps} = {show_amounts(charged)}")
        return replace(quote, charges=tuple(charges), working=working, exact=())

    def factor_on(self, kind: Priced) -> tuple[Fraction, str]:
        """Multiply those factors together, once for each asset held. The working names each item just once."""
        if kind not in self._factors:
            held: Counter[tuple[CostFactor, str]] = Counter()
            for effect, asset in self.factors_on(kind):
                held[effect, asset.name] += asset.count
            factor = math.prod((effect.factor**count for (effect, _), count in held.items()), start=Fraction(1))
            sources = ((effect, name if n == 1 else f"{name}, {n} times") for (effect, name), n in held.items())
            steps = " ".join(f"× {effect.percentage} ({source})" for effect, source in sources)
            self._factors[kind] = min(factor, Fraction(limits.NUMBER)), steps
        return self._factors[kind]
