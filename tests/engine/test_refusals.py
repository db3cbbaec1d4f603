"""Each refusal names its real cause, its cell, the figures and a way out."""

import pytest

from tests.support.harness import LETTERS, Play, fates
from tests.support.messages import suggesting

BEFORE = (
    "prepare | Mage=Orla | Magic=D3 | AoE=IV | Name=Bolt",
    "prepare | Mage=Ysolde | Magic=D5 + Tr2 | Name=Comet",
    "cast | Mage=Swift | Magic=D5 + Move 5 | Name=Gale",
    "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Capabilities=2 | Phase=Dawn",
    "spend | Amount=71 Ether",
)
"""They leave 100 − 3 − 4 − 7 − 8 − 71 = 7 Ether."""

REFUSALS = [
    ("csat | Mage=Orla", "unreadable", "Action", [suggesting("cast")]),
    ("cast | Magic=D1", "unreadable", "Mage", ["needs its Mage", "fill it in"]),
    ("cast | Mage=Isolde | Magic=D1", "unknown-mage", "Mage", ["'Isolde'", suggesting("Ysolde")]),
    ("cast | Mage=Orla | Magic=M3", "unreadable", "Magic", ["Movement or Mental", "type more"]),
    ("cast | Mage=Adair | Magic=Move 4", "lacks-magic", "Magic", ["Adair", "Movement 4", "has 3.5", "a mage who"]),
    ("cast | Mage=Maren | Magic=D1 | AoE=V", "aoe-over-rank", "AoE", ["Oracle", "class III", "smaller area"]),
    ("cast | Mage=Ysolde | Magic=D4", "mage-busy", "Mage", ["Ysolde", "Y1 M5", "another mage"]),
    ("cast | Mage=Orla | Magic=D4 | Phase=Dawn", "one-major-per-phase", "Phase", ["Dawn", "another phase"]),
    ("cast | Mage=Choir | Magic=D5 | Phase=2", "not-ready", "Phase", ["Y1 M3", "prepare it ahead"]),
    ("cast | Mage=Orla | Magic=D3 | AoE=III | Options=doomsday", "cannot-afford", "Action", ["9 Ether", "is 7"]),
    ("cast | Mage=Orla | Magic=D1 | Options=year", "not-applicable", "Options", ["remove year"]),
    ("cast | Mage=Orla | Magic=D1 | Quantity=1001", "unreadable", "Quantity", ["1,000", "several rows"]),
    ("use | Mage=Orla | Name=Blot", "unknown-casting", "Name", [suggesting("Bolt")]),
    ("use | Mage=Orla | Name=Bolt | Quantity=2", "unknown-casting", "Quantity", ["only 1", "lower the Quantity"]),
    ("use | Mage=Orla | Name=Comet", "not-ready", "Name", ["being prepared", "Y1 M5"]),
    ("use | Mage=Orla | Name=Gale", "not-ready", "Name", ["released"]),
    ("use | Mage=Orla | Name=Bolt | AoE=V", "aoe-over-charge", "AoE", ["class IV", "charge it first"]),
    ("use | Mage=Maren | Name=Bolt | AoE=I", "aoe-over-rank", "Mage", ["class IV", "Archmage", "higher rank"]),
    ("enchant | Mage=Orla | Magic=D3 | Unit=Piks", "unknown-unit", "Unit", [suggesting("Pikes")]),
    ("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | ML=4", "ml-too-high", "ML", ["ML 4", "3", "lower it"]),
    ("enchant | Mage=Orla | Magic=D2 | Unit=Golems", "ml-below-advancement", "Magic", ["ML 2", "of 3", "raise"]),
    ("enchant | Mage=Orla | Magic=D4 | Unit=Tanks", "unit-not-enchantable", "Unit", ["3.5", "another unit"]),
    ("enchant | Mage=Adair | Magic=D4 | Unit=Pikes", "rank-too-low", "Mage", ["Master, not Adept", "higher rank"]),
    ("enchant | Mage=Orla | Magic=D2 | Unit=Pikes | Target=1", "enchantment-limit", "Target", ["carries 2", "dispel"]),
    ("summon | Mage=Orla | Magic=D1 | Unit=Imps", "being-too-advanced", "Magic", ["2", "level 1", "add magic"]),
    ("summon | Mage=Orla | Magic=D2 | Unit=Imps | Quantity=3", "over-one-batch", "Quantity", ["3", "row for each"]),
    ("allot | Amount=5 Research", "not-month-one", "Action", ["M1", "waive"]),
    ("artifice | Unit=Golems", "no-allowance", "Action", ["allot Research in M1"]),
    ("give | Target=Kor | Amount=1 Ether", "unknown-power", "Target", [suggesting("Korr")]),
    ("spend | Amount=8 Ether", "cannot-afford", "Amount", ["8 Ether", "is 7", "spend less"]),
    ("spend | Amount=-1 Ether", "unreadable", "Amount", ["not above zero"]),
    ("spend | Amount=1 PP | Quantity=2", "not-applicable", "Quantity", ["takes no Quantity", "clear it"]),
    ("spend | Amount=1 PP | Repeat=often", "unreadable", "Repeat", ["type monthly"]),
    ("give | Target=Marne | Name=Bolt", "unknown-mage", "Target", [suggesting("Maren")]),
    ("give | Target=Korr | Amount=1 PP | Quantity=2", "not-applicable", "Quantity", ["whole sum in Amount"]),
    ("trade | Target=Korr | Name=Bolt | Unit=Pikes | For=1 PP", "not-applicable", "Unit", ["two rows"]),
    ("activate | Name=Bolt", "unknown-casting", "Name", ["Bolt is stored", "dormant"]),
    ("use | Mage=Orla | Name=Bolt | Options=dormant", "not-applicable", "Options", ["only enchantments"]),
    ("counter | Mage=Orla | Phase=1 | Name=Bolt | Unit=Tanks", "not-applicable", "Unit", ["clear the Name or"]),
    ("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Options=jamming", "not-applicable", "Options", ["give a Place"]),
    ("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Target=all", "unreadable", "Target", ["as in #1-3"]),
    ("disband | Unit=Golems | Quantity=3", "too-few-batches", "Quantity", ["2 batches, not 3", "lower"]),
]


@pytest.fixture
def play():
    return Play("Y1 M2").join("Korr")


@pytest.mark.parametrize(("order", "code", "column", "words"), REFUSALS, ids=[case[0] for case in REFUSALS])
def test_a_refusal_names_its_cause_cell_figures_and_way_out(play, order, code, column, words):
    [problem] = play.month(*BEFORE, order)[-1].problems
    assert (problem.code, problem.where) == (code, f"Vael.xlsx Orders!{LETTERS[column]}7")
    assert [word for word in words if word not in problem.message] == [], problem.message


def test_refused_orders_cost_nothing_and_change_nothing(play):
    untouched = Play("Y1 M2").join("Korr")
    untouched.month(*BEFORE)
    results = play.month(*BEFORE, *(case[0] for case in REFUSALS))[len(BEFORE) :]
    assert {(result.status, bool(result.cost)) for result in results} == {("refused", False)}
    assert play.world.powers == untouched.world.powers


@pytest.mark.parametrize(
    ("order", "codes"),
    [
        ("cast | Mage=Ysolde | Magic=D5 + Me5 | AoE=V", "aoe-over-rank, cannot-afford, lacks-magic, mage-busy"),
        ("cast | Mage=Orla | Magic=D5 | Phase=Dawn", "not-ready, one-major-per-phase"),
        (
            "enchant | Mage=Pip | Magic=D3 | ML=4 | Unit=Tanks | Quantity=2",
            "cannot-afford, enchantment-limit, lacks-magic, ml-too-high, rank-too-low, unit-not-enchantable",
        ),
        (
            "summon | Mage=Pip | Magic=D3 | Unit=Wyrm | Quantity=5",
            "being-too-advanced, cannot-afford, lacks-magic, over-one-batch, rank-too-low",
        ),
        ("use | Mage=Pip | Name=Bolt | AoE=V", "aoe-over-charge, aoe-over-rank, lacks-magic"),
        ("use | Mage=Pip | Name=Comet", "lacks-magic, not-ready"),
        ("allot | Amount=51 Research", "cannot-afford, not-month-one"),
        ("artifice | Unit=Golems | Quantity=21 | Options=geodes", "cannot-afford, no-allowance"),
    ],
)
def test_an_order_with_several_faults_reports_all_of_them(play, order, codes):
    assert fates(play.month(*BEFORE, order))[-1] == codes


def test_every_unreadable_cell_of_a_row_is_reported(play):
    [result] = play.month("cast | Mage=Orla | Magic=lots | AoE=huge | Quantity=some | Range=yonder")
    assert {problem.column for problem in result.problems} == {"Magic", "AoE", "Quantity", "Range"}


def test_every_resource_that_is_short_is_reported(play):
    [result] = play.month("spend | Amount=101 Ether, 21 Geodes, 1 PP")
    assert [problem.code for problem in result.problems] == ["cannot-afford"] * 2


def test_a_power_holds_at_most_10_000_castings(play):
    assert fates(play.month(*["prepare | Mage=Pip | Magic=D1 | Quantity=1000"] * 11))[-2:] == ["done", "over-limit"]


def test_a_unit_has_at_most_10_000_batches_counting_those_being_built(play):
    order = "build | Unit=Pikes | Quantity=1000 | Amount=1 PP | Delivery=M9"
    assert fates(play.approved(*[order] * 10))[-2:] == ["started", "over-limit"]


def test_a_suggestion_never_shows_another_powers_names(play):
    play.join("Third", Mages="| Name | Rank | Magic |\n| Zephyrine | Adept | D1 |")
    [result] = play.month("cast | Mage=Zephyrin | Magic=D1")
    assert "Zephyrine" not in result.problems[0].message
