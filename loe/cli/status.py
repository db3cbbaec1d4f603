"""`loe status`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from loe.cli.answers import answer
from loe.cli.output import Json, campaign, numbers
from loe.cli.results import date_json
from loe.engine.acts import ApplyEvents
from loe.engine.model.castings import whereabouts
from loe.engine.model.holdings import Casting, Purchase, State
from loe.engine.model.power import Power
from loe.engine.model.world import World
from loe.reports.profile import describe_unit
from loe.rules.amounts import show_amounts
from loe.rules.assets import by_place, counts, show_assets
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and, plural
from loe.rules.units import Design, show_capabilities


def status(as_json: Json = False) -> None:
    """Show the open turn, who has submitted, balances and work in progress."""
    outcome = campaign().status()
    world = outcome.value
    data = date_json(world.turn) | {
        "deadline": world.inbox.deadline,
        "powers": {power.name: _power_json(world, power) for power in world.playing},
        "missing": [power.name for power in world.missing],
        "retired": [power.name for power in world.powers.values() if power.retired],
        "settled": world.settled,
        "battles": world.battles,
    }
    answer(as_json, outcome, data, _lines(world))


def _power_json(world: World, power: Power) -> dict[str, Any]:
    return {
        "submitted": world.submission(power).is_sent,
        "balances": numbers(power.balances),
        "allowance": numbers({"PP": power.allowance}),
        "units": {unit.name: unit.owned for unit in power.units.values()},
        "designs": {unit.name: _design_json(unit.design) for unit in power.units.values()},
        "mages": {mage.name: {"rank": str(mage.rank), "status": mage.status} for mage in power.mages.values()},
        "assets": dict(counts(power.assets)),
        "assets_by_place": [{"name": a.name, "count": a.count, "place": a.place} for a in by_place(power.assets)],
        "purchases": [_purchase_json(purchase) for purchase in power.purchases],
        "castings": [
            {"name": c.name, "state": c.state, "kind": c.form, "mage": c.mage} for c in power.castings.values()
        ],
        "builds": [
            {"unit": b.unit, "batches": b.batches, "due": show_turn(b.due), "owed": numbers({"PP": b.owed})}
            for b in power.builds
        ],
    }


def _purchase_json(purchase: Purchase) -> dict[str, Any]:
    asset = purchase.asset
    return {
        "name": asset.name,
        "count": asset.count,
        "place": asset.place,
        "mage": purchase.mage,
        "due": show_turn(purchase.due),
    }


def _design_json(design: Design) -> dict[str, Any]:
    return {
        "kind": design.kind,
        "base_cost": design.base_cost,
        "level": design.advancement,
        "capabilities": design.capabilities,
        "named_capabilities": show_capabilities(design.named),
        "batch_size": design.batch_size or None,
    }


def _lines(world: World) -> Iterator[str]:
    yield f"{show_turn(world.turn)} is open{f', until {world.inbox.deadline}' if world.inbox.deadline else ''}."
    if not world.playing:
        yield "No power is in play; add some with loe import."
    elif world.missing:
        yield f"Waiting for {join_with_and(power.name for power in world.missing)}."
    yield from (f"Battle: {battle}." for battle in world.battles)
    if world.settled:
        yield f"Settled: {join_with_and(world.settled)}."
    yield from (f"After the orders: {ApplyEvents((row,))}" for row in world.inbox.events.values())
    for power in world.playing:
        sent = world.submission(power)
        heard = "passed" if power.id in world.inbox.passes else "no orders yet"
        if sent.is_sent:
            heard = f"{plural(len(sent.rows(power)), 'order')} in"
        yield f"\n{power.name} ({heard})"
        yield f"  {show_amounts(power.balances)}"
        yield from (f"  {unit.name}: {describe_unit(unit)}" for unit in power.units.values() if unit.batches)
        if power.assets:
            yield f"  assets: {show_assets(power.assets)}"
        yield from (f"  buying {purchase}: due in {show_turn(purchase.due)}." for purchase in power.purchases)
        if held := Counter(c.state for c in power.castings.values() if c.state is not State.PREPARING):
            yield f"  castings: {join_with_and(f'{n} {state}' for state, n in held.items())}"
        work: dict[str, list[Casting]] = {}
        for casting in power.castings.values():
            if casting.state is State.PREPARING:
                work.setdefault(casting.name, []).append(casting)
        yield from (f"  preparing {whereabouts(castings)}" for castings in work.values())
        for build in power.builds:
            owed = f", {format_number(build.owed)} PP owed" if build.owed else ""
            batches = plural(format_number(build.batches), "batch")
            yield f"  building {batches} of {build.unit}: due in {show_turn(build.due)}{owed}."
