"""The formulas that price orders as they are typed on the Orders sheet, and carry them into the Year sheet's grid.

Start at `form`, which puts them together. `workings` has their notation and lays them out, over the lookup `tables`.
A row is read and priced by `prices`, and followed through the year by `months`.
"""
