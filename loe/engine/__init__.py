"""A month of play. Pure: no files, database, clock or global random state."""
