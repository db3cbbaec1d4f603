"""The moderator's update of a power that has played, in which a blank means "as it is"."""

import pytest

from loe.campaign import Campaign
from scripts.forms import workbook
from tests.support.edits import filled
from tests.support.messages import mentions
from tests.support.play import Game
from tests.support.powers import VAEL, cell, edited, places

MAGES = """
    | Name   | Rank   | Magic | Count | Circle | Upkeep | Place | Module | Module settings |
    | Ysolde | Oracle | D5    |       |        | 6      | Keep  | aethyr | steer=steady    |
    | Choir  | Adept  | D3    | 2     |        | 1      |       | isil   |                 |
    | Ash    | Master | D4    |       | Twins  | 2      |       |        |                 |
    | Elm    | Adept  | D2    |       | Twins  | 2      |       |        |                 |
"""


def joined(folder):
    game = Game(folder / "game")
    game.join("Vael", **VAEL | {"Mages": MAGES})
    game.turn()
    return game


@pytest.fixture(scope="module")
def vael(tmp_path_factory):
    """Only dry runs and refusals are tried on it."""
    return joined(tmp_path_factory.mktemp("update"))


def changes(game, file):
    return game.run("import", file, "--update", "--dry-run")["powers"]["Vael"]["changes"]


@pytest.mark.slow
def test_a_fresh_template_changes_only_what_is_typed_into_it(vael, loe, tmp_path):
    def type_in(book):
        book["Power"]["B1"] = "Vael"
        cell(book["Budget"], "Yearly income", 2).value = 50

    loe("template", blank := tmp_path / "blank.xlsx")
    mages = [{"Name": "Ysolde", "Rank": "Archmage", "Magic": "D5"}]
    file = edited(vael.file(filled(blank.read_bytes(), Mages=mages, Units=[{"Name": "Golems"}])), type_in)
    assert changes(vael, file) == ["Budget, Ether: Yearly income 0 → 50", "Mages, Ysolde: Rank Oracle → Archmage"]


@pytest.mark.parametrize(
    ("sheet", "row", "change"),
    [
        ("Mages", {"Name": "ysolde", "Upkeep": 7}, "Ysolde: Upkeep 6 → 7"),
        ("Mages", {"Name": "Ysolde", "Upkeep": 0}, "Ysolde: Upkeep 6 → 0"),
        ("Mages", {"Name": "Ysolde", "Upkeep": "none", "Place": "None"}, "Ysolde: Upkeep 6 → 0; Place Keep → blank"),
        ("Mages", {"Name": "Ysolde", "Upkeep": 7, "Module": "aethyr"}, "Ysolde: Upkeep 6 → 7"),
        ("Mages", {"Name": "Ysolde", "Module": "none"}, "Ysolde: Module aethyr steer=steady → blank"),
        ("Mages", {"Name": "Ysolde", "Module": "wild"}, "Ysolde: Module aethyr steer=steady → wild"),
        ("Mages", {"Name": "Ysolde", "Module settings": "none"}, "Ysolde: Module aethyr steer=steady → aethyr"),
        ("Mages", {"Name": "Choir", "Upkeep": 3}, "Choir 1 to Choir 2: Upkeep 1 → 3"),
        ("Mages", {"Name": "Choir 2", "Rank": "Master"}, "Choir 2: Rank Adept → Master"),
        ("Mages", {"Name": "Twins", "Upkeep": 3}, "Ash to Elm: Upkeep 2 → 3"),
        ("Budget", {"Resource": "PP", "Monthly income": "", "Expires": "none"}, "PP: Expires year → never"),
        ("Units", {"Name": "Guard", "Advancement": 3, "Place": ""}, "Guard: Advancement 2 → 3"),
        ("Units", {"Name": "Golems", "Type": "none"}, "Golems: Type infantry → blank"),
    ],
)
def test_a_row_needs_only_its_name_and_what_changes(vael, sheet, row, change):
    assert changes(vael, vael.file(workbook("Vael", **{sheet: [row]}))) == [f"{sheet}, {change}"]


def test_what_is_new_needs_its_required_columns(vael):
    sheets = {"Mages": [{"Name": "Isolde", "Rank": "Adept"}, {"Name": "Twins", "Count": 3, "Magic": "D2"}]}
    file = vael.file(workbook("Vael", Units=[{"Name": "Pikes", "Kind": "technological", "Base cost": 1}], **sheets))
    problems = vael.run("import", file, "--update", exits=1)["problems"]
    assert [problem["column"] for problem in problems] == ["Magic", "Rank", "Advancement"]
    assert mentions(problems[0]["message"], "mage", "Vael", "Magic")


def test_none_does_not_clear_a_required_column(vael):
    file = vael.file(workbook("Vael", Mages=[{"Name": "Choir", "Rank": "none"}]))
    assert places(vael.run("import", file, "--update", exits=1)["problems"]) == [("Mages", "B2")]


@pytest.mark.slow
def test_a_higher_count_adds_members_like_the_others(tmp_path):
    game = joined(tmp_path)
    game.run("import", game.file(workbook("Vael", Mages=[{"Name": "Choir", "Count": 3}])), "--update")
    choir = Campaign(game.folder).power_view("Vael").power.members("Choir")
    assert [(str(mage.rank), mage.upkeep, mage.module.module) for mage in choir] == [("Adept", 1, "isil")] * 3
