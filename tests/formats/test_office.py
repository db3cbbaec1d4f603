import datetime

import pytest

from loe.workbooks.read.spreadsheet import open_spreadsheet, read_bytes
from tests.support.messages import mentions
from tests.support.office import convert
from tests.support.saved_files import CAST, CLEAN, GIVE, HEADER, ORDERS, cells, ods, ods_cell, ods_row, read, written

CHUNK = '{"a":  "<b> & _x0041_"} ' * 1300


def fill(book, sheet):
    sheet.write_row("A2", CAST)
    sheet.write_row("A3", GIVE)
    sheet.set_row(2, options={"hidden": True})
    sheet.write_column("A4", ["cast"] * 7)
    sheet.write_formula("C4", "=2*3", None, 99)
    sheet.write_formula("D4", '=""', None, 99)
    sheet.write_formula("C5", "=1-1", None, 99)
    sheet.write_formula("C6", "=1/0", None, 99)
    sheet.write_datetime("C7", datetime.date(2026, 1, 2), book.add_format({"num_format": "d-mmm"}))
    sheet.write_number("C8", 0.5, book.add_format({"num_format": "# ?/?"}))
    sheet.write_boolean("D8", True)
    sheet.merge_range("B9:B10", "Old  Zoë", book.add_format())
    sheet.write_comment("A9", "not an order")
    sheet.set_column("A:D", 20, book.add_format({"bg_color": "yellow"}))
    state = book.add_worksheet("State & more")
    state.write_string("A1", CHUNK)
    state.hide()


@pytest.fixture(scope="module", params=["xlsx", "ods"])
def book(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    (original := folder / "Vael.xlsx").write_bytes(written(fill))
    [saved] = convert([original], request.param, folder / "saved")
    return open_spreadsheet(saved.name, read_bytes(saved))


@pytest.mark.slow
def test_a_file_saved_by_libreoffice_has_its_recalculated_values(book):
    assert [row.cells for row in book.table(ORDERS).rows] == [
        *CLEAN,
        {"Action": "cast", "Quantity": "6"},
        {"Action": "cast", "Quantity": "0"},
        {"Action": "cast"},
        {"Action": "cast"},
        {"Action": "cast", "Quantity": "0.5", "Amount": "yes"},
        *[{"Action": "cast", "Mage": "Old Zoë"}] * 2,
    ]


@pytest.mark.slow
def test_errors_dates_hidden_rows_and_merges_survive_libreoffice(book):
    rows = book.table(ORDERS).rows
    error, date = (problem for row in rows for problem in row.problems)
    assert (error.cell, date.cell) == ("C6", "C7")
    assert "#DIV/0!" in error.message
    assert "2026-01-02" in date.message
    assert [(w.code, w.cell) for row in rows for w in row.warnings] == [("hidden-row", "A3"), ("merged-cell", "B10")]


@pytest.mark.slow
def test_a_hidden_sheet_survives_libreoffice_to_the_letter(book):
    assert book.texts("State & more") == [[CHUNK]]


def test_ods_repeats_are_expanded_only_where_they_hold_something():
    nothing = ods_row(ods_cell(repeats=16_384), repeats=500_000)
    twice = ods_row(ods_cell("cast"), ods_cell("2", repeats=2), ods_cell(repeats=16_000), repeats=2)
    found = read(ods(nothing + twice + nothing), name="Vael.ods")
    assert cells(found) == [dict(zip(HEADER, ["cast", "2", "2"], strict=False))] * 2
    assert [row.number for row in found.rows] == [500_002, 500_003]


@pytest.mark.parametrize(
    ("row", "cause"),
    [(ods_row(ods_cell("cast"), repeats=10**9), "filled rows"), (ods_row(ods_cell("x", 10**9)), "filled columns")],
    ids=["rows", "columns"],
)
def test_an_ods_repeat_past_the_limits_is_refused(row, cause):
    assert cause in read(ods(row), name="Vael.ods").problems[0].message


def test_an_ods_formula_with_no_saved_value_is_a_problem():
    data = ods(ods_row(ods_cell("cast"), '<table:table-cell table:formula="of:=2*3"/>'))
    problem = read(data, name="Vael.ods").rows[0].problems[0]
    assert (problem.code, problem.cell) == ("unreadable", "B2")
    assert mentions(problem.cause, "formula")
