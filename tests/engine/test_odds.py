"""The odds of a check or a dry run allow for the mage's earlier castings."""

from collections import Counter
from fractions import Fraction

import pytest
from msgspec.structs import replace

from loe.engine.phases.month import run_month
from loe.modules.attached import outcomes
from loe.reports.casters import Casters
from loe.reports.data import PowerView
from tests.support.harness import Play, sent

MAGES = """
    | Name  | Rank     | Magic  | Module  | Module settings                    |
    | Rhea  | Archmage | D5     | residue |                                    |
    | Wren  | Master   | D5     | wild    |                                    |
    | Aeth  | Master   | D5     | aethyr  | ground=1                           |
    | Deep  | Master   | D5     | aethyr  | ground=900/900                     |
    | Isil  | Master   | D5     | isil    |                                    |
    | Frail | Master   | D5     | isil    | self_targeted=yes, willpower=50    |
"""
UNITS = """
    | Name  | Kind          | Base cost | Advancement | Batches |
    | Pikes | technological | 1         | 1           | 9       |
"""


@pytest.fixture
def play():
    """Any Isil casting can break, at an MR of its Casting Level."""
    play = Play(Mages=MAGES, Units=UNITS, bridges={"isil": {"minor_castings_break": True, "levels_per_mr": 1}})
    play.chart("Fen", weave="unstable")
    return play


def foreseen(play, *orders):
    return play.dry_run(*orders).reports[1].releases


def test_the_fifth_casting_of_three_energy_from_a_reserve_of_fourteen_is_a_certain_calamity(play):
    releases = foreseen(play, *["cast | Mage=Rhea | Magic=D3"] * 5)
    assert [release.odds for release in releases] == [{"safe": 1}] * 4 + [{"calamity": 1}]
    assert [str(release.risk) for release in releases[3:]] == ["works 100%", "works with a calamity 100%"]


def test_a_trial_spell_comes_after_the_months_orders(play):
    orders = sent("Vael.xlsx", ["cast | Mage=Rhea | Magic=D3 | Quantity=4"])
    power = play.power()
    situation = play.world.situation(play.config.rules)
    trial = Casters(PowerView(power, situation), orders, {"Action": "cast", "Mage": "Rhea", "Magic": "D3"}).named
    assert trial.risk.odds == {"calamity": 1}


def test_a_point_that_may_have_been_spent_gives_exact_odds(play):
    """One die surges 9 times in 20. The one point grounds the first surge, so the second casting needs two."""
    first, second = foreseen(play, "cast | Mage=Aeth | Magic=D1 | Place=Fen | Quantity=2")
    assert first.odds == {"none": 1}
    assert second.odds == {"none": 1 - Fraction(81, 400), "minor": Fraction(81, 400)}
    assert not second.odds_are_estimates


def test_an_earlier_break_in_the_phase_may_have_knocked_her_out(play):
    """At MR 3, one break in ten is a concussion, and one in ten an overload that stuns 70 times in 100."""
    first, second, later = foreseen(
        play, "cast | Mage=Isil | Magic=D3 | Phase=1 | Quantity=2", "cast | Mage=Isil | Magic=D3 | Phase=2"
    )
    assert second.odds["incapacitated"] == Fraction(1, 10) * (Fraction(1, 10) + Fraction(7, 100))
    assert later.odds == first.odds


def test_an_enchantment_that_may_have_failed_may_not_be_sustained(play):
    """At MR 2 a break fizzles on 1 to 5, and never while she sustains anything."""
    first, second = foreseen(play, "enchant | Mage=Isil | Magic=D2 | Unit=Pikes", "cast | Mage=Isil | Magic=D2")
    assert first.odds["fizzle"] == Fraction(1, 200)
    assert second.odds["fizzle"] == Fraction(1, 200) ** 2


def test_a_stored_effect_that_may_fire_first_makes_her_odds_an_estimate(play):
    play.join("Korr").month("prepare | Mage=Rhea | Magic=D3 | Name=Wall")
    [release] = foreseen(play, "counter | Mage=Rhea | Name=Wall | Phase=1", "cast | Mage=Rhea | Magic=D3 | Phase=2")
    assert release.odds_are_estimates
    assert str(release.risk).endswith("(an estimate)")


@pytest.mark.slow
@pytest.mark.parametrize(("mage", "exact"), [("Rhea", True), ("Wren", True), ("Deep", False), ("Frail", False)])
def test_a_row_of_a_thousand_has_odds_for_each_and_an_estimate_rules_nothing_out(play, mage, exact):
    releases = foreseen(play, f"cast | Mage={mage} | Magic=D3 | Place=Fen | Phase=1 | Quantity=1000")
    assert [sum(release.odds.values()) for release in releases] == [1] * 1000
    assert not releases[1].odds_are_estimates
    last = releases[-1]
    assert last.odds_are_estimates != exact
    assert exact or last.odds.keys() == outcomes(last.module).keys()


@pytest.mark.slow
@pytest.mark.parametrize("mage", ["Rhea", "Wren", "Aeth", "Isil", "Frail"])
def test_over_many_seeds_outcomes_match_the_odds_and_none_had_no_chance(play, mage):
    enchant = f"enchant | Mage={mage} | Magic=D2 | Unit=Pikes | Place=Fen | Quantity=3"
    shown = foreseen(play, enchant, f"cast | Mage={mage} | Magic=D3 | Place=Fen | Phase=1 | Quantity=12")
    expected = Counter()
    for release in shown:
        expected.update(release.odds)
    seeds = 150
    seen = Counter()
    for seed in range(1, seeds + 1):
        rolled = run_month(play.world.copy(), replace(play.config, seed=str(seed))).reports[1].releases
        assert all(release.outcome in before.odds for release, before in zip(rolled, shown, strict=True))
        seen.update(release.outcome for release in rolled)
    for outcome, share in expected.items():
        # One break can incapacitate her for several castings, which widens the spread of that count.
        spread = (share * seeds * (8 if outcome == "incapacitated" else 1)) ** 0.5
        assert abs(seen[outcome] - share * seeds) <= 4 * spread + 1, outcome
