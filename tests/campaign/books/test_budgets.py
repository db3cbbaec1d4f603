"""Budgets by source, for any year.

Vael joins in Y1 M11 with 40 Ether. It gains 5 a month and 20 a year, and pays 1 a month. In M1 its mage costs 3 and its
two batches of Guard 2. It spends 4 in Y1 M12, so Y1 ends with 44. Korr joins in Y2 M1, with 7 Ether.
"""

import csv
import zipfile
from decimal import Decimal

import pytest

from loe.campaign import Campaign
from loe.cli import main
from scripts.make_fixtures import FIXTURES
from tests.support.play import Game, codes

GUARD = {"Name": "=Guard", "Kind": "technomagical", "Base cost": 1, "Advancement": 2, "Batches": 2, "EU": 1}


@pytest.fixture(scope="module")
def new_year(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("budgets") / "game", "--start", "Y1 M11")
    game.join(
        "Vael",
        Budget=[{"Resource": "Ether", "Balance": 40, "Yearly income": 20, "Monthly income": 5, "Monthly upkeep": 1}],
        Mages=[{"Name": "Ysolde", "Rank": "Archmage", "Magic": "Destruction 5", "Upkeep": 3}],
        Units=[GUARD],
    )
    game.turn()
    game.turn(Vael=[{"Action": "spend", "Amount": "4 Ether"}])
    game.join("Korr", Budget=[{"Resource": "Ether", "Balance": 7}])
    return game


def ether(answer, power="Vael"):
    return answer["powers"][power]["resources"]["Ether"]


def by_source(flow, period):
    return {(each["account"], each["kind"], each["name"]): each["amounts"][period] for each in flow["sources"]}


def test_a_past_year_has_its_months_and_only_the_powers_that_had_joined(new_year):
    answer = new_year.run("budget", "--year", "Y1")
    assert list(answer["powers"]) == ["Vael"]
    assert answer["powers"]["Vael"]["forecast_from"] is None
    assert ether(answer)["opening"] == {"M11": 40, "M12": 44}
    assert ether(answer)["accounts"] == {
        "income": {"M11": 5, "M12": 5},
        "upkeep": {"M11": -1, "M12": -1},
        "other spending": {"M11": 0, "M12": -4},
    }
    assert ether(answer)["closing"] == {"M11": 44, "M12": 44}


def test_the_open_year_is_forecast_and_itemised(new_year):
    answer = new_year.run("budget", "Vael")
    assert (answer["year"], list(answer["powers"])) == (2, ["Vael"])
    assert answer["powers"]["Vael"]["forecast_from"] == {"year": 2, "month": 1}
    assert by_source(ether(answer), "M1") == {
        ("income", "Budget sheet", ""): 25,
        ("upkeep", "Budget sheet", ""): -1,
        ("upkeep", "mages", ""): -3,
        ("upkeep", "unit", "=Guard"): -2,
    }
    assert ether(answer)["closing"]["M12"] == 44 + 20 + 12 * 4 - 5


def test_all_years_stand_side_by_side(new_year):
    answer = new_year.run("budget", "--year", "all")
    assert ether(answer)["accounts"]["income"] == {"Y1": 10, "Y2": 80}
    assert ether(answer)["closing"] == {"Y1": 44, "Y2": 107}
    assert ether(answer, "Korr")["closing"] == {"Y2": 7}


def test_the_table_sets_each_source_under_its_total(new_year, capsys):
    with pytest.raises(SystemExit):
        main(["-C", str(new_year.folder), "budget", "Vael", "--year", "all"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:9] == [
        "Vael, all years (a forecast from Y2 M1 on)",
        "Ether Y1 Y2 All",
        "Opening 40 44 40",
        "Income +10 +80 +90",
        "Upkeep -2 -17 -19",
        "on the Budget sheet -2 -12 -14",
        "of mages -3 -3",
        "of =Guard batches -2 -2",
        "Other spending -4 -4",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("year", "column"), [(1, "M12"), (1, "Year"), (2, "Year"), ("all", "Y2")])
def test_the_frame_s_rows_add_up_to_its_closing_balances(new_year, year, column):
    frame = Campaign(new_year.folder).books.budget_frame(year=year)
    closing = frame.account == "closing"
    added = frame[~closing].groupby(["power", "resource"])[column].sum()
    assert added.to_dict() == frame[closing].set_index(["power", "resource"])[column].to_dict()
    assert added["Vael", "Ether"] == Decimal(44 if year == 1 else 107)


def test_the_csv_keeps_names_as_text_and_to_one_power(new_year, tmp_path):
    path = tmp_path / "vael.csv"
    for _ in range(2):
        new_year.run("budget", "Vael", "--year", "all", "--out", path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["power"] for row in rows} == {"Vael"}
    assert [(row["name"], row["Y1"], row["Y2"]) for row in rows if row["kind"] == "unit"] == [("'=Guard", "0", "-2")]


def test_the_csv_replaces_no_other_file(new_year, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("power,notes\n")
    assert codes(new_year.run("budget", "--out", path, exits=1)["problems"]) == ["file-exists"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--year", "3"], "the campaign has no budget for Y3; ask for Y1 to Y2"),
        (["Korr", "--year", "1"], "Korr has no budget for Y1; ask for Y2"),
        (["--year", "spring"], "'spring' is not a year; type one as in Y2, or all"),
    ],
)
def test_a_year_with_no_budget_is_refused(new_year, arguments, message):
    assert [problem["message"] for problem in new_year.run("budget", *arguments, exits=1)["problems"]] == [message]


def test_months_stored_by_the_first_release_are_itemised(game):
    """In its example, Vael's mages cost 6 + 4 + 2 + 3 × 1 + 1, and each of two batches of Glass Lancers 1."""
    with zipfile.ZipFile(FIXTURES / "demo-0.1.0" / "campaign.zip") as archive:
        archive.extractall(game.folder)
    assert by_source(ether(game.run("budget", "Vael", "--year", "1")), "M1") == {
        ("income", "Budget sheet", ""): 48 + 6,
        ("upkeep", "Budget sheet", ""): -1,
        ("upkeep", "mages", ""): -16,
        ("upkeep", "unit", "Glass Lancers"): -2,
    }
