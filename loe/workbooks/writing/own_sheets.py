"""A player's own sheets, given back."""

from xlsxwriter.worksheet import Worksheet

from loe.reports.own_work import OwnSheet, OwnWork
from loe.workbooks.writing.builder import Tab, WorkbookBuilder
from loe.workbooks.writing.own_cells import CellWriter, Gone


def write_own_sheets(builder: WorkbookBuilder, work: OwnWork, writer: CellWriter) -> None:
    """A sheet that their formulas refer to, and that is left out this month, is added empty and hidden."""
    for own in work.sheets:
        _write_sheet(builder.add(own.name, Tab.OWN), own, writer)
    for name, parts in work.names.items():
        try:
            builder.book.define_name(name, writer.spell(parts, home=""))
        except Gone:
            builder.book.define_name(name, "=#REF!")
    present = {name.casefold() for name in builder.names}
    for name in sorted(writer.cited):
        if name.casefold() not in present:
            builder.add_table(name, None)


def _write_sheet(sheet: Worksheet, own: OwnSheet, writer: CellWriter) -> None:
    if own.hidden:
        sheet.hide()
    if any(own.frozen):
        sheet.freeze_panes(*own.frozen)
    for column, band in own.columns.items():
        writer.set_column(sheet, column, band, own.looks[band.look])
    for row, band in own.rows.items():
        sheet.set_row(row - 1, band.size or None, options={"hidden": band.hidden})
    looks = {(cell.row, cell.column): own.looks[cell.look] for cell in own.cells}
    for top, left, bottom, right in own.merges:
        sheet.merge_range(top - 1, left - 1, bottom - 1, right - 1, "", writer.format(looks.get((top, left), {})))
    for cell in own.cells:
        writer.write(sheet, cell, own.looks[cell.look])
