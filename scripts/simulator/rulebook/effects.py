"""Whether a purchase could be made, and whether assets and training did what the catalogue says."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from loe.engine.model.holdings import Casting, Mage
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from scripts.simulator.powers import RANKS
from scripts.simulator.rulebook.assets import Estate
from scripts.simulator.rulebook.prices import Typed

_HIGHEST_LEVEL = 5


def faults_of_purchase(order: Typed, result: Result) -> Iterator[str]:
    estate = order.estate
    name = order.cells["Name"]
    listing = estate.catalogue[name]
    if listing.price is None:
        yield "only the moderator grants it"
    if listing.limit and estate.count_with_coming(name) + order.quantity > listing.limit:
        yield "it passes the limit"
    if listing.needs_item and not estate.count(listing.needs_item):
        yield f"the power has no {listing.needs_item}"
    mages = order.crew if listing.trains else order.power.mages.values()
    if listing.needs_rank and all(mage.rank < RANKS.index(listing.needs_rank) for mage in mages):
        yield f"no mage is of the rank of {listing.needs_rank}"
    if (result.status == "started") != (listing.months > 0):
        yield f"it is {result.status}, and takes {listing.months} months"


def faults_of_casting(order: Typed, result: Result, casting: Casting) -> Iterator[str]:
    """Of one that the order made, and that is still there after the month's orders."""
    mage = order.power.mages.get(casting.mage.lower())
    if mage and casting.state == "preparing":
        weeks = casting.ready - casting.starts
        allowed = {math.ceil(_weeks(order, result) / _speed(order, mage, place)) for place in order.places(mage)}
        is_slowed = len(order.places(mage)) > 1 and min(allowed) <= weeks <= max(allowed)
        if weeks not in allowed and not is_slowed:
            yield f"it takes {weeks} weeks, and the rules give {allowed}"
    is_released_at_once = casting.state == casting.then == "active" and not order.has_option("store", "dormant")
    if result.action == "enchant" and is_released_at_once and casting.last_month != _last_month(order):
        yield f"it lasts to turn {casting.last_month}, and the rules give {_last_month(order)}"


def _weeks(order: Typed, result: Result) -> int:
    if result.action == "summon":
        return 1 if order.has_option("bargain") else 4 * order.level
    return {4: 1}.get(order.level, 4 * max(0, order.level - 4))


def _speed(order: Typed, mage: Mage, place: str) -> Fraction:
    return max(mage.speed, Fraction(order.estate.speed(place)))


def _last_month(order: Typed) -> int:
    turn = order.estate.turn
    year_end = turn // 12 * 12 + 11
    third_month = turn + 2 if order.rules.enchantments_cross_new_year else min(turn + 2, year_end)
    if order.estate.has_lasting_enchantments:
        return max(year_end, third_month)
    return year_end if order.has_option("year") else third_month


def check_training(was: Power, now: Power, results: Sequence[Result], estate: Estate) -> None:
    """Mages, their levels and their ranks grow by just what was bought, when it is due."""
    growths = [*_growth_due(was, estate), *_growth_at_once(results, estate)]
    recruits = sum(growth.recruits for growth in growths)
    assert len(now.mages) - len(was.mages) == recruits, f"{now.name} should have gained {recruits} mages"
    levels = sum(growth.levels for growth in growths)
    gained = _levels(now) - _levels(was)
    assert gained == levels, f"the mages of {now.name} gained {gained} levels, and should have gained {levels}"
    promotions = sum(growth.promotions for growth in growths)
    promoted = sum(mage.rank > was.mages[key].rank for key, mage in now.mages.items() if key in was.mages)
    assert promotions - recruits <= promoted <= promotions, f"{promoted} mages rose in rank, and not {promotions}"


class _Growth(NamedTuple):
    recruits: int = 0
    levels: Fraction | int = 0
    promotions: int = 0


def _growth_due(power: Power, estate: Estate) -> Iterator[_Growth]:
    for purchase in power.purchases if estate.is_opening else ():
        listing = estate.catalogue[purchase.asset.name]
        count = purchase.asset.count
        if purchase.due > estate.turn or listing.is_held:
            continue
        if listing.recruit:
            yield _Growth(recruits=count, levels=count * sum(purchase.magic.values()))
            continue
        mage = power.mages[purchase.mage.lower()]
        if mage.status != "active":
            continue
        gains = (min(added, _HIGHEST_LEVEL - mage.magic.get(name, 0)) for name, added in listing.levels.items())
        rises = bool(listing.rank) and mage.rank < RANKS.index(listing.rank)
        yield _Growth(levels=sum(gains), promotions=rises)


def _growth_at_once(results: Sequence[Result], estate: Estate) -> Iterator[_Growth]:
    for result in results:
        if result.action != "buy" or result.status != "done":
            continue
        cells = result.row.cells
        listing = estate.catalogue[cells["Name"]]
        count = int(cells.get("Quantity", 1))
        if listing.recruit:
            yield _Growth(recruits=count, levels=count * sum(int(n) for n in cells["Magic"].split() if n.isdigit()))
        else:
            yield _Growth(levels=count * sum(listing.levels.values()), promotions=count if listing.rank else 0)


def _levels(power: Power) -> Fraction:
    return sum((level for mage in power.mages.values() for level in mage.magic.values()), Fraction(0))
