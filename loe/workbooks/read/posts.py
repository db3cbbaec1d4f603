"""Orders as a player posts them on a forum or in a chat."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import groupby, islice
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import LineKind, OrderFile, PostLine, Submission
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.orders.sentences.objections import RETRACTIONS
from loe.engine.orders.sentences.phrases import opens_a_phrase
from loe.engine.orders.sentences.reader import unread
from loe.formats.grid import TITLE_ROWS, Grid, GridRow, Origin, text_cell
from loe.formats.markup import TextLine, has_table_rule, read_markup
from loe.rules import limits
from loe.rules.calendar import parse_turn
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Row
from loe.rules.text import name_key, nearest, tidy
from loe.workbooks.layout import ORDERS
from loe.workbooks.read.cells import quoted
from loe.workbooks.read.headings import Headings
from loe.workbooks.read.post_outline import (
    Setting,
    is_part_of_the_page,
    is_wary,
    said_by,
    settings,
    speaks_of_orders,
    with_quotations_marked,
    words_of,
)
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.submission import Header
from loe.workbooks.read.table import read_table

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
    quoted: list[TextLine]
    """The others."""


class _Title(NamedTuple):
    name: str = ""
    turn: int | None = None


def open_post(book: Spreadsheet, situation: Situation) -> PostedText | None:
    """None if the file is a workbook or a CSV file."""
    if (text := _text_of_post(book, situation)) is None:
        return None
    with refusing(Origin(book.name)):
        if not text.strip("\ufeff \t\r\n"):
            raise Unreadable("this post is empty; paste its text again")
        shown = with_quotations_marked(read_markup(text))
    lines = [line for line in shown if not (line.quoted or line.comment)]
    others = [line for line in shown if line.quoted or line.comment]
    titles = {line: title for line in lines if (title := _title(line, situation, is_first=line is lines[0]))}
    return PostedText(lines, frozenset(titles), _header(titles, book.name, situation), others)


def line_row(file: str, number: int) -> Row:
    """An empty row that places its problems at that line."""
    return Row({}, number, file, letters={"Action": f"line {number}"})


def _text_of_post(book: Spreadsheet, situation: Situation) -> str | None:
    """Text with a header row is CSV; but under a line that names a power or a month, it is a table in a post."""
    text, ending = book.text, PurePath(book.name).suffix.lower()
    if text is None or ending in (".csv", ".tsv"):
        return None
    headings = Headings(ORDERS, book.mapping)
    top = list(islice(_FILLED_LINE.finditer(text), TITLE_ROWS))
    header = next((line for line in top if _is_header_row(line[0], headings)), None)
    if header is None or ending == ".md" or has_table_rule(text):
        return text
    above = (TextLine(0, tidy(line[0])) for line in top[: top.index(header)])
    if not any(_title(line, situation, is_first=True) for line in above):
        return None
    separator = _SEPARATORS.search(header[0])
    rows = csv.reader(text[header.start() :].splitlines(), delimiter=separator[0] if separator else "\t")
    return text[: header.start()] + "\n".join(f"| {' | '.join(map(tidy, row))} |" if row else "" for row in rows)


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


_CANCEL = re.compile(
    r"cancel\b(?! (?:that|this|it|the above)\W*$| (?:\w+ )?(?:stored|dormant|active) )[: ]*", re.IGNORECASE
)
"""Not `cancel that`, which is about the line above, nor `cancel the stored spell`, which is `dispel`."""
_EDIT = re.compile(r"\W*(?:edit(?:ed)?|eta|update|correction|p\.?s)\b[\d .:,\])-]*", re.IGNORECASE)
_NO_ORDERS = re.compile(
    r"(?:(?:i|we) have )?(?:no (?:new )?orders|nothing|(?:(?:i|we) )?pass(?:ing)?)"
    r"(?: (?:from|for) (?:me|us))?(?: (?:for )?this (?:month|turn))?(?: (?:from|for) (?:me|us))?\W*",
    re.IGNORECASE,
)
_COMMENT = re.compile(r'(?P<order>(?:[^"]|"[^"]*")*?) //(?P<comment>.*)')
_OPEN_END = re.compile(r"(?:[,+&(]|\b(?:and|at|by|for|from|in|of|on|the|to|with))$")
_ROW_NUMBER = re.compile(r"\d+")
_MOST_CONTINUATIONS = 8


class PostReading(NamedTuple):
    """Every line of a post that shows anything, in order, and what is to be pointed out."""

    lines: list[PostLine]
    warnings: list[Problem]


def read_lines(book: Spreadsheet, post: PostedText, power: Power, situation: Situation) -> PostReading:
    """Read each line of the post. The power should have the Spellbook that the orders will run with."""
    reader = _PostReader(book, power, situation)
    lines = [*reader.read(post), *(PostLine(line.number, line.text, LineKind.STORY) for line in post.quoted)]
    if sum(len(line.rows) for line in lines) > limits.ROWS:
        message = f"this post has over {limits.ROWS:,} orders, the most that loe reads; delete some"
        raise Refused(Problem("unreadable", message, file=book.name))
    if all(line.kind is LineKind.STORY for line in lines):
        message = "no orders were found in this post; if it has some, take them out of any quotation and send it again"
        reader.warnings.append(Problem("empty-orders", message, file=book.name))
    return PostReading(sorted(lines, key=lambda line: line.number), reader.warnings)


def read_post(
    book: Spreadsheet, post: PostedText, digest: str, power: Power, situation: Situation
) -> tuple[Submission, list[Problem]]:
    """Return the post's orders, each with the player's own words, and its warnings."""
    read, warnings = read_lines(book, post, power, situation)
    lines = tuple(replace(line, said=line.said[: limits.TEXT_LENGTH]) for line in read)
    sent = Submission.of(replace(row, said=line.said) for line in lines for row in line.rows)
    return replace(sent, files=(OrderFile(book.name, digest, is_post=True, lines=lines),)), warnings


class _PostReader:
    def __init__(self, book: Spreadsheet, power: Power, situation: Situation) -> None:
        self.warnings: list[Problem] = []
        self._file = book.name
        self._headings = Headings(ORDERS, book.mapping)
        self._sentences = SentenceReader(power, situation)
        self._parse = cache(self._sentences.parse)
        self._said_by = cache(partial(said_by, power=power.name, now=situation.turn))

    def read(self, post: PostedText) -> Iterator[PostLine]:
        """The orders are those in code blocks or under a title that says so. With neither, they may be anywhere."""
        placed = list(settings(list(self._joined(post)), post.titles, self._is_order))
        has_code = any(line.code for line in post.lines)
        is_marked = has_code or any(setting.is_under_orders for setting in placed)

        def is_inside(setting: Setting) -> bool:
            return setting.line.code or setting.is_under_orders or not is_marked

        for table, group in groupby(placed, key=lambda setting: setting.line.table):
            among = list(group)
            if table and any(self._is_header_row(setting.line) for setting in among):
                yield from self._read_table(among, is_inside=is_inside(among[0]))
                continue
            for setting in among:
                is_listed = setting.is_under_orders and not has_code and not self._around(setting)
                is_listed |= setting.line.code
                yield self._read_line(setting, setting.line.text, is_inside=is_inside(setting), is_listed=is_listed)

    def _is_order(self, line: TextLine) -> bool:
        """Whether it is an order, or an attempt at one, and more than a heading such as `Move to Ford:`."""
        if _is_command(line.text):
            return True
        parse = self._parse(line.text)
        is_heading = line.text.endswith(":") or (not self._said_by(line.text) and not parse.left_out)
        is_heading |= bool(parse.objection) and speaks_of_orders(line.text)
        if is_heading or not parse.orders or "Action" not in parse.orders[0]:
            return False
        return len(parse.orders[0].keys() - {"If"}) > 1 and (parse.is_verb_sure or not parse.objection)

    def _joined(self, post: PostedText) -> Iterator[TextLine]:
        """Each line, with the text of those that continue it."""
        lines, at = post.lines, 0
        while at < len(lines):
            line, last = lines[at], min(at + _MOST_CONTINUATIONS, len(lines))
            at += 1
            while at < last and post.titles.isdisjoint((line, lines[at])):
                later = lines[at]
                heads_more = at + 1 < len(lines) and not lines[at + 1].after_gap
                if not self._continues(line, later, heads_more=heads_more):
                    break
                line = replace(line, text=f"{line.text} {'+ ' if later.mark == '+' != line.mark else ''}{later.text}")
                if heads_more and is_wary(later.text) and later.text[0].isupper() and not later.text.endswith("."):
                    break  # It may as well be meant for the lines below, so it counts for both.
                at += 1
            yield line

    def _continues(self, line: TextLine, later: TextLine, *, heads_more: bool) -> bool:
        is_apart = any(each.table or each.heading or each.struck or each.text.endswith(":") for each in (line, later))
        is_apart |= later.code != line.code or (later.bold and heads_more) or is_part_of_the_page(later.text)
        if is_apart or _EDIT.match(later.text) or _is_command(later.text):
            return False
        is_begun = self._is_order(line) or (self._parse(line.text).is_verb_sure and ":" in line.text)
        if not is_begun or not self._said_by(later.text):
            return False
        if is_wary(later.text) and not (self._is_order(later) and self._parse(later.text).is_verb_sure):
            return not (later.after_gap and heads_more)
        is_next_item = later.item and later.depth <= line.depth and (later.mark != "+" or line.mark == "+")
        if later.after_gap or is_next_item:
            return False
        reads_whole = self._parse(f"{line.text} {later.text}").is_sure
        if self._is_order(later):
            return reads_whole and not self._parse(later.text).is_verb_sure
        is_attached = later.depth > line.depth or not later.text[0].isupper() or _OPEN_END.search(line.text)
        return bool(is_attached) or (reads_whole and (not heads_more or opens_a_phrase(later.text)))

    def _read_line(self, setting: Setting, text: str, *, is_inside: bool, is_listed: bool) -> PostLine:
        line = setting.line
        story = PostLine(line.number, text, LineKind.STORY)
        if line.struck and is_inside:
            self._warn(line, "struck-through", f"'{quoted(line.text)}' is struck through, so it is not run")
        if edit := not line.struck and _EDIT.match(text):
            return self._line(line, text, self._held_back(text, text[edit.end() :], "is an afterthought"))
        if setting.is_frame or line.struck or not (self._said_by(text) or self._parse(text).orders):
            return story
        if not is_inside:
            rows = self._held_back(text, text, "is outside the orders")
            return self._line(line, text, rows) if rows[0].suggestion or _CANCEL.match(text) else story
        self._warn_of_struck_words(line)
        if _NO_ORDERS.fullmatch(text):
            return replace(story, kind=LineKind.NO_ORDERS)
        if (cancel := _CANCEL.match(text)) and not self._around(setting):
            return replace(story, kind=LineKind.CANCEL, cancelled=text[cancel.end() :])
        rows = self._rows(setting, text)
        is_meant = is_listed or line.item or cancel or rows[0].suggestion or self._parse(text).is_verb_sure
        if rows[0].is_unread and not is_meant:
            self._warn(line, "skipped-row", f"'{quoted(text)}' was taken for story, and is not run")
            return story
        return self._line(line, text, rows)

    def _around(self, setting: Setting) -> list[str]:
        """What stands around the line and is not harmless."""
        unticked = ["[ ]"] if "[ ]" in setting.line.mark else []
        return [*filter(None, map(self._said_by, (*setting.over, *setting.in_doubt))), *unticked]

    def _rows(self, setting: Setting, text: str) -> tuple[Row, ...]:
        """The line's orders, read with all that stands over it."""
        commented = _COMMENT.fullmatch(text)
        order = commented["order"] if commented and not is_wary(commented["comment"]) else text
        over = [*filter(None, map(self._said_by, setting.over))]
        whole = ", ".join((*over, order))
        if setting.over and not self._parse(whole).is_verb_sure:
            headed = ", ".join(
                (*filter(None, map(self._said_by, setting.over[:-1])), setting.over[-1].rstrip(":"), order)
            )
            whole = headed if self._parse(headed).is_sure else whole
        around = self._around(setting)
        why = f"stands under '{quoted(around[-1])}', which is not understood" if around else ""
        if len(around) > len(over):
            return self._held_back(text, whole, why, around[len(over) :])
        rows = self._sentences.rows_of(self._parse(whole), text)
        if over and rows[0].is_unread and not rows[0].suggestion and not self._parse(whole).objection:
            return self._held_back(text, order, why, over)
        return rows

    def _held_back(self, text: str, order: str, why: str, left_out: Sequence[str] = ()) -> tuple[Row, ...]:
        """An unread row, which suggests the order that it would otherwise be."""
        first, *others = self._sentences.rows_of(self._parse(order), order)
        is_whole = not others and not self._parse(order).has_stranger and len(first.cells) > 1
        suggestion = sentence(first.cells, self._sentences) if is_whole else first.suggestion
        is_taken_back = any(not RETRACTIONS.isdisjoint(words_of(each)) for each in left_out)
        return (unread(text, why, "" if is_taken_back else suggestion, (*left_out, *first.left_out)),)

    def _is_header_row(self, line: TextLine) -> bool:
        return len(self._headings.named(map(text_cell, line.cells))) >= min(2, len(line.cells))

    def _read_table(self, placed: Sequence[Setting], *, is_inside: bool) -> Iterator[PostLine]:
        """A table with a header is a sheet, unless something stands over it that its rows must be read with."""
        lines = [setting.line for setting in placed]
        rows: dict[int, Row] = {}
        required = set(self._headings.required)
        if is_inside or any(required <= self._headings.named(map(text_cell, line.cells)) for line in lines):
            rows = self._table_rows(lines)
        for setting in placed:
            line = setting.line
            self._warn_of_struck_words(line)
            if (row := rows.get(line.number)) is None:
                yield PostLine(line.number, line.text, LineKind.STORY)
            elif is_inside and not self._around(setting):
                yield self._line(line, line.text, (row,))
            else:
                yield self._read_line(
                    setting, sentence(row.cells, self._sentences), is_inside=is_inside, is_listed=True
                )

    def _table_rows(self, lines: Sequence[TextLine]) -> dict[int, Row]:
        origin = Origin(self._file, takes_mapping=True)
        try:
            table = read_table(Grid([_grid_row(line) for line in lines]), self._headings, origin)
        except Refused as refusal:
            raise Refused(*(replace(each, cell=f"line {lines[0].number}") for each in refusal.problems)) from None
        refuse_if(_at_lines(table.problems))
        self.warnings += _at_lines(table.warnings)
        return {
            row.number: replace(row, problems=_at_lines(row.problems), warnings=_at_lines(row.warnings))
            for row in table.rows
        }

    def _line(self, line: TextLine, said: str, rows: Sequence[Row]) -> PostLine:
        place = line_row(self._file, line.number)
        placed = tuple(replace(row, number=place.number, file=place.file, letters=place.letters) for row in rows)
        return PostLine(line.number, said, LineKind.UNREAD if rows[0].is_unread else LineKind.ORDER, placed)

    def _warn_of_struck_words(self, line: TextLine) -> None:
        if line.struck_words:
            message = f"'{quoted(line.struck_words)}' is struck through, so the line was read without it"
            self._warn(line, "struck-through", message)

    def _warn(self, line: TextLine, code: str, message: str) -> None:
        self.warnings.append(line_row(self._file, line.number).locate(Problem(code, message)))


def _is_command(text: str) -> bool:
    """Whether a line speaks of the month's orders, as `cancel` and `No orders this month` do."""
    return bool(_CANCEL.match(text) or _NO_ORDERS.fullmatch(text))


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
