"""`give` and `trade` set things aside; they reach the other power at the closing."""

from msgspec.structs import replace

from loe.rules.quote import Account
from loe.rules.text import fold, nearest
from loe.turn.actions.action import Action
from loe.turn.actions.ordinary import batches_to_part_with
from loe.turn.actions.stored import take
from loe.turn.batches import shrink
from loe.turn.castings import names
from loe.turn.holdings import State
from loe.turn.job import Job
from loe.turn.records import Parcel


def give(job: Job) -> None:
    order, powers = job.order, job.setting.powers
    if order.name and not order.amount and job.setting.power_id(order.target) is None:
        if job.power.members(order.target):
            return _hand_over(job)
        if (guess := nearest(order.target, [*powers, *job.power.mage_names()])) and guess not in powers:
            job.stop("unknown-mage", f"no mage or power '{order.target}'; did you mean {guess}?", "Target")
    _set_aside(job, Account.GIFTS)
    job.outcome += f"It reaches {order.target} at the month's end."
    return None


def _hand_over(job: Job) -> None:
    holders = [mage for mage in job.power.members(job.order.target) if mage.status == "active"]
    if not holders:
        job.stop("mage-unavailable", f"{job.order.target} is dead or a captive; choose another mage", "Target")
    stored = take(job, job.count(), State.STORED)
    job.accept()
    job.took = stored
    for casting in stored:
        job.power.put(replace(casting, mage=holders[0].name, vessel=job.order.vessel or casting.vessel))
    job.outcome += f"{names(stored)}: now held by {holders[0].name}."


def trade(job: Job) -> None:
    if job.order.name and job.order.unit:
        job.stop("not-applicable", "one row offers castings or batches, not both; use two rows", "Unit")
    _set_aside(job, Account.TRADES)
    job.outcome += (
        f"Set aside: exchanged at the month's end if {job.order.target} orders the same trade, else returned."
    )


def _set_aside(job: Job, account: Account) -> None:
    order, power, to = job.order, job.power, job.other_power()
    unit = job.unit() if order.unit and account is Account.TRADES else None
    if not order.name and not unit and order.quantity not in (None, 1):
        job.stop("not-applicable", "Quantity counts castings or batches; put the whole sum in Amount", "Quantity")
    castings = take(job, job.count(), State.STORED) if order.name else []
    shares = batches_to_part_with(job, unit) if unit else {}
    amounts = job.amount()
    job.accept(job.stated(account, amounts))

    job.took = castings
    wanted = {fold(name): count for name, count in order.wanted.items()} if account is Account.TRADES else {}
    parcel = Parcel(job.id, to, amounts, tuple(castings), wanted=wanted)
    if unit:
        offered = replace(unit, batches={n: replace(unit.batches[n], share=share) for n, share in shares.items()})
        parcel = replace(parcel, unit=offered, enchantments=tuple(shrink(power, unit, shares)))
    for casting in (*parcel.castings, *parcel.enchantments):
        power.drop(casting.number)
    power.log.parcels.append(parcel)


GIVE = Action(
    "give",
    give,
    "Send resources or stored castings to another power, or hand castings to one of your mages.",
    ("Target", ("Amount", "Name")),
    ("Quantity", "Vessel"),
)
TRADE = Action(
    "trade",
    trade,
    "Offer resources, castings or batches for what you list in For. The other power must order the mirror of it.",
    ("Target", ("Amount", "Name", "Unit"), "For"),
    ("Quantity",),
)
