"""The rest of the year as the form's formulas follow it, worked out from the engine's trial of each order."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.estimate import LEFT_OWING
from loe.rules.amounts import PP, ZERO, Amounts
from loe.rules.calendar import month_of, year_end
from loe.rules.numbers import round_up
from loe.rules.text import name_key
from loe.workbooks.order_form.closings import FOLLOWED, Closings, expires_monthly, owed_on_builds
from loe.workbooks.order_form.flows import asset_flow, batch_upkeep, pays_on_arrival, upkeep_awaits_instalments
from loe.workbooks.order_form.items import coming
from loe.workbooks.order_form.later_months import NO_INSTALMENT, SHORT
from loe.workbooks.order_form.leeway import MAY_BE_REPRICED, with_mark
from loe.workbooks.order_form.trial import IdealRun


class RunningRow(NamedTuple):
    """One row, with the year's figures down to it. `by_m12` is before instalments."""

    number: int
    trial: IdealRun
    months: range
    by_m12: Amounts
    owed: Decimal
    is_in_doubt: bool


class SavedYear:
    """Add every row, then pay the instalments, and only then ask for figures."""

    def __init__(self, opened: Power, ahead: Power, situation: Situation, closings: Closings) -> None:
        """`ahead` is the power after this month's orders."""
        self._power = opened
        self._situation = situation
        self._now = situation.turn
        self._m12 = year_end(situation.turn)
        self._draws = situation.rules.artificing_draws_pp
        self._allowance = ahead.allowance
        self._base = closings
        self._carried = [resource for resource in FOLLOWED if not expires_monthly(opened, resource)]
        self._repriced = coming(opened, situation)["repriced"]
        self._awaited = [resource for resource in FOLLOWED if upkeep_awaits_instalments(resource, opened, situation)]
        self._lines: list[RunningRow] = []
        self._by_m12 = {resource: closings[self._m12].get(resource, ZERO) for resource in FOLLOWED}
        self._owed = owed_on_builds(opened)
        self._spent: defaultdict[tuple[str, int], Decimal] = defaultdict(Decimal)
        self._gained: defaultdict[tuple[str, int], Decimal] = defaultdict(Decimal)
        self._closings: dict[tuple[str, int], Decimal] = {}
        self._started: defaultdict[int, list[tuple[int, Decimal]]] = defaultdict(list)
        self._paid = {self._now: ahead.log.allowance_used - opened.log.allowance_used}
        self._first_paid: set[tuple[int, int]] = set()
        self._paid_off: dict[tuple[int, int], int] = {}
        self._is_starved = False
        self._more_from: dict[str, int] = {}
        self._less_from: dict[str, int] = {}

    def add(self, trial: IdealRun, months: range, *, is_in_doubt: bool) -> RunningRow:
        """`months` are those in which it is paid for. A row in doubt is left out, and yet may run."""
        number = len(self._lines)
        for turn in months:
            for resource in FOLLOWED:
                if price := self._price(trial, resource):
                    self._spent[resource, turn] += price
                    self._count(resource, turn, -price)
            for resource, month, amount in self._flows(trial, turn + trial.ready - trial.turn):
                self._gained[resource, month] += amount
                self._count(resource, month, amount)
            if trial.instalments:
                self._started[turn].append((number, trial.instalments))
                self._owed += trial.instalments
        if months and trial.item and trial.item.effects and trial.item.can_be_held:
            self._repriced = min(self._repriced, trial.ready)
        self._lines.append(RunningRow(number, trial, months, dict(self._by_m12), self._owed, is_in_doubt))
        return self._lines[-1]

    def _price(self, trial: IdealRun, resource: str) -> Decimal:
        """Without instalments."""
        return trial.result.cost.get(resource, ZERO) - (trial.instalments if resource == PP and self._draws else 0)

    def _count(self, resource: str, turn: int, amount: Decimal) -> None:
        if turn == self._m12 or resource in self._carried:
            self._by_m12[resource] += amount

    def _flows(self, trial: IdealRun, arrives: int) -> Iterator[tuple[str, int, Decimal]]:
        """The income and upkeep that one run of it brings about, by resource and month."""
        rules = self._situation.rules
        for resource in FOLLOWED if trial.item or trial.batches else ():
            if item := trial.item:
                flow = asset_flow(resource, item) * int(trial.order.quantity or 1)
                yield from ((resource, turn, flow) for turn in range(arrives + (not item.months), self._m12 + 1))
            upkeep = trial.batches and trial.batches * self._upkeep(resource, trial.order.unit)
            if not pays_on_arrival(rules):
                yield from ((resource, turn, -round_up(upkeep)) for turn in range(arrives + 1, self._m12 + 1))
            elif upkeep > 0 and arrives <= self._m12:
                yield resource, arrives, -round_up(upkeep * (self._m12 - arrives + 1))

    def _upkeep(self, resource: str, unit: str) -> Fraction:
        return batch_upkeep(resource, self._power.units[name_key(unit)].design, self._power, self._situation.rules)

    def pay_instalments(self) -> None:
        """Oldest build first. Each is known by its row and its month."""
        owing = {(-1, self._now): owed_on_builds(self._power)}
        change = dict.fromkeys(FOLLOWED, ZERO)
        for turn in range(self._now, self._m12 + 1):
            for resource in FOLLOWED:
                change[resource] = (change[resource] if resource in self._carried else 0) + self._gained[resource, turn]
            older = sum(owing.values(), ZERO)
            owing |= {(number, turn): price for number, price in self._started[turn]}
            if turn > self._now:
                pp = self._base[turn].get(PP, ZERO) + change[PP]
                payable = min(sum(owing.values(), ZERO), self._allowance)
                at_hand = max(ZERO, min(older, pp), pp - self._spent[PP, turn]) if self._draws else payable
                self._paid[turn] = min(payable, at_hand)
                self._is_starved |= at_hand < payable
            self._share_out(owing, turn)
            change[PP] -= self._paid[turn] if self._draws else 0
            for resource in FOLLOWED:
                change[resource] -= self._spent[resource, turn]
                self._closings[resource, turn] = self._base[turn].get(resource, ZERO) + change[resource]
        for line in reversed(self._lines):
            self._note_doubts(line)

    def _share_out(self, owing: dict[tuple[int, int], Decimal], turn: int) -> None:
        purse = self._paid[turn]
        for build, owed in list(owing.items()):
            paid = min(owed, purse)
            purse -= paid
            owing[build] -= paid
            if paid and build[1] == turn:
                self._first_paid.add(build)
            if not owing[build]:
                del owing[build]
                self._paid_off[build] = turn

    def _note_doubts(self, line: RunningRow) -> None:
        trial = line.trial
        if trial.turn > self._m12:
            return
        is_repriced = self._may_be_repriced(line)
        is_repaid = bool(line.months and trial.estimate and trial.estimate.may_be_repaid == "TRUE")
        may_add = line.is_in_doubt and bool(trial.estimate and (trial.estimate.batches or trial.estimate.assets))
        if is_repriced or is_repaid or may_add:
            self._more_from |= dict.fromkeys(FOLLOWED, line.number)
        if is_repriced or line.is_in_doubt:
            self._less_from |= dict.fromkeys(FOLLOWED, line.number)
        may_be_late = line.months and trial.instalments and (len(line.months) > 1 or self.ready(line) != trial.ready)
        if may_be_late:
            late = (resource for resource, _, amount in self._flows(trial, trial.ready) if amount)
            self._more_from |= dict.fromkeys(late, line.number)
        if self._awaited and line.months and trial.estimate:
            pp_flow = asset_flow(PP, trial.item) if trial.item else ZERO
            if self._is_starved and (self._price(trial, PP) or pp_flow < 0):
                self._more_from |= dict.fromkeys(self._awaited, line.number)
            if trial.estimate.allowance != "0" or pp_flow > 0:
                self._less_from |= dict.fromkeys(self._awaited, line.number)

    def _may_be_repriced(self, line: RunningRow) -> bool:
        estimate = line.trial.estimate
        return bool(line.months and estimate and estimate.is_changed_by_assets and line.months[-1] >= self._repriced)

    def ready(self, line: RunningRow) -> int | None:
        """None if it makes nothing."""
        trial = line.trial
        if not trial.estimate or not trial.estimate.ready:
            return None
        if not trial.instalments or trial.turn not in line.months:
            return trial.ready
        return max(trial.ready, self._paid_off.get((line.number, trial.turn), self._m12 + 1))

    def by_m12(self, line: RunningRow, resource: str) -> str | float:
        balance = line.by_m12[resource]
        more = self._more_from.get(resource, len(self._lines)) <= line.number
        less = self._less_from.get(resource, len(self._lines)) <= line.number
        if resource == PP and self._draws and line.owed:
            paid = sum(self._paid.values(), ZERO) if PP in self._carried else self._paid[self._m12]
            is_shared = paid < self._owed if PP in self._carried else paid > 0
            more |= is_shared and line.owed < self._owed
            less |= self._is_starved and balance != self._by_m12[PP]
            balance -= min(line.owed, paid)
        return with_mark(float(balance), may_be_more=more, may_be_less=less)

    def news(self, line: RunningRow) -> str:
        """What the rest of the year has to say of a row that is counted."""
        trial = line.trial
        later = [turn for turn in line.months if turn > self._now]
        spends = [resource for resource in FOLLOWED if line.months and self._price(trial, resource)]
        for resource in spends:
            for turn in later:
                if self._closings[resource, turn] < 0:
                    return f"{SHORT}{resource} in M{month_of(turn)}"
        for turn in later if trial.instalments else ():
            if (line.number, turn) not in self._first_paid:
                return f"{NO_INSTALMENT} in M{month_of(turn)}"
        for resource in spends:
            if resource in self._carried and line.by_m12[resource] < 0:
                return f"{SHORT}{resource} by M12"
        if self._may_be_repriced(line):
            return MAY_BE_REPRICED
        is_owing = trial.instalments and trial.turn in line.months and (line.number, trial.turn) not in self._paid_off
        return LEFT_OWING.words if is_owing else ""
