"""Habits of wikis, Discord and workbooks that could give the wrong power with no word."""

import pytest

from loe.player import check_power
from tests.support.layouts import HEADER, book, read, sound, statuses

SPANNED = {
    "wiki": """{|
! Name !! Rank !! Magic !! Place !! Count
|-
| Maro || Oracle || Mental 5<br>Movement 4 || rowspan="2" | Ostrel || 1
|-
| Wrights || Master || Creation 4 || 2
|-
| Sella || Adept || colspan=2 | Mental 2 || 1
|}""",
    "bbcode": """[table][tr][td]Name[/td][td]Rank[/td][td]Magic[/td][td]Place[/td][td]Count[/td][/tr]
[tr][td]Maro[/td][td]Oracle[/td][td]Mental 5[br]Movement 4[/td][td rowspan=2]Ostrel[/td][td]1[/td][/tr]
[tr][td]Wrights[/td][td]Master[/td][td]Creation 4[/td][td]2[/td][/tr]
[tr][td]Sella[/td][td]Adept[/td][td colspan="2"]Mental 2[/td][td]1[/td][/tr][/table]""",
}


@pytest.mark.parametrize("markup", SPANNED)
def test_a_spanning_cell_keeps_the_others_under_their_headers(markup):
    power, warnings, _ = sound(SPANNED[markup])
    places = {mage.name: mage.place for mage in power.mages.values()}
    assert places == {"Maro": "Ostrel", "Wrights 1": "Ostrel", "Wrights 2": "Ostrel", "Sella": ""}
    assert (power.mages["maro"].magic, warnings) == ({"Mental": 5, "Movement": 4}, [])


@pytest.mark.parametrize(
    "content",
    [
        "{|\n! Unit !! TL !! Base<br>cost !! Caps\n|-\n| Dragoons || 3 || 2 || carbines<br>horses\n|}",
        "{|\n! Unit !! TL !! Base !! Caps\n|-\n| Dragoons || 3 || 2 ||\n* carbines\n* horses\n|}",
        "| Unit | TL | Base | Caps |\n|-|-|-|-|\n| Dragoons | 3 | 2 | carbines<br>horses |",
        book(Units={"A1": [["Name", "Kind", "Base", "Level", "Caps"], ["Dragoons", "tech", 2, 3, "carbines\nhorses"]]}),
    ],
    ids=["wiki", "wiki list", "markdown", "workbook"],
)
def test_capabilities_may_be_one_to_a_line_in_a_cell(content):
    assert [each.name for each in sound(content)[0].units["dragoons"].design.named] == ["carbines", "horses"]


def test_several_things_in_one_line():
    mages = "2 Adepts (Creation 2) and 1 Disciple (Mental 1); Ash, Master, Mental 3, Movement 2"
    power, warnings, _ = sound(f"{mages}\n3x Pikes (TL2, base 1), Bows (TL2, base 1, +1 yew, 1 batch)")
    assert {mage.name: mage.magic for mage in power.mages.values()} == {
        "Adepts 1": {"Creation": 2},
        "Adepts 2": {"Creation": 2},
        "Disciple": {"Mental": 1},
        "Ash": {"Mental": 3, "Movement": 2},
    }
    units = {unit.name: (unit.owned, unit.design.capabilities) for unit in power.units.values()}
    assert (units, warnings) == ({"Pikes": (3, 0), "Bows": (1, 1)}, [])


def test_a_status_needs_no_header():
    assert statuses(read("**Tam** (Master) — Creation 3 *(dead)*", power="Karsk")[0]) == {"Tam": "dead"}


def test_the_power_as_it_was_read_shows_who_is_dead():
    checked = check_power(("Karsk.txt", b"== Karsk ==\nTam, Master, Creation 3, dead\nUna, Adept, Mental 1"))
    assert [(mage.name, mage.status) for mage in checked.profile.mages] == [("Tam", "dead"), ("Una", "active")]


@pytest.mark.parametrize(
    "content",
    [
        "Pell (Adept) — Movement 2 ☠️",
        "| Name | Rank | Magic |\n| Pell † | Adept | Movement 2 |",
        book(Sheet={"A1": [HEADER, ["Pell (deceased)", "Adept", "Movement 2"]]}),
        book(Mages={"A1": [HEADER, ["Pell †", "Adept", "Movement 2"]]}),
    ],
    ids=["emoji", "dagger", "word", "Mages tab"],
)
def test_a_sign_of_death_is_pointed_out(content):
    (warning,) = sound(content)[1]
    assert (warning.code, warning.column.split()[0]) == ("unread", "Pell")


@pytest.mark.parametrize(
    "text", ["~~Hob~~ (Adept), Mental 1", "| Name | Rank | Magic |\n| ~~Hob~~ | Adept | Mental 1 |"]
)
def test_a_mage_whose_name_is_struck_out_is_not_renamed(text):
    (problem,) = read(text, power="Karsk")[0].problems
    assert "struck through" in problem.message


@pytest.mark.parametrize("name", ["~~Drakes~~", "Drakes, when they hatch"])
def test_the_lines_under_a_name_that_is_not_read_do_not_join_the_design_above(name):
    power, warnings, _ = sound(f"Army\nPikes (TL2, base 1)\n{name}\n+2 wings")
    assert power.units["pikes"].design.capabilities == 0
    assert {warning.cell for warning in warnings} == {"line 3", "line 4"}


def test_a_sentence_that_leads_in_to_a_list_is_a_heading():
    (warning,) = sound("Army\nPikes (TL2, base 1)\nThese belong to our ally in the north.\nWolves (TL2, base 1)")[1]
    assert (warning.code, warning.cell) == ("unknown-heading", "line 3")


def test_a_subtitle_or_a_table_of_contents_heads_nothing():
    assert sound("# Karsk\nlast updated in spring\n__TOC__\n## Treasury\nEther: 5")[1] == []


def test_a_first_line_with_a_figure_is_not_dropped_as_a_title():
    assert [warning.cell for warning in sound("Gold: 40\nEther: 5")[1]] == ["line 1"]


def test_two_tabs_cannot_name_two_powers():
    tabs = {"Us": {"A1": [["Nation", "Karsk"], ["Ether", 5]]}, "Them": {"A1": [["Nation", "Vael"], ["Geodes", 5]]}}
    (problem,) = read(book(**tabs))[0].problems
    assert (problem.sheet, problem.cell) == ("Them", "A1")
