"""Nothing that is filled in is dropped in silence: what the table reader does not use, it names."""

import datetime
import random
import re

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.worksheet.cell_range import CellRange

from loe.formats.grid import address
from loe.workbooks import layout
from loe.workbooks.read.headings import Headings
from loe.workbooks.read.spreadsheet import open_spreadsheet
from tests.support.messages import mentions
from tests.support.saved_files import (
    CAST,
    CLEAN,
    GIVE,
    HEADER,
    ORDERS,
    POWER,
    cells,
    csv,
    ods,
    ods_cell,
    ods_row,
    patched,
    read,
    table,
    xlsx,
)


def warned(found):
    return [(warning.code, warning.cell) for warning in found.warnings]


def mapped(rows, mapping, sheet=ORDERS):
    return open_spreadsheet("Vael.xlsx", xlsx(rows, sheet.name)).mapped(mapping).table(sheet)


@pytest.mark.parametrize(
    ("rows", "at", "named"),
    [
        ([[*HEADER, "Plot"], [*CAST, "a feint"], [*GIVE, "a bribe"]], "E1", "the column 'Plot'"),
        ([HEADER, CAST, [*GIVE, None, "and 2 PP"]], "F3", "'and 2 PP' has no heading"),
        ([HEADER, [*CAST, "x"], [*GIVE, "y"]], "E2", "E2:E3"),
        ([["Orders of Vael"], HEADER, CAST, GIVE], "A1", "taken for a title"),
        ([[*HEADER, "Caster"], [*CAST, "Orm"], GIVE], "E1", "the column 'Caster'"),
    ],
)
def test_a_filled_cell_that_is_not_read_is_named(rows, at, named):
    found = table(rows)
    assert cells(found) == CLEAN
    assert warned(found) == [("unread", at)]
    assert named in found.warnings[0].message


def test_an_empty_column_is_not_worth_a_warning():
    assert warned(table([[*HEADER, "Plot"], CAST])) == []


def test_a_players_own_column_is_not_taken_for_an_estimate():
    assert warned(table([["Action", "Ether cost"], ["cast", 3]], layout.ORDERS)) == [("unread", "B1")]


def test_unknown_labels_and_stray_cells_beside_labels_are_named():
    found = table([["Name", "Vael", "since Y1"], ["Capital", "Orm"]], POWER)
    assert warned(found) == [("unread", "A2"), ("unread", "C1")]


@pytest.mark.parametrize(
    ("sheet", "header", "column"),
    [
        (layout.ORDERS, "Area of Effect", "AoE"),
        (layout.ORDERS, "Qty.", "Quantity"),
        (layout.BUDGET, "Annual income", "Yearly income"),
        (layout.BUDGET, "Income/month", "Monthly income"),
        (layout.BUDGET, "Income (per year)", "Yearly income"),
        (layout.BUDGET, "Stockpile", "Balance"),
        (layout.MAGES, "#", "Count"),
        (layout.MAGES, "Ether upkeep", "Upkeep"),
        (layout.UNITS, "Caps", "Capabilities"),
        (layout.UNITS, "Qty", "Batches"),
    ],
)
def test_other_spellings_of_a_header_are_read(sheet, header, column):
    assert Headings(sheet).find(header).name == column


def test_a_header_with_two_meanings_is_asked_about_until_it_is_mapped():
    rows = [["Resource", "Income"], ["Ether", 5]]
    [problem] = table(rows, layout.BUDGET).problems
    assert (problem.code, problem.cell) == ("unreadable", "B1")
    assert mentions(problem.cause, "Yearly income", "Monthly income")
    assert cells(mapped(rows, {"income": "Monthly income"}, layout.BUDGET)) == [
        {"Resource": "Ether", "Monthly income": "5"}
    ]


def test_two_filled_columns_with_an_equal_claim_are_asked_about():
    [problem] = table([["Action", "Qty", "Count"], ["cast", 1, 2]], layout.ORDERS).problems
    assert '--map "Count="' in problem.message


def test_an_empty_column_gives_way_to_a_filled_one_of_the_same_meaning():
    assert cells(table([["Action", "Mage", "Caster"], ["cast", None, "Orm"]])) == [{"Action": "cast", "Mage": "Orm"}]


def test_a_map_reads_a_column_or_silences_it_and_may_be_for_one_sheet():
    rows = [["Deed", "Hand", "Plot", "Mage"], ["cast", "Orm", "a feint", "yes"]]
    found = mapped(rows, {"Deed": "Action", "Orders!Hand": "Mage", "Hand": "Note", "Plot": "", "Mage": ""})
    assert cells(found) == [{"Action": "cast", "Mage": "Orm"}]
    assert warned(found) == []


def test_sheets_are_found_by_other_names_and_the_rest_are_named():
    def add_sheets(sheet):
        for title in ("Lore", "Summary", "Diary", "Empty"):
            sheet.parent.create_sheet(title)["A1"] = None if title == "Empty" else "once"

    book = open_spreadsheet("Vael.xlsx", xlsx([HEADER, CAST, GIVE], "Turn orders", add_sheets)).mapped({"Diary": ""})
    assert cells(book.table(ORDERS)) == CLEAN
    assert [(warning.code, warning.sheet) for warning in book.unread_sheets()] == [
        ("unread", "Lore"),
        ("unread", "Summary"),
    ]


def test_two_sheets_that_could_each_be_the_orders_are_asked_about():
    def add_sheet(sheet):
        other = sheet.parent.create_sheet("Actions")
        other.append(HEADER)
        other.append(GIVE)

    [problem] = read(xlsx([HEADER, CAST], "My orders", add_sheet)).problems
    assert (problem.code, problem.sheet) == ("unreadable", "My orders")
    assert mentions(problem.cause, "My orders", "Orders")


# Striking through


def strike(*addresses):
    def edit(sheet):
        for at in addresses:
            sheet[at].font = Font(strike=True)

    return edit


def test_a_row_that_is_struck_through_does_not_count_and_its_note_may_say_why():
    found = table([[*HEADER, "Note"], [*CAST, "too dear"], GIVE], edit=strike("A2", "B2", "C2"))
    assert [row.cells for row in found.rows] == CLEAN[1:]
    assert warned(found) == [("struck-through", "A2")]


def correct(sheet):
    sheet["C2"] = CellRichText(TextBlock(InlineFont(strike=True), "2"), "3")


@pytest.mark.parametrize("edit", [strike("C2"), correct])
def test_a_row_that_is_partly_struck_through_is_a_problem(edit):
    [problem] = table([HEADER, CAST], edit=edit).rows[0].problems
    assert (problem.cell, "struck through" in problem.message) == ("C2", True)


def test_ods_strikes_through_by_cell_by_row_or_by_span():
    styles = (
        '<office:automatic-styles xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0">'
        '<style:style style:name="out"><style:text-properties style:text-line-through-style="solid"/></style:style>'
        '<style:style style:name="run"><style:text-properties style:text-line-through-type="single"/></style:style>'
        '<style:style style:name="heir" style:parent-style-name="out"/></office:automatic-styles><office:body>'
    )
    rows = [
        ods_row(ods_cell("cast").replace("<table:table-cell", '<table:table-cell table:style-name="heir"')),
        ods_row(ods_cell("cast")).replace("<table:table-row", '<table:table-row table:default-cell-style-name="out"'),
        ods_row(ods_cell('<text:span text:style-name="run">cast</text:span>')),
        ods_row(ods_cell("give")),
    ]
    found = read(patched(ods("".join(rows)), b"<office:body>", styles.encode(), "content.xml"), name="Vael.ods")
    assert [row.cells for row in found.rows] == [{"Action": "give"}]
    assert warned(found) == [("struck-through", at) for at in ("A2", "A3", "A4")]


# Values


def test_a_number_in_a_cell_that_is_formatted_as_a_date_is_that_number():
    assert (
        cells(table([HEADER, CAST, GIVE], edit=lambda sheet: setattr(sheet["C2"], "number_format", "d-mmm"))) == CLEAN
    )
    dated = '<table:table-cell office:value-type="date" office:date-value="1900-01-01"/>'
    assert cells(read(ods(ods_row(ods_cell("cast"), ods_cell("Zoë"), dated)), name="Vael.ods")) == CLEAN[:1]


def test_batch_numbers_that_became_a_date_are_told_how_to_type_them():
    [problem] = table([["Action", "Target"], ["enchant", datetime.date(2026, 1, 2)]], layout.ORDERS).rows[0].problems
    assert "#1-2" in problem.message
    assert "0.5" not in problem.message


def test_markup_and_comments_around_a_table_are_no_orders():
    found = csv(
        "```\n| Action | Mage | Quantity | Amount |\n|---|:--|--:|---|\n| cast | Zoë | 2 | |\n"
        "// then the bribe\n| // cast | Orm | 1 | |\n| give | | | 5 Ether, 2 Geodes |\n```\n"
    )
    assert cells(found) == CLEAN
    assert warned(found) == []


@pytest.mark.parametrize("field", ["01. Mai", "03-avr", "02-févr.", "#NV", "#BEZUG!", "#¡REF!", "#DIV/0!", "#####"])
def test_a_date_or_an_error_in_another_language_is_never_a_name(field):
    [row] = csv(f"Action;Mage\ncast;{field}\n").rows
    assert [problem.cell for problem in row.problems] == ["B2"]


@pytest.mark.parametrize("name", ["Mai", "3 Mars", "#1-2", "#3", "#Legion", "1. Marines"])
def test_a_name_that_only_resembles_a_date_or_an_error_is_read(name):
    assert cells(csv(f"Action;Mage\ncast;{name}\n")) == [{"Action": "cast", "Mage": name}]


# The law


def scrambled(sheet, chance):
    """Rows of a sheet in a player's own layout, in which every value is a different word."""
    words = (f"value{number}x" for number in range(10_000))
    columns = [column for column in sheet.columns if not column.shown and (column.required or chance.random() < 0.4)]
    header = [chance.choice((column.name, *column.aliases)) for column in columns]
    header += chance.sample(["Plot", "Horse", "Qantity", "Cost", "Income", None, None], 3)
    chance.shuffle(header)
    width = len(header) + 2
    if sheet.labelled:
        return [[label, *(next(words) if chance.random() < 0.5 else None for _ in range(2))] for label in header]
    title = [[next(words)]] * chance.randrange(2)
    return [*title, header, *([next(words) if chance.random() < 0.4 else None for _ in range(width)] for _ in range(5))]


def is_named(row, column, found, *, labelled):
    """By a warning at the cell, at its heading, or of a block that holds it; or by a fault of the whole sheet."""
    for warning in found.warnings:
        block = re.search(r"[A-Z]+\d+:[A-Z]+\d+", warning.message)
        at = CellRange(block[0] if block else warning.cell)
        is_heading = not block and ("column" in warning.message or "label" in warning.message)
        if is_heading or warning.code == "skipped-row":
            if row == at.min_row if labelled or not is_heading else column == at.min_col:
                return True
        elif at.issuperset(CellRange(address(row, column))):
            return True
    return bool(found.problems)


@pytest.mark.parametrize("sheet", layout.POWER_SHEETS, ids=lambda sheet: sheet.name)
def test_every_filled_cell_is_either_used_or_named(sheet):
    chance = random.Random(sheet.name)
    accepted = 0
    for _ in range(60):
        rows = scrambled(sheet, chance)
        text = "\n".join(";".join(value or "" for value in row) for row in rows)
        found = read(text.encode(), sheet, name="Vael.csv")
        accepted += not found.problems
        used = {value for row in found.rows for value in row.cells.values()}
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                if value and value.startswith("value") and value not in used:
                    assert is_named(number, column, found, labelled=sheet.labelled), (value, rows)
    assert accepted > 10
