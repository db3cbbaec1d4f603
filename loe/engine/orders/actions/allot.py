"""`allot` turns Research into the year's monthly allowance for artificing."""

from collections.abc import Iterator

from loe.engine.orders.action import Action, Estimate, FormCheck, VoidContext, VoidRule
from loe.engine.orders.builds import pay_instalments
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import Idiom, Sense
from loe.rules.amounts import RESEARCH, ZERO, Account
from loe.rules.calendar import month_of
from loe.rules.numbers import format_number


def allot(context: OrderContext) -> None:
    """Raise the allowance, and pay from it at once what builds still owe."""
    price = context.stated_price(Account.ARTIFICING, context.order.amount)
    if list(price.cost) != [RESEARCH]:
        context.stop("not-applicable", "only Research can be allotted to artificing; type, say, 10 Research", "Amount")
    if month_of(context.turn) != 1:
        message = "Research is allotted in M1 only; wait for it, or ask the moderator to waive this"
        context.fault("not-month-one", message)
    context.accept(price)

    context.power.allowance += price.cost[RESEARCH]
    context.outcome += f"The allowance is {format_number(context.power.allowance)} PP a month until the year's end."
    pay_instalments(context.power, context.situation)


def _lower_allowance(void: VoidContext) -> Iterator[str]:
    if void.same_year:
        void.owner.allowance = max(ZERO, void.owner.allowance - void.result.cost[RESEARCH])
        yield f"the allowance lowered to {format_number(void.owner.allowance)}"


_ESTIMATE = Estimate(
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
    void=VoidRule(undo=_lower_allowance, gives_allowance=True),
    estimate=_ESTIMATE,
)
