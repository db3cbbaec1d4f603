"""The stages of a month: opening, plan, contest, rolling and closing."""
