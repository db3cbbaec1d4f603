from fractions import Fraction

import pytest

from loe.modules.results import Table, TableEntry
from loe.rules.problems import Unreadable
from tests.support.messages import mentions

PRINTED_ODDS = {
    1: [55, 45, 0, 0, 0, 0],
    2: [30, 50, 20, 0, 0, 0],
    3: [17, 41, 33, 9, 0, 0],
    4: [9, 30, 37, 20, 4, 0],
    5: [5, 21, 34, 28, 11, 2],
    6: [3, 14, 28, 30, 19, 7],
    7: [2, 9, 21, 29, 24, 15],
    8: [1, 5, 16, 26, 26, 26],
    9: [0, 3, 11, 21, 26, 38],
}


@pytest.mark.parametrize("pool", PRINTED_ODDS)
def test_the_printed_odds_hold(odds, pool):
    chances = odds(f"aethyr level={pool} weave=unstable").values()
    assert [int(100 * chance + Fraction(1, 2)) for chance in chances] == PRINTED_ODDS[pool]


def test_the_example_is_a_severe_surge_that_quotes_an_imported_table(roll):
    line, faces = "aethyr level=5 weave=storm", (5, 7, 9, 13, 15, 16, 18, 42, 1)
    result = roll(line, *faces)
    assert (result.outcome, result.fails) == ("severe", False)
    assert mentions(result.text, "Severe", "42", "negative", "60", "100 feet")
    table = Table(
        "aethyr-severe", (TableEntry(1, 41, "Low"), TableEntry(42, 42, "Sickness"), TableEntry(43, 100, "High"))
    )
    assert '"Sickness"' in roll(line, *faces, tables={table.name: table}).text


@pytest.mark.parametrize(
    ("inputs", "pool"),
    [
        ("level=2 weave=unstable", 2),
        ("level=2 weave=overcharged", 4),
        ("level=2 weave=distorted extra=1", 5),
        ("level=0 weave=rift", 3),
        ("level=2 weave=node+unstable", 3),
        ("level=2 weave=storm+rift", 5),
        ("trigger=somamantic level=5 weave=unstable", 2),
        ("trigger=somamantic level=1 weave=unstable", 0),
        ("trigger=antimagic level=3 excess=2", 5),
        ("trigger=source level=3 source=1 weave=node", 5),
        ("trigger=material material=vial weave=node", 2),
        ("trigger=material material=pouch", 3),
        ("trigger=material material=crate", 6),
        ("trigger=material material=stockpile", 9),
        ("trigger=crafting level=4", 4),
    ],
)
def test_a_check_rolls_its_charge_and_then_a_sign(roll, inputs, pool):
    result = roll(f"aethyr {inputs}", *[10] * pool, 20)
    assert result.outcome == "none"
    assert "dust devil" in result.text


@pytest.mark.parametrize(
    "inputs",
    [
        "level=9",
        "level=9 weave=node extra=2",
        "level=0 weave=storm",
        "trigger=somamantic level=9",
        "level=9 weave=rift+scarcity",
        "trigger=material material=stockpile weave=scarcity",
        "trigger=named severity=5 weave=scarcity",
    ],
)
def test_without_a_check_there_is_no_die_and_no_sign(roll, inputs):
    result = roll(f"aethyr {inputs}")
    assert result.outcome == "none"
    assert "Sign" not in result.text


def test_hits_past_five_are_ignored_before_grounding(roll):
    assert roll("aethyr level=7 weave=unstable ground=5", *[9] * 7, 1, 1).outcome == "critical"


def test_grounders_act_in_turn_if_they_can_pay(roll):
    assert roll("aethyr level=3 weave=unstable ground=2/3/2", 1, 1, 1, 10, 4).outcome == "minor"


def test_a_surge_grounded_away_cannot_be_embraced(roll):
    assert roll("aethyr trigger=named severity=1 ground=1 steer=embrace", 4).outcome == "none"


def test_embracing_a_catastrophic_surge_cannot_raise_it_but_still_gives_the_pick(roll):
    result = roll("aethyr trigger=named severity=5 steer=embrace", 50, 20, 4)
    assert result.outcome == "catastrophic"
    assert "embraced, though it can rise no further" in result.text
    assert "20: positive" in result.text


def test_a_minor_surge_is_said_to_be_too_small_to_steady(roll):
    assert "too small to steady" in roll("aethyr trigger=named severity=1 steer=steady", 50, 4).text


def test_struck_aethyr_has_no_caster(roll):
    assert "caster" not in roll("aethyr trigger=material material=vial steer=embrace", 1, 50, 20, 19).text


def test_the_moderator_is_told_what_grounding_takes(release):
    [flag] = release("aethyr ground=1", 1, 20, 20, 20, 4, weave="unstable").flags
    assert mentions(flag, "reaction", "30 feet")


@pytest.mark.parametrize(("pool", "mark"), [(4, "changes a creature or a thing"), (5, "reshapes the place")])
def test_the_moderator_is_told_what_the_two_worst_surges_can_change_for_good(release, pool, mark):
    [flag] = release("aethyr", *[1] * pool, 50, 4, weave="unstable", magic={"Mental": pool}).flags
    assert f"{mark} for good" in flag


@pytest.mark.parametrize(
    ("d100", "nature"),
    [(1, "positive"), (33, "positive"), (34, "negative"), (66, "negative"), (67, "chaotic"), (100, "chaotic")],
)
def test_the_d100_falls_in_thirds(roll, d100, nature):
    assert f"{d100}: {nature}" in roll("aethyr trigger=named severity=1", d100, 1).text


@pytest.mark.parametrize(
    ("both", "caster", "moderator"), [((40, 10), 10, 40), ((10, 90), 10, 90), ((40, 90), 90, 90), ((50, 40), 50, 50)]
)
def test_who_picks_depends_on_the_steering(roll, both, caster, moderator):
    assert f"Severe table, {caster}:" in roll("aethyr trigger=named severity=2 steer=embrace", *both, 1).text
    steady = "aethyr trigger=named severity=2 steer=steady ability=3"
    assert f"Moderate table, {caster}:" in roll(steady, 11, *both, 1).text
    assert f"Moderate table, {moderator}:" in roll(steady, 10, *both, 1).text


@pytest.mark.parametrize("inputs", ["material=vial", "excess=2", "severity=0", "trigger=named", "trigger=material"])
def test_inputs_that_do_not_fit_the_trigger_are_refused(roll, inputs):
    with pytest.raises(Unreadable, match="trigger="):
        roll(f"aethyr {inputs}")


def test_the_bridge_caps_the_level_and_makes_news_of_a_critical_surge(release):
    scene = {"magic": {"Destruction": 5, "Mental": 5, "Creation": 2}, "weave": "unstable"}
    critical = release("aethyr", *[1] * 4, *[20] * 5, 50, 1, **scene)
    assert (critical.news, len(critical.flags)) == ("a critical chaos surge", 1)
    assert release("aethyr", 1, 1, 1, 50, 1, bridge={"highest_level": 3}, **scene).news == ""


def test_nullification_points_stay_spent_for_a_week(release):
    line, pool = "aethyr ground=3", (1, 1, 20, 20, 50, 1)
    first = release(line, *pool, weave="unstable")
    assert (first.outcome, first.memory) == ("minor", {"spent": "2", "week": "0"})
    second = release(line, *pool, weave="unstable", memory=first.memory)
    assert (second.outcome, second.memory) == ("moderate", first.memory)
    assert release(line, *pool, weave="unstable", memory=first.memory, week=1).outcome == "minor"
