"""A player's own figures beside the books': for the moderator's audit and the player's check alike."""
