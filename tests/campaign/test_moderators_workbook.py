"""The moderator's workbook, as loe writes it, filled in and read back."""

from pathlib import Path

import pytest

from tests.support.messages import suggesting
from tests.support.play import codes
from tests.support.table import BARGAIN, cells, read, spend, words

WINDFALL = {"Power": "Vael", "Event": "add", "Detail": "5 Ether", "Reason": "A windfall"}
CASUALTY = {"Power": "Vael", "Event": "kill", "Subject": "Choir 2", "When": "after orders", "Reason": "An arrow"}
STORM = {"Place": "Spire", "Weave": "storm", "Reason": "Equinox"}
APPROVE = ("Rulings", "bargain", {"Answer": "approve", "Reason": "They like her"})


@pytest.mark.workbooks
def test_a_month_with_questions_takes_a_dry_run_one_filled_in_workbook_and_the_turn(table):
    files = table.orders("Vael", [BARGAIN]), table.orders("Osk")
    before = table.entries()
    book = table.briefing(*files)
    assert table.entries() == before
    [question] = read(book, "Rulings")
    assert "Ysolde" in question["Facts"]

    month = table.run("turn", *files, table.fill(book, APPROVE, Events=[WINDFALL, CASUALTY], Places=[STORM]))
    assert month["balances"]["Vael"]["Ether"] == 40 + 5 - 2
    assert table.power("Vael")["mages"]["Choir 2"]["status"] == "dead"
    told = words(month["workbooks"]["Vael"])
    assert all(reason in told for reason in ("They like her", "A windfall", "An arrow", "Equinox"))


def test_a_turn_that_waits_for_a_ruling_writes_the_workbook_to_answer_in(table):
    problems = table.run("turn", table.orders("Vael", [BARGAIN]), table.orders("Osk"), exits=1)["problems"]
    assert set(codes(problems)) == {"ruling-open"}
    book = table.folder / "moderator" / "moderator-Y1-M01.xlsx"
    assert str(book) in problems[-1]["message"]
    assert [row["Topic"] for row in read(book, "Rulings")] == ["bargain"]


def test_one_fault_refuses_the_whole_workbook_and_every_fault_is_listed_by_cell(table):
    table.submit(Vael=[BARGAIN])
    events = """
        | Power | Event | Subject | Detail  | When         | Reason |
        | Vael  | add   |         | 5 Ether |              | Sound  |
        | Vael  | kill  | Isolde  |         |              | Typo   |
        | Veal  | add   |         | 1 Ether |              | Typo   |
        | Vael  | lose  | Gaurd   | batch 1 | after orders | Typo   |
        | Vael  | add   |         | 1 Ether |              |        |
    """
    wrong = ("Rulings", "bargain", {"Answer": "countered", "Reason": "Wrong kind of answer"})
    book = table.fill(table.briefing(), wrong, Events=events, Places=[STORM | {"Weave": "strom"}])
    before = table.entries()

    problems = table.run("apply", book, exits=1)["problems"]
    found = dict(zip(cells(problems), (problem["message"] for problem in problems), strict=True))
    assert found.keys() == {"Events!C3", "Events!A4", "Events!C5", "Events!F6", "Places!B2", "Rulings!F2"}
    for cell, meant in {"Events!C3": "Ysolde", "Events!A4": "Vael", "Events!C5": "Guard", "Places!B2": "storm"}.items():
        assert suggesting(meant) in found[cell]
    assert {problem["file"] for problem in problems} == {book.name}
    assert (table.entries(), table.ether()) == (before, 40)


def test_a_faulty_workbook_stops_the_turn_and_keeps_none_of_its_files(table):
    book = table.fill(table.briefing(), Events=[WINDFALL, CASUALTY | {"Subject": "Nobody"}])
    before = table.entries()
    assert cells(table.run("turn", table.orders("Vael"), table.orders("Osk"), book, exits=1)["problems"]) == [
        "Events!C3"
    ]
    assert table.entries() == before


def test_applying_it_twice_changes_nothing(table):
    table.submit(Vael=[BARGAIN])
    book = table.fill(table.briefing(), APPROVE, Events=[WINDFALL, CASUALTY], Places=[STORM])
    assert len(table.run("apply", book)["done"]) == 4
    after = table.entries()
    assert table.run("apply", book)["done"] == []
    assert "Nothing was changed" in table.say("apply", book)
    assert table.entries() == after
    assert table.run("turn", book, "--allow-missing")["balances"]["Vael"]["Ether"] == 40 + 5 - 2


def test_a_row_added_to_an_applied_workbook_is_all_that_happens(table):
    book = table.fill(table.briefing(), Events=[WINDFALL])
    table.run("apply", book)
    table.run("apply", table.fill(book, Events=[WINDFALL]))
    assert table.ether() == 40 + 5 + 5


def test_the_next_workbook_shows_what_is_in_force_and_applies_as_nothing(table):
    table.submit(Vael=[BARGAIN])
    table.run("apply", table.fill(table.briefing(), APPROVE, Events=[WINDFALL, CASUALTY], Places=[STORM]))
    book = table.briefing()
    assert [row["Answer"] for row in read(book, "Rulings")] == ["approve"]
    assert [row["Subject"] for row in read(book, "Events") if row["When"] != "happened"] == ["Choir 2"]
    assert [row["Weave"] for row in read(book, "Places")] == ["storm"]
    assert table.run("apply", book)["done"] == []


@pytest.mark.workbooks
def test_clearing_its_row_withdraws_an_event_that_waits(table):
    table.event("Vael", "kill", "Choir 2", "--after-orders")
    book = table.fill(table.briefing(), ("Events", "Choir 2", dict.fromkeys(CASUALTY)))
    assert codes(table.run("apply", book)["warnings"]) == ["event-withdrawn"]
    table.turn()
    assert table.power("Vael")["mages"]["Choir 2"]["status"] == "active"


def test_an_older_workbook_does_not_take_back_what_commands_did_since(table):
    table.run("place", "Spire", "--weave", "storm", "--reason", "Equinox")
    older = table.fill(table.briefing(), Events=[WINDFALL])
    table.run("place", "Spire", "--weave", "rift", "--reason", "It worsens")
    table.event("Vael", "kill", "Choir 2", "--after-orders")
    table.run("apply", older)
    book = table.briefing()
    assert [row["Weave"] for row in read(book, "Places")] == ["rift"]
    assert [row["Subject"] for row in read(book, "Events") if row["When"] != "happened"] == ["Choir 2"]


def test_a_workbook_that_changes_an_earlier_answer_says_so(table):
    table.submit(Vael=[BARGAIN])
    book = table.fill(table.briefing(), APPROVE)
    table.run("rule", table.questions()[0]["id"], "deny", "--reason", "On second thoughts")
    assert codes(table.run("apply", book)["warnings"]) == ["replaced"]


def test_last_months_workbook_is_refused(table):
    book = table.fill(table.briefing(), Events=[WINDFALL])
    table.run("turn", book, "--allow-missing")
    assert codes(table.run("apply", book, exits=1)["problems"]) == ["wrong-turn"]
    assert table.ether() == 40 + 5


def test_a_players_workbook_is_not_taken_for_the_moderators(table):
    assert codes(table.run("apply", table.orders("Vael", [spend(1)]), exits=1)["problems"]) == ["unreadable"]


def test_a_dry_run_never_overwrites_a_workbook_that_is_being_filled_in(table):
    book = table.briefing()
    book.write_bytes(typed := table.fill(book, Events=[WINDFALL]).read_bytes())
    assert Path(table.briefing()).name == "moderator-Y1-M01-2.xlsx"
    assert book.read_bytes() == typed
