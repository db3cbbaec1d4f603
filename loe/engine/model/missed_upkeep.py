"""What batches and mages owe when a correction brings them back: each opening's upkeep, at today's figures."""

from collections.abc import Iterable
from fractions import Fraction

from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.power import Power
from loe.rules.amounts import ETHER, Amounts, total
from loe.rules.calendar import month_of
from loe.rules.house import HouseRules
from loe.rules.numbers import round_up
from loe.rules.quote import Account, Posting
from loe.rules.text import fold
from loe.rules.units import upkeep_per_batch


def openings_since(power: Power, first: int, turn: int) -> range:
    """The months from `first` on that the power has opened."""
    return range(first, turn + 1 if power.log.opened else turn)


def missed_by_batches(power: Power, rules: HouseRules, unit: Unit, batches: Fraction, months: range) -> Amounts:
    times = sum(map(rules.units_pay_upkeep, months))
    return total(
        (power.resources[fold(name)].name, round_up(figure * batches) * times)
        for name, figure in upkeep_per_batch(unit.design).items()
        if fold(name) in power.resources
    )


def missed_by_mages(mages: Iterable[Mage], months: range) -> Amounts:
    new_years = sum(month_of(month) == 1 for month in months)
    return total((ETHER, mage.upkeep * new_years) for mage in mages)


def charge_missed(power: Power, turn: int, owed: Amounts, *, by: str, cause: str) -> None:
    charges = [Posting(Account.CORRECTIONS, name, amount) for name, amount in owed.items()]
    power.pay(turn, charges, memo=f"upkeep missed by {by}", cause=cause)
