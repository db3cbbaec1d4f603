"""Importing powers, new or from a game that is under way."""

import pytest

from loe.rules.calendar import parse_turn
from loe.rules.house import HouseRules
from loe.workbooks.read.roster.sheets import read_roster
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import workbook
from tests.support.messages import mentions, suggesting
from tests.support.play import Game, codes
from tests.support.powers import VAEL, places

ASH = {"Name": "Ash", "Rank": "Master", "Magic": "Destruction 4"}
GUARD = {"Name": "Guard", "Kind": "technological", "Base cost": 1, "Advancement": 2}
HUSH = {"Name": "Hush", "State": "stored", "Magic": "Mental 2"}
AEGIS = {"Name": "Aegis", "Kind": "enchantment", "State": "active", "Magic": "T3", "Unit": "Guard"}

FAULTS = [
    ("Budget", {"Resource": "Ether", "Balance": "lots"}, "Balance", "type one such as 2"),
    ("Budget", {"Resource": "Ether", "Balance": "1,500"}, "Balance", "could be 1500 or 1.5"),
    ("Budget", {"Resource": "Ether", "Monthly income": -1}, "Monthly income", "type 0 or more"),
    ("Budget", {"Resource": "Ether", "Expires": "mnth"}, "Expires", suggesting("month")),
    ("Mages", ASH | {"Rank": "Mastre"}, "Rank", suggesting("Master")),
    ("Mages", ASH | {"Rank": ""}, "Rank", "needs its Rank"),
    ("Mages", ASH | {"Magic": "Destruction 6"}, "Magic", "up to level 5"),
    ("Mages", ASH | {"Magic": "M2"}, "Magic", "Movement or Mental"),
    ("Mages", ASH | {"Count": 1.5}, "Count", "whole number"),
    ("Mages", ASH | {"Module": "zzz"}, "Module", "aethyr, wild, residue or isil"),
    ("Mages", ASH | {"Module": "aethyr", "Module settings": "zzz=1"}, "Module settings", "steer"),
    ("Mages", ASH | {"Module": "aethyr", "Module settings": "steer=zzz"}, "Module settings", "steady"),
    ("Mages", ASH | {"Module": "residue", "Module memory": "zzz=1"}, "Module memory", "choose from"),
    ("Mages", ASH | {"Module settings": "steer=steady"}, "Module settings", "has no Module"),
    ("Units", GUARD | {"Kind": "zzz"}, "Kind", "technological, technomagical, artificed, summoned"),
    ("Units", GUARD | {"Base cost": 0}, "Base cost", "not above zero"),
    ("Units", GUARD | {"Batches": 3, "Batch numbers": "#1-2"}, "Batch numbers", "come to 2 and Batches says 3"),
    ("Castings", HUSH | {"Mage": "Isolde"}, "Mage", suggesting("Ysolde")),
    ("Castings", HUSH | {"State": "active"}, "State", "a released spell no longer exists"),
    ("Castings", HUSH | {"State": "dormant"}, "State", "only enchantments lie dormant"),
    ("Castings", HUSH | {"State": "preparing", "Mage": ""}, "Mage", "needs its Mage"),
    ("Castings", HUSH | {"State": "preparing", "Mage": "Zoë", "Ready": "Y1 M2"}, "Ready", "has passed"),
    ("Castings", AEGIS | {"Until": "Y1 M6"}, "Until", "has passed"),
    ("Castings", AEGIS | {"Batch": 9}, "Batch", "has no batch 9"),
    ("Castings", AEGIS | {"Batch": 1, "Count": 3}, "Batch", "past the limit of 2"),
    ("Castings", AEGIS | {"Count": 6}, "Count", "Guard has 5"),
    ("Castings", AEGIS | {"AoE": "II"}, "AoE", "only for spells"),
    ("Builds", {"Unit": "Golem", "Due": "Y1 M9"}, "Unit", suggesting("Golems")),
    ("Builds", {"Unit": "Golems", "Due": "soon"}, "Due", "as in Y1 M3"),
    ("Builds", {"Unit": "Golems", "Due": 9}, "Due", "as in Y1 M3"),
    ("Builds", {"Unit": "Golems", "Due": "M6"}, "Due", "could mean Y1 M6 or Y2 M6"),
]


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    """A campaign in M7, which every test that uses it leaves without powers."""
    return Game(tmp_path_factory.mktemp("import") / "game", "--start", "Y1 M7")


def refusal(game, *files):
    problems = game.run("import", *map(game.file, files), exits=1)["problems"]
    assert game.run("status")["powers"] == {}
    return problems


@pytest.mark.slow
@pytest.mark.parametrize(("sheet", "row", "column", "way_out"), FAULTS, ids=[fault[3] for fault in FAULTS])
def test_a_fault_is_named_once_at_its_cell_with_a_way_out(empty, sheet, row, column, way_out):
    [problem] = refusal(empty, workbook("Vael", **VAEL | {sheet: [row]}))
    assert places([problem]) == [(sheet, f"{'ABCDEFGH'[list(row).index(column)]}2")]
    assert problem["file"].endswith(".xlsx")
    assert way_out in problem["message"]


@pytest.mark.slow
def test_every_fault_of_every_file_is_listed_and_no_power_joins(empty):
    vael = workbook("Vael", "Y1 M1", Mages=[ASH | {"Rank": "?", "Magic": "?"}], Units=[GUARD | {"Kind": "?"}])
    problems = refusal(empty, vael, workbook("Sound"), workbook("Orm", Budget=[{"Resource": "PP", "Balance": "?"}]))
    assert places(problems) == [("Power", "B2"), ("Mages", "B2"), ("Mages", "C2"), ("Units", "B2"), ("Budget", "B2")]
    assert len({problem["file"] for problem in problems}) == 2


@pytest.mark.parametrize(
    ("sheet", "rows"),
    [
        ("Mages", [ASH, ASH | {"Name": " ASH"}]),
        ("Mages", [ASH | {"Count": 2}, ASH | {"Name": "Ash 2"}]),
        ("Mages", [ASH | {"Count": 2}, ASH]),
        ("Units", [GUARD | {"Name": "Zoë"}, GUARD | {"Name": "zoe\u0308"}]),
        ("Budget", [{"Resource": "Geodes"}, {"Resource": "geode"}]),
    ],
)
def test_two_things_cannot_have_one_name(empty, sheet, rows):
    [problem] = refusal(empty, workbook("Vael", **{sheet: rows}))
    assert places([problem]) == [(sheet, "A3")]
    assert mentions(problem["message"], "row 2")


def test_a_faulty_mage_is_not_reported_again_by_her_castings(empty):
    problems = refusal(empty, workbook("Vael", Mages=[ASH | {"Rank": "?"}], Castings=[HUSH | {"Mage": "Ash"}]))
    assert places(problems) == [("Mages", "B2")]


def test_a_power_needs_its_name(empty):
    [problem] = refusal(empty, workbook(Mages=[ASH]))
    assert mentions(problem["message"], "Power sheet")


def test_the_blank_template_lacks_only_a_name(empty, loe, tmp_path):
    loe("template", path := tmp_path / "blank.xlsx")
    assert places(refusal(empty, path.read_bytes())) == [("Power", "B1")]


def test_a_sheet_or_column_that_nearly_matches_is_a_warning(game):
    answer = game.join("Vael", Mages=[ASH | {"Upkep": 3, "Horse": "Dob"}], Unit=[GUARD], Lore=[{"Age": 3}])
    assert codes(answer["warnings"]) == ["unknown-sheet", "unread", "unknown-column", "unread"]
    assert places(answer["warnings"]) == [("Unit", None), ("Lore", None), ("Mages", "D1"), ("Mages", "E1")]


def test_a_near_miss_is_shown_with_the_refusal_that_it_may_have_caused(empty):
    mage = {"Name": "Ash", "Rnk": "Master", "Magic": "D4"}
    [problem] = refusal(empty, workbook("Vael", Mages=[mage]))
    assert places([problem]) == [("Mages", "B1")]
    assert problem["column"] == "Rank"
    assert mentions(problem["message"], "Rank", "Rnk")


@pytest.mark.slow
def test_what_can_be_imported_but_was_hardly_meant_is_a_warning(game):
    units = [
        GUARD | {"Kind": "summoned", "Batches": 2},
        GUARD | {"Name": "Golems", "Kind": "artificed", "Advancement": "TL3", "Schools": "Destrucion"},
    ]
    answer = game.join("Vael", Budget=[{"Resource": "Ethr"}, {"Resource": "Iron"}], Units=units)
    assert [(warning["code"], warning["cell"]) for warning in answer["warnings"]] == [
        ("unknown-resource", "A2"),
        ("summoned-batches", "E2"),
        ("technological-school", "F3"),
        ("artificed-technology", "D3"),
        ("upkeep-unknown", "A3"),
    ]


@pytest.mark.slow
def test_an_import_warns_of_orders_that_it_does_not_submit_and_the_same_file_submits_them(game):
    spend = {"Action": "spend", "Amount": "1 Ether"}
    file = game.file(workbook("Vael", Orders=[spend | {"Repeat": "monthly"}, spend, spend], **VAEL))
    [warning] = game.run("import", file)["warnings"]
    assert (warning["code"], warning["sheet"], warning["cell"]) == ("not-submitted", "Orders", "A3")
    assert mentions(warning["message"], "2 orders", "3", "4")
    assert [order["status"] for order in game.run("turn", file)["orders"]] == ["done"] * 3


@pytest.mark.parametrize(("allowance", "warnings"), [(0, ["no-allowance"]), (4, [])])
def test_a_build_that_owes_pp_with_no_allowance_to_pay_it_is_a_warning(game, allowance, warnings):
    builds = [{"Unit": "Golems", "Due": "M3", "Owed": 6}, {"Unit": "Golems", "Due": "M3"}]
    answer = game.join("Vael", power={"Artificing allowance": allowance}, Builds=builds, **VAEL)
    assert codes(answer["warnings"]) == warnings


@pytest.mark.parametrize(
    ("now", "typed", "meant"),
    [
        ("Y3 M11", ("M12", "M11", "M10 week 2", "M12"), ("Y3 M12", "Y3 M11", "Y3 M10 week 2", "Y3 M12")),
        ("Y3 M12", ("M2", "M1", "M12", "M1 week 3"), ("Y4 M2", "Y4 M1", "Y3 M12", "Y4 M1 week 3")),
        ("Y3 M1", ("M12", "M12", "M11", "M2"), ("Y3 M12", "Y3 M12", "Y2 M11", "Y3 M2")),
    ],
)
def test_a_month_with_no_year_is_the_one_that_makes_sense(now, typed, meant):
    def read(due, until, started, ready):
        gate = HUSH | {"State": "preparing", "Mage": "Zoë", "Started": started, "Ready": ready}
        sheets = {"Builds": [{"Unit": "Golems", "Due": due}], "Castings": [AEGIS | {"Until": until}, gate]}
        roster = read_roster(
            open_spreadsheet("Vael.xlsx", workbook("Vael", **VAEL | sheets)), HouseRules(), parse_turn(now)
        )
        assert not roster.problems
        return roster.power

    assert read(*typed) == read(*meant)


@pytest.mark.slow
def test_a_game_under_way_goes_on_from_its_castings_and_builds(tmp_path):
    game = Game(tmp_path / "game", "--start", "Y1 M7")
    castings = """
        | Name  | Kind        | State     | Magic | Mage | Unit  | AoE | Ready | Until | Options |
        | Bolt  |             | stored    | D4    | Zoë  |       | II  |       |       |         |
        | Gate  |             | preparing | Mov5  | Wren |       |     | Y1 M8 |       | store   |
        | Aegis | enchantment | active    | T3    |      | Guard |     |       | Y1 M7 |         |
        | Trap  | enchantment | dormant   | T3    |      | Guard |     |       |       |         |
    """
    builds = [{"Unit": "Golems", "Quantity": 2, "Due": "Y1 M8", "Owed": 6}]
    game.join("Vael", power={"Artificing allowance": 4}, Castings=castings, Builds=builds, **VAEL)

    july = game.turn(
        Vael="""
        | Action | Mage   | Name | Magic | AoE |
        | charge | Zoë    | Bolt |       | III |
        | use    | Ysolde | Gate |       |     |
        | cast   | Wren   |      | D4    |     |
        """
    )
    assert [(order["cost"], codes(order["problems"])) for order in july["orders"]] == [
        ({"Ether": 1}, []),
        ({}, ["not-ready"]),
        ({}, ["mage-busy"]),
    ]
    assert july["balances"]["Vael"]["PP"] == 300 + 40 - 4

    game.turn()
    vael = game.power("Vael")
    assert {c["name"]: c["state"] for c in vael["castings"]} == {"Bolt": "stored", "Gate": "stored", "Trap": "dormant"}
    assert (vael["balances"]["PP"], vael["units"]["Golems"]) == (300 + 2 * 40 - 6, 2 + 2)
