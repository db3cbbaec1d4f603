"""The sheets that describe a power. Start at `sheets.read_roster`, or at `sheets.cells_of` for the way back.

Each other module has one sheet's reader beside the function that writes its rows, so that the two stay in step. All
of them work on the `Roster` of `context`.
"""
