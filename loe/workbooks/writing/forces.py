"""The Forces sheet: every power's in the moderator's workbook, and a player's own in hers."""

from loe.reports.forces import Forces
from loe.reports.forces_table import UNPLAYED_MOVES, cost_in_all, heading, route, rows_of
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.listings import Listing
from loe.workbooks.writing.style import CELL, INK

FORCES = Sheet(
    "Forces",
    "What is at each place as the month's orders begin.",
    (
        Column("Who", "A power, and under it its units, beings, mages and castings.", width=24),
        Column("How many", "With the numbers of the batches.", width=24),
        Column("What", "", width=62),
        Column("Details", "Enchantments and free slots, and what a mage can still release.", width=50),
        Column("Cost", "At the rules' prices, with enchantments. Mages have none.", width=22),
    ),
)


def write_forces(builder: WorkbookBuilder, forces: Forces) -> None:
    table = Listing(builder, FORCES)
    bold = builder.style.format(**CELL, bold=True, font_color=INK)
    if forces.moves:
        table.band(UNPLAYED_MOVES)
    for move in forces.moves:
        table.add(move.power, "", route(move))
    for position in forces.positions:
        table.band(heading(position))
        for side in position.sides:
            table.add(side.power, "", cost_in_all(side), looks={"Who": bold, "What": bold})
            for row in rows_of(side):
                table.add(row.name, row.how_many, row.what, "\n".join(row.details), row.cost)
    table.finish("There are no forces.")
