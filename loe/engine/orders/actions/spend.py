"""`spend` pays for anything outside the rules, so that the budget is whole."""

from loe.engine.orders.action import COSTS_ITS_AMOUNT, Action
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules.amounts import Account


def spend(context: OrderContext) -> None:
    """Pay the order's Amount."""
    if note := context.row.cells.get("Note"):
        context.summary += f": {note}"
    context.accept(context.stated_price(Account.SPENDING, context.order.amount))


SPEND = Action(
    name="spend",
    aliases=("spending",),
    idiom=Idiom(
        verbs="pay, invest, expend, pay out",
        loose_verbs=(
            "buy, purchase, build, hire, hold, host, put, use, burn, fund, devote, allocate, dedicate, commit, "
            "pour, sink, blow, throw, drop, go, "
            "set aside, lavish, disburse, expenditure, payment, appropriate, budget, donate"
        ),
        reads={"Repeat": FOR_MONTHS, "Note": "on, for, in, into, towards, toward, ->"},
        wants={"Note": Sense.PROSE | Sense.NEW},
        implied=True,
    ),
    carry_out=spend,
    help="Pay for anything outside the magic rules; say what in the Note.",
    needs=("Amount",),
    example={"Amount": "5 PP"},
    estimate=COSTS_ITS_AMOUNT,
)
