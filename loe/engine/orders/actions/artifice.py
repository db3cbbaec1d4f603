"""`artifice` starts a build that is paid by instalments out of the allowance."""

from decimal import Decimal

from loe.engine.model.batches import count_batches
from loe.engine.model.holdings import ONE, Build
from loe.engine.model.places import at_place
from loe.engine.model.records import Status
from loe.engine.orders.action import Action, Estimate, FormCheck, VoidRule
from loe.engine.orders.builds import check_room_for_batches, instalment, payable, quote_draft
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import Idiom, Sense
from loe.rules.amounts import PP, ZERO, Account, PriceInputs, Quote
from loe.rules.calendar import WEEKS_PER_MONTH, show_turn
from loe.rules.catalogue import Priced
from loe.rules.numbers import format_number
from loe.rules.units import Kind, check_artificer


def artifice(context: OrderContext) -> None:
    """Start a build of an artificed design, and pay its first instalment."""
    power = context.power
    unit = context.unit()
    batches = context.order.quantity or ONE
    design = unit.design
    # A power that lists no mages builds by the levels on its Power sheet.
    if power.mages and not power.mage_names():
        message = "artificing needs an artisan, and every mage is dead or a captive; free or recruit one"
        context.fault("mage-unavailable", message)
    if design.kind is not Kind.ARTIFICED:
        instead = "summon" if design.kind is Kind.SUMMONED else "build"
        context.fault("not-applicable", f"{unit.name} is {design.kind}, not artificed; use the {instead} order", "Unit")
    context.check(check_artificer(power.name, power.skill, design, context.rules.categories))
    if design.upkeep_is_incomplete:
        context.warn("upkeep-unknown", f"the capabilities of {unit.name} add upkeep; give its WU, IUU and EU", "Unit")
    check_room_for_batches(context, unit, batches)

    quote = design.quote_artifice(batches, geodes="geodes" in context.order.options)
    quote = context.own_price(quote, Priced.ARTIFICING)
    price = quote.cost.get(PP, ZERO)
    paid = _first_instalment(context, price)
    others = [charge for charge in quote.charges if charge.resource != PP]
    draft = quote_draft(power, unit, batches, Account.ARTIFICING)
    charges = (*others, *instalment(paid, context.rules), *draft.charges)
    working = (*quote.working, *draft.working, f"paid now: {format_number(paid)} of {format_number(price)} PP")
    context.accept(Quote(charges, working, inputs=PriceInputs(batches)), makes=unit)

    power.log.allowance_used += paid
    due = context.turn + quote.weeks // WEEKS_PER_MONTH
    place = context.order.place
    power.builds.append(Build(unit.name, batches, due, price - paid, context.id, context.cause, place))
    context.status = Status.STARTED
    owing = f", once the other {format_number(price - paid)} PP are paid" if price > paid else ""
    context.outcome += f"{count_batches(batches)} of {unit.name} due{at_place(place)} in {show_turn(due)}{owing}."


def _first_instalment(context: OrderContext, price: Decimal) -> Decimal:
    power = context.power
    paid = min(price, payable(power, context.rules))
    if price and not power.allowance:
        context.fault("no-allowance", "no artificing allowance: allot Research in M1 first")
    elif price and not power.allowance_left:
        used_up = f"this month's {format_number(power.allowance)} PP are used up"
        context.fault("no-allowance", f"no artificing allowance: {used_up}; order it next month")
    elif price and not paid:
        way_out = "get some PP, or ask the moderator to turn off the house rule artificing_draws_pp"
        context.cannot_afford(PP, need="a first instalment needs some PP", way_out=way_out)
    return paid


_ESTIMATE = Estimate(
    geodes="IF([option.geodes],[unit.geodes]*[quantity],0)",
    instalments="[unit.pp]*[quantity]",
    factor=Priced.ARTIFICING,
    ready="IF([option.geodes],[unit.months_with_geodes],[unit.months])",
    batches="[quantity]",
    faults=(
        FormCheck(f'[unit.kind]<>"{Kind.ARTIFICED}"', "not an artificed design"),
        FormCheck("[unit.can_be_artificed]=0", "beyond the power's magic"),
    ),
    doubts=(FormCheck("[is_left_owing]", "? Not paid off by M12"),),
)

ARTIFICE = Action(
    name="artifice",
    aliases=("artificing",),
    idiom=Idiom(
        verbs="build, make, craft, construct, forge, produce, create, manufacture, assemble, fabricate, commission",
        loose_verbs=(
            "order, start, begin, work on, queue, buy, recruit, raise, get, add, lay down, shape, carve, "
            "fashion, construction, production"
        ),
        idle="more, no geodes, without geodes",
        wants={"Unit": Sense.ARTIFICED},
        implied=True,
    ),
    carry_out=artifice,
    help="Build batches of an artificed design, paid by instalments.",
    needs=("Unit",),
    example={"Unit": "Golems", "Quantity": "2"},
    takes=("Quantity", "Place"),
    column_help={"Place": "Where the batches arrive."},
    options=("geodes",),
    void=VoidRule(draws_on_allowance=True),
    estimate=_ESTIMATE,
)
