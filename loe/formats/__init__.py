"""From the bytes of an xlsx, ods, CSV or marked-up text file to grids and lines. Start at `file_types`.

This is the only package that touches XML.
"""
