"""Reads a budget as its player keeps it: months across or down, under the player's own labels.

A sheet whose months run across is turned on its side first, so all that follows speaks of months that run down. Each
figure takes its month from its row, and its resource and its label from the headings above it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field

from loe.formats.grid import Cell, Origin, address
from loe.rules import limits
from loe.rules.amounts import without_resource
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn, year_of
from loe.rules.numbers import parse_number, round_up
from loe.rules.problems import Problem, parsed
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, plain_key, tidy
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.table import decimal_mark, is_blank, quoted, read_cells

BALANCE = "Balance"
"""The column under which a figure's `Row` has its cell."""

_FILLER = re.compile(r"\b(?:of|the|at|on|month|turn|balance|stock|treasury|reserves?|funds|hand)\b")
_OPENING = re.compile(r"open(?:ing)?|start(?:ing)?|begin(?:ning)?|previous|before|brought forward|b f|carried over")
_CLOSING = re.compile(r"|clos(?:e|ing)|end(?:ing)?|left(?: ?over)?|remaining|after|carried forward|c f|running total")
_TOTAL = re.compile(r"(?:(?:sub ?)?totals?|net|sum|year|q[1-4])\b.*|.*\b(?:sub)?total")
_AMOUNT = re.compile(r"|amount|change|in|out|income|costs?|spent|gained|credit|debit")
_COMMON = re.compile("|".join(kind.pattern for kind in (_OPENING, _CLOSING, _AMOUNT)))
"""Labels that any budget has, unlike the names of a player's own lines."""
_ASIDE = re.compile(r"notes?|comments?|remarks?|due|ready|until|ends")
_YEAR = re.compile(r"\by(?:ear)? ?([1-9]\d{0,3})\b")
_FIGURE = re.compile(r"[-+\u2212(]* ?[.,]?[\d\u00bc-\u00be][\d.,/' \u00bc-\u00be]*[-)]?(?i: ?(?:ether|geodes?|pp))?|-")

_Cells: TypeAlias = dict[int, dict[int, Cell]]
"""Filled cells in order, by column and then by row, or the other way about."""


class OwnFigure(NamedTuple):
    """A number in a player's budget, with what the player calls it and where it is."""

    label: str
    amount: Decimal
    row: Row


class Claim(Struct):
    """A player's own account of one resource in one month. With no `closing`, its `lines` are to be added up."""

    turn: int
    resource: str
    closing: OwnFigure | None = None
    opening: OwnFigure | None = None
    lines: list[OwnFigure] = field(default_factory=list)

    @property
    def row(self) -> Row:
        """Where its last figure is."""
        return (self.closing or self.lines[-1]).row


class _Heading(NamedTuple):
    resource: str
    label: str


class OwnBudget:
    """One sheet, read into `claims`. `faults` are what could not be read, and `warnings` list what was left out.

    `resources` are the power's. Months with no year anywhere are of the last year played before the turn `now`.
    """

    def __init__(self, book: Spreadsheet, title: str, resources: Iterable[str], now: int) -> None:
        self.claims: list[Claim] = []
        self.faults: list[Problem] = []
        self.warnings: list[Problem] = []
        self._origin = Origin(book.name, tidy(title))
        self._names = {name: re.compile(rf"\b{re.escape(_key(name).removesuffix('s'))}s?\b") for name in resources}
        self._resource = self._named_in(title) or self._named_in(book.name)
        self._year = _year_in([book.name, title])
        self._now = now
        self._figures = defaultdict[str, dict[int, list[OwnFigure]]](dict)
        self._starts: dict[tuple[str, int], OwnFigure] = {}
        """For each resource and month, the balance in a row such as `Start` just before the month."""
        self._unread: dict[str, Problem] = {}
        self._block = 0
        self._closed: dict[tuple[str, int], int] = {}
        """For each resource and month, the block of rows that gave its closing balance."""

        grid = book.grid(title)
        columns = _turned({line.number: line.cells for line in grid.lines})
        rows = _turned(columns)
        self._mark = decimal_mark((("", cell) for row in rows.values() for cell in row.values()), grid.mark)
        self._is_turned = _most_months(rows) > _most_months(columns)
        tables = list(_tables(rows if self._is_turned else columns))
        for axis, table in tables:
            self._read_table(axis, table)
        self.warnings += self._unread.values()
        for resource, figures in self._figures.items():
            self._add_claims(resource, figures)
        if not tables:
            self._refuse("no months were found; loe looks for a row or a column of them, such as M1, Y1 M1 or January")
        elif not self._figures and not self.faults:
            names = join_with_and(self._names, "or")
            self._refuse(f"no figures of {names} were found; name the resource in a heading or in the sheet's name")

    def _read_table(self, axis: int, columns: _Cells) -> None:
        """Read the rows of the months in the column `axis`. Headings may come again wherever the months start again."""
        months = _months(columns[axis])
        last = max(months)
        numeric = {at for at, column in columns.items() if at != axis and _holds_figures(column, months)}
        is_cash_book = any(len(columns[at]) > 2 * len(set(months.values())) + 1 for at in numeric)
        above = defaultdict[int, list[str]](list)
        headings: dict[int, _Heading] = {}
        starts: dict[int, dict[int, Cell]] = {}
        turn = -1
        for row, cells in _turned(columns).items():
            texts = {at: cell.text for at, cell in cells.items() if at != axis and not _is_figure(cell)}
            if row in months:
                if not headings or (above and parse_turn(months[row], turn) <= turn):
                    headings = self._headings(columns, above, headings)
                    turn = -1
                    self._block += 1
                beside = [f"{headings[at].label} {cell.text}" for at, cell in cells.items() if at < axis]
                turn = self._turn(months[row], turn, [*(text for own in above.values() for text in own), *beside])
                above.clear()
                while starts:
                    self._read_start(*starts.popitem(), headings, turn)
            elif not any(_is_figure(cells[at]) for at in numeric if at in cells):
                for at, cell in cells.items():
                    above[at].append(cell.text)
                continue
            elif any(_TOTAL.fullmatch(_key(cell.text)) for cell in cells.values()):
                continue
            elif not headings or axis in cells or not texts:
                if row < last and any(_OPENING.match(self._bare(cell.text)) for cell in cells.values()):
                    starts[row] = cells
                else:
                    self._skip(self._row(row, min(cells)), cells[min(cells)].text, "is beside no month")
                continue
            words = [at for at in texts if at not in numeric and not _ASIDE.fullmatch(_key(headings[at].label))]
            filled = cells.keys() - {axis} - (texts.keys() - numeric)
            for at in sorted(numeric | filled) if filled else ():
                beside = [texts[other] for other in words if other < at or is_cash_book]
                heading = self._described(headings[at], beside)
                if figure := self._figure(cells.get(at), self._row(row, at), turn, heading):
                    self._figures[heading.resource].setdefault(turn, []).append(figure)

    def _read_start(self, row: int, cells: dict[int, Cell], headings: dict[int, _Heading], turn: int) -> None:
        """Keep a starting row's balances: for each resource, the figure under its closing heading, or else its last."""
        words = [cell.text for cell in cells.values() if not _is_figure(cell)]
        figures = (at for at, cell in cells.items() if _is_figure(cell))
        for at in sorted(figures, key=lambda at: bool(_CLOSING.fullmatch(self._bare(headings[at].label)))):
            resource = self._described(headings[at], words).resource
            if figure := self._figure(cells[at], self._row(row, at), turn, _Heading(resource, "Start")):
                self._starts[resource, turn] = figure

    def _headings(
        self, columns: _Cells, above: dict[int, list[str]], earlier: dict[int, _Heading]
    ) -> dict[int, _Heading]:
        """Give each column its nearest text above, and the resource of the last heading to its left that names one.

        The name of a line, such as `Geode mine`, does not change the resource that is in force.
        """
        headings = {}
        for at, column in columns.items():
            label = above[at][-1] if above.get(at) else earlier[at].label if earlier else ""
            is_line = any(map(_is_figure, column.values())) and not _COMMON.fullmatch(self._bare(label))
            for text in above.get(at, [])[:-1] if is_line else [*above.get(at, []), label]:
                self._resource = self._named_in(text) or self._resource
            headings[at] = _Heading(self._resource or self._named_in(label), tidy(label))
        return headings

    def _described(self, heading: _Heading, words: list[str]) -> _Heading:
        """Let the words in a figure's row name its resource and, under a heading such as `Amount`, its line."""
        resource, label = heading
        for text in words:
            if self._named_in(text) and not self._without_resource(text):
                resource = self._named_in(text)
            elif _AMOUNT.fullmatch(self._without_resource(heading.label)) and not self._is_turned:
                label = tidy(text)
        return _Heading(resource, label)

    def _turn(self, month: str, last: int, texts: list[str]) -> int:
        """Read a month in the year that the `texts` name, or else in the one that follows from the month before."""
        if year := _year_in([*texts, month]):
            self._year = year
        elif not self._year:
            self._year = year_of(max(self._now - 1, 0))
            if self._year > 1:
                cause = f"it names no year, so it is read as Y{self._year}"
                message = f"{cause}; put any other in the sheet's name, as in Y1"
                self.warnings.append(self._origin.problem(message, code="year-assumed"))
        turn = parse_turn(month, (self._year - 1) * MONTHS_PER_YEAR)
        if not year and turn < last - MONTHS_PER_YEAR // 2 and self._year < limits.YEAR:
            self._year += 1
            return turn + MONTHS_PER_YEAR
        return turn

    def _figure(self, cell: Cell | None, row: Row, turn: int, heading: _Heading) -> OwnFigure | None:
        """Read a figure. A blank in a line is 0, since it may be the very slip."""
        resource, label = heading
        bare = self._bare(label)
        if not cell and _COMMON.fullmatch(bare):
            return None
        if not resource:
            if cell and not _TOTAL.fullmatch(bare):
                self._skip(row, label, "is under no resource that the power has")
            return None
        texts, problems = read_cells({BALANCE: cell} if cell else {}, row.letters, self._origin, self._mark)
        cells = Cells(Row(texts, row.number, row.file, row.sheet, row.letters, problems=tuple(problems)))
        amount = cells.get(BALANCE, lambda text: parse_number(without_resource(text, resource), self._mark), 0)
        if _CLOSING.fullmatch(bare) and self._closed.setdefault((resource, turn), self._block) != self._block:
            cells.fault(BALANCE, f"{resource} in {show_turn(turn)} is here twice; name each table's year or resource")
        self.faults += cells.problems
        return None if cells.problems else OwnFigure(label, round_up(amount), cells.row)

    def _add_claims(self, resource: str, by_turn: dict[int, list[OwnFigure]]) -> None:
        """Sort each month's figures into balances and lines: by their labels, or else by how the months link up."""
        every = [figure for figures in by_turn.values() for figure in figures]
        links = [(old[-1].amount, new) for old, new in pairwise(by_turn.values()) if old[-1].amount and len(new) > 1]
        labels = {self._bare(figure.label) for figure in every}
        is_carried = _mostly([new[0].amount == held for held, new in links])
        is_summed = _mostly([held + sum(figure.amount for figure in new[:-1]) == new[-1].amount for held, new in links])
        is_named = any(map(_CLOSING.fullmatch, labels))
        opens_unnamed = is_carried and not any(map(_OPENING.fullmatch, labels))
        if not (is_named or is_carried or is_summed or any(figure.amount < 0 for figure in every)):
            self._refuse(f"no balances of {resource} were found; label them Closing, or write what goes out below zero")
            return
        if max(map(len, by_turn.values())) > limits.BUDGET_LINES:
            self._refuse(f"a month has over {limits.BUDGET_LINES} figures of {resource}; add some of them together")
            return
        for turn, figures in by_turn.items():
            claim = Claim(turn, resource)
            for figure in figures:
                bare = self._bare(figure.label)
                if _CLOSING.fullmatch(bare) or (figure is figures[-1] and not is_named and (is_carried or is_summed)):
                    claim.closing = figure
                elif _OPENING.fullmatch(bare) or (figure is figures[0] and opens_unnamed):
                    claim.opening = claim.opening or figure
                elif not _TOTAL.fullmatch(bare):
                    claim.lines.append(figure)
            claim.opening = claim.opening or self._starts.get((resource, turn))
            if claim.closing or (claim.lines and not is_named):
                self.claims.append(claim)

    def _named_in(self, text: str) -> str:
        """Return the resource that the text names, if it names just one."""
        found = [name for name, pattern in self._names.items() if pattern.search(_key(text))]
        return found[0] if len(found) == 1 else ""

    def _without_resource(self, label: str) -> str:
        name = self._named_in(label)
        return self._names[name].sub("", _key(label)).strip() if name else _key(label)

    def _bare(self, label: str) -> str:
        """Reduce a label such as `Ether at the end of the month` to the words that say what its figure is."""
        return " ".join(_FILLER.sub("", self._without_resource(label)).split()) if label else "unlabelled"

    def _row(self, row: int, column: int) -> Row:
        if self._is_turned:
            row, column = column, row
        return Row({}, row, self._origin.file, self._origin.sheet, {BALANCE: address(row, column)})

    def _skip(self, row: Row, text: str, why: str) -> None:
        message = f"not compared: '{quoted(text)}' {why}"
        self._unread.setdefault(message, row.problem("not-compared", message))

    def _refuse(self, message: str) -> None:
        self.faults.append(self._origin.problem(message, code="no-budget"))


def _turned(cells: _Cells) -> _Cells:
    """Return the filled cells with rows and columns changed about."""
    turned = defaultdict[int, dict[int, Cell]](dict)
    for outer, line in sorted(cells.items()):
        for inner in (inner for inner, cell in line.items() if not is_blank(cell)):
            turned[inner][outer] = line[inner]
    return dict(sorted(turned.items()))


def _tables(columns: _Cells) -> Iterator[tuple[int, _Cells]]:
    """Yield each column of months with the columns that go with it: its figures, and any text just before it."""
    enough = min(2, _most_months(columns)[0]) or 1
    axis = 0
    table: _Cells = {}
    texts: _Cells = {}
    for at, column in columns.items():
        texts[at] = column
        if len(_months(column)) >= enough:
            if axis:
                yield axis, table
                table = {}
            axis = at
        if at == axis or any(map(_is_figure, column.values())):
            table |= texts
            texts = {}
    if axis:
        yield axis, table | texts


def _months(column: dict[int, Cell]) -> dict[int, str]:
    """Find a column's months, by row. Bare numbers count under the heading Month or Turn, and none count under Due."""
    months: dict[int, str] = {}
    takes_numbers = False
    for row, cell in column.items():
        if _is_figure(cell) and not takes_numbers:
            continue
        key = _key(cell.text.removesuffix(".0"))
        if _ASIDE.fullmatch(key) and not months:
            return {}
        takes_numbers |= key in ("month", "turn")
        if parsed(parse_turn, key, 0) is not None:
            months[row] = key
    return months


def _most_months(columns: _Cells) -> tuple[int, bool]:
    """Score the best column of months: by how many it has, and then by its having no other figures."""
    found = ((_months(column), column) for column in columns.values())
    scores = (
        (len(set(months.values())), not any(_is_figure(column[row]) for row in column.keys() - months))
        for months, column in found
    )
    return max(scores, default=(0, False))


def _holds_figures(column: dict[int, Cell], months: dict[int, str]) -> bool:
    """Whether a column is not mostly text beside the months. One that is empty there is a line of blanks."""
    rows = range(min(months), max(months) + 1)
    beside = [_is_figure(cell) for row, cell in column.items() if row in rows]
    return 2 * sum(beside) >= len(beside)


def _is_figure(cell: Cell) -> bool:
    return cell.kind != "text" or bool(_FIGURE.fullmatch(cell.text.strip()))


def _year_in(texts: Sequence[str]) -> int:
    """Return the last year that the texts name, or 0."""
    return next((int(found[1]) for text in reversed(texts) if (found := _YEAR.search(_key(text)))), 0)


def _mostly(tests: list[bool]) -> bool:
    return 2 * sum(tests) > len(tests)


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", plain_key(text[: limits.NAME_LENGTH])))
