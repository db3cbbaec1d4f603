"""How statements, the trail of geodes and a workbook's audit are shown, as lines and as JSON."""

from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from loe.cli.output import numbers, problem_lines
from loe.cli.results import date_json
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.quote import Account
from loe.rules.text import join_with_and, plural

if TYPE_CHECKING:
    from loe.campaign.books import Comparison, GeodeTrail, Statement
    from loe.workbooks.audit.findings import BalanceChange

_DIFFERENCES_SHOWN = 20


def statement_json(statement: "Statement") -> dict[str, Any]:
    resources = {
        s.resource: numbers({"opening": s.opening, "closing": s.closing}) | {"entries": list(map(_move_json, s.moves))}
        for s in statement.sections
    }
    period = {"from": date_json(statement.since), "to": date_json(statement.until)}
    return {"power": statement.power, **period, "resources": resources}


def statement_lines(statement: "Statement") -> Iterator[str]:
    yield f"{statement.power}, {show_turn(statement.since)} to {show_turn(statement.until)}"
    for section in statement.sections:
        yield f"\n{section.resource}"
        yield from _account_lines(section.opening, section.moves, section.closing)
    if not statement.sections:
        yield "Nothing was held or moved in that time."


def geodes_json(trail: "GeodeTrail") -> dict[str, Any]:
    return {
        "problems": trail.problems,
        **numbers({"entered": trail.entered, "left": trail.left, "held": trail.held, "in_transit": trail.in_transit}),
        "sources": numbers(trail.sources),
        "sinks": numbers(trail.sinks),
        "transfers": [
            date_json(t.turn)
            | {"from": t.sender, "to": t.receiver, "account": t.account, "entries": t.entries}
            | numbers({"amount": t.amount})
            for t in trail.transfers
        ],
        "investments": [
            date_json(each.turn)
            | {"power": each.power, "order": each.order, "entry": each.entry, "now": each.now}
            | numbers({"amount": each.amount})
            for each in trail.investments
        ],
        "yields": numbers(trail.yields),
        "powers": {
            name: numbers({"held": h.held}) | {"gains": numbers(h.gains), "entries": list(map(_move_json, h.moves))}
            for name, h in trail.powers.items()
        },
    }


def geodes_lines(trail: "GeodeTrail") -> Iterator[str]:
    """The totals come last, where a terminal leaves them in sight."""
    for name, holding in trail.powers.items():
        if holding.moves:
            yield name
            yield from _account_lines(None, holding.moves, holding.held)
            yield ""
    if trail.transfers:
        yield "Between powers"
        rows = [
            (show_turn(t.turn), format_number(t.amount), t.sender, t.receiver, t.account, join_with_and(t.entries))
            for t in trail.transfers
        ]
        yield from table_lines([("Month", "Geodes", "From", "To", "Kind", "Entries"), *rows], figures=[1])
        yield ""
    yield from _asset_lines(trail)
    if used := [account for account in Account if any(account in holding.gains for holding in trail.powers.values())]:
        yield "By power"
        figures = {name: [*(h.gains.get(a, ZERO) for a in used), h.held] for name, h in trail.powers.items()}
        sums = [sum(column, ZERO) for column in zip(*figures.values(), strict=True)]
        cells = [(name, *map(format_number, row)) for name, row in (*figures.items(), ("All", sums))]
        header = ("", *map(str.capitalize, used), "Held")
        yield from table_lines([header, *cells], figures=range(1, len(header)))
        yield ""
    yield f"Entered the game: {_itemised(trail.entered, trail.sources)}"
    yield f"Left the game: {_itemised(trail.left, trail.sinks)}"
    if trail.in_transit:
        yield f"On the way to another power: {format_number(trail.in_transit)}"
    yield f"Held: {format_number(trail.held)}"
    yield from problem_lines(trail.problems) or ["Every geode is accounted for."]


def _asset_lines(trail: "GeodeTrail") -> Iterator[str]:
    if trail.investments:
        yield "Into assets"
        rows = [
            (show_turn(each.turn), format_number(each.amount), each.power, str(each.entry), each.order, each.now)
            for each in trail.investments
        ]
        yield from table_lines([("Month", "Geodes", "Power", "Entry", "Order", "Now"), *rows], figures=[1, 3])
        yield ""
    if trail.yields:
        yield "From assets, less their upkeep"
        yield from table_lines([(name, format_number(amount)) for name, amount in trail.yields.items()], figures=[1])
        yield ""


def comparison_json(compared: "Comparison") -> dict[str, Any]:
    differences = [
        date_json(d.turn)
        | {"entries": d.entries, "stated": numbers(d.stated), "ledger": numbers(d.ledger), "problem": d.problem}
        for d in compared.differences
    ]
    fields = {name: getattr(compared, name) for name in ("file", "power", "stamp", "entry", "compared")}
    return fields | {"differences": differences}


def comparison_lines(compared: "Comparison", *, sound: bool) -> Iterator[str]:
    """A stamp proves nothing unless the chain under it is `sound`."""
    if compared.stamp == "holds" and sound:
        yield f"Nothing up to entry {compared.entry} has changed since {compared.file} was written."
    elif compared.stamp == "none":
        yield f"{compared.file} has no Ledger stamp, so it says nothing about the chain."
    yield from problem_lines(compared.faults)
    yield from problem_lines(compared.warnings, "warning")
    counts = join_with_and(f"{n} on {sheet}" for sheet, n in compared.compared.items())
    if not compared.differences:
        if counts:
            yield f"The figures compared agree with the ledger: {counts}."
        return
    first = compared.differences[0]
    preposition = "at" if len(first.entries) == 1 else "at or after"
    at = f", {preposition} entry {first.entries[0]}" if first.entries else ""
    yield f"The figures of {compared.power} first differ from the ledger's in {show_turn(first.turn)}{at}."
    yield from problem_lines(difference.problem for difference in compared.differences[:_DIFFERENCES_SHOWN])
    if more := len(compared.differences[_DIFFERENCES_SHOWN:]):
        yield f"And {plural(more, 'later difference')}; --json lists them all."


def _move_json(move: "BalanceChange") -> dict[str, Any]:
    entry = move.entry
    words = {"memo": entry.memo, "cause": entry.cause, "working": entry.working, "reverses": entry.reverses}
    figures = numbers({"amount": move.amount, "balance": move.balance})
    return {"entry": move.number, **date_json(entry.turn), **figures, **words}


def _account_lines(opening: Decimal | None, moves: Sequence["BalanceChange"], closing: Decimal) -> Iterator[str]:
    rows = [("Entry", "Month", "Amount", "Balance", "What")]
    if opening is not None:
        rows.append(("", "", "", format_number(opening), "brought forward"))
    for move in moves:
        entry = move.entry
        month = show_turn(move.entry.turn)
        what = f"{entry.memo} (takes back entry {entry.reverses})" if entry.reverses else entry.memo
        cause = entry.cause.removeprefix(f"{month}, ").removeprefix(month)
        if cause:
            what = f"{what}  [{cause}]"
        rows.append((str(move.number), month, format_number(move.amount), format_number(move.balance), what))
        rows += [("", "", "", "", f"  {line}") for line in entry.working.splitlines()]
    return table_lines([*rows, ("", "", "", format_number(closing), "closing balance")], figures=[0, 2, 3])


def _itemised(amount: Decimal, parts: Mapping[str, Decimal]) -> str:
    return (
        f"{format_number(amount)} ({', '.join(f'{name} {format_number(n)}' for name, n in parts.items())})"
        if parts
        else format_number(amount)
    )


def table_lines(rows: Sequence[Sequence[str]], *, figures: Container[int]) -> Iterator[str]:
    """Never wrapped or cut, so that it can be searched and pasted into a post. `figures` are set to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (_padded(cell, widths[at], right=at in figures) for at, cell in enumerate(row))
        yield f"  {'  '.join(cells)}".rstrip()


def _padded(cell: str, width: int, *, right: bool) -> str:
    """The width is a terminal's, in which some characters take two columns and some none."""
    length = len(cell) + width - cell_len(cell)
    return cell.rjust(length) if right else cell.ljust(length)
