"""The effects of a power's assets, as one order meets them. Each is noted in the working, and for a void."""

from collections.abc import Iterable

from loe.engine.model.holdings import Mage
from loe.engine.orders.context import OrderContext
from loe.rules.assets import show_assets
from loe.rules.effects.cost_factor import Priced, factors_on, with_factors
from loe.rules.effects.effect import Benefits
from loe.rules.effects.preparation_speed import speed_at
from loe.rules.numbers import show
from loe.rules.quote import Quote
from loe.rules.text import listing


def own_price(context: OrderContext, quote: Quote, kind: Priced) -> Quote:
    """The rules' price, with the power's cost factors."""
    if quote.cost:
        context.rely_on(asset for _, asset in factors_on(context.benefits, kind))
    return with_factors(quote, context.benefits, kind)


def speed_working(benefits: Benefits, mages: Iterable[Mage]) -> str:
    """As in `, at speed 2 (Laborium at Spire)`. Empty if no asset speeds up any of them."""
    speeds = (speed_at(benefits, mage.place, mage.speed) for mage in mages)
    aided = dict.fromkeys(f"{show(speed)} ({show_assets(assets)})" for speed, assets in speeds if assets)
    return f", at speed {listing(aided, 'or')}" if aided else ""
