"""Orders: their columns, their actions, and how one is carried out."""
