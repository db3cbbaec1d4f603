"""The stages of a month: opening, plan, contest, resolution and closing. `month` calls them in that order."""
