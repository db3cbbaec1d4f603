"""The Orders sheet of a real workbook: what it offers, what it asks of a spreadsheet, and what it survives."""

import re
import zipfile
from io import BytesIO
from string import ascii_uppercase

import pytest
from openpyxl import load_workbook
from openpyxl.formula import Tokenizer

from loe.engine.orders.actions import ACTIONS
from loe.workbooks.layout import ESTIMATES, ORDERS
from loe.workbooks.writing import template
from tests.office import convert, needs_office
from tests.workbooks.test_order_form_estimates import FIGURES, shown
from tests.workbooks.test_writing import BLAST, Game, opened, spend

pytestmark = pytest.mark.slow

EVERYWHERE = {"AND", "CHOOSE", "IF", "IFERROR", "INDEX", "ISERROR", "ISNUMBER", "N", "NOT", "OR", "ROW"}
EVERYWHERE |= {"ABS", "COUNTIF", "COUNTIFS", "MAX", "MIN", "ROUND", "ROUNDUP", "SIGN", "SUM", "SUMIF", "SUMPRODUCT"}
EVERYWHERE |= {"EXACT", "FIND", "LEFT", "LEN", "LOWER", "MID", "REPLACE", "REPT", "RIGHT", "SUBSTITUTE", "TEXT", "TRIM"}
"""In Excel since 2007, in LibreOffice and in Google Sheets."""
TAKE_A_RANGE = {"INDEX", "SUM", "MAX", "SUMIF", "COUNTIF", "COUNTIFS"}
WORK_ON_EACH = {"", "EXACT", "FIND", "ISERROR", "ISNUMBER", "LEN", "LOWER", "MID", "ROW", "SIGN", "SUBSTITUTE", "TRIM"}
"""What SUMPRODUCT applies to each cell of a range with no array formula. The empty name is a pair of brackets."""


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
    assert {"SUMPRODUCT", "SUM"} <= used <= EVERYWHERE
    assert not [name for name in zipfile.ZipFile(BytesIO(data)).namelist() if name.endswith(".bin")]


def test_formulas_keep_within_excel_s_limits(formulas):
    for formula in formulas:
        assert len(formula) <= 8192
        for token, calls in operands(formula):
            assert sum(map(bool, calls)) <= 64
            assert token.subtype != "TEXT" or len(token.value) <= 255


def test_no_formula_needs_to_be_entered_as_an_array(formulas):
    for formula in formulas:
        for token, calls in operands(formula):
            if token.subtype == "RANGE" and ":" in token.value and calls[0] not in TAKE_A_RANGE:
                assert next(name for name in calls if name not in WORK_ON_EACH) == "SUMPRODUCT", formula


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


def test_the_workings_name_whole_columns_of_orders_so_that_no_deleted_row_breaks_them(formulas):
    cited = {cells for formula in formulas for cells in re.findall(r"Orders!([^,]+)", formula)}
    assert "$A:$A" in cited
    assert all(re.fullmatch(r"(\$[A-Z]+):\1", cells) for cells in cited)


def test_the_common_columns_and_then_the_estimates_fit_on_a_screen_and_on_one_page(book):
    sheet = book["Orders"]
    header = [cell.value for cell in sheet[1]]
    inputs, check = header[: header.index("Ether cost")], header.index("Check") + 1
    assert inputs[0] == "Action"
    assert {"Target", "For", "Phase", "Month", "Repeat"} < set(inputs)
    spans = [span for span in sheet.column_dimensions.values() if span.max <= check]
    assert sum(7 * span.width * (span.max - span.min + 1) for span in spans) < 1800  # pixels
    assert sheet.print_area == f"'Orders'!$A$1:${ascii_uppercase[check - 1]}$51"
    assert sheet.sheet_properties.pageSetUpPr.fitToPage


@pytest.mark.parametrize(("orders", "repeat", "estimated"), [(3, "", 50), (60, "", 70), (160, "monthly", 150)])
def test_estimates_reach_ten_rows_past_last_month_s_orders_within_bounds(orders, repeat, estimated):
    cells = spend("0.01 Ether", Repeat=repeat) if repeat else spend("0.01 Ether")
    data = Game().run(*[cells] * orders).workbook()
    header, *rows = load_workbook(BytesIO(data), read_only=True)["Orders"].values
    assert sum(bool(row[header.index("Check")]) for row in rows) == estimated
    assert sum(row[0] == "spend" for row in rows) == (orders if repeat else 0)


@pytest.fixture(scope="module")
def recalculated(data, tmp_path_factory):
    """What LibreOffice shows as sent, and after a row is deleted, one is inserted and two bad orders are typed."""
    folder, edited = tmp_path_factory.mktemp("orders"), opened(data, values=False)
    sheet = edited["Orders"]
    columns = {cell.value: cell.column for cell in sheet[1]}
    sheet.delete_rows(5, 2)
    sheet.delete_rows(2)
    sheet.insert_rows(3)
    for row, cells in {3: spend("7 Ether"), 5: spend("31 Ether"), 6: BLAST | {"AoE": "V"}, 7: BLAST}.items():
        for name, text in cells.items():
            sheet.cell(row, columns[name], text)
    edited.save(folder / "edited.xlsx")
    (folder / "sent.xlsx").write_bytes(data)
    return [shown(path) for path in convert([folder / "sent.xlsx", folder / "edited.xlsx"], "xlsx", folder / "out")]


@needs_office
def test_the_figures_saved_beside_standing_orders_are_what_a_spreadsheet_works_out(data, recalculated):
    """From the held order with a misspelt mage on, nothing is saved."""
    saved, worked_out = (
        [[row.get(column.name, "") for column in ESTIMATES] for row in rows[:5]]
        for rows in (shown(BytesIO(data)), recalculated[0])
    )
    assert saved[:3] == worked_out[:3]
    assert not any(map(any, saved[3:]))
    assert [row["Ether left"] for row in recalculated[0][:6]] == [38, 33, 33, 33, 32, ""]


@needs_office
def test_the_estimates_follow_when_rows_are_deleted_and_inserted(recalculated):
    rows = recalculated[1]
    assert [row["Ether left"] for row in rows[:6]] == [36, "", 29, 29, 29, 26]
    assert not [row for row in rows for name in FIGURES if row.get(name) == "?"]


@needs_office
def test_overspending_and_a_class_above_the_rank_turn_red(book, recalculated):
    verdicts = [row["Check"] for row in recalculated[1][3:6]]
    assert verdicts == ["Refused: cannot afford 31 Ether", "Refused: class above the mage's rank", "OK"]
    sheet = book["Orders"]
    check = ascii_uppercase[[cell.value for cell in sheet[1]].index("Check")]
    prices, block = sheet.conditional_formatting
    red, struck = block.rules[0], prices.rules[0]
    assert red.formula[0] in struck.formula[0]
    assert struck.dxf.font.strike
    assert red.formula == [f'LEFT(INDEX(${check}:${check},ROW()),7)="Refused"']
    assert red.dxf.font.color.rgb == "FF9C0006"
    assert f"{check}5" in block.sqref
