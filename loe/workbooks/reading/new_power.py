"""A new power's file checked with no campaign, so that a player can design one."""

from pathlib import PurePath

from loe.reports.budget import first_year
from loe.reports.profile import PowerCheck, profile_of
from loe.rules import limits
from loe.rules.calendar import parse_turn
from loe.rules.house import HouseRules
from loe.rules.problems import Refused, refuse_if
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.layout import BUDGET, MAGES, UNITS
from loe.workbooks.reading.homegrown import read_recast, recast
from loe.workbooks.reading.returned import read_header

_FIRST_TURN = parse_turn("Y1 M1")


def check_new_power(book: Spreadsheet, rules: HouseRules) -> PowerCheck | None:
    """None if the file came from a campaign, or describes no power. One with no name takes its file's."""
    try:
        sheets = recast(book, rules.categories)
    except Refused as refusal:
        if refusal.problems[0].code == "no-power":
            return None
        raise
    header = read_header(sheets.book, _FIRST_TURN)
    if header.stamp or not _describes_a_power(sheets.book):
        return None
    if not header.name:
        sheets = recast(book, rules.categories, PurePath(book.name).stem[: limits.NAME_LENGTH])
        header = read_header(sheets.book, _FIRST_TURN)
    turn = _FIRST_TURN if header.turn is None else header.turn
    roster = read_recast(sheets, rules, turn)
    refuse_if(dict.fromkeys([*header.problems, *roster.problems]))
    profile = profile_of(roster.power, sheets.notes, roster.warnings)
    return PowerCheck(profile, first_year(roster.power, rules, turn), roster.warnings)


def _describes_a_power(book: Spreadsheet) -> bool:
    """The blank template does not, though it has the names of the resources."""
    tables = (book.table(sheet) for sheet in (BUDGET, MAGES, UNITS) if book.has(sheet.name))
    return any(table.problems or any(len(row.cells) > 1 for row in table.rows) for table in tables if table)
