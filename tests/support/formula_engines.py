"""Three spreadsheet engines that share no code. Each works out an Orders sheet afresh."""

import formualizer
import ironcalc

from tests.support.office import convert, read_only


def shown(path):
    """The rows of the Orders sheet, with the values that are saved in the file."""
    return _by_header(read_only(path, data_only=True)["Orders"].values)


def by_libreoffice(paths, folder):
    return [shown(path) for path in convert(paths, "xlsx", folder)]


def by_ironcalc(path):
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC", "en")
    model.evaluate()
    sheet = [each["name"] for each in model.get_worksheets_properties()].index("Orders")
    return _cell_by_cell(path, lambda row, column: model.get_cell_value(sheet, row, column))


def by_formualizer(path):
    book = formualizer.load_workbook(str(path))
    book.evaluate_all()
    return _cell_by_cell(path, lambda row, column: book.get_value("Orders", row, column))


def _cell_by_cell(path, value):
    sheet = read_only(path)["Orders"]
    columns = range(1, sheet.max_column + 1)
    return _by_header([value(row, column) for column in columns] for row in range(1, sheet.max_row + 1))


def _by_header(lines):
    header, *rows = lines
    return [{name: _plain(value) for name, value in zip(header, row, strict=False)} for row in rows]


def _plain(value):
    if isinstance(value, float):
        return round(value, 8)
    return "" if value is None else value
