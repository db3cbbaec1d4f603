"""Reads the files that people send. Start at `spreadsheet.open_spreadsheet`, whose `table` gives a sheet's rows.

`table`, `headings` and `cells` find those rows in a grid, and `column_mappings` gives them a player's own names. The
rest turn rows into values: `roster/` a power, `submission` and `posts` its orders, `catalogue` the moderator's items,
and `proofs` the dice and figures that a workbook offers for checking.
"""
