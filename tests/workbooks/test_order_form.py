"""The Orders sheet of a real workbook: what it offers, what it asks of a spreadsheet, and what it survives."""

import re
import zipfile
from io import BytesIO

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook
from openpyxl.formula import Tokenizer

from loe.engine.orders.actions import ACTIONS
from loe.workbooks.layout import ORDERS
from loe.workbooks.read.spreadsheet import open_spreadsheet
from loe.workbooks.write import template
from scripts.forms import workbook
from tests.support.formula_engines import by_formualizer, shown
from tests.support.order_forms import changed_by_recalculation, situation_at, vael, write
from tests.support.written_workbooks import BLAST, Game, opened, spend

pytestmark = pytest.mark.slow

EVERYWHERE = {"AND", "CHOOSE", "IF", "IFERROR", "ISERROR", "ISNUMBER", "ISTEXT", "NA", "OR", "ROW"}
EVERYWHERE |= {"INT", "MAX", "MIN", "MOD", "ROUND", "ROUNDUP"}
EVERYWHERE |= {"FIND", "LEFT", "LEN", "LOWER", "MID", "REPT", "SUBSTITUTE", "TRIM"}
TAKE_A_RANGE = {"COUNTA", "COUNTIF", "COUNTIFS", "INDEX", "MATCH", "MAX", "MIN", "ROWS", "SUM", "SUMIF", "SUMIFS"}
"""With these, all in Excel since 2007, in LibreOffice and in Google Sheets."""


@pytest.fixture(scope="module")
def data():
    """M2 opens with 41 Ether: 10 + 41 − 2 − 9 after M1, and 1 of income. Its standing orders cost 3, 5 and 1."""
    standing = (BLAST | {"Repeat": "monthly"}, spend("5 Ether", Repeat="monthly"), spend("1 Geode", Month="M9"))
    standing += (BLAST | {"Mage": "Isolde", "Month": "M9"}, spend("1 Ether", Repeat="monthly"))
    stored = {"Action": "prepare", "Mage": "Ysolde", "Magic": "Destruction 1", "Name": "Ember"}
    return Game().run(*standing, stored).workbook()


@pytest.fixture(scope="module")
def book(data):
    return opened(data, values=False)


@pytest.fixture(scope="module")
def formulas(book):
    """Those of the last estimated row, where they are longest, with all on the Year sheet and the colouring rules."""
    cells = [*book["Orders"][26], *book["Workings"][26], *(cell for row in book["Year"] for cell in row)]
    rules = [f"={rule.formula[0]}" for block in book["Orders"].conditional_formatting for rule in block.rules]
    return [cell.value for cell in cells if cell.data_type == "f"] + rules


def operands(formula):
    """Each with the functions that enclose it, innermost first."""
    calls = []
    for token in Tokenizer(formula).items:
        if token.subtype == "OPEN":
            calls.insert(0, token.value[:-1])
        elif token.subtype == "CLOSE":
            calls.pop(0)
        elif token.type == "OPERAND":
            yield token, tuple(calls)


def test_only_functions_that_every_spreadsheet_has_are_used_and_no_macros(data, formulas):
    used = {name for formula in formulas for name in re.findall(r"([\w.]+)\(", re.sub('"[^"]*"', "", formula))}
    assert {"MATCH", "SUM"} <= used <= EVERYWHERE | TAKE_A_RANGE
    assert not [name for name in zipfile.ZipFile(BytesIO(data)).namelist() if name.endswith(".bin")]


def test_formulas_keep_within_excel_s_limits(formulas):
    for formula in formulas:
        assert len(formula) <= 8192
        for token, calls in operands(formula):
            assert sum(map(bool, calls)) <= 64
            assert token.subtype != "TEXT" or len(token.value) <= 255


def test_no_formula_works_on_an_array(formulas):
    for formula in formulas:
        for token, calls in operands(formula):
            assert token.subtype != "RANGE" or ":" not in token.value or calls[0] in TAKE_A_RANGE, formula


def test_lists_and_tips_keep_within_excel_s_limits(book):
    for each in (book, opened(template()), opened(Game().briefing())):
        for rule in (rule for sheet in each for rule in sheet.data_validations.dataValidation):
            assert max(len(rule.formula1 or ""), len(rule.prompt or "")) <= 255
            assert len(rule.promptTitle or "") <= 32


def test_dropdowns_offer_the_actions_and_the_power_s_own_mages_units_and_castings(book):
    sheet, offered = book["Orders"], {}
    for rule in sheet.data_validations.dataValidation:
        [cells] = rule.sqref.ranges
        source, _, area = rule.formula1.partition("!")
        choices = [cell.value for [cell] in book[source][area]] if area else source.strip('"').split(",")
        offered[sheet.cell(1, cells.min_col).value] = choices
    assert offered["Action"] == list(ACTIONS)
    assert [offered[column] for column in ("Mage", "Unit", "Name")] == [["Ysolde"], ["Pikemen"], ["Ember"]]


def test_every_header_has_its_help(book):
    notes = {cell.value: cell.comment.text for cell in book["Orders"][1]}
    assert all(notes[column.name].startswith(column.help) for column in ORDERS.columns)


def test_the_usual_columns_the_verdict_and_the_costs_fit_on_a_laptop_s_screen(book):
    sheet = book["Orders"]
    header = [cell.value for cell in sheet[1]]
    last = header.index("Ether left") + 1
    assert {"Action", "Mage", "Magic", "Amount", "Month", "Repeat", "Check", "PP cost", "Ready"} < set(header[:last])
    spans = [span for span in sheet.column_dimensions.values() if span.min <= last]
    pixels = sum(7 * span.width * (min(span.max, last) - span.min + 1) for span in spans)
    assert pixels < 1366 - 60  # The row numbers and the scroll bar take the rest.
    assert sheet.sheet_properties.pageSetUpPr.fitToPage


@pytest.mark.slow
@pytest.mark.parametrize(("orders", "repeat", "estimated"), [(3, "", 50), (60, "", 70), (310, "monthly", 300)])
def test_estimates_reach_ten_rows_past_last_month_s_orders_within_bounds(orders, repeat, estimated):
    cells = spend("0.01 Ether", Repeat=repeat) if repeat else spend("0.01 Ether")
    data = Game().run(*[cells] * orders).workbook()
    header, *rows = load_workbook(BytesIO(data), read_only=True)["Orders"].values
    assert sum(bool(row[header.index("Check")]) for row in rows) == estimated
    assert sum(row[0] == "spend" for row in rows) == (orders if repeat else 0)


def recalculated(data, folder):
    path = folder / "orders.xlsx"
    path.write_bytes(data)
    return by_formualizer(path)


@pytest.mark.slow
def test_the_figures_saved_beside_standing_orders_are_what_a_spreadsheet_works_out(data, tmp_path):
    saved = shown(BytesIO(data))
    worked_out = recalculated(data, tmp_path)
    assert changed_by_recalculation(saved, worked_out) == []
    assert ([row["Ether cost"] for row in saved[:3]], saved.closings("Ether")[1]) == ([3, 5, 0], 32)
    assert [row["Ether left"] for row in worked_out[:6]] == [38, 33, 33, 33, 32, ""]
    assert worked_out[3]["Check"].startswith("?")


@pytest.mark.slow
def test_the_estimates_follow_when_rows_are_deleted_and_inserted(data, tmp_path):
    edited = opened(data, values=False)
    sheet = edited["Orders"]
    columns = {cell.value: cell.column for cell in sheet[1]}
    sheet.delete_rows(5, 2)
    sheet.delete_rows(2)
    sheet.insert_rows(3)
    for row, cells in {3: spend("7 Ether"), 5: BLAST | {"AoE": "V"}, 6: spend("31 Ether")}.items():
        for name, text in cells.items():
            sheet.cell(row, columns[name], text)
    edited.save(saved := BytesIO())

    rows = recalculated(saved.getvalue(), tmp_path)
    assert [row["Ether left"] for row in rows[:5]] == [36, "", 29, 29, -2]
    assert [row["Check"] for row in rows[3:5]] == ["Refused: class above the mage's rank", "Short of Ether"]


@pytest.mark.slow
def test_of_an_action_with_no_formula_the_sheet_says_that_it_cannot_price_it(monkeypatch, tmp_path):
    unpriced = replace(ACTIONS["spend"], estimate=None)
    monkeypatch.setitem(ACTIONS, "spend", unpriced)
    [row, *_] = by_formualizer(write(tmp_path / "form.xlsx", vael(), situation_at(), [spend("5 Ether")]))
    assert (row["Check"], row["Ether cost"]) == ("? The sheet cannot price this", "?")


def test_the_estimates_of_an_older_form_are_still_known_and_not_read():
    older = ("Check", "Ether cost", "Geode cost", "PP cost", "Weeks", "Ether left", "Geodes left", "PP left")
    older += ("Ether by M12", "Geodes by M12", "PP by M12")
    data = workbook(Orders=[spend("1 Ether") | dict.fromkeys(older, 7)])
    table = open_spreadsheet("Vael.xlsx", data).table(ORDERS)
    assert [row.cells for row in table.rows] == [spend("1 Ether")]
    assert not table.warnings
