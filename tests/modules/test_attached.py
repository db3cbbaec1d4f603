from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loe.modules import attached
from loe.modules.attached import (
    BUILT_IN,
    Attachment,
    find_module,
    parse_memory,
    parse_module,
    parse_settings,
    show_pairs,
)
from loe.modules.dice import SecretDice
from loe.modules.protocol import WEAVES, Resolution, Scene, parse_weave
from loe.rules.house import HouseRules
from loe.rules.problems import Refused, Unreadable

RULES = HouseRules()
SEEDED = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    "text",
    [
        "steer=steady, ability=3, ground=3/5",
        " Steer = STEADY;ability=+3 ; ground=3 / 5,",
        "steer=steady ability=3.0 ground=3/5",
        "steer=steady\nability=3\u00a0ground=3/5",
    ],
)
def test_settings_are_read_as_people_type_them(text):
    assert parse_settings("aethyr", text) == {"steer": "steady", "ability": "3", "ground": "3/5"}


def test_a_name_may_have_a_space_for_its_underscore():
    assert parse_settings("wild", "push=y, Max Strain = 9") == {"push": "yes", "max_strain": "9"}


def test_every_faulty_setting_is_named_with_its_choices():
    with pytest.raises(Unreadable) as error:
        parse_settings("aethyr", "steer=stedy, abilty=3, extra=101, ground=3,5, extra=1")
    expected = ["none, embrace or steady", "steer, ability, ground or extra", "0 to 100", "put / between", "twice"]
    assert [words for words in expected if words not in str(error.value)] == []


def test_modules_and_weaves_are_matched_but_never_guessed():
    assert parse_module(" Wild ") == "wild"
    assert [parse_weave(text) for text in ("Aethyrstorm", "Aethyr Scarcity Zone")] == ["storm", "scarcity"]
    with pytest.raises(Unreadable, match="aethyr, wild, residue"):
        parse_module("ether")
    with pytest.raises(Unreadable, match="rift or scarcity"):
        parse_weave("stormy")


def test_a_module_that_is_no_longer_installed_is_refused():
    with pytest.raises(Refused, match="'gone' is not installed"):
        Attachment("gone").odds(Scene({"Mental": 1}, 0, 0, False, 0), {}, RULES)


def test_the_default_bridges_pass_their_check_and_faulty_ones_do_not():
    defaults = attached.bridge_defaults()
    bridges = {module: {name: value for name, (value, _) in numbers.items()} for module, numbers in defaults.items()}
    assert attached.check_bridges(HouseRules(bridges=bridges)) == []
    faulty = {"isil": {"levels_per_mr": 0}, "wild": {"base_bonus": True}, "aethyr": {"top": 1}, "Wild": {}, "x": {}}
    assert len(attached.check_bridges(HouseRules(bridges=faulty))) == 5


def test_a_memory_with_no_week_starts_to_recover_when_first_seen():
    memory = Attachment("wild").recovered(parse_memory("wild", "strain=3"), 8, 0, RULES)
    assert Attachment("wild").describe_memory(memory, 8, 0, RULES) == "Strain 3"
    assert Attachment("wild").recovered(memory, 9, 0, RULES) == {}


@pytest.mark.slow
@pytest.mark.parametrize("module", BUILT_IN)
@SEEDED
@given(data=st.data())
def test_any_text_is_refused_or_reads_back_the_same(module, data):
    system = find_module(module)
    names = st.sampled_from(system.settings.__struct_fields__ + system.memory.__struct_fields__)
    values = st.text(max_size=6) | st.text("0123456789/-., ", max_size=6) | st.sampled_from(["yes", "cone", "stunned"])
    text = data.draw(st.text(max_size=20) | st.dictionaries(names, values, max_size=2).map(show_pairs))
    for parse in (parse_settings, parse_memory):
        pairs = {}
        with suppress(Unreadable):
            pairs = parse(module, text)
        assert parse(module, show_pairs(pairs)) == pairs


SCENES = st.builds(
    Scene,
    magic=st.dictionaries(st.sampled_from("ABCDEFGH"), st.integers(1, 5), min_size=1),
    aoe=st.integers(0, 5),
    tier=st.integers(0, 5),
    major=st.booleans(),
    week=st.integers(0, 2),
    phase=st.sampled_from(["", "Y1 M1, phase 2"]),
    weave=st.sampled_from(list(WEAVES)),
    enchantments=st.sampled_from([(), (4,), (25,) * 5000]),
    targets=st.sampled_from([0, 1, 100_000]),
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "aethyr ground=9/2, steer=steady, ability=-5",
        "wild bonus=-20, stupefied=1, max_strain=9",
        "residue rate=-3, scarring=9, susceptibility=9",
        "isil self_targeted=yes, enemies=3",
    ],
)
@settings(SEEDED, max_examples=60)
@given(scenes=st.lists(SCENES, max_size=6), label=st.text("abc", max_size=8))
def test_any_release_has_an_outcome_that_its_odds_allow_and_a_memory_that_reads_back(line, scenes, label):
    module, _, text = line.partition(" ")
    mage, memory = Attachment(module, parse_settings(module, text)), {}
    for number, scene in enumerate(sorted(scenes, key=lambda scene: scene.week)):
        chances = mage.odds(scene, memory, RULES)
        result = mage.resolve(scene, memory, RULES, {}, SecretDice("0" * 64, f"{label}{number}"))
        memory = result.memory
        assert sum(chances.values()) == 1
        assert result.outcome in chances
        assert result.fails == attached.outcomes(module)[result.outcome]
        assert parse_memory(module, show_pairs(memory)) == memory
        assert bool(mage.describe_memory(memory, scene.week, scene.tier, RULES)) == bool(memory)
        assert msgspec.json.decode(msgspec.json.encode(result), type=Resolution) == result
