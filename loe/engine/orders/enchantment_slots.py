"""Laying enchantments on a unit's batches."""

import math
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from loe.engine.model.batches import best_first, distance, least_enchanted, loads
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.orders.context import OrderContext
from loe.engine.orders.lookups import named_batches
from loe.engine.orders.rulings import ask
from loe.engine.orders.schedule import warn_if_apart
from loe.rules.calendar import show_turn, year_end
from loe.rules.enchantments import MOST_PER_BATCH, quote_enchantment
from loe.rules.quote import Quote
from loe.rules.text import name_key, plural
from loe.rules.units import Kind


def price_on(context: OrderContext, casting: Casting, unit: Unit, batches: int = 1) -> Quote:
    """Return the price of that enchantment on so many batches of the unit."""
    return quote_enchantment(
        unit.design.base_cost,
        unit.design.advancement,
        casting.magic_level,
        context.rules,
        level=casting.level,
        capabilities=casting.capabilities,
        batches=batches,
        year=casting.year,
    )


def batch_count(context: OrderContext) -> int:
    """Return how many batches the order enchants: its Quantity rounded up, or else those named in Target."""
    named = named_batches(context)
    count = math.ceil(context.order.quantity or len(named) or 1)
    if named and len(named) != count:
        message = f"Target names {plural(len(named), 'batch')} but Quantity is {count}; make them agree"
        context.stop("unreadable", message, "Target")
    return count


def place_on(context: OrderContext, castings: Sequence[Casting], unit: Unit, mages: Sequence[Mage]) -> list[Casting]:
    """Put each casting on a batch of its own: those named in Target, or else the nearest that carry the fewest."""
    place = context.order.place
    castings = [replace(casting, unit=unit.name) for casting in castings]
    if unit.design.kind is Kind.SUMMONED:
        _ask_about_beings(context, unit)
        if not unit.batches:
            warn_if_apart(context, mages, place=unit.place, what=unit.name)
            return [replace(casting, place=place or unit.place) for casting in castings]

    chosen = _choose_batches(context, unit, castings, near=place or mages[0].place)
    placed = []
    for casting, number, mage in zip(castings, chosen, mages, strict=True):
        batch_place = unit.place_of(unit.batches[number]) if number else unit.place
        warn_if_apart(context, [mage], place=batch_place, what=unit.name)
        placed.append(replace(casting, batch=number, place=place or batch_place))
    carried = loads(context.power, unit)
    for casting in placed:
        if carried[casting.batch] + casting.capabilities > MOST_PER_BATCH:
            message = (
                f"batch {casting.batch} of {unit.name} carries {carried[casting.batch]} and this adds "
                f"{casting.capabilities}, past the limit of {MOST_PER_BATCH}; dispel one or wait for one to end"
            )
            context.fault("enchantment-limit", message, "Target" if context.order.target else "Unit")
            break
    return placed


def _ask_about_beings(context: OrderContext, unit: Unit) -> None:
    castings = context.power.castings.values()
    active = [casting for casting in castings if casting.unit == unit.name and casting.state is State.ACTIVE]
    beings = sum(casting.form is Form.SUMMONING for casting in active)
    facts = f"{plural(beings, 'summoning')} of {unit.name} present, with {len(active) - beings} enchanted"
    ask(context, "summoned being", f"the game does not say whether summoned beings can be enchanted; {facts}")


def _choose_batches(context: OrderContext, unit: Unit, castings: Sequence[Casting], *, near: str) -> list[int]:
    """Return a batch for each casting. If a shortage of batches is waived, some get more than one."""
    count = len(castings)
    carried = loads(context.power, unit)

    def drawbacks(number: int) -> tuple[bool, ...]:
        is_full = carried[number] + castings[0].capabilities > MOST_PER_BATCH
        return is_full, *distance(unit, number, near)

    chosen = named_batches(context) or list(islice(best_first(least_enchanted(context.power, unit), drawbacks), count))
    for number in chosen:
        if number not in unit.batches:
            message = f"{unit.name} has no batch {number}; see the Units sheet for its numbers"
            context.stop("enchantment-limit", message, "Target")
    if len(chosen) == count:
        return chosen
    message = f"this is for {plural(count, 'batch')} and {unit.name} has {len(chosen)}; enchant fewer"
    context.fault("enchantment-limit", message, "Quantity")
    return [chosen[n % len(chosen)] if chosen else 0 for n in range(count)]


def warn_if_lapsing(context: OrderContext, laid: int) -> None:
    """Warn if an enchantment laid dormant in that month would lapse at its end."""
    if laid == year_end(laid):
        message = f"laid dormant in {show_turn(laid)}, it lapses at that month's end unless it is activated first"
        context.warn("lapses-at-once", message, "Options")


def ask_if_target_is_full(context: OrderContext) -> None:
    """Ask the moderator about a casting that is aimed at a unit whose batches can carry no more enchantments."""
    unit = context.power.units.get(name_key(context.order.unit or context.order.target))
    if not unit or not unit.batches:
        return
    carried = loads(context.power, unit)
    if all(carried[number] >= MOST_PER_BATCH for number in unit.batches):
        ask(context, "third casting", f"every batch of {unit.name} carries two castings, and a third usually fails")
