import datetime
from fractions import Fraction

import pytest

from loe.rules import limits
from loe.rules.numbers import parse_number
from loe.workbooks.read.spreadsheet import open_spreadsheet
from tests.support.messages import mentions
from tests.support.saved_files import CLEAN, HEADER, cells, csv, read, table, written, xlsx


def quantity(row):
    return parse_number(row.cells["Quantity"], row.mark)


@pytest.mark.parametrize("neighbour", ["1", "0,5", "0.5"])
@pytest.mark.parametrize(
    ("number", "meant"),
    [
        (0.1 + 0.2, "3/10"),
        (1 / 3, "1/3"),
        (1.125, "9/8"),
        (-1.125, "-9/8"),
        (1000, "1000"),
        (1e-5, "1/100000"),
        (0.1 + 0.2 - 0.3, "0"),
    ],
)
def test_a_number_cell_means_the_same_whatever_the_decimal_mark(number, meant, neighbour):
    rows = table([HEADER, ["cast", None, number], ["cast", None, neighbour]]).rows
    assert quantity(rows[0]) == Fraction(meant)


@pytest.mark.parametrize(
    ("typed", "mark"),
    [(["0,5"], ","), (["1.5 Ether"], "."), (["1,000,000"], "."), (["1,500"], ""), (["0,5", "1.5"], ""), ([1.5], "")],
)
def test_the_decimal_mark_is_known_only_where_typed_figures_agree(typed, mark):
    assert table([HEADER, *(["give", None, None, text] for text in typed)]).rows[0].mark == mark


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("#REF!", "the error #REF!"),
        ("=2*3", "no saved value"),
        (datetime.date(2026, 1, 2), "date or time (2026-01-02)"),
        (datetime.time(1, 2), "date or time"),
        ("x" * (limits.TEXT_LENGTH + 1), "at most 2,000 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_cell_that_gives_no_text_is_a_problem_and_never_a_blank(value, cause):
    [row] = table([HEADER, ["cast", None, value]]).rows
    [problem] = row.problems
    assert row.cells == {"Action": "cast"}
    assert (problem.code, problem.column, problem.where) == ("unreadable", "Quantity", "Vael.xlsx Orders!C2")
    assert cause in problem.message


def test_a_note_may_be_a_date_and_truth_is_yes_or_no():
    found = table([["Action", "Mage", "Note"], [True, False, datetime.date(2026, 1, 2)]])
    assert cells(found) == [{"Action": "yes", "Mage": "no", "Note": "2026-01-02"}]


def test_a_formula_is_its_saved_value():
    def fill(book, sheet):
        sheet.write_formula("A2", '="ca"&"st"', None, "cast")
        sheet.write_formula("C2", "=2*3", None, 6)

    assert cells(read(written(fill))) == [{"Action": "cast", "Quantity": "6"}]


def test_the_zero_that_a_script_saves_for_a_formula_is_not_its_value():
    [row] = read(written(lambda book, sheet: sheet.write_row("A2", ["cast", 0, "=2*3"]))).rows
    assert row.cells == {"Action": "cast", "Mage": "0"}
    assert "no saved value" in row.problems[0].message


def test_partly_bold_text_line_breaks_and_text_like_a_formula_are_plain_text():
    def fill(book, sheet):
        sheet.write_rich_string("A2", "ca", book.add_format({"bold": True}), "st")
        sheet.write_string("B2", "Old\r\nZoë")
        sheet.write_string("D2", "=1+1")

    assert cells(read(written(fill))) == [{"Action": "cast", "Mage": "Old Zoë", "Amount": "=1+1"}]


def test_raw_texts_are_neither_tidied_nor_cut():
    chunk = " a  b " * 5000
    book = open_spreadsheet("Vael.xlsx", xlsx([[chunk], [], [None, 1]], "State"))
    assert book.texts("state") == [[chunk], ["", "1"]]
    assert book.texts("Orders") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_csv_is_read_in_every_dialect(encoding, separator, newline):
    text = 'Orders, of Vael; M1\nAction|Mage|Quantity|Amount\ncast|Zoë|2\ngive|||"5 Ether, 2 Geodes"\n'
    assert cells(csv(text.replace("|", separator).replace("\n", newline), encoding)) == CLEAN


@pytest.mark.parametrize("name", ["É", "Þórr Ægisson", "Zoë’s “Ñandú” – ½", "Müßiggänger"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_survive_in_a_short_csv(name, encoding):
    for padding in "", "\n":
        assert cells(csv(f"Action,Mage\ncast,{name}{padding}", encoding))[0]["Mage"] == name


def test_symbols_in_utf8_are_not_taken_for_the_windows_code_page():
    found = csv("Action,Mage,Note\r\ncast,🔥,€5 Søren\r\n")
    assert cells(found) == [{"Action": "cast", "Mage": "🔥", "Note": "€5 Søren"}]


def test_csv_rows_are_numbered_by_record_as_excel_shows_them():
    found = csv('sep=;\r\nAction;Note\r\ncast;"two\r\nlines"\r\n\r\ngive;\r\n')
    assert [row.where for row in found.rows] == ["Vael.csv row 2", "Vael.csv row 4"]


@pytest.mark.parametrize(("other", "meant"), [("1", 1500), ("0.5", Fraction(3, 2))])
def test_semicolons_imply_a_decimal_comma_unless_a_figure_says_otherwise(other, meant):
    assert quantity(csv(f"Action;Quantity\ncast;1.500\ncast;{other}\n").rows[0]) == meant


@pytest.mark.parametrize(
    ("field", "cause"), [("0,5", "more cells than the header"), ("02-Jan", "date"), ("#DIV/0!", "error")]
)
def test_a_csv_cell_that_was_mangled_is_a_problem(field, cause):
    [problem] = csv(f"Action,Quantity\ncast,{field}\n").rows[0].problems
    assert cause in problem.message


def test_a_csv_figure_in_scientific_notation_is_its_number():
    assert [row["Quantity"] for row in cells(csv("Action;Quantity\ncast;1,5E+00\ncast;1E+03\n"))] == ["1.5", "1000"]


def test_an_unclosed_quote_does_not_swallow_the_rows_below():
    [problem] = csv('Action,Note\ncast,"oops\ngive,\n').problems
    assert problem.code == "unreadable"
    assert mentions(problem.cause, "row 2", "quote")
