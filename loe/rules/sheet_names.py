"""What the sheets of a power's workbook are called."""

OTHER_NAMES = {
    "Power": ("Nation", "Faction", "Realm"),
    "Budget": ("Resources", "Economy", "Treasury", "Finances"),
    "Mages": ("Casters", "Spellcasters", "Wizards", "Mage list", "Mage roster"),
    "Units": ("Army", "Armies", "Troops", "Military", "Designs", "Unit designs", "Unit list"),
    "Assets": ("Asset list",),
    "Castings": ("Active castings",),
    "Builds": ("Build queue", "Under construction"),
    "Spellbook": ("Spells", "Spell list", "Grimoire"),
    "Orders": ("My orders", "Order form", "Order sheet", "Turn orders", "Actions"),
    "Claims": (),
}
"""The sheets that a player fills in. Another name counts only where no sheet has the proper one."""

STATE = "loe state"
WORKINGS = "Workings"
NOTICE = "loe notice"
"""Only in a workbook that could not be written with its player's own sheets."""
READ_ME = "Read me"
BUDGETS = ("Year", "Next year")

WRITTEN_SHEETS = (
    "Summary",
    *BUDGETS,
    "Results",
    "Statement",
    "Calendar",
    "Forces",
    "Catalogue",
    "Dice",
    "Seals",
    WORKINGS,
    STATE,
    NOTICE,
)
"""The sheets that loe fills in, in any version. Nobody is warned that they are not read, so never take a name out."""
MAY_BE_LEFT_OUT = (*WRITTEN_SHEETS, "Assets")
"""Where loe wrote a workbook without one of these, a sheet of that name is the player's own."""
LEFT_OUT = "left out:"
"""In the first row of the hidden state, it leads the names of those that this workbook was written without."""
