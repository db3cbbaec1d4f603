"""A power's own sheets: cells to a power, and a power back to the same cells."""

from loe.workbooks.roster.figures import Line
from loe.workbooks.roster.sheets import Roster, cells_of, read_roster

__all__ = ["Line", "Roster", "cells_of", "read_roster"]
