"""A workbook that a player sends back. Only its orders count: any other edit is at most a proposal."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.changes import differences, is_redeployed
from loe.engine.model.places import deployment, is_all_at_home, where_batches_are
from loe.engine.model.power import Power, Spell
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Sent, Submission
from loe.reports.data import Stamp, parse_stamp
from loe.rules.calendar import parse_turn
from loe.rules.numbers import show
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Cells, Row
from loe.rules.text import fold, parse_name, parse_yes_no
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.layout import BUDGET, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.reading.roster.claims import keep_claims
from loe.workbooks.reading.roster.mages import point_out_smaller_circles
from loe.workbooks.reading.roster.reading import RosterReading
from loe.workbooks.reading.roster.sheets import read_holdings, read_levels
from loe.workbooks.reading.roster.spellbook import read_spellbook
from loe.workbooks.reading.unchangeable import edits_to_records, unread_records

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
    """Given the open turn, a month needs no year."""
    table = book.table(POWER) if book.has(POWER.name) else None
    row = table.rows[0] if table else Row({}, 0, book.name)
    cells = Cells(replace(row, problems=tuple(p for p in row.problems if p.column not in _PROPOSING)))
    return Header(
        cells.get("Name", parse_name, ""),
        cells.get("Turn", lambda text: _parse_month(text, now), None),
        cells.get("Ledger", parse_stamp, None),
        cells.get("Figures confirmed", parse_yes_no, False),
        row,
        (table.problems if table else []) + cells.problems,
    )


def _parse_month(text: str, now: int | None) -> int:
    """A bare number could be a count of turns."""
    return parse_turn(text, None if text.isdigit() else now)


def read_submission(
    book: Spreadsheet, digest: str, power: Power, situation: Situation, baseline: Power | None = None
) -> tuple[Submission, list[Problem]]:
    """The submission and its warnings. `baseline` is the power as it was when the workbook was written."""
    warnings = [*book.unread_sheets(), *unread_records(book)]
    if not (orders := book.table(ORDERS)):
        message = (
            "this workbook has no Orders sheet; add one (an empty one is a pass), or correct its name, "
            'or say which it is with --map "YOURS=Orders"'
        )
        raise Refused(Problem("unreadable", message, file=book.name), *(w for w in warnings if "Orders," in w.message))
    if orders.problems:
        raise Refused(*orders.problems, *orders.warnings)
    warnings += orders.warnings
    if not orders.rows:
        message = f"there are no orders here, so {power.name} passes; if you meant to give some, send the right file"
        warnings.append(Problem("empty-orders", message, file=book.name, sheet="" if book.is_csv else ORDERS.name))

    reading, confirms = RosterReading(book, situation.rules, situation.turn), False
    for row in reading.table(POWER):
        confirms = Cells(row).get("Figures confirmed", parse_yes_no, False)
        reading.named[POWER.name][""] = row
        read_levels(reading, Cells(replace(row, problems=tuple(p for p in row.problems if p.column in _PROPOSING))))
    read_holdings(reading)
    point_out_smaller_circles(reading, baseline or power)
    stated = _rebased(reading.power, baseline, power) if baseline else reading.power
    describes_power = any(sheet.name in reading.columns for sheet in (BUDGET, MAGES, UNITS))
    submission = Submission(
        Sent(book.name, digest, tuple(orders.rows)),
        spellbook=_spellbook(reading, power),
        proposals=tuple(differences(power, stated, reading.columns)) if describes_power else (),
        confirms=confirms,
        claims=keep_claims(reading),
    )
    ignored = [
        replace(p, code="ledger-stands", message=f"not read, so the ledger stands: {p.message}")
        for p in reading.problems
    ]
    if book.written_by_loe:
        ignored += edits_to_records(book, baseline or power, situation.catalogue)
    return submission, [*warnings, *reading.warnings, *ignored, *_overruled(reading, stated, power)]


def read_spells(book: Spreadsheet, power: Power, situation: Situation) -> dict[str, Spell]:
    """The power's spellbook as it would be once this workbook was sent."""
    reading = RosterReading(book.mapped(power.mapping), situation.rules, situation.turn)
    read_spellbook(reading)
    spells = _spellbook(reading, power)
    return power.spellbook if spells is None else {fold(spell.name): spell for spell in spells}


def _spellbook(reading: RosterReading, power: Power) -> tuple[Spell, ...] | None:
    """None if the sheet is absent or cannot be read. A spell whose row has a fault stays as it was."""
    if SPELLBOOK.name not in reading.columns or SPELLBOOK.name in reading.broken:
        return None
    spells = power.spellbook | reading.power.spellbook
    return tuple(spells[key] for key in reading.named[SPELLBOOK.name] if key in spells)


def _rebased(stated: Power, baseline: Power, power: Power) -> Power:
    """The power as it is now, with whatever the player changed since the baseline."""
    kept = _merged(stated, baseline, power)
    kept.magic = stated.magic if stated.magic != baseline.magic else power.magic
    kept.resources = _records(stated.resources, baseline.resources, power.resources)
    kept.mages = _records(stated.mages, baseline.mages, power.mages)
    kept.units = _records(stated.units, baseline.units, power.units)
    for key, unit in stated.units.items():
        if (was := baseline.units.get(key)) and (now := power.units.get(key)):
            is_left_alone = deployment(unit) == deployment(was) and bool(was.batches or unit.place == was.place)
            has_moved_whole = unit.owned == was.owned and is_all_at_home(unit) and is_all_at_home(was)
            deployed = now if is_left_alone else unit
            if has_moved_whole and not is_left_alone:
                deployed = replace(now, place=unit.place)
            kept.units[key] = replace(deployed, name=now.name, design=_merged(unit.design, was.design, now.design))
    kept.balances = {
        name: power.balance(name) if n == baseline.balance(name) else n for name, n in stated.balances.items()
    }
    return kept


def _records(stated: Mapping[str, S], baseline: Mapping[str, S], current: Mapping[str, S]) -> dict[str, S]:
    """One that the baseline has and the power lacks was taken back by an undo, and is not proposed again."""
    return {
        key: _merged(record, baseline[key], current[key]) if key in baseline else record
        for key, record in stated.items()
        if key in current or key not in baseline
    }


def _merged(stated: S, was: S, now: S) -> S:
    fields = stated.__struct_fields__
    return replace(now, **{name: value for name in fields if (value := getattr(stated, name)) != getattr(was, name)})


def _overruled(reading: RosterReading, stated: Power, power: Power) -> Iterator[Problem]:
    """A warning for each edit to a figure that only orders and events can change."""

    def edits() -> Iterator[tuple[str, str, str, str]]:
        if stated.allowance != power.allowance:
            yield POWER.name, "", "Artificing allowance", show(power.allowance)
        for key, resource in stated.resources.items():
            held = power.balance(power.resources.get(key, resource).name)
            if stated.balance(resource.name) != held:
                yield BUDGET.name, key, "Balance", show(held)
        for key, mage in stated.mages.items():
            if key in power.mages and mage.status != power.mages[key].status:
                yield MAGES.name, key, "Status", power.mages[key].status
        for key, unit in stated.units.items():
            if unit.owned != (owned := power.units[key].owned if key in power.units else 0):
                yield UNITS.name, key, "Batches", show(owned)
            elif key in power.units and is_redeployed(power.units[key], unit):
                yield UNITS.name, key, "Place", where_batches_are(power.units[key])

    warnings = {}
    for sheet, key, column, truth in edits():
        row = reading.named[sheet].get(key)
        if row and (column in row.cells or (column == "Status" and column in row.letters)):
            message = (
                f"the ledger has {truth} for this {column}, and the ledger stands; ask the moderator if it is wrong"
            )
            warnings[row.locate(Problem("ledger-stands", message, column))] = True
    yield from warnings
