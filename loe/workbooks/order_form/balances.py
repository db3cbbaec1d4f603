"""The running balances, the verdict that draws on them, and the cells that show both on the Orders sheet."""

from collections.abc import Iterator

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import ETHER, GEODES, PP, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, year_end
from loe.workbooks.order_form.closings import FOLLOWED, Closings, expires_monthly
from loe.workbooks.order_form.flows import Flows
from loe.workbooks.order_form.later_months import NO_INSTALMENT, RISKS, SHORT, SHORTAGES, in_that_month, watched
from loe.workbooks.order_form.leeway import MAY_BE_ALLOWED, MAY_BE_REPRICED, marked
from loe.workbooks.order_form.notation import Quantity, Shorthand, Step, exact, figure, first, quoted, so_far

PLAYED = "Played"

COSTS = {ETHER: "Ether cost", GEODES: "Geode cost", PP: "PP cost"}
LEFT = {resource: f"{resource} left" for resource in FOLLOWED}
BY_M12 = {resource: f"{resource} by M12" for resource in FOLLOWED}
"""The columns for each resource. The form shows those that the Orders sheet's layout has."""


def balances(power: Power, situation: Situation, closings: Closings, flows: Flows) -> Iterator[Quantity]:
    """`power` is as the month's opening leaves it. `now` is the row's number if it is paid for in this month."""
    turn = situation.turn
    m12 = year_end(turn)
    yield Step("first", 'IF([runs],[month]+[played],"")', empty='""')
    yield Step("last", 'IF([runs],[month]+[repeat]-1,"")', empty='""')
    yield Step("now", f'IF([first]={turn},[row],"")', empty='""')
    yield Shorthand("times", f"MAX(0,MIN([last],{m12})-[first]+1)")
    for resource in FOLLOWED:
        name = resource.lower()
        draws = resource == PP and situation.rules.artificing_draws_pp
        times = f"([first]<={m12})*([last]>={m12})" if expires_monthly(power, resource) else "[times]"
        above = f"[{name}_by_m12^]"
        formula = f"IF([runs],{exact(f'{above}-[{name}]*{times}+{flows.by_m12(resource)}')},{above})"
        yield Step(f"{name}_by_m12", formula, empty=above, opening=closings[m12].get(resource, ZERO))
        by_m12 = f"[{name}_by_m12]"
        yield Shorthand(f"year.{name}", exact(f"{by_m12}-MIN([owed],[plan.paid])") if draws else by_m12)
        left = f"{figure(power.balance(resource))}-{so_far(name)}+{flows.on_arrival(resource, turn, so_far=True)}"
        yield Shorthand(f"left.{name}", exact(f"{left}-[paid]" if draws else left))
    yield Step("verdict", _verdict(situation.turn), empty='""')


def _verdict(now: int) -> str:
    is_now = '[now]<>""'

    def short_now(resource: str) -> tuple[str, str]:
        name = resource.lower()
        return f"IF(AND({is_now},[{name}]>0),[left.{name}]<0,FALSE)", quoted(f"{SHORT}{resource}")

    def short_by_m12(resource: str) -> tuple[str, str]:
        name = resource.lower()
        return f"AND([{name}_by_m12]<[{name}_by_m12^],[year.{name}]<0)", quoted(f"{SHORT}{resource} by M12")

    return first(
        ("[played]=1", quoted(PLAYED)),
        ('[fault]<>""', f"IF([may_be_allowed],{quoted(MAY_BE_ALLOWED)},[fault])"),
        *map(short_now, FOLLOWED),
        (f"AND({is_now},[instalments]>0,[paid]=[paid^])", quoted(NO_INSTALMENT)),
        (f"IF([month]>{now},[gets_no_instalment],FALSE)", in_that_month(NO_INSTALMENT, "[month]")),
        *watched(SHORTAGES, now),
        *map(short_by_m12, FOLLOWED),
        *watched(RISKS, now),
        ("[may_be_repriced]", quoted(MAY_BE_REPRICED)),
        otherwise="[doubt]",
    )


def shown(situation: Situation) -> dict[str, str]:
    """The formula of each estimate on the Orders sheet."""
    instalments = "+[instalments]" if situation.rules.artificing_draws_pp else ""
    prices = {ETHER: "[ether]", GEODES: "[geodes]", PP: f"[pp]{instalments}"}
    month = f'"Y"&(INT([ready]/{MONTHS_PER_YEAR})+1)&" M"&(MOD([ready],{MONTHS_PER_YEAR})+1)'
    return {
        "Check": "[verdict]",
        **{column: f'IF([verdict]="{PLAYED}","",{prices[resource]})' for resource, column in COSTS.items()},
        "Ready": f'IF(AND([fault]="",ISNUMBER([ready]),[verdict]<>"{PLAYED}"),{month},"")',
        **{column: f"[left.{resource.lower()}]" for resource, column in LEFT.items()},
        **{column: marked(resource, f"[year.{resource.lower()}]", situation) for resource, column in BY_M12.items()},
    }
