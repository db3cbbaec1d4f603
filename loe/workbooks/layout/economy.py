"""The moderator's catalogue, and what a power holds of it."""

from loe.rules.effects import EXAMPLES
from loe.workbooks.spec import Column, Sheet

CATALOGUE = Sheet(
    "Catalogue",
    "All that a power can hold or buy, in the moderator's own figures.",
    (
        Column("Name", "What orders call it.", required=True, width=22, aliases=("Item", "Asset")),
        Column(
            "Price", "As in 20 PP, 2 Geodes; or free. Blank: only the moderator grants it.", width=18, aliases=("Cost",)
        ),
        Column(
            "Months",
            "How many openings after its order it is there. Blank is at once.",
            width=8,
            aliases=("Build time",),
        ),
        Column("Yearly income", "What each one held brings in M1, as in 3 Ether.", aliases=("Annual income", "Income")),
        Column("Monthly income", "What each one held brings every month.", aliases=("Income",)),
        Column("Yearly upkeep", "What each one held costs in M1.", aliases=("Annual upkeep", "Upkeep")),
        Column("Monthly upkeep", "What each one held costs every month.", aliases=("Upkeep",)),
        Column("Effect", f"With commas between them: {EXAMPLES}.", width=30, aliases=("Effects",)),
        Column("Needs", "Levels, a rank or other items, with commas between them.", width=24, aliases=("Requires",)),
        Column("Limit", "The most that a power may hold or be building. Blank is no limit.", width=7, aliases=("Max",)),
        Column("Note", "For the players. It changes nothing.", width=36, aliases=("Notes", "Description", "Comment")),
    ),
)

ASSETS = Sheet(
    "Assets",
    "What the power holds of the moderator's catalogue. It is read only when a power is first imported.",
    (
        Column(
            "Name",
            "As the catalogue calls it.",
            required=True,
            width=24,
            aliases=("Asset", "Item", "Building", "Trait"),
        ),
        Column("Count", "How many. Blank is 1.", width=7, aliases=("#", "Qty", "Quantity", "Number", "How many")),
        Column("Place", "Where they stand. Blank is everywhere.", aliases=("Location", "Where", "Region")),
        Column("Due", "For what is still under way, the month from which it is there: Y1 M9, or M9.", width=9),
        Column("Mage", "Whom a training under way is for, or the circle that a new mage will join."),
        Column("Magic", "That new mage's levels.", width=20),
        Column("Each gives", "What the catalogue says that one of them does.", width=50, shown=True),
    ),
)
