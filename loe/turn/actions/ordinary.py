"""Orders outside the magic rules, so that the budget is whole: `spend`, `build` and `disband`."""

from fractions import Fraction

from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.quote import Account, Quote
from loe.rules.text import plural
from loe.rules.units import Kind
from loe.turn.actions.action import Action
from loe.turn.actions.artifice import draft_for
from loe.turn.actions.enchant import named_batches
from loe.turn.batches import show_batches, spare_batches, take_batches, with_batches
from loe.turn.castings import names
from loe.turn.holdings import ONE, Build, Unit
from loe.turn.job import Job
from loe.turn.records import Status


def spend(job: Job) -> None:
    if note := job.row.cells.get("Note"):
        job.summary += f": {note}"
    job.accept(job.stated(Account.SPENDING, job.amount()))


def build(job: Job) -> None:
    unit, batches, due = job.unit(), job.order.quantity or ONE, job.order.delivery or job.turn
    if unit.design.kind in (Kind.ARTIFICED, Kind.SUMMONED):
        action = "artifice" if unit.design.kind is Kind.ARTIFICED else "summon"
        job.fault("not-applicable", f"{unit.name} is {unit.design.kind}; use the {action} order", "Unit")
    job.room_for_batches(unit, batches)
    price = job.stated(Account.UNITS, job.amount(), "the player's own price, for the whole row")
    draft = draft_for(job, unit, batches, Account.UNITS)
    job.accept(Quote(price.charges + draft.charges, price.working + draft.working))
    what = f"{plural(show(batches), 'batch')} of {unit.name}"
    job.warn("stated-price", f"{what} for {show_amounts(price.cost)} is the player's price, not the rules'", "Amount")
    if due > job.turn:
        job.power.builds.append(Build(unit.name, batches, due, origin=job.id, cause=job.cause))
        job.status = Status.STARTED
    else:
        job.power.put(with_batches(unit, batches, job.id))
    job.outcome += f"{what} due in {show_turn(due)}."


def batches_to_part_with(job: Job, unit: Unit) -> dict[int, Fraction]:
    count = job.order.quantity or ONE
    shares = spare_batches(job.power, unit, count)
    if sum(shares.values()) < count:
        message = f"{unit.name} has {plural(show(unit.owned), 'batch')}, not {show(count)}; lower the Quantity"
        job.stop("too-few-batches", message, "Quantity")
    return shares


def disband(job: Job) -> None:
    unit, named = job.unit(), named_batches(job)
    if missing := [number for number in named if number not in unit.batches]:
        job.stop(
            "too-few-batches", f"{unit.name} has no batch {missing[0]}; see the Units sheet for its numbers", "Target"
        )
    if named and job.order.quantity not in (None, len(named)):
        job.stop("unreadable", "Target and Quantity disagree on how many batches go; clear one of them", "Target")
    shares = {number: unit.batches[number].share for number in named} or batches_to_part_with(job, unit)
    job.accept()
    job.batches_taken = sum(shares.values(), Fraction(0))
    job.took = take_batches(job.power, job.turn, unit, shares)
    job.outcome += f"{unit.name} {show_batches(shares)} disbanded{f', ending {names(job.took)}' if job.took else ''}."


SPEND = Action("spend", spend, "Pay for anything outside the magic rules; say what in the Note.", ("Amount",))
BUILD = Action(
    "build",
    build,
    "Buy ordinary units at the total price that you state.",
    ("Unit", "Amount", "Delivery"),
    ("Quantity",),
)
DISBAND = Action("disband", disband, "Remove batches of a unit.", ("Unit",), ("Quantity", "Target"))
