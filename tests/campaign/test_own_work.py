"""A player's own sheets, and own columns on Orders, come back in each month's workbook."""

from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula

from loe.campaign.folder import Folder
from loe.rules import limits
from loe.rules.sheet_names import NOTICE
from loe.workbooks.write import power_workbook
from scripts.forms import workbook
from tests.support.edits import dump, load
from tests.support.layouts import book as own_workbook
from tests.support.messages import mentions
from tests.support.office import convert, needs_office
from tests.support.own_sheets import add_sheet, opened, play, saved, turn
from tests.support.play import codes
from tests.support.table import OSK, cells, spend, words

pytestmark = pytest.mark.workbooks


def column(book, heading):
    return next(cell.column_letter for cell in book["Orders"][1] if cell.value == heading)


def add_column(book, heading, *values):
    sheet = book["Orders"]
    at = sheet.max_column + 1
    for row, value in enumerate([heading, *values], 1):
        sheet.cell(row, at, value)


def under(book, heading, rows):
    return [book["Orders"][f"{column(book, heading)}{row}"].value for row in range(2, rows + 2)]


def closing_row(book):
    return next(cell.row for cell in book["Year"]["A"] if cell.value == "Closing")


def planned(table):
    book = opened(table, [spend(3), spend(2) | {"Repeat": "monthly"}])
    cost = column(book, "Ether cost")
    add_column(book, "Twice", *(f"=N({cost}{row})*2" for row in range(2, 8)))
    plan = add_sheet(book, "Plan", A1="War chest", B2=0.25, B3=datetime(2031, 5, 4), B4=True, B5="=Share*8")
    plan["B6"] = f"=Year!M{closing_row(book)}"
    plan["B7"] = f"=SUM(Orders!{column(book, 'Twice')}2:{column(book, 'Twice')}7)"
    plan["B8"] = '=IFERROR(VLOOKUP("PP",Budget!A:B,2,FALSE),0)'
    plan["D2"] = ArrayFormula("D2:D3", "=B6*{1;2}")
    plan.merge_cells("A1:C1")
    plan["A1"].font = Font(bold=True, italic=True, color="FFAA0000")
    plan["A1"].fill = PatternFill("solid", fgColor="FFFFEE00")
    plan["B2"].number_format = "0.0%"
    plan.column_dimensions["A"].width = 30
    book.defined_names["Share"] = DefinedName("Share", attr_text="Plan!$B$2")
    return saved(table, book)


@needs_office
@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_plan_is_as_it_was_and_recalculates_after_two_months(table, tmp_path, kind):
    [first] = convert([planned(table)], kind, tmp_path / "first")
    turn(table, first)
    plan = play(table, table.form("Vael"))["Plan"]
    assert [plan[at].value for at in ("A1", "B2", "B3")] == ["War chest", 0.25, datetime(2031, 5, 4)]
    assert (plan["A1"].font.b, plan["A1"].font.i, plan["A1"].font.color.rgb) == (True, True, "FFAA0000")
    assert (plan["A1"].fill.fgColor.rgb, plan["B2"].number_format) == ("FFFFEE00", "0.0%")
    assert [str(block) for block in plan.merged_cells.ranges] == ["A1:C1"]
    assert plan.column_dimensions["A"].width == pytest.approx(30, abs=2 if kind == "xlsx" else 10)

    [worked] = convert([table.form("Vael")], "xlsx", tmp_path / "third")
    plan = load(worked, data_only=True)["Plan"]
    at_m12 = 40 - 3 - 2 * 12
    assert [plan[at].value for at in ("B4", "B5", "B6", "B7", "B8", "D3")] == [True, 2, at_m12, 4, 20, 2 * at_m12]


def test_a_reference_follows_its_line_of_the_budget(table):
    book = opened(table, [spend(3)])
    before = closing_row(book)
    add_sheet(book, "Plan", A1=f"=Year!$M${before}")
    book = play(table, saved(table, book))
    assert closing_row(book) > before
    assert book["Plan"]["A1"].value == f"='Year'!$M${closing_row(book)}"


def test_notes_stay_beside_the_orders_that_are_held_or_repeat(table):
    orders = [spend(1), spend(1) | {"Month": "M3"}, spend(1) | {"Month": "M2"}, spend(2) | {"Repeat": "monthly"}]
    book = opened(table, orders)
    add_column(book, "Why", "bribe", "feast", "ship", "rent", None, "a note by itself")
    book = play(table, saved(table, book))
    assert under(book, "Why", 6) == ["feast", "ship", "rent", None, None, "a note by itself"]
    assert under(play(table, table.form("Vael")), "Why", 3) == ["feast", "rent", None]


def test_a_column_among_loes_moves_right_and_its_formulas_follow(table):
    theirs = [spend(n) | {"Rate": n, "Repeat": "monthly"} for n in (1, 2)]
    book = load(table.orders("Vael", theirs))
    add_column(book, "Sum", "=C2*2", "=C3*2")
    book = play(table, saved(table, book))
    rate = column(book, "Rate")
    assert under(book, "Rate", 2) == [1, 2]
    assert under(book, "Sum", 2) == [f"={rate}2*2", f"={rate}3*2"]


def test_a_column_that_loe_would_come_to_read_is_renamed(table):
    book = opened(table, [spend(1) | {"Repeat": "monthly", "Note": "rent"}])
    add_column(book, "Notes", "mine")
    assert under(play(table, saved(table, book)), "My Notes", 1) == ["mine"]


OUTSIDE = [
    '=WEBSERVICE("https://example.invalid")',
    '=1+_xlfn.WEBSERVICE ("x")',
    '=hyperlink("https://example.invalid","x")',
    '=IMPORTXML("x","y")',
    '=IFERROR(__xludf.DUMMYFUNCTION("IMPORTRANGE(1)"),1)',
    '=INDIRECT("A1")',
    "=[1]Sheet1!A1",
    "='[other.xlsx]Plan'!A1",
    "=program|'topic'!A1",
    '=DDE("a","b","c")',
    "=_xlfn.MAP(A1:A2,_xleta.WEBSERVICE)",
    "=Far",
]


def test_what_reaches_outside_comes_back_as_text_and_text_stays_text(table):
    book = opened(table)
    plan = add_sheet(book, "Plan", B1="=1+1", B2='="WEBSERVICE([x])"&B1', B3="<r>x</r>")
    plan["B1"].data_type = "s"
    for row, formula in enumerate(OUTSIDE, 1):
        plan.cell(row, 1, formula)
    book.defined_names["Far"] = DefinedName("Far", attr_text='WEBSERVICE("x")')
    file = saved(table, book)
    assert "Plan!A1" in cells(w for w in table.run("check", file)["warnings"] if w["code"] == "not-kept")
    turn(table, file)
    book = play(table, table.form("Vael"))
    assert {cell.data_type for cell in book["Plan"]["A"]} == {"s"}
    assert [cell.value for cell in book["Plan"]["A"]] == OUTSIDE
    assert [(cell.data_type, cell.value) for cell in book["Plan"]["B"][:3]] == [
        ("s", "=1+1"),
        ("f", '="WEBSERVICE([x])"&B1'),
        ("s", "<r>x</r>"),
    ]
    assert not book.defined_names


def test_they_last_through_other_ways_of_ordering_until_deleted(table):
    book = opened(table)
    add_sheet(book, "Plan", A1="secret march")
    turn(table, saved(table, book))
    assert "secret march" not in words(table.form("Osk"))
    assert "Plan" in play(table, table.orders("Vael", [spend(1)]))
    table.run("pass", "Vael", "--reason", "away")
    assert "Plan" in play(table)
    table.run("undo", "--reason", "a slip")
    book = opened(table)
    assert book["Plan"]["A1"].value == "secret march"
    del book["Plan"]
    assert "Plan" not in play(table, saved(table, book))
    table.run("audit", "--replay")


def test_an_unchanged_sheet_is_stored_once(table):
    book = opened(table)
    add_sheet(book, "Plan", A1="=Budget!B2", A2=7)
    turn(table, saved(table, book))
    for _ in range(2):
        turn(table, table.form("Vael"))
    with Folder(table.folder).database.transaction(write=False) as connection:
        kept = connection.exec_driver_sql("SELECT count(*) FROM entries WHERE act = 'keep'").scalar()
    assert kept <= 2  # Writing it may settle a width or a font once.


def test_an_imports_sheets_come_back_and_one_with_a_name_of_loes_is_renamed(table):
    book = load(workbook("Tarn", **OSK))
    add_sheet(book, "Summary", A1=4)
    add_sheet(book, "Ideas", A1="=Summary!A1*2")["A1"].comment = Comment("soon", "me")
    warnings = table.run("import", saved(table, book))["warnings"]
    assert [w["message"] for w in warnings if w["code"] == "not-kept"] == [
        "this sheet cannot keep its name, so it comes back as 'My Summary'",
        "this sheet comes back without its comments",
    ]
    book = load(table.form("Tarn"))
    assert (book["My Summary"]["A1"].value, book["Ideas"]["A1"].value) == (4, "='My Summary'!A1*2")


def test_a_report_that_is_left_out_keeps_its_name_and_its_references(table):
    book = opened(table, [spend(1)])
    assert "Results" not in book
    add_sheet(book, "Results", A1="my own")
    book = play(table, saved(table, book))
    assert book["My Results"]["A1"].value == "my own"
    add_sheet(book, "Plan", A1="=COUNTA(Results!A:A)")
    book = play(table, saved(table, book))
    assert book["Plan"]["A1"].value == "=COUNTA('Results'!A:A)"
    assert "Results" in book
    assert "My Results 2" not in play(table, table.form("Vael"))


def test_shared_formulas_theme_colours_and_saved_results(table):
    book = opened(table)
    plan = add_sheet(book, "Plan", A1=1, A2=2, B1="=SHARED", B2="=COPY")
    plan["A1"].fill = PatternFill("solid", fgColor=Color(theme=0, tint=-0.5))
    shared = {
        b"<f>SHARED</f><v />": b'<f t="shared" ref="B1:B2" si="0">A1*$A$2</f><v>2</v>',
        b"<f>COPY</f><v />": b'<f t="shared" si="0"/><v>4</v>',
    }
    plan = play(table, table.file(rewritten(dump(book), shared)))["Plan"]
    assert (plan["B2"].value, plan["A1"].fill.fgColor.rgb) == ("=A2*$A$2", "FF808080")
    assert load(table.form("Vael"), data_only=True)["Plan"]["B2"].value == 4


def rewritten(data, changes):
    output = BytesIO()
    with ZipFile(BytesIO(data)) as original, ZipFile(output, "w") as copy:
        for name in original.namelist():
            part = original.read(name).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />")
            for old, new in changes.items():
                part = part.replace(old, new)
            copy.writestr(name, part)
    return output.getvalue()


def test_past_the_limit_a_sheet_is_named_and_the_orders_run(table, monkeypatch):
    monkeypatch.setattr(limits, "OWN_CELLS", 2)
    book = opened(table, [spend(1)])
    add_sheet(book, "Big", A1=1, A2=2, A3=3)
    add_sheet(book, "Small", A1="=Big!A1")
    answer = table.run("submit", saved(table, book))
    assert [w["sheet"] for w in answer["warnings"] if w["code"] == "not-kept"] == ["Big", "Small"]
    book = play(table)
    assert ("Big" in book, book["Small"]["A1"].data_type, table.ether()) == (False, "s", 39)


def test_an_edit_to_castings_is_answered(table):
    assert "ledger-stands" not in codes(table.run("check", table.form("Vael"))["warnings"])
    file = table.fill(table.form("Vael"), ("Castings", "Haste", {"Magic": "Movement 5"}))
    assert cells(w for w in table.run("submit", file)["warnings"] if w["code"] == "ledger-stands") == ["Castings!A3"]


def with_catalogue(table):
    catalogue = table.folder.parent / "catalogue.csv"
    catalogue.write_text("Name,Price\nWell,1 PP", encoding="utf-8")
    table.run("catalogue", catalogue)


@pytest.mark.parametrize(
    ("title", "rows"),
    [("Assets", [["Name", "Count"], ["Well", 2]]), ("Assets", [["Crown jewels"]]), ("Builds", [["A bigger boat"]])],
)
def test_a_tab_that_only_an_import_reads_is_named_and_kept_when_it_comes_with_orders(table, title, rows):
    with_catalogue(table)
    sent = own_workbook(Orders={"A1": [["Action", "Amount"], ["spend", "3 Ether"]]}, **{title: {"A1": rows}})
    assert mentions(table.say("submit", table.file(sent), "--power", "Vael"), title, "not read")
    assert [list(row) for row in play(table)[f"My {title}"].values] == rows
    assert table.ether() == 40 - 3


def test_an_edit_to_the_assets_that_loe_wrote_is_overruled_aloud(table):
    with_catalogue(table)
    table.event("Vael", "grant", "Well")
    sent = opened(table, [spend(3)])
    assert "the ledger stands" not in table.say("submit", saved(table, sent))
    sent["Assets"]["B2"] = 5
    assert "the ledger stands" in table.say("submit", saved(table, sent))


def test_a_long_name_is_cut_as_excel_counts_it(table):
    book = opened(table)
    add_sheet(book, "LONG", A1=7)
    add_sheet(book, "Plan", A1="='LONG'!A1")
    file = table.file(rewritten(dump(book), {b"LONG": "🐉 Dragon army upkeep plan for year two".encode()}))
    book = play(table, file)
    cut = "🐉 Dragon army upkeep plan for"
    assert (book[cut]["A1"].value, book["Plan"]["A1"].value) == (7, f"='{cut}'!A1")


def test_a_formula_that_excel_would_refuse_comes_back_as_text(table):
    book = opened(table)
    add_sheet(book, "Plan", A1="=B1+", A2="=ROUND(B1)")
    file = saved(table, book)
    assert cells(w for w in table.run("check", file)["warnings"] if w["code"] == "not-kept") == ["Plan!A1"]
    plan = play(table, file)["Plan"]
    assert [(cell.data_type, cell.value) for cell in plan["A"]] == [("s", "=B1+"), ("f", "=ROUND(B1,0)")]


def test_a_formula_on_claims_is_kept_with_its_result(table):
    book = play(table, table.form("Vael"))
    claims = book["Claims"]
    for row, balance in ((3, 40), (5, "=C3+4")):
        for at, value in enumerate(["Y1 M1", "Ether", balance], 1):
            claims.cell(row, at, value)
    turn(table, table.file(rewritten(dump(book), {b"<f>C3+4</f><v />": b"<f>C3+4</f><v>44</v>"})))
    assert [cell.value for cell in play(table, table.form("Vael"))["Claims"]["C"][1:]] == ["40", "=C2+4"]
    assert float(load(table.form("Vael"), data_only=True)["Claims"]["C3"].value) == 44


def test_a_workbook_is_written_without_own_sheets_that_cannot_be_and_they_are_not_forgotten(table, monkeypatch):
    book = opened(table)
    add_sheet(book, "Plan", A1="secret march")
    with monkeypatch.context() as patch:
        patch.setattr("loe.workbooks.write.player_sheets._write_sheet", None)
        book = play(table, saved(table, book))
    assert (book.sheetnames[0], "Plan" in book, table.form("Osk").exists()) == (NOTICE, False, True)
    book = play(table, table.form("Vael"))
    assert (NOTICE in book, book["Plan"]["A1"].value) == (False, "secret march")


def test_a_workbook_that_cannot_be_written_at_all_keeps_no_other_power_from_its_own(table, monkeypatch):
    def fail_for_vael(data):
        assert data.power_view.power.name != "Vael"
        return power_workbook(data)

    monkeypatch.setattr("loe.workbooks.write.power_workbook", fail_for_vael)
    assert "not-written" in codes(table.run("turn", table.orders("Vael", []), table.orders("Osk", []))["warnings"])
    assert (table.form("Vael").exists(), table.form("Osk").exists()) == (False, True)
