"""One power's entries, resource by resource, with running balances."""

from collections import defaultdict
from decimal import Decimal

from msgspec import Struct

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.reports.statement import traced
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.problems import Problem, Refused, Unreadable
from loe.workbooks.audit.findings import BalanceChange, balance_after, own_resource


class ResourceHistory(Struct, frozen=True):
    resource: str
    opening: Decimal
    moves: list[BalanceChange]
    closing: Decimal


class Statement(Struct, frozen=True):
    """`since` and `until` are turns, and both are included."""

    power: str
    since: int
    until: int
    sections: list[ResourceHistory]


def history(uow: UnitOfWork, power: Power) -> dict[str, list[BalanceChange]]:
    """Every move that stands, oldest first, for each of the power's resources."""
    moves = defaultdict[str, list[BalanceChange]](list, {name: [] for name in power.balances})
    for line in traced(uow.journal.lines(power=power.id)):
        for name, amount in line.entry.change.items():
            moves[name].append(BalanceChange(line.number, line.entry, amount, balance_after(moves[name]) + amount))
    return dict(moves)


def statement(uow: UnitOfWork, power: Power, resource: str, since: str, until: str) -> Statement:
    """With no resource named, it has a section for each one that was held or moved in those months."""
    moves = history(uow, power)
    now = uow.world.turn
    joined = min((each[0].entry.turn for each in moves.values() if each), default=now)
    try:
        names = [own_resource(power, resource)] if resource else list(moves)
        last = min(now, parse_turn(until, now)) if until else now
        first = parse_turn(since, now) if since else min(joined, last)
    except Unreadable as error:
        raise Refused(Problem("unreadable", str(error))) from None
    if first > last:
        end = "the open turn" if last == now else "the statement's last month"
        raise Refused(Problem("wrong-turn", f"{show_turn(first)} is after {end}, {show_turn(last)}; start earlier"))

    def section(name: str) -> ResourceHistory:
        opening = balance_after([move for move in moves[name] if move.entry.turn < first])
        within = [move for move in moves[name] if first <= move.entry.turn <= last]
        return ResourceHistory(name, opening, within, within[-1].balance if within else opening)

    return Statement(power.name, first, last, [s for s in map(section, names) if resource or s.opening or s.moves])
