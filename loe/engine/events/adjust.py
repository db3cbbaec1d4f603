"""`add` and `remove`: a power's balances are corrected."""

from loe.engine.events.context import EventContext, Fault
from loe.engine.events.event import Event
from loe.rules.amounts import Amounts, parse_amounts, show_amounts
from loe.rules.quote import Account
from loe.rules.text import fold, unknown


def add(context: EventContext) -> str:
    amounts = _read_amounts(context)
    return _correct(context, amounts, f"The moderator added {show_amounts(amounts)}")


def remove(context: EventContext) -> str:
    amounts = _read_amounts(context)
    taken = {name: -amount for name, amount in amounts.items()}
    return _correct(context, taken, f"The moderator removed {show_amounts(amounts)}")


def _read_amounts(context: EventContext) -> Amounts:
    resources = context.power.resources
    amounts = context.figure(parse_amounts)
    for name in amounts:
        if fold(name) not in resources:
            message = unknown("resource", name, (resource.name for resource in resources.values()))
            context.cells.fault("Detail", f"{message} (import --update adds a new one)")
    if context.cells.problems:
        raise Fault
    return amounts


def _correct(context: EventContext, change: Amounts, memo: str) -> str:
    context.power.receive(context.turn, Account.CORRECTIONS, change, memo, cause=context.cells.text("Reason"))
    return memo


ADD = Event(name="add", handler=add, help="Resources are added.", detail="5 Ether, 2 Geodes")
REMOVE = Event(name="remove", handler=remove, help="Resources are removed.", detail="5 Ether, 2 Geodes")
