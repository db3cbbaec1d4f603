"""Preparation, mages' calendars and circles."""

import pytest

from tests.support.harness import Play, costs, fates
from tests.support.messages import mentions

WEEK, MONTH = "cast | Mage=Ysolde | Magic=D4", "cast | Mage=Ysolde | Magic=D5 | Name=Sunfall"
TWO_MONTHS = "cast | Mage=Ysolde | Magic=D5 + Move 1 | Name=Comet"


@pytest.mark.parametrize(("magic", "ready"), [("D5", "Y1 M2"), ("D5 + Move 1", "Y1 M3"), ("D5, Me5, Cr2", "Y1 M9")])
def test_a_casting_is_released_in_the_month_in_which_its_work_ends(play, magic, ready):
    assert fates(play.month(f"cast | Mage=Orla | Magic={magic} | AoE=V | Name=Doom")) == ["started"]
    play.until(ready)
    assert play.castings() == ["Doom preparing"]
    play.month()
    assert (play.released(), play.castings()) == (["Doom"], [])


def test_of_four_level_4_spells_three_are_ready_this_month_and_a_fifth_cannot_start(play):
    assert fates(play.month(*[WEEK] * 5)) == ["done", "done", "done", "started", "mage-busy"]
    play.month()
    assert len(play.released()) == 1


def test_a_row_that_overfills_the_month_is_told_how_many_fit_and_not_that_the_mage_is_busy(play):
    _, too_many, _, after_four = play.month(WEEK, f"{WEEK} | Quantity=6", f"{WEEK} | Quantity=3", WEEK)
    assert fates([too_many, after_four]) == ["mage-busy"] * 2
    assert mentions(too_many.problems[0].cause, "3", "6", "Ysolde", "1 week")
    assert not mentions(too_many.problems[0].cause, "Y1 M2")
    assert mentions(after_four.problems[0].cause, "Ysolde", "Y1 M2")


def test_the_whole_price_is_paid_when_the_order_is_accepted(play):
    play.month(TWO_MONTHS)
    paid = play.balance()
    play.until("M5")
    assert paid == play.balance() == 100 - 3


def test_work_starts_when_the_mages_earlier_work_ends(play):
    assert fates(play.month(WEEK, WEEK, MONTH)) == ["done", "done", "started"]  # Sunfall fills weeks 3 to 6
    assert fates(play.month(WEEK, WEEK, WEEK)) == ["done", "started", "mage-busy"]


def test_a_mage_prepares_one_casting_at_a_time(play):
    play.month(TWO_MONTHS)
    assert fates(play.month(WEEK)) == ["mage-busy"]
    assert fates(play.month(WEEK)) == ["done"]


def test_a_house_rule_lets_a_mage_prepare_several_at_once():
    play = Play(one_preparation_at_a_time=False)
    assert fates(play.month(TWO_MONTHS, MONTH, *[WEEK] * 5)) == ["started"] * 2 + ["done"] * 5
    play.month()
    assert play.released() == ["Sunfall"]


def test_a_mage_who_is_preparing_can_still_cast_at_once_use_charge_and_counter(play):
    results = play.month(
        TWO_MONTHS,
        "prepare | Mage=Ysolde | Magic=D3 | Name=Dart",
        "charge | Mage=Ysolde | Name=Dart | AoE=II",
        "use | Mage=Ysolde | Name=Dart",
        "counter | Mage=Ysolde | Phase=1",
    )
    assert fates(results) == ["started", "done", "done", "done", "done"]


def test_work_that_takes_no_time_changes_no_calendar(play):
    assert fates(play.month("cast | Mage=Ysolde | Magic=D3 | Quantity=50", WEEK, WEEK, WEEK)) == ["done"] * 4


def test_preparation_speed_divides_the_weeks_rounded_up(play):
    order = "cast | Mage=Swift | Magic=D5"  # 4 weeks / 3 is 2
    assert fates(play.month(order, order, order)) == ["done", "started", "mage-busy"]


def test_a_single_mage_takes_a_quantity_one_after_another(play):
    [result] = play.month(f"{WEEK} | Quantity=4")
    assert (result.status, result.cost, len(play.released())) == ("started", {"Ether": 4}, 3)


def test_abandoning_frees_the_mage_from_the_start_of_this_month_and_refunds_nothing(play):
    play.month(TWO_MONTHS)
    assert fates(play.month("dispel | Name=Comet", *[WEEK] * 4)) == ["done"] * 4 + ["started"]
    assert play.balance() == 100 - 3 - 4


def test_abandoning_frees_her_only_from_when_that_work_would_have_begun(play):
    results = play.month(WEEK, WEEK, MONTH, "dispel | Name=Sunfall", WEEK, WEEK, WEEK)
    assert fates(results)[4:] == ["done", "started", "mage-busy"]


def test_dispelling_does_not_move_later_work_forward(play):
    play.month("prepare | Mage=Ysolde | Magic=D4 | Name=Bolt", MONTH, "dispel | Name=Bolt")
    assert fates(play.month(*[WEEK] * 4)) == ["done", "done", "started", "mage-busy"]  # Sunfall ends in week 5


def test_a_circle_gives_each_casting_to_the_member_free_soonest_and_the_lowest_on_a_tie(play):
    play.month("cast | Mage=Choir 1 | Magic=D4", "cast | Mage=Choir | Magic=D4 | Quantity=4")
    assert play.casters() == ["Choir 1", "Choir 2", "Choir 3", "Choir 1", "Choir 2"]


def test_a_member_who_is_free_counts_from_the_start_of_this_month_however_long_she_was_idle(play):
    play.month("cast | Mage=Choir 1 | Magic=D4 | Quantity=3")
    play.month("cast | Mage=Choir | Magic=D4")
    assert play.casters() == ["Choir 1"]


def test_a_circles_row_is_refused_whole_if_one_casting_cannot_start(play):
    results = play.month("cast | Mage=Choir | Magic=D5 | Quantity=4", "cast | Mage=Choir | Magic=D5 | Quantity=3")
    assert (fates(results), costs(results)) == (["mage-busy", "started"], [{}, {"Ether": 6}])


def test_a_circles_row_is_refused_whole_if_the_total_cannot_be_paid(play):
    results = play.month("spend | Amount=98 Ether", "cast | Mage=Choir | Magic=D4 | Quantity=3")
    assert (fates(results)[1], play.balance(), play.released()) == ("cannot-afford", 2, [])


@pytest.mark.parametrize(("quantity", "status"), [(9, "done"), (10, "started"), (12, "started"), (13, "mage-busy")])
def test_a_circles_row_is_done_only_if_all_are_ready_this_month(play, quantity, status):
    assert fates(play.month(f"cast | Mage=Choir | Magic=D4 | Quantity={quantity}")) == [status]


def test_members_are_numbered_as_numbers_and_not_as_text():
    play = Play(Mages="| Name | Rank | Magic | Count |\n| Host | Master | D4 | 11 |")
    play.month("cast | Mage=Host | Magic=D4 | Quantity=3")
    assert play.casters() == ["Host 1", "Host 2", "Host 3"]


def test_a_circle_uses_only_its_members_who_can_do_the_work(play):
    play.event("kill", "Choir 1")
    play.event("promote", "Choir 3", "Archmage")
    play.month("cast | Mage=Choir | Magic=D1", "cast | Mage=Choir | Magic=D1 | AoE=IV")
    assert play.casters() == ["Choir 2", "Choir 3"]


def test_castings_come_in_whole_numbers(play):
    assert fates(play.month(f"{WEEK} | Quantity=1/2")) == ["unreadable"]
