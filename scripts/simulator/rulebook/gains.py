"""What a power may not get by its own word, in a month in which the moderator allows nothing."""

import math
from collections.abc import Collection, Iterator
from fractions import Fraction

from loe.engine.model.power import Power
from loe.engine.model.records import Report, Result
from loe.rules.house import HouseRules
from scripts.simulator.rulebook.assets import Estate


def unpaid_gains(
    was: Power, now: Power, report: Report, estate: Estate, rules: HouseRules, designs: Collection[str]
) -> Iterator[str]:
    """Goes through the month's orders, following where each mage is. `designs` are those that the power began with."""
    places: dict[str, object] = {mage.name: mage.place for mage in now.mages.values()}
    for result in reversed(report.results):
        places |= result.march.mages if result.march else {}
    for result in report.results:
        if result.accepted:
            faults = (
                *_of_terms(was, now, result, estate),
                *_of_making(now, result, estate, rules, designs),
                *_of_reach(result, report, places),
            )
            yield from (f"{result.summary}: {fault}" for fault in faults)
            if result.march:
                places |= dict.fromkeys(result.march.mages, "" if result.status == "started" else result.march.to)
        estate.take_in(result)
    yield from _of_speed(now, report, estate)


def _of_terms(was: Power, now: Power, result: Result, estate: Estate) -> Iterator[str]:
    cells = result.row.cells
    if result.action in ("give", "trade"):
        periods = ("month", "year") if estate.turn % 12 == 11 else ("month",)
        if any(now.resources[name.lower()].expires in periods for name in result.cost):
            yield "it saves what would have expired"
    if result.action != "buy":
        return
    listing = estate.catalogue[cells["Name"]]
    if (listing.speed > 1 or listing.free_aoe) and "Place" not in cells:
        yield "it helps mages everywhere"
    if listing.recruit:
        levels = [term.split() for term in cells["Magic"].split(" + ")]
        circle = [mage for mage in was.mages.values() if mage.circle == cells["Mage"]]
        if not any(all(mage.magic.get(name, 0) >= int(level) for name, level in levels) for mage in circle):
            yield "she has more magic than her circle"


def _of_making(
    power: Power, result: Result, estate: Estate, rules: HouseRules, designs: Collection[str]
) -> Iterator[str]:
    cells = result.row.cells
    if result.action in ("build", "artifice", "summon") and cells["Unit"] not in designs:
        yield "the design is another power's"
    if result.action == "build":
        design = power.units[cells["Unit"].lower()].design
        each = (design.base_cost + design.capabilities) * design.advancement * estate.factor("units")
        if Fraction(result.cost.get("PP", 0)) < each * Fraction(cells.get("Quantity", 1)):
            yield "it costs less than the formula gives"
        if "Delivery" not in cells and not rules.build_months_per_point:
            yield "nobody said when it arrives"


def _of_reach(result: Result, report: Report, places: dict[str, object]) -> Iterator[str]:
    users = {each.casting.number: each.casting.mage for each in report.releases if each.order == result.id}
    for casting in result.took if result.action == "use" else ():
        if casting.number in users and not casting.vessel and places[casting.mage] != places[users[casting.number]]:
            yield "the spell is within a mage who is elsewhere"


def _of_speed(power: Power, report: Report, estate: Estate) -> Iterator[str]:
    """A spell begun this month takes no less time than it would where its mage ends the month."""
    begun = {result.id for result in report.results}
    for casting in power.castings.values():
        if casting.origin in begun and casting.state == "preparing" and casting.form == "spell":
            mage = power.mages[casting.mage.lower()]
            speed = max(mage.speed, Fraction(estate.speed(mage.place)))
            if casting.ready - casting.starts < math.ceil(4 * (casting.level - 4) / speed):
                yield f"{casting} is prepared faster than it can be where {mage.name} is"
