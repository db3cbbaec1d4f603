"""The move order, and how other orders heed places."""

from fractions import Fraction

import pytest

from loe.engine.orders.sentences import SentenceReader, sentence
from tests.support.harness import Play, fates, warned
from tests.support.messages import mentions, suggesting

MAGES = """
    | Name   | Rank     | Magic                | Count | Place |
    | Ysolde | Archmage | D5, Move 3, Cr4, Tr4 |       | Home  |
    | Choir  | Master   | D5                   | 4     | Home  |
"""
UNITS = """
    | Name  | Kind          | Base cost | Advancement | Batches | Place |
    | Guard | technological | 1         | 2           | 6       | Home  |
    | Imps  | summoned      | 1         | 1           |         |       |
"""
TO_FORD = "move | Unit=Guard | Quantity=2 | Place=Ford"
SUMMON = "summon | Mage=Ysolde | Magic=Cr1 | Unit=Imps | Name=Swarm | Options=year"


@pytest.fixture
def war():
    return Play(Mages=MAGES, Units=UNITS)


def where(play, unit="guard", of="Vael"):
    return {place: sorted(shares) for place, shares in play.power(of).units[unit].garrisons().items()}


def test_a_move_is_free_and_happens_at_its_row(war):
    results = war.month(
        TO_FORD, "move | Unit=Guard | Quantity=1 | From=ford | Place=Keep", "move | Mage=Ysolde | Place=FORD"
    )
    assert fates(results) == ["done"] * 3
    assert not any(result.cost for result in results)
    assert where(war) == {"Home": [1, 2, 3, 4], "Ford": [5], "Keep": [6]}
    assert war.power().mages["ysolde"].place == "Ford"
    assert results[0].outcome == "2 batches of Guard (#5-6) from Home to Ford, arriving at once."


def test_those_on_the_road_are_at_no_place_until_that_months_opening(war):
    results = war.month(f"{TO_FORD} | Delivery=Y1 M3", "move | Mage=Choir | Quantity=1 | Place=Ford | Delivery=Y1 M3")
    assert fates(results) == ["started"] * 2
    assert fates(war.month("move | Unit=Guard | Target=#6 | Place=Keep")) == ["too-few-batches"]
    assert where(war) == {"Home": [1, 2, 3, 4]}
    assert war.power().mages["choir 4"].place == ""
    assert fates(war.month("move | Unit=Guard | From=Ford | Place=Keep")) == ["done"]
    assert war.was_told("Ford", "Guard #5-6", "Choir")
    assert where(war) == {"Home": [1, 2, 3, 4], "Keep": [5, 6]}
    assert war.power().mages["choir 4"].place == "Ford"


def test_too_many_says_what_is_where_and_moves_nobody(war):
    _, refused = war.month(TO_FORD, "move | Unit=Guard | Quantity=3 | From=Ford | Place=Keep")
    assert fates([refused]) == ["too-few-batches"]
    assert mentions(refused.problems[0].cause, "Guard", "4", "Home", "2", "Ford")
    assert where(war) == {"Home": [1, 2, 3, 4], "Ford": [5, 6]}


def test_a_batch_is_never_split(war):
    war.event("lose", "Guard", "#6 (1/2)")
    results = war.month(*(f"move | Unit=Guard | Quantity={count} | Place=Ford" for count in ("1/4", "1", "1/2")))
    assert fates(results) == ["too-few-batches", "done", "done"]
    assert war.power().units["guard"].garrisons()["Ford"] == {5: 1, 6: Fraction(1, 2)}


def test_enchantments_go_with_their_batches(war):
    war.month(
        "enchant | Mage=Ysolde | Magic=Move 2 | Unit=Guard | Target=#1", "move | Unit=Guard | Target=#1 | Place=Ford"
    )
    assert [(casting.batch, casting.place) for casting in war.power().castings.values()] == [(1, "Ford")]


@pytest.mark.parametrize("cell", ["Name=Swarm", "Unit=Imps"])
def test_summoned_beings_move(war, cell):
    war.month(SUMMON)
    assert fates(war.month(f"move | {cell} | Place=Ford")) == ["done"]
    assert [casting.place for casting in war.power().castings.values()] == ["Ford"]


def test_only_a_place_that_the_power_knows_is_suggested(war):
    war.join("Karth", Mages=MAGES.replace("Home", "Hidden Vale"), Units=UNITS)
    near, secret = war.month("move | Mage=Ysolde | Place=Homme", "move | Mage=Choir | Place=Hidden Val")
    assert fates([near, secret]) == ["unknown-place", "done"]
    assert suggesting("Home") in near.problems[0].message
    assert warned(secret) == []


def test_a_house_rule_makes_each_move_a_question():
    war = Play(Mages=MAGES, Units=UNITS, moves_need_a_ruling=True)
    [question] = war.questions(TO_FORD)
    assert question.topic == "move"
    assert mentions(question.facts, "Home", "Ford")
    assert fates(war.ruled("deny")) == ["denied"]
    assert where(war) == {"Home": [1, 2, 3, 4, 5, 6]}
    assert fates(war.ruled("approve", TO_FORD)) == ["done"]


def test_a_void_sends_back_only_those_who_have_not_moved_on(war):
    war.month(TO_FORD, "move | Mage=Ysolde | Place=Keep | Delivery=Y1 M9")
    war.month("move | Unit=Guard | Target=#6 | Place=Keep")
    war.void("Y1 M1", 2)
    war.void("Y1 M1", 3)
    assert where(war) == {"Home": [1, 2, 3, 4, 5], "Keep": [6]}
    assert (war.power().mages["ysolde"].place, war.power().mages["ysolde"].journey) == ("Home", None)


def test_an_order_with_a_place_prefers_the_batches_and_members_there(war):
    results = war.month(
        "move | Unit=Guard | Target=#2-3 | Place=Ford",
        "move | Mage=Choir 3 | Place=Ford",
        "cast | Mage=Choir | Magic=D2 | Place=Ford",
        "move | Mage=Ysolde | Place=Ford",
        "enchant | Mage=Ysolde | Magic=Move 2 | Unit=Guard | Place=Ford",
        "disband | Unit=Guard | Place=Ford",
    )
    assert war.casters() == ["Choir 3", "Ysolde"]
    assert war.enchanted() == [2]
    assert where(war)["Ford"] == [2]
    assert [warned(result) for result in results[2:]] == [[]] * 4


def test_a_casting_away_from_its_mage_is_pointed_out_unless_it_has_a_range(war):
    far = "cast | Mage=Ysolde | Magic=D1 | Place=Ford"
    assert [warned(result) for result in war.month(far, f"{far} | Range=Close")] == [["mage-elsewhere"], []]


def test_builds_arrive_at_their_place_or_else_at_home(war):
    build = "build | Unit=Guard"
    war.month(
        f"{build} | Delivery=Y1 M1 | Place=Keep", f"{build} | Delivery=Y1 M2 | Place=Ford", f"{build} | Delivery=Y1 M2"
    )
    war.month()
    assert where(war) == {"Home": [1, 2, 3, 4, 5, 6, 9], "Keep": [7], "Ford": [8]}


def test_batches_can_be_given_and_the_gift_voided(war):
    war.join("Karth", Units=UNITS.replace("Guard", "Horse"))
    assert fates(war.month(TO_FORD, "give | Target=Karth | Unit=Guard | Quantity=2 | Place=Ford")) == ["done"] * 2
    assert where(war) == {"Home": [1, 2, 3, 4]}
    assert where(war, of="Karth") == {"Ford": [1, 2]}
    war.void("Y1 M1", 3)
    assert where(war) == {"Home": [1, 2, 3, 4], "Ford": [5, 6]}
    assert where(war, of="Karth") == {}
    assert war.power().units["guard"].on_the_road() == {}


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("move 3 Guard from Home to Ford", {"Unit": "Guard", "Quantity": "3", "From": "Home", "Place": "Ford"}),
        ("3 Guard march to Ford", {"Unit": "Guard", "Quantity": "3", "Place": "Ford"}),
        ("move all Guard to Ford from Y1 M4", {"Unit": "Guard", "Place": "Ford", "Month": "Y1 M4"}),
        ("Ysolde marches to Ford", {"Mage": "Ysolde", "Place": "Ford"}),
        ("march Guard #1-3 to Tarn", {"Unit": "Guard", "Target": "#1-3", "Place": "Tarn"}),
        (
            "move 2 batches of Guard at Home to the Old Keep",
            {"Unit": "Guard", "Quantity": "2", "From": "Home", "Place": "Old Keep"},
        ),
        (
            "move 2 Choir to Ford, arriving Y1 M3",
            {"Mage": "Choir", "Quantity": "2", "Place": "Ford", "Delivery": "Y1 M3"},
        ),
        ("move 'Swarm' to Home", {"Name": "Swarm", "Place": "Home"}),
    ],
)
def test_a_move_is_a_sentence(war, line, cells):
    war.join("Karth")
    reader = SentenceReader(war.power(), war.world.situation(war.config.rules))
    cells = {"Action": "move", **cells}
    assert reader.read(line).cells == cells
    assert reader.read(sentence(cells, reader)).cells == cells
    assert f" to {cells['Place']}" in sentence(cells, reader)
