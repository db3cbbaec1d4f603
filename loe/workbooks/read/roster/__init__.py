"""A power's own sheets: cells to a power, and a power back to the same cells."""
