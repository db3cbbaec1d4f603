"""Adding to a power's assets and taking from them, and the arrival of what it has bought."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.purchases import Purchase
from loe.engine.model.training import recruit, train
from loe.rules.assets import Asset
from loe.rules.catalogue import Catalogue
from loe.rules.text import fold


def held(power: Power, name: str) -> list[Asset]:
    return [asset for asset in power.assets if fold(asset.name) == fold(name)]


def count_with_purchases(power: Power, name: str = "") -> int:
    """How many it holds or is building, of that item or else of all."""
    assets = (*power.assets, *(purchase.asset for purchase in power.purchases))
    return sum(asset.count for asset in assets if not name or fold(asset.name) == fold(name))


def add_assets(power: Power, added: Iterable[Asset]) -> None:
    """Those that differ only in their count become one."""
    merged: dict[tuple[str, str, str], Asset] = {}
    for asset in (*power.assets, *added):
        key = (fold(asset.name), fold(asset.place), asset.origin)
        merged[key] = replace(merged[key], count=merged[key].count + asset.count) if key in merged else asset
    power.assets = tuple(merged.values())


def take_assets(power: Power, is_wanted: Callable[[Asset], bool], most: int | None = None) -> list[Asset]:
    """Removes them, the newest first, and returns them."""
    taken: list[Asset] = []
    kept: list[Asset] = []
    for asset in reversed(power.assets):
        count = asset.count if is_wanted(asset) else 0
        if most is not None:
            count = min(count, most)
            most -= count
        if count:
            taken.append(replace(asset, count=count))
        if count < asset.count:
            kept.append(replace(asset, count=asset.count - count))
    power.assets = tuple(reversed(kept))
    return taken[::-1]


def take_purchases(power: Power, is_wanted: Callable[[Purchase], bool]) -> list[Purchase]:
    taken = [purchase for purchase in power.purchases if is_wanted(purchase)]
    power.purchases = [purchase for purchase in power.purchases if not is_wanted(purchase)]
    return taken


def complete(power: Power, purchase: Purchase) -> str:
    """Gives the power what it bought, and a sentence that says so."""
    if purchase.trainee:
        return train(power, purchase)
    if purchase.effects:
        return recruit(power, purchase)
    add_assets(power, [purchase.asset])
    return f"{purchase.asset}: now held."


def with_purchases_due(power: Power, turn: int) -> Power:
    """A copy that has what the month's opening will bring, for a quote that is asked before it."""
    power = power.copy()
    for purchase in take_purchases(power, lambda purchase: purchase.due <= turn):
        complete(power, purchase)
    return power


def respell(power: Power, catalogue: Catalogue) -> None:
    """Names all that it holds or is building as a new catalogue does."""

    def respelled(asset: Asset) -> Asset:
        return replace(asset, name=catalogue[fold(asset.name)].name)

    power.assets = tuple(map(respelled, power.assets))
    power.purchases = [replace(purchase, asset=respelled(purchase.asset)) for purchase in power.purchases]
