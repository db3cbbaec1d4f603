"""The rules' limits and prices, written a second time so that the engine is not its own judge.

Nothing here calls `loe.rules`. To add a limit on what a power holds, list a function in `holdings.LIMITS`. To price an
action, list a function in `prices.PRICES`. What assets do is in `assets` and `effects`.
"""
