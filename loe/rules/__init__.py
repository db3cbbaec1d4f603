"""The game's vocabulary, prices, limits and times. Pure and exact: every quote carries its working."""
