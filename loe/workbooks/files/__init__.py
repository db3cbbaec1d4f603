"""From the bytes of an xlsx, ods or CSV file, as people save them, to rows of text."""

from loe.workbooks.files.book import Book, open_book, read_bytes
from loe.workbooks.files.tables import Table

__all__ = ["Book", "Table", "open_book", "read_bytes"]
