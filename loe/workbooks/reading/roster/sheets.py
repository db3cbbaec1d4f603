"""All of a power's sheets together."""

from functools import partial

from msgspec import Struct

from loe.engine.model.holdings import Resource
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules.amounts import ALWAYS, ZERO
from loe.rules.calendar import parse_turn, year_of
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.magic import Skill, parse_skill
from loe.rules.problems import Problem
from loe.rules.rows import Cells, Row
from loe.rules.text import fold, parse_name, plural
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.reading.roster.assets import asset_lines, point_out_other_assets, read_assets
from loe.workbooks.reading.roster.budget import budget_lines, read_budget, remark_on_resources
from loe.workbooks.reading.roster.castings import casting_lines, read_castings
from loe.workbooks.reading.roster.claims import keep_claims
from loe.workbooks.reading.roster.figures import RowValues
from loe.workbooks.reading.roster.mages import mage_lines, read_mages
from loe.workbooks.reading.roster.reading import RosterReading, parse_figure
from loe.workbooks.reading.roster.spellbook import read_spellbook, spell_lines
from loe.workbooks.reading.roster.units import build_lines, read_builds, read_units, remark_on_designs, unit_lines


class Roster(Struct, frozen=True):
    """A power as a workbook states it, with the id 0, and the columns that each of the workbook's sheets has."""

    power: Power
    columns: dict[str, frozenset[str]]
    problems: list[Problem]
    warnings: list[Problem]


def read_roster(
    book: Spreadsheet,
    rules: HouseRules,
    turn: int,
    *,
    whole: bool = True,
    before: Power | None = None,
    catalogue: Catalogue | None = None,
) -> Roster:
    """A `whole` power is ready to join at that turn, with its castings, builds and standing orders.

    Otherwise it holds only what the sheets list, for comparing with a power that is in play: a standard resource
    that the Budget sheet leaves out is not added. Given that power as `before`, a blank cell means as it is there.
    """
    reading = RosterReading(book, rules, turn, before)
    power = reading.power
    reading.warnings += book.unread_sheets(kept=whole)
    for row in reading.table(POWER) or [Row({}, 0, book.name)]:
        cells = Cells(row)
        if not cells.has("Name") and POWER.name not in reading.broken:
            way_out = "type it beside the label Name on the Power sheet"
            if not row.sheet:
                way_out = "the file has no Power sheet and no title, so put the name at its top"
            message = f"the power has no name; {way_out}, or add --power NAME"
            reading.problems.append(row.locate(Problem("unreadable", message, "Name", book.name)))
        power.name = cells.get("Name", parse_name, "")
        read_levels(reading, cells)
    read_holdings(reading)
    remark_on_resources(reading)
    remark_on_designs(reading)
    if whole:
        power.confirmed = year_of(turn)
        for name in (name for name in ALWAYS if fold(name) not in power.resources):
            power.put(Resource(name))
        read_castings(reading)
        read_builds(reading)
        read_assets(reading, catalogue or {})
        _read_standing_orders(reading)
        power.claims = keep_claims(reading) or ()
    elif reading.is_update and catalogue:
        point_out_other_assets(reading, catalogue)
    if not whole and reading.is_update and "Module settings" in reading.columns.get(MAGES.name, ()):
        reading.columns[MAGES.name] |= {"Module"}
    return Roster(power, reading.columns, reading.problems, reading.warnings)


def read_levels(reading: RosterReading, cells: Cells) -> None:
    """The Power sheet's Magic and Artificing allowance."""
    reading.power.magic = cells.get("Magic", partial(parse_skill, categories=reading.rules.categories), Skill())
    reading.power.allowance = cells.number("Artificing allowance", parse_figure, ZERO)
    reading.problems += cells.problems
    reading.warnings += cells.row.warnings


def read_holdings(reading: RosterReading) -> None:
    """The sheets that a player may edit in any month."""
    for read in (read_budget, read_mages, read_units, read_spellbook):
        read(reading)


def _read_standing_orders(reading: RosterReading) -> None:
    rows = reading.table(ORDERS)
    reading.power.standing = [row for row in rows if _stands(Cells(row))]
    for row in reading.power.standing:
        cells = Cells(row)
        cells.get("Month", partial(parse_turn, now=reading.turn), None)
        reading.problems += [problem for problem in cells.problems if problem.column == "Month"]
    if left := [row for row in rows if not _stands(Cells(row))]:
        where = f"in rows {left[0].number} to {left[-1].number} are" if left[1:] else f"in row {left[0].number} is"
        message = (
            f"{plural(len(left), 'order')} {where} not submitted yet, since an import keeps only those that are held "
            "or repeat; give this same file to loe submit or loe turn"
        )
        reading.warn(left[0], "Action", "not-submitted", message)


def _stands(order: Cells) -> bool:
    return order.has("Month") or order.has("Repeat") or "trigger" in fold(order.row.cells.get("Options", ""))


def cells_of(power: Power, situation: Situation) -> dict[str, list[RowValues]]:
    """By sheet, the rows that `read_roster` reads back as the same power."""
    return {
        BUDGET.name: budget_lines(power),
        MAGES.name: mage_lines(power, situation),
        UNITS.name: unit_lines(power, situation.rules),
        CASTINGS.name: casting_lines(power),
        BUILDS.name: build_lines(power),
        ASSETS.name: asset_lines(power, situation.catalogue),
        SPELLBOOK.name: spell_lines(power),
    }
