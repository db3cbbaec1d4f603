"""What building takes besides its price: Draft, and the instalments that are paid out of the allowance."""

from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.holdings import Unit
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import DRAFT, PP, ZERO
from loe.rules.house import HouseRules
from loe.rules.numbers import round_up, show
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import fold, plural


def quote_draft(power: Power, unit: Unit, batches: Fraction, account: Account) -> Quote:
    """Draft is taken only if the power's budget has a row for it."""
    if not unit.design.draft or fold(DRAFT) not in power.resources:
        return Quote()
    draft = round_up(unit.design.draft * batches)
    working = f"{show(unit.design.draft)} Draft × {plural(show(batches), 'batch')} = {show(draft)} Draft"
    return Quote(charges=(Posting(account, DRAFT, draft),), working=(working,))


def pay_instalments(power: Power, situation: Situation) -> None:
    """Oldest build first, as far as the allowance and the PP balance go."""
    for position, build in enumerate(power.builds):
        paid = min(build.owed, payable(power, situation.rules))
        if not paid:
            continue
        power.pay(
            situation.turn,
            instalment(paid, situation.rules),
            memo=f"instalment on {plural(show(build.batches), 'batch')} of {build.unit}",
            cause=build.cause,
            working=f"{show(build.owed)} PP owed − {show(paid)} = {show(build.owed - paid)} still owed",
            order=build.origin,
        )
        power.log.allowance_used += paid
        power.builds[position] = replace(build, owed=build.owed - paid)


def payable(power: Power, rules: HouseRules) -> Decimal:
    """The largest instalment that the power can pay now."""
    if not rules.artificing_draws_pp:
        return power.allowance_left
    return max(ZERO, min(power.allowance_left, power.balance(PP)))


def instalment(amount: Decimal, rules: HouseRules) -> list[Posting]:
    return [Posting(Account.ARTIFICING, PP, amount)] if rules.artificing_draws_pp else []
