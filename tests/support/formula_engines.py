"""Three spreadsheet engines that share no code. Each works out a workbook's Orders sheet and its open year afresh."""

import csv
import re

import formualizer
import ironcalc
from openpyxl.utils import coordinate_to_tuple

from tests.support.office import convert, read_only
from tests.support.saved_files import parts, sheet_parts

_EACH_SHEET_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,false,false,false,-1"
"""In UTF-8, with all text in quotes and all numbers unformatted. It takes half as long as saving a workbook."""


class Shown(list):
    """The rows of Orders, by header. `year` has the open year's cells from M1 to its total, by resource and label."""

    def __init__(self, orders, year):
        header, *rows = orders
        super().__init__({name: _plain(value) for name, value in zip(header, row, strict=False)} for row in rows)
        title, note, _, *lines = ([_plain(value) for value in line] or [""] for line in year)
        self.headline, self.note = title[1], note[1]
        self.year = {}
        for (label, *figures), (above, *_) in zip(lines, [[""], *lines], strict=False):
            if label and not above:
                resource = label
            elif label:
                self.year[resource, label] = figures

    def closings(self, resource):
        return self.year[resource, "Closing"][:12]


def shown(path):
    """With the values that are saved in the file."""
    book = read_only(path, data_only=True)
    return Shown(book["Orders"].values, book[_open_year(book.sheetnames)].values)


def by_libreoffice(paths, folder):
    def cells(path, name):
        with (folder / f"{path.stem}-{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))

    convert(paths, _EACH_SHEET_AS_CSV, folder, "-Orders")
    years = (_open_year(sheet_parts(parts(path.read_bytes()))) for path in paths)
    return [Shown(cells(path, "Orders"), cells(path, year)) for path, year in zip(paths, years, strict=True)]


def by_ironcalc(path):
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC", "en")
    model.evaluate()
    names = [each["name"] for each in model.get_worksheets_properties()]
    return _cell_by_cell(path, lambda sheet, row, column: model.get_cell_value(names.index(sheet), row, column))


def by_formualizer(path):
    book = formualizer.load_workbook(str(path))
    book.evaluate_all()
    return _cell_by_cell(path, book.get_value)


def _cell_by_cell(path, value):
    contents = parts(path.read_bytes())
    sheets = sheet_parts(contents)

    def cells(name):
        corner = re.search(rb'<dimension ref="\w+:(\w+)"', contents[sheets[name]])[1]
        rows, columns = (range(1, last + 1) for last in coordinate_to_tuple(corner.decode()))
        return ([value(name, row, column) for column in columns] for row in rows)

    return Shown(cells("Orders"), cells(_open_year(sheets)))


def _open_year(titles):
    return "Next year" if "Next year" in titles else "Year"


def _plain(value):
    if isinstance(value, float):
        return round(value, 8)
    return "" if value is None else value
