"""The orders month by month: their prices, income, upkeep and instalments, and the balances and verdicts that follow.

The hidden table `months` has a row for each month that is left of the year. The Year sheet's grid takes its live lines
from there and adds them up, and the table reads the closing balances back, to say which month falls short.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import NamedTuple, Protocol

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Estimate
from loe.formats.grid import Formula
from loe.rules.amounts import ETHER, GEODES, PP, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, year_end
from loe.rules.text import name_key
from loe.workbooks.order_form.prices import FINE, REFUSED, declared
from loe.workbooks.order_form.tables import FOLLOWED, asset_flow, batch_upkeep, pays_on_arrival
from loe.workbooks.order_form.workings import Quantity, Shorthand, Step, Table, Value, exact, first, quoted, rounded_up

SHORT = "Short of "
NO_INSTALMENT = f"{SHORT}PP or allowance"
PLAYED = "Played"
WAS_LEFT_OUT = "? Left out as sent: see Summary"
MAY_BE_REPRICED = "? A new asset may change this"
MAY_BE_ALLOWED = "? Refused, unless a purchase helps"

COSTS = {ETHER: "Ether cost", GEODES: "Geode cost", PP: "PP cost"}
LEFT = {resource: f"{resource} left" for resource in FOLLOWED}
"""The columns of the Orders sheet for each resource."""

_NEVER = 10**6
"""A month later than any that a row can name."""
_CHANGES = ("changes_prices", "changes_mages")
"""What a purchase can do that the formulas do not follow."""
_HAIR = "0.00001"
"""Less than any amount, and more than the noise of binary fractions."""


class YearCells(Protocol):
    """The Year sheet's grid, as formulas on another sheet name it."""

    def closing(self, resource: str, turn: int) -> str:
        """Give that month's closing balance."""

    def before_orders(self, resource: str, turn: int) -> str:
        """Give that month's balance before its orders and instalments are paid."""


def expiry(power: Power, resource: str) -> str:
    """Return when what is left of a resource is lost: `month`, `year` or `never`."""
    row = power.resources.get(name_key(resource))
    return row.expires if row else "never"


def in_month(column: str, turn: int) -> str:
    """Name a cell of the table of months."""
    return f"[months.{column}@{turn}]"


def _figure(amount: Decimal) -> str:
    """Write an amount into a formula."""
    return f"({amount:f})"


def _so_far(step: str) -> str:
    """Sum a step over the open month's rows, down to this one."""
    return f'SUMIF([now*],"<="&[row],[{step}*])'


def _running_in(turn: int) -> str:
    """Give the criteria by which SUMIFS picks the rows that run in that month."""
    return f'[first#],"<={turn}",[last#],">={turn}"'


class Flows:
    """The income and upkeep that rows bring about, by the batches and assets that they add or take away.

    A row's `[ether_flow]` is what one of its runs adds to each month's Ether. That of its first run counts from the
    month `[starts]`, and that of its last from `[stops]`. `resources` are those that an order of this power can change.
    """

    def __init__(self, power: Power, situation: Situation) -> None:
        self._on_arrival = pays_on_arrival(situation.rules)
        for_sale = [item for item in situation.catalogue.values() if item.price is not None]
        self.resources = [
            resource
            for resource in FOLLOWED
            if any(asset_flow(resource, item) for item in for_sale)
            or any(batch_upkeep(resource, unit.design, power, situation.rules) for unit in power.units.values())
        ]

    def steps(self) -> Iterator[Quantity]:
        """Give each row's flows, and the months from which they count."""
        if not self.resources:
            return
        for resource in self.resources:
            flow = declared(partial(self._flow, resource.lower()), "0")
            yield Step(f"{resource.lower()}_flow", f"IF([runs],{flow},0)", failed="0")
        is_still = ",".join(f"[{resource.lower()}_flow]=0" for resource in self.resources)
        yield Step("starts", f'IF(AND({is_still}),"",[first]+{declared(self._lag, "0")})', empty='""')
        yield Step("stops", 'IF([starts]="","",[starts]+[last]-[first])', empty='""')

    def _flow(self, name: str, estimate: Estimate) -> str:
        if estimate.assets:
            return f"({estimate.assets})*[item.{name}_flow]"
        if not estimate.batches:
            return "0"
        batches = f"MAX(0,{estimate.batches})" if self._on_arrival else f"({estimate.batches})"
        return f"0-{batches}*[unit.{name}_upkeep]"

    def _lag(self, estimate: Estimate) -> str:
        """Give the months from an order to its first flow. An opening takes in assets first, and batches last."""
        ready = estimate.ready or "0"
        if estimate.assets:
            return f"MAX(1,{ready})"
        if not estimate.batches:
            return "0"
        return ready if self._on_arrival else f"{ready}+1"

    def beginning(self, resource: str, turn: int) -> str:
        """Sum the monthly flows that first count in that month."""
        return self._sum(resource, turn, ",[unit#],1" if self._on_arrival else "")

    def on_arrival(self, resource: str, turn: int, *, so_far: bool = False) -> str:
        """Sum what that month's new batches add to its balance at once. `so_far` leaves out the rows below."""
        if not self._on_arrival or resource not in self.resources:
            return "0"
        arriving = self._sum(resource, turn, ',[unit#],">1"' + (',[now#],"<="&[row]' if so_far else ""))
        return rounded_up(f"{arriving}*{year_end(turn) - turn + 1}")

    def _sum(self, resource: str, turn: int, criteria: str) -> str:
        return f'SUMIFS([{resource.lower()}_flow#],[starts#],"<={turn}",[stops#],">={turn}"{criteria})'


class Hazard(NamedTuple):
    """Something that can go wrong in a month, and the rows on which the form then says `words`.

    They are the `rows` that run in that month or, if the hazard `builds_up`, in any month before it.
    """

    name: str
    words: str
    rows: str
    happens_in: Callable[[int], str]
    builds_up: bool = False


class Months:
    """The steps and the table that follow one power's rows through the year. `power` is as the opening leaves it."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self.flows = Flows(power, situation)
        self.draws_pp = situation.rules.artificing_draws_pp
        self.turns = range(situation.turn, year_end(situation.turn) + 1)
        self._power = power
        self._catalogue = situation.catalogue
        self._now, self._m12 = self.turns[0], self.turns[-1]
        self._owed: Decimal = sum((build.owed for build in power.builds), ZERO)
        self._hazards = (
            *(self._shortage(resource) for resource in FOLLOWED),
            Hazard("instalment", NO_INSTALMENT, "[instalments]>0", self._older_builds_take_all),
            Hazard(
                "share",
                "? No allowance may be left",
                "[instalments]*[builds_above]*([last]-[first])>0",
                _builds_compete,
            ),
            Hazard("rest", "? No PP may be left", "[pp]*[builds_above]>0", _a_new_build_wants_more),
        )

    def _shortage(self, resource: str) -> Hazard:
        name = resource.lower()
        is_kept = expiry(self._power, resource) != "month"
        return Hazard(name, f"{SHORT}{resource}", f"[{name}]>0", lambda turn: f"{in_month(name, turn)}<0", is_kept)

    def _older_builds_take_all(self, turn: int) -> str:
        return f"{in_month('paid', turn)}<={_still_owed(turn - 1)}" if turn > self._now else "FALSE"

    def steps(self) -> Iterator[Quantity]:
        """Give the `first` and `last` month in which a row is paid for. `now` is its number if that is this month."""
        yield Step("first", 'IF([runs],[month]+[played],"")', empty='""')
        yield Step("last", 'IF([runs],[month]+[repeat]-1,"")', empty='""')
        yield Step("now", f'IF([first]={self._now},[row],"")', empty='""')
        yield from self.flows.steps()
        yield self._paid_so_far()
        yield from self._queue()
        yield from self._balances()

    def _paid_so_far(self) -> Step:
        """Give this month's instalments down to the row: as far as what is owed, the allowance and the PP go."""
        power = self._power
        bounds = [
            f"{_figure(self._owed)}+{_so_far('instalments')}",
            f"{_figure(power.allowance - power.log.allowance_used)}+{_so_far('allowance')}",
        ]
        if self.draws_pp:
            bounds.append(f"{_figure(power.balance(PP))}-{_so_far('pp')}")
        pays = 'IF([now]="",FALSE,[instalments]+[allowance]>0)'
        return Step("paid", f"IF({pays},MAX([paid^],MIN({','.join(bounds)})),[paid^])", empty="[paid^]", opening=0)

    def _queue(self) -> Iterator[Quantity]:
        """Place an artifice in the queue for instalments, which is oldest first, and find when it is paid off."""

        def of_its_month(column: str) -> str:
            return f"INDEX([months.{column}:],[month]-{self._now}+1)"

        ahead = f'{of_its_month("due_before")}+SUMIFS([instalments*],[first*],"<="&[month],[last*],">="&[month])'
        yield Shorthand("builds_above", 'COUNTIFS([instalments:],">0",[first:],">=0")')
        yield Shorthand("queue", f"{ahead}-{_HAIR}")
        yield Shorthand("queues", f"IF([runs],AND([instalments]>0,[first]=[month],[month]<={self._m12}),FALSE)")
        yield Shorthand("paid_off", f'IF([queues],{self._now}+COUNTIF([months.paid_so_far:],"<"&ROUND([queue],5)),0)')
        yield Shorthand("is_left_owing", f"[paid_off]>{self._m12}")
        gets_nothing = f"[queue]-[instalments]+2*{_HAIR}>{of_its_month('paid_so_far')}"
        yield Shorthand("gets_no_instalment", f"IF([queues],{gets_nothing},FALSE)")

    def table(self, year: YearCells) -> Table:
        """Return the table of months. A `next_` column has the first month, from this one on, with that hazard."""
        table: Table = {}
        for turn in self.turns:
            row = table[str(turn)] = self._instalment_cells(turn, year)
            for resource in FOLLOWED:
                row |= self._resource_cells(resource, turn, year)
            for hazard in self._hazards:
                later = in_month(f"next_{hazard.name}", turn + 1) if turn + 1 in self.turns else turn + 1
                row[f"next_{hazard.name}"] = Formula(f"IF({hazard.happens_in(turn)},{turn},{later})")
        return table

    def _resource_cells(self, resource: str, turn: int, year: YearCells) -> dict[str, Value]:
        """Give what the rows have `spent` and `gained` of a resource in a month, and the balance that it closes on."""
        name = resource.lower()
        cells: dict[str, Value] = {
            name: Formula(year.closing(resource, turn)),
            f"{name}_spent": Formula(exact(f"SUMIFS([{name}#],{_running_in(turn)})")),
        }
        if resource in self.flows.resources:
            flow = f"{name}_flow"
            running = f"{in_month(flow, turn - 1)}+{self.flows.beginning(resource, turn)}" if turn > self._now else "0"
            cells[flow] = Formula(running)
            cells[f"{name}_gained"] = Formula(exact(f"{in_month(flow, turn)}+{self.flows.on_arrival(resource, turn)}"))
        return cells

    def _instalment_cells(self, turn: int, year: YearCells) -> dict[str, Value]:
        """Give a month's `new` debt and what is `paid` of the whole. It `is_starved` if the PP run out first."""
        paid = in_month("paid", turn)
        new = Formula(f"SUMIFS([instalments#],{_running_in(turn)})")
        if turn == self._now:
            cells = {"paid": Formula("MAX([paid#])"), "paid_so_far": Formula(paid)}
            return {"new": new, "due_before": self._owed, **cells, "is_starved": 0}
        older = _still_owed(turn - 1)
        allowance = f'{_figure(self._power.allowance)}+SUMIF([now#],">0",[allowance#])'
        payable = f"MIN({older}+{in_month('new', turn)},{allowance})"
        pp = year.before_orders(PP, turn)
        at_hand = f"MIN({payable},MAX(0,MIN({older},{pp}),{pp}-{in_month('pp_spent', turn)}))"
        return {
            "new": new,
            "due_before": Formula(f"{in_month('due_before', turn - 1)}+{in_month('new', turn - 1)}"),
            "paid": Formula(exact(at_hand if self.draws_pp else payable)),
            "paid_so_far": Formula(exact(f"{in_month('paid_so_far', turn - 1)}+{paid}")),
            "is_starved": Formula(f"IF({payable}-{paid}>{_HAIR},1,0)") if self.draws_pp else 0,
        }

    def _balances(self) -> Iterator[Quantity]:
        """Give the balances down to each row, its verdict, and the lists of rows that are left out or in doubt."""
        for resource in FOLLOWED:
            name = resource.lower()
            arriving = self.flows.on_arrival(resource, self._now, so_far=True)
            left = f"{_figure(self._power.balance(resource))}-{_so_far(name)}+{arriving}"
            yield Shorthand(f"left.{name}", exact(f"{left}-[paid]" if resource == PP and self.draws_pp else left))
        for change in _CHANGES:
            yield Step(change, f'IF(AND([runs],[action.buys]*[item.{change}]=1),[first]+[item.months],"")', '""', '""')
        yield Step("verdict", self._verdict(), empty='""')
        is_this_year = f"IFERROR(0+[month],0)<={self._m12}"
        yield _listed("left_out", f'AND([fault]<>"",{is_this_year})')
        yield _listed("in_doubt", f'AND([runs],LEFT([verdict],1)="?",{is_this_year})')

    def _verdict(self) -> str:
        is_now = '[now]<>""'
        is_refused = f"AND(LEFT([fault],{len(REFUSED)})={quoted(REFUSED)},[mage]>1)"
        may_be_allowed = f"IF({is_refused},[month]+[repeat]>MIN([plan.changes_prices],[plan.changes_mages]),FALSE)"
        short_now = (
            (
                f"IF(AND({is_now},[{resource.lower()}]>0),[left.{resource.lower()}]<0,FALSE)",
                quoted(f"{SHORT}{resource}"),
            )
            for resource in FOLLOWED
        )
        return first(
            ("[played]=1", quoted(PLAYED)),
            ('[fault]<>""', f"IF({may_be_allowed},{quoted(MAY_BE_ALLOWED)},[fault])"),
            *short_now,
            (f"AND({is_now},[instalments]>0,[paid]=[paid^])", quoted(NO_INSTALMENT)),
            (f"IF([month]>{self._now},[gets_no_instalment],FALSE)", _in_that_month(NO_INSTALMENT, "[month]")),
            *(self._warning_of(hazard) for hazard in self._hazards),
            ("[sent.was_left_out]=1", quoted(WAS_LEFT_OUT)),
            ("[is_as_sent]", quoted(FINE)),
            ('TRIM([@If])<>""', quoted("? Needs a ruling")),
            ("AND([action.has_factor]=1,[last]>=[plan.changes_prices])", quoted(MAY_BE_REPRICED)),
            otherwise="[doubt]",
        )

    def _warning_of(self, hazard: Hazard) -> tuple[str, str]:
        """Give the condition and the words of a hazard's warning. This month's rows are followed one by one."""
        start = "[first]" if hazard.builds_up else f"MAX([first],{self._now + 1})"
        last = str(self._m12) if hazard.builds_up else f"MIN([last],{self._m12})"
        turn = f"INDEX([months.next_{hazard.name}:],{start}-{self._now}+1)"
        return f"IF(AND({hazard.rows},{start}<={last}),{turn}<={last},FALSE)", _in_that_month(hazard.words, turn)

    def plan_cells(self) -> dict[str, Value]:
        """Return what turns on all the rows: when purchases first change prices or mages, and the `caveats`."""
        coming = dict.fromkeys(_CHANGES, _NEVER)
        for purchase in self._power.purchases:
            if (item := self._catalogue.get(name_key(purchase.asset.name))) and item.effects:
                change = "changes_prices" if item.can_be_held else "changes_mages"
                coming[change] = min(coming[change], purchase.due)
        cells: dict[str, Value] = {change: Formula(f"MIN({turn},[{change}#])") for change, turn in coming.items()}
        return cells | {"caveats": Formula("&".join(self._caveats()))}

    def shown_formulas(self) -> dict[str, str]:
        """Return the formula of each grey column of the Orders sheet."""
        prices = {ETHER: "[ether]", GEODES: "[geodes]", PP: "[pp]+[instalments]" if self.draws_pp else "[pp]"}

        def month(step: str) -> str:
            text = f'"Y"&(INT([{step}]/{MONTHS_PER_YEAR})+1)&" M"&(MOD([{step}],{MONTHS_PER_YEAR})+1)'
            return f'IF(AND([runs],ISNUMBER([{step}]),[played]=0),{text},"")'

        return {
            "Check": "[verdict]",
            **{column: f'IF([played]=1,"",{prices[resource]})' for resource, column in COSTS.items()},
            "Ready": month("ready"),
            "Ends": month("ends"),
            **{column: f"[left.{resource.lower()}]" for resource, column in LEFT.items()},
        }

    def _caveats(self) -> Iterator[str]:
        """Word each way in which the grid may be wrong, if it applies."""
        for step, lead in (("left_out", "Not counted"), ("in_doubt", "Counted, but in doubt")):
            rows = f"MID(INDEX([{step}#],ROWS([{step}#])),4,200)"
            yield f'IF({rows}="","","{lead}: row "&{rows}&" of Orders (see Check). ")'
        is_beyond = "COUNTA([@Action#])>ROWS([action#])-COUNTIF([action#],0)"
        yield f'IF({is_beyond},"Not counted: the orders below the grey cells. ","")'
        if self.flows.resources:
            is_owed = "MAX([months.due_before:])+MAX([months.new:])>0"
            yield f'IF({is_owed},"If instalments delay new batches, their upkeep may start in another month. ","")'


def _listed(name: str, condition: str) -> Step:
    """Gather the numbers of the rows that meet a condition, as in `, 3, 7`."""
    above = f"[{name}^]"
    return Step(name, f'{above}&IF({condition},", "&[row],"")', empty=above, failed=above, opening=" ")


def _in_that_month(words: str, turn: str) -> str:
    return f"{quoted(f'{words} in M')}&(MOD({turn},{MONTHS_PER_YEAR})+1)"


def _still_owed(turn: int) -> str:
    """Give the instalments that are owed at that month's end."""
    return exact(f"{in_month('due_before', turn)}+{in_month('new', turn)}-{in_month('paid_so_far', turn)}")


def _builds_compete(turn: int) -> str:
    return f'IF({_still_owed(turn)}>0,COUNTIFS([instalments#],">0",{_running_in(turn)})>1,FALSE)'


def _a_new_build_wants_more(turn: int) -> str:
    return f"AND({in_month('new', turn)}>0,{in_month('is_starved', turn)}=1)"
