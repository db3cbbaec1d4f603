"""From the bytes of an xlsx, ods or CSV file, as people save them, to rows of text."""

from loe.workbooks.formats.spreadsheet import Spreadsheet, open_spreadsheet, read_bytes
from loe.workbooks.formats.table import SheetTable

__all__ = ["SheetTable", "Spreadsheet", "open_spreadsheet", "read_bytes"]
