import pytest

from loe.modules.results import Table, TableEntry
from tests.support.messages import mentions

BANDS = [
    ("fizzle", 1, 25, 0),
    ("misdirection", 26, 50, 1),
    ("misshapen", 51, 75, 1),
    ("burnout", 76, 90, 2),
    ("isil-surge", 91, 100, 4),
    ("backlash", 101, 110, 0),
    ("physical-overload", 111, 120, 2),
    ("isil-concussion", 121, 130, 4),
    ("wild-force", 131, 150, 3),
    ("catastrophic-failure", 151, 200, 1),
]


@pytest.mark.parametrize(("outcome", "low", "high", "follow_ups"), BANDS)
def test_both_ends_of_every_band(roll, outcome, low, high, follow_ups):
    inputs, modifier = ("mr=7 sustained=3", 100) if low > 100 else ("mr=0", 0)
    for total in (low, high):
        assert roll(f"isil {inputs}", total - modifier, *[1] * follow_ups).outcome == outcome


def test_the_d10_chooses_the_new_target(roll):
    targets = ["caster"] + ["closest ally"] * 3 + ["surroundings"] * 2 + ["another enemy"] * 3 + ["intended target"]
    for d10, target in enumerate(targets, 1):
        assert target in roll("isil allies=2 enemies=1", 30, d10).text
        assert ("surroundings" in roll("isil", 30, d10).text) == (1 < d10 < 10)
    assert "number 3 of 4" in roll("isil enemies=4", 30, 7, 3).text


def test_blasts_and_cones_scatter(roll):
    assert mentions(roll("isil mr=3 shape=blast", 1, 5, 3, 7).text, "21 m", "east")
    assert mentions(roll("isil mr=3 shape=cone", 1, 2, 8).text, "surroundings", "north-west")


@pytest.mark.parametrize(
    ("inputs", "faces", "words"),
    [
        ("elements=2", (60, 1, 10), ["element 1 hits the caster", "element 2 hits its intended"]),
        ("", (95, 1, 2, 3, 4), ["the caster", "−10 for 2 rounds", "rises by 3", "a step for 4 rounds"]),
        ("mr=1 self_targeted=yes", (95, 7, 2, 4), ["7 damage", "3 MR for 4 rounds"]),
        ("mr=2 willpower=40", (95, 1, 40), ["holds"]),
        ("mr=2 willpower=40", (95, 1, 41, 2), ["stunned for 2 rounds"]),
        ("mr=3", (95, 2, 10, 9, 8), ["cold for 2 rounds", "within 27 m"]),
        ("mr=4", (95, 3, 2, 1, 10), ["−10 for 3 rounds", "for 2 rounds, hitting the caster and its intended"]),
        ("mr=9 spheres=Fire/Air", (95, 2, 64), ["for Air, 64"]),
        ("mr=9 spheres=3", (95, 3, 64), ["for sphere 3, 64"]),
    ],
)
def test_follow_ups_are_rolled_in_the_texts_order(roll, inputs, faces, words):
    text = roll(f"isil {inputs}", *faces).text
    assert [word for word in words if word not in text] == []


def test_an_imported_catastrophic_table_has_its_own_die(roll):
    tables = {"isil-fire": Table("isil-fire", (TableEntry(1, 5, "Smoke"), TableEntry(6, 10, "Flame")))}
    assert '"Flame"' in roll("isil mr=9 spheres=Fire", 95, 6, tables=tables).text
    with pytest.raises(ValueError, match="d10 "):
        roll("isil mr=9 spheres=Fire", 95, 11, tables=tables)


def test_only_a_major_casting_breaks_and_only_on_doubles(release):
    assert release("isil", major=False).outcome == "no-break"
    for d100 in range(1, 101):
        if d100 in (11, 22, 33, 44, 55, 66, 77, 88, 99, 100):
            assert release("isil", d100, 1).fails
        else:
            assert release("isil", d100).outcome == "no-break"


def test_the_bridge_halves_the_level_and_counts_what_is_sustained(release):
    result = release("isil", 11, 41, magic={"Mental": 5}, enchantments=(4, 4), summonings=1)
    assert "Backlash (41 + 60 = 101)" in result.text


def test_lost_mr_lasts_for_its_phase_only(release):
    phase = "Y1 M1, phase=2"
    memory = release("isil self_targeted=yes", 11, 85, 5, 1, 3, phase=phase).memory
    assert not {",", "="} & set("".join(memory.values()))
    assert "(1 + 0 = 1)" in release("isil", 11, 1, memory=memory, phase=phase, week=1).text
    later = release("isil", 11, 1, memory=memory, phase="another")
    assert ("(1 + 20 = 21)" in later.text, later.memory) == (True, {})


def test_a_stunned_mage_casts_nothing_more_in_that_phase(release):
    stun = (11, 95, 1, 100, 2)
    memory = release("isil", *stun, phase="1").memory
    assert release("isil", memory=memory, phase="1").outcome == "incapacitated"
    assert release("isil", 12, memory=memory).outcome == "no-break"
    assert release("isil", *stun).memory == {}
