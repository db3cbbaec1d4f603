"""`allot` and `artifice`, and the instalments by which a build is paid."""

from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.rules.amounts import DRAFT, PP, RESEARCH, ZERO
from loe.rules.artificing import check_artificer, quote_artifice
from loe.rules.calendar import WEEKS_PER_MONTH, month_of, show_turn
from loe.rules.numbers import round_up, show
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import fold, plural
from loe.rules.units import Kind, upkeep_is_incomplete
from loe.turn.actions.action import Action
from loe.turn.holdings import ONE, Build, Unit
from loe.turn.job import Job
from loe.turn.power import Power
from loe.turn.records import Status
from loe.turn.setting import Setting


def allot(job: Job) -> None:
    amount = job.amount()
    if list(amount) != [RESEARCH]:
        job.stop("not-applicable", "only Research can be allotted to artificing; type, say, 10 Research", "Amount")
    if month_of(job.turn) != 1:
        job.fault("not-month-one", "Research is allotted in M1 only; wait for it, or ask the moderator to waive this")
    job.accept(job.stated(Account.ARTIFICING, amount))
    job.power.allowance += amount[RESEARCH]
    job.outcome += f"The allowance is {show(job.power.allowance)} PP a month until the year's end."
    pay_instalments(job.power, job.setting)


def artifice(job: Job) -> None:
    power, unit, batches = job.power, job.unit(), job.order.quantity or ONE
    if unit.design.kind is not Kind.ARTIFICED:
        action = "summon" if unit.design.kind is Kind.SUMMONED else "build"
        job.fault("not-applicable", f"{unit.name} is {unit.design.kind}, not artificed; use the {action} order", "Unit")
    job.check(check_artificer(power.name, power.skill, unit.design, job.rules.categories))
    if upkeep_is_incomplete(unit.design):
        job.warn("upkeep-unknown", f"the capabilities of {unit.name} add upkeep; give its WU, IUU and EU", "Unit")

    job.room_for_batches(unit, batches)
    quote = quote_artifice(unit.design, batches, geodes="geodes" in job.order.options)
    price = quote.cost.get(PP, ZERO)
    now = min(price, _payable(power, job.setting))
    if price and not power.allowance_left:
        why = f"this month's {show(power.allowance)} PP are used up; order it next month"
        job.fault(
            "no-allowance", f"no artificing allowance: {why if power.allowance else 'allot Research in M1 first'}"
        )
    elif price and not now:
        job.cannot_afford(PP, "a first instalment needs some PP", show(power.balance(PP)))
    charges = [charge for charge in quote.charges if charge.resource != PP] + _instalment(now, job.setting)
    draft = draft_for(job, unit, batches, Account.ARTIFICING)
    working = (*quote.working, *draft.working, f"paid now: {show(now)} of {show(price)} PP")
    job.accept(Quote((*charges, *draft.charges), working))

    power.log.allowance_used += now
    due = job.turn + quote.weeks // WEEKS_PER_MONTH
    power.builds.append(Build(unit.name, batches, due, price - now, job.id, job.cause))
    job.status = Status.STARTED
    owing = f", once the other {show(price - now)} PP are paid" if price > now else ""
    job.outcome += f"{plural(show(batches), 'batch')} of {unit.name} due in {show_turn(due)}{owing}."


def draft_for(job: Job, unit: Unit, batches: Fraction, account: Account) -> Quote:
    """Draft is taken only if the power's budget has a row for it."""
    if not unit.design.draft or fold(DRAFT) not in job.power.resources:
        return Quote()
    draft = round_up(unit.design.draft * batches)
    working = f"{show(unit.design.draft)} Draft × {plural(show(batches), 'batch')} = {show(draft)} Draft"
    return Quote((Posting(account, DRAFT, draft),), (working,))


def pay_instalments(power: Power, setting: Setting) -> None:
    """Oldest build first, as far as the allowance and the PP balance go."""
    for position, build in enumerate(power.builds):
        if build.owed and (now := min(build.owed, _payable(power, setting))):
            memo = f"instalment on {plural(show(build.batches), 'batch')} of {build.unit}"
            working = f"{show(build.owed)} PP owed − {show(now)} = {show(build.owed - now)} still owed"
            power.pay(setting.turn, _instalment(now, setting), memo, build.cause, working=working, order=build.origin)
            power.log.allowance_used += now
            power.builds[position] = replace(build, owed=build.owed - now)


def _payable(power: Power, setting: Setting) -> Decimal:
    if not setting.rules.artificing_draws_pp:
        return power.allowance_left
    return max(ZERO, min(power.allowance_left, power.balance(PP)))


def _instalment(amount: Decimal, setting: Setting) -> list[Posting]:
    return [Posting(Account.ARTIFICING, PP, amount)] if setting.rules.artificing_draws_pp else []


ALLOT = Action("allot", allot, "In M1, spend Research for a monthly artificing allowance of PP.", ("Amount",))
ARTIFICE = Action(
    "artifice",
    artifice,
    "Build batches of an artificed design, paid by instalments.",
    ("Unit",),
    ("Quantity",),
    ("geodes",),
)
