"""`enchant` makes one casting for each batch of a unit, or one for a place."""

from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.orders.action import AIMING, Action
from loe.engine.orders.context import OrderContext
from loe.engine.orders.enchantment_slots import batch_count, place_on, price_on, warn_if_lapsing
from loe.engine.orders.estimate import (
    CASTINGS_READY,
    LACKS_MAGIC,
    MAGE_IS_BUSY,
    MAGE_IS_GONE,
    TOO_MANY_CASTINGS,
    Estimate,
    FormCheck,
)
from loe.engine.orders.gate import accept, check_room_for_castings
from loe.engine.orders.lookups import casting_count, find_unit
from loe.engine.orders.preparation import begin, new_casting, own_price
from loe.engine.orders.rulings import ask, ruled_price
from loe.engine.orders.schedule import Booking, assign, qualified, warn_if_apart
from loe.engine.orders.speech import Idiom, Sense
from loe.engine.orders.void_rule import Supply, VoidRule
from loe.rules.amounts import ETHER, ZERO
from loe.rules.calendar import turn_of
from loe.rules.effects.cost_factor import Priced
from loe.rules.effects.lasting_enchantments import lasting_working, makes_enchantments_last
from loe.rules.enchantments import MONTHS_ACTIVE, check_enchantable, check_extension
from loe.rules.magic import check_skill, parse_categories
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Account, Quote
from loe.rules.ranks import check_rank, required_rank
from loe.rules.spells import spell_weeks

_NO_BASE_COST = Fraction(0)


def enchant(context: OrderContext) -> None:
    """Begin enchantments on the order's Unit or, with none, on its Place."""
    order = context.order
    highest = Fraction(max(order.magic.values()))
    magic_level = highest if order.magic_level is None else order.magic_level
    if magic_level > highest:
        message = (
            f"ML {format_number(magic_level)} is above the magic's highest level, {highest}; lower it or leave it blank"
        )
        context.fault("ml-too-high", message, "ML")
    casting = new_casting(context, Form.ENCHANTMENT)
    casting = replace(casting, magic_level=magic_level, capabilities=order.capabilities, target="")
    if lasting := makes_enchantments_last(context.benefits):
        context.rely_on([lasting])
        casting = replace(casting, year=False)
    if order.unit:
        _enchant_unit(context, casting, find_unit(context))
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

    quote = own_price(context, price_on(context, casting, unit, count), Priced.ENCHANTMENTS)
    quote = replace(quote, working=(*quote.working, *lasting_working(context.benefits)))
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
    accept(context, ruled_price(context, quote, Account.ENCHANTMENTS))
    begin(context, list(zip(bookings, castings, strict=True)))


def _enchant_place(context: OrderContext, casting: Casting) -> None:
    count = casting_count(context)
    rank = required_rank(_NO_BASE_COST, casting.magic_level, context.rules)
    casting = replace(casting, place=context.order.place, rank=rank, jams=_jammed_categories(context))
    bookings = _bookings(context, casting, _NO_BASE_COST, count)
    warn_if_apart(context, [booking.mage for booking in bookings], place=casting.place, what="the enchantment")
    ask(context, "unpriced enchantment", "an enchantment on a place has no printed price; set one for the row")
    quote = ruled_price(context, Quote(), Account.ENCHANTMENTS)
    accept(context, quote)
    if casting.then is State.STORED:
        casting = replace(casting, price=round_up(Fraction(quote.cost.get(ETHER, ZERO)) / count))
    begin(context, [(booking, casting) for booking in bookings])


def _bookings(context: OrderContext, casting: Casting, base_cost: Fraction, count: int) -> list[Booking]:
    def faults(mage: Mage) -> list[Problem]:
        return [
            *check_skill(mage.name, mage.magic, casting.magic),
            *check_rank(mage.rank, base_cost, casting.magic_level, context.rules),
        ]

    check_room_for_castings(context, count)
    bookings = assign(
        context,
        qualified(context, faults),
        count=count,
        weeks=spell_weeks(casting.level),
        major=True,
        released=casting.then is State.ACTIVE,
    )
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


_BASE = "[unit.base_cost]*[ml.level]*IF([power.base_per_capability]=1,[capabilities],1)"
_FOR_A_BATCH = f"MAX(0,{_BASE}+[capabilities]*([ml.level]-[unit.advancement]))"
_USUAL_END = f"MIN([ready]+{MONTHS_ACTIVE - 1},[its_m12]+{MONTHS_ACTIVE}*[power.enchantments_cross])"
_LAST_MONTH = f"IF([power.enchantments_last]=1,MAX([its_m12],{_USUAL_END}),IF([option.year],[its_m12],{_USUAL_END}))"
_ESTIMATE = Estimate(
    ether=f"IF([has_unit],[count]*{_FOR_A_BATCH}*IF([option.year],[power.enchantment_year],1),NA())",
    factor=Priced.ENCHANTMENTS,
    weeks="[level.weeks]",
    ready=CASTINGS_READY,
    ends=f"IF(OR([option.store],[option.dormant]),NA(),{_LAST_MONTH})",
    counts_batches=True,
    faults=(
        MAGE_IS_GONE,
        LACKS_MAGIC,
        FormCheck("MAX([ml.rank],[unit.rank_to_enchant])>[mage.rank]", "rank too low"),
        FormCheck("[ml.level]>[highest]", "ML too high"),
        FormCheck("[ml.level]<[unit.advancement]", "ML below the unit's level"),
        FormCheck("[unit.is_enchantable]=0", "unit cannot be enchanted"),
        TOO_MANY_CASTINGS,
    ),
    doubts=(MAGE_IS_BUSY,),
)

ENCHANT = Action(
    name="enchant",
    aliases=("enchantment", "enchanting"),
    idiom=Idiom(
        verbs="imbue, ench, buff, ensorcel, ensorcell, infuse, bespell",
        loose_verbs="make, cast, lay, put, place, give, grant, add, apply, weave, work, bless, ward, empower, upgrade",
        idle="for 3 months, 3 months",
        wants={"Target": Sense.BATCHES},
        implied=True,
    ),
    carry_out=enchant,
    help="Enchant batches of a unit for three months, or a place at the moderator's price.",
    needs=("Mage", "Magic", ("Unit", "Place")),
    takes=("ML", "Capabilities", "Quantity", "Name", "Vessel", *AIMING),
    options=("year", "dormant", "store", "jamming"),
    column_help={"Target": "The batches to enchant, as in #1-3; for a jamming field, the categories that it jams."},
    void=VoidRule(draws_on=Supply.BATCHES),
    example={"Mage": "Ysolde", "Magic": "Movement 2", "Unit": "Pikemen"},
    estimate=_ESTIMATE,
)
