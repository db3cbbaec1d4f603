"""Signs on one mage's or unit's own line that it may be gone: a dagger, a word in its name, a name struck out."""

import re
from collections.abc import Iterator, Set

from msgspec.structs import replace

from loe.rules.problems import Problem
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.formats.unread import UNREAD, quoted
from loe.workbooks.layout import MAGES, UNITS
from loe.workbooks.reading.homegrown.blocks import Strips
from loe.workbooks.reading.homegrown.findings import PowerFindings
from loe.workbooks.reading.homegrown.senses import what_it_says
from loe.workbooks.reading.homegrown.symbols import without_symbols
from loe.workbooks.reading.homegrown.vocabulary import HeaderVocabulary

_OF_DEATH = re.compile("[†✝✞☠💀⚰🪦❌]")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]")


def death_marks(rows: Strips) -> dict[int, str]:
    """By row. They are looked for before the rows are read, which drops emoji."""
    found = ((number, _OF_DEATH.search(piece.cell.text)) for number, row in rows.items() for piece in row.values())
    return {number: mark[0] for number, mark in found if mark}


def point_out_marks(findings: PowerFindings, marks: dict[int, str], vocabulary: HeaderVocabulary) -> None:
    """Those that are in no name."""
    for thing in findings.things:
        first = thing.pieces[0]
        mark = marks.get(first.spot[0])
        if mark and thing.sheet in (MAGES.name, UNITS.name) and not thing.values("Status", vocabulary):
            name = (thing.values("Name", vocabulary) or [without_symbols(first.text)])[0]
            if mark not in name:
                message = _message(mark, name, thing.sheet)
                findings.warnings.append(first.origin.problem(message, first.address, name, UNREAD))


def signs_in_names(book: Spreadsheet, vocabulary: HeaderVocabulary) -> Iterator[Problem]:
    """As in `Sella †` and `Sella (dead)`."""
    for sheet in (MAGES, UNITS):
        table = book.table(sheet) if book.has(sheet.name) else None
        for row in table.rows if table else ():
            name = row.cells.get("Name", "")
            remarks = [remark for remark in _BRACKETED.findall(name) if what_it_says(remark, vocabulary)]
            if (signs := remarks + _OF_DEATH.findall(name)) and "Status" not in row.cells:
                located = row.locate(Problem(UNREAD, _message(signs[0], name, sheet.name), "Name"))
                yield replace(located, column=name)


def _message(sign: str, name: str, sheet: str) -> str:
    way_out = "give the Status dead or captive" if sheet == MAGES.name else "delete it"
    return f"'{sign}' is not understood, so '{quoted(name)}' is taken to be in play; if not, {way_out}"


def refuse_struck_names(findings: PowerFindings, partly_struck: Set[str], vocabulary: HeaderVocabulary) -> None:
    """Without her name, a mage would be named for her rank and imported."""
    for thing in findings.things:
        first = thing.pieces[0]
        if thing.sheet == MAGES.name and first.address in partly_struck and not thing.values("Name", vocabulary):
            message = "this mage's name may be what is struck through; strike out the whole line, or type it plainly"
            findings.problems.append(first.problem(message))
