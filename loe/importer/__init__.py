"""A power from a player's own workbook, a wiki page or a post.

Every layout goes the same way: `pieces` makes rows of cells of it, `blocks` finds its tables, `lines` reads the rest,
and `rows` turns what they found into the rows that the roster's readers take. So those readers alone say what a
power is.
"""
