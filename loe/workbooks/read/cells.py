"""A grid's cells as the text of rows, with warnings for what is filled in and not read."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from loe.formats.grid import Cell, GridRow, Origin, address, is_report
from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import tidy
from loe.workbooks.layout.spec import Column
from loe.workbooks.read.headings import Headings, heading_key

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


_OPENINGS = ("//", "```", "~~~")
_RULE = re.compile(r"[-=:|+ ]+")


def is_remark(line: GridRow, columns: dict[int, Column]) -> bool:
    """A `// comment`, a code fence, or the `|---|` line of a Markdown table. A Note may start in any way."""
    texts = {at: cell.text.strip() for at, cell in sorted(line.cells.items()) if not is_blank(cell)}
    if not texts:
        return True
    at, first = next(iter(texts.items()))
    if first.startswith(_OPENINGS):
        return at not in columns or columns[at].name != NOTE
    return all(_RULE.fullmatch(text) for text in texts.values()) and any(len(text) > 1 for text in texts.values())


def is_struck_out(cells: dict[str, Cell]) -> bool:
    """Whether all of a row is struck through. A Note beside it may say why."""
    deciding = [cell for name, cell in cells.items() if name != NOTE] or list(cells.values())
    return all(cell.struck == "all" for cell in deciding)


UNREAD = "unread"

_QUOTED_LENGTH = 60


def unread(
    origin: Origin, what: Literal["sheet", "column", "label", "cell", "line"], text: str, cell: str = ""
) -> Problem:
    """`text` is its name, or what it holds if it has no name. It is kept as the warning's `column`."""
    name = tidy(text[: 2 * _QUOTED_LENGTH])
    fate = f"is not read, though loe keeps {what}s of your own" if origin.keeps_own else "is not read"
    if what in ("cell", "line"):
        message = f"the {what} '{quoted(text)}' is not read; if it should count, move it under or beside a heading"
    elif origin.takes_mapping:
        message = (
            f"the {what} '{quoted(text)}' {fate}; if it should count, rename it or add "
            f'--map "{name}={what.upper()}", and otherwise ignore this or add --map "{name}="'
        )
    else:
        message = f"the {what} '{quoted(text)}' {fate}; if it should count, rename it"
    return origin.problem(message, cell, name, UNREAD)


def unread_block(origin: Origin, text: str, first: str, last: str, *, is_title: bool = False) -> Problem:
    """Cells with no heading, from `first` to `last`. A title has no name, since its words may change every month."""
    held = f"'{quoted(text)}'" if first == last else f"what is in {first}:{last} ('{quoted(text)}' and more)"
    if is_title:
        message = f"{held} is above the header, so it is taken for a title and is not read"
        return origin.problem(message, first, code=UNREAD)
    message = f"{held} has no heading, so it is not read; if it should count, move it or give it a heading"
    return origin.problem(message, first, tidy(text[: 2 * _QUOTED_LENGTH]), UNREAD)


def subject(warning: Problem) -> str:
    """What an `unread` warning is about, spelled the same in any month's file."""
    return f"{heading_key(warning.sheet)}!{heading_key(warning.column)}"


def quoted(text: str) -> str:
    return tidy(text) if len(text) <= _QUOTED_LENGTH else f"{tidy(text[:_QUOTED_LENGTH])}…"


def by_column(lines: list[GridRow]) -> dict[int, list[GridRow]]:
    """For each column that holds anything, the lines that fill it."""
    filling = defaultdict(list)
    for line in lines:
        for at, cell in line.cells.items():
            if not is_blank(cell):
                filling[at].append(line)
    return dict(sorted(filling.items()))


def unread_titles(lines: list[GridRow], headings: Headings, origin: Origin) -> list[Problem]:
    """One warning for all that is above the header."""
    cells = [
        (line.number, at, cell.text)
        for line in lines
        for at, cell in line.cells.items()
        if not is_blank(cell) and not headings.is_silenced(cell.text)
    ]
    if not cells:
        return []
    rows, columns, texts = zip(*cells, strict=True)
    first = address(min(rows), min(columns))
    last = address(max(rows), max(columns))
    return [unread_block(origin, texts[0], first, last, is_title=True)]


def familiar_columns(columns: dict[int, Column], headings: Headings) -> dict[int, str]:
    """The names of those that are read or that loe filled in."""
    has_estimates = _has_shown_columns(columns, headings)
    return {at: column.name for at, column in columns.items() if has_estimates or not column.shown}


def unread_columns(
    header: GridRow, body: list[GridRow], familiar: dict[int, str], headings: Headings, origin: Origin
) -> list[Problem]:
    """A warning for each column of the body that is filled, and is neither read nor loe's own."""
    warnings = []
    for at, lines in by_column(body).items():
        title = header.cells.get(at)
        if title is None or is_blank(title):
            text = lines[0].cells[at].text
            if not headings.is_silenced(text):
                warnings.append(unread_block(origin, text, address(lines[0].number, at), address(lines[-1].number, at)))
        elif at not in familiar and not headings.is_silenced(title.text):
            warnings.append(unread(origin, "column", title.text, address(header.number, at)))
    return warnings


def _has_shown_columns(columns: dict[int, Column], headings: Headings) -> bool:
    """Whether the sheet is loe's own or a copy of it, and not a player's that happens to have an `Ether cost`."""
    present = sum(column.shown for column in columns.values())
    return headings.written_by_loe or 2 * present > sum(column.shown for column in headings.columns)
