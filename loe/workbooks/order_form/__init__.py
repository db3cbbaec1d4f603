"""The formulas that price orders as they are typed on the Orders sheet, and carry them into the Year sheet's grid.

Start at `form`, which puts them together. `notation` says how they are written. A row is read by `cells`, priced by
`prices` and followed through the year by `months`; `balances` says what comes of it. `sent` has what the engine knows
of the rows that loe fills in.
"""
