"""Marking a year's balance that is not exact, with the side on which the true one lies."""

from collections.abc import Iterable, Iterator

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import PP
from loe.rules.calendar import year_end
from loe.workbooks.order_form.closings import FOLLOWED
from loe.workbooks.order_form.flows import Flows, upkeep_awaits_instalments
from loe.workbooks.order_form.notation import Quantity, Shorthand, Step, quoted
from loe.workbooks.order_form.prices import REFUSED, declared

AT_LEAST = "≥"
AT_MOST = "≤"
ABOUT = "≈"
_MARKS = (AT_LEAST, AT_MOST, ABOUT)

MAY_BE_REPRICED = "? A new asset may change this"
MAY_BE_ALLOWED = "? Refused, unless a purchase helps"


def leeway(power: Power, situation: Situation, flows: Flows) -> Iterator[Quantity]:
    """`leeway` gathers a tag, such as ≥E, for each way in which the rows so far leave a resource in doubt."""
    m12 = year_end(situation.turn)
    yield Shorthand("may_be_repriced", "IF([runs],AND([action.has_factor]=1,[last]>=[plan.repriced]),FALSE)")
    is_refused = f"AND(LEFT([fault],{len(REFUSED)})={quoted(REFUSED)},[mage]>1)"
    yield Shorthand("may_be_allowed", f"IF({is_refused},[month]+[repeat]>MIN([plan.repriced],[plan.trained]),FALSE)")

    is_unpriced = 'AND(LEFT([fault],1)="?",[played]=0)'
    left_out = (
        (f"IF({is_unpriced},IFERROR([action.is_free]=0,TRUE),FALSE)", _tags(AT_MOST)),
        (f"IF({is_unpriced},IFERROR([action.has_flows]=1,TRUE),FALSE)", _tags(AT_LEAST, flows.resources)),
        ("[may_be_allowed]", _tags(AT_MOST)),
    )
    may_be_repaid = declared(lambda estimate: estimate.may_be_repaid, "FALSE")
    counted = (
        (may_be_repaid, _tags(AT_LEAST)),
        (f"AND([played]=1,{may_be_repaid})", _tags(AT_MOST) if power.log.results else ""),
        (f"AND([may_be_repriced],[plan.repriced]<={m12})", _tags(AT_LEAST) + _tags(AT_MOST)),
        *_arrivals_in_doubt(power, situation, flows),
    )
    tags = f'IF(IFERROR(0+[month],0)>{m12},"",IF([runs],{_gathered(counted)},{_gathered(left_out)}))'
    yield Step("leeway", f"[leeway^]&{tags}", empty="[leeway^]", failed="[leeway^]", opening="|")


def _arrivals_in_doubt(power: Power, situation: Situation, flows: Flows) -> Iterator[tuple[str, str]]:
    """Upkeep is counted as if no instalment held a new build back, and the rows moved no older one's arrival."""
    m12 = year_end(situation.turn)
    for resource in flows.resources:
        has_upkeep = f"AND([instalments]>0,[{resource.lower()}_flow]<0)"
        may_be_late = f"AND([starts]<={m12},OR([last]>[first],[ready]+{flows.batch_lag}>[starts]))"
        yield f"IF({has_upkeep},{may_be_late},FALSE)", _tags(AT_LEAST, [resource])
        if upkeep_awaits_instalments(resource, power, situation):
            takes_pp = "OR([pp]>0,[pp_flow]<0)" if PP in flows.resources else "[pp]>0"
            yield f"AND({takes_pp},[plan.is_starved]=1)", _tags(AT_LEAST, [resource])
            adds_pp = "OR([allowance]>0,[pp_flow]>0)" if PP in flows.resources else "[allowance]>0"
            yield adds_pp, _tags(AT_MOST, [resource])


def _tags(mark: str, resources: Iterable[str] = FOLLOWED) -> str:
    return "".join(f"{mark}{resource[0]}" for resource in resources)


def _gathered(cases: Iterable[tuple[str, str]]) -> str:
    return "&".join(f'IF({condition},{quoted(tags)},"")' for condition, tags in cases if tags)


def marked(resource: str, balance: str, situation: Situation) -> str:
    """The balance as a number where it is exact, and otherwise as text that starts with its mark."""
    more, less = (f"ISNUMBER(FIND({quoted(_tags(mark, [resource]))},[leeway]))" for mark in (AT_LEAST, AT_MOST))
    is_in_doubt = f"ISNUMBER(FIND({quoted(resource[0])},[leeway]))"
    if resource == PP and situation.rules.artificing_draws_pp:
        more = f"OR({more},[plan.is_shared]*[owed]*([plan.owed]-[owed])>0)"
        less = f"OR({less},[plan.is_starved]*[owed]*([pp_by_m12]<>[plan.last_pp])>0)"
        is_in_doubt = f"OR({more},{less})"
    mark = f"MID({quoted(''.join(_MARKS))},{more}+2*{less},1)"
    return f'IF({is_in_doubt},{mark}&" "&{balance},{balance})'


def with_mark(balance: float, *, may_be_more: bool, may_be_less: bool) -> str | float:
    """As `marked` shows it."""
    if not may_be_more and not may_be_less:
        return balance
    return f"{_MARKS[may_be_more + 2 * may_be_less - 1]} {balance:.15g}"
