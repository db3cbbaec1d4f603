"""From the bytes of an xlsx, ods or CSV file, as people save them, to rows of text."""

from loe.workbooks.formats.spreadsheet import Spreadsheet, open_spreadsheet, read_bytes
from loe.workbooks.formats.table import Table

__all__ = ["Spreadsheet", "Table", "open_spreadsheet", "read_bytes"]
