"""Cells as the text of a row, or as the reason why they give none."""

import re
from collections.abc import Iterable

from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import tidy
from loe.workbooks.formats.grid import Cell, Origin, is_report

NOTE = "Note"

_BATCH_COLUMNS = ("Target", "Batch", "Batch numbers", "Detail")
_LIST_COLUMNS = ("Capabilities", "Schools", "Effect", "Needs")
_FIGURE = re.compile(r"\s*[-+\u2212]?(\d*[.,][\d.,]*\d)(?:\s*[^\W\d]+)?\s*")
_ONLY_WITH: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"\d*\.\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"\d*,\d+|\d{1,3}(?:\.\d{3})+(?:,\d+)?"),
}
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def is_blank(cell: Cell) -> bool:
    if cell.kind != "text" or cell.text[:1].isalnum():
        return False
    return len(cell.text) <= limits.TEXT_LENGTH and not tidy(cell.text)


def decimal_mark(cells: Iterable[tuple[str, Cell]], implied: Mark) -> Mark:
    """The mark of the figures typed as text, such as `0,5` or `1.5 Ether`; none if they disagree."""
    typed = (cell.text for name, cell in cells if cell.kind == "text" and name != NOTE)
    matches = (_FIGURE.fullmatch(text) for text in typed if len(text) <= limits.NAME_LENGTH)
    figures = {found[1] for found in matches if found}
    clear = [figure for figure in figures if not _LIKE_THOUSANDS.fullmatch(figure)]
    marks = [mark for mark, pattern in _ONLY_WITH.items() if any(map(pattern.fullmatch, clear))]
    if len(marks) > 1:
        return ""
    return marks[0] if marks else implied


def read_cells(
    cells: dict[str, Cell], addresses: dict[str, str], origin: Origin, mark: Mark
) -> tuple[dict[str, str], list[Problem]]:
    """Each cell gives either its text or a problem."""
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
            return f"{cell.text}0"  # Among decimal commas, 1.125 would be read as 1125.
        case "text" if name in _LIST_COLUMNS and "\n" in cell.text:
            return ", ".join(filter(None, (tidy(line).strip(",; ") for line in cell.text.splitlines())))
    return tidy(cell.text)
