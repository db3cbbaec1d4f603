"""The state of a campaign and its powers, and the small steps by which it changes.

Start at `world` and `power`. `holdings` has what a power owns, and `records` what a month leaves behind.
"""
