"""The game's vocabulary, prices, limits and times, as pure functions on exact numbers.

Start at `spells.quote_spell`. Every price is a `Quote`, which carries its working.
"""
