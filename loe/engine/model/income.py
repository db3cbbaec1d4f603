"""What a power's assets bring in and cost at an opening. Each entry is for one item, which its memo names."""

from collections import defaultdict
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.assets import Asset
from loe.rules.calendar import month_of, show_turn
from loe.rules.quote import Account
from loe.rules.text import fold

_SHEET = "Assets sheet"


class _Alike(NamedTuple):
    """The assets of one item that came the same way. `places` says how many are where."""

    name: str
    origin: str
    held: int
    places: str


def post_assets(power: Power, situation: Situation) -> None:
    """What an order bought has entries of its own, so that voiding the order reverses them."""
    turn = situation.turn
    cause = f"{show_turn(turn)}, {_SHEET}"
    new_year = month_of(turn) == 1

    def post(flow: str, account: Account, each: Amounts, alike: _Alike) -> None:
        amounts, working = _for_all(alike, account, tuple(each.items()))
        power.receive(turn, account, amounts, f"{flow}: {alike.name}", cause, order=alike.origin, working=working)

    for alike in _grouped(power.assets):
        item = situation.catalogue[fold(alike.name)]
        if new_year and item.yearly_income:
            post("yearly income", Account.INCOME, item.yearly_income, alike)
        if item.monthly_income:
            post("monthly income", Account.INCOME, item.monthly_income, alike)
        if new_year and item.yearly_upkeep:
            post("yearly upkeep", Account.UPKEEP, item.yearly_upkeep, alike)
        if item.monthly_upkeep:
            post("monthly upkeep", Account.UPKEEP, item.monthly_upkeep, alike)


@lru_cache(maxsize=256)
def _for_all(alike: _Alike, account: Account, each: tuple[tuple[str, Decimal], ...]) -> tuple[Amounts, str]:
    """What they bring in together, and its working."""
    times = alike.held if account is Account.INCOME else -alike.held
    amounts = {resource: amount * times for resource, amount in each}
    return amounts, f"{alike.places} × ({show_amounts(dict(each))})"


@lru_cache(maxsize=8)
def _grouped(assets: tuple[Asset, ...]) -> list[_Alike]:
    """A forecast opens month after month with the same assets."""
    groups: defaultdict[tuple[str, str], list[Asset]] = defaultdict(list)
    for asset in assets:
        groups[asset.name, asset.origin].append(asset)
    return [
        _Alike(name, origin, held=sum(asset.count for asset in group), places=_places(group))
        for (name, origin), group in groups.items()
    ]


def _places(assets: list[Asset]) -> str:
    terms = [f"{asset.count} at {asset.place}" if asset.place else str(asset.count) for asset in assets]
    return terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
