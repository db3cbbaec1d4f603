"""Telling a post from a CSV file, and finding whose post it is and for which month."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct

from loe.engine.model.situation import Situation
from loe.rules import limits
from loe.rules.calendar import parse_turn
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import fold, nearest
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.formats.grid import TITLE_ROWS, Origin
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.markup import TextLine, has_table_rule, read_markup
from loe.workbooks.formats.spreadsheet import refusing
from loe.workbooks.layout import ORDERS
from loe.workbooks.reading.returned import Header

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
    return len(named) > 1 or fold(fields[0]) in map(fold, headings.required)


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
    powers = {number: situation.full_name(name) or fold(name) for number, name in names.items()}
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
