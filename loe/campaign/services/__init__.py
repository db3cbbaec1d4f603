"""The moderator's use cases. Each works inside one unit of work."""
