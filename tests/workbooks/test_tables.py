import pytest
from openpyxl.styles import Font

from loe.rules import limits
from loe.workbooks.read.spreadsheet import open_spreadsheet
from tests.support.messages import mentions
from tests.support.saved_files import BUDGET, CAST, CLEAN, GIVE, HEADER, POWER, cells, patched, read, table, xlsx

LAYOUTS = {
    "clean": [HEADER, CAST, GIVE],
    "case and spaces": [[" ACTION", "mage\xa0", "Quantity:", "amount "], ["cast ", "\xa0Zoe\u0308", "2"], GIVE],
    "an alias": [["Action", "Caster", "Quantity", "Amount"], CAST, GIVE],
    "titles": [["Orders of Vael"], ["Action"], ["Mage", "Zoë"], [], HEADER, CAST, GIVE],
    "empty rows": [[], HEADER, [], CAST, [" ", "\xa0"], GIVE],
    "empty columns": [[None, row[0], None, *row[1:]] for row in (HEADER, CAST, GIVE)],
    "reordered columns": [row[::-1] for row in (HEADER, CAST, GIVE)],
    "a column of one's own": [[*HEADER, "Plot"], [*CAST, "#REF!"], GIVE, [None] * 4 + ["remember"]],
    "shown columns": [[*HEADER, "Estimate"], [*CAST, "#REF!"], [*GIVE, "=1+1"], [None] * 4 + [7]],
    "a repeated header": [HEADER, CAST, HEADER, GIVE],
    "totals": [HEADER, CAST, GIVE, ["Total", None, 2]],
    "uncalculated totals": [HEADER, CAST, GIVE, [], [None, "TOTAL:", "=SUM(C2:C3)"]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_makes_no_difference(layout):
    assert cells(table(LAYOUTS[layout])) == CLEAN


def test_a_row_knows_where_the_spreadsheet_shows_it():
    found = table([["Title"], [], [None, *HEADER], [], [None, *CAST]])
    assert found.rows[0].where == "Vael.xlsx Orders row 5"
    assert found.rows[0].letters == {"Action": "B", "Mage": "C", "Quantity": "D", "Amount": "E"}
    assert found.columns == set(HEADER)


@pytest.mark.parametrize("rows", [[], [[" "]], [HEADER], [["Action"]], [["Mage", "Quantity"]]])
def test_an_empty_sheet_or_a_header_alone_has_no_rows(rows):
    assert cells(table(rows)) == []


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([CAST, GIVE], "no header row"),
        ([["cast", "Mage"]], "no header row"),
        ([HEADER[1:], CAST[1:]], "no Action column"),
        ([[*HEADER, "mage"], [*CAST, "Orm"]], "two columns are named Mage, at B1 and E1"),
        ([["Action"], *[["cast"]] * (limits.ROWS + 1)], "over 5,000 filled rows"),
        ([HEADER, ["cast"] * (limits.COLUMNS + 1)], "over 200 filled columns"),
    ],
)
def test_a_fault_of_the_whole_sheet_is_named(rows, cause):
    [problem] = table(rows).problems
    assert cause in problem.message
    assert (problem.file, problem.sheet) == ("Vael.xlsx", "Orders")


@pytest.mark.slow
def test_a_sheet_may_have_as_many_rows_as_the_limit():
    assert len(cells(table([["Title"], ["Action"], *[["cast"]] * limits.ROWS]))) == limits.ROWS


@pytest.mark.parametrize("header", ["Quantiy", "Quantity (batches)"])
def test_a_header_that_nearly_matches_is_a_warning_and_not_a_guess(header):
    found = table([["Action", header], ["cast", 2]])
    assert found.rows[0].cells == {"Action": "cast"}
    assert [(w.cell, w.column) for w in found.warnings] == [("B1", "Quantity")]


def test_an_order_sorted_above_the_header_is_a_warning():
    assert [(w.code, w.cell) for w in table([CAST, HEADER, GIVE]).warnings] == [("skipped-row", "A1")]


@pytest.mark.parametrize("row", [["Total War", 9], ["Total", 3, "never"], ["Summons", 3], [None, 9]])
def test_a_row_that_only_resembles_totals_is_read(row):
    assert len(cells(table([["Resource", "Balance", "Expires"], ["Ether", 1], ["PP", 2], row], BUDGET))) == 3


@pytest.mark.parametrize("row", [["Total", 9], ["Total held", 3], [None, 3]])
def test_doubtful_totals_are_skipped_with_a_warning(row):
    found = table([["Resource", "Balance"], ["Ether", 1], ["PP", 2], row], BUDGET)
    assert len(found.rows) == 2
    assert [warning.code for warning in found.warnings] == ["skipped-row"]


def test_a_hidden_row_counts_with_a_warning():
    found = table([HEADER, CAST, GIVE], edit=lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True))
    assert cells(found) == CLEAN
    assert [[(w.code, w.cell) for w in row.warnings] for row in found.rows] == [[], [("hidden-row", "A3")]]


def test_a_cell_merged_down_counts_for_each_filled_row_with_a_warning():
    found = table([HEADER, CAST, ["cast"], [], GIVE], edit=lambda sheet: sheet.merge_cells("B2:B4"))
    assert [row.cells.get("Mage") for row in found.rows] == ["Zoë", "Zoë", None]
    assert [(w.code, w.cell) for w in found.rows[1].warnings] == [("merged-cell", "B3")]


def test_formatting_and_merges_may_run_to_the_last_row():
    data = xlsx([HEADER, CAST, GIVE], edit=lambda sheet: setattr(sheet["XFD1048576"], "font", Font(bold=True)))
    merges = b'</sheetData><mergeCells><mergeCell ref="F1:F1048576"/><mergeCell ref="G:G"/></mergeCells>'
    assert cells(read(patched(data, b"</sheetData>", merges))) == CLEAN


def test_a_sheet_that_understates_its_size_loses_no_rows():
    assert cells(read(patched(xlsx([HEADER, CAST, GIVE]), b'ref="A1:D3"', b'ref="A1"'))) == CLEAN


def test_sheets_are_found_in_any_case_and_spacing():
    book = open_spreadsheet("Vael.xlsx", xlsx([HEADER, CAST], " ORDERS\xa0"))
    assert book.has("Orders")
    assert book.table(BUDGET) is None
    assert book.near_misses(["Orders", "Budget"]) == []


@pytest.mark.parametrize("title", ["Order", "Orders (2)"])
def test_a_sheet_that_nearly_matches_is_a_warning(title):
    [warning] = open_spreadsheet("Vael.xlsx", xlsx([HEADER], title)).near_misses(["Orders", "Budget"])
    assert warning.sheet == title
    assert mentions(warning.cause, "Orders")


def test_two_sheets_with_one_name_are_a_problem():
    [problem] = table([HEADER], edit=lambda sheet: sheet.parent.create_sheet("Orders ")).problems
    assert (problem.code, problem.sheet) == ("unreadable", "Orders")
    assert mentions(problem.cause, "'Orders'", "'Orders '")


@pytest.mark.parametrize(
    ("rows", "at"),
    [
        ([["Name", "Vael"], ["Turn", "Y1 M3"]], "B1"),
        ([["Magic"], [], [None, "turn:", "Y1 M3", "a remark"], [None, " NAME", "Vael"]], "C4"),
        ([["Name", None, "Vael"], ["Turn", None, "Y1 M3"]], "C1"),
    ],
)
def test_a_labelled_sheet_is_one_row_of_whole_addresses(rows, at):
    found = table(rows, POWER)
    assert cells(found) == [{"Name": "Vael", "Turn": "Y1 M3"}]
    assert (found.rows[0].number, found.rows[0].letters["Name"]) == (1, at)


@pytest.mark.parametrize("rows", [[], [["Name", None, "What the power is called."], ["Turn", None, "A date."]]])
def test_a_labelled_sheet_with_no_values_is_one_empty_row(rows):
    assert cells(table(rows, POWER)) == [{}]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["Name", "Vael"], ["name", "Orm"]], "two labels are named Name"),
        ([["Turn", "Y1 M3"]], "no Name label"),
        ([["Vael"]], "no labels"),
        ([["Name", "Turn"], ["Vael", "Y1 M3"]], "labels run across"),
    ],
)
def test_a_fault_of_a_labelled_sheet_is_named(rows, cause):
    [problem] = table(rows, POWER).problems
    assert cause in problem.message
