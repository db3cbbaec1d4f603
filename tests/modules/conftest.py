import pytest

from loe.modules import attached
from loe.modules.dice import GivenDice
from loe.modules.protocol import Scene
from loe.rules.house import HouseRules


@pytest.fixture
def roll():
    """Rolls `module name=value…` with exactly these faces: one too many or too few fails the test."""

    def roll(line, *faces, tables=None, rules=None):
        module, *pairs = line.split()
        dice = GivenDice(faces)
        result = attached.Standalone(module, pairs, rules or HouseRules()).roll(tables or {}, dice)
        assert not dice.unused
        return result

    return roll


@pytest.fixture
def odds():
    return lambda line: attached.Standalone(line.split()[0], line.split()[1:], HouseRules()).odds()


@pytest.fixture
def release():
    """Releases a casting with exactly these faces. By default it is an Adept's major Destruction 4, in week 0."""

    def release(line, *faces, memory=None, bridge=None, **scene):
        module, _, settings = line.partition(" ")
        attachment = attached.Attachment(module, attached.parse_settings(module, settings))
        scene = Scene(**{"magic": {"Destruction": 4}, "aoe": 0, "tier": 2, "major": True, "week": 0} | scene)
        dice = GivenDice(faces)
        result = attachment.resolve(scene, memory or {}, HouseRules(bridges={module: bridge or {}}), {}, dice)
        assert not dice.unused
        return result

    return release
