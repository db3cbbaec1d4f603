"""A new power's file checked with no campaign, so that a player can design one."""

from pathlib import PurePath

from msgspec import Struct

from loe.reports.budget import Budget, first_year
from loe.reports.profile import PowerProfile, profile_of
from loe.rules import limits
from loe.rules.calendar import parse_turn
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, refuse_if
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.layout import BUDGET, MAGES, UNITS
from loe.workbooks.reading.homegrown import read_recast, recast
from loe.workbooks.reading.returned import read_header

_FIRST_TURN = parse_turn("Y1 M1")


class PowerCheck(Struct, frozen=True):
    """A power as an import would read it, and its budget to M12 if it gave no orders."""

    profile: PowerProfile
    first_year: Budget
    warnings: list[Problem]


def check_new_power(book: Spreadsheet, rules: HouseRules) -> PowerCheck | None:
    """None if the file came from a campaign, or describes no power. One with no name takes its file's."""
    if book.written_by_loe:
        return None
    try:
        sheets = recast(book, rules.categories)
    except Refused as refusal:
        if refusal.problems[0].code == "no-power":
            return None
        raise
    header = read_header(sheets.book)
    tables = (sheets.book.table(sheet) for sheet in (BUDGET, MAGES, UNITS) if sheets.book.has(sheet.name))
    if header.stamp or not any(table.problems or any(len(row.cells) > 1 for row in table.rows) for table in tables if table):
        return None
    if not header.name:
        sheets = recast(book, rules.categories, PurePath(book.name).stem[: limits.NAME_LENGTH])
        header = read_header(sheets.book)
    turn = _FIRST_TURN if header.turn is None else header.turn
    roster = read_recast(sheets, rules, turn)
    refuse_if(dict.fromkeys([*header.problems, *roster.problems]))
    profile = profile_of(roster.power, sheets.notes, roster.warnings)
    return PowerCheck(profile, first_year(roster.power, rules, turn), roster.warnings)
