"""Marked-up text as a flat list of words, line ends, and the starts and ends of spans."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

from loe.rules import limits
from loe.rules.problems import Unreadable

Span: TypeAlias = Literal[
    "bold",
    "italic",
    "struck",
    "comment",
    "quote",
    "code",
    "spoiler",
    "heading",
    "list",
    "table",
    "row",
    "cell",
    "plain",
]
TokenKind: TypeAlias = Literal["words", "start", "end", "break", "item", "indent"]

LITERAL_BAR = "\0"
"""Stands for an escaped `|` until a line has been split into cells."""
CELL_BREAK = "\1"
"""Stands for a line break within a cell, likewise."""

_TAGS: dict[Span, str] = {
    "bold": "b u strong ins",
    "italic": "i em",
    "struck": "s strike del",
    "comment": "img ref",
    "quote": "quote blockquote",
    "code": "code pre",
    "spoiler": "spoiler spoil hide box details",
    "heading": "h h1 h2 h3 h4 h5 h6 heading",
    "list": "list ul ol",
    "table": "table",
    "row": "tr",
    "cell": "td th",
    "plain": "url a color colour size font center centre left right align justify indent tab floatleft floatright "
    "background highlight sub sup span div p big small nowiki noparse icode user mention nation region thead tbody "
    "plain ispoiler",
}
_SPANS = {tag: span for span, tags in _TAGS.items() for tag in tags.split()}
_DELIMITERS: dict[str, Span] = {
    "***": "bold",
    "**": "bold",
    "__": "bold",
    "'''''": "bold",
    "'''": "bold",
    "*": "italic",
    "_": "italic",
    "''": "italic",
    "~~": "struck",
    "`": "plain",
    "```": "code",
}
_CODE_ENDS = {"[code": "[/code]", "```": "```"}
_OVER_LINES = ("~~", "```")
_MARK = re.compile(
    r"""\\(?P<escaped>[\\*_~`|\[\]<>\#.'-])
    | \[\[(?P<page>[^\[\]]{1,300})\]\]
    | \[(?P<link>[^\[\]]{1,300})\]\(https?://[^()\s\[]{1,500}\)
    | (?P<tag>\[/?(?:[a-z][a-z0-9]{0,11}|\*)(?:="[^"]{0,300}"|[= ][^\[\]]{0,300})?\]
             | </?[a-z][a-z0-9]{0,11}(?:[ /][^<>]{0,300})?>)
    | (?P<comment><!--|-->)
    | (?P<entity>&\#?\w{2,8};)
    | (?P<delimiter>```|`|~~|\*{1,3}|_{1,2}|'{5}|'{2,3})""",
    re.VERBOSE | re.IGNORECASE,
)
_TAG = re.compile(r".(/?)([a-z0-9]+|\*)[= /]*(?:title=)?(.*).", re.IGNORECASE)
_FILLED_LINE = re.compile(r"^[^\S\n]*+\S[^\n]*", re.MULTILINE)
_QUOTE = re.compile(r">+ ?")
_FENCE = re.compile(r"(?:```|~~~)[`~]*[\w+-]*")
_BARS = re.compile(r"\|+")
_WIKI_CELL_BREAKS = {"|": re.compile(r"\|\|"), "!": re.compile(r"\|\||!!")}
"""By the line's first character: `!!` parts cells only in a line of headings."""
_WIKI_ATTRIBUTES = re.compile(r" ?[a-z-]{1,20} ?=[^|\[]{0,300}\|")
_WIKI_SWITCH = re.compile(r"__(?:(?:NO|FORCE)?TOC|NOEDITSECTION)__")
_FOOTNOTE = re.compile(
    r"[<\[]sup[>\]]\[?(?:\d{1,3}|[a-z*†‡])\]?[<\[]/sup[>\]](?![/\u2044])"
    r"|\{\{(?:cn|fact|citation needed|efn|sfn)(?:\|[^{}]{0,300})?\}\}",
    re.IGNORECASE,
)
_LIST_TEMPLATE = re.compile(
    r"\{\{(?:ubl|unbulleted list|bulleted list|plainlist|flatlist|hlist|nowrap) ?\|([^{}]{0,2000})\}\}", re.IGNORECASE
)
_ARGUMENT = re.compile(r"(?:\[\[[^\[\]]*\]\]|[^|])+")
_UNSHOWN_PAGES = ("category:", "file:", "image:")


class Token(Struct):
    """`text` is the words, or a mark as it was spelled. `title` is a spoiler's, or a cell's attributes."""

    kind: TokenKind
    line: int
    text: str = ""
    span: Span = "plain"
    title: str = ""
    closed: bool = True


def tokenize(text: str) -> list[Token]:
    """Split a post into its words and its markup."""
    scanner = _Scanner()
    for number, line in _filled_lines(text):
        scanner.scan_line(number, line)
    return scanner.finish()


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    text = _WIKI_SWITCH.sub("", text.replace(LITERAL_BAR, "").replace(CELL_BREAK, ""))
    number = 1
    position = 0
    for match in _FILLED_LINE.finditer(text):
        number += text.count("\n", position, match.start())
        position = match.start()
        yield number, match[0].rstrip()


class _Scanner:
    def __init__(self) -> None:
        self._tokens: list[Token] = []
        self._number = 0
        self._open_tags: dict[Span, list[Token]] = defaultdict(list)
        self._open_delimiters: dict[str, Token] = {}
        self._in_wiki_table = False
        self._in_template = False
        self._code_end = ""
        """Within a code block, the only mark that counts."""

    def finish(self) -> list[Token]:
        """A span that hides its lines must end, or it would take the rest of the text with it unnoticed."""
        for span, starts in self._open_tags.items():
            for start in starts:
                if span in ("quote", "struck", "comment"):
                    raise Unreadable(f"line {start.line} opens {start.text} and nothing closes it; close or remove it")
                start.closed = False
        for mark, start in self._open_delimiters.items():
            if mark != "```":
                start.kind = "words"
        return self._tokens

    def scan_line(self, number: int, line: str) -> None:
        self._number = number
        if line[0].isspace():
            self._add("indent", line.removesuffix(line.lstrip()))
            line = line.lstrip()
        if line.startswith(">>> "):  # Discord quotes the rest of the message.
            self._add("start", span="quote")
        if quote := _QUOTE.match(line):
            self._add("start", span="quote")
            self._scan_block(line[quote.end() :].strip())
            self._add("end", span="quote")
        else:
            self._scan_block(line)
        for mark in [mark for mark in self._open_delimiters if mark not in _OVER_LINES]:
            start = self._open_delimiters.pop(mark)
            if mark.startswith("'"):  # A wiki closes bold and italics at the end of the line.
                start.closed = False
            else:
                start.kind = "words"
        self._add("break")

    def _add(self, kind: TokenKind, text: str = "", span: Span = "plain") -> Token:
        if len(self._tokens) >= limits.MARKUP:
            raise Unreadable(f"this text has over {limits.MARKUP:,} lines and marks, the most that loe reads; cut it")
        token = Token(kind, self._number, text, span)
        self._tokens.append(token)
        return token

    def _scan_block(self, line: str) -> None:
        if not self._code_end and "[code" not in line.lower():
            line = _LIST_TEMPLATE.sub(_list_items, _FOOTNOTE.sub("", line))
        if _FENCE.fullmatch(line):  # The word after a fence names a language.
            self._scan_words("```")
        elif self._code_end:
            self._scan_words(line)
        elif line.startswith("{|"):
            self._in_wiki_table = True
            self._add("start", span="table")
        elif self._in_wiki_table:
            self._scan_wiki_table(line)
        elif self._in_template or (line.startswith("{{") and "}}" not in line):
            self._scan_template(line)
        elif {len(bars) for bars in _BARS.findall(line)} == {2}:  # Discord's spoiler, where there is no table.
            self._scan_words(line.replace("||", ""))
        else:
            self._scan_words(line)

    def _scan_wiki_table(self, line: str) -> None:
        if line.startswith("|}"):
            self._in_wiki_table = False
            self._add("end", span="table")
        elif line.startswith("|-"):
            self._add("end", span="row")
        elif line.startswith("|+"):
            self._add("start", span="bold")
            self._scan_words(line[2:])
            self._add("end", span="bold")
        elif line.startswith(("|", "!")):
            for cell in _WIKI_CELL_BREAKS[line[0]].split(line[1:]):
                attributes = _WIKI_ATTRIBUTES.match(cell)
                self._add("start", span="cell").title = attributes[0] if attributes else ""
                self._scan_words(cell[attributes.end() :] if attributes else cell)
        else:
            self._scan_words(line)

    def _scan_template(self, line: str) -> None:
        """An infobox's `| name = value` lines read as `name: value`."""
        self._in_template = not line.endswith("}}")
        if not line.startswith("{{"):
            name, equals, value = line.removesuffix("}}").removeprefix("|").partition("=")
            self._scan_words(f"{name.strip()}: {value}" if equals else name)

    def _scan_words(self, line: str) -> None:
        position = 0
        while mark := self._next_mark(line, position):
            if mark.start() > position:
                self._add("words", line[position : mark.start()])
            position = mark.end()
            self._scan_mark(mark)
        if position < len(line):
            self._add("words", line[position:])

    def _next_mark(self, line: str, position: int) -> re.Match[str] | None:
        """Code is literal."""
        if not self._code_end:
            mark = _MARK.search(line, position)
            self._code_end = _CODE_ENDS.get(mark[0][:5].lower(), "") if mark else ""
            return mark
        if end := re.compile(re.escape(self._code_end), re.IGNORECASE).search(line, position):
            self._code_end = ""
        return _MARK.match(line, end.start()) if end else None

    def _scan_mark(self, mark: re.Match[str]) -> None:
        if mark["escaped"]:
            self._add("words", mark["escaped"].replace("|", LITERAL_BAR))
        elif mark["page"]:
            if not mark["page"].lower().startswith(_UNSHOWN_PAGES):
                self._add("words", mark["page"].rpartition("|")[2])
        elif mark["link"]:
            self._add("words", mark["link"])
        elif mark["entity"]:
            self._add("words", html.unescape(mark[0]).replace("|", LITERAL_BAR))
        elif mark["tag"]:
            self._scan_tag(mark[0])
        elif mark["delimiter"]:
            self._scan_delimiter(mark)
        elif mark[0] == "<!--":
            self._open_tags["comment"].append(self._add("start", mark[0], "comment"))
        elif self._open_tags["comment"]:
            self._close_tag("comment")
        else:
            self._add("words", mark[0])

    def _scan_tag(self, tag: str) -> None:
        parts = _TAG.fullmatch(tag)
        assert parts
        slash, name, argument = parts.groups()
        name = name.lower()
        span = _SPANS.get(name)
        if name in ("*", "li"):
            self._add("break" if slash else "item")
        elif name in ("br", "hr"):
            self._add("break", tag)
        elif span is None or _is_prose(tag, name, argument):
            self._add("words", tag)
        elif slash:
            self._close_tag(span)
        elif not tag.endswith("/>") and not (name == "img" and tag.startswith("<")):
            start = self._add("start", tag, span)
            start.title = name[1:] if span == "heading" else argument.strip("\"' ")
            self._open_tags[span].append(start)

    def _close_tag(self, span: Span) -> None:
        if self._open_tags[span]:
            self._open_tags[span].pop()
            self._add("end", span=span)
        elif span == "quote":
            raise Unreadable(f"line {self._number} closes a quote that nothing opened; copy all of it, or none")

    def _scan_delimiter(self, match: re.Match[str]) -> None:
        """A lone star or underscore marks only at a word's edge, so `2*3` and `a_b` keep theirs."""
        mark = match[0]
        before = match.string[match.start() - 1 : match.start()] or " "
        after = match.string[match.end() : match.end() + 1] or " "
        is_lone = mark in ("*", "_")
        is_inside_text = mark[0] in "*_" and (after.isspace() or before.isalnum())
        is_inches = mark == "''" and before.isdigit()
        if mark in self._open_delimiters and not (is_lone and (before.isspace() or after.isalnum())):
            del self._open_delimiters[mark]
            self._add("end", span=_DELIMITERS[mark])
        elif mark in self._open_delimiters or is_inside_text or is_inches:
            self._add("words", mark)
        else:
            self._open_delimiters[mark] = self._add("start", mark, _DELIMITERS[mark])


def _is_prose(tag: str, name: str, argument: str) -> bool:
    """Whether brackets hold words that only start like a tag, as `[a second time]` does."""
    return bool(argument) and "=" not in tag and name not in ("spoiler", "quote")


def _list_items(template: re.Match[str]) -> str:
    """Return the items of a wiki's list template one to a line, without its named settings."""
    return "<br>".join(item for item in _ARGUMENT.findall(template[1]) if not _WIKI_ATTRIBUTES.match(f"{item}|"))
