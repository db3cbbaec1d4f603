"""File formats: xlsx, ods, CSV and marked-up text. This is the only package that touches XML.

Start at `file_types`, which opens a file as a `grid` of values for each sheet. `markup` reads a post as lines. `styled`
is a sheet with its `formulas` and formatting too. `xlsx_bulk`, `xlsx_patch` and `marked_copy` write.
"""
