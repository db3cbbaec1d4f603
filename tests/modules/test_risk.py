"""Another package's module gets odds that follow earlier castings without writing any."""

from fractions import Fraction
from typing import Annotated

import pytest
from msgspec import Struct

from loe.modules import attached, risk
from loe.modules.inputs import Nothing, pairs_of, whole
from loe.modules.protocol import Module, Resolution, Scene
from loe.rules.house import HouseRules


class Weariness(Struct, frozen=True):
    points: Annotated[int, whole("how tired she is", 0, 1000)] = 0


class Tiring(Module):
    """A casting tires her by the lowest of some d6s, less 1, and fails if she has 3 points already."""

    title = "Tiring"
    outcomes = {"fresh": False, "spent": True}  # noqa: RUF012
    terms = Nothing
    memory = Weariness

    def __init__(self, dice):
        self.dice = dice

    def roll(self, terms, dice, tables):
        return Resolution("fresh", "")

    def release(self, scene, caster, dice, tables):
        [outcome] = self.release_odds(scene, caster)
        points = caster.memory.points + min(dice.roll(6, "toll") for _ in range(self.dice)) - 1
        return Resolution(outcome, "", fails=self.outcomes[outcome], memory=pairs_of(Weariness(points)))

    def release_odds(self, scene, caster):
        return {"spent" if caster.memory.points >= 3 else "fresh": Fraction(1)}


@pytest.fixture
def second_risk(monkeypatch):
    def second_risk(dice):
        for user in (attached, risk):
            monkeypatch.setattr(user, "find_module", lambda name: Tiring(dice))
        tracker = risk.RiskTracker(HouseRules())
        step = risk.PlannedRelease(
            attached.Attachment("tiring"), Scene({"Mental": 1}, aoe=0, tier=1, major=False, week=0)
        )
        tracker.risk("Wren", {}, step)
        return tracker.risk("Wren", {}, step)

    return second_risk


def test_they_are_exact_if_its_dice_can_all_be_tried(second_risk):
    second = second_risk(dice=2)
    assert second.odds == {"fresh": Fraction(3, 4), "spent": Fraction(1, 4)}
    assert str(second) == "works (fresh) 75%, lost (spent) 25%"


def test_they_are_an_estimate_that_rules_nothing_out_if_not(second_risk):
    second = second_risk(dice=20)
    assert second.is_estimate
    assert 0 < second.odds["spent"] < Fraction(1, 100)


@pytest.mark.parametrize("module", ["aethyr", "wild", "residue", "isil"])
def test_each_outcome_has_words_of_its_own_that_say_whether_the_casting_works(module):
    words = {attached.meaning(module, outcome): fails for outcome, fails in attached.outcomes(module).items()}
    assert len(words) == len(attached.outcomes(module))
    assert all(meaning.startswith("lost" if fails else "works") for meaning, fails in words.items())
