"""`build` buys ordinary units."""

from msgspec.structs import replace

from loe.engine.model.batches import count_batches
from loe.engine.model.holdings import ONE, Build
from loe.engine.model.places import at_place
from loe.engine.model.records import Status
from loe.engine.orders.action import COSTS_ITS_AMOUNT, Action, FormCheck
from loe.engine.orders.builds import check_room_for_batches, deliver_build, quote_draft
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules.amounts import ZERO, Account, PriceInputs, Quote, show_amounts
from loe.rules.calendar import WEEKS_PER_MONTH, show_turn
from loe.rules.catalogue import Priced
from loe.rules.units import Kind


def build(context: OrderContext) -> None:
    """Pay for the batches, which arrive at once or in their Delivery month."""
    power = context.power
    unit = context.unit()
    batches = context.order.quantity or ONE
    place = context.order.place
    if unit.design.kind in (Kind.ARTIFICED, Kind.SUMMONED):
        instead = "artifice" if unit.design.kind is Kind.ARTIFICED else "summon"
        context.fault("not-applicable", f"{unit.name} is {unit.design.kind}; use the {instead} order", "Unit")
    check_room_for_batches(context, unit, batches)
    formula = context.own_price(unit.design.quote_build(batches, context.rules), Priced.UNITS)
    due = _due(context, months=formula.weeks // WEEKS_PER_MONTH)
    price = _price(context, formula)
    draft = quote_draft(power, unit, batches, Account.UNITS)
    is_by_the_batch = price is formula or draft.charges
    inputs = PriceInputs(batches) if is_by_the_batch else PriceInputs()
    context.accept(Quote(price.charges + draft.charges, price.working + draft.working, inputs=inputs), makes=unit)

    work = Build(unit.name, batches, due, origin=context.id, cause=context.cause, place=place)
    if due > context.turn:
        power.builds.append(work)
        context.status = Status.STARTED
    else:
        deliver_build(power, context.situation, work)
    context.outcome += f"{count_batches(batches)} of {unit.name} due{at_place(place)} in {show_turn(due)}."


def _due(context: OrderContext, *, months: int) -> int:
    """Return the month of arrival. `months` is the house rule's time, or 0 if there is none."""
    delivery = context.order.delivery
    soonest = context.turn + months
    if delivery is None and not context.rules.build_months_per_point:
        facts = "neither the order nor the house rule build_months_per_point says when they arrive"
        ruling = context.ask("delivery", facts).ruling
        return max(soonest, ruling.delivery or 0) if ruling else soonest
    if delivery is not None and delivery < soonest:
        message = f"by the house rule these are ready in {show_turn(soonest)}; type that or later, or leave it blank"
        context.fault("not-ready", message, "Delivery")
    return soonest if delivery is None else delivery


def _price(context: OrderContext, formula: Quote) -> Quote:
    """Return the formula's price or the player's own, which needs a ruling if it is less in any resource."""
    if not context.order.amount:
        return formula
    working = "the player's own price, for the whole row"
    stated = context.stated_price(Account.UNITS, context.order.amount, working=working)
    if any(stated.cost.get(resource, ZERO) < amount for resource, amount in formula.cost.items()):
        facts = f"the player states {show_amounts(stated.cost)}, and the formula gives {show_amounts(formula.cost)}"
        context.ask("price", facts)
    return context.ruled_price(stated, Account.UNITS)


_FORMULA = f"[unit.pp]*[quantity]*[power.{Priced.UNITS}]"
_NOBODY_SAYS_WHEN = 'AND(TRIM([@Delivery])="",[power.times_builds]=0)'
_ESTIMATE = replace(
    COSTS_ITS_AMOUNT,
    pp=f'IF(TRIM([@Amount])<>"",{COSTS_ITS_AMOUNT.pp},{_FORMULA})',
    applies_its_factor=True,
    ready="MAX([unit.months_to_build],[delivery]-[month])",
    batches="[quantity]",
    faults=(
        FormCheck(f'OR([unit.kind]="{Kind.ARTIFICED}",[unit.kind]="{Kind.SUMMONED}")', "not an ordinary unit"),
        FormCheck('AND(TRIM([@Delivery])<>"",[delivery]-[month]<[unit.months_to_build])', "Delivery too soon"),
    ),
    doubts=(
        FormCheck(_NOBODY_SAYS_WHEN, "? Needs a ruling"),
        FormCheck(f'AND(TRIM([@Amount])<>"",[amount.PP]<ROUND({_FORMULA},4))', "? Needs a ruling"),
    ),
)

BUILD = Action(
    name="build",
    aliases=("building",),
    idiom=Idiom(
        verbs=(
            "recruit, construct, produce, train, raise, muster, make, manufacture, commission, levy, hire, enlist, "
            "buy, purchase, lay down, conscript, assemble"
        ),
        loose_verbs=(
            "increase, expand, order, start, begin, queue, get, add, create, draft, field, launch, spend, pay, "
            "need, gimme, roll out, form, "
            "equip, construction, recruitment, production, procure, procurement"
        ),
        idle="more",
        reads={"Repeat": FOR_MONTHS, "Amount": "for", "Delivery": "in"},
        wants={"Unit": Sense.ORDINARY},
        implied=True,
    ),
    carry_out=build,
    help="Buy ordinary units at the formula's price, or at a total Amount that you state.",
    needs=("Unit",),
    phrases={"Amount": ("for {}",)},
    example={"Unit": "Pikemen", "Quantity": "2", "Delivery": "M6"},
    takes=("Quantity", "Amount", "Delivery", "Place"),
    column_help={
        "Amount": "Your own total price. Blank is the formula's; less needs a ruling.",
        "Delivery": "The month in which they arrive. If blank, a house rule or the moderator says.",
        "Place": "Where the batches arrive.",
    },
    estimate=_ESTIMATE,
)
