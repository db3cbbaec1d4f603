"""Small sheets, and the files that people would save them as."""

import io
import re
import zipfile

import openpyxl
import xlsxwriter

from loe.workbooks.layout import Column, Sheet
from loe.workbooks.read.spreadsheet import open_spreadsheet

ORDERS = Sheet(
    "Orders",
    "",
    (
        Column("Action", "", required=True, choices=("cast", "give")),
        Column("Mage", "", aliases=("Caster",)),
        Column("Quantity", ""),
        Column("Amount", ""),
        Column("Note", ""),
        Column("Estimate", "", shown=True),
    ),
)
BUDGET = Sheet("Budget", "", (Column("Resource", "", required=True), Column("Balance", ""), Column("Expires", "")))
POWER = Sheet(
    "Power",
    "",
    (Column("Name", "What the power is called.", required=True), Column("Turn", ""), Column("Magic", "")),
    labelled=True,
)

HEADER = ["Action", "Mage", "Quantity", "Amount"]
CAST, GIVE = ["cast", "Zoë", 2, None], ["give", None, None, "5 Ether, 2 Geodes"]
CLEAN = [{"Action": "cast", "Mage": "Zoë", "Quantity": "2"}, {"Action": "give", "Amount": "5 Ether, 2 Geodes"}]


def xlsx(rows, title="Orders", edit=None):
    """As openpyxl saves it: formulas have no value."""
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    if edit:
        edit(book.active)
    book.save(data := io.BytesIO())
    return data.getvalue()


def written(fill):
    """An Orders sheet with a header, as XlsxWriter saves it: formulas have the value that they are given."""
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Orders")
        sheet.write_row(0, 0, HEADER)
        fill(book, sheet)
    return data.getvalue()


def ods(rows_xml, manifest=""):
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
        f'<table:table table:name="Orders">{ods_row(*map(ods_cell, HEADER))}{rows_xml}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": f"<m>{manifest}</m>", "content.xml": content})


def ods_row(*cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cells)}</table:table-row>'


def ods_cell(text="", repeats=1):
    content = f"<text:p>{text}</text:p>" if text else ""
    return f'<table:table-cell table:number-columns-repeated="{repeats}">{content}</table:table-cell>'


def zipped(contents):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return data.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def sheet_parts(contents):
    """The name of each sheet's part, by its title. Programs number them in the order of the tabs."""
    titles = re.findall(r'<sheet [^>]*?name="([^"]*)"', contents["xl/workbook.xml"].decode())
    return {title: f"xl/worksheets/sheet{number}.xml" for number, title in enumerate(titles, 1)}


def patched(data, old, new, part="xl/worksheets/sheet1.xml"):
    contents = parts(data)
    assert old in contents[part]
    return zipped(contents | {part: contents[part].replace(old, new)})


def read(data, sheet=ORDERS, name="Vael.xlsx"):
    return open_spreadsheet(name, data).table(sheet)


def table(rows, sheet=ORDERS, edit=None):
    return read(xlsx(rows, sheet.name, edit), sheet)


def csv(text, encoding="utf-8"):
    return read(text.encode(encoding), name="Vael.csv")


def cells(found):
    """The rows' cells, of a table that has nothing to complain of but cells that it leaves unread."""
    assert not found.problems
    assert [warning for warning in found.warnings if warning.code != "unread"] == []
    assert not any(row.problems for row in found.rows)
    return [row.cells for row in found.rows]
