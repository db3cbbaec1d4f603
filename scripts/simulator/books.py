"""The books, summed straight from the database's tables and set beside what the rules say they must hold."""

import math
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from loe.engine.model.power import Power
from loe.engine.model.records import Report, turn_of_order
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from loe.rules.units import Design
from scripts.simulator.catalogue import catalogue_of
from scripts.simulator.rulebook.assets import Estate

K = TypeVar("K")
Figures: TypeAlias = Counter[tuple[str, str]]
"""Ten-thousandths by account and resource."""

_NEW_POSTINGS = """
    SELECT number, power, turn, memo, order_id, reverses, account, resource, units
    FROM entries JOIN postings ON entry = number WHERE number > ? ORDER BY number, position
"""
_MAY_OVERDRAW = {"upkeep", "corrections", "expired"}
"""A correction expires what it has just returned, even from a power in arrears."""


class Leg(NamedTuple):
    entry: int
    power: int
    turn: int
    memo: str
    order: str
    reverses: int
    account: str
    resource: str
    units: int


def units(amount: Decimal | Fraction | int) -> int:
    return math.ceil(amount * 10_000)


def nonzero(sums: Counter[K]) -> dict[K, int]:
    return {key: value for key, value in sums.items() if value}


class Books:
    def __init__(self, database: Path, rules: HouseRules) -> None:
        self._database = database
        self._rules = rules
        self.head = 0
        self.artificed = Counter[int]()
        """By power, the PP that the latest step put into artificing."""
        self.on_arrival = Counter[tuple[int, str]]()
        """By power and resource, the upkeep that the latest step charged for new batches."""
        self._holdings = Counter[tuple[int, str]]()
        self._in_transit: Figures = Counter()
        self._posted: dict[tuple[int, int], Figures] = {}
        self._due: dict[tuple[int, int], Figures] = {}
        """Income and upkeep, by power and turn."""
        self._paid: dict[tuple[int, str, str], Counter[str]] = {}
        """By power, order and memo."""

    def check(self, before: World, after: World) -> None:
        """Takes in the entries of one step."""
        with closing(sqlite3.connect(self._database)) as connection:
            legs = [Leg(*row) for row in connection.execute(_NEW_POSTINGS, (self.head,))]
            [self.head] = connection.execute("SELECT max(number) FROM entries").fetchone()
        self.artificed.clear()
        self.on_arrival.clear()
        for _, entry in groupby(legs, lambda leg: leg.entry):
            self._take(list(entry))
        stated = Counter[tuple[int, str]]()
        for power in after.powers.values():
            stated.update({(power.id, name): units(balance) for name, balance in power.balances.items()})
        assert nonzero(stated) == nonzero(self._holdings), "the balances are not the journal's"
        self._check_transfers(after)
        if legs or after.turn != before.turn:
            self._check_openings(before, after)

    def _take(self, entry: list[Leg]) -> None:
        sums = Counter[str]()
        for leg in entry:
            sums[leg.resource] += leg.units
            if leg.account == "holdings":
                self._holdings[leg.power, leg.resource] += leg.units
                order = (leg.power, leg.order, leg.memo.removeprefix("undo: "))
                self._paid.setdefault(order, Counter())[leg.resource] -= leg.units
            elif (leg.account, leg.resource) == ("artificing", "PP"):
                self.artificed[leg.power] += leg.units
            elif leg.account in ("gifts", "trades"):
                self._in_transit[leg.account, leg.resource] += leg.units
            elif leg.account == "upkeep" and leg.order and leg.memo.removeprefix("undo: ").startswith("upkeep of "):
                pass  # For batches that were given. The law of grasping checks it.
            elif leg.account == "upkeep" and leg.order and "upkeep of " in leg.memo:
                self.on_arrival[leg.power, leg.resource] += leg.units
            elif leg.account in ("income", "upkeep"):
                self._posted.setdefault((leg.power, leg.turn), Counter())[leg.account, leg.resource] += leg.units
        assert not nonzero(sums), f"entry {entry[0].entry} does not sum to zero"
        if entry[0].reverses:
            return
        for leg in entry:
            if leg.units > 0 and leg.account not in {"holdings", *_MAY_OVERDRAW}:
                assert self._holdings[leg.power, leg.resource] >= 0, f"entry {leg.entry} spends what is not there"

    def _check_transfers(self, world: World) -> None:
        """All that was given or traded has arrived, but for what a settled battle has set aside until the closing."""
        aside: Figures = Counter()
        for power in world.powers.values():
            for parcel in power.log.parcels:
                account = "trades" if parcel.wanted else "gifts"
                aside.update({(account, name): units(amount) for name, amount in parcel.amounts.items()})
        assert nonzero(self._in_transit) == nonzero(aside), "gifts and trades do not net to zero"

    def _check_openings(self, before: World, after: World) -> None:
        for power in before.playing if after.turn >= before.turn else ():
            now = after.powers[power.id]
            if not power.log.opened and (now.log.opened or after.turn > before.turn):
                figures = _income_and_upkeep(power, now, before.turn, self._rules)
                figures.update(_of_assets(Estate(power, catalogue_of(before), before.turn, is_opening=True)))
                self._due[power.id, before.turn] = figures
        for id, turn in list(self._due):
            if turn > after.turn or (turn == after.turn and not after.powers[id].log.opened):
                del self._due[id, turn]
        for key in self._due.keys() | self._posted.keys():
            posted = nonzero(self._posted.get(key, Counter()))
            due = nonzero(self._due.get(key, Counter()))
            assert posted == due, f"income and upkeep of (power, turn) {key}: {posted} posted, {due} due"

    def check_costs(self, report: Report) -> None:
        """Each order paid just what its result says, and one that was not accepted paid nothing."""
        for result in report.results:
            paid = nonzero(self._paid.get((report.power, result.id, result.summary), Counter()))
            stated = {name: units(amount) for name, amount in result.cost.items()}
            assert paid == stated, f"{result.summary} paid {paid}"
            assert result.accepted or not paid, f"{result.summary} was {result.status}, and paid {paid}"


def _income_and_upkeep(before: Power, after: Power, turn: int, rules: HouseRules) -> Figures:
    """Approved edits count from this opening, so the figures are `after`'s; who and what is kept is `before`'s."""
    new_year = turn % 12 == 0
    due: Figures = Counter()
    for row in after.resources.values():
        due["income", row.name] -= units(row.monthly_income + (row.yearly_income if new_year else 0))
        due["upkeep", row.name] += units(row.monthly_upkeep + (row.yearly_upkeep if new_year else 0))
    too_late = {gain.mage for gain in after.gains if gain.recruited and turn_of_order(gain.origin) == turn}
    for key, mage in after.mages.items():
        if new_year and mage.name not in too_late and (key not in before.mages or before.mages[key].status != "dead"):
            due["upkeep", "Ether"] += units(mage.upkeep)
    if rules.unit_upkeep == "off" or (rules.unit_upkeep == "yearly" and not new_year):
        return due
    for key, unit in before.units.items():
        owned = sum(batch.share for batch in unit.batches.values() if batch.origin not in before.unasked)
        for resource, figure in upkeep_of_a_batch(before, after.units[key].design).items():
            due["upkeep", resource] += units(figure * owned)
    return due


def upkeep_of_a_batch(power: Power, design: Design) -> dict[str, Fraction]:
    """In the resources that the power has a row for, unless only another power's gift made it."""
    each = {"Wealth": 1, "Ether": 1} if design.type == "vehicle" else {"Wealth": design.wu, "Ether": design.eu}
    own = [row.name for row in power.resources.values() if not row.came_as_gift]
    return {name: Fraction(figure) for name, figure in each.items() if figure and name in own}


def _of_assets(estate: Estate) -> Figures:
    new_year = estate.turn % 12 == 0
    due: Figures = Counter()
    for listing in estate.each_held():
        for income in (listing.monthly_income, listing.yearly_income if new_year else {}):
            due.subtract({("income", resource): units(figure) for resource, figure in income.items()})
        for upkeep in (listing.monthly_upkeep, listing.yearly_upkeep if new_year else {}):
            due.update({("upkeep", resource): units(figure) for resource, figure in upkeep.items()})
    return due
