"""The sheets that loe reads. These descriptions drive the readers, the writers, the template and the manual."""

from msgspec import Struct

from loe.engine.events import EVENTS, WHEN
from loe.engine.events.command import PRIVATE
from loe.engine.model.holdings import Form, State
from loe.engine.model.situation import Answer
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.modules.protocol import WEAVES
from loe.rules.catalogue import EXAMPLES
from loe.rules.ranks import CLASSES, RANKS
from loe.rules.units import Kind


class Column(Struct, frozen=True):
    """A column, or a label on a labelled sheet.

    A `shown` column is written for information or as a formula. Its header is recognised and its cells are never read.
    `aliases` are other spellings of the header. One that two columns share makes loe ask which is meant.
    """

    name: str
    help: str
    required: bool = False
    width: int = 14
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    shown: bool = False


class Sheet(Struct, frozen=True):
    """A table under a header row or, if `labelled`, labels in one column with their values in the next."""

    name: str
    help: str
    columns: tuple[Column, ...]
    labelled: bool = False

    @property
    def required(self) -> list[str]:
        """The names of the columns that every row must fill."""
        return [column.name for column in self.columns if column.required]


def _sheet(name: str, help: str, *columns: Column, labelled: bool = False) -> Sheet:
    return Sheet(name, help, columns, labelled)


_THIS_MONTH = "After this month's income and upkeep, and this month's rows down to this one."
ESTIMATES = (
    Column("Check", "What the sheet sees wrong with this row. A ? means that it cannot tell.", shown=True),
    Column("Ether cost", "For one month in which it runs. The turn's own figure is the one that counts.", shown=True),
    Column("Geode cost", "For one month in which it runs.", shown=True),
    Column("PP cost", "For one month in which it runs. Of a price paid by instalments, the whole.", shown=True),
    Column("Ready", "The earliest month when all of it is ready, if its mage is free.", aliases=("Weeks",), shown=True),
    Column("Ends", "The last month of an enchantment or a summoning that is released when it is ready.", shown=True),
    Column("Ether left", _THIS_MONTH, aliases=("Ether by M12",), shown=True),
    Column("Geodes left", _THIS_MONTH, aliases=("Geodes by M12",), shown=True),
    Column("PP left", _THIS_MONTH, aliases=("PP by M12",), shown=True),
)


def _order_column(column: OrderColumn) -> Column:
    choices = tuple(ACTIONS) if column.name == "Action" else column.choices
    return Column(column.name, column.help, column.required, column.width, choices, column.aliases)


ORDERS = _sheet(
    "Orders",
    "One order to a row, run from top to bottom. An empty sheet is a pass.",
    *map(_order_column, COLUMNS.values()),
    *ESTIMATES,
)

_YES_NO = ("yes", "no")
_LEVELS = "as in Destruction 4 + Movement 3"
_COUNT_ALIASES = ("#", "Qty", "Quantity", "Number")
_PLACE_ALIASES = ("Location", "Where", "Stationed", "Stationed at", "Based at")
_STOCK = ("Stockpile", "Stockpiled", "Stored", "Stock", "Treasury", "Current", "Reserve", "Reserves", "Amount")
_HELD = ("In hand", "On hand", "Current balance", "Starting balance", "Opening balance", "Starting", "Start")
_MAGE_UPKEEP = ("Ether upkeep", "Yearly upkeep", "Annual upkeep", "Upkeep per year", "Upkeep each", "Upkeep (Ether)")


def _yearly(flow: str) -> list[str]:
    endings = (" per year", "/yr", " (yearly)", " (year)", " (annual)")
    return [f"Annual {flow.lower()}", *(flow + ending for ending in endings)]


def _monthly(flow: str) -> list[str]:
    return [flow + ending for ending in (" per month", "/mo", " (monthly)", " (month)")]


POWER = _sheet(
    "Power",
    "Who this workbook belongs to, and for which month.",
    Column("Name", "The power's name.", required=True, aliases=("Power", "Power name", "Nation", "Faction", "Realm")),
    Column(
        "Turn",
        "The month that these orders are for, as in Y1 M3. If given, it must be the open turn.",
        aliases=("Month",),
    ),
    Column(
        "Magic",
        f"The power's levels for artificing, {_LEVELS}. If blank, the best of its mages'.",
        aliases=("Magic levels",),
    ),
    Column(
        "Artificing allowance",
        "PP a month for the rest of this year, for a power that starts in mid-year.",
        aliases=("Allowance",),
    ),
    Column("Figures confirmed", "In M1: yes, if the Budget sheet holds for the new year.", choices=_YES_NO),
    Column("Ledger", "The campaign and the ledger entry that this workbook was written from. Leave it as it is."),
    labelled=True,
)

BUDGET = _sheet(
    "Budget",
    "Income and upkeep. Ether, Geodes, PP and Research always exist; add a row for any other resource.",
    Column("Resource", "Its name.", required=True, aliases=("Resources", "Resource name", "Currency")),
    Column("Balance", "What is held before the open turn's income.", aliases=(*_STOCK, *_HELD)),
    Column("Yearly income", "Received in M1.", aliases=(*_yearly("Income"), "Per year", "Income")),
    Column("Monthly income", "Received every month.", aliases=(*_monthly("Income"), "Per month", "Income")),
    Column(
        "Yearly upkeep",
        "Paid in M1, on top of the upkeep of mages and units.",
        aliases=(*_yearly("Upkeep"), "Upkeep"),
    ),
    Column("Monthly upkeep", "Paid every month.", aliases=(*_monthly("Upkeep"), "Upkeep")),
    Column(
        "Expires",
        "When an unspent balance is lost. Blank is never.",
        choices=("never", "month", "year"),
        aliases=("Expiry",),
    ),
)

MAGES = _sheet(
    "Mages",
    "One row for each mage, or for each circle of identical mages.",
    Column("Name", "Her name, or the circle's.", required=True, width=20, aliases=("Mage", "Mage name", "Caster")),
    Column(
        "Rank",
        "Sets her highest class of area and her range.",
        required=True,
        choices=tuple(RANKS),
        aliases=("Type", "Class", "Tier", "Grade", "Mage rank"),
    ),
    Column(
        "Magic",
        f"Her levels, {_LEVELS}.",
        required=True,
        width=36,
        aliases=("Schools", "Skills", "Categories", "Levels", "Magic levels", "Disciplines"),
    ),
    Column(
        "Count",
        "Makes the row a circle, whose members are Name 1, Name 2 and so on.",
        width=8,
        aliases=(*_COUNT_ALIASES, "No.", "How many"),
    ),
    Column("Upkeep", "Ether a year, for each member.", width=9, aliases=_MAGE_UPKEEP),
    Column("Free AoE", "Free classes of area, from a casting chamber say.", width=9),
    Column("Preparation speed", "Divides her preparation time. Blank is 1.", width=12, aliases=("Prep speed",)),
    Column("Place", "Where she is.", aliases=_PLACE_ALIASES),
    Column(
        "Module",
        "The system that resolves her castings: aethyr, wild, residue or isil. Blank is none.",
        width=10,
        aliases=("Magic system",),
    ),
    Column("Module settings", "Her standing choices in that system, as in steer=steady, ability=3.", width=22),
    Column("Circle", "The circle that she belongs to, if its members differ and each has a row."),
    Column("Status", "Blank is active.", width=9, choices=("active", "captive", "dead")),
    Column("Module memory", "What her module remembers, for a game that is under way.", width=22),
    Column("Arrives", "If she is on the road to her Place: the month in which she gets there.", width=9),
    Column("Free", "When she can start new work.", width=24, shown=True),
    Column("Risk", "Her module's figures, what she can safely do, and her odds now.", width=60, shown=True),
    Column("Condition", "What her module remembers, in words.", width=36, shown=True),
)

UNITS = _sheet(
    "Units",
    "One row for each design, even with no batches, and one more for each other place where it has some.",
    Column("Name", "The design's name.", required=True, width=20, aliases=("Unit", "Unit name", "Design", "Regiment")),
    Column("Kind", "How it is made.", required=True, width=15, choices=tuple(map(str, Kind))),
    Column(
        "Base cost",
        "The base cost of one batch.",
        required=True,
        width=8,
        aliases=("Base", "Base batch cost", "Base price", "Cost"),
    ),
    Column(
        "Advancement",
        "Its level: 2, TL2 or ML4.",
        required=True,
        aliases=("Advancement level", "Adv", "Level", "ML/TL", "TL", "ML", "TL/ML"),
    ),
    Column(
        "Capabilities",
        "How many are added, or each by name: +2 Armour, +1 ink. Blank is 0.",
        width=28,
        aliases=("Caps", "Capability", "Added capabilities", "Added caps"),
    ),
    Column(
        "Batches",
        "How many are there. Blank is 0.",
        width=9,
        aliases=("Qty", "Quantity", "Count", "Number", "#", "Owned", "Batches owned"),
    ),
    Column(
        "Place",
        "Where these batches are. New ones arrive at the first row's, unless their order says.",
        aliases=_PLACE_ALIASES,
    ),
    Column("Type", "Sets an artificed design's default upkeep.", width=10, choices=("infantry", "vehicle")),
    Column("Schools", "The schools that its capabilities use, with commas between them.", width=18),
    Column("Living", "Yes for a living design, which takes Creation to artifice.", width=8, choices=_YES_NO),
    Column("Ranged", "The upkeep that its first ranged weapon adds.", width=8, choices=("IUU", "EU")),
    Column(
        "WU",
        "Wealth upkeep for each batch. Any of WU, IUU and EU replaces the defaults.",
        width=6,
        aliases=("Wealth upkeep",),
    ),
    Column("IUU", "Industry upkeep for each batch.", width=6, aliases=("Industry upkeep",)),
    Column("EU", "Ether upkeep for each batch.", width=6, aliases=("Ether upkeep",)),
    Column("Draft", "Draft taken for each batch built.", width=7),
    Column("Batch numbers", "Only if they are not 1, 2, 3 and so on: #1-3, #5 (1/2).", width=18),
    Column("Batch size", "How many heads make one batch.", width=7, aliases=("Heads per batch",)),
    Column(
        "Batch cost",
        "What you make one batch cost in PP. An import compares it with the formula.",
        width=7,
        aliases=("Cost per batch", "Cost"),
    ),
    Column(
        "Total cost",
        "What you make all its batches cost in PP, which is compared likewise.",
        width=7,
        aliases=("Cost",),
    ),
    Column("Enchantments", "What each batch carries, and until when.", width=40, shown=True),
    Column("Free slots", "How many more capabilities each batch can take.", width=16, shown=True),
    Column("Arrives", "If they are on the road to their Place: the month in which they get there.", width=9),
    Column("Total upkeep", "What these batches cost to keep.", width=24, shown=True),
)

CASTINGS = _sheet(
    "Castings",
    "Castings that exist now, oldest first. It is read only when a power is first imported.",
    Column("Name", "What orders call it.", required=True, width=24, aliases=("Casting",)),
    Column("Kind", "Blank is spell.", choices=tuple(map(str, Form))),
    Column(
        "State",
        "Where it is in its life.",
        required=True,
        width=11,
        choices=tuple(map(str, State)),
        aliases=("Status",),
    ),
    Column("Magic", f"What it uses, {_LEVELS}.", required=True, width=28),
    Column("Count", "How many identical ones. Blank is 1.", width=7),
    Column(
        "AoE",
        "The class that a spell is charged with.",
        width=6,
        choices=CLASSES,
        aliases=("Area of Effect", "Area"),
    ),
    Column("Mage", "Who prepares it, holds it or released it.", aliases=("Caster",)),
    Column("Vessel", "What a stored one is in. Blank is the mage herself."),
    Column("Unit", "The enchanted unit, or the summoned being."),
    Column("Batch", "The enchanted batch, or several: #1-3. Blank is those that carry the fewest.", width=7),
    Column("Ready", "When its preparation ends: Y1 M3, or Y1 M3 week 2. Blank is after its usual time."),
    Column("Until", "The last month of an active one. Blank counts it as released now.", width=9),
    Column("Options", "doomsday, year; store or dormant for one in preparation; waived if past a limit."),
    Column("ML", "An enchantment's magic level. Blank is its highest category.", width=6),
    Column("Capabilities", "How many an enchantment adds. Blank is 1.", width=12, aliases=("Caps",)),
    Column("Quantity", "A summoning's share of a batch. Blank is 1.", width=9),
    Column("Free AoE", "A spell's free classes when it was prepared. Blank is 1 with Destruction, else 0.", width=8),
    Column("Rank", "The lowest rank that may use it. Blank is what its unit needs.", width=10),
    Column("Price", "The Ether paid for a stored enchantment.", width=7),
    Column("Started", "When its preparation began."),
    Column("Place", "Where it takes effect.", aliases=("Location", "Where")),
    Column("Target", "What it is aimed at."),
    Column("Jams", "The categories that a jamming field covers."),
    Column("Arrives", "If summoned beings are on the road to their Place: the month in which they get there."),
)

BUILDS = _sheet(
    "Builds",
    "Batches being built, oldest first. It is read only when a power is first imported.",
    Column("Unit", "The design.", required=True, width=20, aliases=("Design",)),
    Column("Quantity", "How many batches. Blank is 1.", width=9, aliases=("Qty", "Batches")),
    Column(
        "Due",
        "The month in which they join the army, if paid for by then: Y1 M9, or M9.",
        required=True,
        aliases=("Delivery",),
    ),
    Column("Owed", "PP still to be paid out of the allowance.", width=9),
    Column("Place", "Where they arrive. Blank is the Place in the design's first row."),
    Column("Ordered", "The order that began it.", width=44, shown=True),
)

SPELLBOOK = _sheet(
    "Spellbook",
    "Your named spells. An order can put one's name in its Magic column.",
    Column("Name", "What you call it.", required=True, width=24, aliases=("Spell", "Spell name")),
    Column("Magic", f"What it uses, {_LEVELS}.", required=True, width=36, aliases=("Schools", "Categories", "Levels")),
    Column("Note", "Anything that you like.", width=50, aliases=("Notes", "Description", "Comment")),
)

CLAIMS = _sheet(
    "Claims",
    "Your own sums, if you keep them. They come back each month, and a check or an audit finds where they go wrong.",
    Column(
        "Month",
        "A month that has been run, as in Y1 M3. M3 alone is the latest M3 that has been.",
        required=True,
        aliases=("Turn",),
    ),
    Column("Resource", "Ether, Geodes or any other.", required=True),
    Column("Balance", "What you make it after that month's closing.", required=True),
    Column("Note", "Anything that you like.", width=40, aliases=("Notes", "Comment")),
)


CATALOGUE = _sheet(
    "Catalogue",
    "All that a power can hold or buy, in the moderator's own figures.",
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
)

ASSETS = _sheet(
    "Assets",
    "What the power holds of the moderator's catalogue. It is read only when a power is first imported.",
    Column(
        "Name",
        "As the catalogue calls it.",
        required=True,
        width=24,
        aliases=("Asset", "Item", "Building", "Trait"),
    ),
    Column("Count", "How many. Blank is 1.", width=7, aliases=(*_COUNT_ALIASES, "How many")),
    Column("Place", "Where they stand. Blank is everywhere.", aliases=("Location", "Where", "Region")),
    Column("Due", "For what is still under way, the month from which it is there: Y1 M9, or M9.", width=9),
    Column("Mage", "Whom a training under way is for, or the circle that a new mage will join."),
    Column("Magic", "That new mage's levels.", width=20),
    Column("Each gives", "What the catalogue says that one of them does.", width=50, shown=True),
)

RESULTS = _sheet(
    "Results",
    "What came of each order and each release, with the working behind every cost.",
    Column("Row", "Its row on the Orders sheet that you sent.", width=6),
    Column("Order", "What was ordered, or released.", width=38),
    Column("No.", "Its number on the month's list of orders.", width=6),
    Column("Status", "Done, started, refused, scheduled for later, or waiting for a ruling.", width=12),
    Column("Cost", "A refused order costs nothing.", width=20),
    Column("Outcome", "What came of it.", width=52),
    Column("Working", "How the cost was reached, or the dice that were rolled.", width=44),
    Column("Problems and warnings", "Each names its cell in the file that you sent.", width=40),
)

STATEMENT = _sheet(
    "Statement",
    "Every movement this year, with its cause and the balance after it.",
    Column("Entry", "Its number in the ledger.", required=True, width=7),
    Column("Month", "The turn.", width=9),
    Column("Resource", "What moved.", required=True, width=10),
    Column("Amount", "In, or out if negative.", required=True, width=9),
    Column("Balance", "Of that resource, afterwards.", width=9),
    Column("Kind", "The budget line that it counts towards.", width=22),
    Column("What", "The order or event.", width=48),
    Column("Cause", "The file and row, or the moderator's reason.", width=40, shown=True),
    Column("Working", "How the figure was reached.", width=60, shown=True),
)

DICE = _sheet(
    "Dice",
    "Every die rolled last month, with all that is needed to derive it again.",
    Column("Casting", "Its number and name.", width=26, shown=True),
    Column("Die", "Its position among that casting's dice.", required=True, width=5),
    Column("Purpose", "What it was for.", required=True, width=28),
    Column("Sides", "Its size.", required=True, width=6),
    Column("Face", "What it showed.", required=True, width=6),
    Column("Label", "The order's mechanical fields.", required=True, width=70),
    Column(
        "Secret",
        "The month's secret, whose SHA-256 was in the workbook that asked for the orders.",
        required=True,
        width=66,
    ),
)

SEALS = _sheet(
    "Seals",
    "The secrets behind your dice, committed to before you order and revealed after.",
    Column("Month", "The turn whose dice it gives.", required=True, width=9),
    Column("Commitment", "The SHA-256 of the secret.", required=True, width=66),
    Column("Secret", "Blank until that month has been run.", width=66),
)

MODERATOR = _sheet(
    "Moderator",
    "Which month this workbook is for.",
    Column("Turn", "It must be the open turn.", required=True),
    Column("Ledger", "The campaign and the ledger entry that this workbook was written from."),
    labelled=True,
)

RULINGS = _sheet(
    "Rulings",
    "Give each open question an Answer and a Reason. A refusal stands unless you waive it.",
    Column("Question", "Its id. Leave it as it is.", required=True, width=12),
    Column("Power", "Whose it is.", shown=True),
    Column("Topic", "What kind of question it is.", shown=True),
    Column("Facts", "What the engine knows.", width=70, shown=True),
    Column("Choices", "The answers that it takes.", width=24, shown=True),
    Column("Answer", "Your ruling.", required=True, width=12, choices=tuple(map(str, Answer))),
    Column("Price", "With the answer price: what the whole row costs, as in 6 Ether.", width=12),
    Column("Reason", "Shown to each power that the ruling touches.", width=40),
    Column("How many", "If a counter meets several castings: how many the answer holds for. Blank is all."),
    Column("Delivery", "With the answer delivery: the month in which a build arrives, as in Y1 M6.", width=10),
)

EVENTS_SHEET = _sheet(
    "Events",
    "What happened in the story, one event to a row.",
    Column("Power", "Whom it happened to.", required=True),
    Column("Event", "What happened.", required=True, width=10, choices=tuple(EVENTS)),
    Column("Subject", "The mage, unit, vessel or casting.", width=20),
    Column("Detail", "The rank, place, batches, amount or outcome.", width=22),
    Column(
        "When",
        "Blank is now, before any orders not yet played. Losses in a phase that is not yet settled come after orders.",
        choices=tuple(WHEN),
    ),
    Column("Reason", "Shown to that power.", width=44),
    Column("To", "The second power, for an event that has one."),
    Column(
        "Battle",
        f"For a loss: the battle or phase whose public report lists it, or {PRIVATE}. "
        "Blank is the battle in which that power cast or was a target.",
        width=18,
    ),
    Column("Id", "loe gives each event one. Leave it as it is.", width=12),
    Column("Take back", "To take back an event that has an Id, say why here.", width=24),
)

HAPPENED = "happened"
"""In the When of an event that is listed only so that it can be taken back."""

DRY_RUN = _sheet(
    "Dry run",
    "Every order handed in so far, with the status and cost that the turn will give it.",
    Column("Power", "", width=22),
    Column("Row", "", width=6, shown=True),
    Column("Order", "", width=44),
    Column("Status", "", width=12, shown=True),
    Column("Cost", "What it costs.", width=22, shown=True),
    Column("Outcome", "", width=54, shown=True),
    Column("Note", "The player's.", width=30, shown=True),
    Column("Tell", "A private word on this order, for that power's next report.", width=36),
)

BATTLES = _sheet(
    "Battles",
    "This month's battles, which every power is told of. Delete a row to withdraw one.",
    Column("Battle", "Its name.", required=True, width=24),
    Column("Place", "Where it is fought.", required=True, width=20),
    Column(
        "Phases",
        "In the order in which they are fought, with commas between. Any other Phase is then refused.",
        required=True,
        width=50,
    ),
)

PLACES = _sheet(
    "Places",
    "Each place's weave and jamming. A place that is not listed is stable and clear.",
    Column("Place", "Its name, as the sheets and orders spell it.", required=True, width=20),
    Column("Weave", "For Aethyr surges. Blank is stable.", choices=tuple(WEAVES)),
    Column("Jamming", "all, or the categories that are jammed there. Blank is none.", width=30),
    Column("Reason", "Why it changed.", width=44),
)

TABLE = _sheet(
    "Table",
    "A module's result table.",
    Column("Roll", "7, 1-33 or 29+.", aliases=("Range", "d100", "d30", "3d6")),
    Column("From", "In place of Roll: the lowest."),
    Column("To", "And the highest."),
    Column("Result", "What happens.", required=True, aliases=("Text", "Effect")),
)

POWER_SHEETS = (POWER, BUDGET, MAGES, UNITS, ASSETS, CASTINGS, BUILDS, SPELLBOOK, ORDERS, CLAIMS)
MODERATOR_SHEETS = (MODERATOR, RULINGS, EVENTS_SHEET, BATTLES, PLACES)
