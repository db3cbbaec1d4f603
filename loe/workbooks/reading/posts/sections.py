"""Where in a post the orders are: its code blocks, and whatever is under the title Orders."""

import re
from collections.abc import Callable, Container, Iterable, Iterator

from loe.workbooks.formats.markup import TextLine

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
