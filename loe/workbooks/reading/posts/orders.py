"""A post's lines as the rows that an Orders sheet would give."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Cancel, Sent, Submission
from loe.engine.orders.cancelling import Canceller
from loe.engine.orders.order import UNREAD
from loe.engine.orders.sentences import SentenceReader
from loe.rules import limits
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Row
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.formats.grid import Grid, GridRow, Origin, text_cell
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.markup import TextLine
from loe.workbooks.formats.table import read_table
from loe.workbooks.formats.unread import quoted
from loe.workbooks.layout import ORDERS
from loe.workbooks.reading.posts.opening import PostedText, line_row
from loe.workbooks.reading.posts.sections import is_heading, is_orders_title, titled_lines

_CANCEL = re.compile(r"cancel\b[: ]*", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"\d+")


def read_post(
    book: Spreadsheet, post: PostedText, digest: str, power: Power, situation: Situation, earlier: Submission
) -> tuple[Sent, list[Problem]]:
    """The post's orders and its warnings. `earlier` is what it is added to, in which it may cancel orders."""
    reading = _PostReading(book, earlier.with_spellbook(power), situation, earlier)
    reading.read(post)
    if len(reading.rows) > limits.ROWS:
        message = f"this post has over {limits.ROWS:,} orders, the most that loe reads; delete some"
        raise Refused(Problem("unreadable", message, file=book.name))
    if not reading.rows and not reading.cancels:
        message = "no orders were found in this post; if it has some, take them out of any quotation and send it again"
        reading.warnings.append(Problem("empty-orders", message, file=book.name))
    return Sent(book.name, digest, tuple(reading.rows), is_post=True, cancels=tuple(reading.cancels)), reading.warnings


class _PostReading:
    def __init__(self, book: Spreadsheet, power: Power, situation: Situation, earlier: Submission) -> None:
        self.rows: list[Row] = []
        self.cancels: list[Cancel] = []
        self.warnings: list[Problem] = []
        self._file = book.name
        self._headings = Headings(ORDERS, book.mapping)
        self._sentences = SentenceReader(power, situation)
        self._canceller = Canceller(power, situation, earlier, self._sentences)

    def read(self, post: PostedText) -> None:
        titled = set(titled_lines(post.lines, post.titles, self._is_order))
        has_code = any(line.code for line in post.lines)
        for table, group in groupby(post.lines, key=lambda line: line.table):
            lines = [line for line in group if line not in post.titles]
            if table:
                is_marked = lines[0].code or lines[0] in titled
                self._read_table(lines, is_inside=is_marked or not (has_code or titled))
                continue
            for line in lines:
                is_title = is_orders_title(line, post.titles)
                if line.code or (not has_code and (line in titled or not titled)):
                    self._read_line(line, may_be_story=is_title or is_heading(line), is_title=is_title)
                elif line in titled:
                    self._read_line(line, may_be_story=True, is_title=is_title)
                elif not line.struck and self._is_order(line):
                    self._warn_of_outsider(line)

    def _read_line(self, line: TextLine, *, may_be_story: bool, is_title: bool) -> None:
        """A heading, or a remark beside a code block, is an order only if it reads as one."""
        if line.struck:
            self._warn(line, "struck-through", f"'{quoted(line.text)}' is struck through, so it is not run")
            return
        if may_be_story and not self._is_order(line):
            if not is_title:
                self._warn(
                    line, "skipped-row", f"'{quoted(line.text)}' was taken for a heading or a remark, and is not run"
                )
            return
        self._warn_of_struck_words(line)
        if cancel := _CANCEL.match(line.text):
            self._cancel(line, line.text[cancel.end() :])
        else:
            self._add(line.number, self._sentences.read(line.text))

    def _is_order(self, line: TextLine) -> bool:
        return bool(_CANCEL.match(line.text)) or "Action" in self._sentences.read(line.text).cells

    def _cancel(self, line: TextLine, what: str) -> None:
        text = line.text[: limits.TEXT_LENGTH]
        try:
            self.cancels.append(Cancel(line.number, text, self._canceller.cancel(what)))
        except Unreadable as error:
            self._add(line.number, Row({UNREAD: text}, problems=(Problem("unknown-order", str(error), "Action"),)))

    def _read_table(self, lines: Sequence[TextLine], *, is_inside: bool) -> None:
        """A table with a header is a sheet. The rows of any other are sentences."""
        if not any(len(self._headings.named(map(text_cell, line.cells))) >= min(2, len(line.cells)) for line in lines):
            for line in lines if is_inside else ():
                self._read_line(line, may_be_story=False, is_title=False)
            return
        if not is_inside:
            if any(set(self._headings.required) <= self._headings.named(map(text_cell, line.cells)) for line in lines):
                self._warn_of_outsider(lines[0])
            return
        origin = Origin(self._file, takes_mapping=True)
        try:
            table = read_table(Grid([_grid_row(line) for line in lines]), self._headings, origin)
        except Unreadable as error:
            raise Refused(origin.problem(str(error), f"line {lines[0].number}")) from None
        refuse_if(_at_lines(table.problems))
        self.warnings += _at_lines(table.warnings)
        for line in lines:
            self._warn_of_struck_words(line)
        for row in table.rows:
            self._add(row.number, replace(row, problems=_at_lines(row.problems), warnings=_at_lines(row.warnings)))

    def _add(self, number: int, row: Row) -> None:
        place = line_row(self._file, number)
        self.rows.append(replace(row, number=number, file=place.file, letters=place.letters))

    def _warn_of_outsider(self, line: TextLine) -> None:
        self._warn(
            line, "skipped-row", f"'{quoted(line.text)}' is outside the orders, so it is not run; move it in to run it"
        )

    def _warn_of_struck_words(self, line: TextLine) -> None:
        if line.struck_words:
            message = f"'{quoted(line.struck_words)}' is struck through, so the line was read without it"
            self._warn(line, "struck-through", message)

    def _warn(self, line: TextLine, code: str, message: str) -> None:
        self.warnings.append(line_row(self._file, line.number).locate(Problem(code, message)))


def _grid_row(line: TextLine) -> GridRow:
    cells = {column: text_cell(text) for column, text in enumerate(line.cells, 1) if text}
    if line.struck:
        cells = {column: replace(cell, struck="all") for column, cell in cells.items()}
    return GridRow(line.number, cells)


def _at_lines(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """A post has no lettered columns, so B7 is line 7."""
    return tuple(
        replace(problem, cell=f"line {number[0]}") if (number := _ROW_NUMBER.search(problem.cell)) else problem
        for problem in problems
    )
