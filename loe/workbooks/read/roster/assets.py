"""The Assets sheet: what a power holds of the catalogue, and what it has under way."""

from collections import Counter
from functools import partial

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
from loe.workbooks.read.roster.context import Roster, RowValues, row_values


def read_assets(roster: Roster, catalogue: Catalogue) -> None:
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


def point_out_other_assets(roster: Roster, catalogue: Catalogue) -> None:
    """Warn if an update's assets differ from the ledger's, since an update never changes them."""
    stated = Roster(roster.book, roster.rules, roster.turn)
    read_assets(stated, catalogue)
    if stated.power.assets and set(by_place(stated.power.assets)) != set(by_place(roster.before.assets)):
        message = "these assets differ from the ledger's, which stand: an update never changes them, an event does"
        roster.warnings.append(Problem("not-updated", message, file=roster.book.name, sheet=ASSETS.name))


def no_catalogue(origin: Origin) -> Problem:
    """Return the warning for a tab of assets in a campaign that has no catalogue."""
    message = "assets are not read where there is no catalogue"
    return origin.problem(message, code="no-catalogue").with_remedy(WayOut.IMPORT_CATALOGUE)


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
