"""Reads a grid as a table under a header, or as labels with values, and warns of what is filled in but not read."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, pairwise
from typing import Literal

from msgspec import Struct, field

from loe.formats.grid import TITLE_ROWS, Cell, Grid, GridRow, Merges, Origin, address, check_length, is_report, letter
from loe.rules import limits
from loe.rules.numbers import Mark, format_number, parse_number
from loe.rules.problems import Problem, Refused, Unreadable, parsed
from loe.rules.rows import Row
from loe.rules.text import name_key, tidy
from loe.workbooks.layout import Column
from loe.workbooks.read.headings import Headings, heading_key, remap

_TOTALS_LABEL = re.compile(r"(?:grand |sub[- ]?)?(?:totals?|sum)\b[ :]*(.*)")
_FIGURE = re.compile(r"([-+\u2212]?\d[\d.,/ ]*)[^\W\d]*")
_OPENINGS = ("//", "```", "~~~")
_RULE = re.compile(r"[-=:|+ ]+")
NOTE = "Note"
_BATCH_COLUMNS = ("Target", "Batch", "Batch numbers", "Detail")
_LIST_COLUMNS = ("Capabilities", "Schools", "Effect", "Needs")
_WITH_FIGURES = ("Quantity", "Capabilities", "ML", "Amount", "For")
_SEPARATED_FIGURE = re.compile(r"\d+(?:[.,]\d+)+")
_DECIMAL = re.compile(r"\s*[-+\u2212]?(\d*[.,][\d.,]*\d)(?:\s*[^\W\d]+)?\s*")
_ONLY_WITH: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"\d*\.\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"\d*,\d+|\d{1,3}(?:\.\d{3})+(?:,\d+)?"),
}
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
UNREAD = "unread"
_QUOTED_LENGTH = 60


class SheetTable(Struct, frozen=True):
    """The rows of a sheet, the known columns that it has, and whatever concerns the sheet as a whole."""

    rows: list[Row] = field(default_factory=list)
    columns: frozenset[str] = frozenset()
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    header: int = 0
    """The number of its row."""
    headings: dict[int, str] = field(default_factory=dict)
    """By where they stand, the proper names of loe's columns."""
    own: dict[int, str] = field(default_factory=dict)
    """By where they stand, the headings of the other columns that hold anything."""


class _BodyRow(Struct, frozen=True):
    """A line's cells by column name, and the names of those that a merge brought down from above."""

    line: GridRow
    cells: dict[str, Cell]
    merged: list[str]

    @property
    def address(self) -> str:
        return address(self.line.number, min(self.line.cells))


def read_table(grid: Grid, headings: Headings, origin: Origin) -> SheetTable:
    """Read the rows under the header, skipping remarks, totals and what is struck out."""
    start = _find_header(grid.lines, headings)
    if start is None:
        if all(map(_is_remark, grid.lines)):
            return SheetTable()
        way_out = f"above the rows, add one that names the columns, such as {headings.examples}"
        raise Refused(origin.problem(f"no header row was found; {way_out}").with_remedy(remap(origin, "", "COLUMN")))
    header = grid.lines[start]
    titles = {address(header.number, at): cell for at, cell in header.cells.items()}
    named = {at: column for at, cell in header.cells.items() if (column := headings.find(cell.text))}
    notes = {at for at, column in named.items() if column.name == NOTE}
    body = [line for line in grid.lines[start + 1 :] if not _is_remark(line, notes)]

    filled = _by_column(body).keys()
    matched, problems, misspellings = headings.match(titles, origin, {address(header.number, at) for at in filled})
    columns = {at: named[at] for at in sorted(named) if address(header.number, at) in matched}
    inputs = {at: column for at, column in columns.items() if not column.shown}
    letters = {column.name: letter(at) for at, column in columns.items()}

    warnings = [*misspellings, *_above(grid.lines[:start], inputs, headings, origin)]
    entries = list(_body_rows(body, inputs, grid.merges))
    standing = list(_standing(entries, headings, origin, warnings))
    mark = decimal_mark((item for entry in standing for item in entry.cells.items()), grid.mark)
    kept, doubtful = _without_totals(standing, headings.required, mark)
    warnings += (totals_row(origin, entry.address) for entry in doubtful)
    check_length(len(kept), origin.sheet)

    # A player's own sheet may happen to have an `Ether cost`, so shown columns are loe's only if most are there.
    shown = len(columns) - len(inputs)
    has_estimates = headings.written_by_loe or 2 * shown > sum(column.shown for column in headings.columns)
    familiar = {at: column.name for at, column in (columns if has_estimates else inputs).items()}
    skipped = {entry.line.number for entry in entries} - {entry.line.number for entry in kept}
    counted = [line for line in body if line.number not in skipped]
    named_already = {fault.cell for fault in (*misspellings, *problems)}
    warnings += [w for w in _unread_columns(header, counted, familiar, headings, origin) if w.cell not in named_already]
    rows = [_row(entry, header, letters, origin, mark) for entry in kept]
    others = sorted((filled | header.cells.keys()) - familiar.keys())
    own = {at: tidy(header.cells.get(at, Cell("text")).text) for at in others}
    return SheetTable(rows, frozenset(letters), problems, warnings, header.number, familiar, own)


def _find_header(lines: list[GridRow], headings: Headings) -> int | None:
    """Find the first line that names every required column and one more; or else the closest to that.

    A title or a pair of labels may name two columns too, so a line gives way to the next if that names more.
    """
    required = set(headings.required)
    namings = (headings.named(line.cells.values()) for line in lines[:TITLE_ROWS])
    best = None
    best_score = (0, 1 if required else 0)
    for index, (named, following) in enumerate(pairwise(chain(namings, [set[str]()]))):
        if named >= required and len(named) > 1 and not following > named:
            return index
        if (score := (len(named & required), len(named))) > best_score:
            best, best_score = index, score
    return best


def _is_remark(line: GridRow, notes: Container[int] = ()) -> bool:
    """Whether a line is a `// comment`, a code fence or a Markdown `|---|`. `notes` may start in any way."""
    texts = {at: cell.text.strip() for at, cell in sorted(line.cells.items()) if not is_blank(cell)}
    if not texts:
        return True
    at, first = next(iter(texts.items()))
    if first.startswith(_OPENINGS):
        return at not in notes
    return all(_RULE.fullmatch(text) for text in texts.values()) and any(len(text) > 1 for text in texts.values())


def _by_column(lines: list[GridRow]) -> dict[int, list[GridRow]]:
    """For each column that holds anything, the lines that fill it."""
    filling = defaultdict(list)
    for line in lines:
        for at, cell in line.cells.items():
            if not is_blank(cell):
                filling[at].append(line)
    return dict(sorted(filling.items()))


def _above(lines: list[GridRow], inputs: dict[int, Column], headings: Headings, origin: Origin) -> Iterator[Problem]:
    """Warn of each row of data above the header, and once of all else."""
    titles: list[tuple[int, int, str]] = []
    for line in lines:
        if _looks_like_data(line, inputs):
            message = "this row is above the header, so it is not read; if it should be, move it below"
            yield origin.problem(message, address(line.number, min(line.cells)), code="skipped-row")
        elif not _is_remark(line):
            texts = {at: cell.text for at, cell in line.cells.items() if not is_blank(cell)}
            titles += ((line.number, at, text) for at, text in texts.items() if not headings.is_silenced(text))
    if titles:
        rows, columns, words = zip(*titles, strict=True)
        first, last = address(min(rows), min(columns)), address(max(rows), max(columns))
        yield unread_block(origin, words[0], first, last, is_title=True)


def _looks_like_data(line: GridRow, inputs: dict[int, Column]) -> bool:
    """Whether a line above the header is more than a title, as after a sort that took the header along."""
    required = {at: column for at, column in inputs.items() if column.required}
    if not required or not required.keys() <= line.cells.keys():
        return False
    if choices := {at: column.choices for at, column in required.items() if column.choices}:
        return any(name_key(line.cells[at].text) in map(name_key, words) for at, words in choices.items())
    return any(line.cells[at].text.isdigit() for at in inputs.keys() & line.cells.keys())


def _body_rows(lines: list[GridRow], inputs: dict[int, Column], merges: Merges) -> Iterator[_BodyRow]:
    """Yield the lines with something in a column that is read. A cell merged down several counts in each."""
    spans: dict[int, tuple[int, Cell]] = {}
    for line in lines:
        if own := {at: cell for at, cell in line.cells.items() if at in inputs and not is_blank(cell)}:
            merged = {at: cell for at, (last, cell) in spans.items() if line.number <= last and at not in own}
            spans |= {at: (corner[0], cell) for at, cell in own.items() if (corner := merges.get((line.number, at)))}
            cells = {inputs[at].name: cell for at, cell in (own | merged).items()}
            yield _BodyRow(line, cells, [inputs[at].name for at in merged])


def _standing(rows: list[_BodyRow], headings: Headings, origin: Origin, warnings: list[Problem]) -> Iterator[_BodyRow]:
    """Yield all but repeated headers and what is struck through, beside which a Note may say why."""
    for row in rows:
        own = {name: cell for name, cell in row.cells.items() if name not in row.merged}
        deciding = [cell for name, cell in own.items() if name != NOTE] or own.values()
        is_header = all(headings.named([cell]) == {name} for name, cell in row.cells.items())
        if all(cell.struck == "all" for cell in deciding):
            message = "this row is struck through, so it does not count; if it should, take the line off"
            warnings.append(origin.problem(message, row.address, code="struck-through"))
        elif not is_header or any(name not in row.cells for name in headings.required):
            yield row


def _without_totals(rows: list[_BodyRow], required: list[str], mark: Mark) -> tuple[list[_BodyRow], list[_BodyRow]]:
    """Return the rows of data, and those taken for totals that may be data. Sums are made only when they are needed."""
    kept: list[_BodyRow] = []
    doubtful = []
    sums = defaultdict[str, Fraction](Fraction)
    summed = 0
    for row in rows:
        first = row.line.cells[min(row.line.cells)]
        label = _TOTALS_LABEL.fullmatch(name_key(first.text[: limits.NAME_LENGTH]))
        figures = None
        if kept and (label or (len(kept) > 1 and row.cells.keys().isdisjoint(required))):
            rest = {name: cell for name, cell in row.cells.items() if not (label and cell is first)}
            figures = {name: _figure(cell, mark) for name, cell in rest.items() if cell.kind != "unsaved"}
        if figures is None or None in figures.values():
            kept.append(row)
            continue
        for name, cell in (item for above in kept[summed:] for item in above.cells.items()):
            sums[name] += round(_figure(cell, mark) or Fraction(), 8)
        summed = len(kept)
        adds_up = all(figure == sums[name] for name, figure in figures.items())
        is_named_totals = label and not label[1]
        if not (is_named_totals or (figures and adds_up)):
            kept.append(row)
        elif not (is_named_totals and adds_up):
            doubtful.append(row)
    return kept, doubtful


def _figure(cell: Cell, mark: Mark) -> Fraction | None:
    found = _FIGURE.fullmatch(cell.text) if len(cell.text) <= limits.NAME_LENGTH else None
    return parsed(parse_number, found[1], "." if cell.kind == "number" else mark) if found else None


def _unread_columns(
    header: GridRow, body: list[GridRow], familiar: dict[int, str], headings: Headings, origin: Origin
) -> Iterator[Problem]:
    """A warning for each column of the body that is filled, and is neither read nor loe's own."""
    for at, lines in _by_column(body).items():
        title = header.cells.get(at)
        if title is None or is_blank(title):
            if not headings.is_silenced(text := lines[0].cells[at].text):
                yield unread_block(origin, text, address(lines[0].number, at), address(lines[-1].number, at))
        elif at not in familiar and not headings.is_silenced(title.text):
            yield unread(origin, "column", title.text, address(header.number, at))


def _row(entry: _BodyRow, header: GridRow, letters: dict[str, str], origin: Origin, mark: Mark) -> Row:
    line = entry.line
    addresses = {name: f"{letters[name]}{line.number}" for name in entry.cells}
    cells, problems = read_cells(entry.cells, addresses, origin, mark)
    last = max(line.cells)
    if header.fields and last > header.fields:
        message = "this row has more cells than the header; put quotes around any cell that holds a comma or semicolon"
        problems.append(origin.problem(message, address(line.number, last)))
    warnings = [
        origin.problem(f"this {name} is merged with the one above, and counts for each row", at, name, "merged-cell")
        for name, at in addresses.items()
        if name in entry.merged
    ]
    if line.hidden:
        warnings.append(hidden_row(origin, next(iter(addresses.values()))))
    return Row(cells, line.number, origin.file, origin.sheet, letters, mark, tuple(problems), tuple(warnings))


def read_labels(grid: Grid, headings: Headings, origin: Origin) -> SheetTable:
    """Read a sheet of labels as one row. Its number is 1, and its `letters` hold each value's whole address."""
    if not (columns := _by_column(grid.lines)):
        return SheetTable([Row({}, 1, origin.file, origin.sheet)])
    named = {at: headings.named(line.cells[at] for line in filling) for at, filling in columns.items()}
    left = max(named, key=lambda at: (len(named[at].intersection(headings.required)), len(named[at])))
    if not named[left]:
        way_out = f"put labels such as {headings.examples} in one column and their values in the next"
        raise Unreadable(f"no labels were found; {way_out}")
    lines = {address(line.number, left): line for line in grid.lines if left in line.cells}
    labels = {at: line.cells[left] for at, line in lines.items()}
    right = _value_column([line for line in lines.values() if headings.find(line.cells[left].text)], left, headings)
    merged_to = {address(*first): last for first, (_, last) in grid.merges.items()}
    places = {at: max(right, merged_to.get(at, left) + 1) for at in lines}
    values = {at: cell for at, line in lines.items() if (cell := line.cells.get(places[at])) and not is_blank(cell)}
    matched, problems, warnings = headings.match(labels, origin, values.keys())

    addresses = {column.name: address(lines[at].number, places[at]) for at, column in matched.items()}
    given = {at: column.name for at, column in matched.items() if at in values and not column.shown}
    cells = {name: values[at] for at, name in given.items()}
    hidden = tuple(hidden_row(origin, addresses[name]) for at, name in given.items() if lines[at].hidden)
    if len(matched) == 1 and headings.named(cells.values()):
        raise Unreadable("the labels run across this sheet; put them down one column, with their values in the next")

    mark = decimal_mark(cells.items(), grid.mark)
    texts, faults = read_cells(cells, addresses, origin, mark)
    row = Row(texts, 1, origin.file, origin.sheet, addresses, mark, tuple(faults), hidden)

    named_already = {fault.cell for fault in (*warnings, *problems)}
    warnings += [
        unread(origin, "label", labels[at].text, at)
        for at in values
        if at not in named_already and at not in matched and not headings.is_silenced(labels[at].text)
    ]
    accounted = {at for at, label in labels.items() if at in values or not headings.is_unknown(label.text)}
    accounted |= named_already | {address(lines[at].number, places[at]) for at in values}
    warnings += _stray_cells(grid, accounted, headings, origin)
    return SheetTable([row], frozenset(addresses), problems, warnings)


def _value_column(labelled: list[GridRow], left: int, headings: Headings) -> int:
    """The nearest column with anything beside a label, unless that is the labels' own help and no value is filled."""
    nearest = min((at for line in labelled for at in line.cells if at > left), default=left + 1)
    texts = [line.cells[nearest].text for line in labelled if nearest in line.cells]
    is_help = any(column.help in text for column in headings.columns if column.help for text in texts)
    return left + 1 if is_help else nearest


def _stray_cells(grid: Grid, accounted: set[str], headings: Headings, origin: Origin) -> Iterator[Problem]:
    """One warning for each column with cells that are no label, value or help."""
    helps = {column.help for column in headings.columns}
    for column, lines in _by_column([line for line in grid.lines if not _is_remark(line)]).items():
        texts = {address(line.number, column): line.cells[column].text for line in lines}
        if not helps.isdisjoint(texts.values()):
            # Another version may word some of the help differently, so its place beside a label is what counts.
            lines = [line for line in lines if not headings.named(line.cells.values())]
        places = (address(line.number, column) for line in lines)
        if stray := [at for at in places if at not in accounted and not headings.is_silenced(texts[at])]:
            yield unread_block(origin, texts[stray[0]], stray[0], stray[-1])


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
    matches = (_DECIMAL.fullmatch(text) for text in typed if len(text) <= limits.NAME_LENGTH)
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
