"""Reads a workbook that a player sends back. Only its orders count: any other edit is at most a proposal."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.power import Power, Spell
from loe.engine.model.proposals import differences
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Channel, OrderFile, Submission, numbered
from loe.formats.file_types import PASTED
from loe.formats.grid import Cell
from loe.reports.data import Stamp, parse_stamp
from loe.rules.calendar import parse_turn
from loe.rules.catalogue import Catalogue
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import Remap
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key, parse_name, parse_yes_no, plural, tidy
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS, Sheet
from loe.workbooks.read.roster.castings import casting_lines
from loe.workbooks.read.roster.context import Roster, RowValues
from loe.workbooks.read.roster.mages import point_out_smaller_circles
from loe.workbooks.read.roster.sheets import asset_lines, claims_to_keep, read_holdings, read_levels
from loe.workbooks.read.roster.units import build_lines
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.table import UNREAD

_WAY_OUT = "the ledger stands, and only an order or the moderator can change it"
S = TypeVar("S", bound=Struct)
_PROPOSING = ("Magic", "Artificing allowance")
"""The labels of the Power sheet that describe the power and not the file."""


class Header(Struct, frozen=True):
    """Whose file it is and for which month, as far as its Power sheet says."""

    name: str
    turn: int | None
    stamp: Stamp | None
    confirms: bool
    row: Row
    problems: list[Problem]


def read_header(book: Spreadsheet, now: int | None = None) -> Header:
    """Read the Power sheet. Given the open turn, a month needs no year, but a bare number is never a month."""
    table = book.named_table(POWER)
    row = table.rows[0] if table.rows else Row({}, 0, book.name)
    cells = Cells(replace(row, problems=tuple(p for p in row.problems if p.column not in _PROPOSING)))
    return Header(
        cells.get("Name", parse_name, ""),
        cells.get("Turn", lambda text: parse_turn(text, None if text.isdigit() else now), None),
        cells.get("Ledger", parse_stamp, None),
        cells.get("Figures confirmed", parse_yes_no, False),
        row,
        table.problems + cells.problems,
    )


def read_submission(
    book: Spreadsheet, power: Power, situation: Situation, baseline: Power | None = None
) -> tuple[Submission, list[Problem]]:
    """Return the submission and its warnings. `baseline` is the power when the workbook was written."""
    if not (orders := book.table(ORDERS)):
        message = "this workbook has no Orders sheet; add one (an empty one is a pass), or correct its name"
        missing = Problem("unreadable", message, file=book.name, remedy=Remap("", (ORDERS.name,)))
        raise Refused(missing, *book.near_misses([ORDERS.name]))
    if orders.problems:
        raise Refused(*orders.problems, *orders.warnings)
    warnings = [*book.unread_sheets(), *_unread_records(book), *orders.warnings]
    if not orders.rows:
        message = f"there are no orders here, so {power.name} passes; if you meant to give some, send the right file"
        warnings.append(Problem("empty-orders", message, file=book.name, sheet="" if book.is_csv else ORDERS.name))

    roster = Roster(book, situation.rules, situation.turn)
    for row in roster.table(POWER):
        roster.named[POWER.name][""] = row
        read_levels(roster, Cells(replace(row, problems=tuple(p for p in row.problems if p.column in _PROPOSING))))
    read_holdings(roster)
    point_out_smaller_circles(roster, baseline or power)
    stated = _rebased(roster.power, baseline, power) if baseline else roster.power
    describes_power = any(sheet.name in roster.columns for sheet in (BUDGET, MAGES, UNITS))
    submission = Submission(
        numbered(orders.rows, Channel.FILE),
        files=(OrderFile(book.name, book.digest, is_post=book.name == PASTED),),
        spellbook=_spellbook(roster, power),
        proposals=tuple(differences(power, stated, roster.columns)) if describes_power else (),
        confirms=read_header(book).confirms,
        claims=claims_to_keep(roster),
    )
    warnings += roster.warnings
    warnings += (p.with_cause(f"not read, so the ledger stands: {p.cause}", "ledger-stands") for p in roster.problems)
    if book.written_by_loe:
        warnings += _edits_to_records(book, baseline or power, situation.catalogue)
    return submission, [*warnings, *dict.fromkeys(_overruled_edits(roster, stated, power))]


def _unread_records(book: Spreadsheet) -> Iterator[Problem]:
    own = with_own_records(book)
    for sheet in (CASTINGS, BUILDS, ASSETS):
        for title in map(tidy, [] if own.has(sheet.name) else book.titles_of(sheet.name)):
            message = f"the sheet '{title}' is not read with orders, though loe keeps it as your own; {_WAY_OUT}"
            yield Problem(UNREAD, message, title, file=book.name, sheet=title)


def _rebased(stated: Power, baseline: Power, power: Power) -> Power:
    """Return the power as it is now, with whatever the player changed since the baseline."""
    kept = _merged(stated, baseline, power)
    kept.magic = stated.magic if stated.magic != baseline.magic else power.magic
    kept.resources = _merged_by_key(stated.resources, baseline.resources, power.resources)
    kept.mages = _merged_by_key(stated.mages, baseline.mages, power.mages)
    kept.units = _merged_by_key(stated.units, baseline.units, power.units)
    for key, unit in stated.units.items():
        if (was := baseline.units.get(key)) and (now := power.units.get(key)):
            is_left_alone = unit.deployment == was.deployment and bool(was.batches or unit.place == was.place)
            has_moved_whole = unit.owned == was.owned and unit.is_all_at_home and was.is_all_at_home
            deployed = now if is_left_alone else unit
            if has_moved_whole and not is_left_alone:
                deployed = replace(now, place=unit.place)
            kept.units[key] = replace(deployed, name=now.name, design=_merged(unit.design, was.design, now.design))
    changed = {name: figure for name, figure in stated.balances.items() if figure != baseline.balance(name)}
    kept.balances = {name: changed.get(name, power.balance(name)) for name in stated.balances}
    return kept


def _merged(stated: S, was: S, now: S) -> S:
    """Return the record as it is now, with the fields that the player changed."""
    fields = stated.__struct_fields__
    return replace(now, **{name: value for name in fields if (value := getattr(stated, name)) != getattr(was, name)})


def _merged_by_key(stated: Mapping[str, S], baseline: Mapping[str, S], current: Mapping[str, S]) -> dict[str, S]:
    """Merge each record. One that the baseline has and the power lacks was undone, and is not proposed again."""
    return {
        key: _merged(record, baseline[key], current[key]) if key in baseline else record
        for key, record in stated.items()
        if key in current or key not in baseline
    }


def _spellbook(roster: Roster, power: Power) -> tuple[Spell, ...] | None:
    """Return the spells, or None if the sheet is absent or unreadable. One whose row has a fault stays as it was."""
    if SPELLBOOK.name not in roster.columns or SPELLBOOK.name in roster.broken:
        return None
    spells = power.spellbook | roster.power.spellbook
    return tuple(spells[key] for key in roster.named[SPELLBOOK.name] if key in spells)


def _edits_to_records(book: Spreadsheet, power: Power, catalogue: Catalogue) -> Iterator[Problem]:
    """Warn of edits to Castings, Builds and Assets. Sorting the rows or deleting the sheet is no edit."""
    records = ((CASTINGS, casting_lines), (BUILDS, build_lines), (ASSETS, partial(asset_lines, catalogue=catalogue)))
    for sheet, lines_of in records:
        if not book.has(sheet.name) or not set(book.titles_of(sheet.name)).isdisjoint(book.own_sheets):
            continue
        lines = lines_of(power)
        table = None if _is_as_written(book, sheet, lines) else book.table(sheet)
        if not table or not table.columns:
            continue
        columns = [column.name for column in sheet.columns if column.name in table.columns and not column.shown]
        unmatched = Counter(_cell_keys(line, columns) for line in lines)
        edited = []
        for row in table.rows:
            words = _cell_keys(row.cells, columns)
            unmatched[words] -= 1
            if unmatched[words] < 0:
                edited.append(row)
        if edited:
            more = f" (and {plural(len(edited) - 1, 'other')})" if edited[1:] else ""
            yield edited[0].problem("ledger-stands", f"this row{more} is not as the ledger has it; {_WAY_OUT}")
        elif missing := unmatched.total():
            message = f"this sheet lacks {plural(missing, 'row')} that the ledger has; {_WAY_OUT}"
            yield Problem("ledger-stands", message, file=book.name, sheet=sheet.name)


def _is_as_written(book: Spreadsheet, sheet: Sheet, lines: list[RowValues]) -> bool:
    """Whether a sheet is unchanged, cell for cell. It nearly always is, and this is quicker than reading it."""
    position = {column.name: at for at, column in enumerate(sheet.columns, 1)}
    header: RowValues = {name: name for name in position}
    written = [{position[name]: _as_read(value) for name, value in line.items()} for line in (header, *lines)]
    with suppress(Refused):
        return [[row.cells for row in book.grid(title).lines] for title in book.titles_of(sheet.name)] == [written]
    return False


def _as_read(value: object) -> Cell:
    return Cell("text", value) if isinstance(value, str) else Cell.of_number(float(str(value)))


def _cell_keys(cells: Mapping[str, object], columns: list[str]) -> tuple[str, ...]:
    return tuple(name_key(_as_read(cells.get(column, "")).text) for column in columns)


def _overruled_edits(roster: Roster, stated: Power, power: Power) -> Iterator[Problem]:
    """Yield a warning for each edit to a figure that only orders and events can change."""
    edits = []
    if stated.allowance != power.allowance:
        edits.append((POWER, "", "Artificing allowance", format_number(power.allowance)))
    for key, resource in stated.resources.items():
        if stated.balance(resource.name) != (held := power.balance(power.resources.get(key, resource).name)):
            edits.append((BUDGET, key, "Balance", format_number(held)))
    for key, mage in stated.mages.items():
        if key in power.mages and mage.status != power.mages[key].status:
            edits.append((MAGES, key, "Status", power.mages[key].status))
    for key, unit in stated.units.items():
        if unit.owned != (owned := power.units[key].owned if key in power.units else 0):
            edits.append((UNITS, key, "Batches", format_number(owned)))
        elif key in power.units and power.units[key].is_redeployed(unit):
            edits.append((UNITS, key, "Place", power.units[key].whereabouts))
    for sheet, key, column, truth in edits:
        row = roster.named[sheet.name].get(key)
        if row and (column in row.cells or (column == "Status" and column in row.letters)):
            cause = f"the ledger has {truth} for this {column}, and the ledger stands"
            yield row.problem("ledger-stands", f"{cause}; ask the moderator if it is wrong", column)


def with_own_records(book: Spreadsheet) -> Spreadsheet:
    """Return the file with Castings, Builds and Assets as the player's own tabs, unless loe wrote it."""
    return book.with_own(CASTINGS).with_own(BUILDS).with_own(ASSETS)
