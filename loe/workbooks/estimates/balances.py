"""The running balances, the verdict that draws on them, and the cells that show both on the Orders sheet."""

from collections.abc import Iterator
from decimal import Decimal

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import ETHER, GEODES, PP, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, year_end
from loe.workbooks.estimates.later_months import FOLLOWED, Closings, expires_monthly, first_overdrawn
from loe.workbooks.estimates.notation import Quantity, Step, exact, first, quoted

PLAYED = "Played"
SHORT = "Short of "

COSTS = {ETHER: "Ether cost", GEODES: "Geode cost", PP: "PP cost"}
LEFT = {resource: f"{resource} left" for resource in COSTS}
BY_M12 = {resource: f"{resource} by M12" for resource in FOLLOWED}
"""The columns for each resource."""


def balances(power: Power, situation: Situation, closings: Closings) -> Iterator[Quantity]:
    """`power` is as the month's opening leaves it. `now` is the row's number if it is paid for in this month."""
    turn = situation.turn
    m12 = year_end(turn)
    yield Step("now", f'IF(AND([runs],[played]=0,[month]={turn}),[row],"")', empty='""')
    yield Step("first", 'IF([runs],[month]+[played],"")', empty='""')
    yield Step("last", 'IF([runs],[month]+[repeat]-1,"")', empty='""')
    for resource in BY_M12:
        name = resource.lower()
        times = f"MAX(0,MIN([last],{m12})-[first]+1)"
        if expires_monthly(power, resource):
            times = f"([first]<={m12})*([last]>={m12})"
        above = f"[{name}_by_m12^]"
        formula = f"IF([runs],{exact(f'{above}-[{name}]*{times}')},{above})"
        yield Step(f"{name}_by_m12", formula, empty=above, opening=closings[m12].get(resource, ZERO))
    yield _instalments_paid(power, situation)
    yield Step("verdict", _verdict(power, situation), empty='""')


def _so_far(step: str) -> str:
    """Its sum over this month's rows, down to this one."""
    return f'SUMIF([now*],"<="&[row],[{step}*])'


def _left(power: Power, resource: str) -> str:
    """Before any instalments."""
    return f"{_figure(power.balance(resource))}-{_so_far(resource.lower())}"


def _figure(amount: Decimal) -> str:
    return f"({amount:f})"


def _instalments_paid(power: Power, situation: Situation) -> Step:
    """So far this month: all that is owed, as far as the allowance and the PP go."""
    owed = sum((build.owed for build in power.builds), ZERO)
    bounds = [
        f"{_figure(owed)}+{_so_far('instalments')}",
        f"{_figure(power.allowance - power.log.allowance_used)}+{_so_far('allowance')}",
    ]
    if situation.rules.artificing_draws_pp:
        bounds.append(_left(power, PP))
    pays = 'IF([now]="",FALSE,[instalments]+[allowance]>0)'
    return Step("paid", f"IF({pays},MAX([paid^],MIN({','.join(bounds)})),[paid^])", empty="[paid^]", opening=0)


def _balance(power: Power, situation: Situation, resource: str) -> str:
    draws = resource == PP and situation.rules.artificing_draws_pp
    return exact(f"{_left(power, resource)}{'-[paid]' if draws else ''}")


def _verdict(power: Power, situation: Situation) -> str:
    def short(resource: str, applies: str, balance: str, when: str = "") -> tuple[str, str]:
        return f"AND({applies},[{resource.lower()}]>0,{balance}<0)", quoted(f"{SHORT}{resource}{when}")

    def short_later(resource: str) -> tuple[str, str]:
        is_short, month = first_overdrawn(resource, situation.turn)
        return is_short, f"{quoted(f'{SHORT}{resource} in M')}&{month}"

    is_now = '[now]<>""'
    this_year = f"[month]<={year_end(situation.turn)}"
    return first(
        ("[played]=1", quoted(PLAYED)),
        ('[fault]<>""', "[fault]"),
        *(short(resource, is_now, _balance(power, situation, resource)) for resource in LEFT),
        (f"AND({is_now},[instalments]>0,[paid]=[paid^])", quoted(f"{SHORT}PP or allowance")),
        *map(short_later, FOLLOWED),
        *(short(resource, this_year, f"[{resource.lower()}_by_m12]", " by M12") for resource in BY_M12),
        otherwise="[doubt]",
    )


def shown(power: Power, situation: Situation) -> dict[str, str]:
    """The formula of each estimate on the Orders sheet."""
    instalments = "+[instalments]" if situation.rules.artificing_draws_pp else ""
    prices = {ETHER: "[ether]", GEODES: "[geodes]", PP: f"[pp]{instalments}"}
    month = f'"Y"&(INT([ready]/{MONTHS_PER_YEAR})+1)&" M"&(MOD([ready],{MONTHS_PER_YEAR})+1)'
    return {
        "Check": "[verdict]",
        **{column: f'IF([verdict]="{PLAYED}","",{prices[resource]})' for resource, column in COSTS.items()},
        "Ready": f'IF(AND([fault]="",ISNUMBER([ready]),[verdict]<>"{PLAYED}"),{month},"")',
        **{column: _balance(power, situation, resource) for resource, column in LEFT.items()},
        **{column: f"[{resource.lower()}_by_m12]" for resource, column in BY_M12.items()},
    }
