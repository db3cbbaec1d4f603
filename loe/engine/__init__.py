"""A month of play. Pure: no files, database, clock or global random state.

Start at `acts`, which lists all that can change a campaign, and `phases.month`, which plays a month.
"""
