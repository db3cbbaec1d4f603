"""What leaves a power by its own order: the batches that go, and parcels set aside until the closing."""

from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import shrink, spare_batches
from loe.engine.model.holdings import ONE, Batch, State, Unit
from loe.engine.model.records import Parcel
from loe.engine.orders.context import OrderContext
from loe.engine.orders.gate import accept, check_batch_parts
from loe.engine.orders.lookups import casting_count, find_other_power, find_unit
from loe.engine.orders.payment import stated_amount, stated_price
from loe.engine.orders.rulings import ask
from loe.engine.orders.stored_castings import take
from loe.rules.numbers import format_number
from loe.rules.quote import Account
from loe.rules.text import join_with_and, plural


def batches_to_part_with(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    """Choose the order's Quantity of batches, as shares by number; or stop it if there are too few."""
    count = context.order.quantity or ONE
    if count.denominator != 1 and count != unit.owned:
        check_batch_parts(context, count)
    shares = spare_batches(context.power, unit, count, near=context.order.place)
    if sum(shares.values()) < count:
        message = (
            f"{unit.name} has {plural(format_number(unit.owned), 'batch')}, not {format_number(count)}; "
            "lower the Quantity"
        )
        context.stop("too-few-batches", message, "Quantity")
    return shares


def parts_of(unit: Unit, shares: dict[int, Fraction]) -> dict[int, Batch]:
    """Return those shares of the unit's batches, as batches of their own."""
    return {number: replace(unit.batches[number], share=share) for number, share in shares.items()}


def set_aside(context: OrderContext, account: Account, *, wanted: dict[str, Fraction]) -> None:
    """Accept a gift or a trade, and move its amounts, castings and batches into a parcel."""
    order = context.order
    power = context.power
    if order.name and order.unit:
        context.stop("not-applicable", "one row offers castings or batches, not both; use two rows", "Unit")
    receiver = find_other_power(context)
    unit = find_unit(context) if order.unit else None
    if not order.name and not unit and order.quantity not in (None, 1):
        context.stop("not-applicable", "Quantity counts castings or batches; put the whole sum in Amount", "Quantity")
    castings = take(context, casting_count(context), State.STORED) if order.name else []
    shares = batches_to_part_with(context, unit) if unit else {}
    amounts = stated_amount(context)
    if expiring := [name for name in amounts if name in power.expiring(context.turn)]:
        ask(context, "transfer", f"unspent {join_with_and(expiring)} would expire this month, and this gets round that")
    accept(context, stated_price(context, account, amounts))

    context.took = castings
    parcel = Parcel(order=context.id, to=receiver, amounts=amounts, castings=tuple(castings), wanted=wanted)
    if unit:
        context.took_batches = parts_of(unit, shares)
        enchantments = tuple(shrink(power, unit, shares))
        context.took = list(enchantments)
        offered = replace(unit, batches=context.took_batches)
        parcel = replace(parcel, unit=offered, enchantments=enchantments, place=order.place)
    for casting in (*parcel.castings, *parcel.enchantments):
        power.drop(casting.number)
    power.log.parcels.append(parcel)
