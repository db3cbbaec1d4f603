"""Nothing is taken from under a heading that loe does not understand without a word to the moderator."""

import pytest

from loe.rules.remedies import Remap
from tests.support.layouts import ARMY, ASH, HEADER, LIVING, UNITS, book, imported, read, statuses
from tests.support.messages import mentions

GONE = "Gone to the gods"
OLENKA_ROW = ["Olenka", "Master", "Mental 3"]
ASH_ROW = ["Ash", "Adept", "Mental 2"]
WIKI_TABLE = "{|\n|+ %s\n! Name !! Rank !! Magic\n|-\n| Ash || Adept || Mental 2\n|}\n"
LAYOUTS = {
    "plain": f"{LIVING}{GONE}\n{ASH}{ARMY}",
    "bold": f"{LIVING}[b]{GONE}:[/b]\n{ASH}{ARMY}",
    "italic": f"{LIVING}''{GONE}''\n{ASH}{ARMY}",
    "spoiler": f"{LIVING}[spoiler={GONE}]\n{ASH}[/spoiler]\n{ARMY}",
    "in one line of a wiki": f"{LIVING}{GONE}<br>{ASH}{ARMY}",
    "story between": f"{LIVING}## {GONE}\nWe light a lamp for each of them.\n{ASH}## {ARMY}",
    "over a section": f"## {LIVING}## {GONE}\n### Mages\n{ASH}## {ARMY}",
    "at the top": f"## {GONE}\n{ASH}## {LIVING}",
    "caption": LIVING + WIKI_TABLE % GONE,
    "within a table": book(Sheet1={"A1": [HEADER, OLENKA_ROW, [GONE], ASH_ROW]}),
    "within the Mages tab": book(Mages={"A1": [HEADER, OLENKA_ROW, [GONE], ASH_ROW]}),
    "in the margin": book(Sheet1={"C1": [HEADER, OLENKA_ROW], "A4": [[GONE]], "C5": [HEADER, ASH_ROW]}),
    "over the names": book(Sheet1={"A1": [HEADER, OLENKA_ROW], "A4": [[GONE, *HEADER[1:]], ASH_ROW]}),
    "tab": book(Mages={"A1": [HEADER, OLENKA_ROW]}, **{GONE: {"A1": [HEADER, ASH_ROW]}}),
}


def doubts(roster):
    return [warning for warning in roster.warnings if warning.code == "unknown-heading"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_heading_is_named_with_what_was_taken_and_a_way_out_that_works(layout):
    (warning,) = doubts(imported(LAYOUTS[layout]))
    assert ": Ash (" in warning.message
    assert (warning.remedy.theirs.rstrip(":"), warning.remedy.ours) == (GONE, ("Mages", "captive", "dead", ""))
    for ours, status in (("dead", "dead"), ("Mages", "active"), ("", None)):
        roster = imported(LAYOUTS[layout], f"{GONE}={ours}")
        assert (statuses(roster).get("Ash"), statuses(roster)["Olenka"], doubts(roster)) == (status, "active", [])


def test_one_warning_gives_every_line():
    roster = imported(f"{ARMY}Seen across the river\n5x Dragons (ML5, base 9)\n2x Wyrms (ML4)\nBase cost: 2\n{LIVING}")
    (warning,) = (warning for warning in roster.warnings if warning.code != "upkeep-unknown")
    assert warning.cell == "line 3"
    assert mentions(warning.cause, "Dragons", "Wyrms", "4", "6")


@pytest.mark.parametrize("heading", ["Mages (gone to the gods)\n", "Mages (gone to the gods): ", "🕯 Gone\n"])
def test_a_known_word_or_an_emoji_does_not_hide_the_rest(heading):
    assert doubts(imported(f"{LIVING}{heading}{ASH}"))


def test_so_it_is_with_a_budget():
    (warning,) = doubts(imported("## Budget\nEther: 5\n## Owed to Orm\nGeodes: 3"))
    assert "Geodes (line 4)" in warning.message


def test_a_heading_for_units_does_not_pass_over_a_mage():
    (warning,) = doubts(imported(f"{ARMY}## Enemy forces\n{ASH}"))
    assert "Ash (line 4)" in warning.message


@pytest.mark.parametrize("heading", ["Wishlist for next year", "Enemy forces seen", "## Lost at the ford in Y2"])
def test_a_word_that_sets_things_apart_refuses_any_heading_but_a_name(heading):
    text = f"{ARMY}{heading}\n5x Dragons (ML5, base 9)"
    (problem,) = read(text, power="Karsk")[0].problems
    assert (problem.cell, problem.remedy) == ("line 3", Remap(heading.strip("# "), ("Units", "")))
    assert list(imported(text, f"{heading.strip('# ')}=").power.units) == ["pikes"]


@pytest.mark.parametrize("heading", ["Dead Marshes", "The Lost Legion", "Northern army", "Iron Pass"])
def test_a_place_or_an_army_s_name_is_imported(heading):
    assert imported(f"== Army ==\n=== {heading} ===\n2x Pikes (TL2, base 1)").power.units["pikes"].owned == 2


@pytest.mark.parametrize("heading", ["Infantry", "2nd Army", "Karsk's fleet", "Garrison of Ford", "Army (4 PP)"])
def test_a_heading_of_plain_words_needs_no_warning(heading):
    assert doubts(imported(f"== {heading} ==\n2x Pikes (TL2, base 1) at Ford")) == []


def test_the_only_tab_may_have_any_name():
    assert doubts(imported(book(Spring_muster={"A1": UNITS}))) == []


def test_a_heading_ends_at_the_next_of_its_level():
    text = f"== Mages ==\n=== Dead ===\n{ASH}=== Northern school ===\nTemur, Adept, Mental 1"
    assert statuses(imported(text)) == {"Ash": "dead", "Temur": "active"}
