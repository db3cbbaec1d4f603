"""A player's own figures beside the books', for the moderator's audit and the player's check alike.

`claims` finds where Claimed costs and budgets differ and guesses why, and `statement` adds up a workbook's Statement.
Each fills in a `findings.Comparison`.
"""
