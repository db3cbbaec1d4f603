"""Fourteen months of one campaign, through the command line. The comments keep the books from the rules."""

import pytest

from scripts.forms import workbook
from tests.support.play import Game, codes

pytestmark = pytest.mark.slow

ALDMOOR = {
    "power": {"Artificing allowance": 2},
    "Budget": """
        | Resource | Balance | Yearly income | Monthly income |
        | Ether    | 30      | 24            | 2              |
        | Geodes   | 6       |               |                |
        | PP       | 4       |               | 3              |
    """,
    "Mages": """
        | Name   | Rank     | Magic                      | Upkeep |
        | Iselin | Archmage | Destruction 4 + Movement 3 | 4      |
        | Tam    | Adept    | Destruction 2              | 1      |
    """,
    "Units": """
        | Name   | Kind      | Base cost | Advancement | Batches | EU |
        | Golems | artificed | 1         | ML3         | 2       | 1  |
    """,
    "Castings": """
        | Name        | State     | Magic                      | AoE | Mage   | Ready | Options |
        | Sunfall     | stored    | Destruction 4 + Movement 3 | III | Iselin |       |         |
        | Thunderhead | preparing | Destruction 4 + Movement 1 | II  | Iselin | Y1 M8 | store   |
    """,
    "Builds": """
        | Unit   | Quantity | Due    | Owed |
        | Golems | 1        | Y1 M10 | 3    |
    """,
}
BRACK = {
    "Budget": """
        | Resource | Balance | Yearly income | Monthly income |
        | Ether    | 20      | 12            | 1              |
        | PP       | 30      |               |                |
    """,
    "Mages": """
        | Name   | Rank     | Magic                                   | Count | Upkeep |
        | Morrow | Archmage | Destruction 3 + Movement 5 + Creation 3 |       | 3      |
        | Ward   | Adept    | Destruction 1 + Movement 1              | 2     | 1      |
    """,
    "Units": """
        | Name  | Kind          | Base cost | Advancement | Capabilities | Batches |
        | Pikes | technological | 1         | TL2         |              | 3       |
        | Wyrm  | summoned      | 2         | 3           | 1            |         |
    """,
}
CORRAN = {
    "Budget": """
        | Resource | Balance | Monthly income |
        | Ether    | 10      | 1              |
        | Geodes   | 5       |                |
    """
}


def test_fourteen_months_of_aldmoor_brack_and_corran(tmp_path):
    game = Game(tmp_path / "game", "--start", "Y1 M7")

    def order(action, **cells):
        return [{"Action": action, **cells}]

    def ether():
        return {name: power["balances"]["Ether"] for name, power in game.run("status")["powers"].items()}

    def castings(name):
        return {casting["name"]: casting["state"] for casting in game.power(name)["castings"]}

    def question(*command):
        [asked] = [each for each in game.run(*command, "--dry-run")["questions"] if each["open"]]
        return asked["id"]

    # Y1 M7. The moderator adopts a game that is under way. Yearly income will not come until M1.
    assert "joined-mid-year" in codes(game.join("Aldmoor", **ALDMOOR)["warnings"])
    game.join("Brack", **BRACK)
    assert castings("Aldmoor") == {"Sunfall": "stored", "Thunderhead": "preparing"}
    game.turn(
        Aldmoor=order("charge", Mage="Iselin", Name="Sunfall", AoE="IV"),  # one more paid class: 1
        Brack=order("enchant", Mage="Morrow", Magic="Movement 3", Unit="Pikes", Name="Haste"),  # 1 × 3 + (3 − 2) = 4
    )
    assert ether() == {"Aldmoor": 30 + 2 - 1, "Brack": 20 + 1 - 4}
    assert game.power("Aldmoor")["balances"]["PP"] == 4 + 3 - 2  # the allowance pays 2 of the 3 owed on the golems

    # M8. A battle. At dawn Iselin looses Sunfall and a Ward counters it, which the moderator must judge.
    game.run(
        "submit",
        game.orders("Aldmoor", order("use", Mage="Iselin", Name="Sunfall", Target="Pikes", Phase="dawn")),
        game.orders("Brack", order("counter", Mage="Ward 1", Phase="dawn")),
    )
    assert set(codes(game.run("settle", "dawn", exits=1)["problems"])) == {"ruling-open"}
    game.run("rule", question("settle", "dawn"), "weakened", "--reason", "An Adept against an Archmage")
    assert "A counter weakened it" in game.run("settle", "dawn")["report"]
    game.run("event", "Brack", "lose", "Pikes", "batch 1", "--reason", "Burnt at dawn")
    game.run("event", "Brack", "kill", "Ward 2", "--reason", "Burnt at dawn")
    assert castings("Brack") == {}  # Haste was on batch 1

    # The players read the report and order for dusk. Brack forgets who has died.
    revenge = """
        | Action | Mage   | Magic         | AoE | Target | Phase |
        | cast   | Morrow | Destruction 3 | IV  | Golems | dusk  |
        | cast   | Ward 2 | Destruction 1 |     | Golems | dusk  |
    """  # class IV − 1 free: 3
    stand = order("cast", Mage="Tam", Magic="Destruction 2", AoE="II", Phase="dusk")  # class II − 1 free: 1
    game.run("settle", "dusk", game.orders("Brack", revenge), game.orders("Aldmoor", stand))
    game.run("event", "Aldmoor", "lose", "Golems", "batch 2", "--after-orders", "--reason", "Shattered at dusk")
    assert [codes(each["problems"]) for each in game.run("turn")["orders"] if each["problems"]] == [
        ["mage-unavailable"]
    ]
    assert ether() == {"Aldmoor": 31 + 2 - 1, "Brack": 17 + 1 - 3}
    assert (game.power("Aldmoor")["units"], castings("Aldmoor")) == ({"Golems": 1}, {"Thunderhead": "stored"})

    # M9. Tam is promoted, and so can reach class III. A third player joins late.
    game.run("event", "Aldmoor", "promote", "Tam", "Master", "--reason", "He held the line at dusk")
    game.join("Corran", **CORRAN)
    game.turn(Aldmoor=order("cast", Mage="Tam", Magic="Destruction 2", AoE="III"))  # class III − 1 free: 2
    assert ether() == {"Aldmoor": 32 + 2 - 2, "Brack": 15 + 1, "Corran": 10 + 1}

    # M10. The adopted build arrives, and Aldmoor buys geodes.
    game.turn(
        Aldmoor=order("trade", Amount="6 Ether", Target="Corran", For="2 Geodes"),
        Corran=order("trade", Amount="2 Geodes", Target="Aldmoor", For="6 Ether"),
    )
    assert ether() == {"Aldmoor": 32 + 2 - 6, "Brack": 16 + 1, "Corran": 11 + 1 + 6}
    assert game.power("Aldmoor")["units"] == {"Golems": 2}

    # M11. Morrow goes to bargain with a wyrm, and that story is unfinished. Corran's orders never come.
    bargain = order("summon", Mage="Morrow", Magic="Creation 3", Unit="Wyrm", Options="bargain")
    game.run("submit", game.orders("Aldmoor"), game.orders("Brack", bargain))
    game.run("rule", question("turn"), "defer", "--reason", "The wyrm is thinking it over")
    assert codes(game.run("turn", exits=1)["problems"]) == ["missing-orders"]
    game.run("pass", "Corran", "--reason", "Away for a fortnight")
    game.run("turn")
    assert ether() == {"Aldmoor": 28 + 2, "Brack": 17 + 1, "Corran": 18 + 1}  # a deferred bargain is not paid for

    # M12. The wyrm agrees: level 3 is 3 Ether, and (2 + 1) × 3 = 9 PP. Aldmoor pays a bill that was not its own.
    game.run("rule", question("turn"), "approve", "--reason", "For a share of the spoils")
    game.turn(Aldmoor=order("spend", Amount="9 Ether", Note="Repairs to the ford"))
    assert ether() == {"Aldmoor": 30 + 2 - 9, "Brack": 18 + 1 - 3, "Corran": 19 + 1}

    # Y2 M1. Aldmoor's income has grown, Brack confirms its own, and nobody has heard from Corran.
    grown = workbook("Aldmoor", Budget=[{"Resource": "Ether", "Yearly income": 36}])
    game.run("import", game.file(grown), "--update", "--reason", "A new ley line")
    confirmed = workbook("Brack", "Y2 M1", power={"Figures confirmed": "yes"}, Orders=())
    warnings = game.run("turn", game.file(confirmed), "--allow-missing")["warnings"]
    assert [each["message"].split(":")[0] for each in warnings if each["code"] == "figures-unconfirmed"] == ["Corran"]
    assert ether() == {
        "Aldmoor": 23 + 36 + 2 - (4 + 1) - 2 * 1,  # two mages and two batches of golems
        "Brack": 16 + 12 + 1 - (3 + 1),  # the dead Ward draws nothing
        "Corran": 20 + 1,
    }

    # M2. The bill of two months ago comes to light.
    game.run("void", "Aldmoor", "--turn", "Y1 M12", "--row", 2, "--reason", "The ford is Brack's to repair")
    game.turn()
    assert ether() == {"Aldmoor": 54 + 9 + 2, "Brack": 25 + 1, "Corran": 21 + 1}

    # M3. The moderator runs the month with a draft of Aldmoor's orders, takes it back, and runs the right ones.
    game.turn(Aldmoor=order("give", Amount="10 Ether", Target="Brack"))
    game.run("undo", "--reason", "That file was a draft")
    assert ether() == {"Aldmoor": 65, "Brack": 26, "Corran": 22}
    game.turn(Aldmoor=order("give", Amount="1 Ether", Target="Brack"))
    assert ether() == {"Aldmoor": 65 + 2 - 1, "Brack": 26 + 1 + 1, "Corran": 22 + 1}

    # M4. Corran leaves all that it has to Brack, and goes.
    game.run("event", "Corran", "retire", "--after-orders", "--reason", "Its player has moved on")
    game.turn(Corran=order("give", Amount="24 Ether, 3 Geodes", Target="Brack"))
    assert ether() == {"Aldmoor": 66 + 2, "Brack": 28 + 1 + 24}
    assert "Corran has left the game." in game.run("news")["items"]

    # M5 to M8. Iselin prepares a doomsday spell of level 5 and class II, for 5 Geodes and 5 × 2 Ether. Peace holds.
    doom = order(
        "prepare", Mage="Iselin", Magic="Destruction 4 + Movement 1", AoE="II", Name="Doom", Options="doomsday"
    )
    game.turn(Aldmoor=doom)
    for _ in ("M6", "M7", "M8"):
        last = game.run("turn", game.orders("Aldmoor"), game.orders("Brack"))

    assert (last["year"], last["month"]) == (2, 8)
    assert {name: {r: n for r, n in held.items() if n} for name, held in last["balances"].items()} == {
        "Aldmoor": {"Ether": 68 + 4 * 2 - 10, "Geodes": 6 + 2 - 5, "PP": 4 + 14 * 3 - 3},
        "Brack": {"Ether": 53 + 4 * 1, "Geodes": 3, "PP": 30 - 9},
    }
    assert castings("Aldmoor") == {"Thunderhead": "stored", "Doom": "stored"}
    assert game.run("audit", "--replay")["problems"] == []
