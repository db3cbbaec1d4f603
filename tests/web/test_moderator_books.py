"""The moderator's budgets, her exports, and her own workbook."""

import csv
from io import StringIO

import pytest

from tests.support.edits import filled
from tests.support.visits import done, refused, spend, words


def get(site, page):
    return site.client.get(site.links["moderator"] + page)


@pytest.fixture
def played(site):
    site.send("Vael", spend(7))
    site.send("Oshkai", spend(20))
    site.game.turn()
    return site


def test_she_reads_any_powers_budget_by_month_or_by_year(played):
    first = played.read("moderator", "/budgets")
    assert "Vael, year 1" in first and "Other spending −7 −7 Closing 93 93" in first
    by_year = played.read("moderator", "/budgets?power=Oshkai&year=all")
    assert "Ether Y1 All Opening 100 100 Other spending −20 −20 Closing 80 80" in by_year
    assert "no budget for Y4" in words(get(played, "/budgets?year=4"))


def test_the_budget_file_has_one_power_or_all(played):
    def closings(query):
        rows = csv.DictReader(StringIO(get(played, f"/budgets-file?{query}").content.decode("utf-8-sig")))
        return {row["power"]: row["M1"] for row in rows if (row["resource"], row["account"]) == ("Ether", "closing")}

    assert closings("year=1") == {"Vael": "93", "Oshkai": "80"}
    assert closings("power=Oshkai") == {"Oshkai": "80"}


@pytest.mark.parametrize("format", ["csv", "ledger", "beancount"])
def test_an_export_is_the_command_lines_and_leaves_no_file(played, tmp_path, format):
    answer = get(played, f"/ledger?format={format}&power=Vael")
    assert not (played.folder / "exports").exists()
    written = played.game.books.export(format, tmp_path, power="Vael")
    assert answer.content == written.read_bytes()
    assert written.name in answer.headers["Content-Disposition"]
    assert "Oshkai" not in answer.text


def test_her_filled_in_workbook_takes_effect(site):
    event = {"Power": "Vael", "Event": "remove", "Detail": "30 Ether", "Reason": "A fire"}
    book = filled(get(site, "/workbook").content, Events=[event])
    answer = site.open("moderator", "/rulings").post("apply", file=("mine.xlsx", book))
    assert done(answer) and not refused(answer)
    assert site.ether("Vael") == 70
    assert site.ether("Oshkai") == 100
