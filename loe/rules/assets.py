"""What a power holds of the catalogue's items."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from loe.rules.text import join_with_and


class Asset(Struct, frozen=True, omit_defaults=True):
    """Some of one item at one place. `origin` is the id of the order that bought them."""

    name: str
    count: int = 1
    place: str = ""
    origin: str = ""

    def __str__(self) -> str:
        count = f" × {self.count}" if self.count > 1 else ""
        place = f" at {self.place}" if self.place else ""
        return f"{self.name}{count}{place}"


def counts(assets: Iterable[Asset]) -> Counter[str]:
    """By name, wherever they are."""
    found: Counter[str] = Counter()
    for asset in assets:
        found[asset.name] += asset.count
    return found


def by_place(assets: Iterable[Asset]) -> list[Asset]:
    """One for each item and place, whichever orders bought them."""
    found: Counter[tuple[str, str]] = Counter()
    for asset in assets:
        found[asset.name, asset.place] += asset.count
    return [Asset(name, count, place) for (name, place), count in found.items()]


def show_assets(assets: Iterable[Asset]) -> str:
    """As in `Ley Well × 2 at Spire and Laborium`."""
    return join_with_and(by_place(assets))
