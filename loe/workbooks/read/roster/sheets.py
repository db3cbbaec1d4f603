"""Reads all of a power's sheets together, and the small ones: Power, Budget, Spellbook, Claims and Assets."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Literal

from msgspec.structs import replace

from loe.engine.model.assets import add_assets
from loe.engine.model.holdings import Purchase, Resource
from loe.engine.model.power import Power, Spell
from loe.engine.model.proposals import RESOURCE_FIELDS
from loe.engine.model.situation import Situation
from loe.formats.grid import Origin
from loe.rules import limits
from loe.rules.amounts import ALWAYS, PP, ZERO, resource_name, without_resource
from loe.rules.calendar import first_week, last_run_turn, parse_turn, show_turn, year_of
from loe.rules.catalogue import Asset, Catalogue, Item, by_place, find_item
from loe.rules.house import HouseRules
from loe.rules.magic import parse_magic, show_magic
from loe.rules.numbers import Mark, format_number, parse_decimal, parse_whole
from loe.rules.problems import Problem, Unreadable
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells, Row
from loe.rules.text import choice_parser, name_key, parse_name, plural, unknown
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, CLAIMS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.read.headings import resembled
from loe.workbooks.read.roster.castings import casting_lines, read_castings
from loe.workbooks.read.roster.context import Roster, RowValues, apply_update, parse_figure, row_values
from loe.workbooks.read.roster.mages import mage_lines, read_mages
from loe.workbooks.read.roster.units import build_lines, read_builds, read_units, remark_on_designs, unit_lines
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.table import unambiguous_figure

_PERIODS: tuple[Literal["never", "month", "year"], ...] = ("never", "month", "year")
_FLOWS = {field: column for field, column in RESOURCE_FIELDS.items() if field != "expires"}
_SPELT_OUT = {PP: "production"}
_parse_expiry = choice_parser("expiry", _PERIODS, no=_PERIODS[0], monthly=_PERIODS[1], yearly=_PERIODS[2])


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
    roster = Roster(book, rules, turn, before)
    power = roster.power
    roster.warnings += book.unread_sheets(kept=whole)
    for row in roster.table(POWER) or [Row({}, 0, book.name)]:
        cells = Cells(row)
        if not cells.has("Name") and POWER.name not in roster.broken:
            way_out = "type it beside the label Name on the Power sheet"
            if not row.sheet:
                way_out = "the file has no Power sheet and no title, so put the name at its top"
            fault = Problem("unreadable", f"the power has no name; {way_out}", "Name", book.name)
            roster.problems.append(row.locate(fault).with_remedy(WayOut.GIVE_NAME))
        power.name = cells.get("Name", parse_name, "")
        read_levels(roster, cells)
    read_holdings(roster)
    _remark_on_resources(roster)
    remark_on_designs(roster)
    if whole:
        power.confirmed = year_of(turn)
        for name in (name for name in ALWAYS if name_key(name) not in power.resources):
            power.put(Resource(name))
        read_castings(roster)
        read_builds(roster)
        _read_assets(roster, catalogue or {})
        _read_standing_orders(roster)
        power.claims = claims_to_keep(roster) or ()
    elif before is not None:
        _point_out_other_assets(roster, catalogue or {})
        if "Module settings" in roster.columns.get(MAGES.name, ()):
            roster.columns[MAGES.name] |= {"Module"}
    return roster


def _remark_on_resources(roster: Roster) -> None:
    """Warn of a resource that resembles an absent standard one, since any name makes a resource."""
    rows = roster.named[BUDGET.name]
    absent = [name for name in ALWAYS if name_key(name) not in rows]
    for resource in roster.power.resources.values():
        words = re.findall(r"[^\W_]+", name_key(resource.name))
        hinted = (name for name in absent if _SPELT_OUT.get(name) in words or name_key(name) in words)
        if meant := resembled(resource.name, absent) or next(hinted, None):
            message = f"{resource.name} is taken for a resource of its own; if you meant {meant}, rename it"
            roster.warn(rows[name_key(resource.name)], "Resource", "unknown-resource", message)


def _read_standing_orders(roster: Roster) -> None:
    left = []
    for row in roster.table(ORDERS):
        cells = Cells(row)
        if cells.has("Month") or cells.has("Repeat") or "trigger" in name_key(row.cells.get("Options", "")):
            roster.power.standing.append(row)
            cells.get("Month", partial(parse_turn, now=roster.turn), None)
            roster.problems += [problem for problem in cells.problems if problem.column == "Month"]
        else:
            left.append(row)
    if left:
        where = f"in rows {left[0].number} to {left[-1].number} are" if left[1:] else f"in row {left[0].number} is"
        cause = f"{plural(len(left), 'order')} {where} not submitted yet"
        message = f"{cause}, since an import keeps only those that are held or repeat"
        roster.warnings.append(left[0].problem("not-submitted", message, "Action", remedy=WayOut.SUBMIT))


def read_levels(roster: Roster, cells: Cells) -> None:
    """Read the Power sheet's Magic and Artificing allowance."""
    roster.power.magic = roster.skill(cells)
    roster.power.allowance = cells.number("Artificing allowance", parse_figure, ZERO)
    roster.problems += cells.problems
    roster.warnings += cells.row.warnings


def read_holdings(roster: Roster) -> None:
    """Read the sheets that a player may edit in any month."""
    for read in (_read_budget, read_mages, read_units, _read_spellbook):
        read(roster)


def _read_budget(roster: Roster) -> None:
    for count, cells in enumerate(roster.rows(BUDGET, "a row of the budget"), 1):
        name = cells.get("Resource", resource_name, "")
        parse_flow = partial(_in_row_of, name, parse_figure)
        flows = {field: cells.number(column, parse_flow, ZERO) for field, column in _FLOWS.items()}
        resource = replace(Resource(name, expires=cells.get("Expires", _parse_expiry, _PERIODS[0])), **flows)
        resource = apply_update(roster.before.resources.get(name_key(resource.name)), resource, cells, RESOURCE_FIELDS)
        balance = cells.number("Balance", partial(_in_row_of, name, parse_decimal), ZERO)
        roster.claim_names(BUDGET, cells, "Resource", [resource.name])
        if count == limits.RESOURCES + 1:
            cells.fault("Resource", f"a budget has at most {limits.RESOURCES} resources; delete some", "over-limit")
        if count <= limits.RESOURCES and roster.is_faultless(BUDGET, cells):
            roster.power.put(resource)
            roster.power.balances[resource.name] = balance


def _in_row_of(resource: str, parse: Callable[[str, Mark], Decimal], text: str, mark: Mark) -> Decimal:
    """Parse a figure, which in Ether's row may be typed as `100 Ether`."""
    return parse(without_resource(text, resource), mark)


def _read_spellbook(roster: Roster) -> None:
    """Read the spells. Unreadable Magic is kept as typed, so that an order for it is refused for the real cause."""
    for cells in roster.rows(SPELLBOOK, "a spell"):
        spell = Spell(cells.get("Name", parse_name, ""), cells.text("Magic"), cells.text("Note"))
        roster.claim_names(SPELLBOOK, cells, "Name", [spell.name])
        if roster.is_faultless(SPELLBOOK, cells):
            roster.power.spellbook[name_key(spell.name)] = spell
            try:
                parse_magic(spell.magic, roster.rules.categories)
            except Unreadable as error:
                roster.warn(cells.row, "Magic", "unreadable-spell", f"{spell.name} cannot be cast as it is: {error}")


def claims_to_keep(roster: Roster) -> tuple[dict[str, str], ...] | None:
    """Return the rows of Claims, or None if the sheet is absent or unreadable. Faults here are only warnings."""
    table = roster.book.named_table(CLAIMS)
    roster.warnings += table.problems + table.warnings
    if table.problems or not roster.book.has(CLAIMS.name):
        return None
    return tuple(filter(None, (_claim_cells(roster, row) for row in table.rows)))


def _claim_cells(roster: Roster, row: Row) -> dict[str, str]:
    """Return a claim spelled so as to mean the same in any later workbook. What cannot be read stays as typed."""
    cells = Cells(row)
    kept = dict(row.cells)
    if cells.has("Balance"):
        cells.require("Month", "Resource", by="a claim")
    if (turn := cells.get("Month", partial(last_run_turn, now=roster.turn), None)) is not None:
        kept["Month"] = show_turn(turn)
    if (balance := cells.number("Balance", parse_decimal, None)) is not None:
        kept["Balance"] = unambiguous_figure(format_number(balance))
    roster.warnings += cells.problems
    return kept


def _read_assets(roster: Roster, catalogue: Catalogue) -> None:
    """Add the sheet's assets and purchases to the power."""
    if not catalogue:
        table = roster.book.named_table(ASSETS)
        if table.rows or table.problems:
            roster.warnings.append(no_catalogue(Origin(roster.book.name, ASSETS.name)))
        return
    held = []
    counts: Counter[str] = Counter()
    for cells in roster.rows(ASSETS, "an asset"):
        item = cells.get("Name", partial(find_item, catalogue), None)
        count = cells.number("Count", partial(parse_whole, most=limits.ASSETS), 1)
        place = cells.get("Place", parse_name, "")
        due = cells.get("Due", partial(parse_turn, now=roster.turn), None)
        if not item or not count or not roster.is_faultless(ASSETS, cells):
            continue
        counts[item.name] += count
        if counts.total() - count <= limits.ASSETS < counts.total():
            cells.fault("Count", f"a power holds at most {limits.ASSETS:,} assets; list fewer", "over-limit")
        if item.limit is not None and counts[item.name] > item.limit:
            message = f"this makes {counts[item.name]} of {item.name}, and the catalogue's limit is {item.limit}"
            roster.warn(cells.row, "Count", "at-limit", message)
        asset = Asset(item.name, count, place)
        if due is not None:
            _add_purchase(roster, cells, item, Purchase(asset, due))
        elif item.can_be_held:
            held.append(asset)
        else:
            cells.fault("Name", f"{item.name} is never held; give its Due, or put its result on the Mages sheet")
    add_assets(roster.power, held)


def _add_purchase(roster: Roster, cells: Cells, item: Item, purchase: Purchase) -> None:
    power = roster.power
    if purchase.due < roster.turn:
        cells.fault("Due", f"{show_turn(purchase.due)} has passed; type a month to come, or clear it")
    if not item.can_be_held:
        named = cells.get("Mage", parse_name, "")
        purchase = replace(purchase, effects=item.effects, mage=named, magic=roster.skill(cells))
        cells.require(*(("Mage",) if purchase.trainee else ("Mage", "Magic")), by=item.name)
    mage = power.mages.get(name_key(purchase.mage))
    if purchase.trainee and mage:
        purchase = replace(purchase, mage=mage.name)
        power.put(replace(mage, busy_until=max(mage.busy_until, first_week(purchase.due))))
    elif purchase.trainee:
        cells.fault("Mage", unknown("mage", purchase.mage, (each.name for each in power.mages.values())))
    elif mage:
        cells.fault("Mage", f"{mage.name} is one mage; name a circle, old or new")
    power.purchases.append(purchase)


def _point_out_other_assets(roster: Roster, catalogue: Catalogue) -> None:
    """Warn if an update's assets differ from the ledger's, since an update never changes them."""
    stated = Roster(roster.book, roster.rules, roster.turn)
    _read_assets(stated, catalogue)
    if stated.power.assets and set(by_place(stated.power.assets)) != set(by_place(roster.before.assets)):
        message = "these assets differ from the ledger's, which stand: an update never changes them, an event does"
        roster.warnings.append(Problem("not-updated", message, file=roster.book.name, sheet=ASSETS.name))


def no_catalogue(origin: Origin) -> Problem:
    """Return the warning for a tab of assets in a campaign that has no catalogue."""
    message = "assets are not read where there is no catalogue"
    return origin.problem(message, code="no-catalogue").with_remedy(WayOut.IMPORT_CATALOGUE)


def cells_of(power: Power, situation: Situation) -> dict[str, list[RowValues]]:
    """Return, by sheet, the rows that `read_roster` reads back as the same power."""
    spells = power.spellbook.values()
    return {
        BUDGET.name: [_budget_line(resource, power) for resource in power.resources.values()],
        MAGES.name: mage_lines(power, situation),
        UNITS.name: unit_lines(power, situation.rules),
        CASTINGS.name: casting_lines(power),
        BUILDS.name: build_lines(power),
        ASSETS.name: asset_lines(power, situation.catalogue),
        SPELLBOOK.name: [row_values({"Name": each.name, "Magic": each.magic, "Note": each.note}) for each in spells],
    }


def _budget_line(resource: Resource, power: Power) -> RowValues:
    flows = {column: getattr(resource, field) or None for field, column in _FLOWS.items()}
    expires = None if resource.expires == "never" else resource.expires
    return row_values({"Resource": resource.name, "Balance": power.balance(resource.name), **flows, "Expires": expires})


def asset_lines(power: Power, catalogue: Catalogue) -> list[RowValues]:
    """Return the rows of the Assets sheet: what is held, by place, and then what is under way."""
    names = {asset.name for asset in power.assets} | {purchase.asset.name for purchase in power.purchases}
    gives = {name: item.gives for name in names if (item := catalogue.get(name_key(name)))}

    def line(asset: Asset, **more: str) -> RowValues:
        cells = {"Name": asset.name, "Count": asset.count, "Place": asset.place, "Each gives": gives.get(asset.name)}
        return row_values(cells | more)

    held = sorted(by_place(power.assets), key=lambda asset: name_key(asset.place))
    return [line(asset) for asset in held] + [
        line(each.asset, Due=show_turn(each.due), Mage=each.mage, Magic=show_magic(each.magic))
        for each in power.purchases
    ]
