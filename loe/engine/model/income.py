"""What a power's assets bring in and cost at an opening. Each entry is for one item, which its memo names."""

from collections import defaultdict

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.assets import Asset
from loe.rules.calendar import month_of, show_turn
from loe.rules.quote import Account
from loe.rules.text import fold

_SHEET = "Assets sheet"


def post_assets(power: Power, situation: Situation) -> None:
    """What an order bought has entries of its own, so that voiding the order reverses them."""
    alike: defaultdict[tuple[str, str], list[Asset]] = defaultdict(list)
    for asset in power.assets:
        alike[asset.name, asset.origin].append(asset)
    turn = situation.turn
    cause = f"{show_turn(turn)}, {_SHEET}"
    new_year = month_of(turn) == 1

    def post(flow: str, account: Account, each: Amounts, assets: list[Asset]) -> None:
        first = assets[0]
        count = sum(asset.count for asset in assets)
        times = count if account is Account.INCOME else -count
        amounts = {resource: amount * times for resource, amount in each.items()}
        working = f"{_places(assets)} × ({show_amounts(each)})"
        power.receive(turn, account, amounts, f"{flow}: {first.name}", cause, order=first.origin, working=working)

    for (name, _), assets in alike.items():
        item = situation.catalogue[fold(name)]
        if new_year and item.yearly_income:
            post("yearly income", Account.INCOME, item.yearly_income, assets)
        if item.monthly_income:
            post("monthly income", Account.INCOME, item.monthly_income, assets)
        if new_year and item.yearly_upkeep:
            post("yearly upkeep", Account.UPKEEP, item.yearly_upkeep, assets)
        if item.monthly_upkeep:
            post("monthly upkeep", Account.UPKEEP, item.monthly_upkeep, assets)


def _places(assets: list[Asset]) -> str:
    terms = [f"{asset.count} at {asset.place}" if asset.place else str(asset.count) for asset in assets]
    return terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
