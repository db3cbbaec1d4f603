"""Headings such as `Dead mages` and `Wishlist`, and other things that a player's layout must not change."""

import pytest

from loe.rules.problems import Refused
from loe.rules.remedies import Remap
from loe.workbooks.read.spreadsheet import parse_maps
from tests.support.layouts import ARMY, ASH, HEADER, LIVING, UNITS, book, imported, read, statuses


@pytest.mark.parametrize("heading", ["Dead mages", "## Dead", "[b]Killed in action:[/b]", "Mages (deceased)"])
def test_the_dead_are_dead_up_to_the_next_section(heading):
    roster = imported(f"{LIVING}{heading}\n{ASH}{ARMY}")
    assert statuses(roster) == {"Olenka": "active", "Ash": "dead"}
    assert roster.power.units["pikes"].owned == 2
    assert "unread" not in [warning.code for warning in roster.warnings]


@pytest.mark.parametrize("tab", ["Mages", "Sheet1"])
def test_a_heading_within_a_table_does_not_reach_the_table_beside_it(tab):
    mages = [HEADER, ["Olenka", "Master", "Mental 3"], ["Dead"], ["Ash", "Adept", "Mental 2"]]
    roster = imported(book(**{tab: {"A1": mages, "F4": UNITS}}))
    assert statuses(roster) == {"Olenka": "active", "Ash": "dead"}
    assert len(roster.power.units) == 2


@pytest.mark.parametrize("heading", ["Planned units", "## Wishlist"])
def test_what_is_only_planned_is_listed_and_left_out(heading):
    roster = imported(f"{ARMY}{heading}\n5x Dragons (ML5, base 9)\n{LIVING}")
    assert (list(roster.power.units), list(roster.power.mages)) == (["pikes"], ["olenka"])
    assert [warning.cell for warning in roster.warnings if warning.code == "skipped-row"] == ["line 4"]


def test_a_status_beyond_a_blank_cell_is_no_heading():
    rows = [[*HEADER, "Place", "Status"], ["Ash", "Adept", "Mental 2", None, "dead"], ["Olenka", "Master", "Mental 3"]]
    assert statuses(imported(book(Sheet={"A1": rows}))) == {"Ash": "dead", "Olenka": "active"}


def test_a_tab_s_name_is_a_heading():
    mages = {"A1": [HEADER, ["Olenka", "Master", "Mental 3"]]}
    dead = {"A1": [HEADER, ["Ash", "Adept", "Mental 2"]]}
    roster = imported(book(Mages=mages, Dead_mages=dead, Wishlist={"A1": UNITS}))
    assert (statuses(roster), roster.power.units) == ({"Olenka": "active", "Ash": "dead"}, {})


@pytest.mark.parametrize(
    ("text", "way_out"),
    [
        (f"Captured\n{ASH}", Remap("Captured", ("Mages", "captive", "dead", ""))),
        (f"Dead\n{ASH}", Remap("Dead", ("Mages", "captive", "dead", ""))),
        ("Dead\n2x Skeletons (ML2, base 1)", Remap("Dead", ("Units", ""))),
        (f"Dead mages\n{ASH}## Northern school\nTemur, Adept, Mental 1", Remap("Northern school", ("Mages",))),
        (f"Wishlist\n{ARMY}", Remap("Wishlist", ("Units",))),
        (f"Dead: {ASH}", None),
    ],
)
def test_a_doubtful_heading_is_refused(text, way_out):
    (problem,) = read(LIVING + text, power="Karsk")[0].problems
    assert (problem.cell, problem.remedy) == ("line 3", way_out)


@pytest.mark.parametrize(
    ("ours", "status"), [("captive", "captive"), ("Dead", "dead"), ("Mages", "active"), ("", None)]
)
def test_a_map_settles_it(ours, status):
    assert statuses(imported(f"{LIVING}Captured\n{ASH}", f"Captured={ours}")).get("Ash") == status


@pytest.mark.parametrize("name", ["The Fallen", "Lost Legion"])
def test_a_name_is_no_heading(name):
    assert imported(f"Army\n## {name}\nTL2, base 1, 3 batches").power.units[name.lower()].owned == 3


@pytest.mark.parametrize(
    "content",
    [
        "Ash, Adept, Mental 2, Place: Karsk.\nTemur, Adept, Mental 2, Place: Karsk",
        book(Mages={"A1": [[*HEADER, "Place"], ["Ash", "Adept", "Mental 2", "Karsk."]]}),
    ],
    ids=["text", "sheet"],
)
def test_a_place_loses_its_trailing_punctuation(content):
    assert {mage.place for mage in imported(content).power.mages.values()} == {"Karsk"}


def test_a_map_may_name_a_school_of_the_campaign():
    assert parse_maps(["Bones=Necromancy"], {"Necromancy": ()}) == {"Bones": "Necromancy"}
    with pytest.raises(Refused, match="Necromancy"):
        parse_maps(["Bones=Necromancy"])


@pytest.mark.parametrize("section", ["[spoiler=Orders]\n{}\n[/spoiler]", "## Orders\n{}"])
def test_the_first_orders_on_a_powers_page_add_no_mage(section):
    roster = imported(LIVING + section.format("Adepts cast Mental 3 every month"))
    assert statuses(roster) == {"Olenka": "active"}
    assert [(warning.code, warning.cell) for warning in roster.warnings] == [("skipped-row", "line 4")]
