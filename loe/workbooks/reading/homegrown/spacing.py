"""Tables that are laid out with tabs or spaces, given the bars that the markup reader knows."""

import re
from collections.abc import Iterator

from loe.rules import limits

_TABBED_LINE = re.compile(r"^[ \t]*+\S[^\t\n]*+\t[^\r\n]*", re.MULTILINE)
_CODE_MARK = re.compile(r"(```|\[/?code\]|</?pre>)", re.IGNORECASE)
_CELL = re.compile(r"\S+(?: \S+)*")


def with_bars(text: str) -> str:
    """Every line keeps its number. Spaces line cells up only in a code block, whose letters are equally wide."""
    parts = _CODE_MARK.split(_TABBED_LINE.sub(_tabs_as_bars, text))
    for at in range(2, len(parts), 4):
        parts[at] = "\n".join(_aligned(parts[at].split("\n")))
    return "".join(parts)


def _tabs_as_bars(line: re.Match[str]) -> str:
    """Of cells that were pasted from a spreadsheet, the first may be empty."""
    cells = line[0].rstrip().split("\t")
    return " | ".join(cells) if cells[0] else _framed(cells)


def _aligned(lines: list[str]) -> Iterator[str]:
    """A line with fewer cells than the one that began its table has each under the column that starts where it does."""
    starts: list[int] = []
    for line in lines:
        cells = {cell.start(): cell[0] for cell in _CELL.finditer(line)}
        if not 1 < len(cells) <= limits.COLUMNS or "|" in line:
            starts = []
            yield line
        elif len(cells) < len(starts) and cells.keys() <= set(starts):
            yield _framed([cells.get(start, "") for start in starts])
        elif len(cells) < len(starts):
            yield line
        else:
            has_blank_corner = not starts and min(cells) > 1
            starts = [0, *cells] if has_blank_corner else list(cells)
            yield _framed([cells.get(start, "") for start in starts])


def _framed(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
