"""The example campaign is a real one, and shows all that the game has."""

from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from loe.campaign import Campaign
from loe.campaign.folder import Folder
from loe.engine.orders.actions import ACTIONS
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.ranks import Rank
from loe.shipped import shipped
from scripts.example.sheets import example_sheets
from tests.support.guides import follow
from tests.support.play import codes, run_loe

pytestmark = pytest.mark.slow

POWERS = {"Brackwater", "Dunmarrow", "Oshkai", "Thornmere", "Vael"}


@pytest.fixture(scope="module")
def months(demo):
    with Folder(Path(demo["folder"])).unit_of_work() as uow:
        return [uow.month(parse_turn(f"Y1 M{month}")) for month in range(1, 13)]


@pytest.fixture(scope="module")
def reports(months):
    return [report for month in months for report in month.reports.values()]


def test_it_plays_a_year_whose_books_and_replay_are_clean(demo):
    status = run_loe("-C", demo["folder"], "status")
    assert (status["year"], status["month"], set(status["powers"])) == (2, 1, POWERS)
    assert run_loe("-C", demo["folder"], "audit", "--replay")["problems"] == []


def test_it_names_a_mid_year_workbook_and_writes_every_months(demo):
    shown = Path(next(iter(demo["workbooks"].values())))
    assert shown.name == "Vael-Y1-M07.xlsx"
    assert run_loe("verify", shown)["dice"] > 0
    assert len(list(Path(demo["folder"]).glob("workbooks/*/*.xlsx"))) == 13 * len(POWERS)


def test_the_commands_in_the_players_guide_work_on_its_workbooks(demo, monkeypatch, capsys):
    follow("player.md", Path(demo["folder"], "workbooks"), monkeypatch, capsys)


def test_it_refuses_a_folder_that_holds_a_campaign(demo):
    assert codes(run_loe("demo", demo["folder"], exits=1)["problems"]) == ["exists"]


def test_it_carries_out_every_action(reports):
    assert {result.action for report in reports for result in report.results if result.accepted} == set(ACTIONS)


def test_one_power_gives_all_its_orders_by_post(reports):
    its_own = [report for report in reports if report.name == "Brackwater"]
    assert len(its_own) == 12
    assert {result.row.file for report in its_own for result in report.results} >= {"Y1-M01.txt", "Y1-M12.txt"}


def test_it_releases_every_kind_of_magic_under_every_module(reports):
    releases = [release for report in reports for release in report.releases]
    assert {release.module for release in releases if release.rolls} == {"aethyr", "wild", "residue", "isil"}
    assert {release.casting.form for release in releases} == {"spell", "enchantment", "summoning"}
    assert any(release.casting.doomsday for release in releases)
    assert {release.verdict for release in releases} == {"", "weakened", "countered"}


def test_the_moderator_rules_on_a_bargain_a_price_a_range_and_counters(months):
    ruled = {(question.topic, question.answer) for month in months for question in month.questions if question.answer}
    assert ruled == {
        ("bargain", "defer"),
        ("bargain", "approve"),
        ("unpriced enchantment", "price"),
        ("range", "approve"),
        ("price", "approve"),
        ("counter", "weakened"),
        ("counter", "countered"),
    }


def test_both_of_its_trades_are_matched(reports):
    trades = [result for report in reports for result in report.results if result.action == "trade"]
    assert len(trades) == 4
    assert {trade.partner for trade in trades} == {trade.id for trade in trades}


def test_every_item_of_its_catalogue_says_that_it_is_an_example(demo):
    assert {item.note for item in Campaign(demo["folder"]).catalogue().values()} == {
        "An example, not the game's figures"
    }


def income_from(demo, item, power, resource):
    """In each month of the year."""
    flow = run_loe("-C", demo["folder"], "budget", power, "--year", 1)["powers"][power]["resources"][resource]
    [source] = [each for each in flow["sources"] if (each["account"], each["name"]) == ("income", item)]
    return list(source["amounts"].values())


def test_one_power_grows_its_income(demo):
    """Oshkai orders a Trading Post in M3 and in M5, and a Ley Well in M7."""
    assert income_from(demo, "Trading Post", "Oshkai", "Wealth") == [0, 0, 0, 3, 3, *[6] * 7]
    assert income_from(demo, "Ley Well", "Oshkai", "Ether") == [*[0] * 8, *[2] * 4]


def test_one_power_trains_a_mage(demo):
    [vael] = [power for power in Campaign(demo["folder"]).status().value.playing if power.name == "Vael"]
    assert vael.mages["pell"].rank is Rank.ADEPT


def test_a_region_changes_hands_and_pays_its_new_owner(demo):
    """Dunmarrow's well at Greyford is ready in M4, and Vael takes the place after M6."""
    assert income_from(demo, "Ley Well", "Dunmarrow", "Ether") == [0, 0, 0, 2, 2, 2, *[0] * 6]
    assert income_from(demo, "Ley Well", "Vael", "Ether") == [*[0] * 6, *[2] * 6]
    assert run_loe("-C", demo["folder"], "status")["powers"]["Vael"]["assets"] == {"Ley Well": 1, "Toll Bridge": 1}


def test_only_its_honest_mistakes_are_refused(reports):
    refused = [(show_turn(r.turn), r.name, p.code) for r in reports for result in r.results for p in result.problems]
    assert refused == [
        ("Y1 M2", "Thornmere", "aoe-over-rank"),
        ("Y1 M2", "Vael", "unknown-mage"),
        ("Y1 M5", "Dunmarrow", "cannot-afford"),
        ("Y1 M6", "Vael", "aoe-over-rank"),
    ]


def test_the_shipped_sheets_are_what_their_script_writes():
    """By their cells, since compression differs between systems."""

    def cells(data):
        return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(BytesIO(data), read_only=True)}

    folder, written = shipped("sheets"), example_sheets()
    kept = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.xlsx")}
    assert kept.keys() == written.keys()
    stale = [name for name, data in written.items() if data != kept[name] and cells(data) != cells(kept[name])]
    assert not stale, "run python -m scripts.example"
