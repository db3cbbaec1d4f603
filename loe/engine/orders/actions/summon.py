"""`summon` calls beings. It is always one casting, whose Quantity is the share of a batch."""

from msgspec.structs import replace

from loe.engine.model.castings import lose_mages, names
from loe.engine.model.holdings import ONE, Form, Mage, State, Unit
from loe.engine.model.parcels import parcels_at_hand
from loe.engine.model.situation import Answer
from loe.engine.orders.action import AIMING, LACKS_MAGIC, MAGE_IS_BUSY, MAGE_IS_GONE, Action, Estimate, FormCheck
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.schedule import assign, begin, new_casting, qualified
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules.amounts import Quote
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.catalogue import Priced
from loe.rules.magic import check_skill
from loe.rules.problems import Problem
from loe.rules.ranks import check_rank, required_rank
from loe.rules.spells import BARGAIN_WEEKS, check_bargain, quote_summoning
from loe.rules.units import Kind


def summon(context: OrderContext) -> None:
    """Begin a summoning, once the moderator has approved any bargain."""
    unit = context.unit()
    being = unit.design
    bargain = "bargain" in context.order.options
    if being.kind is not Kind.SUMMONED:
        context.fault("not-applicable", f"{unit.name} is {being.kind}; only a summoned unit can be summoned", "Unit")
    casting = replace(
        new_casting(context, Form.SUMMONING),
        unit=unit.name,
        share=context.order.quantity or ONE,
        rank=required_rank(being.base_cost, being.advancement, context.rules),
    )
    released = casting.then is State.ACTIVE

    def faults(mage: Mage) -> list[Problem]:
        return [
            *check_skill(mage.name, mage.magic, casting.magic),
            *check_rank(mage.rank, being.base_cost, being.advancement, context.rules),
            *(check_bargain(mage.name, mage.magic) if bargain else ()),
        ]

    context.check_room_for_castings(1)
    quote = quote_summoning(
        casting.level, being, context.rules, share=casting.share, year=casting.year, bargain=bargain
    )
    quote = context.own_price(quote, Priced.SUMMONINGS)
    [booking] = assign(context, qualified(context, faults), count=1, weeks=quote.weeks, major=True, released=released)
    ready = turn_of(booking.ends)
    if casting.year and released and ready == year_end(ready):
        message = f"beings called in {show_turn(ready)} stay to the year's end anyway, so the option year buys nothing"
        context.warn("extension-wasted", message, "Options")
    if bargain:
        _bargain(context, quote, booking.mage, unit)
    else:
        context.accept(quote, makes=unit)
    begin(context, [(booking, casting)])


def _bargain(context: OrderContext, quote: Quote, envoy: Mage, unit: Unit) -> None:
    """Accept the order if the moderator approves. She may rule that it cost the mage her life."""
    context.ask("bargain", f"{envoy.name} ({envoy.rank}) travels to bargain with {unit.name}; it is paid if approved")
    try:
        context.accept(quote, envoy=envoy.name, makes=unit)
    except Halt:
        if any(question.answer is Answer.MAGE_LOST for question in context.questions):
            with parcels_at_hand(context.power):
                gone = lose_mages(context.power, context.turn, [envoy], "dead")
            also = f" Also lost: {names(gone)}." if gone else ""
            context.power.tell(f"{envoy.name} did not return from the bargain.{also}")
        raise


_YEAR = "IF([option.year],[power.summoning_year],1)"
_BEINGS = "[unit.being]*[quantity]"
_ESTIMATE = Estimate(
    ether=f"([level.summoning_ether]+[power.beings_cost_ether]*{_BEINGS})*{_YEAR}",
    pp=f"(1-[power.beings_cost_ether])*{_BEINGS}*{_YEAR}",
    weeks=f"IF([option.bargain],{BARGAIN_WEEKS},[level.summoning_weeks])",
    factor=Priced.SUMMONINGS,
    ready="INT([weeks]/4)",
    ends="IF([option.store],NA(),IF([option.year],[its_m12],[ready]))",
    faults=(
        MAGE_IS_GONE,
        FormCheck(f'[unit.kind]<>"{Kind.SUMMONED}"', "not a summoned unit"),
        LACKS_MAGIC,
        FormCheck("[unit.rank_to_summon]>[mage.rank]", "rank too low"),
        FormCheck("[unit.advancement]>[level]", "being too advanced"),
        FormCheck("[quantity]>1", "more than one batch"),
    ),
    doubts=(FormCheck("[option.bargain]", "? Needs a ruling"), MAGE_IS_BUSY),
)

SUMMON = Action(
    name="summon",
    aliases=("summoning",),
    idiom=Idiom(
        verbs="conjure, conjure up, call up, call forth, summon up, summon forth, evoke, invoke",
        loose_verbs="call, raise, bring, make, cast, bind, create, recruit, get",
        reads={"Repeat": FOR_MONTHS},
        wants={"Unit": Sense.SUMMONED},
        implied=True,
    ),
    carry_out=summon,
    help="Call up to one batch of beings, for a month or to the year's end.",
    needs=("Mage", "Magic", "Unit"),
    example={"Mage": "Ysolde", "Magic": "Creation 2", "Unit": "Hounds"},
    takes=("Quantity", "Name", "Vessel", *AIMING),
    options=("year", "store", "bargain"),
    column_help={"Target": "What it is aimed at."},
    estimate=_ESTIMATE,
)
