"""The state of a campaign and its powers, and the small steps by which it changes."""
