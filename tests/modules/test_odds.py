"""The closed forms against the real rolling code, run for every face of every die."""

from fractions import Fraction

import pytest

from loe.modules import attached
from loe.modules.attached import find_module
from loe.modules.dice import Dice, enumerate_odds, percent
from loe.modules.inputs import read
from loe.modules.protocol import Scene
from loe.rules.house import HouseRules
from loe.rules.problems import Refused

RULES = HouseRules()
DECIDING = {"surge pool", "Stupefied check", "Channeling check", "calamity check", "break check", "Isil Break"}


class Pinned(Dice):
    """Holds the dice that only colour a result at their lowest or highest face, where all would be too many."""

    def __init__(self, dice, high):
        super().__init__()
        self.dice, self.high = dice, high

    def _face(self, sides, purpose):
        return self.dice.roll(sides, purpose) if purpose in DECIDING else sides if self.high else 1


def rolling(line):
    module, *pairs = line.split()
    system = find_module(module)
    terms = read(system.terms, pairs, "input")
    return lambda dice: system.roll(terms, dice, {}).outcome


def possible(chances):
    return {outcome: chance for outcome, chance in chances.items() if chance}


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "aethyr level=1 weave=unstable",
        "aethyr level=2 weave=unstable ground=2/1",
        "aethyr trigger=named severity=3 ground=3",
        "aethyr level=3",
        "wild strain=4 bonus=4 targets=2",
        "wild strain=8 bonus=2 stupefied=3 quick=1",
        "wild action=sustain strain=2 bonus=9",
        "wild action=concentrate damage=7/12 bonus=3",
        "wild action=invest",
        "residue er=10 energy=10",
        "residue er=10 energy=11",
        "residue er=10 energy=41",
        "residue er=20 energy=80 will=21",
        "isil mr=0",
        "isil mr=1 sustained=1 willpower=100",
        "isil mr=15 spheres=2",
    ],
)
def test_odds_equal_an_enumeration_of_all_dice(odds, line):
    assert possible(odds(line)) == enumerate_odds(rolling(line))


@pytest.mark.parametrize("high", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "aethyr level=2 weave=unstable steer=embrace",
        "aethyr level=3 weave=unstable steer=embrace ground=2/1",
        "aethyr level=2 weave=unstable steer=steady",
        "aethyr trigger=named severity=5 steer=embrace",
        "isil mr=6 shape=blast elements=3 enemies=2 self_targeted=yes",
    ],
)
def test_odds_equal_an_enumeration_of_the_deciding_dice(odds, line, high):
    play = rolling(line)
    assert possible(odds(line)) == enumerate_odds(lambda dice: play(Pinned(dice, high)))


@pytest.mark.parametrize(
    ("module", "settings", "memory"),
    [
        ("aethyr", "ground=2, steer=embrace", "spent=1"),
        ("wild", "stupefied=2, bonus=-4, push=yes", ""),
        ("residue", "susceptibility=12, will=0", "spent=6"),
        ("isil", "", "mr_loss=1, phase=1"),
        ("isil", "", "effects=stunned, phase=1"),
    ],
)
def test_a_releases_odds_equal_an_enumeration_of_the_release(module, settings, memory):
    mage = attached.Attachment(module, attached.parse_settings(module, settings))
    memory = attached.parse_memory(module, memory)
    scene = Scene({"Mental": 2}, 1, 0, True, week=0, phase="1", weave="unstable", summonings=6)
    tried = enumerate_odds(lambda dice: mage.resolve(scene, memory, RULES, {}, Pinned(dice, True)).outcome)
    assert mage.odds(scene, memory, RULES) == tried


def test_the_largest_pool_has_exact_odds():
    pairs = ["trigger=antimagic", "level=100", "excess=100", "extra=100", "weave=rift"]
    chances = attached.Standalone("aethyr", pairs, RULES).odds()
    assert (chances["none"], sum(chances.values())) == (Fraction(11, 20) ** 303, 1)


def test_enumeration_follows_dice_that_depend_on_earlier_ones():
    def play(dice):
        return "hit" if dice.roll(4, "first") == 4 and dice.roll(6, "second") > 4 else "miss"

    assert enumerate_odds(play) == {"hit": Fraction(1, 12), "miss": Fraction(11, 12)}


def test_enumeration_refuses_dice_that_never_end():
    def play(dice):
        while dice.roll(6, "exploding") == 1:
            pass
        return "done"

    with pytest.raises(Refused, match="too many ways"):
        enumerate_odds(play, most_draws=100)


def test_a_percentage_never_hides_a_small_chance():
    chances = [0, Fraction(1, 10**6), Fraction(1, 3), Fraction(9, 20), 1 - Fraction(1, 10**6), 1]
    assert [percent(chance) for chance in chances] == ["0%", "<0.1%", "33.3%", "45%", ">99.9%", "100%"]
