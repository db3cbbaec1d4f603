"""Resolution modules as the turn uses them. Rhea's reserve is 12; Husk's is 1, and she can draw no more."""

from fractions import Fraction

import pytest

from tests.support.harness import Play, fates

MAGES = """
    | Name  | Rank   | Magic | Module  | Module settings   |
    | Plain | Master | D5    |         |                   |
    | Wren  | Master | D5    | wild    |                   |
    | Aeth  | Master | D5    | aethyr  |                   |
    | Rhea  | Master | D5    | residue |                   |
    | Husk  | Master | D5    | residue | er=1, scarring=-3 |
"""
WILD = "cast | Mage=Wren | Magic=D3"
SIX_ENERGY = "cast | Mage=Rhea | Magic=D3 | AoE=III"
DOOMED = "enchant | Mage=Husk | Magic=D3 | Unit=Pikes | Name=Edge"


@pytest.fixture
def play():
    """With one restful night a week, which clears 8 residue."""
    return Play(Mages=MAGES, bridges={"residue": {"nights_per_week": 1}})


def outcomes(play):
    return [release.outcome for release in play.report().releases]


def residue(play):
    return play.power().mages["rhea"].memory.get("residue")


def wrens_dice(*orders):
    play = Play(Mages=MAGES)
    play.month(*orders)
    return [release.rolls for release in play.report().releases if release.casting.mage == "Wren"]


def test_a_mage_with_no_module_just_succeeds(play):
    play.month("cast | Mage=Plain | Magic=D4")
    [release] = play.report().releases
    assert (release.rolls, str(release)) == ((), "It took effect.")


def test_the_module_of_whoever_releases_it_rolls_and_only_then(play):
    play.month("prepare | Mage=Wren | Magic=D3 | Name=Bolt")
    assert play.report().releases == ()
    play.month("use | Mage=Rhea | Name=Bolt")
    assert outcomes(play) == ["safe"]


def test_a_casting_that_fails_is_done_paid_for_and_gone(play):
    results = play.month(DOOMED)
    assert (fates(results), outcomes(play), play.castings(), play.balance()) == (["done"], ["beyond-limit"], [], 96)


def test_a_dry_run_shows_odds_and_never_rolls(play):
    """DC 13 against d20 + 10: 1 and 2 fail, and 13 or more is 10 over."""
    [release] = play.dry_run(WILD).reports[1].releases
    assert (release.rolls, release.outcome) == ((), "")
    assert release.odds == {
        "critical-success": Fraction(8, 20),
        "success": Fraction(10, 20),
        "failure": Fraction(2, 20),
    }


def test_a_dry_run_reveals_no_secret_and_fails_no_casting(play):
    [report] = play.dry_run(DOOMED).reports.values()
    assert (report.secrets, report.releases[0].fails) == ((), False)


def test_other_rows_and_a_name_or_note_do_not_change_an_orders_dice():
    order = f"{WILD} | Quantity=6"
    assert wrens_dice(order) == wrens_dice(SIX_ENERGY, f"{order} | Name=Lucky | Note=again")


def test_identical_castings_roll_dice_of_their_own():
    assert len(set(wrens_dice(*[WILD] * 6))) > 1


def test_the_weave_is_that_of_the_place_of_release(play):
    play.chart("Rift", weave="rift")
    play.month("cast | Mage=Aeth | Magic=D2", "cast | Mage=Aeth | Magic=D2 | Place=Rift")
    assert [bool(release.rolls) for release in play.report().releases] == [False, True]


def test_energy_adds_up_within_a_week(play):
    play.month(*[SIX_ENERGY] * 3)
    assert outcomes(play) == ["safe", "safe", "calamity"]
    assert "module" in play.flags()


def test_the_reserve_refills_in_the_week_between_releases(play):
    play.month("cast | Mage=Rhea | Magic=D4 | AoE=III | Quantity=3")
    assert outcomes(play) == ["safe"] * 3


def test_memory_is_saved_and_recovers_from_the_last_week_in_which_battles_are_fought(play):
    play.month(f"{SIX_ENERGY} | Phase=1", f"{SIX_ENERGY} | Phase=2")
    assert residue(play) == "4"
    play.month()
    assert play.power().mages["rhea"].memory == {}


def test_memory_carries_from_one_settled_phase_to_the_next(play):
    play.send(*(f"{SIX_ENERGY} | Phase={phase}" for phase in (1, 2, 3)))
    play.settle("1")
    play.settle("2")
    play.month()
    assert outcomes(play) == ["safe", "safe", "calamity"]


def test_settled_dice_are_those_that_the_month_would_have_rolled_and_are_not_rolled_again(play):
    order = f"{WILD} | Quantity=4 | Phase=1"
    play.send(order)
    play.settle("1")
    play.month()
    assert [release.rolls for release in play.report().releases] == wrens_dice(order)


def test_an_essence_spell_clears_what_the_moderator_says(play):
    play.month(f"{SIX_ENERGY} | Phase=1", f"{SIX_ENERGY} | Phase=2")
    play.event("cleanse", "Rhea", "3")
    assert residue(play) == "1"


def test_overruling_a_failure_brings_the_enchantment_back(play):
    play.month(DOOMED)
    play.event("overrule", "Edge", "safe")
    assert play.castings() == ["Edge active"]


def test_overruling_a_success_ends_the_enchantment(play):
    play.month(DOOMED.replace("Husk", "Rhea"))
    play.event("overrule", "Edge", "calamity-failed")
    assert play.castings() == []


def test_an_opposed_effect_that_fires_rolls_its_mages_module(play):
    play.join("Korr").send("cast | Mage=Pip | Magic=D1", by="Korr")
    play.ruled(
        "weakened", "prepare | Mage=Rhea | Magic=D2 | Name=Wall", "counter | Mage=Rhea | Target=Korr | Name=Wall"
    )
    assert outcomes(play) == ["safe"]
