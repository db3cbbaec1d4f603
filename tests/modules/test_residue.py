from fractions import Fraction

import pytest

from loe.modules.attached import Attachment
from loe.rules.house import HouseRules
from loe.rules.problems import Unreadable


@pytest.mark.parametrize(
    ("inputs", "faces", "gain"),
    [
        ("energy=10", 0, "10"),
        ("energy=11", 3, "22"),
        ("energy=20", 3, "40"),
        ("energy=21", 3, "84"),
        ("energy=1 spent=30", 3, "8"),
        ("energy=21 rate=3", 3, "168"),
        ("energy=3 rate=-3", 0, "0.375"),
        ("energy=4 spell_rate=1", 0, "8"),
        ("energy=4 spell_rate=1 rate=0", 0, "4"),
    ],
)
def test_residue_doubles_with_each_threshold_up_to_eight_times(roll, inputs, faces, gain):
    assert f"(+{gain})" in roll(f"residue er=10 {inputs}", *[1] * faces).text


@pytest.mark.parametrize(
    ("inputs", "limit"), [("", 40), ("scarring=1", 50), ("scarring=-5", 10), ("scarring_includes_reserve=yes", 30)]
)
def test_scarring_has_a_limit(odds, roll, inputs, limit):
    assert odds(f"residue er=10 energy={limit} {inputs}")["beyond-limit"] == 0
    assert roll(f"residue er=10 energy={limit + 1} {inputs}").fails


def test_a_roll_follows_the_campaigns_ruling_on_the_limit(roll):
    rules = HouseRules(bridges={"residue": {"scarring_includes_reserve": True}})
    assert roll("residue er=10 energy=31", rules=rules).outcome == "beyond-limit"


def test_even_a_free_casting_over_the_reserve_is_a_calamity(roll):
    assert "Calamity table, 7 " in roll("residue er=10 spent=24 susceptibility=2", 1, 1, 1).text


def test_from_29_the_spell_needs_a_will_roll_at_the_same_penalty(roll):
    line = "residue er=20 energy=75 will=14"
    assert roll(line, 6, 6, 5).outcome == "calamity"
    assert roll(line, 6, 6, 6, 1, 1, 1).outcome == "calamity"
    assert roll(line, 6, 6, 6, 1, 1, 2).outcome == "calamity-failed"


@pytest.mark.parametrize(("held", "level"), [("10", 0), ("10.125", 1), ("20", 1), ("21", 2), ("30", 2), ("99", 3)])
def test_residue_has_a_level_above_each_multiple_of_the_reserve(roll, held, level):
    text = roll(f"residue er=10 residue={held}").text
    assert f"level {level}" in text if level else "level" not in text
    assert ("extra roll" in text) == (level == 3)


def test_unstable_magery_widens_critical_failures(roll):
    texts = [roll(f"residue er=10 residue=31 magery={own}").text for own in range(3)]
    assert "critical" not in texts[0]
    assert "(16 is" in texts[1]
    assert "(15 and 16" in texts[2]


@pytest.mark.parametrize(("meditation", "nightly"), [(0, 8), (5, 8), (11, 9), (13, 10), (20, 16)])
def test_each_night_clears_residue_and_a_week_refills_the_reserve(meditation, nightly):
    mage, memory = Attachment("residue", {"meditation": str(meditation)}), {"residue": "300", "spent": "9", "week": "3"}
    assert mage.recovered(memory, 3, 0, HouseRules()) == memory
    assert mage.recovered(memory, 5, 0, HouseRules()) == {"residue": str(300 - 14 * nightly), "week": "5"}
    assert mage.recovered(memory, 9, 0, HouseRules()) == {}
    assert mage.describe_memory(memory, 9, 0, HouseRules()) == ""


def test_a_slower_refill_counts_from_the_spending_however_often_it_is_looked_at():
    mage, rules = Attachment("residue"), HouseRules(bridges={"residue": {"recovery_weeks": 3}})
    memory, spent = {"spent": "9", "week": "0"}, []
    for week in (1, 2, 3):
        memory = mage.recovered(memory, week, 0, rules)
        spent.append(memory.get("spent"))
    assert spent == ["9", "9", None]


def test_the_bridge_adds_up_a_weeks_energy(release):
    first = release("residue", aoe=2)
    second = release("residue", 1, 1, 1, aoe=2, memory=first.memory)
    assert (first.outcome, second.outcome) == ("safe", "calamity")
    assert second.memory == {"residue": "18", "spent": "12", "week": "0"}


def test_a_casting_beyond_the_limit_draws_nothing(release):
    memory = {"residue": "5", "spent": "37", "week": "0"}
    result = release("residue", memory=memory)
    assert (result.outcome, result.memory) == ("beyond-limit", memory)


def test_an_essence_spell_clears_only_residue():
    memory = {"residue": "10", "week": "2"}
    assert Attachment("residue").cleanse(memory, Fraction(5, 2)) == {"residue": "7.5", "week": "2"}
    assert Attachment("residue").cleanse(memory, Fraction(11)) == {}
    with pytest.raises(Unreadable, match="no residue"):
        Attachment("wild").cleanse({}, Fraction(1))
