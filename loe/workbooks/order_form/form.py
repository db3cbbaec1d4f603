"""One power's order form: its rows, the formulas behind them, and the lines that they give the Year sheet."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from loe.engine.model.submission import Submission
from loe.engine.phases.plan import plan
from loe.reports.forecast import Forecast
from loe.rules.amounts import PP, ZERO
from loe.rules.quote import Account
from loe.rules.text import name_key
from loe.workbooks.order_form.balances import COSTS, PLAYED, balance_steps, plan_cells
from loe.workbooks.order_form.cells import cell_steps
from loe.workbooks.order_form.holdings import FOLLOWED, holding_tables
from loe.workbooks.order_form.months import Months, YearCells, in_month
from loe.workbooks.order_form.prices import FINE, price_steps
from loe.workbooks.order_form.rule_tables import rule_tables
from loe.workbooks.order_form.sent import (
    SentRow,
    booked_to,
    first_unsure_month,
    idle_entries,
    prices_in,
    sent_rows,
    sent_steps,
    sent_table,
)
from loe.workbooks.order_form.workings import Workings

FLOWS_LINE = "New income and upkeep"
ORDERS_LINE = "Orders"
INSTALMENTS_LINE = Account.ARTIFICING.capitalize()
WHAT_IF_LINE = "What if"
EXPIRED_LINE = Account.EXPIRED.capitalize()
PAID_LINES = (ORDERS_LINE, INSTALMENTS_LINE, EXPIRED_LINE)
"""The grid's lines that come after a month's income and upkeep."""


class LiveFigure(NamedTuple):
    """One month's formula on a line of the grid, and the engine's figure if the formula is sure to give it.

    In the formula, `{rest}` stands for the sum of the month's opening balance and its other lines.
    """

    formula: str
    saved: Decimal | None


class OrderForm:
    """The form for the open month, filled in with the orders that `forecast` plays.

    `idle` has the year's coming entries if no order were given. Figures are saved for the months before `unsure_from`.
    """

    def __init__(self, forecast: Forecast, submission: Submission) -> None:
        view = forecast.power_view
        self.situation = view.situation
        self.rows = [row for row in submission.rows(view.power) if not row.is_unread]
        self.opened = view.power.copy()
        self.opened.unposted.clear()
        plan(self.opened, submission.with_rows(()), self.situation)
        self.months = Months(self.opened, self.situation)
        self.idle = [] if view.power.retired else idle_entries(self.opened, self.situation)
        has_flows = bool(self.months.flows.resources)
        self._forecast = forecast
        self._sent = sent_rows(self.opened, self.rows, forecast, has_flows=has_flows)
        self.unsure_from = first_unsure_month(self.opened, self._sent, self.idle, forecast, has_flows=has_flows)

    def workings(
        self, year: YearCells, columns: Sequence[str], cells: Sequence[Mapping[str, object]], rows: int
    ) -> Workings:
        """Lay out the hidden sheet for an Orders sheet with those `columns`, filled in with those `cells`."""
        power = self.opened
        gate, *read = cell_steps()
        steps = (
            gate,
            *sent_steps(any_sent=bool(self.rows)),
            *read,
            *price_steps(),
            *self.months.steps(),
            *balance_steps(power, self.months),
        )
        tables = {
            **rule_tables(power, self.situation),
            **holding_tables(power, self.situation),
            "sent": sent_table(self._sent, cells),
            "months": self.months.table(year),
            "plan": {"": plan_cells(power, self.situation, self.months)},
        }
        return Workings(steps, tables, columns, rows)

    def live_lines(self, resource: str) -> dict[str, dict[int, LiveFigure]]:
        """Return the grid's lines for one resource that turn on what is typed, by label and then by month."""
        lines: dict[str, dict[int, LiveFigure]] = {}
        for turn in self.months.turns:
            for label, formula, figure in self._live_figures(resource, turn):
                months = lines.setdefault(label, {})
                if formula:
                    months[turn] = LiveFigure(formula, figure if turn < self.unsure_from else None)
        return lines

    def _live_figures(self, resource: str, turn: int) -> Iterator[tuple[str, str, Decimal]]:
        """Yield each live line's label, with its formula for that month and the forecast's figure."""
        name = resource.lower()
        entries = [entry for month in self._forecast.this_year if month.report.turn == turn for entry in month.entries]
        if resource in self.months.flows.resources:
            yield FLOWS_LINE, in_month(f"{name}_gained", turn), ZERO
        yield ORDERS_LINE, f"-{in_month(f'{name}_spent', turn)}", -prices_in(self._sent, turn).get(resource, ZERO)
        if resource == PP and self.months.draws_pp:
            at_opening = booked_to(Account.ARTIFICING, PP, (entry for entry in self.idle if entry.turn == turn))
            paid = booked_to(Account.ARTIFICING, PP, entries) - at_opening
            yield INSTALMENTS_LINE, f"-{in_month('paid', turn)}", -paid
        yield WHAT_IF_LINE, "", ZERO
        row = self.opened.resources.get(name_key(resource))
        if row and (row.expires == "month" or (row.expires == "year" and turn == self.months.turns[-1])):
            yield EXPIRED_LINE, "-MAX(0,{rest})", -booked_to(Account.EXPIRED, resource, entries)

    def saved_cells(self) -> Iterator[dict[str, str | Decimal]]:
        """Yield the engine's figures for the grey cells beside each row, where the formulas are sure to agree."""
        balances = (month.report.balances for month in self._forecast.this_year)
        is_sound = self.unsure_from not in self.months.turns and all(
            closing.get(resource, ZERO) >= 0 for closing in balances for resource in FOLLOWED
        )
        return (_saved_beside(sent, is_sound=is_sound) for sent in self._sent)


def _saved_beside(sent: SentRow, *, is_sound: bool) -> dict[str, str | Decimal]:
    if sent.played:
        return {"Check": PLAYED}
    if not sent.is_as_sent or sent.price is None:
        return {}
    costs: dict[str, str | Decimal] = {column: sent.price.get(resource, ZERO) for resource, column in COSTS.items()}
    return costs | {"Check": FINE} if is_sound else costs
