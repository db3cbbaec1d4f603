"""Reads all of a power's sheets together, and the small ones: Power, Budget, Spellbook and Claims."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import Resource
from loe.engine.model.power import Power, Spell
from loe.engine.model.proposals import RESOURCE_FIELDS
from loe.engine.model.situation import Situation
from loe.rules import limits
from loe.rules.amounts import ALWAYS, PP, ZERO, resource_name, without_resource
from loe.rules.calendar import parse_turn, show_turn, year_of
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.magic import parse_magic
from loe.rules.numbers import Mark, format_number, parse_decimal
from loe.rules.problems import Problem, Unreadable
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key, parse_name, plural
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, CLAIMS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.read.cells import unambiguous_figure
from loe.workbooks.read.headings import resembled
from loe.workbooks.read.months import last_run_turn
from loe.workbooks.read.roster.assets import asset_lines, point_out_other_assets, read_assets
from loe.workbooks.read.roster.castings import casting_lines, read_castings
from loe.workbooks.read.roster.context import (
    RosterReading,
    RowValues,
    apply_update,
    choice_parser,
    parse_figure,
    row_values,
)
from loe.workbooks.read.roster.mages import mage_lines, read_mages
from loe.workbooks.read.roster.units import build_lines, read_builds, read_units, remark_on_designs, unit_lines
from loe.workbooks.read.spreadsheet import Spreadsheet

_PERIODS: tuple[Literal["never", "month", "year"], ...] = ("never", "month", "year")
_FLOWS = {field: column for field, column in RESOURCE_FIELDS.items() if field != "expires"}
_SPELT_OUT = {PP: "production"}
_parse_expiry = choice_parser("expiry", _PERIODS, no=_PERIODS[0], monthly=_PERIODS[1], yearly=_PERIODS[2])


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
    """Read a power from its sheets. A `whole` one is ready to join, with its castings, builds and standing orders.

    Otherwise it holds only what the sheets list, for comparing with a power that is in play: a standard resource that
    the Budget sheet leaves out is not added. Given that power as `before`, a blank cell means as it is there.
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
            message = f"the power has no name; {way_out}"
            reading.problems.append(
                row.locate(Problem("unreadable", message, "Name", book.name, remedy=WayOut.GIVE_NAME))
            )
        power.name = cells.get("Name", parse_name, "")
        read_levels(reading, cells)
    read_holdings(reading)
    _remark_on_resources(reading)
    remark_on_designs(reading)
    if whole:
        power.confirmed = year_of(turn)
        for name in (name for name in ALWAYS if name_key(name) not in power.resources):
            power.put(Resource(name))
        read_castings(reading)
        read_builds(reading)
        read_assets(reading, catalogue or {})
        _read_standing_orders(reading)
        power.claims = claims_to_keep(reading) or ()
    elif reading.is_update and catalogue:
        point_out_other_assets(reading, catalogue)
    if not whole and reading.is_update and "Module settings" in reading.columns.get(MAGES.name, ()):
        reading.columns[MAGES.name] |= {"Module"}
    return Roster(power, reading.columns, reading.problems, reading.warnings)


def _remark_on_resources(reading: RosterReading) -> None:
    """Warn of a resource that resembles an absent standard one, since any name makes a resource."""
    rows = reading.named[BUDGET.name]
    absent = [name for name in ALWAYS if name_key(name) not in rows]
    for resource in reading.power.resources.values():
        words = re.findall(r"[^\W_]+", name_key(resource.name))
        hinted = (name for name in absent if _SPELT_OUT.get(name) in words or name_key(name) in words)
        meant = resembled(resource.name, absent) or next(hinted, None)
        if meant:
            message = f"{resource.name} is taken for a resource of its own; if you meant {meant}, rename it"
            reading.warn(rows[name_key(resource.name)], "Resource", "unknown-resource", message)


def _read_standing_orders(reading: RosterReading) -> None:
    rows = reading.table(ORDERS)
    reading.power.standing = [row for row in rows if _is_standing(Cells(row))]
    for row in reading.power.standing:
        cells = Cells(row)
        cells.get("Month", partial(parse_turn, now=reading.turn), None)
        reading.problems += [problem for problem in cells.problems if problem.column == "Month"]
    if left := [row for row in rows if not _is_standing(Cells(row))]:
        where = f"in rows {left[0].number} to {left[-1].number} are" if left[1:] else f"in row {left[0].number} is"
        message = (
            f"{plural(len(left), 'order')} {where} not submitted yet, since an import keeps only those that are held "
            "or repeat"
        )
        reading.warnings.append(left[0].locate(Problem("not-submitted", message, "Action", remedy=WayOut.SUBMIT)))


def _is_standing(order: Cells) -> bool:
    return order.has("Month") or order.has("Repeat") or "trigger" in name_key(order.row.cells.get("Options", ""))


def read_levels(reading: RosterReading, cells: Cells) -> None:
    """Read the Power sheet's Magic and Artificing allowance."""
    reading.power.magic = reading.skill(cells)
    reading.power.allowance = cells.number("Artificing allowance", parse_figure, ZERO)
    reading.problems += cells.problems
    reading.warnings += cells.row.warnings


def read_holdings(reading: RosterReading) -> None:
    """Read the sheets that a player may edit in any month."""
    for read in (_read_budget, read_mages, read_units, read_spellbook):
        read(reading)


def _read_budget(reading: RosterReading) -> None:
    for count, cells in enumerate(reading.rows(BUDGET, "a row of the budget"), 1):
        name = cells.get("Resource", resource_name, "")
        flows = {
            field: cells.number(column, _with_resource_name(name, parse_figure), ZERO)
            for field, column in _FLOWS.items()
        }
        resource = replace(Resource(name, expires=cells.get("Expires", _parse_expiry, _PERIODS[0])), **flows)
        resource = apply_update(reading.before.resources.get(name_key(resource.name)), resource, cells, RESOURCE_FIELDS)
        balance = cells.number("Balance", _with_resource_name(name, parse_decimal), ZERO)
        reading.claim_names(BUDGET, cells, "Resource", [resource.name])
        if count == limits.RESOURCES + 1:
            cells.fault("Resource", f"a budget has at most {limits.RESOURCES} resources; delete some", "over-limit")
        if count <= limits.RESOURCES and reading.is_faultless(BUDGET, cells):
            reading.power.put(resource)
            reading.power.balances[resource.name] = balance


def _with_resource_name(resource: str, parse: Callable[[str, Mark], Decimal]) -> Callable[[str, Mark], Decimal]:
    """Return the parser, made to accept `100 Ether` in Ether's row."""
    return lambda text, mark: parse(without_resource(text, resource), mark)


def read_spellbook(reading: RosterReading) -> None:
    """Read the spells. Unreadable Magic is kept as typed, so that an order for it is refused for the real cause."""
    for cells in reading.rows(SPELLBOOK, "a spell"):
        spell = Spell(cells.get("Name", parse_name, ""), cells.text("Magic"), cells.text("Note"))
        reading.claim_names(SPELLBOOK, cells, "Name", [spell.name])
        if reading.is_faultless(SPELLBOOK, cells):
            reading.power.spellbook[name_key(spell.name)] = spell
            try:
                parse_magic(spell.magic, reading.rules.categories)
            except Unreadable as error:
                reading.warn(cells.row, "Magic", "unreadable-spell", f"{spell.name} cannot be cast as it is: {error}")


def claims_to_keep(reading: RosterReading) -> tuple[dict[str, str], ...] | None:
    """Return the rows of Claims, or None if the sheet is absent or unreadable. Faults here are only warnings."""
    table = reading.book.named_table(CLAIMS)
    reading.warnings += table.problems + table.warnings
    if table.problems or not reading.book.has(CLAIMS.name):
        return None
    return tuple(cells for row in table.rows if (cells := _claim_cells(reading, row)))


def _claim_cells(reading: RosterReading, row: Row) -> dict[str, str]:
    """Return a claim spelled so as to mean the same in any later workbook. What cannot be read stays as typed."""
    cells = Cells(row)
    kept = dict(row.cells)
    if cells.has("Balance"):
        cells.require("Month", "Resource", by="a claim")
    if (turn := cells.get("Month", partial(last_run_turn, now=reading.turn), None)) is not None:
        kept["Month"] = show_turn(turn)
    if (balance := cells.number("Balance", parse_decimal, None)) is not None:
        kept["Balance"] = unambiguous_figure(format_number(balance))
    reading.warnings += cells.problems
    return kept


def cells_of(power: Power, situation: Situation) -> dict[str, list[RowValues]]:
    """Return, by sheet, the rows that `read_roster` reads back as the same power."""
    return {
        BUDGET.name: _budget_lines(power),
        MAGES.name: mage_lines(power, situation),
        UNITS.name: unit_lines(power, situation.rules),
        CASTINGS.name: casting_lines(power),
        BUILDS.name: build_lines(power),
        ASSETS.name: asset_lines(power, situation.catalogue),
        SPELLBOOK.name: _spell_lines(power),
    }


def _budget_lines(power: Power) -> list[RowValues]:
    return [
        row_values(
            {
                "Resource": resource.name,
                "Balance": power.balance(resource.name),
                **{column: getattr(resource, field) or None for field, column in _FLOWS.items()},
                "Expires": None if resource.expires == "never" else resource.expires,
            }
        )
        for resource in power.resources.values()
    ]


def _spell_lines(power: Power) -> list[RowValues]:
    return [
        row_values({"Name": spell.name, "Magic": spell.magic, "Note": spell.note}) for spell in power.spellbook.values()
    ]
