"""The opening of a month: income, upkeep, instalments, finished builds, and the castings that become ready."""

from collections.abc import Iterator
from decimal import Decimal

from loe.engine.model.batches import with_batches
from loe.engine.model.castings import finish, whereabouts
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.actions.artifice import pay_instalments
from loe.rules.amounts import ETHER, ZERO, show_amounts, total
from loe.rules.calendar import month_of, show_turn, turn_of, year_of
from loe.rules.numbers import round_up, show
from loe.rules.quote import Account, Posting
from loe.rules.text import fold, plural
from loe.rules.units import upkeep_per_batch


def open_month(power: Power, situation: Situation) -> None:
    """Does nothing if a battle has opened the month already, so nothing is ever posted twice."""
    if power.log.opened:
        return
    power.log.opened = True
    new_year = month_of(situation.turn) == 1
    if new_year and power.confirmed < year_of(situation.turn):
        text = (
            f"Nobody confirmed the income and upkeep for year {year_of(situation.turn)}, so last year's figures stand."
        )
        power.tell(text, "figures-unconfirmed")
    _budget_figures(power, situation.turn, Account.INCOME, new_year)
    _budget_figures(power, situation.turn, Account.UPKEEP, new_year)
    if new_year:
        _mage_upkeep(power, situation.turn)
    if situation.rules.unit_upkeep == "monthly" or (situation.rules.unit_upkeep == "yearly" and new_year):
        _unit_upkeep(power, situation.turn)
    pay_instalments(power, situation)
    _deliver(power, situation.turn)
    _finish_preparations(power, situation)


def _budget_figures(power: Power, turn: int, account: Account, new_year: bool) -> None:
    def figures(period: str) -> Iterator[tuple[str, Decimal]]:
        for resource in power.resources.values():
            yield resource.name, getattr(resource, f"{period}_{account}")

    for period in ("yearly", "monthly") if new_year else ("monthly",):
        sign = -1 if account is Account.INCOME else 1
        charges = [Posting(account, name, sign * figure) for name, figure in figures(period)]
        power.pay(turn, charges, f"{period} {account}", f"{show_turn(turn)}, Budget sheet")


def _mage_upkeep(power: Power, turn: int) -> None:
    owed = total((mage.circle or mage.name, mage.upkeep) for mage in power.mages.values() if mage.status != "dead")
    charge = Posting(Account.UPKEEP, ETHER, sum(owed.values(), ZERO))
    working = " + ".join(f"{name} {show(amount)}" for name, amount in owed.items())
    power.pay(turn, [charge], "mages' upkeep", f"{show_turn(turn)}, Mages sheet", working=working)


def _unit_upkeep(power: Power, turn: int) -> None:
    """Upkeep in a resource for which the budget has no row is shown and not charged."""
    uncharged: list[tuple[str, Decimal]] = []
    for unit in power.units.values():
        each, owned = upkeep_per_batch(unit.design), unit.owned
        owed = {name: round_up(figure * owned) for name, figure in each.items()}
        uncharged += [(name, amount) for name, amount in owed.items() if fold(name) not in power.resources]
        charges = [Posting(Account.UPKEEP, name, n) for name, n in owed.items() if fold(name) in power.resources]
        working = f"{plural(show(owned), 'batch')} × ({', '.join(f'{show(n)} {name}' for name, n in each.items())})"
        power.pay(turn, charges, f"upkeep of {unit.name}", f"{show_turn(turn)}, Units sheet", working=working)
    if shown := total(uncharged):
        power.tell(f"Units' upkeep of {show_amounts(shown)} was not charged: the Budget sheet has no row for it.")


def _deliver(power: Power, turn: int) -> None:
    finished = [build for build in power.builds if build.due <= turn and not build.owed]
    power.builds = [build for build in power.builds if build.due > turn or build.owed]
    for build in finished:
        power.put(with_batches(power.units[fold(build.unit)], build.batches, build.origin))
        power.tell(f"{plural(show(build.batches), 'batch')} of {build.unit} joined the army.")


def _finish_preparations(power: Power, situation: Situation) -> None:
    by_name: dict[str, list[Casting]] = {}
    for casting in list(power.castings.values()):
        if casting.state is State.PREPARING and turn_of(casting.ready) <= situation.turn:
            by_name.setdefault(casting.name, []).append(finish(power, situation, casting))
    for castings in by_name.values():
        power.tell(f"Preparation finished. {whereabouts(castings)}")
