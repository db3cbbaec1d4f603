"""Who can do a casting, and by when. Destruction 5 takes a month and costs 2 Ether."""

import pytest

from loe.reports.casters import Casters
from loe.reports.data import PowerView
from loe.rules.calendar import show_turn, show_week
from loe.rules.problems import Refused
from tests.support.harness import Play

MONTH_LONG = {"Action": "cast", "Magic": "D5"}


def casters(play, cells=MONTH_LONG, by=""):
    view = PowerView(play.power(), play.world.situation(play.config.rules))
    return {each.name: each for each in Casters(view, play.world.submission(play.power()), cells, by).able}


def dates(caster):
    latest = caster.latest and show_turn(caster.latest.turn)
    return show_turn(caster.soonest.turn), show_week(caster.soonest.ready), latest


def test_all_who_can_are_listed_with_their_own_prices_and_a_circle_once():
    """Class III is above an Adept. Of its 3 classes, level 4 has one free, and Cham another."""
    able = casters(Play(), {"Action": "cast", "Magic": "D4", "AoE": "III"})
    prices = {name: caster.now.quote.cost["Ether"] for name, caster in able.items()}
    assert prices == {"Orla": 3, "Ysolde": 3, "Maren": 3, "Choir": 3, "Cham": 2, "Swift": 3}


def test_the_dates_follow_her_speed_and_the_work_that_she_has():
    """Ysolde's spell takes 4 months. At three times the speed, Swift is ready within the month."""
    play = Play()
    play.send("prepare | Mage=Ysolde | Magic=D5 + Move 3", "cast | Mage=Choir | Magic=D5")
    able = casters(play, by="M9")
    assert list(able) == ["Swift", "Orla", "Choir", "Ysolde"]
    assert dates(able["Swift"]) == ("Y1 M1", "Y1 M1 week 3", "Y1 M9")
    assert dates(able["Choir"]) == ("Y1 M1", "Y1 M2", "Y1 M8")
    assert dates(able["Ysolde"]) == ("Y1 M5", "Y1 M6", "Y1 M8")
    assert casters(play, by="M5")["Ysolde"].latest is None


def test_the_last_month_leaves_her_held_order_alone_and_the_turns_bear_it_out():
    """Four months from M5 would meet the deadline, but would run over the order that is held for M7."""
    play = Play()
    held = "cast | Mage=Orla | Magic=D5 | Month=M7"
    play.send(held)
    orla = casters(play, {"Action": "prepare", "Magic": "D5 + Move 3"}, by="M9")["Orla"]
    assert dates(orla) == ("Y1 M1", "Y1 M5", "Y1 M3")
    play.month(held, "prepare | Mage=Orla | Magic=D5 + Move 3 | Name=Sun | Month=M3")
    for _ in range(6):
        assert not any(result.problems for result in play.month())
    assert {casting.name: casting.state for casting in play.power().castings.values()}["Sun"] == "stored"


def test_a_monthly_order_leaves_no_room_for_long_work_until_its_last_month():
    """Each month's D4 takes a week. After the 30th, in Y3 M6, four months more end in the second week of M10."""
    play = Play()
    play.send("cast | Mage=Orla | Magic=D4 | Repeat=30", "cast | Mage=Ysolde | Magic=D4 | Repeat=monthly")
    able = casters(play, {"Action": "prepare", "Magic": "D5 + Move 3"})
    assert dates(able["Orla"]) == ("Y3 M6", "Y3 M10 week 2", None)
    assert able["Ysolde"].soonest is None


def test_the_balance_does_not_count_and_a_past_month_is_refused():
    play = Play("Y1 M3")
    play.send("spend | Amount=100 Ether")
    assert dates(casters(play)["Orla"]) == ("Y1 M3", "Y1 M4", None)
    with pytest.raises(Refused, match="Y1 M2 is past"):
        casters(play, by="M2")


def test_past_the_limit_the_highest_ranks_are_tried():
    adepts = "".join(f"| Mage x{number} | Adept | D3 |\n" for number in range(50))
    able = casters(
        Play(Mages=f"| Name | Rank | Magic |\n{adepts}| Orla | Oracle | D3 |"), {"Action": "cast", "Magic": "D3"}
    )
    assert len(able) == 50 and "Orla" in able


def test_if_nobody_can_the_nearest_mage_says_why():
    """Class V needs an Oracle. Ysolde lacks only the rank, and Maren the magic too."""
    play = Play(Mages="| Name | Rank | Magic |\n| Maren | Archmage | Me4 |\n| Ysolde | Archmage | D5, Move 3 |")
    view = PowerView(play.power(), play.world.situation(play.config.rules))
    cells = {"Action": "cast", "Magic": "D4 + Move 2", "AoE": "V"}
    reason = Casters(view, play.world.submission(play.power()), cells).document().blocks[-1].blocks[-1]
    assert "Ysolde" in reason.label and "Oracle" in reason.text
