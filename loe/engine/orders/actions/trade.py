"""`trade` sets an offer aside. It is exchanged at the closing if the other power orders its mirror."""

from msgspec.structs import replace

from loe.engine.orders.action import COSTS_ITS_AMOUNT, Action, FormCheck, Trait
from loe.engine.orders.actions.give import set_aside
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules.amounts import Account
from loe.rules.text import name_key


def trade(context: OrderContext) -> None:
    """Set the offer aside, with what it asks in return."""
    target = context.order.target
    set_aside(context, Account.TRADES, wanted={name_key(name): count for name, count in context.order.wanted.items()})
    context.outcome += f"Set aside: exchanged at the month's end if {target} orders the same trade, else returned."


TRADE = Action(
    name="trade",
    idiom=Idiom(
        verbs="swap, exchange, change, sell, barter, offer, give, send, pay, transfer",
        loose_verbs="buy, purchase, deal, propose, hand, ship, deliver, accept, get, receive",
        idle="stored",
        reads={
            "Repeat": FOR_MONTHS,
            "Amount": "out:, give, i give, we give, give:, offer:, {} out",
            "For": "buy, buys, purchase, {} from, we get, i get, we receive, in:, get:, "
            "{} in, ask, ask {} in return, receive:, get, receive, for their, against their",
        },
        wants={"Name": Sense.STORED | Sense.IN_VESSEL, "Target": Sense.POWER},
        implied=True,
    ),
    carry_out=trade,
    help=(
        "Offer resources, castings or batches for what you list in For. The other power must order the mirror of it."
    ),
    needs=("Target", ("Amount", "Name", "Unit"), "For"),
    example={"Amount": "8 Ether", "Target": "Oshkai", "For": "3 Geodes"},
    takes=("Quantity", "Place"),
    column_help={"Target": "The power to trade with.", "Place": "Where the batches are handed over."},
    traits=frozenset({Trait.TARGETS_A_POWER}),
    estimate=replace(COSTS_ITS_AMOUNT, doubts=(FormCheck("TRUE", "? Counted as paid, with no return"),)),
)
