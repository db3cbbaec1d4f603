"""The prices that somebody typed, and whether a power can pay a price."""

from loe.engine.model.records import EntryKind
from loe.engine.orders.context import OrderContext
from loe.rules.amounts import Amounts, show_amounts, total
from loe.rules.numbers import format_number
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import name_key, unknown


def _in_budget_spelling(context: OrderContext, amounts: Amounts) -> Amounts:
    """Return the amounts under the budget's own names, or stop the order if it has no row for one."""
    resources = context.power.resources
    for name in amounts:
        if name_key(name) not in resources:
            known = (resource.name for resource in resources.values())
            context.stop("unreadable", unknown("resource", name, known), "Amount")
    return total((resources[name_key(name)].name, amount) for name, amount in amounts.items())


def stated_amount(context: OrderContext) -> Amounts:
    """Return the order's Amount, in resources that the power's budget has."""
    return _in_budget_spelling(context, context.order.amount)


def stated_price(context: OrderContext, account: Account, amounts: Amounts, *, working: str = "") -> Quote:
    """Return a quote for a price that a player or the moderator typed."""
    charges = tuple(Posting(account, name, amount) for name, amount in _in_budget_spelling(context, amounts).items())
    return Quote(charges, working=(f"{working}: {show_amounts(amounts)}",) if working else ())


def check_funds(context: OrderContext, quote: Quote) -> None:
    """Note a fault for each resource of which the power has too little."""
    for resource, price in quote.cost.items():
        lacking = price - context.power.balance(resource)
        if lacking > 0:
            cannot_afford(context, resource, need=f"it costs {show_amounts({resource: price})}")
            context.power.trace.shortfalls.setdefault(context.id, {})[resource] = lacking


def cannot_afford(
    context: OrderContext, resource: str, *, need: str, way_out: str = "spend less above it, or order it later"
) -> None:
    """Note that the power has too little of the resource, with its balance and a way out."""
    held = context.power.balance(resource)
    arrears = " (in arrears)" if held < 0 else ""
    message = f"{need} and the balance at this row is {format_number(held)}{arrears}; {way_out}"
    context.fault("cannot-afford", message, "Amount" if context.order.amount else "Action")


def pay(context: OrderContext, quote: Quote) -> None:
    """Post the order's price to the power's books."""
    context.paid = quote
    context.power.pay(
        context.turn,
        quote.charges,
        memo=context.summary,
        cause=context.cause,
        working="; ".join(quote.working),
        order=context.id,
        kind=EntryKind.PAYMENT,
        inputs=quote.inputs,
    )
