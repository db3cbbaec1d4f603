"""The sheets that loe reads. These descriptions drive the readers, the writers, the template and the manual."""

from loe.workbooks.layout.moderator import BATTLES, DRY_RUN, EVENTS_SHEET, HAPPENED, MODERATOR, PLACES, RULINGS, TABLE
from loe.workbooks.layout.orders import ESTIMATES, ORDERS
from loe.workbooks.layout.power import (
    ASSETS,
    BUDGET,
    BUILDS,
    CASTINGS,
    CATALOGUE,
    CLAIMS,
    MAGES,
    POWER,
    SPELLBOOK,
    UNITS,
)
from loe.workbooks.layout.reports import DICE, RESULTS, SEALS, STATEMENT

__all__ = [
    "ASSETS",
    "BATTLES",
    "BUDGET",
    "BUILDS",
    "CASTINGS",
    "CATALOGUE",
    "CLAIMS",
    "DICE",
    "DRY_RUN",
    "ESTIMATES",
    "EVENTS_SHEET",
    "HAPPENED",
    "MAGES",
    "MODERATOR",
    "MODERATOR_SHEETS",
    "ORDERS",
    "PLACES",
    "POWER",
    "POWER_SHEETS",
    "RESULTS",
    "RULINGS",
    "SEALS",
    "SPELLBOOK",
    "STATEMENT",
    "TABLE",
    "UNITS",
]

POWER_SHEETS = (POWER, BUDGET, MAGES, UNITS, ASSETS, CASTINGS, BUILDS, SPELLBOOK, ORDERS, CLAIMS)
MODERATOR_SHEETS = (MODERATOR, RULINGS, EVENTS_SHEET, BATTLES, PLACES)
