"""The orders that raise and end batches: `build`, `artifice` with the `allot` that pays for it, and `disband`."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import (
    check_fineness,
    count_batches,
    deliver_build,
    instalment,
    pay_instalments,
    payable,
    show_batches,
    spare_batches,
    take_batches,
)
from loe.engine.model.castings import names
from loe.engine.model.holdings import ONE, Batch, Build, Unit
from loe.engine.model.places import at_place
from loe.engine.model.power import Power
from loe.engine.model.records import Status
from loe.engine.orders.action import Action, Supply, VoidContext, VoidRule
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import COSTS_ITS_AMOUNT, COSTS_NOTHING, Estimate, FormCheck
from loe.engine.orders.gate import accept, ask, cannot_afford, own_price, ruled_price, stated_price
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules import limits
from loe.rules.amounts import DRAFT, PP, RESEARCH, ZERO, show_amounts
from loe.rules.calendar import WEEKS_PER_MONTH, month_of, show_turn
from loe.rules.catalogue import Priced
from loe.rules.numbers import format_number, round_up
from loe.rules.quote import Account, Posting, PriceInputs, Quote
from loe.rules.units import Kind, check_artificer, quote_artifice, quote_build, upkeep_is_incomplete


def build(context: OrderContext) -> None:
    """Pay for the batches, which arrive at once or in their Delivery month."""
    power = context.power
    unit = context.unit()
    batches = context.order.quantity or ONE
    place = context.order.place
    if unit.design.kind in (Kind.ARTIFICED, Kind.SUMMONED):
        instead = "artifice" if unit.design.kind is Kind.ARTIFICED else "summon"
        context.fault("not-applicable", f"{unit.name} is {unit.design.kind}; use the {instead} order", "Unit")
    _check_room_for_batches(context, unit, batches)
    formula = own_price(context, quote_build(unit.design, batches, context.rules), Priced.UNITS)
    due = _due(context, months=formula.weeks // WEEKS_PER_MONTH)
    price = _build_price(context, formula)
    draft = _quote_draft(power, unit, batches, Account.UNITS)
    is_by_the_batch = price is formula or draft.charges
    inputs = PriceInputs(batches) if is_by_the_batch else PriceInputs()
    accept(context, Quote(price.charges + draft.charges, price.working + draft.working, inputs=inputs), makes=unit)

    work = Build(unit.name, batches, due, origin=context.id, cause=context.cause, place=place)
    if due > context.turn:
        power.builds.append(work)
        context.status = Status.STARTED
    else:
        deliver_build(power, context.situation, work)
    context.outcome += f"{count_batches(batches)} of {unit.name} due{at_place(place)} in {show_turn(due)}."


def _check_room_for_batches(context: OrderContext, unit: Unit, count: Fraction) -> None:
    """Stop the order if that many more batches would pass the unit's limit."""
    with context.reading("Quantity", "over-limit"):
        check_fineness(count)
    coming = sum(math.ceil(build.batches) for build in context.power.builds if build.unit == unit.name)
    if len(unit.batches) + coming + count > limits.BATCHES:
        message = f"a unit has at most {limits.BATCHES:,} batches, counting those being built; order fewer"
        context.stop("over-limit", message, "Quantity")


def _quote_draft(power: Power, unit: Unit, batches: Fraction, account: Account) -> Quote:
    """Return the Draft that the batches take: none, unless the power's budget has a row for it."""
    if not unit.design.draft or not power.is_charged_in(DRAFT):
        return Quote()
    draft = round_up(unit.design.draft * batches)
    working = f"{format_number(unit.design.draft)} Draft × {count_batches(batches)} = {format_number(draft)} Draft"
    return Quote(charges=(Posting(account, DRAFT, draft),), working=(working,))


def _due(context: OrderContext, *, months: int) -> int:
    """Return the month of arrival. `months` is the house rule's time, or 0 if there is none."""
    delivery = context.order.delivery
    soonest = context.turn + months
    if delivery is None and not context.rules.build_months_per_point:
        facts = "neither the order nor the house rule build_months_per_point says when they arrive"
        ruling = ask(context, "delivery", facts).ruling
        return max(soonest, ruling.delivery or 0) if ruling else soonest
    if delivery is not None and delivery < soonest:
        message = f"by the house rule these are ready in {show_turn(soonest)}; type that or later, or leave it blank"
        context.fault("not-ready", message, "Delivery")
    return soonest if delivery is None else delivery


def _build_price(context: OrderContext, formula: Quote) -> Quote:
    """Return the formula's price or the player's own, which needs a ruling if it is less in any resource."""
    if not context.order.amount:
        return formula
    working = "the player's own price, for the whole row"
    stated = stated_price(context, Account.UNITS, context.order.amount, working=working)
    if any(stated.cost.get(resource, ZERO) < amount for resource, amount in formula.cost.items()):
        facts = f"the player states {show_amounts(stated.cost)}, and the formula gives {show_amounts(formula.cost)}"
        ask(context, "price", facts)
    return ruled_price(context, stated, Account.UNITS)


_FORMULA = f"[unit.pp]*[quantity]*[power.{Priced.UNITS}]"
_NOBODY_SAYS_WHEN = 'AND(TRIM([@Delivery])="",[power.times_builds]=0)'
_BUILD_ESTIMATE = replace(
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
            "increase, expand, order, start, begin, queue, get, add, create, draft, field, launch, spend, pay, need, "
            "gimme, roll out, form, equip, construction, recruitment, production, procure, procurement"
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
    void=VoidRule(supplies=Supply.BATCHES),
    estimate=_BUILD_ESTIMATE,
)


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
    if upkeep_is_incomplete(design):
        context.warn("upkeep-unknown", f"the capabilities of {unit.name} add upkeep; give its WU, IUU and EU", "Unit")
    _check_room_for_batches(context, unit, batches)

    quote = quote_artifice(design, batches, geodes="geodes" in context.order.options)
    quote = own_price(context, quote, Priced.ARTIFICING)
    price = quote.cost.get(PP, ZERO)
    paid = _first_instalment(context, price)
    others = [charge for charge in quote.charges if charge.resource != PP]
    draft = _quote_draft(power, unit, batches, Account.ARTIFICING)
    charges = (*others, *instalment(paid, context.rules), *draft.charges)
    working = (*quote.working, *draft.working, f"paid now: {format_number(paid)} of {format_number(price)} PP")
    accept(context, Quote(charges, working, inputs=PriceInputs(batches)), makes=unit)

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
        cannot_afford(context, PP, need="a first instalment needs some PP", way_out=way_out)
    return paid


_ARTIFICE_ESTIMATE = Estimate(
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
    void=VoidRule(supplies=Supply.BATCHES, draws_on=Supply.ALLOWANCE),
    estimate=_ARTIFICE_ESTIMATE,
)


def allot(context: OrderContext) -> None:
    """Raise the allowance, and pay from it at once what builds still owe."""
    price = stated_price(context, Account.ARTIFICING, context.order.amount)
    if list(price.cost) != [RESEARCH]:
        context.stop("not-applicable", "only Research can be allotted to artificing; type, say, 10 Research", "Amount")
    if month_of(context.turn) != 1:
        message = "Research is allotted in M1 only; wait for it, or ask the moderator to waive this"
        context.fault("not-month-one", message)
    accept(context, price)

    context.power.allowance += price.cost[RESEARCH]
    context.outcome += f"The allowance is {format_number(context.power.allowance)} PP a month until the year's end."
    pay_instalments(context.power, context.situation)


def _lower_allowance(void: VoidContext) -> Iterator[str]:
    if void.same_year:
        void.owner.allowance = max(ZERO, void.owner.allowance - void.result.cost[RESEARCH])
        yield f"the allowance lowered to {format_number(void.owner.allowance)}"


_ALLOT_ESTIMATE = Estimate(
    allowance="[amount.Research]",
    faults=(FormCheck("[amount]<>[amount.Research]", "only Research"), FormCheck("MOD([month],12)>0", "only in M1")),
)

ALLOT = Action(
    name="allot",
    aliases=("allotment", "allocate"),
    idiom=Idiom(
        verbs="artificing, artifice, assign, devote, dedicate, commit, earmark, allowance, set aside",
        loose_verbs=(
            "spend, put, invest, pay, give, use, sink, pour, go, convert, direct, move, send, set, fund, budget"
        ),
        idle="artificing, artificers, to, on, in, into, for, toward, towards, as, for the year, this year",
        wants={"Amount": Sense.RESEARCH},
    ),
    carry_out=allot,
    help="In M1, spend Research for a monthly artificing allowance of PP.",
    needs=("Amount",),
    example={"Amount": "4 Research"},
    void=VoidRule(undo=_lower_allowance, supplies=Supply.ALLOWANCE),
    estimate=_ALLOT_ESTIMATE,
)


def disband(context: OrderContext) -> None:
    """Remove the batches named in Target, or else the Quantity that can best be spared."""
    unit = context.unit()
    shares = _named_shares(context, unit) or batches_to_part_with(context, unit)
    accept(context)

    context.batches_taken = sum(shares.values(), Fraction(0))
    context.took_batches = parts_of(unit, shares)
    context.took = take_batches(context.power, context.turn, unit, shares)
    ending = f", ending {names(context.took)}" if context.took else ""
    context.outcome += f"{unit.name} {show_batches(shares)} disbanded{ending}."


def _named_shares(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    named = context.named_batches()
    for number in named:
        if number not in unit.batches:
            message = f"{unit.name} has no batch {number}; see the Units sheet for its numbers"
            context.stop("too-few-batches", message, "Target")
    if named and context.order.quantity not in (None, len(named)):
        context.stop("unreadable", "Target and Quantity disagree on how many batches go; clear one of them", "Target")
    return {number: unit.batches[number].share for number in named}


def batches_to_part_with(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    """Choose the order's Quantity of batches, as shares by number; or stop it if there are too few."""
    count = context.order.quantity or ONE
    if count.denominator != 1 and count != unit.owned:
        with context.reading("Quantity", "over-limit"):
            check_fineness(count)
    shares = spare_batches(context.power, unit, count, near=context.order.place)
    if sum(shares.values()) < count:
        message = f"{unit.name} has {count_batches(unit.owned)}, not {format_number(count)}; lower the Quantity"
        context.stop("too-few-batches", message, "Quantity")
    return shares


def parts_of(unit: Unit, shares: dict[int, Fraction]) -> dict[int, Batch]:
    """Return those shares of the unit's batches, as batches of their own."""
    return {number: replace(unit.batches[number], share=share) for number, share in shares.items()}


DISBAND = Action(
    name="disband",
    idiom=Idiom(
        verbs=(
            "dismiss, scrap, retire, demobilize, demobilise, decommission, scuttle, stand down, dissolve, "
            "discharge, dismantle, get rid of, muster out"
        ),
        loose_verbs=(
            "kill, reduce, cull, shrink, downsize, sell off, remove, delete, drop, cut, destroy, fire, sack, release, "
            "break up, send home, mothball, lay off, let go, axe, disb, disbandment, demobilization, demobilisation"
        ),
        reads={"Place": "from"},
        wants={"Target": Sense.BATCHES},
    ),
    carry_out=disband,
    help="Remove batches of a unit.",
    needs=("Unit",),
    example={"Unit": "Pikemen", "Quantity": "1"},
    takes=("Quantity", "Target", "Place"),
    column_help={"Target": "The batches to remove, as in #1-3.", "Place": "The batches there go first."},
    void=VoidRule(uses_up=True, draws_on=Supply.BATCHES),
    estimate=replace(COSTS_NOTHING, batches='-IF([@Target]="",[quantity],[count])', counts_batches=True),
)
