"""What spells, enchantments and summonings share between the order and the casting."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.model.castings import finish, whereabouts
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.records import Status
from loe.engine.orders.context import OrderContext
from loe.engine.orders.scheduling import Booking, book
from loe.rules.calendar import show_duration, turn_of
from loe.rules.magic import show_magic


def draft(context: OrderContext, form: Form) -> Casting:
    """The casting that the order describes, before it has a number or a mage."""
    order = context.order
    stored, dormant = order.action == "prepare" or "store" in order.options, "dormant" in order.options
    if stored and dormant:
        context.stop("not-applicable", "a casting is stored or dormant, not both; remove one option", "Options")
    if order.vessel and not stored:
        context.warn("ignored", "only a stored casting has a vessel; add the option store to keep this one", "Vessel")
    return Casting(
        0,
        order.name or order.spell,
        form,
        order.magic,
        then=State.STORED if stored else State.DORMANT if dormant else State.ACTIVE,
        vessel=order.vessel if stored else "",
        year="year" in order.options,
        place="" if stored else order.place,
        target="" if stored else order.target,
        origin=context.id,
    )


def begin(context: OrderContext, work: Sequence[tuple[Booking, Casting]]) -> None:
    """Books the accepted work, and finishes what is ready this month."""
    power, made = context.power, []
    name = work[0][1].name or f"{show_magic(context.order.magic)} no. {power.castings_made + 1}"
    for booking, casting in work:
        book(context, booking)
        casting = replace(
            casting,
            number=power.next_casting(),
            name=name,
            mage=booking.mage.name,
            starts=booking.starts,
            ready=booking.ends,
            label=context.dice_label(casting) if casting.then is State.ACTIVE else "",
        )
        if turn_of(booking.ends) > context.turn:
            context.status = Status.STARTED
            power.put(casting)
            made.append(casting)
        else:
            made.append(finish(power, context.situation, casting, context.order.phase))
    if weeks := max(booking.ends - booking.starts for booking, _ in work):
        context.paid = replace(context.paid, working=(*context.paid.working, f"preparation: {show_duration(weeks)}"))
    context.outcome += whereabouts(made)
