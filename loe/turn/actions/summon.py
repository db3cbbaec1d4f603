"""`summon`: always one casting, whose Quantity is the share of a batch."""

from msgspec.structs import replace

from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.magic import check_skill
from loe.rules.preparation import check_bargain
from loe.rules.problems import Problem
from loe.rules.requirements import check_rank, required_rank
from loe.rules.summonings import quote_summoning
from loe.rules.units import Kind
from loe.turn.actions.action import AIMING, Action
from loe.turn.actions.preparing import begin, draft
from loe.turn.crew import assign, qualified
from loe.turn.holdings import ONE, Form, Mage, State
from loe.turn.job import Job


def summon(job: Job) -> None:
    unit, bargain = job.unit(), "bargain" in job.order.options
    being = unit.design
    if being.kind is not Kind.SUMMONED:
        job.fault("not-applicable", f"{unit.name} is {being.kind}; only a summoned unit can be summoned", "Unit")
    rank = required_rank(being.base_cost, being.advancement, job.rules)
    casting = replace(draft(job, Form.SUMMONING), unit=unit.name, share=job.order.quantity or ONE, rank=rank)

    def faults(mage: Mage) -> list[Problem]:
        return [
            *check_skill(mage.name, mage.magic, casting.magic),
            *check_rank(mage.rank, being.base_cost, being.advancement, job.rules),
            *(check_bargain(mage.name, mage.magic) if bargain else ()),
        ]

    job.room_for(1)
    quote = quote_summoning(casting.level, being, job.rules, share=casting.share, year=casting.year, bargain=bargain)
    [shift] = assign(job, qualified(job, faults), 1, quote.weeks, major=True, released=casting.then is State.ACTIVE)
    ready = turn_of(shift.ends)
    if casting.year and casting.then is State.ACTIVE and ready == year_end(ready):
        message = f"beings called in {show_turn(ready)} stay to the year's end anyway, so the option year buys nothing"
        job.warn("extension-wasted", message, "Options")
    if bargain:
        job.envoy = shift.mage.name
        job.ask(
            "bargain", f"{job.envoy} ({shift.mage.rank}) travels to bargain with {unit.name}; it is paid if approved"
        )
    job.accept(quote)
    begin(job, [(shift, casting)])


SUMMON = Action(
    "summon",
    summon,
    "Call up to one batch of beings, for a month or to the year's end.",
    ("Mage", "Magic", "Unit"),
    ("Quantity", "Name", "Vessel", *AIMING),
    ("year", "store", "bargain"),
)
