"""The formulas that price orders as they are typed on the Orders sheet, and the tables that they draw on."""
