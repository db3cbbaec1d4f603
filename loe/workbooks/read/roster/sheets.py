"""All of a power's sheets together, and the small ones: Budget, Spellbook and Claims."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Literal

from msgspec import Struct

from loe.engine.model.holdings import Resource
from loe.engine.model.power import Power, Spell
from loe.engine.model.proposals import RESOURCE_FIELDS
from loe.engine.model.situation import Situation
from loe.rules import limits
from loe.rules.amounts import ALWAYS, PP, ZERO, resource_name, without_resource
from loe.rules.calendar import parse_turn, show_turn, year_of
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.magic import Skill, parse_magic, parse_skill
from loe.rules.numbers import Mark, format_number, parse_decimal
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key, parse_name, plural
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, CLAIMS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.read.headings import resembled
from loe.workbooks.read.months import last_run_turn
from loe.workbooks.read.roster.assets import asset_lines, point_out_other_assets, read_assets
from loe.workbooks.read.roster.castings import casting_lines, read_castings
from loe.workbooks.read.roster.context import RosterReading, RowValues, amended, line, one_of, parse_figure
from loe.workbooks.read.roster.mages import mage_lines, read_mages
from loe.workbooks.read.roster.units import build_lines, read_builds, read_units, remark_on_designs, unit_lines
from loe.workbooks.read.spreadsheet import Spreadsheet


def keep_claims(reading: RosterReading) -> tuple[dict[str, str], ...] | None:
    """None if the sheet is absent or cannot be read. A fault here stops nothing, and is only a warning."""
    if not reading.book.has(CLAIMS.name) or not (table := reading.book.table(CLAIMS)):
        return None
    reading.warnings += table.problems + table.warnings
    if table.problems:
        return None
    return tuple(cells for row in table.rows if (cells := _lasting(reading, row)))


def _lasting(reading: RosterReading, row: Row) -> dict[str, str]:
    """Spelt so as to mean the same in any later workbook. What cannot be read stays as it was typed."""
    cells = Cells(row)
    kept = dict(row.cells)
    if cells.has("Balance"):
        cells.require("Month", "Resource", by="a claim")
    if (turn := cells.get("Month", partial(last_run_turn, now=reading.turn), None)) is not None:
        kept["Month"] = show_turn(turn)
    if (balance := cells.number("Balance", parse_decimal, None)) is not None:
        kept["Balance"] = _figure(balance)
    reading.warnings += cells.problems
    return kept


def _figure(amount: Decimal) -> str:
    """Three decimal places get a fourth, or 1.125 would be read as 1125 among decimal commas."""
    text = format_number(amount)
    return f"{text}0" if len(text.partition(".")[2]) == len("000") else text


def read_spellbook(reading: RosterReading) -> None:
    """Magic that cannot be read is kept as typed, so that an order which cites it is refused for the real cause."""
    for cells in reading.rows(SPELLBOOK, "a spell"):
        spell = Spell(cells.get("Name", parse_name, ""), cells.text("Magic"), cells.text("Note"))
        reading.claim(SPELLBOOK, cells, "Name", [spell.name])
        if reading.is_sound(SPELLBOOK, cells):
            reading.power.spellbook[name_key(spell.name)] = spell
            try:
                parse_magic(spell.magic, reading.rules.categories)
            except Unreadable as error:
                reading.warn(cells.row, "Magic", "unreadable-spell", f"{spell.name} cannot be cast as it is: {error}")


def spell_lines(power: Power) -> list[RowValues]:
    return [line({"Name": spell.name, "Magic": spell.magic, "Note": spell.note}) for spell in power.spellbook.values()]


_PERIODS: tuple[Literal["never", "month", "year"], ...] = ("never", "month", "year")
_SPELT_OUT = {PP: "production"}
_parse_expiry = one_of("expiry", _PERIODS, no=_PERIODS[0], monthly=_PERIODS[1], yearly=_PERIODS[2])


def read_budget(reading: RosterReading) -> None:
    for count, cells in enumerate(reading.rows(BUDGET, "a row of the budget"), 1):
        name = cells.get("Resource", resource_name, "")
        resource = Resource(
            name,
            cells.number("Yearly income", _of(name, parse_figure), ZERO),
            cells.number("Monthly income", _of(name, parse_figure), ZERO),
            cells.number("Yearly upkeep", _of(name, parse_figure), ZERO),
            cells.number("Monthly upkeep", _of(name, parse_figure), ZERO),
            cells.get("Expires", _parse_expiry, _PERIODS[0]),
        )
        resource = amended(reading.before.resources.get(name_key(resource.name)), resource, cells, RESOURCE_FIELDS)
        balance = cells.number("Balance", _of(name, parse_decimal), ZERO)
        reading.claim(BUDGET, cells, "Resource", [resource.name])
        if count == limits.RESOURCES + 1:
            cells.fault("Resource", f"a budget has at most {limits.RESOURCES} resources; delete some", "over-limit")
        if count <= limits.RESOURCES and reading.is_sound(BUDGET, cells):
            reading.power.put(resource)
            reading.power.balances[resource.name] = balance


def _of(resource: str, parse: Callable[[str, Mark], Decimal]) -> Callable[[str, Mark], Decimal]:
    """The parser, made to accept `100 Ether` in Ether's row."""
    return lambda text, mark: parse(without_resource(text, resource), mark)


def remark_on_resources(reading: RosterReading) -> None:
    """Any name makes a resource, so a slip in typing a standard one would otherwise pass unseen."""
    rows = reading.named[BUDGET.name]
    absent = [name for name in ALWAYS if name_key(name) not in rows]
    for resource in reading.power.resources.values():
        words = re.findall(r"[^\W_]+", name_key(resource.name))
        hinted = (name for name in absent if _SPELT_OUT.get(name) in words or name_key(name) in words)
        meant = resembled(resource.name, absent) or next(hinted, None)
        if meant:
            message = f"{resource.name} is taken for a resource of its own; if you meant {meant}, rename it"
            reading.warn(rows[name_key(resource.name)], "Resource", "unknown-resource", message)


def budget_lines(power: Power) -> list[RowValues]:
    return [
        line(
            {
                "Resource": resource.name,
                "Balance": power.balance(resource.name),
                "Yearly income": resource.yearly_income or None,
                "Monthly income": resource.monthly_income or None,
                "Yearly upkeep": resource.yearly_upkeep or None,
                "Monthly upkeep": resource.monthly_upkeep or None,
                "Expires": None if resource.expires == "never" else resource.expires,
            }
        )
        for resource in power.resources.values()
    ]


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
        for name in (name for name in ALWAYS if name_key(name) not in power.resources):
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
    return order.has("Month") or order.has("Repeat") or "trigger" in name_key(order.row.cells.get("Options", ""))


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
