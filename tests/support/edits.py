"""Opening and editing loe's workbooks in openpyxl, which would spend two thirds of its time on the hidden Workings.

That sheet is set aside while the workbook is open, and is put back as it was, as Excel would leave it.
"""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import openpyxl

from loe.rules.sheet_names import WORKINGS
from scripts.forms import type_rows
from tests.support.saved_files import parts, sheet_parts

_BLANK_SHEET = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"/>'


def load(file, **options):
    """The workbook in those bytes or at that path. Its Workings look blank, so only `dump` may save it."""
    contents = parts(file if isinstance(file, bytes) else Path(file).read_bytes())
    name = _workings_in(contents)
    book = openpyxl.load_workbook(BytesIO(_packed(contents, name, _BLANK_SHEET)), **options)
    book.workings, book.save = contents.get(name), None
    return book


def dump(book):
    """The bytes of a workbook that `load` gave."""
    openpyxl.Workbook.save(book, output := BytesIO())
    contents = parts(output.getvalue())
    return _packed(contents, _workings_in(contents), book.workings) if book.workings else output.getvalue()


def changed(file, change):
    change(book := load(file))
    return dump(book)


def filled(file, **sheets):
    """Like `scripts.forms.filled`, which has openpyxl rewrite the Workings too."""
    return changed(file, lambda book: type_rows(book, **sheets))


def _workings_in(contents):
    """The name of their part, unless another program has made it depend on the workbook's strings and styles."""
    name = sheet_parts(contents).get(WORKINGS)
    return name if name and b' t="s"' not in contents[name] and b' s="' not in contents[name] else None


def _packed(contents, name, replacement):
    with ZipFile(data := BytesIO(), "w") as archive:
        for each, content in contents.items():
            archive.writestr(each, replacement if each == name else content)
    return data.getvalue()
