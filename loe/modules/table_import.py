"""Imports a result table from a sheet's rows or a Foundry VTT RollTable export."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from msgspec import Struct

from loe.modules.foundry_text import plain_text
from loe.modules.registry import find_module, module_names
from loe.modules.results import Span, Table, TableEntry, Tables, table_key
from loe.rules import limits
from loe.rules.house import HouseRules
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.text import fold, listing

__all__ = ["Table", "Tables", "table_from_foundry", "table_from_rows", "table_names", "warn_if_unreached"]

_UPWARDS = limits.NUMBER
_RANGE = re.compile(r"(\d{1,9})(?: ?(?:-|\u2212|to|\.\.) ?(\d{1,9})| ?(\+|or more))?", re.ASCII)


class _Found(Struct, frozen=True):
    """An entry, with the way to tie a problem to where it was typed."""

    entry: TableEntry
    locate: Callable[[Problem], Problem]


class _FoundryResult(Struct, frozen=True):
    """Up to version 12 a result has `text`; from 13, a `name` and a `description` in HTML."""

    range: tuple[int, int]
    text: str | None = None
    name: str | None = None
    description: str | None = None


class _FoundryTable(Struct, frozen=True):
    results: list[_FoundryResult]


def table_names() -> dict[str, Span]:
    """The tables that modules point to. Capitals stand for any name: `wild-SCHOOL` allows `wild-destruction`."""
    return {name: span for module in module_names() for name, span in find_module(module).tables.items()}


def table_from_rows(name: str, rows: Sequence[Row]) -> Table:
    """Each row has a Result, and a Roll (`7`, `1-33`, `29+`) or a From and a To. `Table.name` is the key to use."""
    found: list[_Found] = []
    problems: list[Problem] = []
    for row in rows:
        cells = Cells(row)
        column = "From" if cells.has("From") and not cells.has("Roll") else "Roll"
        cells.require(column, "Result")
        rolls = cells.get(column, _parse_rolls, None)
        if rolls and column == "From":
            rolls = rolls[0], cells.get("To", _parse_top, rolls[1])
        text = cells.text("Result")
        problems += cells.problems
        if rolls:
            found.append(_Found(TableEntry(*rolls, text), partial(_at_cell, row, column)))
    return _table(name, found, problems, rows[0].file if rows else "", complete=len(found) == len(rows))


def table_from_foundry(name: str, data: bytes, file: str) -> Table:
    """Reads the JSON that Export Data saves for a rollable table, keeping its words and dropping its markup."""
    if len(data) > limits.FILE_BYTES:
        raise Refused(Problem("over-limit", f"a table's file is at most {limits.FILE_BYTES:,} bytes", file=file))
    try:
        results = msgspec.json.decode(data.decode("utf-8-sig"), type=_FoundryTable, strict=False).results
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        message = f"this is not a Foundry RollTable ({error}); right-click the table in Foundry and choose Export Data"
        raise Refused(Problem("unreadable", message, file=file)) from error
    if len(results) > limits.ROWS:
        raise Refused(Problem("over-limit", f"a table has at most {limits.ROWS:,} results; use fewer", file=file))
    found: list[_Found] = []
    problems: list[Problem] = []
    for number, result in enumerate(results, 1):
        locate = partial(_at_result, file, number)
        parts = (plain_text(result.name or ""), plain_text(result.description or result.text or ""))
        text = ": ".join(dict.fromkeys(filter(None, parts)))
        if not 0 < len(text) <= limits.TEXT_LENGTH:
            problems.append(locate(Problem("unreadable", f"give it a text of 1 to {limits.TEXT_LENGTH:,} characters")))
        found.append(_Found(TableEntry(*result.range, text), locate))
    return _table(name, found, problems, file, complete=True)


def warn_if_unreached(table: Table, rules: HouseRules) -> list[Problem]:
    """A school or sphere may have any name at the game's own table, but a turn only rolls for magical categories."""
    module = table.name.partition("-")[0]
    reached = [table_key(f"{module}-{category}") for category in rules.categories]
    if module not in ("wild", "isil") or table.name in reached:
        return []
    message = f"only loe roll will use {table.name}; for a turn to use it, name it {listing(reached, 'or')}"
    return [Problem("unreached-table", message)]


def _parse_rolls(text: str) -> tuple[int, int]:
    if not (parts := _RANGE.fullmatch(fold(text))):
        raise Unreadable(f"'{text}' is not a roll; type one such as 7, 1-33 or 29+, in a cell formatted as text")
    low, high = (100 if part == "00" else int(part) for part in (parts[1], parts[2] or parts[1]))
    return low, _UPWARDS if parts[3] else high


def _parse_top(text: str) -> int:
    return 100 if text == "00" else parse_whole(text)


def _at_cell(row: Row, column: str, problem: Problem) -> Problem:
    return row.locate(Problem(problem.code, problem.message, column))


def _at_result(file: str, number: int, problem: Problem) -> Problem:
    return Problem(problem.code, f"result {number}: {problem.message}", file=file)


def _table(name: str, found: list[_Found], problems: list[Problem], file: str, *, complete: bool) -> Table:
    """An unreadable row would show as a gap too, so the ranges are only checked when all of them are known."""
    key = table_key(name)
    names = table_names()
    span = next((span for known, span in names.items() if re.fullmatch(re.sub("[A-Z]+$", ".+", known), key)), None)
    if span is None or len(key) > limits.NAME_LENGTH:
        message = f"no table '{name}'; choose from {listing(names, 'or')}, with a name in place of the capitals"
        raise Refused(Problem("unknown-table", message), *problems)
    found.sort(key=lambda item: (item.entry.low, item.entry.high))
    refuse_if(problems + (_check_ranges(key, span, found, file) if complete else []))
    return Table(key, tuple(item.entry for item in found))


def _check_ranges(name: str, span: Span, found: list[_Found], file: str) -> list[Problem]:
    problems = []
    covered = span.low - 1
    for item in found:
        low = item.entry.low
        high = item.entry.high
        faults = []
        if low > high:
            problems.append(item.locate(Problem("unreadable", f"{low}-{high} runs backwards; put the low roll first")))
            continue
        top = low if high == _UPWARDS else high
        if (low < span.low and span.top != "open") or (top > span.high and span.top == "fixed"):
            faults.append(("table-range", f"{_rolls(low, high)} is outside {name}, which runs from {span}; change it"))
        if high >= _UPWARDS and span.top == "own":
            faults.append(("table-range", f"the last roll of {name} sets its die; give it an end, as in 91-100"))
        if low > covered + 1:
            faults.append(("table-gap", f"nothing covers {_rolls(covered + 1, low - 1)}; add it or widen a range"))
        elif max(low, span.low) <= min(high, covered):
            faults.append(("table-overlap", f"{_rolls(low, min(high, covered))} is covered twice; narrow a range"))
        problems += [item.locate(Problem(*fault)) for fault in faults]
        covered = max(covered, high)
    needed = span.low if span.top == "own" else span.high
    if covered < needed:
        message = f"nothing covers {_rolls(covered + 1, needed)}, and {name} runs from {span}; add the missing results"
        problems.append(Problem("table-gap", message, file=file))
    return problems


def _rolls(low: int, high: int) -> str:
    return f"{low}+" if high == _UPWARDS else f"{low}" if low == high else f"{low}-{high}"
