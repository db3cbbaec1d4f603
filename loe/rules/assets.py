"""Assets, which are the catalogue's items as a power holds them, and how a rule finds the effects that they have."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

from msgspec import Struct

from loe.rules.magic import Categories, Skill
from loe.rules.ranks import Rank
from loe.rules.text import join_with_and, name_key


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


E = TypeVar("E", bound="Effect")
T = TypeVar("T")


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


class Benefit(NamedTuple, Generic[E]):
    """An effect, with the asset that gives it."""

    effect: E
    asset: Asset


class WithAssets(NamedTuple, Generic[T]):
    """A figure, with the assets that made it what it is."""

    value: T
    assets: tuple[Asset, ...] = ()


class Benefits:
    """The effects of all that one power holds."""

    def __init__(self, benefits: Iterable[Benefit[Effect]] = ()) -> None:
        self._by_kind: defaultdict[type, list[Benefit[Effect]]] = defaultdict(list)
        self._by_place: dict[tuple[str, type], list[Benefit[Effect]]] = {}
        for benefit in benefits:
            self._by_kind[type(benefit.effect)].append(benefit)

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
