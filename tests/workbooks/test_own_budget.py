"""Budgets in players' own layouts, all of the same two months: 40 + 5 − 3 = 42 Ether, then 42 + 5 − 4 = 43."""

import pytest

from loe.rules import limits
from loe.workbooks.read.own_budget import OwnBudget
from loe.workbooks.read.spreadsheet import open_spreadsheet


def read(text, name="mine.csv", now=2):
    table = "\n".join(line.strip() for line in text.strip().splitlines())
    return OwnBudget(open_spreadsheet(name, table.encode()), "", ["Ether", "Geodes"], now)


def closings(budget):
    return [(claim.turn, claim.resource, claim.closing.amount) for claim in budget.claims]


def lines(claim):
    return {line.label: abs(line.amount) for line in claim.lines if line.amount}


LAYOUTS = {
    "across": """
        Vael,M1,M2,Year
        Ether,,,
        Opening,40,42,40
        Tithes,5,5,10
        Geode polish,-3,-4,-7
        Closing,42,43,43
    """,
    "across, in sections with subtotals": """
        ETHER BUDGET,,,
        ,,Y1 M1,Y1 M2
        ,Balance at start,40,42
        Income,Tithes,5,5
        ,Total income,5,5
        Expenses,Geode polish,3,4
        ,Total,3,4
        ,Ether left,42,43
        ,Notes,bought Geodes,
    """,
    "down, with month names and decimal commas": """
        Ether;;;;;
        Month;Start;Tithes;Geode polish;End of month;Due
        Jan;40,0;5;3 Ether;42,0;M5
        February;42,0;5;4 Ether;43,0;M7
        Total;;10;7;;
    """,
    "down, with balances known only by how they link up": """
        Ether,,,,
        Turn,Vorher,Tithes,Geode polish,Nachher
        1,40,5,3,42
        2,42,5,4,43
    """,
    "a cash book": """
        Month,What,Ether,Balance
        M1,Tithes,5,45
        ,Geode polish,-3,42
        M2,Tithes,5,47
        M2,Geode polish,-4,43
    """,
    "a list": """
        Month,Resource,Line,Amount
        M1,Ether,Tithes,5
        M1,Ether,Geode polish,(3)
        M1,Ether,Closing,42
        M2,ether,Tithes,5
        M2,ether,Geode polish,(4)
        M2,ether,Closing,43
    """,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_claims(layout):
    budget = read(LAYOUTS[layout])
    assert (budget.faults, budget.warnings) == ([], [])
    assert closings(budget) == [(0, "Ether", 42), (1, "Ether", 43)]
    assert list(map(lines, budget.claims)) == [{"Tithes": 5, "Geode polish": 3}, {"Tithes": 5, "Geode polish": 4}]


@pytest.mark.parametrize(
    "text",
    [
        "Month,Ether,Geodes\nM1,42,8\nM2,43,5",
        ",M1,M2\nEther,42,43\nGeodes,8,5",
        "Ether,M1,M2\nLeft,42,43\nGeodes,M1,M2\nLeft,8,5",
        "Ether,\nMonth,Left\nM1,42\nM2,43\nGeodes,\nMonth,Left\nM1,8\nM2,5",
        ",Ether,,Geodes,\nMonth,In,Left,In,Left\nM1,5,42,0,8\nM2,5,43,0,5",
    ],
)
def test_each_figure_goes_to_its_resource(text):
    assert closings(read(text)) == [(0, "Ether", 42), (1, "Ether", 43), (0, "Geodes", 8), (1, "Geodes", 5)]


@pytest.mark.parametrize(
    ("text", "name", "turns", "warnings"),
    [
        ("Month,Ether\nM12,1\nM1,2", "Year 1.csv", [11, 12], []),
        ("Month,Ether\nY1 M11,1\nM12,2", "mine.csv", [10, 11], []),
        ("Year,Month,Ether\n1,12,1\n2,1,2", "mine.csv", [11, 12], []),
        (",Year 1,Year 2\n,M12,M1\nEther,1,2", "mine.csv", [11, 12], []),
        ("Month,Ether\nM1,1\nM2,2", "mine.csv", [24, 25], ["year-assumed"]),
    ],
)
def test_the_year_is_the_one_named_or_else_the_latest_with_a_warning(text, name, turns, warnings):
    budget = read(text, name, now=26)
    assert ([claim.turn for claim in budget.claims], [each.code for each in budget.warnings]) == (turns, warnings)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ether,40\nSpells,3", "such as M1, Y1 M1 or January"),
        ("Month,Gold\nM1,3\nM2,4", "no figures of Ether or Geodes"),
        ("Ether,M1,M2\nTithes,5,5\nSpells,3,4", "no balances of Ether"),
        ("Ether,M1,M2\n" + "Spell,-1,-1\n" * (limits.BUDGET_LINES + 1), "a month has over"),
    ],
    ids=["no months", "no resource", "no balances and no signs", "too many lines"],
)
def test_what_is_no_budget_is_refused_with_what_was_looked_for(text, words):
    budget = read(text)
    [fault] = budget.faults
    assert (budget.claims, fault.code, words in fault.message) == ([], "no-budget", True)


def test_all_that_was_not_understood_is_listed_at_its_cell():
    budget = read("""
        Month,Fame,Ether,Geodes
        M1,1,42,8
        M2,2,about 43,#REF!
        Hoped for,,99,
        M3,3,50,2
    """)
    assert [fault.cell for fault in budget.faults] == ["C3", "D3"]
    assert [warning.cell for warning in budget.warnings] == ["B2", "A4"]


def test_a_cash_book_may_describe_its_amounts_on_their_right():
    [claim] = read("Turn,Ether,What\n1.0,5,Tithes\n,-3,Spells\n,-1,Wards").claims
    assert (claim.closing, lines(claim)) == (None, {"Tithes": 5, "Spells": 3, "Wards": 1})


def test_a_blank_opening_does_not_make_the_next_line_one():
    first, *_ = read("Ether,M1,M2,M3\nOpening,,45,50\nTithes,5,5,5\nClosing,45,50,55").claims
    assert (first.opening, lines(first)) == (None, {"Tithes": 5})


def test_a_month_in_two_tables_is_not_guessed_at():
    budget = read("Ether,M1,M2\nLeft,42,43\nEther,M1,M2\nLeft,7,8")
    assert [fault.cell for fault in budget.faults] == ["B4", "C4"]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("Month,Ether in,Ether left\nStart,,40\nJan,2,42\nFeb,1,43", "C2"),
        ("Ether,Starting balance,M1,M2\nLeft,40,42,43\nTithes,0,2,1", "B2"),
        ("Month,What,Ether,Balance\n,Brought forward,,40\nM1,Tithes,2,42\nM2,Tithes,1,43", "D2"),
    ],
)
def test_a_start_before_the_first_month_is_its_opening(text, cell):
    budget = read(text)
    first, second = budget.claims
    assert (budget.faults, budget.warnings, second.opening) == ([], [], None)
    assert (first.opening.amount, *first.opening.row.letters.values()) == (40, cell)
