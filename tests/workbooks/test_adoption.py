"""The law of adoption: the visible sheets of any workbook that loe wrote give the same power in a new campaign."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from loe.campaign import Campaign, Upload
from loe.engine.model.holdings import Batch, Form, State
from loe.rules.calendar import first_week, show_turn
from loe.rules.problems import Refused
from scripts.forms import workbook
from scripts.simulator.twins import answer_mildly
from tests.support.powers import VAEL, without_hidden_sheets

pytestmark = pytest.mark.slow

SEEDS = range(8)
MAGES = ["Ysolde", "Ysolde", "Zoë", "Choir", "Choir 2", "Wren"]
NAMES = ["Hush", "Gate", "Aegis"]


def random_order(chance, turn):
    def one(*choices):
        return chance.choice(choices)

    mage, name, unit = one(*MAGES), one(*NAMES), one("Guard", "Golems")
    made = {"Mage": mage, "Name": one(name, name, ""), "Quantity": one("", "", 2, 3)}
    spell = made | {"Magic": one("D2", "Sunfall", "D3 + Mov2", "D4 + Mov3"), "AoE": one("", "II")}
    enchantment = made | {"Action": "enchant", "Magic": one("T3", "T3 + D1", "T3 + D3"), "Unit": unit}
    summoning = made | {"Action": "summon", "Magic": one("C1", "C2"), "Unit": "Wisps", "Quantity": one("", "1/3")}
    return one(
        spell
        | {"Action": "cast", "Options": one("", "doomsday"), "Target": one("", "the gate"), "Place": one("", "Ford")},
        spell | {"Action": "prepare", "Options": one("", "doomsday"), "Vessel": one("", "Orb")},
        enchantment | {"Options": one("", "year", "dormant", "dormant, year"), "Capabilities": one("", 2)},
        enchantment | {"Options": one("store", "store, year"), "Vessel": one("", "Orb")},
        summoning | {"Options": one("", "year", "store")},
        {"Action": "use", "Mage": mage, "Name": name, "Options": one("", "", "dormant")},
        {"Action": "cast", "Mage": one("Zoë", "Wren"), "Magic": "D3", "Quantity": 9, "Phase": "Dusk"},
        {"Action": "charge", "Mage": mage, "Name": name, "AoE": "III"},
        {"Action": one("activate", "dispel"), "Name": name},
        {"Action": "give", "Name": name, "Target": one("Vael", "Orm", "Wren")},
        {"Action": "artifice", "Unit": "Golems", "Quantity": one("1/3", 5, 9), "Options": one("", "geodes")},
        {"Action": "build", "Unit": "Guard", "Quantity": 1.5, "Amount": "1 Wealth", "Delivery": show_turn(turn + 2)},
        {"Action": "disband", "Unit": unit, "Quantity": one("1/3", 1)},
        {"Action": "spend", "Amount": "1.125 Ether", one("Repeat", "Note"): one("monthly", 3)},
        spell | {"Action": "cast", "Month": show_turn(turn + 2)},
    )


def random_event(chance):
    mage = chance.choice(["Zoë", "Choir 2", "Wren"])
    return chance.choice(
        [
            *((event, mage) for event in ("capture", "kill", "free")),
            ("promote", mage, "Oracle"),
            ("move", mage, "Ford"),
            ("lose", "Guard", chance.choice(["batch 2", "#1 (1/2)"])),
            ("gain", "Golems", "1/2"),
            ("destroy", "Orb"),
            ("remove", "", "70 Wealth"),
        ]
    )


def essence(power, turn):
    """All that bears on later months: not the ledger's ids, the dice labels, or times that have passed."""
    castings = [
        replace(c, number=0, origin="", via="", label="", **({} if c.state is State.PREPARING else {"then": c.state}))
        for _, c in sorted(power.castings.items())
    ]
    return {
        **{part: getattr(power, part) for part in ("name", "magic", "resources", "balances", "allowance", "spellbook")},
        "mages": {key: replace(m, busy_until=max(m.busy_until, first_week(turn))) for key, m in power.mages.items()},
        "units": [
            replace(u, last_number=0, batches={n: Batch(b.share) for n, b in u.batches.items()})
            for u in power.units.values()
        ],
        "castings": castings,
        "builds": [replace(build, origin="", cause="") for build in power.builds],
        "standing": [row.cells for row in power.standing],
    }


def played(folder, seed):
    chance = random.Random(seed)
    start = chance.choice([0, 0, 8])
    Campaign.create(folder, start=show_turn(start), seed=str(seed))
    game = Campaign(folder, publish=False)
    allowance = {"Artificing allowance": 1.5}
    game.import_powers([Upload(f"{name}.xlsx", workbook(name, power=allowance, **VAEL)) for name in ("Vael", "Orm")])
    for turn in range(start, start + chance.randint(1, 5)):
        orders = {name: [random_order(chance, turn) for _ in range(12)] for name in ("Vael", "Orm")}
        game.submit([Upload(f"{name}.xlsx", workbook(name, Orders=rows)) for name, rows in orders.items()])
        answer_mildly(game)
        game.turn()
        for _ in range(3):
            with suppress(Refused):
                game.event("Vael", *random_event(chance), reason="the story")
    return game


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    return [played(tmp_path_factory.mktemp("old") / "game", seed) for seed in SEEDS]


def test_the_random_games_reach_all_that_a_sheet_has_to_hold(games):
    powers = [game.power_view("Vael").power for game in games]
    castings = [casting for power in powers for casting in power.castings.values()]
    mages = [mage for power in powers for mage in power.mages.values()]
    assert {casting.state for casting in castings} == set(State)
    assert {casting.form for casting in castings} == set(Form)
    assert {mage.status for mage in mages} == {"active", "captive", "dead"}
    assert any(mage.memory for mage in mages)
    assert any(build.owed for power in powers for build in power.builds)
    assert any(power.standing for power in powers)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_written_workbook_states_its_power_exactly(games, tmp_path, seed):
    game = games[seed]
    turn, written = game.status().value.turn, game.export().files.workbooks["Vael"]

    Campaign.create(tmp_path / "new", start=show_turn(turn))
    adopting = Campaign(tmp_path / "new", publish=False)
    adopting.import_powers([Upload("Vael.xlsx", without_hidden_sheets(written.read_bytes()))])
    assert essence(adopting.power_view("Vael").power, turn) == essence(game.power_view("Vael").power, turn)

    [receipt] = game.submit([written])
    passes = [] if game.power_view("Vael").power.standing else ["empty-orders"]
    assert [warning.code for warning in receipt.warnings] == passes
    assert not [question for question in receipt.prospect.questions if question.topic == "proposal"]
