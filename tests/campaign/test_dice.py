"""No roll that a player has seen changes untold, or is rolled for a choice made since."""

from tests.support.play import codes

SPARK = {"Action": "cast", "Mage": "Choir 1", "Magic": "Destruction 2", "Target": "Guard", "Phase": "Dawn"}
REWORDED = SPARK | {"Target": "the Guard"}
LATER = {"Action": "cast", "Mage": "Choir 2", "Magic": "Destruction 1", "Phase": "Dusk"}


def dice_warnings(answer):
    return [code for code in codes(answer["warnings"]) if code.startswith("dice-")]


def test_settling_tells_of_a_changed_roll_before_its_report(table):
    table.turn(Vael=[SPARK])
    table.run("undo")
    assert dice_warnings(table.run("settle", "Dawn", "--dry-run")) == []
    table.submit(Vael=[REWORDED])
    assert dice_warnings(table.run("settle", "Dawn", "--dry-run")) == ["dice-changed", "dice-dropped"]
    said = table.say("settle", "Dawn")
    assert said.index("other dice") < said.index("Choir 1 releases")


def test_a_roll_of_a_discarded_settling_is_not_changed_untold(table):
    table.turn()
    table.submit(Vael=[SPARK, LATER])
    table.run("settle", "Dawn")
    table.run("undo", "--discard-later")
    table.turn()
    assert dice_warnings(table.run("turn", "--dry-run")) == []
    table.submit(Vael=[REWORDED, LATER])
    for answer in table.run("turn", "--dry-run"), table.run("settle", "Dawn"), table.turn():
        assert dice_warnings(answer) == ["dice-changed", "dice-dropped"]
