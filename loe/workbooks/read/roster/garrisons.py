"""The batches of the Units sheet. A design has a row for each place, the first of which is its home."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from loe.engine.model.batches import parse_batches, show_batches, with_batches
from loe.engine.model.holdings import Batch, Journey, Unit
from loe.engine.model.places import garrisons, on_the_road, same_place
from loe.engine.model.proposals import DESIGN_FIELDS
from loe.rules import limits
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number, parse_non_negative
from loe.rules.rows import Cells
from loe.rules.text import parse_name
from loe.rules.units import Design
from loe.workbooks.read.months import coming_turn
from loe.workbooks.read.roster.context import RowValues, row_values


def read_position(cells: Cells, now: int) -> str | Journey:
    """Read the row's Place or, if it has an Arrives, the journey to that place."""
    place = cells.get("Place", parse_name, "")
    due = cells.get("Arrives", partial(coming_turn, now=now), None)
    if due is None:
        return place
    cells.require("Place", by="a row with an Arrives")
    return Journey(place, due)


def position_cells(position: str | Journey) -> RowValues:
    """Return the cells that `read_position` reads back."""
    if isinstance(position, Journey):
        return {"Place": position.to, "Arrives": show_turn(position.due)}
    return {"Place": position}


def check_same_design(cells: Cells, first: Unit, stated: Design, row: int) -> None:
    """Note a fault wherever a later row of a design contradicts the first. It may leave figures blank."""
    differing = (
        column
        for name, column in DESIGN_FIELDS.items()
        if cells.has(column) and name != "named" and getattr(stated, name) != getattr(first.design, name)
    )
    for column in differing:
        message = f"{first.name} has another {column} in row {row}; make them agree, or give this design its own name"
        cells.fault(column, message, "duplicate-name")


def read_garrison(unit: Unit, cells: Cells, position: str | Journey) -> dict[int, Batch]:
    """Read the row's batches. Unless it gives their numbers, they follow on from those that the unit has."""
    count = cells.number("Batches", parse_non_negative, None)
    shares = cells.get("Batch numbers", parse_batches, None)
    if len(unit.batches) + (len(shares) if shares else count or 0) > limits.BATCHES:
        cells.fault("Batches", f"a unit has at most {limits.BATCHES:,} batches; lower the figure", "over-limit")
        return {}
    if not shares:
        more = with_batches(unit, count or Fraction(0)).batches
        shares = {number: batch.share for number, batch in more.items() if number not in unit.batches}
    elif count is not None and count != sum(shares.values()):
        listed = format_number(sum(shares.values()))
        message = f"these come to {listed} and Batches says {format_number(count)}; make them agree, or clear this"
        cells.fault("Batch numbers", message)
    elif twice := {number: share for number, share in shares.items() if number in unit.batches}:
        message = f"an earlier row of {unit.name} has {show_batches(twice)}; a batch is in one place, so correct one"
        cells.fault("Batch numbers", message)
    return {number: unit.placed(Batch(share), position) for number, share in shares.items()}


def garrison_lines(unit: Unit) -> Iterator[tuple[Unit, RowValues]]:
    """Yield for each row the unit with only that row's batches, and the cells. Home comes first, even if empty."""
    at_places = garrisons(unit)
    home = next((place for place in at_places if same_place(place, unit.place)), unit.place)
    rows: dict[str | Journey, dict[int, Fraction]] = {unit.place: at_places.pop(home, {})}
    rows.update(at_places.items())
    rows.update(on_the_road(unit).items())
    for position, shares in rows.items():
        garrison = replace(unit, batches={number: unit.batches[number] for number in shares})
        numbers = show_batches(shares) if len(rows) > 1 or not _are_in_order(shares) else None
        yield garrison, row_values({"Batches": garrison.owned, "Batch numbers": numbers, **position_cells(position)})


def _are_in_order(shares: dict[int, Fraction]) -> bool:
    last = len(shares)
    return all(0 < number <= last and (share == 1 or number == last) for number, share in shares.items())
