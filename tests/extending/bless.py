"""`bless`: the new action's one file. The test copies it into a copy of the package."""

from decimal import Decimal

from loe.engine.orders.action import Action
from loe.engine.orders.context import OrderContext
from loe.rules.amounts import ETHER, Account, Posting, Quote

PRICE = Quote(charges=(Posting(Account.SPELLS, ETHER, Decimal(7)),), working=("a blessing = 7 Ether",))


def bless(context: OrderContext) -> None:
    mage = context.mages()[0]
    context.accept(PRICE)
    context.outcome += f"{mage.name} is blessed by {context.order.deity}."


BLESS = Action(name="bless", carry_out=bless, help="Ask a deity's blessing.", needs=("Mage", "Deity"))
