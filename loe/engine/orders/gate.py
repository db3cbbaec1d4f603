"""The one gate that every order passes.

A handler looks things up and notes every fault, calls `accept`, and only then changes the power. That is why a refused
order changes nothing.
"""

from loe.engine.model.questions import Answer
from loe.engine.model.records import Status
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.payment import check_funds, pay
from loe.engine.orders.rulings import apply_waiver, hear_rulings
from loe.rules.quote import Quote

FREE = Quote()


def accept(context: OrderContext, quote: Quote = FREE, *, envoy: str = "") -> None:
    """Pays the price; or halts, with nothing changed, if there is a fault, a question or too little to pay with.

    The `envoy` is the mage whom a ruling of "mage lost" would mean.
    """
    context.check(quote.problems)
    apply_waiver(context)
    check_funds(context, quote)
    if context.problems:
        context.questions = [
            question for question in context.questions if question.topic == "refusal" or question.answer is Answer.PRICE
        ]
        raise Halt
    hear_rulings(context, quote, envoy=envoy)
    context.status = Status.DONE
    pay(context, quote)
