"""Reading a player's own sheets and columns, with their formulas and formatting, so that they can be given back."""
