"""Reads the moderator's Catalogue sheet as items, and writes items back as its rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct
from msgspec.structs import replace

from loe.rules import limits
from loe.rules.amounts import Amounts, parse_amounts, show_amounts
from loe.rules.catalogue import AnyEffect, Catalogue, Item, Needs, parse_effect, split_list
from loe.rules.magic import Categories, parse_skill
from loe.rules.numbers import Mark, parse_whole
from loe.rules.problems import Problem, Unreadable
from loe.rules.ranks import parse_rank
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key, nearest, parse_name, plain_key
from loe.workbooks.layout import CATALOGUE
from loe.workbooks.read.roster.context import RowValues, row_values
from loe.workbooks.read.spreadsheet import Spreadsheet

_FREE = "free"
_NOTHING = ("0", "-", "none", "nothing")


class CatalogueSheet(Struct, frozen=True):
    """The items, and their `rows` by name key. An item whose row has a fault lacks only the faulty cells."""

    catalogue: Catalogue
    rows: dict[str, Row]
    problems: list[Problem]
    warnings: list[Problem]


def read_catalogue(book: Spreadsheet, categories: Categories) -> CatalogueSheet:
    """Read the items, with every fault. A workbook's only sheet may have any name."""
    is_alone = len(book.sheet_names) == 1 and not book.has(CATALOGUE.name)
    table = book.table(replace(CATALOGUE, name=book.sheet_names[0]) if is_alone else CATALOGUE)
    if not table:
        message = f"it has no sheet called {CATALOGUE.name}; give that name to the sheet with the items"
        return CatalogueSheet({}, {}, [Problem("unreadable", message, file=book.name)], [])
    if len(table.rows) > limits.ITEMS:
        problem = Problem("over-limit", f"a catalogue has at most {limits.ITEMS} items; delete some", "Name")
        return CatalogueSheet({}, {}, [table.rows[limits.ITEMS].locate(problem)], [])

    every = [Cells(row) for row in table.rows]
    catalogue: Catalogue = {}
    named: dict[str, Cells] = {}
    for cells in every:
        if "Name" in table.columns:
            cells.require("Name", by="an item")
        item = _item(cells, categories)
        if item.name and (first := named.setdefault(name_key(item.name), cells)) is not cells:
            message = f"{item.name} is in row {first.row.number} already; rename or delete one of them"
            cells.fault("Name", message, "duplicate-name")
        elif item.name:
            catalogue[name_key(item.name)] = item
    for cells in every:
        needs = _needs(cells, catalogue, categories)
        if named.get(key := name_key(cells.row.cells.get("Name", ""))) is cells:
            catalogue[key] = replace(catalogue[key], needs=needs)
    _check_for_cycles(catalogue, named)

    rows = {key: cells.row for key, cells in named.items()}
    problems = [*table.problems, *(problem for cells in every for problem in cells.problems)]
    warnings = [*table.warnings, *(warning for row in table.rows for warning in row.warnings)]
    return CatalogueSheet(catalogue, rows, problems, [*warnings, *_never_held(catalogue, rows)])


def _item(cells: Cells, categories: Categories) -> Item:
    """Read an item without its needs, which may name items further down."""
    return Item(
        name=cells.get("Name", parse_name, ""),
        price=cells.number("Price", _parse_price, None),
        months=cells.number("Months", _parse_months, 0),
        yearly_income=cells.number("Yearly income", _parse_flow, Amounts()),
        monthly_income=cells.number("Monthly income", _parse_flow, Amounts()),
        yearly_upkeep=cells.number("Yearly upkeep", _parse_flow, Amounts()),
        monthly_upkeep=cells.number("Monthly upkeep", _parse_flow, Amounts()),
        effects=tuple(_effects(cells, categories)),
        limit=cells.number("Limit", partial(parse_whole, most=limits.ASSETS), None),
        note=cells.text("Note"),
    )


def _parse_price(text: str, mark: Mark) -> Amounts:
    """Read a price. A dash could mean free or not for sale, and so is unreadable."""
    return {} if plain_key(text) in (_FREE, "0") else parse_amounts(text, mark)


def _parse_flow(text: str, mark: Mark) -> Amounts:
    return {} if plain_key(text) in _NOTHING else parse_amounts(text, mark)


def _parse_months(text: str, mark: Mark) -> int:
    figure = plain_key(text).removesuffix("months").removesuffix("month").strip()
    return parse_whole(figure or text, mark, most=limits.FORECAST_MONTHS)


def _parts(cells: Cells, column: str) -> list[str]:
    text = cells.text(column)
    return [] if plain_key(text) in _NOTHING else split_list(text)


def _effects(cells: Cells, categories: Categories) -> Iterator[AnyEffect]:
    for part in _parts(cells, "Effect"):
        try:
            yield parse_effect(part, categories)
        except Unreadable as error:
            cells.fault("Effect", str(error), "unknown-effect")


def _needs(cells: Cells, catalogue: Catalogue, categories: Categories) -> Needs:
    whole = cells.row.cells.get("Needs", "")
    needs = Needs()
    for part in [whole] if name_key(whole) in catalogue else _parts(cells, "Needs"):
        try:
            needs = _with_need(needs, part, catalogue, categories)
        except Unreadable as error:
            cells.fault("Needs", str(error), "unknown-need")
    return needs


def _with_need(needs: Needs, text: str, catalogue: Catalogue, categories: Categories) -> Needs:
    if item := catalogue.get(name_key(text)):
        if not item.can_be_held:
            raise Unreadable(f"{item.name} is never held, so nothing can need it; ask for the rank or levels instead")
        return replace(needs, items=tuple(dict.fromkeys((*needs.items, item.name))))
    with suppress(Unreadable):
        rank = parse_rank(plain_key(text).removeprefix("rank "))
        return replace(needs, rank=max(rank, needs.rank or rank))
    with suppress(Unreadable):
        levels = parse_skill(text, categories)
        higher = {name: level for name, level in levels.items() if level > needs.magic.get(name, 0)}
        return replace(needs, magic=needs.magic | higher)
    guess = nearest(text, (item.name for item in catalogue.values()))
    way_out = f"did you mean {guess}?" if guess else "add a row for it, or type a need such as Creation 3 or Master"
    raise Unreadable(f"'{text}' is not an item of this catalogue, a rank or a level; {way_out}")


def _check_for_cycles(catalogue: Catalogue, named: Mapping[str, Cells]) -> None:
    """Refuse items that need one another. Each cycle that is found loses a link, so that the next can be."""
    needs = {item.name: set(item.needs.items) for item in catalogue.values()}
    reported: set[str] = set()
    while True:
        try:
            TopologicalSorter(needs).prepare()
            return
        except CycleError as error:
            cycle: list[str] = error.args[1][::-1]
        needs[cycle[0]].remove(cycle[1])
        chain = f"{cycle[0]} needs {', which needs '.join(cycle[1:])}"
        for name in set(cycle) - reported:
            named[name_key(name)].fault("Needs", f"these needs go in a circle: {chain}; remove one", "circular-need")
        reported.update(cycle)


def _never_held(catalogue: Catalogue, rows: Mapping[str, Row]) -> Iterator[Problem]:
    for key, item in catalogue.items():
        idle = [*item.flows, *(f"'{effect}'" for effect in item.effects if effect.needs_holding)]
        if idle and not item.can_be_held:
            cause = f"{item.name} is never held, as it trains or adds a mage"
            message = f"{cause}, so its {join_with_and(idle)} will not count"
            yield rows[key].problem("ignored", message, "Effect")


def catalogue_lines(catalogue: Catalogue) -> list[RowValues]:
    """Return the rows that `read_catalogue` reads back as the same items."""
    return list(map(_line, catalogue.values()))


def _line(item: Item) -> RowValues:
    price = show_amounts(item.price) if item.price else _FREE
    cells = {
        "Name": item.name,
        "Price": None if item.price is None else price,
        "Months": item.months or None,
        **{flow.capitalize(): show_amounts(amounts) for flow, amounts in item.flows.items()},
        "Effect": ", ".join(map(str, item.effects)),
        "Needs": str(item.needs),
        "Limit": item.limit,
        "Note": item.note,
    }
    return row_values(cells)
