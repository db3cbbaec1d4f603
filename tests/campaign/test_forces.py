"""`loe forces` and the Forces sheets."""

from io import BytesIO

import openpyxl
import pytest

from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.make_fixtures import FIXTURES
from tests.support.messages import mentions, suggesting
from tests.support.play import codes
from tests.support.table import Table, read

KORR = {
    "Budget": [{"Resource": "Ether", "Balance": 40}, {"Resource": "PP", "Balance": 20}],
    "Mages": """
        | Name | Rank   | Magic                                   | Count | Place |
        | Orla | Oracle | Destruction 4 + Movement 3 + Creation 3 |       | Spire |
        | Host | Adept  | Destruction 2                           | 3     | Spire |
    """,
    "Units": """
        | Name   | Kind          | Base cost | Advancement | Capabilities | Batches | Place |
        | Golems | artificed     | 1         | ML3         | 1            | 2       | Spire |
        | Pikes  | technological | 1         | TL2         |              | 3       | Spire |
        | Pikes  | technological | 1         | TL2         |              | 2       | Abbey |
        | Wisps  | summoned      | 1         | 2           |              |         |       |
    """,
    "Castings": """
        | Name  | Kind  | State  | Magic         | AoE | Mage | Vessel |
        | Blaze | spell | stored | Destruction 4 | III | Orla | Urn    |
    """,
}
ORDERS = """
    | Action  | Mage | Magic      | Unit  | Name  | Target | Options | Quantity | From  | Place | Delivery |
    | enchant | Orla | Movement 2 | Pikes | Swift | #1     | year    |          |       |       |          |
    | summon  | Orla | Creation 2 | Wisps | Glow  |        | year    |          |       |       |          |
    | move    |      |            | Pikes |       |        |         | 1        | Abbey | Spire | Y1 M6    |
"""


@pytest.fixture(scope="module")
def mustered(founded, tmp_path_factory):
    table = founded.copied_into(tmp_path_factory.mktemp("mustered"))
    table.join("Korr", **KORR)
    assert {order["status"] for order in table.turn(Korr=ORDERS)["orders"]} <= {"done", "started"}
    table.turn()  # The summoning takes two months.
    table.turn()
    return table


@pytest.fixture
def war(mustered, tmp_path):
    return mustered.copied_into(tmp_path)


def test_each_side_is_shown_at_each_place_with_meetings_first(war):
    forces = war.run("forces")
    assert {place: list(sides) for place, sides in forces["places"].items()} == {
        "Spire": ["Korr", "Vael"],
        "Abbey": ["Korr"],
    }
    assert list(forces["places"]) == ["Spire", "Abbey"]
    korr = forces["places"]["Spire"]["Korr"]
    assert korr["units"] == {"Golems": 2, "Pikes": 3}
    assert korr["beings"] == [{"name": "Glow", "unit": "Wisps", "batches": 1}]
    assert [casting["name"] for casting in korr["castings"]] == ["Blaze"]
    usable = {mage["name"]: mage["can_use"] for mage in korr["mages"]}
    assert usable == {"Orla": ["Blaze"], "Host 1": [], "Host 2": [], "Host 3": []}

    [road] = forces["on_the_road"]
    assert (road["to"], road["due"], road["powers"]["Korr"]["units"]) == ("Spire", "Y1 M6", {"Pikes": 1})
    assert forces["no_place"]["Vael"]["units"] == {"Guard": 3}
    assert [mage["name"] for mage in forces["no_place"]["Osk"]["mages"]] == ["Nuala"]


def test_the_cost_is_at_the_rules_prices(war):
    """Golems: (1 + 1) × 3 × 2 = 12 PP. Pikes: 1 × 2 × 3 = 6 PP.

    Doubled, Glow: 4 Ether and 4 PP, Swift: 4. Blaze: 1 High Magic + 2 area.
    """
    assert war.run("forces")["places"]["Spire"]["Korr"]["cost"] == {"PP": 12 + 6 + 4, "Ether": 4 + 4 + 3}
    assert "no price" not in war.say("forces", "Spire")


def test_what_arrives_or_is_ready_at_this_months_opening_is_there_for_the_fight(war):
    war.turn()
    gale = {"Action": "prepare", "Mage": "Orla", "Magic": "Destruction 4 + Movement 1", "Name": "Gale"}
    build = {"Action": "build", "Unit": "Pikes", "Quantity": 2, "Delivery": "Y1 M6"}
    assert [order["status"] for order in war.turn(Korr=[gale, build])["orders"]] == ["started", "started"]
    forces = war.run("forces")
    korr = forces["places"]["Spire"]["Korr"]
    assert (korr["units"]["Pikes"], forces["on_the_road"]) == (3 + 1 + 2, [])
    assert [casting["name"] for casting in korr["castings"]] == ["Blaze", "Gale"]


@pytest.mark.workbooks
def test_beings_on_the_road_are_still_on_it_in_a_campaign_that_imports_the_workbook(war, tmp_path):
    war.turn(Korr=[{"Action": "move", "Name": "Glow", "Place": "Abbey", "Delivery": "Y1 M8"}])
    other = Table(tmp_path / "other", "--start", "Y1 M5")
    other.run("import", war.form("Korr"))
    [road] = [road for road in other.run("forces")["on_the_road"] if road["powers"]["Korr"]["beings"]]
    assert (road["to"], road["due"]) == ("Abbey", "Y1 M8")


def test_one_place_is_shown_with_the_roads_to_it_and_a_slip_gets_a_suggestion(war):
    assert list(war.run("forces", "abbey")["places"]) == ["Abbey"]
    shown = war.say("forces", "spire")
    for line in (
        "Spire: Korr and Vael meet",
        "#1: Swift",
        "Free slots: 2 each on #2-3; 1 on #1",
        "On the road to Spire",
    ):
        assert line in shown
    assert "Abbey" not in shown
    [problem] = war.run("forces", "Spyre", exits=1)["problems"]
    assert codes([problem]) == ["unknown-place"]
    assert mentions(problem["message"], "Spyre", suggesting("Spire"))


def test_the_dead_and_captives_are_left_out_and_a_spent_major_casting_is_told(war):
    war.event("Korr", "kill", "Host 3")
    war.event("Korr", "capture", "Orla")
    war.run("battle", "Siege", "--place", "Spire", "--phases", "Dawn, Dusk")
    bolt = {"Action": "cast", "Mage": "Host 1", "Magic": "Destruction 2", "AoE": "II"}
    war.submit(Korr=[bolt | {"Phase": "Dusk"}, bolt | {"Phase": "Dawn"}])
    war.run("settle", "Dawn")
    assert [mage["name"] for mage in war.run("forces")["places"]["Spire"]["Korr"]["mages"]] == ["Host 1", "Host 2"]
    assert war.say("forces").count("No major casting left in Dusk\n") == 1


@pytest.mark.workbooks
def test_the_moderators_sheet_has_every_side_and_a_players_only_her_own(war):
    def names(path):
        return {row["Who"] for row in read(path, "Forces")}

    assert names(war.briefing()) >= {"Spire: Korr and Vael meet", "Golems", "Wisps", "Host", "Blaze", "Ysolde", "Nuala"}
    own = {name.partition(":")[0] for name in names(war.form("Vael"))}
    assert own == {"Spire", "At no named place", "Vael", "Ysolde", "Choir", "Sunfall", "Guard"}


@pytest.mark.workbooks
def test_a_players_own_sheet_called_forces_in_a_released_workbook_is_still_hers(table):
    book = openpyxl.load_workbook(FIXTURES / "format-1" / "player.xlsx")
    book.create_sheet("Forces")["A1"] = "My levies"
    book.save(released := BytesIO())
    assert open_spreadsheet("old.xlsx", released.getvalue()).own_sheets == ["Forces"]
    assert open_spreadsheet("new.xlsx", table.form("Vael").read_bytes()).own_sheets == []


def test_a_garrison_under_a_misspelt_name_is_pointed_out(table):
    first = {"Name": "Pikes", "Kind": "technological", "Base cost": 1, "Advancement": 2, "Batches": 3, "Place": "Home"}
    sheets = {
        "Power": [["Name", "Korr"]],
        "Units": [list(first), list(first.values()), ["Pike", "", "", "", 2, "Ford"]],
    }
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := BytesIO())
    problems = table.run("import", table.file(data.getvalue()), exits=1)["problems"]
    assert "if these are more of Pikes" in str(problems)


def test_moves_are_listed_until_they_are_played(war):
    march = {"Action": "move", "Unit": "Golems", "Quantity": 1, "Place": "Ford"}
    too_many = march | {"Quantity": 5}
    shot = {"Action": "cast", "Mage": "Orla", "Magic": "Destruction 1", "Phase": "Dawn"}
    war.submit(Korr=[march, too_many, shot])
    forces = war.run("forces")
    [move] = forces["unplayed_moves"]
    assert move["power"] == "Korr"
    assert mentions(move["move"], "Spire", "Ford")
    assert forces["places"]["Spire"]["Korr"]["units"]["Golems"] == 2
    assert move["move"] in war.say("forces", "Spire")
    assert f"Korr: {move['move']}" in [row["Who"] for row in read(war.briefing(), "Forces")]
    assert war.run("forces", "Abbey")["unplayed_moves"] == []
    war.run("settle", "Dawn")
    assert war.run("forces")["unplayed_moves"] == []
