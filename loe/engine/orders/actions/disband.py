"""`disband` removes batches, and ends the enchantments on them."""

from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import check_fineness, count_batches, show_batches, spare_batches, take_batches
from loe.engine.model.castings import names
from loe.engine.model.holdings import ONE, Batch, Unit
from loe.engine.orders.action import COSTS_NOTHING, Action, VoidRule
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import Idiom, Sense
from loe.rules.numbers import format_number


def disband(context: OrderContext) -> None:
    """Remove the batches named in Target, or else the Quantity that can best be spared."""
    unit = context.unit()
    shares = _named_shares(context, unit) or batches_to_part_with(context, unit)
    context.accept()

    context.batches_taken = sum(shares.values(), Fraction(0))
    context.took_batches = parts_of(unit, shares)
    context.took = take_batches(context.power, context.turn, unit, shares)
    ending = f", ending {names(context.took)}" if context.took else ""
    context.outcome += f"{unit.name} {show_batches(shares)} disbanded{ending}."


def _named_shares(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    named = context.named_batches()
    for number in named:
        if number not in unit.batches:
            message = f"{unit.name} has no batch {number}; see the Units sheet for its numbers"
            context.stop("too-few-batches", message, "Target")
    if named and context.order.quantity not in (None, len(named)):
        context.stop("unreadable", "Target and Quantity disagree on how many batches go; clear one of them", "Target")
    return {number: unit.batches[number].share for number in named}


def batches_to_part_with(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    """Choose the order's Quantity of batches, as shares by number; or stop it if there are too few."""
    count = context.order.quantity or ONE
    if count.denominator != 1 and count != unit.owned:
        with context.reading("Quantity", "over-limit"):
            check_fineness(count)
    shares = spare_batches(context.power, unit, count, near=context.order.place)
    if sum(shares.values()) < count:
        message = f"{unit.name} has {count_batches(unit.owned)}, not {format_number(count)}; lower the Quantity"
        context.stop("too-few-batches", message, "Quantity")
    return shares


def parts_of(unit: Unit, shares: dict[int, Fraction]) -> dict[int, Batch]:
    """Return those shares of the unit's batches, as batches of their own."""
    return {number: replace(unit.batches[number], share=share) for number, share in shares.items()}


DISBAND = Action(
    name="disband",
    idiom=Idiom(
        verbs=(
            "dismiss, scrap, retire, demobilize, demobilise, decommission, scuttle, stand down, dissolve, "
            "discharge, dismantle, get rid of, muster out"
        ),
        loose_verbs=(
            "kill, reduce, cull, shrink, downsize, sell off, remove, delete, drop, cut, destroy, fire, sack, "
            "release, break up, send home, mothball, lay off, "
            "let go, axe, disb, disbandment, demobilization, demobilisation"
        ),
        reads={"Place": "from"},
        wants={"Target": Sense.BATCHES},
    ),
    carry_out=disband,
    help="Remove batches of a unit.",
    needs=("Unit",),
    example={"Unit": "Pikemen", "Quantity": "1"},
    takes=("Quantity", "Target", "Place"),
    column_help={"Target": "The batches to remove, as in #1-3.", "Place": "The batches there go first."},
    void=VoidRule(uses_up=True),
    estimate=replace(COSTS_NOTHING, batches='-IF([@Target]="",[quantity],[count])', counts_batches=True),
)
