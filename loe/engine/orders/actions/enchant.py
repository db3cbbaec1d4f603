"""`enchant` makes one casting for each batch of a unit, or one for a place. `use` lays them on batches likewise."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

from msgspec.structs import replace

from loe.engine.model.batches import best_first, distance, least_enchanted, loads
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.orders.action import AIMING, CASTS, TOO_MANY_CASTINGS, Action, FormCheck
from loe.engine.orders.context import OrderContext
from loe.engine.orders.schedule import Booking, ask_if_absent, assign, begin, new_casting, qualified
from loe.engine.orders.speech import Idiom, Sense
from loe.rules.amounts import ETHER, ZERO, Account, Quote
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.catalogue import Priced
from loe.rules.enchantments import MONTHS_ACTIVE, MOST_PER_BATCH, check_enchantable, check_extension, quote_enchantment
from loe.rules.magic import check_skill, parse_categories
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem, Unreadable
from loe.rules.ranks import check_rank, required_rank
from loe.rules.spells import spell_weeks
from loe.rules.text import plural
from loe.rules.units import Kind

_NO_BASE_COST = Fraction(0)


def enchant(context: OrderContext) -> None:
    """Begin enchantments on the order's Unit or, with none, on its Place."""
    order = context.order
    highest = Fraction(max(order.magic.values()))
    magic_level = highest if order.magic_level is None else order.magic_level
    if magic_level > highest:
        message = f"ML {format_number(magic_level)} is above the magic's highest level, {highest}"
        context.fault("ml-too-high", f"{message}; lower it or leave it blank", "ML")
    casting = new_casting(context, Form.ENCHANTMENT)
    casting = replace(casting, magic_level=magic_level, capabilities=order.capabilities, target="")
    if lasting := context.benefits.lasting:
        context.rely_on([lasting])
        casting = replace(casting, year=False)
    if order.unit:
        _enchant_unit(context, casting, context.unit())
    else:
        _enchant_place(context, casting)


def _enchant_unit(context: OrderContext, casting: Casting, unit: Unit) -> None:
    order = context.order
    if "jamming" in order.options:
        context.stop("not-applicable", "a jamming field lies on a place; clear the Unit and give a Place", "Options")
    count = batch_count(context)
    context.check(check_enchantable(unit.name, unit.design))
    rank = required_rank(unit.design.base_cost, casting.magic_level, context.rules)
    casting = replace(casting, unit=unit.name, rank=rank)
    bookings = _bookings(context, casting, unit.design.base_cost, count)

    quote = context.own_price(price_on(context, casting, unit, count), Priced.ENCHANTMENTS)
    quote = replace(quote, working=(*quote.working, *context.benefits.lasting_working))
    if order.magic_level is not None:
        quote = replace(quote, problems=tuple(replace(problem, column="ML") for problem in quote.problems))
    if casting.then is State.STORED:
        if order.target:
            message = "a stored enchantment's batch is chosen when it is used, so this was ignored"
            context.warn("ignored", message, "Target")
        price = price_on(context, casting, unit).cost.get(ETHER, ZERO)
        castings = [replace(casting, price=price)] * count
    else:
        castings = place_on(context, [casting] * count, unit, [booking.mage for booking in bookings])
    context.accept(context.ruled_price(quote, Account.ENCHANTMENTS))
    begin(context, list(zip(bookings, castings, strict=True)))


def _enchant_place(context: OrderContext, casting: Casting) -> None:
    count = context.count()
    rank = required_rank(_NO_BASE_COST, casting.magic_level, context.rules)
    casting = replace(casting, place=context.order.place, rank=rank, jams=_jammed_categories(context))
    bookings = _bookings(context, casting, _NO_BASE_COST, count)
    ask_if_absent(context, [booking.mage for booking in bookings], place=casting.place, what="the enchantment")
    context.ask("unpriced enchantment", "an enchantment on a place has no printed price; set one for the row")
    quote = context.ruled_price(Quote(), Account.ENCHANTMENTS)
    context.accept(quote)
    if casting.then is State.STORED:
        casting = replace(casting, price=round_up(Fraction(quote.cost.get(ETHER, ZERO)) / count))
    begin(context, [(booking, casting) for booking in bookings])


def _bookings(context: OrderContext, casting: Casting, base_cost: Fraction, count: int) -> list[Booking]:
    def faults(mage: Mage) -> list[Problem]:
        lacking = check_skill(mage.name, mage.magic, casting.magic)
        return [*lacking, *check_rank(mage.rank, base_cost, casting.magic_level, context.rules)]

    context.check_room_for_castings(count)
    mages = qualified(context, faults)
    released = casting.then is State.ACTIVE
    bookings = assign(context, mages, count=count, weeks=spell_weeks(casting.level), major=True, released=released)
    ready = turn_of(max(booking.ends for booking in bookings))
    if casting.year and casting.then is not State.STORED:
        for waste in check_extension(ready, context.rules):
            context.warn(waste.code, waste.cause, waste.column)
    if casting.then is State.DORMANT:
        warn_if_lapsing(context, ready)
    return bookings


def _jammed_categories(context: OrderContext) -> tuple[str, ...]:
    if "jamming" not in context.order.options:
        return ()
    try:
        return parse_categories(context.order.target or "all", context.rules.categories)
    except Unreadable as error:
        context.stop("unreadable", f"a jamming field's Target lists what it jams: {error}", "Target")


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
    named = context.named_batches()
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
            ask_if_absent(context, mages, place=unit.place, what=unit.name)
            return [replace(casting, place=place or unit.place) for casting in castings]

    chosen = _choose_batches(context, unit, castings, near=place or mages[0].place)
    context.rely_on(unit.batches[number] for number in chosen if number)
    placed = []
    for casting, number, mage in zip(castings, chosen, mages, strict=True):
        batch_place = unit.place_of(unit.batches[number]) if number else unit.place
        ask_if_absent(context, [mage], place=batch_place, what=unit.name)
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
    context.ask("summoned being", f"the game does not say whether summoned beings can be enchanted; {facts}")


def _choose_batches(context: OrderContext, unit: Unit, castings: Sequence[Casting], *, near: str) -> list[int]:
    """Return a batch for each casting. If a shortage of batches is waived, some get more than one."""
    count = len(castings)
    carried = loads(context.power, unit)

    def drawbacks(number: int) -> tuple[bool, ...]:
        is_full = carried[number] + castings[0].capabilities > MOST_PER_BATCH
        return is_full, *distance(unit, number, near)

    chosen = context.named_batches() or list(islice(best_first(least_enchanted(context.power, unit), drawbacks), count))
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


_BASE = "[unit.base_cost]*[ml.level]*IF([power.base_per_capability]=1,[capabilities],1)"
_FOR_A_BATCH = f"MAX(0,{_BASE}+[capabilities]*([ml.level]-[unit.advancement]))"
_USUAL_END = f"MIN([ready]+{MONTHS_ACTIVE - 1},[its_m12]+{MONTHS_ACTIVE}*[power.enchantments_cross])"
_LAST_MONTH = f"IF([power.enchantments_last]=1,MAX([its_m12],{_USUAL_END}),IF([option.year],[its_m12],{_USUAL_END}))"
_ESTIMATE = replace(
    CASTS,
    ether=f"IF([has_unit],[count]*{_FOR_A_BATCH}*IF([option.year],[power.enchantment_year],1),NA())",
    factor=Priced.ENCHANTMENTS,
    ends=f"IF(OR([option.store],[option.dormant]),NA(),{_LAST_MONTH})",
    counts_batches=True,
    faults=(
        *CASTS.faults,
        FormCheck("MAX([ml.rank],[unit.rank_to_enchant])>[mage.rank]", "rank too low"),
        FormCheck("[ml.level]>[highest]", "ML too high"),
        FormCheck("[ml.level]<[unit.advancement]", "ML below the unit's level"),
        FormCheck("[unit.is_enchantable]=0", "unit cannot be enchanted"),
        TOO_MANY_CASTINGS,
    ),
)

ENCHANT = Action(
    name="enchant",
    aliases=("enchantment", "enchanting"),
    idiom=Idiom(
        verbs="imbue, ench, buff, ensorcel, ensorcell, infuse, bespell",
        loose_verbs="make, cast, lay, put, place, give, grant, add, apply, weave, work, bless, ward, empower, upgrade",
        idle="for 3 months, 3 months",
        reads={"Quantity": "on, onto, upon"},
        rare=("Place",),
        wants={"Target": Sense.BATCHES, "Unit": Sense.ORDINARY | Sense.ARTIFICED},
        implied=True,
    ),
    carry_out=enchant,
    help="Enchant batches of a unit for three months, or a place at the moderator's price.",
    needs=("Mage", "Magic", ("Unit", "Place")),
    takes=("ML", "Capabilities", "Quantity", "Name", "Vessel", *AIMING),
    options=("year", "dormant", "store", "jamming"),
    column_help={"Target": "The batches to enchant, as in #1-3; for a jamming field, the categories that it jams."},
    example={"Mage": "Ysolde", "Magic": "Movement 2", "Unit": "Pikemen"},
    estimate=_ESTIMATE,
)
