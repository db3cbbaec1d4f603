"""Reports as values, which the workbooks, the pages and the terminal all present."""
