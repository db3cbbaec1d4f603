"""What the form says: each row's verdict and running balances, and above the grid, what it could not count."""

from collections.abc import Iterator

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.formats.grid import Formula
from loe.rules.amounts import ETHER, GEODES, PP
from loe.rules.calendar import MONTHS_PER_YEAR
from loe.rules.text import name_key
from loe.workbooks.order_form.holdings import FOLLOWED
from loe.workbooks.order_form.months import NO_INSTALMENT, SHORT, Hazard, Months
from loe.workbooks.order_form.notation import (
    UNKNOWN,
    Quantity,
    Shorthand,
    Step,
    Value,
    exact,
    figure,
    first,
    quoted,
    so_far,
)
from loe.workbooks.order_form.prices import FINE, REFUSED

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


def balance_steps(power: Power, months: Months) -> Iterator[Quantity]:
    """Give the balances down to each row, its verdict, and the lists of rows that are left out or in doubt."""
    for resource in FOLLOWED:
        name = resource.lower()
        arriving = months.flows.on_arrival(resource, months.turns[0], so_far=True)
        left = f"{figure(power.balance(resource))}-{so_far(name)}+{arriving}"
        yield Shorthand(f"left.{name}", exact(f"{left}-[paid]" if resource == PP and months.draws_pp else left))
    for change in _CHANGES:
        yield Step(change, f'IF(AND([runs],[action.buys]*[item.{change}]=1),[first]+[item.months],"")', '""', '""')
    yield Step("verdict", _verdict(months), empty='""')
    is_this_year = f"IFERROR(0+[month],0)<={months.turns[-1]}"
    yield _listed("left_out", f'AND([fault]<>"",{is_this_year})')
    yield _listed("in_doubt", f'AND([runs],LEFT([verdict],1)="{UNKNOWN}",{is_this_year})')


def _listed(name: str, condition: str) -> Step:
    """Gather the numbers of the rows that meet a condition, as in `, 3, 7`."""
    above = f"[{name}^]"
    return Step(name, f'{above}&IF({condition},", "&[row],"")', empty=above, failed=above, opening=" ")


def _verdict(months: Months) -> str:
    now = months.turns[0]
    is_now = '[now]<>""'
    is_refused = f"AND(LEFT([fault],{len(REFUSED)})={quoted(REFUSED)},[mage]>1)"
    may_be_allowed = f"IF({is_refused},[month]+[repeat]>MIN([plan.changes_prices],[plan.changes_mages]),FALSE)"
    short_now = (
        (f"IF(AND({is_now},[{resource.lower()}]>0),[left.{resource.lower()}]<0,FALSE)", quoted(f"{SHORT}{resource}"))
        for resource in FOLLOWED
    )
    return first(
        ("[played]=1", quoted(PLAYED)),
        ('[fault]<>""', f"IF({may_be_allowed},{quoted(MAY_BE_ALLOWED)},[fault])"),
        *short_now,
        (f"AND({is_now},[instalments]>0,[paid]=[paid^])", quoted(NO_INSTALMENT)),
        (f"IF([month]>{now},[gets_no_instalment],FALSE)", _in_that_month(NO_INSTALMENT, "[month]")),
        *(_warning_of(hazard, months.turns) for hazard in months.hazards),
        ("[sent.was_left_out]=1", quoted(WAS_LEFT_OUT)),
        ("[is_as_sent]", quoted(FINE)),
        ('TRIM([@If])<>""', quoted("? Needs a ruling")),
        ("AND([action.has_factor]=1,[last]>=[plan.changes_prices])", quoted(MAY_BE_REPRICED)),
        otherwise="[doubt]",
    )


def _warning_of(hazard: Hazard, turns: range) -> tuple[str, str]:
    """Give the condition on which a hazard concerns a row, and the words. This month's rows are followed one by one."""
    start = "[first]" if hazard.builds_up else f"MAX([first],{turns[0] + 1})"
    last = str(turns[-1]) if hazard.builds_up else f"MIN([last],{turns[-1]})"
    turn = f"INDEX([months.next_{hazard.name}:],{start}-{turns[0]}+1)"
    return f"IF(AND({hazard.rows},{start}<={last}),{turn}<={last},FALSE)", _in_that_month(hazard.words, turn)


def _in_that_month(words: str, turn: str) -> str:
    return f"{quoted(f'{words} in M')}&(MOD({turn},{MONTHS_PER_YEAR})+1)"


def plan_cells(power: Power, situation: Situation, months: Months) -> dict[str, Value]:
    """Return the figures that turn on all the rows: when purchases first change prices or mages, and the `caveats`."""
    coming = dict.fromkeys(_CHANGES, _NEVER)
    for purchase in power.purchases:
        if (item := situation.catalogue.get(name_key(purchase.asset.name))) and item.effects:
            change = "changes_prices" if item.can_be_held else "changes_mages"
            coming[change] = min(coming[change], purchase.due)
    cells: dict[str, Value] = {change: Formula(f"MIN({turn},[{change}#])") for change, turn in coming.items()}
    return cells | {"caveats": Formula("&".join(_caveats(months)))}


def _caveats(months: Months) -> Iterator[str]:
    """Word each way in which the grid may be wrong, if it applies."""
    for step, lead in (("left_out", "Not counted"), ("in_doubt", "Counted, but in doubt")):
        rows = f"MID(INDEX([{step}#],ROWS([{step}#])),4,200)"
        yield f'IF({rows}="","","{lead}: row "&{rows}&" of Orders (see Check). ")'
    is_beyond = "COUNTA([@Action#])>ROWS([action#])-COUNTIF([action#],0)"
    yield f'IF({is_beyond},"Not counted: the orders below the grey cells. ","")'
    if months.flows.resources:
        is_owed = "MAX([months.due_before:])+MAX([months.new:])>0"
        yield f'IF({is_owed},"If instalments delay new batches, their upkeep may start in another month. ","")'


def shown_formulas(months: Months) -> dict[str, str]:
    """Return the formula of each grey column of the Orders sheet."""
    prices = {ETHER: "[ether]", GEODES: "[geodes]", PP: "[pp]+[instalments]" if months.draws_pp else "[pp]"}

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
