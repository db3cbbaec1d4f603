import pytest

from tests.support.messages import mentions

PRINTED_2D8 = zip(range(2, 17), range(1, 30, 2), range(2, 31, 2), strict=True)


@pytest.mark.parametrize(("total", "negative", "positive"), list(PRINTED_2D8))
def test_the_2d8_table_holds(roll, total, negative, positive):
    faces = total // 2, total - total // 2
    assert f"table, {negative}: negative" in roll("wild strain=1", 1, *faces).text
    assert f"table, {positive}: positive" in roll("wild strain=1 bonus=1", 20, *faces).text


@pytest.mark.parametrize(
    ("faces", "outcome", "fails", "strain"),
    [
        ((1, 1, 1), "critical-failure", True, 7),
        ((2, 17), "failure", False, 7),
        ((10, 17), "failure", False, 7),
        ((11,), "success", False, 3),
        ((20,), "success", False, 3),
    ],
)
def test_a_failure_takes_the_total_and_a_success_only_push_and_quick_cast(roll, faces, outcome, fails, strain):
    result = roll("wild strain=4 push=yes quick=2 bonus=6", *faces)
    assert (result.outcome, result.fails) == (outcome, fails)
    assert "DC 17" in result.text
    assert f"Takes {strain} Strain" in result.text


@pytest.mark.parametrize(("strain", "severity"), [(4, "minor"), (5, "moderate"), (9, "moderate"), (10, "major")])
def test_severity_follows_total_strain(roll, strain, severity):
    assert f"8: positive, {severity}" in roll(f"wild strain={strain} bonus={strain}", 9, 8).text


@pytest.mark.parametrize(
    ("inputs", "dc", "cost"),
    [
        ("strain=-2", 11, ""),
        ("cantrip=yes", 10, "2 AP"),
        ("cantrip=yes push=yes", 11, "1 AP"),
        ("action=sustain strain=3", 13, "2 RP"),
    ],
)
def test_only_a_cantrip_has_no_strain_and_costs_are_reported(roll, inputs, dc, cost):
    text = roll(f"wild {inputs}", 15).text
    assert f"DC {dc}" in text
    assert cost in text


def test_a_stupefied_caster_checks_first(roll):
    disrupted = roll("wild strain=4 stupefied=2 quick=1", 6)
    assert (disrupted.outcome, disrupted.fails) == ("disrupted", True)
    assert "Takes 1 Strain" in disrupted.text
    assert roll("wild strain=4 stupefied=2", 7, 14).outcome == "success"


def test_a_surge_picks_a_target_only_among_several(roll):
    assert "on the caster" in roll("wild", 5, 1).text
    assert " on " not in roll("wild targets=1", 5, 1).text
    assert mentions(roll("wild targets=3", 5, 1, 2).text, "target 2", "3")


def test_only_a_critical_success_can_be_declined(roll):
    assert "declines" in roll("wild bonus=5 decline=yes targets=3", 20, 1, 1).text
    assert "decline" not in roll("wild decline=yes", 5, 2).text


def test_concentration_is_checked_for_each_source(roll):
    line = "wild action=concentrate damage=7/12 bonus=1"
    assert [roll(line, *faces).outcome for faces in [(12, 15), (11, 15), (12, 14)]] == ["success", "failure", "failure"]


def test_investing_and_ending_roll_nothing(roll):
    assert mentions(roll("wild action=invest strain=3 max_strain=10").text, "3", "7")
    assert "1 RP" in roll("wild action=end").text


def test_the_bridge_uses_level_class_tier_and_the_highest_category(release):
    result = release("wild", 8, 3, magic={"Mental": 2, "Movement": 3}, aoe=2)
    assert "16 against DC 17" in result.text
    assert "Movement Wild Surge table, 3" in result.text


def test_strain_adds_up_and_clears_in_a_week(release):
    held = {"strain": "3", "week": "14"}
    assert release("wild", 1, 1, memory=held, week=14).memory == {"strain": "7", "week": "14"}
    assert release("wild", 10, memory=held, week=15).memory == {}
    assert release("wild", 10, memory=held, week=15, bridge={"recovery_weeks": 2}).memory == held


def test_enchantments_lower_the_maximum_that_is_flagged(release):
    assert "maximum" not in release("wild max_strain=7", 1, 1, enchantments=(3,)).flags[-1]
    assert "maximum" in release("wild max_strain=7", 1, 1, enchantments=(3, 1)).flags[-1]


def test_a_failed_check_reads_as_a_spell_that_works_and_its_surge_goes_to_the_moderator(release):
    result = release("wild", 1, 7)
    assert (result.outcome, result.fails) == ("failure", False)
    assert result.text.startswith("Works with a surge")
    [flag] = result.flags
    assert mentions(flag, "Destruction Wild Surge", "7", "negative")


def test_the_moderator_is_not_told_of_a_surge_that_is_declined(release):
    assert release("wild", 20, 1, 1).flags
    assert not release("wild decline=yes", 20, 1, 1).flags
