"""The rows that loe writes itself."""

from decimal import Decimal
from io import BytesIO

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from loe.formats.grid import Formula
from loe.workbooks.write.builder import Tab, WorkbookBuilder


def written(fill):
    builder = WorkbookBuilder("Test")
    fill(builder.add_bulk("Rows", Tab.REPORT), builder.style)
    return openpyxl.load_workbook(BytesIO(builder.close()))["Rows"]


@pytest.mark.parametrize(
    "text", ["=1+1", "007", "<r>a & b</r>", "{0} {x}", " two\nlines ", "bell\a", "_x0041_", "#", "Zoë 🔥", '"]]>']
)
def test_text_stays_text(text):
    cell = written(lambda rows, style: rows.append([text]))["A1"]
    assert (cell.data_type, unescape(cell.value)) == ("s", text)


def test_each_cell_has_its_figure_and_its_format():
    def fill(rows, style):
        rows.append(["", Decimal("-0.0001"), 10**14], [style.format(italic=True), None, style.format(bold=True)], 30)

    sheet = written(fill)
    assert [(cell.value, cell.font.i, cell.font.b) for cell in sheet[1]] == [
        (None, True, False),
        (-0.0001, False, False),
        (10**14, False, True),
    ]
    assert sheet.row_dimensions[1].height == 30


def test_formulas_are_filled_down_and_rows_follow_them():
    def fill(rows, style):
        rows.append([1])
        rows.fill_down(['IF(A1<A$1,"#&",A1+1)'], rows=2)
        rows.append(["end"])

    assert [cell.value for cell in written(fill)["A"]] == [1, '=IF(A1<A$1,"#&",A1+1)', '=IF(A2<A$1,"#&",A2+1)', "end"]


def test_a_formula_keeps_its_saved_value_and_cells_can_be_merged_or_hidden():
    builder = WorkbookBuilder("Test")
    rows = builder.add_bulk("Rows", Tab.REPORT)
    rows.append([Formula("1+1", 2.0), Formula('"<"&"{"', "<{"), ""])
    rows.merge_last(1, 2)
    rows.append(["unseen"], hidden=True)
    sheet = openpyxl.load_workbook(BytesIO(builder.close()), data_only=True)["Rows"]
    assert (sheet["A1"].value, sheet["B1"].value) == (2, "<{")
    assert [str(cells) for cells in sheet.merged_cells] == ["B1:C1"]
    assert sheet.row_dimensions[2].hidden
