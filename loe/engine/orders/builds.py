"""What `build` and `artifice` share: room for the batches, Draft, instalments and delivery."""

import math
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import check_fineness, count_batches, with_batches
from loe.engine.model.holdings import Build, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Source, SourceKind
from loe.engine.model.situation import Situation
from loe.engine.orders.context import OrderContext
from loe.rules import limits
from loe.rules.amounts import DRAFT, PP, ZERO, Account, Posting, PriceInputs, Quote
from loe.rules.calendar import MONTHS_PER_YEAR, show_turn, year_end
from loe.rules.house import HouseRules
from loe.rules.numbers import format_number, round_up
from loe.rules.text import name_key


def check_room_for_batches(context: OrderContext, unit: Unit, count: Fraction) -> None:
    """Stop the order if that many more batches would pass the unit's limit."""
    with context.reading("Quantity", "over-limit"):
        check_fineness(count)
    coming = sum(math.ceil(build.batches) for build in context.power.builds if build.unit == unit.name)
    if len(unit.batches) + coming + count > limits.BATCHES:
        message = f"a unit has at most {limits.BATCHES:,} batches, counting those being built; order fewer"
        context.stop("over-limit", message, "Quantity")


def quote_draft(power: Power, unit: Unit, batches: Fraction, account: Account) -> Quote:
    """Return the Draft that the batches take: none, unless the power's budget has a row for it."""
    if not unit.design.draft or not power.is_charged_in(DRAFT):
        return Quote()
    draft = round_up(unit.design.draft * batches)
    working = f"{format_number(unit.design.draft)} Draft × {count_batches(batches)} = {format_number(draft)} Draft"
    return Quote(charges=(Posting(account, DRAFT, draft),), working=(working,))


def pay_instalments(power: Power, situation: Situation) -> None:
    """Pay what builds still owe, oldest first, as far as the allowance and the PP balance go."""
    for position, build in enumerate(power.builds):
        if not (paid := min(build.owed, payable(power, situation.rules))):
            continue
        left = build.owed - paid
        power.pay(
            situation.turn,
            instalment(paid, situation.rules),
            memo=f"instalment on {count_batches(build.batches)} of {build.unit}",
            cause=build.cause,
            working=f"{format_number(build.owed)} PP owed − {format_number(paid)} = {format_number(left)} still owed",
            order=build.origin,
            kind=EntryKind.INSTALMENT,
            inputs=PriceInputs(build.batches),
        )
        power.log.allowance_used += paid
        power.builds[position] = replace(build, owed=left)


def payable(power: Power, rules: HouseRules) -> Decimal:
    """Return the largest instalment that the power can pay now."""
    if not rules.artificing_draws_pp:
        return power.allowance_left
    return max(ZERO, min(power.allowance_left, power.balance(PP)))


def instalment(amount: Decimal, rules: HouseRules) -> list[Posting]:
    """Return an instalment's charge. By house rule it may use up only the allowance, and no PP."""
    return [Posting(Account.ARTIFICING, PP, amount)] if rules.artificing_draws_pp else []


def deliver_build(power: Power, situation: Situation, build: Build) -> None:
    """Add the batches to their unit. By house rule they pay upkeep for the rest of the year, counting this month."""
    unit = power.units[name_key(build.unit)]
    power.put(with_batches(unit, build.batches, build.origin, build.place))
    if not situation.rules.upkeep_on_arrival or situation.rules.unit_upkeep != "yearly":
        return
    months = year_end(situation.turn) - situation.turn + 1
    yearly = unit.design.upkeep_per_batch
    charged = {name: figure for name, figure in yearly.items() if power.is_charged_in(name)}
    share = build.batches * Fraction(months, MONTHS_PER_YEAR)
    rates = ", ".join(f"{format_number(figure)} {name}" for name, figure in charged.items())
    power.pay(
        situation.turn,
        [Posting(Account.UPKEEP, name, round_up(figure * share)) for name, figure in charged.items()],
        memo=f"first year's upkeep of {build.unit}",
        cause=f"{show_turn(situation.turn)}, Units sheet",
        working=f"{count_batches(build.batches)} × ({rates}) × {months}/{MONTHS_PER_YEAR}",
        order=build.origin,
        kind=EntryKind.ARRIVAL_UPKEEP,
        source=Source(SourceKind.UNIT, build.unit),
        inputs=PriceInputs(build.batches),
    )
