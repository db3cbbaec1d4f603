"""What spells, enchantments and summonings share between the order and the casting."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.rules.calendar import show_duration, turn_of
from loe.rules.magic import show_magic
from loe.turn.castings import finish, whereabouts
from loe.turn.crew import Shift, book
from loe.turn.holdings import Casting, Form, State
from loe.turn.job import Job
from loe.turn.records import Status


def draft(job: Job, form: Form) -> Casting:
    """The casting that the order describes, before it has a number or a mage."""
    order = job.order
    stored, dormant = order.action == "prepare" or "store" in order.options, "dormant" in order.options
    if stored and dormant:
        job.stop("not-applicable", "a casting is stored or dormant, not both; remove one option", "Options")
    if order.vessel and not stored:
        job.warn("ignored", "only a stored casting has a vessel; add the option store to keep this one", "Vessel")
    return Casting(
        0,
        order.name or order.spell,
        form,
        order.magic,
        then=State.STORED if stored else State.DORMANT if dormant else State.ACTIVE,
        vessel=order.vessel if stored else "",
        year="year" in order.options,
        place="" if stored else order.place,
        target="" if stored else order.target,
        origin=job.id,
    )


def begin(job: Job, work: Sequence[tuple[Shift, Casting]]) -> None:
    """Books the accepted work, and finishes what is ready this month."""
    power, made = job.power, []
    name = work[0][1].name or f"{show_magic(job.order.magic)} no. {power.castings_made + 1}"
    for shift, casting in work:
        book(job, shift)
        casting = replace(
            casting,
            number=power.next_casting(),
            name=name,
            mage=shift.mage.name,
            starts=shift.starts,
            ready=shift.ends,
            label=job.dice_label(casting) if casting.then is State.ACTIVE else "",
        )
        if turn_of(shift.ends) > job.turn:
            job.status = Status.STARTED
            power.put(casting)
            made.append(casting)
        else:
            made.append(finish(power, job.setting, casting, job.order.phase))
    if weeks := max(shift.ends - shift.starts for shift, _ in work):
        job.paid = replace(job.paid, working=(*job.paid.working, f"preparation: {show_duration(weeks)}"))
    job.outcome += whereabouts(made)
