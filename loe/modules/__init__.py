"""Resolution modules: other games' magic systems, which say what comes of a casting when a mage releases it."""
