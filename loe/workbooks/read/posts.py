"""Orders as a player posts them on a forum or in a chat."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import groupby, islice, zip_longest
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import LineKind, OrderFile, PostLine, Submission
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.orders.sentences.reader import unread
from loe.engine.orders.sentences.vocabulary import NEGATIONS, POINTERS, RETRACTIONS
from loe.engine.orders.sentences.wordings import is_header_at, small_words
from loe.engine.orders.sentences.words import Words
from loe.formats.grid import TITLE_ROWS, Cell, Grid, GridRow, Origin
from loe.formats.markup import TextLine, has_table_rule, read_markup
from loe.rules import limits
from loe.rules.calendar import parse_turn
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Row
from loe.rules.text import name_key, nearest, tidy
from loe.workbooks.layout import ORDERS
from loe.workbooks.read import post_outline
from loe.workbooks.read.headings import Headings
from loe.workbooks.read.post_outline import SENTENCE_END, Setting, is_wary, words_of
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.submission import Header
from loe.workbooks.read.table import quoted, read_table

_SEPARATORS = re.compile(r"[,;\t|]")
_FILLED_LINE = re.compile(r"\S[^\r\n]*")
_LONGEST_TITLE = limits.NAME_LENGTH + 50
_MOST_MONTH_WORDS = 4
_PUNCTUATION = " ,;:.|/()[]-–—·"
_LABEL = re.compile(r"(?i)^(?:power|nation|turn|date) ?:|(?:['’]s? )?\borders(?: for| of| from)?\b|\bturn\b(?: #?\d+)?")
"""What a title may have besides the power and the month, such as `Orders for`; or a remark, such as `(second try)`."""
_REMARK = re.compile(r" \((?:[^\W\d]+ ?){1,3}+\)$")
_YEAR = re.compile(r"\by(?:ear)? ?\d", re.IGNORECASE)


class PostedText(NamedTuple):
    """`lines` are the poster's own, `quoted` the others and the comments. `titles` name the power or the month."""

    lines: list[TextLine]
    titles: frozenset[TextLine]
    header: Header
    quoted: list[TextLine]


def open_post(book: Spreadsheet, situation: Situation) -> PostedText | None:
    """None if the file is a workbook or a CSV file."""
    if (text := _text_of_post(book, situation)) is None:
        return None
    with refusing(Origin(book.name)):
        if not text.strip("\ufeff \t\r\n"):
            raise Unreadable("this post is empty; paste its text again")
        shown = post_outline.as_posted(read_markup(text))
    lines = [line for line in shown if not (line.quoted or line.comment)]
    others = [line for line in shown if line.quoted or line.comment]
    titles = {line: title for line in lines if (title := _title(line, situation, is_first=line is lines[0]))}
    return PostedText(lines, frozenset(titles), _header(titles, book.name), others)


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


def _title(line: TextLine, situation: Situation, *, is_first: bool) -> tuple[str, int | None] | None:
    """`Vael, Y1 M3`, either way round; or one of the two alone, where it can mean nothing else."""
    if line.struck or line.table or len(line.text) > _LONGEST_TITLE:
        return None
    for text in dict.fromkeys((line.text, _LABEL.sub(" ", _REMARK.sub("", line.text)))):
        words = text.replace(",", ", ").split()
        for count in range(min(len(words), _MOST_MONTH_WORDS), 0, -1):
            for month, rest in ((words[-count:], words[:-count]), (words[:count], words[count:])):
                typed, name = " ".join(month).strip(_PUNCTUATION), " ".join(rest).strip(_PUNCTUATION)
                with suppress(Unreadable):
                    turn = parse_turn(typed, situation.turn)
                    if not typed.isdigit() and (known := _power(name, situation) if name else _YEAR.search(text)):
                        return name and str(known), turn
        if (is_first or _LABEL.search(line.text)) and situation.power_id(name := text.strip(_PUNCTUATION)) is not None:
            return name, None
    return None


def _power(name: str, situation: Situation) -> str:
    """The power's full name. A misspelt one is given back, so that it is refused and not taken for story."""
    as_long = [other for other in (*situation.powers, *situation.retired) if other.count(" ") == name.count(" ")]
    return situation.full_name(name) or (name if nearest(name, as_long, cutoff=0.75) else "")


def _header(titles: Mapping[TextLine, tuple[str, int | None]], file: str) -> Header:
    names = {line.number: name for line, (name, _) in titles.items() if name}
    turns = {line.number: turn for line, (_, turn) in titles.items() if turn is not None}
    problems = []
    for what, said in (("power", names), ("month", turns)):
        for number in (number for number in said if name_key(str(said[number])) != name_key(str(said[min(said)]))):
            message = f"this line names another {what} than line {min(said)}; remove one, or send each post by itself"
            problems.append(Problem("unreadable", message, file=file, cell=f"line {number}"))
    letters = {column: f"line {min(said)}" for column, said in (("Name", names), ("Turn", turns)) if said}
    row = Row({}, min([*names, *turns], default=0), file, letters=letters)
    name, turn = next(iter(names.values()), ""), next(iter(turns.values()), None)
    return Header(name=name, turn=turn, stamp=None, confirms=False, row=row, problems=problems)


_CANCEL = re.compile(
    r"cancel\b(?! (?:that|this|it|the above)\W*$| (?:\w+ )?(?:stored|dormant|active) )[: ]*", re.IGNORECASE
)
"""Not `cancel that`, which is about the line above, nor `cancel the stored spell`, which is `dispel`."""
_EDIT = re.compile(r"\W*(?:edit(?:ed)?|eta|update|correction|p\.?s)\b[\d .:,\])-]*+(?=.)", re.IGNORECASE)
_NO_ORDERS = re.compile(
    r"(?:(?:i|we) have )?(?:no (?:new )?orders|nothing|(?:(?:i|we) )?pass(?:ing)?)"
    r"(?: (?:from|for) (?:me|us))?(?: (?:for )?this (?:month|turn))?(?: (?:from|for) (?:me|us))?\W*",
    re.IGNORECASE,
)
_COMMAND = re.compile(f"{_CANCEL.pattern}|{_NO_ORDERS.pattern}$", re.IGNORECASE)
_COMMENT = re.compile(r'(?P<order>(?:[^"]|"[^"]*")*?) //(?P<comment>.*)')
_OPEN_END = re.compile(r"(?:[,+&(]|\b(?:and|at|by|for|from|in|of|on|the|to|with))$")
_ROW_NUMBER = re.compile(r"\d+")
_MOST_CONTINUATIONS = 8


def read_post(
    book: Spreadsheet, post: PostedText, power: Power, situation: Situation
) -> tuple[Submission, list[Problem]]:
    """Return the post's orders, each with the player's own words, and its warnings.

    The power should have the Spellbook that the orders will run with.
    """
    reader = _PostReader(book, power, situation)
    read = (*reader.read(post), *(reader.line(line) for line in post.quoted))
    lines = tuple(sorted(read, key=lambda line: line.number))
    if sum(len(line.rows) for line in lines) > limits.ROWS:
        message = f"this post has over {limits.ROWS:,} orders, the most that loe reads; delete some"
        raise Refused(Problem("unreadable", message, file=book.name))
    if all(line.kind is LineKind.STORY for line in lines):
        message = "no orders were found in this post; if it has some, take them out of any quotation and send it again"
        reader.warnings.append(Problem("empty-orders", message, file=book.name))
    sent = Submission.of(replace(row, said=line.said) for line in lines for row in line.rows)
    return replace(sent, files=(OrderFile(book.name, book.digest, is_post=True, lines=lines),)), reader.warnings


class _PostReader:
    def __init__(self, book: Spreadsheet, power: Power, situation: Situation) -> None:
        self.warnings: list[Problem] = []
        self._file = book.name
        self._headings = Headings(ORDERS, book.mapping)
        self._sentences = SentenceReader(power, situation)
        self._parse, self._suggestion = self._sentences.parse, self._sentences.suggestion
        self._said_by = cache(partial(post_outline.said_by, power=power.name, now=situation.turn))

    def read(self, post: PostedText) -> Iterator[PostLine]:
        """The orders are those in code blocks or under a title that says so. With neither, they may be anywhere."""
        placed = list(post_outline.settings(self._joined(post), post.titles, lambda line: self._is_order(line.text)))
        has_code = any(line.code for line in post.lines)
        is_marked = has_code or any(setting.is_under_orders for setting in placed)
        for table, group in groupby(placed, key=lambda setting: setting.line.table):
            among = [each._replace(is_inside=each.line.code or each.is_under_orders or not is_marked) for each in group]
            rows = self._table_rows(among) if table else None
            for setting in among:
                line = setting.line
                if setting.is_inside and (struck := line.text if line.struck else line.struck_words):
                    self._warn(line, "struck-through", f"'{quoted(struck)}' is struck through, so it is left out")
                if rows is None:
                    is_listed = setting.is_under_orders and not (has_code or self._around(setting))
                    yield self._read_line(setting, line.text, is_listed=is_listed or line.code or line.item)
                elif (row := rows.get(line.number)) and (self._around(setting) or not setting.is_inside):
                    yield self._read_line(setting, sentence(row.cells, self._sentences), is_listed=True)
                else:
                    yield self.line(line, *filter(None, [row]))

    def _is_order(self, text: str) -> bool:
        """Whether it is an order, or an attempt at one, and more than a heading such as `Move to Ford:`."""
        parse = self._parse(text)
        is_heading = text.endswith(":") or (not self._said_by(text) and not parse.left_out)
        is_heading |= bool(parse.objection) and not (parse.is_verb_sure and POINTERS.isdisjoint(words_of(text)))
        has_things = bool(parse.orders and parse.orders[0].keys() - {"Action", "If"})
        return bool(_COMMAND.match(text)) or (has_things and not is_heading)

    def _joined(self, post: PostedText) -> list[TextLine]:
        """Each line, with the text of those that continue it."""
        joined: list[TextLine] = []
        run = 0
        for line, following in zip_longest(post.lines, post.lines[1:]):
            heads_more = bool(following and not following.after_gap)
            is_free = joined and run < _MOST_CONTINUATIONS and post.titles.isdisjoint((joined[-1], line))
            run = run + 1 if is_free and self._continues(joined[-1], line, heads_more=heads_more) else 0
            if run:
                plus = "+ " if line.mark == "+" != joined[-1].mark else ""
                joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {plus}{line.text}")
            # A warning may as well be meant for the lines below, so it counts for both.
            if not run or (heads_more and is_wary(line.text) and line.text[0].isupper() and line.text[-1] != "."):
                joined.append(line)
        return joined

    def _continues(self, line: TextLine, later: TextLine, *, heads_more: bool) -> bool:
        is_apart = any(each.table or each.heading or each.struck or each.text.endswith(":") for each in (line, later))
        is_apart |= later.code != line.code or (later.bold and heads_more) or post_outline.is_of_the_page(later.text)
        is_apart |= self._is_order(later.text) and self._parse(later.text).is_verb_sure
        if is_apart or not self._said_by(later.text) or _EDIT.match(later.text) or _COMMAND.match(later.text):
            return False
        if all(is_header_at(Words(each.text), 0) for each in (line, later)) and not later.after_gap:
            return later.text.partition(":")[0] + ":" not in line.text
        if not self._is_order(line.text):
            return False
        if is_wary(later.text):
            return not (later.after_gap and heads_more)
        if later.after_gap or (later.item and later.depth <= line.depth and (later.mark != "+" or line.mark == "+")):
            return False
        is_attached = later.depth > line.depth or not later.text[0].isupper() or _OPEN_END.search(line.text)
        whole = self._parse(f"{line.text} {later.text}")
        is_a_label = heads_more and ":" not in later.text and small_words().isdisjoint(words_of(later.text)[:1])
        return (whole.is_sure and not is_a_label) or (bool(is_attached) and not self._is_order(later.text))

    def _read_line(self, setting: Setting, text: str, *, is_listed: bool) -> PostLine:
        line, cancel = replace(setting.line, text=text), _CANCEL.match(text)
        if edit := not line.struck and _EDIT.match(text):
            return self.line(line, unread(text, "is an afterthought", self._suggestion(text[edit.end() :])))
        if setting.over is None or line.struck or not (self._said_by(text) or self._parse(text).orders):
            return self.line(line)
        if not setting.is_inside:
            row = unread(text, "is outside the orders", self._suggestion(text), self._parse(text).left_out)
            return self.line(line, row) if row.suggestion or cancel else self.line(line)
        if _NO_ORDERS.fullmatch(text):
            return replace(self.line(line), kind=LineKind.NO_ORDERS)
        if cancel and not self._around(setting):
            return replace(self.line(line), kind=LineKind.CANCEL, cancelled=text[cancel.end() :])
        commented = _COMMENT.fullmatch(text)
        order = commented["order"] if commented and not is_wary(commented["comment"]) else text
        rows = [row for part, story in self._parts(order) for row in self._rows(setting, part, story)]
        is_meant = is_listed or cancel or self._parse(order).is_verb_sure or self._parse(order).has_a_cost
        if not is_meant and all(row.is_unread and not row.suggestion for row in rows):
            self._warn(line, "skipped-row", f"'{quoted(text)}' was taken for story, and is not run")
            return self.line(line)
        return self.line(line, *rows)

    def _around(self, setting: Setting) -> list[str]:
        """What stands around the line and is not harmless."""
        return [*filter(None, map(self._said_by, setting.over or ())), *re.findall(r"\[ \]", setting.line.mark)]

    def _parts(self, text: str) -> list[tuple[str, list[str]]]:
        """A paragraph that is not one order, as each of its sentences that is, with the story that it also has."""
        sentences = SENTENCE_END.split(text)
        orders = [each for each in sentences if self._parse(each).is_sure or self._suggestion(each)]
        story = [each for each in sentences if each not in orders and self._said_by(each)]
        is_one = not orders[1:] and (not orders or self._suggestion(text))
        is_one = is_one or len(sentences) == 1 or self._parse(text).is_sure or any(map(is_wary, story))
        return [(text, [])] if is_one else [(order, story) for order in orders]

    def _rows(self, setting: Setting, text: str, story: Sequence[str]) -> Sequence[Row]:
        """An order runs if it is sure when read with what stands over it. The last heading may be its verb."""
        around, last = self._around(setting), (setting.over or ("",))[-1].rstrip(":")
        wholes = [", ".join((*around, text)), ", ".join((*around, last, text))]
        whole = next((whole for whole in wholes if self._parse(whole).is_sure and "[ ]" not in around), None)
        if not story and (whole or not around):
            return self._sentences.rows(whole or text)
        why = f"stands {'under' if around else 'among'} '{quoted([*story, *around][-1])}', which is not understood"
        if any(cells.keys() & {"If", "Month"} for cells in self._parse(wholes[0]).orders):
            return [unread(text, why, self._suggestion(wholes[0]), (*story, *self._parse(wholes[0]).left_out))]
        is_taken_back = not (NEGATIONS | RETRACTIONS).isdisjoint(words_of(" ".join(around)))
        suggestion = "" if is_taken_back else self._suggestion(text) or self._suggestion(wholes[0])
        return [unread(text, why, suggestion, (*story, *around, *self._parse(text).left_out))]

    def _table_rows(self, placed: Sequence[Setting]) -> dict[int, Row] | None:
        """A table with a header is a sheet. None if it has no header, so that its rows are lines like any other."""
        lines = [setting.line for setting in placed]
        named = [self._headings.named(map(Cell.of_text, line.cells)) for line in lines]
        if all(len(headers) < min(2, len(line.cells)) for headers, line in zip(named, lines, strict=True)):
            return None
        if not placed[0].is_inside and not any(headers.issuperset(self._headings.required) for headers in named):
            return {}
        origin = Origin(self._file, takes_mapping=True)
        kept = [(line.number, enumerate(line.cells, 1)) for line in lines if not line.struck]
        grid = Grid([GridRow(number, {at: Cell.of_text(text) for at, text in cells if text}) for number, cells in kept])
        try:
            table = read_table(grid, self._headings, origin)
        except Refused as refusal:
            raise Refused(*(replace(each, cell=f"line {lines[0].number}") for each in refusal.problems)) from None
        refuse_if(_at_lines(table.problems))
        self.warnings += _at_lines(table.warnings)
        return {
            row.number: replace(row, problems=_at_lines(row.problems), warnings=_at_lines(row.warnings))
            for row in table.rows
        }

    def line(self, line: TextLine, *rows: Row) -> PostLine:
        """Return the line with its rows. With none, it is story."""
        letters = {"Action": f"line {line.number}"}
        placed = tuple(replace(row, number=line.number, file=self._file, letters=letters) for row in rows)
        kind = LineKind.UNREAD if any(row.is_unread for row in rows) else LineKind.ORDER if rows else LineKind.STORY
        return PostLine(line.number, line.text[: limits.TEXT_LENGTH], kind, placed)

    def _warn(self, line: TextLine, code: str, message: str) -> None:
        self.warnings.append(Problem(code, message, file=self._file, cell=f"line {line.number}"))


def _at_lines(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """A post has no lettered columns, so B7 is line 7."""
    return tuple(
        replace(problem, cell=f"line {number[0]}") if (number := _ROW_NUMBER.search(problem.cell)) else problem
        for problem in problems
    )
