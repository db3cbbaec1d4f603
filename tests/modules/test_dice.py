"""The vectors were worked out from the manual's recipe with openssl and shell arithmetic."""

import pytest

from loe.modules.dice import GivenDice, RandomDice, Roll, SecretDice, commitment, derive, turn_secret
from loe.rules.problems import Unreadable
from tests.support.messages import mentions

SECRET = "0123456789abcdef" * 4


def test_dice_follow_the_recipe_and_are_kept_in_order():
    dice = SecretDice(SECRET, "cast Destruction 4 #1")
    assert (dice.total(2, 20, "surge pool"), dice.roll(100, "surge table")) == (23, 28)
    assert dice.rolls == [Roll("surge pool", 20, 7), Roll("surge pool", 20, 16), Roll("surge table", 100, 28)]
    assert derive(SECRET, "cast Destruction 4 #2", "surge pool", 1, 20) == 6
    assert derive(SECRET, "Éowyn × 2", "Will roll", 6, 6) == 4


def test_a_number_that_would_bias_the_die_is_drawn_again():
    """Attempt 0 is in the top remainder, and would give 230575504."""
    assert derive(SECRET, "437052", "p", 1, 10**9) == 711785460


def test_commitments_and_secrets_follow_the_recipe():
    assert commitment(SECRET) == "a8ae6e6ee929abea3afcfc5258c8ccd6f85273e0d4626d26c7279f3250f77c8e"
    assert turn_secret("seed", 3, 14, 0) == "b51b6cf88bd9e3b239ad09ec8dfb92849e3720335dd4be4b36f24f9601c344bd"


def test_every_power_turn_and_generation_has_its_own_secret():
    assert len({turn_secret("seed", p, t, g) for p in range(12) for t in range(12) for g in range(3)}) == 432


@pytest.mark.parametrize("sides", [0, -6, 2**60])
def test_an_impossible_die_is_refused(sides):
    with pytest.raises(Unreadable, match="sides"):
        derive(SECRET, "label", "purpose", 1, sides)


@pytest.mark.parametrize(("faces", "cause"), [([], "too few"), ([21], "no face 21"), ([0], "no face 0")])
def test_given_dice_name_the_die_that_is_wrong(faces, cause):
    with pytest.raises(Unreadable, match=cause) as error:
        GivenDice(faces).roll(20, "surge sign")
    assert mentions(str(error.value), "die 1", "d20", "surge sign")


def test_random_dice_show_every_face_and_no_other():
    dice = RandomDice()
    assert {dice.roll(4, "any") for _ in range(500)} == {1, 2, 3, 4}
