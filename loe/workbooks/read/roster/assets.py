"""The Assets sheet: what a power holds of the catalogue, and what it has under way."""

from collections import Counter
from functools import cache, partial

from msgspec.structs import replace

from loe.engine.model.assets import add_assets
from loe.engine.model.holdings import Purchase
from loe.engine.model.power import Power
from loe.formats.grid import Origin
from loe.rules import limits
from loe.rules.assets import Asset, by_place
from loe.rules.calendar import first_week, parse_turn, show_turn
from loe.rules.catalogue import Catalogue, Item, find_item
from loe.rules.magic import show_magic
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells
from loe.rules.text import name_key, parse_name, unknown
from loe.workbooks.layout import ASSETS
from loe.workbooks.read.roster.context import RosterReading, RowValues, row_values


def read_assets(reading: RosterReading, catalogue: Catalogue) -> None:
    """Add the sheet's assets and purchases to the power."""
    if not catalogue:
        table = reading.book.named_table(ASSETS)
        if table.rows or table.problems:
            reading.warnings.append(no_catalogue(Origin(reading.book.name, ASSETS.name)))
        return
    held = []
    counts: Counter[str] = Counter()
    for cells in reading.rows(ASSETS, "an asset"):
        item = cells.get("Name", partial(find_item, catalogue), None)
        count = cells.number("Count", partial(parse_whole, most=limits.ASSETS), 1)
        place = cells.get("Place", parse_name, "")
        due = cells.get("Due", partial(parse_turn, now=reading.turn), None)
        if not item or not count or not reading.is_faultless(ASSETS, cells):
            continue
        counts[item.name] += count
        _check_count(reading, cells, item, counts, added=count)
        asset = Asset(item.name, count, place)
        if due is not None:
            _add_purchase(reading, cells, item, Purchase(asset, due))
        elif item.can_be_held:
            held.append(asset)
        else:
            cells.fault("Name", f"{item.name} is never held; give its Due, or put its result on the Mages sheet")
    add_assets(reading.power, held)


def _check_count(reading: RosterReading, cells: Cells, item: Item, counts: Counter[str], *, added: int) -> None:
    if counts.total() - added <= limits.ASSETS < counts.total():
        cells.fault("Count", f"a power holds at most {limits.ASSETS:,} assets; list fewer", "over-limit")
    if item.limit is not None and counts[item.name] > item.limit:
        message = f"this makes {counts[item.name]} of {item.name}, and the catalogue's limit is {item.limit}"
        reading.warn(cells.row, "Count", "at-limit", message)


def _add_purchase(reading: RosterReading, cells: Cells, item: Item, purchase: Purchase) -> None:
    power = reading.power
    if purchase.due < reading.turn:
        cells.fault("Due", f"{show_turn(purchase.due)} has passed; type a month to come, or clear it")
    if not item.can_be_held:
        purchase = replace(
            purchase, effects=item.effects, mage=cells.get("Mage", parse_name, ""), magic=reading.skill(cells)
        )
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


def point_out_other_assets(reading: RosterReading, catalogue: Catalogue) -> None:
    """Warn if an update's assets differ from the ledger's, since an update never changes them."""
    stated = RosterReading(reading.book, reading.rules, reading.turn)
    read_assets(stated, catalogue)
    if stated.power.assets and set(by_place(stated.power.assets)) != set(by_place(reading.before.assets)):
        message = "these assets differ from the ledger's, which stand: an update never changes them, an event does"
        reading.warnings.append(Problem("not-updated", message, file=reading.book.name, sheet=ASSETS.name))


def no_catalogue(origin: Origin) -> Problem:
    """Return the warning for a tab of assets in a campaign that has no catalogue."""
    message = "assets are not read where there is no catalogue"
    return origin.problem(message, code="no-catalogue").with_remedy(WayOut.IMPORT_CATALOGUE)


def asset_lines(power: Power, catalogue: Catalogue) -> list[RowValues]:
    """Return the rows of the Assets sheet: what is held, by place, and then what is under way."""

    @cache
    def gives(name: str) -> str:
        item = catalogue.get(name_key(name))
        return item.gives if item else ""

    def asset_line(asset: Asset) -> RowValues:
        return row_values(
            {"Name": asset.name, "Count": asset.count, "Place": asset.place, "Each gives": gives(asset.name)}
        )

    held = sorted(by_place(power.assets), key=lambda asset: name_key(asset.place))
    under_way = (
        asset_line(each.asset)
        | row_values({"Due": show_turn(each.due), "Mage": each.mage, "Magic": show_magic(each.magic)})
        for each in power.purchases
    )
    return [*map(asset_line, held), *under_way]
