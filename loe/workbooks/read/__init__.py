"""Reads the files that people send. Start at `spreadsheet.open_spreadsheet`, whose `table` gives a sheet's rows.

`table` and `headings` find those rows in a grid. The rest turn rows into values: `roster/` a power,
`submission` and `posts` its orders, `catalogue` the moderator's items, `own_budget` a player's own sums, and `proofs`
the dice and figures that a workbook offers for checking.
"""
