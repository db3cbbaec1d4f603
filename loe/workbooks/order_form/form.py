"""One power's order form: its rows, the formulas behind them, and the lines that they give the Year sheet.

The formulas start from the engine's year with no orders. For a row that loe fills in, they take the engine's result for
as long as its text is unchanged: that is how they price one that only loe can read. They know a played row by its
meaning too. Figures are saved in the file only as far as the formulas are sure to give the engine's.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Log, Result
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.orders.action import Estimate
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OPTIONS
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.queue import line_up, read_orders
from loe.engine.phases.opening import open_month
from loe.engine.phases.plan import plan
from loe.reports.forecast import Forecast, order_key
from loe.rules.amounts import ALWAYS, PP, ZERO, Account, Amounts, total
from loe.rules.calendar import year_end
from loe.rules.numbers import SCALE
from loe.rules.problems import Refused
from loe.rules.rows import Row
from loe.workbooks.order_form.months import COSTS, PLAYED, Months, YearCells, expiry, in_month
from loe.workbooks.order_form.prices import FINE, cell_steps, position, price_steps
from loe.workbooks.order_form.tables import FOLLOWED, lookup_tables, magic_weight
from loe.workbooks.order_form.workings import Quantity, Shorthand, Step, Value, Workings, key_of

FLOWS_LINE = "New income and upkeep"
ORDERS_LINE = "Orders"
INSTALMENTS_LINE = Account.ARTIFICING.capitalize()
WHAT_IF_LINE = "What if"
EXPIRED_LINE = Account.EXPIRED.capitalize()
PAID_LINES = (ORDERS_LINE, INSTALMENTS_LINE, EXPIRED_LINE)
"""The grid's lines that come after a month's income and upkeep."""

_TELLING = tuple(name for name in COLUMNS if name != "Note")
_LONGEST_KEY = 250
"""MATCH and COUNTIF fail on more than 255 characters."""
_NAMES = ("Mage", "Unit", "Name", "Target", "Phase", "Range", "From", "Place", "Vessel", "For", "If")


class SentRow(NamedTuple):
    """A row that loe fills in, with its result in each month in which it comes to be run."""

    row: Row
    played: Result | None = None
    """Its result in the open month, if a settled phase has played it or the moderator carried it over."""
    runs: Sequence[Result] = ()
    """Those that are still to come."""
    price: Amounts | None = None
    """Of each of those, without instalments. None if all fail, or the price turns on the other rows."""
    is_as_sent: bool = False
    """Whether the formulas need nothing but that price. If not, they read the row as they read any other."""
    meaning: Mapping[str, str] = {}
    """If it is played, what each of these formulas gives for it in any spelling."""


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
        self.rows = submission.rows(view.power)
        self.opened = view.power.copy()
        self.opened.unposted.clear()
        plan(self.opened, submission.with_rows(()), self.situation)
        self.months = Months(self.opened, self.situation)
        self.idle = [] if view.power.retired else _idle_entries(self.opened, self.situation)
        self._forecast = forecast
        self._has_flows = bool(self.months.flows.resources)
        self._sent = list(self._sent_rows()) if self.rows and forecast.months else list(map(SentRow, self.rows))
        self.unsure_from = self._first_unsure_month()

    def workings(
        self, year: YearCells, columns: Sequence[str], cells: Sequence[Mapping[str, object]], rows: int
    ) -> Workings:
        """Lay out the hidden sheet for an Orders sheet with those `columns`, filled in with those `cells`."""
        gate, *read = cell_steps()
        steps = (gate, *_sent_steps(self._sent), *read, *price_steps(), *self.months.steps())
        alike: dict[str, list[SentRow]] = {"": []}
        for sent, typed in zip(self._sent, cells, strict=False):
            text = "|".join(str(typed.get(column, "")) for column in _TELLING)
            alike.setdefault(text[:_LONGEST_KEY].lower(), []).append(sent)
        tables = {
            **lookup_tables(self.opened, self.situation),
            "sent": {text: _table_row(copies) for text, copies in alike.items()},
            "months": self.months.table(year),
            "plan": {"": self.months.plan_cells()},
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
        yield ORDERS_LINE, f"-{in_month(f'{name}_spent', turn)}", -self._prices_in(turn).get(resource, ZERO)
        if resource == PP and self.months.draws_pp:
            at_opening = _booked_to(Account.ARTIFICING, PP, (entry for entry in self.idle if entry.turn == turn))
            paid = _booked_to(Account.ARTIFICING, PP, entries) - at_opening
            yield INSTALMENTS_LINE, f"-{in_month('paid', turn)}", -paid
        yield WHAT_IF_LINE, "", ZERO
        expires = expiry(self.opened, resource)
        if expires == "month" or (expires == "year" and turn == self.months.turns[-1]):
            yield EXPIRED_LINE, "-MAX(0,{rest})", -_booked_to(Account.EXPIRED, resource, entries)

    def saved_cells(self) -> Iterator[Mapping[str, str | Decimal]]:
        """Yield the engine's figures for the grey cells beside each row, where the formulas are sure to agree."""
        balances = (month.report.balances for month in self._forecast.this_year)
        is_sound = self.unsure_from not in self.months.turns and all(
            closing.get(resource, ZERO) >= 0 for closing in balances for resource in FOLLOWED
        )
        for sent in self._sent:
            if sent.played:
                yield {"Check": PLAYED}
            elif sent.is_as_sent and sent.price is not None:
                costs = {column: sent.price.get(resource, ZERO) for resource, column in COSTS.items()}
                yield {**costs, "Check": FINE} if is_sound else costs
            else:
                yield {}

    def _sent_rows(self) -> Iterator[SentRow]:
        """Match each row with its results in the forecast."""
        months = self._forecast.months
        this_month = {result.id: result for result in months[0].report.results}
        played = {result.id for result in self.opened.log.results if not result.is_held}
        to_come: defaultdict[Hashable, list[Result]] = defaultdict(list)
        unsettled = {purchase.asset.origin for purchase in self.opened.purchases}
        for result in (result for month in months for result in month.report.results):
            if not result.is_held and result.id not in played:
                to_come[order_key(result)].append(result)
                unsettled.add(result.id)

        queue = line_up(self.opened, self.rows, self.situation)[-len(self.rows) :]
        for row, queued in zip(self.rows, queue, strict=True):
            result = this_month[queued.id]
            runs = [run for run in to_come[order_key(result)] if result.again or run.id == result.id]
            price = _steady_price(runs, unsettled)
            is_as_sent = price is not None and not self._needs_formulas(result.action)
            sent = SentRow(row, None, runs, price, is_as_sent)
            yield sent._replace(played=result, meaning=self._meaning(row)) if result.id in played else sent

    def _meaning(self, row: Row) -> dict[str, str]:
        """Return what tells an order from any other, part by part, under the formula that reads that part."""
        [(context, _)] = read_orders(self.opened, [row], self.situation)
        if context.problems:
            return {}
        order, now = context.order, self.situation.turn
        figures = {
            "action": list(ACTIONS).index(order.action) + 2,  # Counted from 1, after the table's blank row.
            "weight": magic_weight(order.magic, context.rules),
            "aoe": order.aoe or 0,
            "quantity": order.quantity or 1,
            "capabilities": order.capabilities,
            "ml.level": order.magic_level or max(order.magic.values(), default=0),
            "typed_month": order.month or now,
            "delivery": order.delivery or now,
            "amount": sum(order.amount.values()),
            **{f"amount.{resource}": order.amount.get(resource, ZERO) for resource in ALWAYS},
            **{f"option.{option}": option in order.options for option in OPTIONS},
        }
        whole = {f"ROUND([{name}]*{SCALE},0)": str(round(figure * SCALE)) for name, figure in figures.items()}
        return whole | {f"TRIM([@{column}])": context.row.cells.get(column, "") for column in _NAMES}

    def _needs_formulas(self, action: str) -> bool:
        """Tell whether the action does more to the budget than pay its price."""
        estimate = ACTIONS[action].estimate or Estimate()
        changes_flows = self._has_flows and bool(estimate.batches or estimate.assets)
        return changes_flows or estimate.instalments != "0" or estimate.allowance != "0"

    def _first_unsure_month(self) -> int:
        """Return the first month for which the formulas may not give the forecast's figures, or the next year's M1.

        They will if they know each row's price, and the orders change nothing but those prices and the instalments.
        """
        limit = self.situation.turn + len(self._forecast.this_year)
        for sent in self._sent:
            is_in_own_words = sent.row in self.opened.standing and not self._has_flows
            is_known = sent.is_as_sent or (sent.price is not None and is_in_own_words)
            limit = min([limit, *(run.turn for run in sent.runs if not (is_known and run.accepted))])
        for month in self._forecast.this_year:
            turn = month.report.turn
            expected = total(_moved(entry for entry in self.idle if entry.turn == turn))
            moved = total([*_moved(month.entries), *self._prices_in(turn).items()])
            if any(moved.get(resource, ZERO) != expected.get(resource, ZERO) for resource in FOLLOWED):
                return min(turn, limit)
        return limit

    def _prices_in(self, turn: int) -> Amounts:
        """Return what the rows cost in that month, without instalments."""
        prices = (sent.price or {} for sent in self._sent for run in sent.runs if run.turn == turn)
        return total(term for price in prices for term in price.items())


def _idle_entries(opened: Power, situation: Situation) -> list[Entry]:
    """Return the rest of the year's entries if no order were given, but for expiry and later months' instalments.

    Orders change those two, so formulas work them out.
    """
    power = replace(opened, castings={}, unposted=[]).copy()
    expiring = [resource for resource in FOLLOWED if expiry(power, resource) == "month"]
    with suppress(Refused):
        for turn in range(situation.turn + 1, year_end(situation.turn) + 1):
            for resource in expiring:
                power.balances[resource] = min(ZERO, power.balance(resource))
            power.log = Log()
            open_month(power, situation.in_month(turn))
    return [*opened.unposted, *(entry for entry in power.unposted if not _booked_to(Account.ARTIFICING, PP, [entry]))]


def _booked_to(account: Account, resource: str, entries: Iterable[Entry]) -> Decimal:
    """Return how much of a resource these entries pay to an account."""
    postings = (posting for entry in entries for posting in entry.postings)
    return sum((each.amount for each in postings if each.account is account and each.resource == resource), ZERO)


def _steady_price(runs: Sequence[Result], unsettled: set[str]) -> Amounts | None:
    """Return the one price of the runs that go through, if it owes nothing to the `unsettled` orders."""
    accepted = [run for run in runs if run.accepted]
    prices = [_without_instalments(run) for run in accepted]
    for run, price in zip(accepted, prices, strict=True):
        turns_on_others = unsettled.intersection(run.relied_on) or (run.took and price)
        if run.returned or turns_on_others or price != prices[0]:
            return None
    return prices[0] if prices else None


def _without_instalments(result: Result) -> Amounts:
    left_out = PP if (ACTIONS[result.action].estimate or Estimate()).instalments != "0" else ""
    return {resource: amount for resource, amount in result.cost.items() if amount and resource != left_out}


def _moved(entries: Iterable[Entry]) -> Iterator[tuple[str, Decimal]]:
    """List what the entries add to the balances, but for expiry and instalments."""
    for posting in (posting for entry in entries for posting in entry.postings):
        is_instalment = posting.account is Account.ARTIFICING and posting.resource == PP
        if posting.account not in (Account.HOLDINGS, Account.EXPIRED) and not is_instalment:
            yield posting.resource, -posting.amount


def _table_row(copies: Sequence[SentRow]) -> dict[str, Value]:
    """Describe the rows that share one text. The last of them is the one that is most likely still to be played."""
    last = copies[-1] if copies else SentRow(Row({}))
    results = [last.played, *last.runs] if last.played else last.runs
    return {
        "meaning": key_of("|".join(copies[0].meaning.values() if copies else ())[:_LONGEST_KEY]),
        "played": sum(sent.played is not None for sent in copies),
        "was_left_out": any(not run.accepted for sent in copies for run in sent.runs),
        "is_priced": last.is_as_sent and all(sent.is_as_sent for sent in copies if sent.runs),
        "is_over": bool(last.played) and not last.runs,
        "month": results[0].turn if results else 0,
        "runs": len(results),
        "instalments": 0,
        **{resource.lower(): (last.price or {}).get(resource, ZERO) for resource in FOLLOWED},
    }


def _sent_steps(rows: Sequence[SentRow]) -> Iterator[Quantity]:
    """Find a row in the table of sent rows. `played` is 1 for as many such rows as were played."""
    if not rows:
        yield from (Shorthand("played", "0"), Shorthand("is_as_sent", "FALSE"))
        return
    text = '&"|"&'.join(f"TRIM([@{column}])" for column in _TELLING)
    found = position("sent", f"LEFT({text},{_LONGEST_KEY})")
    if meaning := '&"|"&'.join(next((sent.meaning for sent in rows if sent.meaning), ())):
        found = f"IFERROR({found},{position('sent', f'LEFT({meaning},{_LONGEST_KEY})', 'meaning')})"
    yield Step("sent", found, failed="1")
    yield Step("played", "IF([sent.played]=0,0,IF(COUNTIF([sent:],[sent])<[sent.played],1,0))")
    yield Shorthand("is_as_sent", "[sent.is_priced]+[played]*[sent.is_over]>0")
