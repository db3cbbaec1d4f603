"""Starting a spell, an enchantment or a summoning, with the effects that the power's assets have on it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.castings import finish
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.records import Status
from loe.engine.model.tally import Tally
from loe.engine.orders.context import OrderContext
from loe.engine.orders.schedule import Booking, book
from loe.rules import limits
from loe.rules.assets import Benefits, show_assets
from loe.rules.calendar import show_duration, turn_of
from loe.rules.effects.cost_factor import Priced, factors_on, with_factors
from loe.rules.effects.places import speed_at
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.quote import Quote
from loe.rules.text import join_with_and


def own_price(context: OrderContext, quote: Quote, kind: Priced) -> Quote:
    """Return the rules' price with the power's cost factors applied."""
    if quote.cost:
        context.rely_on(asset for _, asset in factors_on(context.benefits, kind))
    return with_factors(quote, context.benefits, kind)


def speed_working(benefits: Benefits, mages: Iterable[Mage]) -> str:
    """Return a phrase such as `, at speed 2 (Laborium at Spire)`, if an asset speeds up any of the mages."""
    speeds = (speed_at(benefits, mage.place, mage.speed) for mage in mages)
    aided = dict.fromkeys(f"{format_number(speed)} ({show_assets(assets)})" for speed, assets in speeds if assets)
    return f", at speed {join_with_and(aided, 'or')}" if aided else ""


def new_casting(context: OrderContext, form: Form, *, store: bool = False) -> Casting:
    """Return the casting that the order describes, before it has a number or a mage."""
    order = context.order
    stored = store or "store" in order.options
    dormant = "dormant" in order.options
    if stored and dormant:
        context.stop("not-applicable", "a casting is stored or dormant, not both; remove one option", "Options")
    casting = Casting(
        number=0,
        name=order.name or order.spell,
        form=form,
        magic=order.magic,
        year="year" in order.options,
        origin=context.id,
    )
    if stored:
        return replace(casting, then=State.STORED, vessel=order.vessel)
    if order.vessel:
        context.warn("ignored", "only a stored casting has a vessel; add the option store to keep this one", "Vessel")
    return replace(casting, then=State.DORMANT if dormant else State.ACTIVE, place=order.place, target=order.target)


def begin(context: OrderContext, work: Sequence[tuple[Booking, Casting]]) -> None:
    """Book the accepted work, and finish what is ready this month."""
    power = context.power
    _, first = work[0]
    what = first.unit if first.form is Form.SUMMONING else show_magic(context.order.magic)
    number = f" no. {power.castings_made + 1}"
    name = first.name or what[: limits.NAME_LENGTH - len(number)] + number
    made = []
    for booking, casting in work:
        book(context, booking)
        casting = replace(
            casting,
            number=power.next_casting(),
            name=name,
            mage=booking.mage.name,
            starts=booking.starts,
            ready=booking.ends,
            work=Fraction(booking.work),
            label=context.dice_label(casting) if casting.then is State.ACTIVE else "",
        )
        power.trace.begun.append(casting)
        if turn_of(booking.ends) > context.turn:
            context.status = Status.STARTED
            power.put(casting)
            made.append(casting)
        else:
            made.append(finish(power, context.situation, casting, context.order.phase))

    weeks = max(booking.ends - booking.starts for booking, _ in work)
    if weeks:
        speed = speed_working(context.benefits, (booking.mage for booking, _ in work))
        working = (*context.paid.working, f"preparation: {show_duration(weeks)}{speed}")
        context.paid = replace(context.paid, working=working)
    context.tally = Tally.of(made)
