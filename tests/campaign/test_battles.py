"""Battle files, and phases settled before the month is run."""

from tests.support.messages import suggesting
from tests.support.play import codes
from tests.support.table import read, spend

SUNFALL = {
    "Action": "use",
    "Mage": "Ysolde",
    "Name": "Sunfall",
    "Target": "the walls",
    "Phase": "Dawn",
    "Note": "Plan B",
}
SPARK = {"Action": "cast", "Mage": "Choir 1", "Magic": "Destruction 2", "AoE": "II", "Phase": "Dawn"}
"""Class II less Destruction's free class is 1 Ether."""
WATCH = {"Action": "counter", "Mage": "Nuala", "Phase": "Dawn"}


def add(table, name, *orders):
    return table.run("submit", "--add", table.orders(name, orders))


def test_battle_orders_join_the_months_orders_and_outlast_naming_their_file_to_the_turn(table):
    month = table.orders("Vael", [spend(3)])
    table.run("submit", month)
    assert len(add(table, "Vael", SPARK)["orders"]) == 2
    assert table.run("turn", month, "--allow-missing")["balances"]["Vael"]["Ether"] == 40 - 3 - 1


def test_a_battle_file_that_repeats_the_months_rows_runs_them_once(table):
    table.submit(Vael=[spend(3)])
    assert "already-ordered" in codes(add(table, "Vael", spend(3), SPARK)["warnings"])
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 3 - 1


def test_a_second_file_for_the_same_phase_replaces_the_first(table):
    add(table, "Vael", SPARK)
    assert "replaced" in codes(add(table, "Vael", SUNFALL)["warnings"])
    assert [release["name"] for release in table.turn()["releases"]] == ["Sunfall"]


def test_a_phase_takes_a_dry_run_one_filled_in_workbook_and_the_settling(table):
    files = table.orders("Vael", [SUNFALL]), table.orders("Osk", [WATCH])
    before = table.entries()
    rehearsal = table.run("settle", "dawn", *files, "--dry-run")
    assert "took effect" not in rehearsal["report"]
    assert set(codes(table.run("settle", "dawn", *files, exits=1)["problems"])) == {"ruling-open"}
    assert table.entries() == before

    [question] = read(rehearsal["moderator"], "Rulings")
    assert all(fact in question["Facts"] for fact in ("tier 5", "tier 3", "undistracted"))
    book = table.fill(rehearsal["moderator"], ("Rulings", "counter", {"Answer": "countered", "Reason": "Well met"}))
    assert "It was countered." in table.run("settle", "dawn", *files, book)["report"]
    assert table.castings() == ["Haste"]
    assert table.turn()["releases"][0]["counter"] == "countered"


def test_the_report_tells_what_the_field_saw_and_no_more(table):
    table.submit(Vael=[spend(3), SUNFALL])
    assert table.run("settle", "dawn", "--format", "markdown")["report"] == (
        "## Y1 M1, Dawn\n\n- Vael: Ysolde releases a spell (Destruction 4, class III) on the walls. It took effect.\n"
    )


def test_a_stored_counter_fires_once_and_is_reported_after_the_attacks(table):
    shield = {"Action": "prepare", "Mage": "Nuala", "Magic": "Movement 1", "Name": "Shield"}
    table.submit(Osk=[shield, WATCH | {"Name": "Shield"}], Vael=[SUNFALL, SPARK])
    first, _ = table.questions("settle", "Dawn")
    table.run("rule", first["id"], "weakened", "--reason", "It holds for a moment")
    report = table.run("settle", "Dawn")["report"]
    assert report.index("Choir 1 releases") < report.index("Nuala answers with a spell (Movement 1)")
    assert "Shield" not in report
    assert table.castings("Osk") == []


def test_what_was_settled_stands_whatever_is_sent_or_decided_later(table):
    table.submit(Vael=[SPARK], Osk=[WATCH])
    [question] = table.questions()
    table.run("rule", question["id"], "weakened", "--reason", "A glancing counter")
    report = table.run("settle", "Dawn")["report"]
    table.event("Vael", "kill", "Choir 1")

    month = table.turn(Vael=[spend(3)], Osk=[])
    [release] = month["releases"]
    assert release["counter"] == "weakened"
    assert f"d20: {release['dice'][0]}" in report
    assert month["balances"]["Vael"]["Ether"] == 40 - 1 - 3
    assert table.run("audit", "--replay")["problems"] == []


def test_a_settled_phase_takes_no_more_orders_and_is_not_settled_again(table):
    table.submit(Vael=[SPARK])
    table.run("settle", "Dawn")
    assert codes(add(table, "Osk", WATCH)["orders"][0]["problems"]) == ["phase-settled"]
    assert codes(table.run("settle", "dawn", exits=1)["problems"]) == ["phase-settled"]
    assert table.run("status")["settled"] == ["Dawn"]


def test_a_settled_phase_outlasts_an_undo_of_its_month(table):
    table.submit(Vael=[SPARK])
    table.run("settle", "Dawn")
    first = table.turn()["releases"]
    table.run("undo")
    assert table.turn()["releases"] == first


def test_a_misspelt_phase_gets_a_suggestion(table):
    table.submit(Vael=[SPARK])
    assert suggesting("Dawn") in table.run("settle", "Dwan", exits=1)["problems"][0]["message"]
