"""The one sheet of a CSV file."""

import csv
import re
from collections.abc import Callable, Iterator
from io import StringIO
from itertools import islice

from charset_normalizer import from_bytes

from loe.formats.grid import TITLE_ROWS, Cell, Grid, GridRow, filled
from loe.rules import limits
from loe.rules.problems import Unreadable

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n|$)', re.IGNORECASE)
_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec"
    "|jän|mrz|mär|märz|mai|juni|juli|okt|dez"  # German
    "|janv|févr?|mars|avr|juin|juil|août|déc"  # French
    "|ene|abr|ago|dic|gen|mag|giu|lug|set|ott|fev|out"  # Spanish, Italian and Portuguese
    r"|mrt|mei|maj)\.?"  # Dutch and Swedish
)
_DATE = re.compile(
    rf"\d\d?(?:[-/]|\. ?){_MONTH}(?:[-/ ]\d+)?|{_MONTH}-\d\d?|\d{{4}}-\d\d-\d\d|\d\d?([/.])\d\d?\1(?:\d\d){{1,2}}",
    re.IGNORECASE,
)
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d+)?E[-+]\d\d", re.ASCII)


def decode(data: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252."""
    # All of the file must decode, but only its start is scored: exotic names make UTF-8 score worse than its mojibake.
    match = from_bytes(data, steps=1, chunk_size=16, threshold=1.0, cp_isolation=_ENCODINGS).best()
    if match is None or "\0" in (text := str(match)):
        raise Unreadable("this is not text in UTF-8, UTF-16 or Windows-1252; save it again as CSV UTF-8")
    return text


def read_grid(text: str, is_heading: Callable[[str], object]) -> Grid:
    """Return the cells, split at the separator that the file declares or else the one that gives most headings."""
    if declared := _DECLARED.match(text):
        separator = declared[1]
        text = text[declared.end() :]
    else:
        top = [line for line in text[: limits.COLUMNS * limits.TEXT_LENGTH].splitlines() if line.strip(_SEPARATORS)]
        separator = max(_SEPARATORS, key=lambda candidate: _headings(top, candidate, is_heading))
    return Grid(filled(_lines(text, separator)), mark="," if separator == ";" else "")


def _headings(top: list[str], separator: str, is_heading: Callable[[str], object]) -> int:
    records = (line.split(separator, limits.COLUMNS) for line in islice(top, TITLE_ROWS))
    return max((sum(bool(is_heading(field.strip('" '))) for field in record) for record in records), default=0)


def _lines(text: str, separator: str) -> Iterator[GridRow]:
    records = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if any(record):
                fields = islice(((at, field) for at, field in enumerate(record, 1) if field), limits.COLUMNS + 1)
                yield GridRow(number, {column: _cell(field) for column, field in fields}, fields=len(record))
    except csv.Error as error:
        if "field limit" in str(error):
            raise Unreadable(
                f"row {number + 1} has a cell far over {limits.TEXT_LENGTH:,} characters; shorten it or close its quote"
            ) from None
        raise Unreadable(
            f'row {number + 1} has a quote (") that does not end with its cell; close it or remove it'
        ) from None


def _cell(field: str) -> Cell:
    if _SCIENTIFIC.fullmatch(field):
        return Cell.of_number(float(field.replace(",", ".")))
    return Cell("date", field) if _DATE.fullmatch(field) else Cell.of_text(field)
