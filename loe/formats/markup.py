"""BBCode, Markdown, Discord or MediaWiki text as the numbered lines that a reader of the post would see.

People mix these dialects in one post, and mean each line by itself. The libraries for them each read one dialect, and
CommonMark joins a line to the quotation above it, which would lose an order. So one scanner reads them all.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.formats.grid import TITLE_ROWS
from loe.formats.markup_tokens import CELL_BREAK, LITERAL_BAR, Span, Token, tokenize
from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.text import tidy

_SPAN = re.compile(r"(row|col)span ?= ?[\"']?(\d{1,4})", re.IGNORECASE | re.ASCII)


class Merges:
    """Those of one table. A cell counts in each row that it spans, and in the first of its columns."""

    def __init__(self) -> None:
        self._hanging: dict[int, tuple[str, int]] = {}
        """By column, a text and the number of rows that it has still to cover."""

    def laid_out(self, cells: Iterable[tuple[str, str]]) -> list[str]:
        """The next row's texts, one for each column. Each cell is its text and its attributes."""
        above = self._hanging
        self._hanging = {at: (text, rows - 1) for at, (text, rows) in above.items() if rows > 1}
        row = {at: text for at, (text, _) in above.items()}
        at = 0
        for text, attributes in cells:
            spans = {way.lower(): int(length) for way, length in _SPAN.findall(attributes)}
            width = min(spans.get("col") or 1, max(limits.COLUMNS - at, 1))
            for shown in (text, *[""] * (width - 1)):
                while at in row:
                    at += 1
                row[at] = shown
                if spans.get("row", 1) > 1:
                    self._hanging[at] = (shown, spans["row"] - 1)
        return [row.get(at, "") for at in range(max(row, default=-1) + 1)]


_STYLES: tuple[Span, ...] = ("bold", "italic", "struck", "comment")
_BLOCKS: tuple[Span, ...] = ("quote", "code", "heading", "list")
_LIST_MARK = re.compile(r"[*•·◦▪‣]+ ?|-# |[-–—]+ |[-–—](?=[^\W\d]|\[)|\+ (?!\d)|\(?\d{1,4}[.)] |\[[ xX]\] ")
_WIKI_LIST_MARK = re.compile(r"[#*:;]+ |[#:;]+(?!\d)")
_WIKI_SIGN = re.compile(r"^(?:==+[^=\n]{1,200}==|\{\|)", re.MULTILINE)
_HASHES = re.compile(r"(#{1,6}) ")
_TABLE_RULE = re.compile(r"^(?=[^\n|]*\|)(?=[^\n-]*-)[-|:+ \t]+\r?$", re.MULTILINE)
_DIVIDER = re.compile(r"[-–—=_*~ ]{3,}")
_WORD = re.compile(r"\w")


class TextLine(Struct, frozen=True):
    """One line as it is shown. Lines that `<br>` or `[*]` set apart within one line of the text share its number."""

    number: int
    text: str
    """Tidied, with no markup or list mark. A table row's is its cells with ` | ` between them."""
    heading: int = 0
    """A heading's level, from 1."""
    bold: bool = False
    """All of it is bold or underlined."""
    italic: bool = False
    item: bool = False
    mark: str = ""
    """An item's list marks, as they were typed."""
    depth: int = 0
    """More for a line that is indented further, or is in an inner list."""
    quoted: bool = False
    code: bool = False
    spoilers: tuple[str, ...] = ()
    """The titles of the spoilers that it is in, outermost first."""
    table: int = 0
    """Which table of the text it is a row of, from 1."""
    cells: tuple[str, ...] = ()
    """Tidied too, but with their line breaks."""
    struck: bool = False
    """All of it is struck through."""
    struck_words: str = ""
    """What is struck through in a line that otherwise stands. It is not in `text` or `cells`."""
    comment: bool = False
    after_gap: bool = False
    """A blank line or a dividing line comes before it."""


class _StyledText(NamedTuple):
    text: str
    styles: frozenset[Span]


_IN_CELL = _StyledText(f" {CELL_BREAK} ", frozenset())


def read_markup(text: str) -> list[TextLine]:
    """The lines that show anything. Unreadable past a limit, or if a quote, strike or comment never ends."""
    builder = _LineBuilder(is_wiki=bool(_WIKI_SIGN.search(text)))
    for token in tokenize(text):
        builder.take(token)
    builder.end_line()
    return builder.lines


def has_table_rule(text: str) -> bool:
    """Whether any line is like the `|---|---|` under the header of a Markdown table."""
    return bool(_TABLE_RULE.search(text))


class _LineBuilder:
    def __init__(self, *, is_wiki: bool) -> None:
        self.lines: list[TextLine] = []
        self._is_wiki = is_wiki
        self._depth: Counter[Span] = Counter()
        self._unclosed: list[Span] = []
        self._spoilers: list[str] = []
        self._heading = 0
        self._tables = 0
        self._merges = Merges()
        self._in_bar_table = False
        self._last_seen = 0
        self._after_gap = False
        self._start_line()

    def _start_line(self) -> None:
        self._pieces: list[_StyledText] = []
        self._number = 0
        self._is_item = False
        self._indent = 0
        self._has_cells = False
        self._attributes: list[str] = []

    def take(self, token: Token) -> None:
        if token.line > self._last_seen + 1:
            self._after_gap = True
            self._in_bar_table = False
        self._last_seen = token.line
        if token.kind == "words":
            self._add_words(token.text.replace("|", LITERAL_BAR) if self._has_cells else token.text, token.line)
        elif token.kind == "indent":
            self._indent = len(token.text.expandtabs())
        elif token.kind == "start":
            self._start(token)
        elif token.kind == "end":
            self._end(token.span)
        elif token.text and self._is_between_bars():
            self._pieces.append(_IN_CELL)
        else:
            self._break()
            self._is_item = token.kind == "item"
            while self._unclosed:
                self._depth[self._unclosed.pop()] -= 1

    def _add_words(self, text: str, number: int) -> None:
        if text.strip():
            self._number = self._number or number
        self._pieces.append(_StyledText(text, frozenset(style for style in _STYLES if self._depth[style] > 0)))

    def _is_between_bars(self) -> bool:
        """Whether a row of a Markdown table has begun and not ended."""
        if self._has_cells or not self._pieces:
            return False
        return self._pieces[0].text.startswith("|") and not self._pieces[-1].text.rstrip().endswith("|")

    def _break(self) -> None:
        """Within a table's row, a break stays in its cell."""
        if self._has_cells:
            self._pieces.append(_IN_CELL)
        else:
            self.end_line()

    def _start(self, token: Token) -> None:
        span = token.span
        if span == "cell":
            if not self._has_cells:
                self.end_line()
            self._has_cells = True
            self._attributes.append(token.title)
            self._number = self._number or token.line
            self._pieces.append(_StyledText("|", frozenset()))
        elif span in ("table", "row"):
            self.end_line()
        elif span in _BLOCKS or (span == "spoiler" and token.title):
            self._break()
        if span == "table":
            self._tables += 1
            self._merges = Merges()
        if span == "spoiler":
            if len(self._spoilers) >= limits.COLUMNS:
                raise Unreadable(f"line {token.line} is inside over {limits.COLUMNS} spoilers; close some")
            self._spoilers.append(tidy(token.title))
        if span == "heading":
            self._heading = int(token.title) if token.title.isdigit() else 1
        if not token.closed and span in ("bold", "italic", "heading"):
            self._unclosed.append(span)
        self._depth[span] += 1

    def _end(self, span: Span) -> None:
        if span in ("table", "row"):
            self.end_line()
        elif span in _BLOCKS or (span == "spoiler" and self._spoilers[-1]):
            self._break()
        if span == "spoiler":
            self._spoilers.pop()
        self._depth[span] -= 1

    def end_line(self) -> None:
        line = self._line() if self._number else None
        self._start_line()
        if line is None:
            return
        if len(self.lines) >= limits.ROWS + TITLE_ROWS:
            raise Unreadable(f"this text has over {limits.ROWS:,} filled lines, the most that loe reads; delete some")
        if len(line.cells) > limits.COLUMNS:
            raise Unreadable(f"line {line.number} has over {limits.COLUMNS} cells, the most that loe reads; cut it")
        self.lines.append(line)
        self._after_gap = False

    def _line(self) -> TextLine | None:
        is_comment = self._is_all("comment")
        if not is_comment:
            self._pieces = [piece for piece in self._pieces if "comment" not in piece.styles]
        is_struck = self._is_all("struck")
        text = _joined(piece for piece in self._pieces if is_struck or "struck" not in piece.styles)
        if not self._has_cells and has_table_rule(text):
            self._make_header()
            return None
        if not _shown(text).strip(" |") or _DIVIDER.fullmatch(text):
            self._after_gap = self._after_gap or "|" not in text
            return None
        line = TextLine(
            number=self._number,
            text=text,
            heading=self._heading if self._depth["heading"] > 0 else 0,
            bold=self._is_all("bold"),
            italic=self._is_all("italic"),
            item=self._is_item,
            depth=self._indent + self._depth["list"],
            quoted=self._depth["quote"] > 0,
            code=self._depth["code"] > 0,
            spoilers=tuple(filter(None, self._spoilers)),
            struck=is_struck,
            struck_words="" if is_struck else _shown(_joined(p for p in self._pieces if "struck" in p.styles)),
            comment=is_comment or text.startswith("//"),
            after_gap=self._after_gap and bool(self.lines),
        )
        return self._as_row(line) or self._without_line_marks(line)

    def _is_all(self, style: Span) -> bool:
        """Whether the style covers every word, list marks and punctuation aside."""
        if not any(style in piece.styles and piece.text.strip() for piece in self._pieces):
            return False
        rest = _joined(piece for piece in self._pieces if style not in piece.styles)
        return not _WORD.search(self._without_list_marks(f"{rest} "))

    def _as_row(self, line: TextLine) -> TextLine | None:
        if self._has_cells:
            cells = self._merges.laid_out(
                zip(line.text.split("|")[1:], chain(self._attributes, repeat("")), strict=False)
            )
            return _row(line, cells, self._tables or 1)
        if line.comment:
            return None
        is_framed = line.text.startswith("|") and line.text.count("|") > 1
        if not is_framed and not (self._in_bar_table and "|" in line.text):
            self._in_bar_table = False
            return None
        if not self._in_bar_table:
            self._tables += 1
            self._in_bar_table = True
        return _row(line, line.text.removeprefix("|").removesuffix("|").split("|"), self._tables)

    def _make_header(self) -> None:
        """The line above a table's rule is its header, though it may have no outer bars."""
        if self.lines and not self.lines[-1].table and "|" in self.lines[-1].text:
            self._tables += 1
            self._in_bar_table = True
            header = self.lines.pop()
            self.lines.append(_row(header, header.text.removesuffix("|").split("|"), self._tables))

    def _without_line_marks(self, line: TextLine) -> TextLine | None:
        text = line.text
        if text.startswith("=") and text.endswith("=") and text.strip("= "):
            line = replace(line, heading=min(len(text) - len(text.lstrip("=")), 6))
            text = text.strip("= ")
        elif not self._is_wiki and (hashes := _HASHES.match(text)):
            line = replace(line, heading=len(hashes[1]))
            text = text[hashes.end() :].rstrip("# ")
        elif (unmarked := self._without_list_marks(text)) != text:
            mark = text.removesuffix(unmarked).strip()
            depth = line.depth + max(1, len(mark) - len(mark.lstrip("*#:")))
            line = replace(line, item=True, mark=mark, depth=depth, comment=line.comment or unmarked.startswith("//"))
            text = unmarked
        shown = _shown(text)
        return replace(line, text=shown) if shown else None

    def _without_list_marks(self, text: str) -> str:
        position = 0
        while mark := _LIST_MARK.match(text, position) or (self._is_wiki and _WIKI_LIST_MARK.match(text, position)):
            position = mark.end()
        return text[position:]


def _row(line: TextLine, cells: list[str], table: int) -> TextLine:
    text = " | ".join(map(_shown, cells)).strip()
    return replace(line, text=text, cells=tuple(map(_with_breaks, cells)), table=table)


def _with_breaks(cell: str) -> str:
    return "\n".join(filter(None, (_shown(part).removeprefix("* ") for part in cell.split(CELL_BREAK))))


def _joined(pieces: Iterable[_StyledText]) -> str:
    return " ".join("".join(piece.text for piece in pieces).split())


def _shown(text: str) -> str:
    return tidy(text.replace(LITERAL_BAR, "|"))
