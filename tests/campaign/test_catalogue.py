"""Importing a catalogue, and a power's assets. The figures are made up for these tests."""

import pytest

from loe import player
from loe.campaign import Campaign, Upload
from loe.rules.catalogue import Asset, by_place
from loe.rules.problems import Refused
from scripts.forms import workbook
from tests.support.catalogue import CATALOGUE

BUDGET = "| Resource | Balance |\n| PP | 50 |"
ASSETS = "| Name | Count | Place | Due |\n| well | 2 | Spire | |\n| Laborium | | | M3 |"


def csv(text):
    return Upload("catalogue.csv", text.encode())


def vael(assets=ASSETS):
    return Upload("Vael.xlsx", workbook("Vael", Budget=BUDGET, Assets=assets))


@pytest.fixture
def campaign(tmp_path):
    return Campaign.create(tmp_path / "game")


def faults(call, *arguments):
    with pytest.raises(Refused) as refusal:
        call(*arguments)
    return sorted((problem.cell, problem.code) for problem in refusal.value.problems)


def test_every_faulty_cell_is_named(campaign):
    text = "Name,Price,Effect,Needs\nA,5,flies,B\nB,,,A\na,,,\nC,,spells cost 75,Moat\nD,,,D\n,1 PP,,"
    assert faults(campaign.import_catalogue, csv(text)) == [
        ("A4", "duplicate-name"),
        ("A7", "unreadable"),
        ("B2", "unreadable"),
        ("C2", "unknown-effect"),
        ("C5", "unknown-effect"),
        ("D2", "circular-need"),
        ("D3", "circular-need"),
        ("D5", "unknown-need"),
        ("D6", "circular-need"),
    ]
    assert campaign.catalogue() == {}


def test_a_new_resource_is_doubted_once_there_are_budgets_to_compare_it_with(campaign):
    def doubts():
        warnings = campaign.import_catalogue(csv("Name,Price\nPan,2 Salt\nWell,2 Ethr")).warnings
        return [(warning.code, warning.cell) for warning in warnings]

    assert doubts() == [("unknown-resource", "B3")]
    campaign.import_powers([vael(assets="| Name |\n| Pan |")])
    assert doubts() == [("unknown-resource", "B2"), ("unknown-resource", "B3")]


def test_what_is_held_or_being_built_cannot_be_dropped(campaign):
    campaign.import_catalogue(csv(CATALOGUE))
    campaign.import_powers([vael()])
    assert faults(campaign.import_catalogue, csv("Name,Price\nSpring,1 PP")) == [("", "item-held")] * 2
    assert faults(campaign.import_catalogue, csv("Name,Effect\nWell,rank Master\nLaborium,")) == [("B2", "item-held")]


@pytest.mark.workbooks
def test_a_workbook_carries_the_catalogue_and_the_assets(campaign, tmp_path):
    catalogue = campaign.import_catalogue(csv(CATALOGUE)).value
    [book] = campaign.import_powers([vael()]).files.workbooks.values()
    assert player.check(book).prospect.report.balances["Ether"] == 2 * 3

    twin = Campaign.create(tmp_path / "twin")
    assert twin.import_catalogue(book).value == catalogue
    twin.import_powers([book])
    power = twin.power_view("Vael").power
    assert power.assets == (Asset("Well", 2, "Spire"),)
    assert [(purchase.asset, purchase.due) for purchase in power.purchases] == [(Asset("Laborium"), 2)]

    campaign.turn(allow_missing=True)
    campaign.import_catalogue(csv(CATALOGUE.replace("3 Ether", "5 Ether")))
    campaign.turn(allow_missing=True)
    assert campaign.power_view("Vael").power.balance("Ether") == 2 * 3 + 2 * 5
    findings = campaign.audit(replay=True)
    assert not findings.problems
    assert not findings.warnings


def test_assets_need_the_catalogue(campaign):
    assert "no-catalogue" in [warning.code for warning in campaign.import_powers([vael()], dry_run=True).warnings]
    campaign.import_catalogue(csv(CATALOGUE))
    assert faults(campaign.import_powers, [vael("| Name |\n| Moat |\n| Trial |")]) == [
        ("A2", "unreadable"),
        ("A3", "unreadable"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "## Buildings\n- 2 Wells at Spire\n- Laborium (Keep)\n- Durable",
        "Holdings: Well x2 at Spire, Laborium in Keep; Durable",
        "| Building | Qty | Region |\n|---|---|---|\n| Wells | 2 | Spire |\n| Laborium | 1 | Keep |\n| Durable | 1 | |",
    ],
)
def test_assets_in_a_player_s_own_layout(campaign, text):
    campaign.import_catalogue(csv(CATALOGUE))
    page = f"# Vael\n\n## Budget\nEther: 20\n\n{text}\n"
    outcome = campaign.import_powers([Upload("vael.md", page.encode())])
    assets = by_place(campaign.power_view("Vael").power.assets)
    assert assets == [Asset("Well", 2, "Spire"), Asset("Laborium", 1, "Keep"), Asset("Durable")]
    assert outcome.warnings == []
