"""No roll that a player has seen changes untold, or is rolled for a choice made since."""

import pytest

from loe.campaign import Campaign
from tests.support.play import codes, run_loe

SPARK = {"Action": "cast", "Mage": "Choir 1", "Magic": "Destruction 2", "Target": "Guard", "Phase": "Dawn"}
REWORDED = SPARK | {"Target": "the Guard"}
LATER = {"Action": "cast", "Mage": "Choir 2", "Magic": "Destruction 1", "Phase": "Dusk"}


def dice_warnings(answer):
    return [code for code in codes(answer["warnings"]) if code.startswith("dice-")]


def test_settling_stops_for_a_changed_roll_until_the_moderator_allows_it(table):
    table.turn(Vael=[SPARK])
    table.run("undo")
    assert dice_warnings(table.run("settle", "Dawn", "--dry-run")) == []
    table.submit(Vael=[REWORDED])
    assert dice_warnings(table.run("settle", "Dawn", "--dry-run")) == ["dice-changed", "dice-dropped"]
    assert codes(table.run("settle", "Dawn", exits=1)["problems"]) == ["dice-changed", "dice-dropped"]
    assert Campaign(table.folder).status().value.settled == []
    said = table.say("settle", "Dawn", "--allow-new-dice")
    assert said.index("other dice") < said.index("Choir 1 releases")


def test_a_roll_of_a_discarded_settling_is_not_changed_untold(table):
    table.turn()
    table.submit(Vael=[SPARK, LATER])
    table.run("settle", "Dawn")
    table.run("undo", "--discard-later")
    table.turn()
    assert dice_warnings(table.run("turn", "--dry-run")) == []
    table.submit(Vael=[REWORDED, LATER])
    for answer in table.run("turn", "--dry-run"), table.run("settle", "Dawn", "--allow-new-dice"), table.turn():
        assert dice_warnings(answer) == ["dice-changed", "dice-dropped"]


def faces(folder):
    """Runs the month, and returns Vael's secret in use and its dice."""
    report = next(r for r in Campaign(folder).turn(allow_missing=True).value.reports.values() if r.name == "Vael")
    return [(report.secrets[release.secret], release.rolls) for release in report.releases]


def test_an_order_brought_back_after_a_second_undo_does_not_roll_the_dice_that_were_seen(table):
    seen = []
    for order in SPARK, REWORDED, SPARK:
        table.submit(Vael=[order])
        seen += [secret for secret, _ in faces(table.folder)]
        table.run("undo")
    assert len(set(seen)) == 3


def secrets_of_next_month(folder):
    reports = Campaign(folder, publish=False).turn(allow_missing=True).value.reports
    return {report.secrets[-1] for report in reports.values()}


@pytest.mark.workbooks
def test_every_restore_gives_new_secrets_and_workbooks_for_all_months_to_come(table, tmp_path):
    backup = table.run("backup", tmp_path / "copy.zip")["backup"]
    seen = secrets_of_next_month(table.folder) | secrets_of_next_month(table.folder)
    for folder, *flags in (tmp_path / "one",), (tmp_path / "two",), (table.folder, "--replace"):
        assert codes(run_loe("restore", backup, folder, *flags)["warnings"]) == ["new-secrets"]
        assert list(folder.glob("workbooks/Y1-M01/Vael*"))
        fresh = secrets_of_next_month(folder) | secrets_of_next_month(folder)
        assert len(fresh) == 4 and not fresh & seen
        seen |= fresh
    assert table.run("audit", "--replay")["problems"] == []


@pytest.mark.workbooks
def test_dice_rolled_before_a_backup_stand_after_its_restore_and_can_be_verified(table):
    table.submit(Vael=[SPARK])
    first = faces(table.folder)
    table.submit(Vael=[SPARK, LATER])
    table.run("settle", "Dawn")
    backup = table.run("backup")["backup"]
    earlier = table.file(table.form("Vael").read_bytes())
    dawn, dusk = faces(table.folder)
    table.run("restore", backup, "--replace")
    promise = table.file(table.form("Vael").read_bytes())
    dawn_again, dusk_again = faces(table.folder)
    assert dawn_again == dawn and dusk_again[0] != dusk[0]
    assert table.run("verify", table.form("Vael"), "--against", earlier, "--against", promise)["problems"] == []
    for _ in range(2):
        table.run("undo", "--discard-later")
    assert faces(table.folder) == first
