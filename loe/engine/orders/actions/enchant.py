"""`enchant`: one casting for each batch of a unit, or one for a place."""

import math
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import least_enchanted, loads, parse_batches
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.model.questions import Answer
from loe.engine.orders.actions.action import AIMING, Action
from loe.engine.orders.actions.preparing import begin, draft
from loe.engine.orders.context import OrderContext
from loe.engine.orders.scheduling import Booking, assign, qualified
from loe.rules.amounts import ETHER, ZERO
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.enchantments import MOST_PER_BATCH, check_enchantable, extension_buys_nothing, quote_enchantment
from loe.rules.magic import check_skill, parse_categories
from loe.rules.numbers import round_up, show
from loe.rules.preparation import spell_weeks
from loe.rules.problems import Unreadable
from loe.rules.quote import Account, Quote
from loe.rules.requirements import check_rank, required_rank
from loe.rules.text import fold, plural
from loe.rules.units import Kind


def enchant(context: OrderContext) -> None:
    order = context.order
    highest = Fraction(max(order.magic.values()))
    magic_level = highest if order.magic_level is None else order.magic_level
    if magic_level > highest:
        message = f"ML {show(magic_level)} is above the magic's highest level, {highest}; lower it or leave it blank"
        context.fault("ml-too-high", message, "ML")
    casting = replace(
        draft(context, Form.ENCHANTMENT), magic_level=magic_level, capabilities=order.capabilities, target=""
    )
    if order.unit:
        _enchant_unit(context, casting, context.unit())
    else:
        _enchant_place(context, casting)


def _enchant_unit(context: OrderContext, casting: Casting, unit: Unit) -> None:
    if "jamming" in context.order.options:
        context.stop("not-applicable", "a jamming field lies on a place; clear the Unit and give a Place", "Options")
    count = batch_count(context)
    context.check(check_enchantable(unit.name, unit.design))
    casting = replace(
        casting, unit=unit.name, rank=required_rank(unit.design.base_cost, casting.magic_level, context.rules)
    )
    bookings = _bookings(context, casting, unit.design.base_cost, count)
    quote, price = price_on(context, casting, unit, count), price_on(context, casting, unit).cost.get(ETHER, ZERO)
    if context.order.magic_level is not None:
        quote = replace(quote, problems=tuple(replace(problem, column="ML") for problem in quote.problems))
    if casting.then is State.STORED:
        if context.order.target:
            context.warn(
                "ignored", "a stored enchantment's batch is chosen when it is used, so this was ignored", "Target"
            )
        castings = [replace(casting, price=price)] * count
    else:
        castings = place_on(context, [casting] * count, unit, [booking.mage for booking in bookings])
    context.accept(ruled_price(context, quote))
    begin(context, list(zip(bookings, castings, strict=True)))


def _enchant_place(context: OrderContext, casting: Casting) -> None:
    count = context.count()
    rank = required_rank(Fraction(0), casting.magic_level, context.rules)
    casting = replace(casting, place=context.order.place, rank=rank, jams=_jammed_categories(context))
    bookings = _bookings(context, casting, Fraction(0), count)
    _warn_if_apart(context, [booking.mage for booking in bookings], casting.place, "the enchantment")
    context.ask("unpriced enchantment", "an enchantment on a place has no printed price; set one for the row")
    quote = ruled_price(context, Quote())
    context.accept(quote)
    price = round_up(Fraction(quote.cost.get(ETHER, ZERO)) / count) if casting.then is State.STORED else ZERO
    begin(context, [(booking, replace(casting, price=price)) for booking in bookings])


def _bookings(context: OrderContext, casting: Casting, base_cost: Fraction, count: int) -> list[Booking]:
    context.room_for(count)
    candidates = qualified(
        context,
        lambda mage: (
            check_skill(mage.name, mage.magic, casting.magic)
            + check_rank(mage.rank, base_cost, casting.magic_level, context.rules)
        ),
    )
    bookings = assign(
        context, candidates, count, spell_weeks(casting.level), major=True, released=casting.then is State.ACTIVE
    )
    ready = turn_of(max(booking.ends for booking in bookings))
    if casting.year and casting.then is not State.STORED and extension_buys_nothing(ready):
        message = f"from {show_turn(ready)} three months already reach the year's end, so the option year buys nothing"
        context.warn("extension-wasted", message, "Options")
    if casting.then is State.DORMANT:
        warn_if_lapsing(context, ready)
    return bookings


def warn_if_lapsing(context: OrderContext, laid: int) -> None:
    if laid == year_end(laid):
        message = f"laid dormant in {show_turn(laid)}, it lapses at that month's end unless it is activated first"
        context.warn("lapses-at-once", message, "Options")


def ruled_price(context: OrderContext, quote: Quote) -> Quote:
    """The moderator's price for the whole row, if one was set, in place of the quote's."""
    for question in context.questions:
        if question.ruling and question.answer is Answer.PRICE:
            ruled = context.stated(Account.ENCHANTMENTS, question.ruling.price, "priced by the moderator")
            return replace(ruled, problems=quote.problems)
    return quote


def _jammed_categories(context: OrderContext) -> tuple[str, ...]:
    if "jamming" not in context.order.options:
        return ()
    try:
        return parse_categories(context.order.target or "all", context.rules.categories)
    except Unreadable as error:
        context.stop("unreadable", f"a jamming field's Target lists what it jams: {error}", "Target")


def price_on(context: OrderContext, casting: Casting, unit: Unit, batches: int = 1) -> Quote:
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


def named_batches(context: OrderContext) -> list[int]:
    try:
        return list(parse_batches(context.order.target)) if context.order.target else []
    except Unreadable as error:
        context.stop("unreadable", str(error), "Target")


def batch_count(context: OrderContext) -> int:
    """A part batch counts as a whole. With no Quantity, the batches named in Target say how many."""
    named = named_batches(context)
    count = math.ceil(context.order.quantity or len(named) or 1)
    if named and len(named) != count:
        context.stop(
            "unreadable",
            f"Target names {plural(len(named), 'batch')} but Quantity is {count}; make them agree",
            "Target",
        )
    return count


def place_on(context: OrderContext, castings: Sequence[Casting], unit: Unit, mages: Sequence[Mage]) -> list[Casting]:
    """Each casting on a batch of its own: those named in Target, or else those that carry the fewest."""
    _warn_if_apart(context, mages, unit.place, unit.name)
    castings = [replace(c, unit=unit.name, place=context.order.place or unit.place) for c in castings]
    if unit.design.kind is Kind.SUMMONED:
        active = [c for c in context.power.castings.values() if c.unit == unit.name and c.state is State.ACTIVE]
        beings = sum(casting.form is Form.SUMMONING for casting in active)
        facts = f"{plural(beings, 'summoning')} of {unit.name} present, with {len(active) - beings} enchanted"
        context.ask("summoned being", f"the game does not say whether summoned beings can be enchanted; {facts}")
        if not unit.batches:
            return castings

    carried = loads(context.power, unit)
    chosen = named_batches(context) or least_enchanted(context.power, unit)[: len(castings)]
    column = "Target" if context.order.target else "Unit"
    if missing := [number for number in chosen if number not in unit.batches]:
        context.stop(
            "enchantment-limit", f"{unit.name} has no batch {missing[0]}; see the Units sheet for its numbers", column
        )
    if len(chosen) < len(castings):
        message = f"this is for {plural(len(castings), 'batch')} and {unit.name} has {len(chosen)}; enchant fewer"
        context.fault("enchantment-limit", message, "Quantity")
        chosen = [chosen[n % len(chosen)] if chosen else 0 for n in range(len(castings))]
    placed = [replace(casting, batch=number) for casting, number in zip(castings, chosen, strict=True)]
    if over := next((c for c in placed if carried[c.batch] + c.capabilities > MOST_PER_BATCH), None):
        message = (
            f"batch {over.batch} of {unit.name} carries {carried[over.batch]} and this adds {over.capabilities}, past "
            f"the limit of {MOST_PER_BATCH}; dispel one or wait for one to end"
        )
        context.fault("enchantment-limit", message, column)
    return placed


def _warn_if_apart(context: OrderContext, mages: Sequence[Mage], place: str, what: str) -> None:
    if away := next((mage for mage in mages if place and mage.place and fold(mage.place) != fold(place)), None):
        context.warn("mage-elsewhere", f"{away.name} is at {away.place} but {what} is at {place}", "Mage")


ENCHANT = Action(
    "enchant",
    enchant,
    "Enchant batches of a unit for three months, or a place at the moderator's price.",
    ("Mage", "Magic", ("Unit", "Place")),
    ("ML", "Capabilities", "Quantity", "Name", "Vessel", *AIMING),
    ("year", "dormant", "store", "jamming"),
)
