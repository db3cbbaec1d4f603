"""Questions, and what each answer does."""

import pytest

from tests.support.messages import mentions
from tests.support.play import codes
from tests.support.table import BARGAIN, spend


def rule(table, *answer, exits=0):
    [question] = table.questions()
    return table.run("rule", question["id"], *answer, "--reason", "So it went", exits=exits)


@pytest.mark.parametrize(
    ("answer", "status", "paid", "ysolde"),
    [("approve", "done", 2, "active"), ("deny", "refused", 0, "active"), ("mage lost", "refused", 0, "dead")],
)
def test_a_bargain_is_paid_for_only_if_it_succeeds(table, answer, status, paid, ysolde):
    table.submit(Vael=[BARGAIN])
    rule(table, answer)
    [order] = table.turn()["orders"]
    vael = table.power("Vael")
    assert (order["status"], vael["mages"]["Ysolde"]["status"]) == (status, ysolde)
    assert (vael["balances"]["Ether"], vael["balances"]["PP"]) == (40 - paid, 20 - paid)


def test_a_deferred_question_lets_the_month_run_unpaid_and_is_asked_again(table):
    table.submit(Vael=[BARGAIN, spend(1)])
    rule(table, "defer")
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 1
    assert [(question["topic"], question["open"]) for question in table.questions()] == [("bargain", True)]


def test_a_ruling_survives_a_resubmission_that_moves_its_row(table):
    table.submit(Vael=[BARGAIN])
    rule(table, "approve")
    assert table.turn(Vael=[spend(1), BARGAIN])["balances"]["Vael"]["Ether"] == 40 - 1 - 2


def test_a_ruling_does_not_pass_to_a_changed_order(table):
    table.submit(Vael=[BARGAIN])
    rule(table, "approve")
    table.submit(Vael=[BARGAIN | {"Options": "bargain, year"}])
    assert set(codes(table.run("turn", "--allow-missing", exits=1)["problems"])) == {"ruling-open"}


def test_an_enchantment_on_a_place_costs_what_the_moderator_says(table):
    table.submit(Vael=[{"Action": "enchant", "Mage": "Ysolde", "Magic": "Movement 2", "Place": "Spire"}])
    approved, unpriced = (rule(table, answer, exits=1)["problems"][0] for answer in ("approve", "price"))
    assert (approved["column"], unpriced["column"]) == ("Answer", "Price")
    assert mentions(approved["message"], "price", "deny", "defer")
    rule(table, "price", "--price", "7 Ether")
    assert table.turn()["orders"][0]["cost"] == {"Ether": 7}


def test_a_range_beyond_the_mages_is_the_moderators_to_allow(table):
    table.submit(Osk=[{"Action": "cast", "Mage": "Nuala", "Magic": "Destruction 3", "AoE": "II", "Range": "Far"}])
    rule(table, "approve")
    assert table.turn()["orders"][0]["cost"] == {"Ether": 2 - 1}


def test_the_moderator_gives_a_builds_month_by_command(table):
    table.submit(Vael=[{"Action": "build", "Unit": "Guard"}])
    assert codes(rule(table, "delivery", exits=1)["problems"]) == ["unreadable"]
    rule(table, "delivery", "--delivery", "M3")
    assert "due in Y1 M3" in table.turn()["orders"][0]["outcome"]


def test_the_moderator_gives_a_builds_month_in_her_workbook(table):
    table.submit(Vael=[{"Action": "build", "Unit": "Guard"}])
    edit = ("Rulings", "delivery", {"Delivery": "Y1 M4", "Reason": "The yards are full"})
    month = table.run("turn", table.fill(table.briefing(), edit), "--allow-missing")
    assert "due in Y1 M4" in month["orders"][0]["outcome"]


def test_a_refusal_stops_nothing_and_can_be_waived(table):
    table.submit(Osk=[{"Action": "cast", "Mage": "Nuala", "Magic": "Destruction 3", "AoE": "IV"}])
    [refusal] = table.questions()
    assert not refusal["open"]
    assert f"loe rule {refusal['id']} waive" in table.say("turn", "--dry-run")
    rule(table, "waive")
    assert table.turn()["orders"][0]["cost"] == {"Ether": 4 - 1}


def test_overspending_cannot_be_waived(table):
    table.submit(Vael=[spend(41)])
    assert table.questions() == []


def test_a_ruling_on_a_question_that_nothing_raises_is_refused(table):
    assert codes(table.run("rule", "q0", "approve", "--reason", "x", exits=1)["problems"]) == ["unknown-question"]
