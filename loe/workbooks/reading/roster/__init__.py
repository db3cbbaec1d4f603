"""A power's own sheets: cells to a power, and a power back to the same cells."""

from loe.workbooks.reading.roster.figures import RowValues
from loe.workbooks.reading.roster.sheets import Roster, cells_of, read_roster

__all__ = ["Roster", "RowValues", "cells_of", "read_roster"]
