"""`allot` and `artifice`, and the instalments by which a build is paid."""

from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.holdings import ONE, Build, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Status
from loe.engine.model.situation import Situation
from loe.engine.orders.actions.action import Action
from loe.engine.orders.context import OrderContext
from loe.rules.amounts import DRAFT, PP, RESEARCH, ZERO
from loe.rules.artificing import check_artificer, quote_artifice
from loe.rules.calendar import WEEKS_PER_MONTH, month_of, show_turn
from loe.rules.numbers import round_up, show
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import fold, plural
from loe.rules.units import Kind, upkeep_is_incomplete


def allot(context: OrderContext) -> None:
    amount = context.amount()
    if list(amount) != [RESEARCH]:
        context.stop("not-applicable", "only Research can be allotted to artificing; type, say, 10 Research", "Amount")
    if month_of(context.turn) != 1:
        context.fault(
            "not-month-one", "Research is allotted in M1 only; wait for it, or ask the moderator to waive this"
        )
    context.accept(context.stated(Account.ARTIFICING, amount))
    context.power.allowance += amount[RESEARCH]
    context.outcome += f"The allowance is {show(context.power.allowance)} PP a month until the year's end."
    pay_instalments(context.power, context.situation)


def artifice(context: OrderContext) -> None:
    power, unit, batches = context.power, context.unit(), context.order.quantity or ONE
    if unit.design.kind is not Kind.ARTIFICED:
        action = "summon" if unit.design.kind is Kind.SUMMONED else "build"
        context.fault(
            "not-applicable", f"{unit.name} is {unit.design.kind}, not artificed; use the {action} order", "Unit"
        )
    context.check(check_artificer(power.name, power.skill, unit.design, context.rules.categories))
    if upkeep_is_incomplete(unit.design):
        context.warn("upkeep-unknown", f"the capabilities of {unit.name} add upkeep; give its WU, IUU and EU", "Unit")

    context.room_for_batches(unit, batches)
    quote = quote_artifice(unit.design, batches, geodes="geodes" in context.order.options)
    price = quote.cost.get(PP, ZERO)
    now = min(price, _payable(power, context.situation))
    if price and not power.allowance_left:
        why = f"this month's {show(power.allowance)} PP are used up; order it next month"
        context.fault(
            "no-allowance", f"no artificing allowance: {why if power.allowance else 'allot Research in M1 first'}"
        )
    elif price and not now:
        context.cannot_afford(PP, "a first instalment needs some PP", show(power.balance(PP)))
    charges = [charge for charge in quote.charges if charge.resource != PP] + _instalment(now, context.situation)
    draft = draft_for(context, unit, batches, Account.ARTIFICING)
    working = (*quote.working, *draft.working, f"paid now: {show(now)} of {show(price)} PP")
    context.accept(Quote((*charges, *draft.charges), working))

    power.log.allowance_used += now
    due = context.turn + quote.weeks // WEEKS_PER_MONTH
    power.builds.append(Build(unit.name, batches, due, price - now, context.id, context.cause))
    context.status = Status.STARTED
    owing = f", once the other {show(price - now)} PP are paid" if price > now else ""
    context.outcome += f"{plural(show(batches), 'batch')} of {unit.name} due in {show_turn(due)}{owing}."


def draft_for(context: OrderContext, unit: Unit, batches: Fraction, account: Account) -> Quote:
    """Draft is taken only if the power's budget has a row for it."""
    if not unit.design.draft or fold(DRAFT) not in context.power.resources:
        return Quote()
    draft = round_up(unit.design.draft * batches)
    working = f"{show(unit.design.draft)} Draft × {plural(show(batches), 'batch')} = {show(draft)} Draft"
    return Quote((Posting(account, DRAFT, draft),), (working,))


def pay_instalments(power: Power, situation: Situation) -> None:
    """Oldest build first, as far as the allowance and the PP balance go."""
    for position, build in enumerate(power.builds):
        if build.owed and (now := min(build.owed, _payable(power, situation))):
            memo = f"instalment on {plural(show(build.batches), 'batch')} of {build.unit}"
            working = f"{show(build.owed)} PP owed − {show(now)} = {show(build.owed - now)} still owed"
            power.pay(
                situation.turn, _instalment(now, situation), memo, build.cause, working=working, order=build.origin
            )
            power.log.allowance_used += now
            power.builds[position] = replace(build, owed=build.owed - now)


def _payable(power: Power, situation: Situation) -> Decimal:
    if not situation.rules.artificing_draws_pp:
        return power.allowance_left
    return max(ZERO, min(power.allowance_left, power.balance(PP)))


def _instalment(amount: Decimal, situation: Situation) -> list[Posting]:
    return [Posting(Account.ARTIFICING, PP, amount)] if situation.rules.artificing_draws_pp else []


ALLOT = Action("allot", allot, "In M1, spend Research for a monthly artificing allowance of PP.", ("Amount",))
ARTIFICE = Action(
    "artifice",
    artifice,
    "Build batches of an artificed design, paid by instalments.",
    ("Unit",),
    ("Quantity",),
    ("geodes",),
)
