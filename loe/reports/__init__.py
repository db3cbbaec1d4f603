"""What loe tells its users, with one file to a report. Nothing here reads or writes a file.

Start with `document`, the one model that the terminal, the pages, the workbooks and posts all render, and
`table`. `data` is what the reports are made from.
"""
