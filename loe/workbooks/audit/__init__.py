"""A player's own figures beside the books', for the moderator's audit and the player's check alike.

`claims` finds where a budget differs and guesses why, `lines` pairs a month's lines with its entries, `costs` checks
the Claimed cost column, and `statement` adds up a workbook's Statement. Each fills in a `findings.Comparison`.
"""
