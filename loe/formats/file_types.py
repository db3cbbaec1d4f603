"""Which kind of file some bytes are, and what to say when they are not what their name promises."""

import re
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple, Protocol

from loe.formats.archive import LOCKED, ZipParts
from loe.formats.grid import Grid
from loe.rules.problems import Unreadable

STANDARD_INPUT = "standard input"
PASTED = "post"
"""What piped and pasted text are called, in place of a file's name."""

_SUFFIXES = {
    "xlsx": (".xlsx", ".xlsm", ".xltx"),
    "ods": (".ods", ".ots"),
    "csv": (".csv", ".tsv", ".txt", ".md", ".wiki", ".bbcode"),
}
_SAVE = "open it in your spreadsheet and save it as .xlsx"
_DOCUMENT = (
    "this is a word processor's document, which loe cannot read; save it as plain text (.txt), or paste its text"
)
_KIND = re.compile(rb"<(?:(?P<ods>office:spreadsheet)|(?P<document>office:text|w:document)|(?:\w+:)?workbook)[\s>]")
"""The element of a zip's main part that says what it is."""
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_OTHER_FILES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}


class Sheets(Protocol):
    """A workbook's sheets, each parsed only when it is asked for."""

    names: list[str]

    def grid(self, name: str) -> Grid: ...

    def has_formulas(self, name: str) -> bool: ...


class SheetsWanted(NamedTuple):
    """A file, and the titles of the sheets to parse in it."""

    name: str
    data: bytes
    titles: tuple[str, ...]


def parse_ahead(wanted: SheetsWanted) -> dict[str, Grid]:
    """Return the grids of a workbook's sheets. A fault ends the list, and is found again when that sheet is read."""
    grids = {}
    with suppress(Exception):
        if not isinstance(sheets := unpack(wanted.name, wanted.data), str):
            for title in wanted.titles:
                grids[title] = sheets.grid(title)
    return grids


def unpack(name: str, data: bytes) -> Sheets | str:
    """Return a workbook's sheets, or the text of a CSV file."""
    if name.startswith(("~$", ".~lock.")):
        raise Unreadable("this is the lock file of a workbook that is open; use the workbook itself")
    if not data:
        raise Unreadable("this file is empty; save or download it again")
    if data.startswith(_OLD_OFFICE):
        old = f"this is an old Excel (.xls) or other Office file, which loe cannot read; {_SAVE}"
        raise Unreadable(LOCKED if _ENCRYPTED in data else old)
    for signature, what in _OTHER_FILES.items():
        if data[:100].lstrip().lower().startswith(signature.lower()):
            raise Unreadable(f"this is {what}, not a spreadsheet; save or download the workbook itself as .xlsx")
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _workbook(name, ZipParts(data))
    if name not in (STANDARD_INPUT, PASTED) and PurePath(name).suffix.lower() not in _SUFFIXES["csv"]:
        raise Unreadable(
            "this is not an xlsx or ods workbook; if it is CSV, end its name in .csv, and otherwise save it again"
        )
    from loe.formats.delimited import decode

    return decode(data)


def _workbook(name: str, archive: ZipParts) -> Sheets:
    from loe.formats.xlsx import Xlsx, main_part

    if "META-INF/manifest.xml" in archive and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Unreadable(LOCKED)
    if "xl/workbook.bin" in archive:
        raise Unreadable(f"this is a binary Excel workbook (.xlsb), which loe cannot read; {_SAVE}")
    if "Index/Document.iwa" in archive:
        raise Unreadable("this is an Apple Numbers file, which loe cannot read; export it to Excel (.xlsx)")
    main = "content.xml" if "content.xml" in archive else main_part(archive)
    kind = _KIND.search(archive.read(main)) if main else None
    if not kind:
        raise Unreadable("this is a zip archive or a document, not a spreadsheet; use the workbook itself")
    if kind["document"]:
        raise Unreadable(_DOCUMENT)
    _check_name(name, "ods" if kind["ods"] else "xlsx")
    if kind["ods"]:
        from loe.formats.ods import Ods

        return Ods(archive)
    return Xlsx(archive)


def _check_name(name: str, kind: str) -> None:
    if name != STANDARD_INPUT and PurePath(name).suffix.lower() not in _SUFFIXES[kind]:
        raise Unreadable(f"this is an {kind} workbook under another name; rename it to end in .{kind}")
