"""Orders outside the magic rules, so that the budget is whole: `spend`, `build` and `disband`."""

from fractions import Fraction

from loe.engine.model.batches import show_batches, spare_batches, take_batches, with_batches
from loe.engine.model.castings import names
from loe.engine.model.holdings import ONE, Build, Unit
from loe.engine.model.records import Status
from loe.engine.orders.actions.action import Action
from loe.engine.orders.actions.artifice import draft_for
from loe.engine.orders.actions.enchant import named_batches
from loe.engine.orders.context import OrderContext
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.quote import Account, Quote
from loe.rules.text import plural
from loe.rules.units import Kind


def spend(context: OrderContext) -> None:
    if note := context.row.cells.get("Note"):
        context.summary += f": {note}"
    context.accept(context.stated(Account.SPENDING, context.amount()))


def build(context: OrderContext) -> None:
    unit, batches, due = context.unit(), context.order.quantity or ONE, context.order.delivery or context.turn
    if unit.design.kind in (Kind.ARTIFICED, Kind.SUMMONED):
        action = "artifice" if unit.design.kind is Kind.ARTIFICED else "summon"
        context.fault("not-applicable", f"{unit.name} is {unit.design.kind}; use the {action} order", "Unit")
    context.room_for_batches(unit, batches)
    price = context.stated(Account.UNITS, context.amount(), "the player's own price, for the whole row")
    draft = draft_for(context, unit, batches, Account.UNITS)
    context.accept(Quote(price.charges + draft.charges, price.working + draft.working))
    what = f"{plural(show(batches), 'batch')} of {unit.name}"
    context.warn(
        "stated-price", f"{what} for {show_amounts(price.cost)} is the player's price, not the rules'", "Amount"
    )
    if due > context.turn:
        context.power.builds.append(Build(unit.name, batches, due, origin=context.id, cause=context.cause))
        context.status = Status.STARTED
    else:
        context.power.put(with_batches(unit, batches, context.id))
    context.outcome += f"{what} due in {show_turn(due)}."


def batches_to_part_with(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    count = context.order.quantity or ONE
    shares = spare_batches(context.power, unit, count)
    if sum(shares.values()) < count:
        message = f"{unit.name} has {plural(show(unit.owned), 'batch')}, not {show(count)}; lower the Quantity"
        context.stop("too-few-batches", message, "Quantity")
    return shares


def disband(context: OrderContext) -> None:
    unit, named = context.unit(), named_batches(context)
    if missing := [number for number in named if number not in unit.batches]:
        context.stop(
            "too-few-batches", f"{unit.name} has no batch {missing[0]}; see the Units sheet for its numbers", "Target"
        )
    if named and context.order.quantity not in (None, len(named)):
        context.stop("unreadable", "Target and Quantity disagree on how many batches go; clear one of them", "Target")
    shares = {number: unit.batches[number].share for number in named} or batches_to_part_with(context, unit)
    context.accept()
    context.batches_taken = sum(shares.values(), Fraction(0))
    context.took = take_batches(context.power, context.turn, unit, shares)
    context.outcome += (
        f"{unit.name} {show_batches(shares)} disbanded{f', ending {names(context.took)}' if context.took else ''}."
    )


SPEND = Action("spend", spend, "Pay for anything outside the magic rules; say what in the Note.", ("Amount",))
BUILD = Action(
    "build",
    build,
    "Buy ordinary units at the total price that you state.",
    ("Unit", "Amount", "Delivery"),
    ("Quantity",),
)
DISBAND = Action("disband", disband, "Remove batches of a unit.", ("Unit",), ("Quantity", "Target"))
