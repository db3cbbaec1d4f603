"""The reports that loe reads back, to verify or audit a workbook."""

from loe.workbooks.layout.spec import Column, Sheet

RESULTS = Sheet(
    "Results",
    "What came of each order and each release, with the working behind every cost.",
    (
        Column("Row", "Its row on the Orders sheet that you sent.", width=6),
        Column("Order", "What was ordered, or released.", width=38),
        Column("Status", "Done, started, refused, scheduled for later, or waiting for a ruling.", width=12),
        Column("Cost", "A refused order costs nothing.", width=20),
        Column("Outcome", "What came of it.", width=52),
        Column("Working", "How the cost was reached, or the dice that were rolled.", width=44),
        Column("Problems and warnings", "Each names its cell in the file that you sent.", width=40),
    ),
)

STATEMENT = Sheet(
    "Statement",
    "Every movement this year, with its cause and the balance after it.",
    (
        Column("Entry", "Its number in the ledger.", required=True, width=7),
        Column("Month", "The turn.", width=9),
        Column("Resource", "What moved.", required=True, width=10),
        Column("Amount", "In, or out if negative.", required=True, width=9),
        Column("Balance", "Of that resource, afterwards.", width=9),
        Column("Kind", "The budget line that it counts towards.", width=22),
        Column("What", "The order or event.", width=48),
        Column("Cause", "The file and row, or the moderator's reason.", width=40, shown=True),
        Column("Working", "How the figure was reached.", width=60, shown=True),
    ),
)

DICE = Sheet(
    "Dice",
    "Every die rolled last month, with all that is needed to derive it again.",
    (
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
    ),
)

SEALS = Sheet(
    "Seals",
    "The secrets behind your dice, committed to before you order and revealed after.",
    (
        Column("Month", "The turn whose dice it gives.", required=True, width=9),
        Column("Commitment", "The SHA-256 of the secret.", required=True, width=66),
        Column("Secret", "Blank until that month has been run.", width=66),
    ),
)
