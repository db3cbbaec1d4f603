"""A player's own names for sheets, columns and labels, as `--map "Theirs=Ours"` gives them."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TypeAlias

from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Unreadable, refuse_if
from loe.rules.text import join_with_and, name_key, tidy, unknown
from loe.workbooks.layout import POWER_SHEETS, Sheet
from loe.workbooks.read.cells import UNREAD, quoted, subject
from loe.workbooks.read.headings import Headings, heading_key, proper_sheet_name
from loe.workbooks.read.spreadsheet import Spreadsheet

Maps: TypeAlias = Iterable[str] | Mapping[str, str]
"""Each as `Theirs=Ours`, or a dict from theirs to ours. With nothing for ours, theirs is ignored."""

_CODE = "bad-map"
_STATUSES = ("captive", "dead")
"""A heading over mages may be mapped to one of these, as a column of theirs may be to a school."""


def parse_maps(maps: Maps, schools: Iterable[str] | None = None) -> dict[str, str]:
    """Return a dict from their names to ours, or refuse with every fault. `schools` are the campaign's."""
    words = {*map(name_key, HouseRules().categories if schools is None else schools), *_STATUSES}
    if isinstance(maps, Mapping):
        texts = [f"{theirs}={ours}" for theirs, ours in maps.items()]
    else:
        texts = [maps] if isinstance(maps, str) else list(maps)
    mapping = {}
    meanings: dict[str, str] = {}
    problems = []
    for text in texts:
        try:
            theirs, ours = _parse(text, words)
            earlier = meanings.setdefault(heading_key(theirs), ours)
            if heading_key(earlier) != heading_key(ours):
                raise Unreadable(f'{theirs} is mapped twice; keep one, or give each its sheet, as in "Units!{theirs}"')
            mapping[theirs] = ours
        except Unreadable as error:
            problems.append(Problem(_CODE, f'the mapping "{quoted(text)}": {error}'))
    refuse_if(problems)
    return mapping


def _parse(text: str, words: Set[str]) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    theirs = tidy(left)
    ours = tidy(right)
    if not equals or not heading_key(theirs):
        raise Unreadable('write it as "Their header=Our column", or as "Their header=" to ignore that column')
    if len(theirs) > limits.NAME_LENGTH:
        raise Unreadable(f"a name has at most {limits.NAME_LENGTH} characters; shorten it in the file")
    sheet, header = _split(theirs)
    if sheet:
        theirs = f"{sheet.name}!{header}"
    if ours and (sheet or name_key(ours) not in words):
        _check_ours(ours, sheet)
    return theirs, ours


def _split(theirs: str) -> tuple[Sheet | None, str]:
    """Return the sheet and the header of `Units!Lvl`. The sheet is None if it names none."""
    title, _, header = theirs.partition("!")
    sheet = next((sheet for sheet in POWER_SHEETS if sheet.name == proper_sheet_name(title)), None)
    return (sheet, header.strip()) if sheet and header.strip() else (None, theirs)


def _check_ours(ours: str, only: Sheet | None) -> None:
    sheets = [only] if only else POWER_SHEETS
    readings = [[column for column in Headings(sheet).candidates(ours) if not column.shown] for sheet in sheets]
    if any(len(columns) == 1 for columns in readings) or (proper_sheet_name(ours) and not only):
        return
    if doubtful := next(filter(None, readings), None):
        either = join_with_and((column.name for column in doubtful), "or")
        raise Unreadable(f"{ours} could be {either}; name one of them")
    columns = [column for sheet in sheets for column in sheet.columns if not column.shown]
    names = [column.name for column in columns] + [alias for column in columns for alias in column.aliases]
    if only:
        raise Unreadable(unknown(f"{only.name} column", ours, names))
    raise Unreadable(unknown("column or sheet", ours, [*(sheet.name for sheet in sheets), *names]))


def uses(book: Spreadsheet, theirs: str) -> bool:
    """Whether the file has a tab or a cell with the name that is mapped."""
    return book.mentions(_split(theirs)[1])


def unused_maps(mapping: Mapping[str, str], books: Sequence[Spreadsheet]) -> list[Problem]:
    """Return a problem for each mapped name that no file has: it is a slip, and what was meant would go unread."""
    absent = {theirs: ours for theirs, ours in mapping.items() if not any(uses(book, theirs) for book in books)}
    message = "the mapping \"{0}={1}\": no file given has a header or sheet '{0}'; check its spelling"
    return [Problem(_CODE, message.format(theirs, ours)) for theirs, ours in absent.items()]


def without_repeats(warnings: Iterable[Problem], power: Power) -> list[Problem]:
    """Return the warnings without each `unread` that the power has been given before."""
    told = set(power.told_unread)
    return [warning for warning in warnings if warning.code != UNREAD or subject(warning) not in told]
