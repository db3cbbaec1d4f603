"""Changes to some cells of an xlsx file. Every other sheet of it is kept to the byte.

openpyxl would drop charts and the value of every formula, and ElementTree renames the prefixes that Excel refers to.
"""

import re
from collections.abc import Collection, Iterable
from xml.dom.minidom import Element, parseString

from loe.formats.archive import rewritten
from loe.formats.grid import address, column_number
from loe.formats.xlsx import Xlsx, escape_text
from loe.rules.problems import Unreadable

_CHAIN_ENTRY = re.compile(rb"<(?:Override|Relationship) [^<>]*calcChain[^<>]*/>")
"""Excel's list of the cells with formulas is left out. It makes a new one, but calls a wrong one damage."""
_CALCULATED_BY = re.compile(rb'(<(?:\w+:)?calcPr [^<>]*?calcId=")\d+')
_SAVED_VALUE = re.compile(rb"(</f>|<f [^<>]*/>)<v>[^<]*</v>")


class SheetPatch:
    """Changes to the cells of one sheet. Rows and columns count from 1."""

    def __init__(self, source: Xlsx, title: str) -> None:
        self._source = source
        self._part = source.sheet_parts[title]
        self._document = parseString(source.archive.read(self._part))
        [self._data] = self._document.getElementsByTagNameNS("*", "sheetData")
        self._rows = {int(row.getAttribute("r")): row for row in _children(self._data, "row")}

    def write(self, row: int, column: int, text: str) -> None:
        """Set a cell's text, keeping its look."""
        cell = self._new("c")
        if old := self._cells(row).get(column):
            if any(formula.hasAttribute("ref") for formula in _children(old, "f")):
                raise Unreadable(
                    f"the formula in {address(row, column)} fills other cells too, so it cannot be replaced here; "
                    "make this change in your spreadsheet"
                )
            if old.hasAttribute("s"):
                cell.setAttribute("s", old.getAttribute("s"))
        if text:
            cell.setAttribute("t", "inlineStr")
            words = cell.appendChild(self._new("is")).appendChild(self._new("t"))
            words.appendChild(self._document.createTextNode(escape_text(text)))
        self.put(row, column, cell)

    def take_values(self, row: int, columns: Collection[int]) -> dict[int, Element]:
        """Take out the row's filled cells in these columns, to be `put` elsewhere. Formulas stay."""
        cells = {column: cell for column, cell in self._cells(row).items() if column in columns}
        values = {column: cell for column, cell in cells.items() if cell.hasChildNodes() and not _children(cell, "f")}
        for column in values:
            self.write(row, column, "")
        return values

    def put(self, row: int, column: int, cell: Element) -> None:
        """Set a cell to one that `take_values` gave."""
        if row not in self._rows:
            line = self._new("row")
            line.setAttribute("r", str(row))
            self._data.insertBefore(line, _following(self._rows, row))
            self._rows[row] = line
        line = self._rows[row]
        if line.hasAttribute("spans"):
            line.removeAttribute("spans")
        cells = self._cells(row)
        cell.setAttribute("r", address(row, column))
        if column in cells:
            line.replaceChild(cell, cells[column])
        else:
            line.insertBefore(cell, _following(cells, column))

    def outdate(self, columns: Collection[int]) -> None:
        """Drop the saved values of the formulas in these columns, so that they are worked out when it is opened."""
        cells = (cell for row in self._rows for column, cell in self._cells(row).items() if column in columns)
        for cell in cells:
            for value in _children(cell, "v") if _children(cell, "f") else ():
                cell.removeChild(value)

    def save(self, outdated_sheets: Iterable[str] = ()) -> bytes:
        """Return the changed file. Excel works out every formula again if it finds that an older Excel did so last."""
        source = self._source
        read = source.archive.read
        outdated = (source.sheet_parts[title] for title in outdated_sheets)
        listings = (part for part in source.archive.namelist() if part.lower().endswith((".rels", "_types].xml")))
        changes: dict[str, bytes | None] = {part: _SAVED_VALUE.sub(rb"\1", read(part)) for part in outdated}
        changes |= {part: _CHAIN_ENTRY.sub(b"", read(part)) for part in listings}
        changes[source.parts.get("calcChain", "xl/calcChain.xml")] = None
        changes[source.main] = _CALCULATED_BY.sub(rb"\g<1>0", read(source.main))
        changes[self._part] = self._document.toxml(encoding="UTF-8")
        return rewritten(source.archive, changes)

    def _cells(self, row: int) -> dict[int, Element]:
        cells = _children(self._rows[row], "c") if row in self._rows else []
        return {column_number(cell.getAttribute("r").rstrip("0123456789")): cell for cell in cells}

    def _new(self, name: str) -> Element:
        tag = f"{self._data.prefix}:{name}" if self._data.prefix else name
        return self._document.createElementNS(self._data.namespaceURI, tag)


def _children(parent: Element, name: str) -> list[Element]:
    return [child for child in parent.childNodes if isinstance(child, Element) and child.localName == name]


def _following(elements: dict[int, Element], number: int) -> Element | None:
    later = [other for other in elements if other > number]
    return elements[min(later)] if later else None
