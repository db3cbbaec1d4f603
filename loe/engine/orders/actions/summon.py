"""`summon`: always one casting, whose Quantity is the share of a batch."""

from msgspec.structs import replace

from loe.engine.model.holdings import ONE, Form, Mage, State
from loe.engine.orders.actions.action import AIMING, Action
from loe.engine.orders.actions.preparing import begin, draft
from loe.engine.orders.context import OrderContext
from loe.engine.orders.scheduling import assign, qualified
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.magic import check_skill
from loe.rules.preparation import check_bargain
from loe.rules.problems import Problem
from loe.rules.requirements import check_rank, required_rank
from loe.rules.summonings import quote_summoning
from loe.rules.units import Kind


def summon(context: OrderContext) -> None:
    unit, bargain = context.unit(), "bargain" in context.order.options
    being = unit.design
    if being.kind is not Kind.SUMMONED:
        context.fault("not-applicable", f"{unit.name} is {being.kind}; only a summoned unit can be summoned", "Unit")
    rank = required_rank(being.base_cost, being.advancement, context.rules)
    casting = replace(draft(context, Form.SUMMONING), unit=unit.name, share=context.order.quantity or ONE, rank=rank)

    def faults(mage: Mage) -> list[Problem]:
        return [
            *check_skill(mage.name, mage.magic, casting.magic),
            *check_rank(mage.rank, being.base_cost, being.advancement, context.rules),
            *(check_bargain(mage.name, mage.magic) if bargain else ()),
        ]

    context.room_for(1)
    quote = quote_summoning(
        casting.level, being, context.rules, share=casting.share, year=casting.year, bargain=bargain
    )
    [booking] = assign(
        context, qualified(context, faults), 1, quote.weeks, major=True, released=casting.then is State.ACTIVE
    )
    ready = turn_of(booking.ends)
    if casting.year and casting.then is State.ACTIVE and ready == year_end(ready):
        message = f"beings called in {show_turn(ready)} stay to the year's end anyway, so the option year buys nothing"
        context.warn("extension-wasted", message, "Options")
    if bargain:
        context.envoy = booking.mage.name
        context.ask(
            "bargain",
            f"{context.envoy} ({booking.mage.rank}) travels to bargain with {unit.name}; it is paid if approved",
        )
    context.accept(quote)
    begin(context, [(booking, casting)])


SUMMON = Action(
    "summon",
    summon,
    "Call up to one batch of beings, for a month or to the year's end.",
    ("Mage", "Magic", "Unit"),
    ("Quantity", "Name", "Vessel", *AIMING),
    ("year", "store", "bargain"),
)
