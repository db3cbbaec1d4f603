"""Reads a power from its player's own workbook, wiki page or post. Start at `power_file.recast`.

Every layout is turned into the rows of loe's own sheets, so that `workbooks.read.roster` alone says what a power is:

    power_file  makes rows of cells of each tab or text that is worth searching, and runs the next four over them
    tables      finds the tables
    lines       reads the rest a line at a time, with `phrases`
    outline     applies headings such as `Dead mages`, and points out those that are not understood
    rows        turns the records that were found into rows

`findings` has the records that pass between these steps, and `vocabulary` the words that all of them know.
"""
