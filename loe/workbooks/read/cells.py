"""Turns a grid's cells into the text of a row, and words the warnings for what is filled in but not read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Literal

from loe.formats.grid import Cell, Origin, is_report
from loe.rules import limits
from loe.rules.numbers import Mark, format_number, parse_number
from loe.rules.problems import Problem, Unreadable, parsed
from loe.rules.rows import Row
from loe.rules.text import tidy
from loe.workbooks.read.headings import heading_key, remap

NOTE = "Note"
_BATCH_COLUMNS = ("Target", "Batch", "Batch numbers", "Detail")
_LIST_COLUMNS = ("Capabilities", "Schools", "Effect", "Needs")
_WITH_FIGURES = ("Quantity", "Capabilities", "ML", "Amount", "For")
_SEPARATED_FIGURE = re.compile(r"\d+(?:[.,]\d+)+")
_FIGURE = re.compile(r"\s*[-+\u2212]?(\d*[.,][\d.,]*\d)(?:\s*[^\W\d]+)?\s*")
_ONLY_WITH: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"\d*\.\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"\d*,\d+|\d{1,3}(?:\.\d{3})+(?:,\d+)?"),
}
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
UNREAD = "unread"
_QUOTED_LENGTH = 60


def read_cells(
    cells: dict[str, Cell], addresses: dict[str, str], origin: Origin, mark: Mark
) -> tuple[dict[str, str], list[Problem]]:
    """Return the text of each cell by its column, and a problem for each cell that has no usable text."""
    texts = {}
    problems = []
    for name, cell in cells.items():
        try:
            if len(cell.text) > limits.TEXT_LENGTH and not is_report(origin.sheet):
                raise Unreadable(f"a cell holds at most {limits.TEXT_LENGTH:,} characters; shorten it")
            texts[name] = _text(name, cell, mark)
        except Unreadable as error:
            problems.append(origin.problem(str(error), addresses[name], name))
    return texts, problems


def _text(name: str, cell: Cell, mark: Mark) -> str:
    if cell.struck and name != NOTE:
        which = "this cell" if cell.struck == "all" else "some of this cell"
        raise Unreadable(
            f"{which} is struck through and the rest is not; delete what should not count, or strike out the whole row"
        )
    match cell.kind:
        case "error":
            raise Unreadable(f"this cell shows the error {tidy(cell.text)}; mend its formula or type a value")
        case "unsaved":
            raise Unreadable("this formula has no saved value; open the file in a spreadsheet, recalculate and save it")
        case "date" if name != NOTE:
            instead = "#1-2 for batches 1 to 2" if name in _BATCH_COLUMNS else "0.5 for 1/2"
            raise Unreadable(
                f"the spreadsheet turned this into a date or time ({tidy(cell.text)}); "
                f"format the cell as text and type it again, or type {instead}"
            )
        case "number" if mark == "," and _LIKE_THOUSANDS.fullmatch(cell.text):
            return unambiguous_figure(cell.text)
        case "text" if name in _LIST_COLUMNS and "\n" in cell.text:
            return ", ".join(filter(None, (tidy(line).strip(",; ") for line in cell.text.splitlines())))
    return tidy(cell.text)


def is_blank(cell: Cell) -> bool:
    """Whether a cell holds nothing but spaces and invisible characters."""
    if cell.kind != "text" or cell.text[:1].isalnum():
        return False
    return len(cell.text) <= limits.TEXT_LENGTH and not tidy(cell.text)


def decimal_mark(cells: Iterable[tuple[str, Cell]], implied: Mark) -> Mark:
    """Return the decimal mark of the figures typed as text, such as `0,5`; or none if they disagree."""
    typed = (cell.text for name, cell in cells if cell.kind == "text" and name != NOTE)
    matches = (_FIGURE.fullmatch(text) for text in typed if len(text) <= limits.NAME_LENGTH)
    figures = {found[1] for found in matches if found}
    clear = [figure for figure in figures if not _LIKE_THOUSANDS.fullmatch(figure)]
    marks = [mark for mark, pattern in _ONLY_WITH.items() if any(map(pattern.fullmatch, clear))]
    if len(marks) > 1:
        return ""
    return marks[0] if marks else implied


def unambiguous_figure(figure: str) -> str:
    """Give three decimal places a fourth, or 1.125 would be read as 1125 among decimal commas."""
    return f"{figure}0" if len(figure.partition(".")[2]) == len("000") else figure


def respelled(rows: Sequence[Row]) -> Iterator[dict[str, str]]:
    """Yield each row's cells as typed, but for a figure such as 1,500 whose meaning would change."""
    mark = decimal_mark(((name, Cell("text", text)) for row in rows for name, text in row.cells.items()), "")
    for row in rows:
        respell = partial(_respell, was=row.mark, now=mark)
        figures = {
            name: _SEPARATED_FIGURE.sub(respell, text) for name, text in row.cells.items() if name in _WITH_FIGURES
        }
        yield row.cells | figures


def _respell(figure: re.Match[str], was: Mark, now: Mark) -> str:
    number = parsed(parse_number, figure[0], was)
    if number is None or number == parsed(parse_number, figure[0], now):
        return figure[0]
    return unambiguous_figure(format_number(number)).replace(".", now or ".")


def unread(origin: Origin, what: Literal["sheet", "column", "label"], text: str, cell: str = "") -> Problem:
    """Return the warning for a sheet, column or label that is not read. Its name is the warning's `column`."""
    name = tidy(text[: 2 * _QUOTED_LENGTH])
    fate = f"is not read, though loe keeps {what}s of your own" if origin.keeps_own else "is not read"
    message = f"the {what} '{quoted(text)}' {fate}; if it should count, rename it"
    return origin.problem(message, cell, name, UNREAD).with_remedy(remap(origin, name, what.upper(), ""))


def unread_block(origin: Origin, text: str, first: str, last: str, *, is_title: bool = False) -> Problem:
    """Return the warning for cells with no heading. That for a title has no name, as titles change monthly."""
    held = f"'{quoted(text)}'" if first == last else f"what is in {first}:{last} ('{quoted(text)}' and more)"
    if is_title:
        message = f"{held} is above the header, so it is taken for a title and is not read"
        return origin.problem(message, first, code=UNREAD)
    message = f"{held} has no heading, so it is not read; if it should count, move it or give it a heading"
    return origin.problem(message, first, tidy(text[: 2 * _QUOTED_LENGTH]), UNREAD)


def hidden_row(origin: Origin, cell: str) -> Problem:
    """Return the warning for a row that counts although it is hidden."""
    message = "this row is hidden or filtered out, and still counts; if it should not, delete it"
    return origin.problem(message, cell, code="hidden-row")


def totals_row(origin: Origin, cell: str) -> Problem:
    """Return the warning for a row that is skipped as totals, but may be data."""
    message = "this was taken for a row of totals and is not read; if it is not one, give it another name"
    return origin.problem(message, cell, code="skipped-row")


def subject(warning: Problem) -> str:
    """Return what an `unread` warning is about, spelled the same in any month's file."""
    return f"{heading_key(warning.sheet)}!{heading_key(warning.column)}"


def quoted(text: str) -> str:
    """Return text that is tidied and cut short, to be quoted in a message."""
    return tidy(text) if len(text) <= _QUOTED_LENGTH else f"{tidy(text[:_QUOTED_LENGTH])}…"
