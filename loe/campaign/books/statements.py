"""One power's entries, resource by resource, with running balances."""

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.reports.statement import Statement, statement_of
from loe.rules.amounts import ZERO
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.problems import Problem, Refused, Unreadable
from loe.workbooks.audit.findings import own_resource


def whole_statement(uow: UnitOfWork, power: Power) -> Statement:
    """Return every entry of the power's that stands."""
    lines = list(uow.journal.lines(power=power.id))
    now = uow.world.turn
    joined = next((line.entry.turn for line in lines if line.entry.change), now)
    return statement_of(power.name, lines, dict.fromkeys(power.balances, ZERO), joined, now)


def statement(uow: UnitOfWork, power: Power, resource: str, since: str, until: str) -> Statement:
    """A statement for the months and the resource as they were typed. Each that is left blank means all."""
    whole = whole_statement(uow, power)
    now = whole.until
    try:
        name = own_resource(power, resource) if resource else ""
        last = min(now, parse_turn(until, now)) if until else now
        first = parse_turn(since, now) if since else min(whole.since, last)
    except Unreadable as error:
        raise Refused(Problem("unreadable", str(error))) from None
    if first > last:
        end = "the open turn" if last == now else "the statement's last month"
        raise Refused(Problem("wrong-turn", f"{show_turn(first)} is after {end}, {show_turn(last)}; start earlier"))
    return whole.between(first, last, name)
