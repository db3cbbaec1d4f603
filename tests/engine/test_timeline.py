"""The order of a month's releases: it is the same whether the month is run whole or settled phase by phase."""

import random

import pytest
from msgspec.structs import replace

from loe.engine.acts import DeclareBattles
from loe.engine.model.battles import Battle
from tests.support.harness import Play, fates

MAGES = """
    | Name  | Rank     | Magic   | Count | Module  | Module settings   |
    | Rhea  | Archmage | D5, Me5 |       | residue |                   |
    | Wren  | Master   | D5, Me5 |       | wild    | bonus=-9          |
    | Isil  | Master   | D5, Me5 |       | isil    |                   |
    | Husk  | Master   | D5, Me5 |       | residue | er=1, scarring=-3 |
    | Plain | Master   | D5, Me5 |       |         |                   |
    | Ten   | Adept    | D3      | 10    | residue |                   |
"""
FIELD = "enchant | Magic=Me3 | Place=Ford | Name=Static | Options=jamming"
BLAST = "cast | Mage=Plain | Magic=D1 | Place=Ford"
SIX_ENERGY = "cast | Mage=Rhea | Magic=D3 | AoE=III"


@pytest.fixture
def play():
    return Play(Mages=MAGES, bridges={"isil": {"minor_castings_break": True}}).join("Korr", Mages=MAGES)


def answer(play, verdict="no effect"):
    """Prices each field, and gives each counter that verdict."""
    while questions := play.questions():
        for question in questions:
            if question.topic == "counter":
                play.rule(question, verdict)
            else:
                play.rule(question, "price", "1 Ether")


def finish(play, *phases):
    for phase in phases:
        play.settle(phase)
    play.month()


def jammed(play, name="Vael"):
    return [release.jammed for release in play.report(name).releases]


def outcomes(play):
    return [release.outcome for release in play.report().releases]


def test_instant_castings_go_round_a_circle(play):
    play.month("cast | Mage=Ten | Magic=D3 | Quantity=10")
    assert play.casters() == [f"Ten {number}" for number in range(1, 11)]
    assert outcomes(play) == ["safe"] * 10


def test_the_next_row_goes_on_round_the_circle(play):
    play.month("cast | Mage=Ten | Magic=D3 | Quantity=9", "cast | Mage=Ten | Magic=D2 | Quantity=2")
    assert play.casters()[-2:] == ["Ten 10", "Ten 1"]


@pytest.mark.parametrize("watch", ["Phase=dawn", "Target=Korr"])
def test_a_stored_counter_at_dawn_is_rolled_before_her_spell_at_dusk(play, watch):
    """Of a reserve of 14, the counter takes 6 and the spell 9 more."""
    play.month(
        "prepare | Mage=Rhea | Magic=D3 | AoE=III | Name=Wall", "prepare | Mage=Rhea | Magic=D5 | AoE=IV | Name=Sun"
    )
    play.send(f"{BLAST} | Phase=dawn", by="Korr")
    play.send(f"counter | Mage=Rhea | Name=Wall | {watch}", "use | Mage=Rhea | Name=Sun | Phase=dusk")
    answer(play)
    play.month()
    assert dict(zip(play.released(), outcomes(play), strict=True)) == {"Wall": "safe", "Sun": "calamity"}


@pytest.mark.parametrize("phases", [(), ("dawn",)])
def test_a_casting_above_a_battle_comes_weeks_before_it_and_one_below_comes_straight_after(play, phases):
    play.send(SIX_ENERGY, SIX_ENERGY, f"{SIX_ENERGY} | Phase=dawn", SIX_ENERGY, SIX_ENERGY)
    finish(play, *phases)
    assert outcomes(play) == ["safe", "safe", "safe", "safe", "calamity"]


@pytest.mark.parametrize("phases", [(), ("dawn",)])
@pytest.mark.parametrize(("mage", "works"), [("Plain", True), ("Husk", False)])
def test_a_field_jams_a_battle_only_if_its_own_dice_let_it(play, phases, mage, works):
    play.send(f"{FIELD} | Mage={mage}", by="Korr")
    play.send(f"{BLAST} | Phase=dawn")
    answer(play)
    finish(play, *phases)
    assert jammed(play) == [works]


@pytest.mark.parametrize("phases", [(), ("dawn", "noon", "dusk")])
def test_a_field_jams_from_its_phase_until_it_is_dispelled(play, phases):
    play.send(f"{FIELD} | Mage=Plain | Phase=noon", "dispel | Name=Static", by="Korr")
    play.send(*(f"{BLAST} | Phase={phase}" for phase in ("dawn", "noon", "dusk")))
    answer(play)
    finish(play, *phases)
    assert jammed(play) == [False, True, False]


def test_a_deferred_release_is_rolled_in_its_own_month_and_only_then(play):
    play.send("counter | Mage=Plain | Target=Vael", by="Korr")
    play.ruled("defer", "cast | Mage=Wren | Magic=D3")
    [waiting] = play.report().releases
    assert waiting.rolls
    assert not waiting.resolved
    play.ruled("weakened")
    [judged] = play.report().releases
    assert (judged.resolved, judged.outcome, judged.rolls) == (True, waiting.outcome, ())


def random_orders(chance, rival):
    """Rows outside battle fall anywhere among those of the three phases, which stay in order."""
    phases = sorted(chance.choices("123", k=5))
    for _ in range(6):
        phases.insert(chance.randrange(len(phases) + 1), "")
    for number, phase in enumerate(phases):
        mage = chance.choice(["Rhea", "Rhea", "Wren", "Isil"])
        order = chance.choice(
            [
                f"cast | Mage={mage} | Magic=D{chance.randint(2, 4)} | Place=Ford",
                f"cast | Mage={mage} | Magic=D3 | Quantity=3 | Place=Ford",
                f"enchant | Mage={mage} | Magic=Me2 | Place=Ford | Options=jamming | Name=Field {number}",
                f"summon | Mage={mage} | Magic=Me5 | Unit=Imps",
                f"counter | Mage=Plain | Target={rival}",
                "dispel | Name=Old" if not phase else f"counter | Mage=Rhea | Name=Wall {phase}",
            ]
        )
        yield f"{order} | Phase={phase}" if phase else order


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(20), 136])
def test_a_month_run_whole_equals_it_settled_phase_by_phase(play, seed):
    chance = random.Random(seed)
    play.config = replace(play.config, seed=str(seed))
    walls = [f"prepare | Mage=Rhea | Magic=D3 | Name=Wall {phase}" for phase in "123"]
    old = "enchant | Mage=Isil | Magic=Me3 | Place=Ford | Name=Old | Options=jamming | Target=Mental"
    for name in ("Vael", "Korr"):
        play.send(*walls, old, by=name)
    answer(play)
    play.month()
    play.send(*random_orders(chance, "Korr"), *(f"spend | Amount=1 PP | Phase={phase}" for phase in "123" if seed % 2))
    play.send(*random_orders(chance, "Vael"), by="Korr")
    answer(play, chance.choice(["countered", "weakened", "deny"]))
    named = {row.cells.get("Phase") for power in play.world.playing for row in play.world.submission(power).rows(power)}

    before = play.world
    endings = []
    for phases in ([], [phase for phase in "123" if phase in named]):
        play.world = before.copy()
        finish(play, *phases)
        reports = play.last.reports.values()
        endings.append(
            [
                [fates(report.results) for report in reports],
                [sorted(report.releases, key=lambda release: release.casting.number) for report in reports],
                [(power.mages, power.castings, power.balances) for power in play.world.playing],
            ]
        )
    assert endings[0] == endings[1]


@pytest.mark.parametrize("settled", [0, 1, 2])
@pytest.mark.parametrize(("phases", "is_jammed"), [(("Noon", "Dusk"), False), (("Dusk", "Noon"), True)])
def test_declared_phases_are_fought_in_their_order_whatever_the_rows_say(play, phases, is_jammed, settled):
    play.perform(DeclareBattles((Battle("The Ford", "Ford", phases),)))
    play.send(f"{FIELD} | Mage=Plain | Phase=Dusk", "cast | Mage=Isil | Magic=D1 | Phase=Noon")
    answer(play)
    finish(play, *phases[:settled])
    assert jammed(play)[1] is is_jammed
