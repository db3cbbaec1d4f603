"""A power's assets: gaining and losing them, the arrival of purchases, and their income and upkeep."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.holdings import Purchase
from loe.engine.model.places import arrive
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Source, SourceKind
from loe.engine.model.situation import Situation
from loe.engine.model.training import recruit, train
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.assets import Asset
from loe.rules.calendar import month_of, show_turn
from loe.rules.catalogue import Catalogue
from loe.rules.quote import Account
from loe.rules.text import name_key


def count_with_purchases(power: Power, name: str = "") -> int:
    """Counts what the power holds or is building of that item, or of all items if none is named."""
    assets = (*power.assets, *(purchase.asset for purchase in power.purchases))
    return sum(asset.count for asset in assets if not name or name_key(asset.name) == name_key(name))


def add_assets(power: Power, added: Iterable[Asset]) -> None:
    """Gives the power more assets. Those that differ only in their count become one."""
    merged: dict[tuple[str, str, str], Asset] = {}
    for asset in (*power.assets, *added):
        key = asset.lot
        merged[key] = replace(merged[key], count=merged[key].count + asset.count) if key in merged else asset
    power.assets = tuple(merged.values())


def take_assets(power: Power, is_wanted: Callable[[Asset], bool], most: int | None = None) -> list[Asset]:
    """Removes and returns up to `most` of the wanted assets, taking the newest first."""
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
    """Removes and returns the wanted purchases."""
    taken = [purchase for purchase in power.purchases if is_wanted(purchase)]
    power.purchases = [purchase for purchase in power.purchases if not is_wanted(purchase)]
    return taken


def complete(power: Power, purchase: Purchase) -> str:
    """Gives the power what it bought, and returns a sentence that says so."""
    if purchase.trainee:
        return train(power, purchase)
    if purchase.effects:
        return recruit(power, purchase)
    add_assets(power, [purchase.asset])
    return f"{purchase.asset}: now held."


def finish_overdue(power: Power, open_turn: int) -> None:
    """Complete the purchases and journeys that missed the opening at which they were due, and tell the power."""
    opened = open_turn if power.log.opened else open_turn - 1
    for purchase in take_purchases(power, lambda purchase: purchase.due <= opened):
        power.tell(complete(power, purchase))
    for sentence in arrive(power, opened):
        power.tell(sentence)


def with_purchases_due(power: Power, turn: int) -> Power:
    """A copy of the power with what the month's opening will bring, for a quote that is asked before it."""
    power = power.copy()
    for purchase in take_purchases(power, lambda purchase: purchase.due <= turn):
        complete(power, purchase)
    return power


def respell(power: Power, catalogue: Catalogue) -> None:
    """Renames the power's assets and purchases as a new catalogue spells them."""

    def respelled(asset: Asset) -> Asset:
        return replace(asset, name=catalogue[name_key(asset.name)].name)

    power.assets = tuple(map(respelled, power.assets))
    power.purchases = [replace(purchase, asset=respelled(purchase.asset)) for purchase in power.purchases]


class _AssetGroup(NamedTuple):
    """The assets of one item that came the same way. `places` says how many are where."""

    name: str
    origin: str
    held: int
    places: str


def post_assets(power: Power, situation: Situation) -> None:
    """Posts the income and upkeep of its assets. What an order bought has entries of its own, which name it."""
    turn = situation.turn
    cause = f"{show_turn(turn)}, Assets sheet"
    new_year = month_of(turn) == 1

    def post(flow: str, account: Account, each: Amounts, group: _AssetGroup) -> None:
        amounts, working = _total_and_working(group, account, tuple(each.items()))
        kind = EntryKind.INCOME if account is Account.INCOME else EntryKind.UPKEEP
        memo = f"{flow}: {group.name}"
        source = Source(SourceKind.ASSET, group.name)
        power.receive(
            turn, account, amounts, memo, cause, kind=kind, source=source, order=group.origin, working=working
        )

    for group in _grouped(power.assets):
        item = situation.catalogue[name_key(group.name)]
        if new_year and item.yearly_income:
            post("yearly income", Account.INCOME, item.yearly_income, group)
        if item.monthly_income:
            post("monthly income", Account.INCOME, item.monthly_income, group)
        if new_year and item.yearly_upkeep:
            post("yearly upkeep", Account.UPKEEP, item.yearly_upkeep, group)
        if item.monthly_upkeep:
            post("monthly upkeep", Account.UPKEEP, item.monthly_upkeep, group)


@lru_cache(maxsize=256)
def _total_and_working(
    group: _AssetGroup, account: Account, each: tuple[tuple[str, Decimal], ...]
) -> tuple[Amounts, str]:
    """What the group brings in, negative for upkeep, and its working."""
    times = group.held if account is Account.INCOME else -group.held
    amounts = {resource: amount * times for resource, amount in each}
    return amounts, f"{group.places} × ({show_amounts(dict(each))})"


@lru_cache(maxsize=8)
def _grouped(assets: tuple[Asset, ...]) -> list[_AssetGroup]:
    """Groups assets by item and origin. It is cached, since a forecast opens each month with the same ones."""
    groups: defaultdict[tuple[str, str], list[Asset]] = defaultdict(list)
    for asset in assets:
        groups[asset.name, asset.origin].append(asset)
    return [
        _AssetGroup(name, origin, held=sum(asset.count for asset in group), places=_places(group))
        for (name, origin), group in groups.items()
    ]


def _places(assets: list[Asset]) -> str:
    terms = [f"{asset.count} at {asset.place}" if asset.place else str(asset.count) for asset in assets]
    return terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
