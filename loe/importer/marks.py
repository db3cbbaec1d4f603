"""Signs beside a name, such as a dagger, which may mean that a mage or a unit is not in play."""

import re
from collections.abc import Iterator, Set

from msgspec.structs import replace

from loe.importer.findings import PowerFindings
from loe.importer.outline import heading_meaning
from loe.importer.tables import Strips
from loe.importer.vocabulary import HeaderVocabulary, without_symbols
from loe.rules.problems import Problem
from loe.workbooks.layout import MAGES, UNITS
from loe.workbooks.read.cells import UNREAD, quoted
from loe.workbooks.read.spreadsheet import Spreadsheet

_OF_DEATH = re.compile("[†✝✞☠💀⚰🪦❌]")
_REMARK = re.compile(r"[(\[]([^()\[\]]+)[)\]]")


def death_marks(rows: Strips) -> dict[int, str]:
    """Return the signs of death by row. They are sought before the rows are read, which drops emoji."""
    found = ((number, _OF_DEATH.search(source.cell.text)) for number, row in rows.items() for source in row.values())
    return {number: mark[0] for number, mark in found if mark}


def point_out_marks(findings: PowerFindings, marks: dict[int, str]) -> None:
    """Warn of each sign that stands beside a mage or a unit, and is no part of its name."""
    for record in findings.records:
        first = record.sources[0]
        mark = marks.get(first.position[0])
        if mark and record.sheet in (MAGES.name, UNITS.name) and not findings.values(record, "Status"):
            name = (findings.values(record, "Name") or [without_symbols(first.text)])[0]
            if mark not in name:
                findings.warnings.append(first.problem(_mark_message(mark, name, record.sheet), UNREAD, name))


def _mark_message(sign: str, name: str, sheet: str) -> str:
    way_out = "give the Status dead or captive" if sheet == MAGES.name else "delete it"
    return f"'{sign}' is not understood, so '{quoted(name)}' is taken to be in play; if not, {way_out}"


def signs_in_names(book: Spreadsheet, vocabulary: HeaderVocabulary) -> Iterator[Problem]:
    """Warn of each name that holds such a sign, as `Sella †` and `Sella (dead)` do."""
    for sheet in (MAGES, UNITS):
        for row in book.named_table(sheet).rows:
            name = row.cells.get("Name", "")
            remarks = [remark for remark in _REMARK.findall(name) if heading_meaning(remark, vocabulary)]
            if (signs := remarks + _OF_DEATH.findall(name)) and "Status" not in row.cells:
                located = row.locate(Problem(UNREAD, _mark_message(signs[0], name, sheet.name), "Name"))
                yield replace(located, column=name)


def refuse_struck_names(findings: PowerFindings, partly_struck: Set[str]) -> None:
    """Refuse a mage whose name is struck out, who would otherwise be named for her rank and imported."""
    for record in findings.records:
        first = record.sources[0]
        if record.sheet == MAGES.name and first.address in partly_struck and not findings.values(record, "Name"):
            message = "this mage's name may be what is struck through; strike out the whole line, or type it plainly"
            findings.problems.append(first.problem(message))
