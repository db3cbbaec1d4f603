"""Orders as a player posts them on a forum or in a chat."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Cancel, OrderFile, Submission
from loe.engine.orders.cancelling import Canceller
from loe.engine.orders.order import UNREAD
from loe.engine.orders.sentences import SentenceReader
from loe.formats.grid import TITLE_ROWS, Grid, GridRow, Origin, text_cell
from loe.formats.markup import TextLine, has_table_rule, read_markup
from loe.rules import limits
from loe.rules.calendar import parse_turn
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Row
from loe.rules.text import name_key, nearest
from loe.workbooks.layout import ORDERS
from loe.workbooks.read.cells import quoted
from loe.workbooks.read.headings import Headings
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.submission import Header
from loe.workbooks.read.table import read_table

_NAMES_ORDERS = re.compile(r"\borders\b", re.IGNORECASE)
_ONLY_ORDERS = re.compile(r"\W*(?:(?:my|our|the) )?orders\W*", re.IGNORECASE)
_MOST_TITLE_WORDS = 8
_MOST_HEADING_WORDS = 4


def titled_lines(
    lines: Iterable[TextLine], titles: Container[TextLine], is_order: Callable[[TextLine], bool]
) -> Iterator[TextLine]:
    """Those in a spoiler titled Orders, or from an Orders heading to the next heading that is not below it.

    `titles` are the lines that name the power or the month.
    """
    title: TextLine | None = None
    has_body = False
    for line in lines:
        if is_orders_title(line, titles) and not is_order(line):
            title = line
            has_body = False
        elif title and has_body and line not in titles and _ends(title, line) and not is_order(line):
            title = None
        elif line not in titles:
            has_body = True
        if title or any(map(_NAMES_ORDERS.search, line.spoilers)):
            yield line


def is_orders_title(line: TextLine, titles: Container[TextLine]) -> bool:
    if line.table or line.struck or not _NAMES_ORDERS.search(line.text):
        return False
    is_set_off = bool(line.heading) or _is_bold_line(line) or line.text.endswith(":")
    is_short = line in titles or len(line.text.split()) <= _MOST_TITLE_WORDS
    return bool(_ONLY_ORDERS.fullmatch(line.text)) or (is_set_off and is_short)


def is_heading(line: TextLine) -> bool:
    return bool(line.heading) or (_is_bold_line(line) and len(line.text.split()) <= _MOST_HEADING_WORDS)


def _is_bold_line(line: TextLine) -> bool:
    return line.bold and not line.item and not line.table


def _ends(title: TextLine, line: TextLine) -> bool:
    if line.code:
        return False
    if title.heading:
        return 0 < line.heading <= title.heading
    return is_heading(line)


_SEPARATORS = re.compile(r"[,;\t|]")
_FILLED_LINE = re.compile(r"\S[^\r\n]*")
_LONGEST_TITLE = limits.NAME_LENGTH + 50
_MOST_MONTH_WORDS = 4
_PUNCTUATION = " ,;:.|/()[]-–—·"
_LABEL = re.compile(r"^(?:power|nation|turn|date) ?: ?", re.IGNORECASE)
_ORDERS_WORD = re.compile(r"(?:['’]s? )?\borders\b(?: (?:for|of|from)\b)?|\bturn\b", re.IGNORECASE)
_REMARK = re.compile(r" \((?:[^\W\d]+ ?){1,3}+\)$")
"""Such as (fixed) or (second try)."""
_TURN_COUNT = re.compile(r"\bturn #?\d+\b", re.IGNORECASE)
_YEAR = re.compile(r"\by(?:ear)? ?\d", re.IGNORECASE)


class PostedText(Struct, frozen=True):
    """`lines` are the poster's own: nothing quoted or commented out. `titles` are those that name power or month."""

    lines: list[TextLine]
    titles: frozenset[TextLine]
    header: Header


class _Title(NamedTuple):
    name: str = ""
    turn: int | None = None


def open_post(book: Spreadsheet, situation: Situation) -> PostedText | None:
    """None if the file is a workbook or a CSV file."""
    if book.text is None or not _is_post(book, book.text):
        return None
    with refusing(Origin(book.name)):
        if not book.text.strip("\ufeff \t\r\n"):
            raise Unreadable("this post is empty; paste its text again")
        lines = [line for line in read_markup(book.text) if not (line.quoted or line.comment)]
    titles = {line: title for line in lines if (title := _title(line, situation, is_first=line is lines[0]))}
    return PostedText(lines, frozenset(titles), _header(titles, book.name, situation))


def line_row(file: str, number: int) -> Row:
    """An empty row that places its problems at that line."""
    return Row({}, number, file, letters={"Action": f"line {number}"})


def _is_post(book: Spreadsheet, text: str) -> bool:
    ending = PurePath(book.name).suffix.lower()
    if ending in (".csv", ".tsv"):
        return False
    if ending == ".md" or has_table_rule(text):
        return True
    headings = Headings(ORDERS, book.mapping)
    top = islice(_FILLED_LINE.finditer(text), TITLE_ROWS)
    return not any(_is_header_row(line[0], headings) for line in top)


def _is_header_row(line: str, headings: Headings) -> bool:
    fields = [field.strip('\ufeff" ') for field in _SEPARATORS.split(line, limits.COLUMNS)]
    named = {column.name for field in fields if (column := headings.find(field))}
    return len(named) > 1 or name_key(fields[0]) in map(name_key, headings.required)


def _title(line: TextLine, situation: Situation, *, is_first: bool) -> _Title | None:
    """`Vael, Y1 M3`, either way round; or one of the two alone, where it can mean nothing else."""
    if line.struck or line.table or len(line.text) > _LONGEST_TITLE:
        return None
    unlabelled = _LABEL.sub("", line.text)
    wordings = (unlabelled, _REMARK.sub("", unlabelled), _TURN_COUNT.sub(" ", unlabelled))
    for text in dict.fromkeys(text for each in wordings for text in (each, _ORDERS_WORD.sub(" ", each))):
        for name, turn in _divisions(text, situation.turn):
            if _is_power(name, situation) if name else _YEAR.search(text):
                return _Title(name, turn)
        name = text.strip(_PUNCTUATION)
        is_labelled = text not in (line.text, _REMARK.sub("", line.text))
        if (is_first or is_labelled) and situation.power_id(name) is not None:
            return _Title(name)
    return None


def _divisions(text: str, now: int) -> Iterator[tuple[str, int]]:
    """Each way of reading the text's last or first words as a month, with the other words. The longest is first."""
    words = text.replace(",", ", ").split()
    for count in range(min(len(words), _MOST_MONTH_WORDS), 0, -1):
        for month, rest in ((words[-count:], words[:-count]), (words[:count], words[count:])):
            typed = " ".join(month).strip(_PUNCTUATION)
            if not typed.isdigit():
                with suppress(Unreadable):
                    yield " ".join(rest).strip(_PUNCTUATION), parse_turn(typed, now)


def _is_power(name: str, situation: Situation) -> bool:
    """A misspelt name counts, so that it is refused and not taken for story."""
    if situation.full_name(name):
        return True
    known = (*situation.powers, *situation.retired)
    as_long = [other for other in known if other.count(" ") == name.count(" ")]
    return nearest(name, as_long, cutoff=0.75) is not None


def _header(titles: dict[TextLine, _Title], file: str, situation: Situation) -> Header:
    names = {line.number: title.name for line, title in titles.items() if title.name}
    turns = {line.number: title.turn for line, title in titles.items() if title.turn is not None}
    powers = {number: situation.full_name(name) or name_key(name) for number, name in names.items()}
    letters = {column: f"line {min(said)}" for column, said in (("Name", names), ("Turn", turns)) if said}
    return Header(
        name=next(iter(names.values()), ""),
        turn=next(iter(turns.values()), None),
        stamp=None,
        confirms=False,
        row=Row({}, min([*names, *turns], default=0), file, letters=letters),
        problems=[*_disagreement("power", powers, file), *_disagreement("month", turns, file)],
    )


def _disagreement(what: str, by_line: dict[int, str] | dict[int, int], file: str) -> list[Problem]:
    first = min(by_line, default=0)
    message = f"this line names another {what} than line {first} does; remove one, or send each post by itself"
    others = [number for number, said in by_line.items() if said != by_line[first]]
    return [line_row(file, number).locate(Problem("unreadable", message)) for number in others]


_CANCEL = re.compile(r"cancel\b[: ]*", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"\d+")


def read_post(
    book: Spreadsheet, post: PostedText, digest: str, power: Power, situation: Situation, earlier: Submission
) -> tuple[OrderFile, list[Problem]]:
    """The post's orders and its warnings. `earlier` is what it is added to, in which it may cancel orders."""
    reading = _PostReading(book, earlier.with_spellbook(power), situation, earlier)
    reading.read(post)
    if len(reading.rows) > limits.ROWS:
        message = f"this post has over {limits.ROWS:,} orders, the most that loe reads; delete some"
        raise Refused(Problem("unreadable", message, file=book.name))
    if not reading.rows and not reading.cancels:
        message = "no orders were found in this post; if it has some, take them out of any quotation and send it again"
        reading.warnings.append(Problem("empty-orders", message, file=book.name))
    return OrderFile(
        book.name, digest, tuple(reading.rows), is_post=True, cancels=tuple(reading.cancels)
    ), reading.warnings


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
