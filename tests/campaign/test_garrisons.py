"""A design with a row for each place: on import, on the Units sheet, and when that sheet comes back."""

import pytest

from loe.campaign import Campaign
from scripts.forms import workbook
from tests.support.messages import mentions
from tests.support.play import codes
from tests.support.table import Table, read

pytestmark = pytest.mark.workbooks

MAGES = "| Name | Rank | Magic | Place |\n| Ysolde | Master | Destruction 4 | Home |"
UNITS = """
    | Name  | Kind          | Base cost | Advancement | Batches | Place | Batch numbers |
    | Guard | technological | 1         | TL2         | 6       | Home  |               |
    | Guard |               |           |             | 2.5     | Ford  |               |
"""
MARCHES = """
    | Action | Mage   | Unit  | Quantity | From | Place | Delivery |
    | move   |        | Guard | 5        | Home | Ford  |          |
    | move   |        | Guard | 1        | Home | Keep  | Y1 M4    |
    | move   | Ysolde |       |          |      | Keep  | Y1 M4    |
"""


@pytest.fixture
def war(tmp_path):
    game = Table(tmp_path / "war")
    game.join("Vael", Mages=MAGES, Units=UNITS)
    return game


def vael(game):
    return Campaign(game.folder).status().value.power("Vael")


def test_rows_of_one_design_at_different_places_are_its_garrisons(war):
    assert {place: sum(shares.values()) for place, shares in vael(war).units["guard"].garrisons().items()} == {
        "Home": 6,
        "Ford": 2.5,
    }


@pytest.mark.parametrize(
    ("row", "cell", "cause"),
    [
        ("| Guard | | 2 | | 1 | Keep | |", "C4", "another Base cost in row 2"),
        ("| Guard | technological | 1 | TL2 | 1 | ford | |", "A4", "in row 2 already"),
        ("| Guard | | | | 1 | | |", "F4", "needs its Place"),
        ("| Guard | | | | 1 | Keep | #7 |", "G4", "a batch is in one place"),
    ],
)
def test_a_row_that_contradicts_an_earlier_one_is_refused(war, row, cell, cause):
    [problem] = war.run("import", war.file(workbook("Karth", Units=f"{UNITS.strip()}\n{row}")), exits=1)["problems"]
    assert problem["cell"] == cell
    assert cause in problem["message"]


def test_the_units_sheet_comes_back_with_no_proposal_and_imports_as_the_same_army(war, tmp_path):
    war.turn(Vael=MARCHES)
    form = war.form("Vael")
    rows = [(row["Place"], row["Batches"], row["Batch numbers"], row["Arrives"]) for row in read(form, "Units")]
    assert rows == [("Home", 0, None, None), ("Ford", 7.5, "#2-8, #9 (0.5)", None), ("Keep", 1, "#1", "Y1 M4")]

    answer = war.run("submit", form)
    assert answer["questions"] == []
    assert codes(answer["warnings"]) == ["empty-orders"]

    other = Table(tmp_path / "other", "--start", "Y1 M2")
    other.run("import", form)
    assert (vael(other).units, vael(other).mages) == (vael(war).units, vael(war).mages)


def test_a_workbook_written_before_a_march_raises_nothing(war):
    form = war.file(war.form("Vael").read_bytes())
    war.event("Vael", "move", "Guard", "Keep")
    answer = war.run("submit", form)
    assert answer["questions"] == []
    assert "ledger-stands" not in codes(answer["warnings"])


def test_retyping_a_garrisons_place_moves_nobody(war):
    answer = war.run("submit", war.fill(war.form("Vael"), ("Units", "Ford", {"Place": "Keep"})))
    assert answer["questions"] == []
    [warning] = [warning for warning in answer["warnings"] if warning["code"] == "ledger-stands"]
    assert mentions(warning["message"], "6", "Home", "2.5", "Ford")


def test_a_captured_design_has_a_row_only_where_its_batches_are(table):
    table.join("Korr", Units=UNITS)
    table.event("Korr", "transfer", "Guard", "2 batches at Ford", "--to", "Osk")
    assert [(row["Place"], row["Batches"]) for row in read(table.form("Osk"), "Units")] == [("Ford", 2)]
    assert codes(table.run("submit", table.form("Osk"))["warnings"]) == ["empty-orders"]
