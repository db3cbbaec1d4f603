"""Month and Repeat."""

import pytest

from tests.support.harness import Play, fates

TITHE = "spend | Amount=10 Ether"


def form(play):
    return [row.cells for row in play.power().standing]


def test_month_holds_an_order_unpaid_and_it_runs_then_if_the_player_sends_nothing(play):
    months = [fates(play.month(f"{TITHE} | Month=M3")), *(fates(play.month()) for _ in range(3))]
    assert (months, play.balance()) == ([["scheduled"], ["scheduled"], ["done"], []], 90)


def test_a_held_order_is_checked_only_when_it_runs(play):
    assert fates(play.month("cast | Mage=Pip | Magic=D5 | Month=M2")) == ["scheduled"]
    assert fates(play.month()) == ["lacks-magic"]


def test_an_order_for_the_open_month_runs_now(play):
    assert fates(play.month(f"{TITHE} | Month=Y1 M1")) == ["done"]


def test_a_month_that_has_passed_is_refused_with_next_years_offered():
    [result] = Play("Y1 M5").month(f"{TITHE} | Month=M2")
    assert (fates([result]), "Y2 M2" in result.problems[0].message) == (["unreadable"], True)


@pytest.mark.parametrize(("cells", "spent"), [("Repeat=3", 30), ("Repeat=monthly", 50), ("Repeat=2 | Month=M3", 20)])
def test_repeat_runs_an_order_for_that_many_months_in_all(play, cells, spent):
    play.month(f"{TITHE} | {cells}")
    play.until("M6")
    assert play.balance() == 100 - spent


def test_both_come_back_on_the_next_form_with_the_players_note(play):
    play.month(f"{TITHE} | Repeat=3 | Note=alms", f"{TITHE} | Month=M4", TITHE)
    tithe = {"Action": "spend", "Amount": "10 Ether"}
    assert form(play) == [tithe | {"Note": "alms", "Repeat": "2"}, tithe | {"Month": "Y1 M4"}]


def test_deleting_the_row_cancels_it(play):
    play.month(f"{TITHE} | Repeat=monthly", f"{TITHE} | Month=M3")
    play.send()
    play.until("M5")
    assert play.balance() == 90


def test_a_repeating_order_that_is_refused_tries_again_next_month(play):
    months = [play.month("cast | Mage=Orla | Magic=D5 + Me1 | Repeat=monthly"), play.month(), play.month()]
    assert [fates(results) for results in months] == [["started"], ["mage-busy"], ["started"]]


def test_an_unreadable_row_neither_waits_nor_repeats(play):
    assert fates(play.month("spend | Amount=lots | Month=M3", "spend | Amount=lots | Repeat=2")) == ["unreadable"] * 2
    assert form(play) == []


def test_a_later_submission_replaces_an_earlier(play):
    play.send(TITHE, TITHE)
    play.month("spend | Amount=1 Ether")
    assert play.balance() == 99


def test_each_repeat_of_a_build_is_delivered_a_month_later(play):
    play.send("build | Unit=Pikes | Delivery=M2 | Repeat=3")
    assert play.monthly(5, lambda: len(play.batches("Pikes"))) == [3, 4, 5, 6, 6]
