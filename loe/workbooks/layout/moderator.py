"""The sheets that the moderator fills in."""

from loe.engine.events import EVENTS, WHEN
from loe.engine.events.command import PRIVATE
from loe.engine.model.questions import Answer
from loe.modules.attached import WEAVES
from loe.workbooks.layout.spec import Column, Sheet

MODERATOR = Sheet(
    "Moderator",
    "Which month this workbook is for.",
    (
        Column("Turn", "It must be the open turn.", required=True),
        Column("Ledger", "The campaign and the ledger entry that this workbook was written from."),
    ),
    labelled=True,
)

RULINGS = Sheet(
    "Rulings",
    "Give each open question an Answer and a Reason. A refusal stands unless you waive it.",
    (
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
    ),
)

EVENTS_SHEET = Sheet(
    "Events",
    "What happened in the story, one event to a row.",
    (
        Column("Power", "Whom it happened to.", required=True),
        Column("Event", "What happened.", required=True, width=10, choices=tuple(EVENTS)),
        Column("Subject", "The mage, unit, vessel or casting.", width=20),
        Column("Detail", "The rank, place, batches, amount or outcome.", width=22),
        Column(
            "When",
            "Blank is now, before any orders not yet played. "
            "Losses in a phase that is not yet settled come after orders.",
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
    ),
)

HAPPENED = "happened"
"""In the When of an event that is listed only so that it can be taken back."""

DRY_RUN = Sheet(
    "Dry run",
    "Every order handed in so far, with the status and cost that the turn will give it.",
    (
        Column("Power", "", width=22),
        Column("Row", "", width=6, shown=True),
        Column("Order", "", width=44),
        Column("Status", "", width=12, shown=True),
        Column("Cost", "What it costs.", width=22, shown=True),
        Column("Outcome", "", width=54, shown=True),
        Column("Note", "The player's.", width=30, shown=True),
        Column("Tell", "A private word on this order, for that power's next report.", width=36),
    ),
)

BATTLES = Sheet(
    "Battles",
    "This month's battles, which every power is told of. Delete a row to withdraw one.",
    (
        Column("Battle", "Its name.", required=True, width=24),
        Column("Place", "Where it is fought.", required=True, width=20),
        Column(
            "Phases",
            "In the order in which they are fought, with commas between. Any other Phase is then refused.",
            required=True,
            width=50,
        ),
    ),
)

PLACES = Sheet(
    "Places",
    "Each place's weave and jamming. A place that is not listed is stable and clear.",
    (
        Column("Place", "Its name, as the sheets and orders spell it.", required=True, width=20),
        Column("Weave", "For Aethyr surges. Blank is stable.", choices=tuple(WEAVES)),
        Column("Jamming", "all, or the categories that are jammed there. Blank is none.", width=30),
        Column("Reason", "Why it changed.", width=44),
    ),
)

TABLE = Sheet(
    "Table",
    "A module's result table.",
    (
        Column("Roll", "7, 1-33 or 29+.", aliases=("Range", "d100", "d30", "3d6")),
        Column("From", "In place of Roll: the lowest."),
        Column("To", "And the highest."),
        Column("Result", "What happens.", required=True, aliases=("Text", "Effect")),
    ),
)
