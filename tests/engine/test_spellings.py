"""Actions and names as players type them."""

import pytest

from tests.support.harness import Play, fates, warned

MAGES = """
    | Name          | Rank   | Magic        | Count |
    | Mother Olenka | Oracle | D5, Tr5      |       |
    | Mother Vesna  | Oracle | D5           |       |
    | Ember Choir   | Master | D4           | 3     |
"""


@pytest.mark.parametrize(
    ("order", "action"),
    [
        ("Spell | Mage=Orla | Magic=D3", "cast"),
        ("Enchantment | Mage=Orla | Magic=Tr2 | Unit=Pikes", "enchant"),
        ("Summoning | Mage=Orla | Magic=Cr2 | Unit=Imps", "summon"),
        ("Artificing | Unit=Golems", "artifice"),
    ],
)
def test_an_action_may_be_given_as_the_name_of_what_it_makes(order, action):
    _, result = Play().month("allot | Amount=5 Research", order)
    assert (result.action, result.accepted) == (action, True)


@pytest.mark.parametrize(
    ("typed", "name", "caster"),
    [
        ("olenka", "Mother Olenka", "Mother Olenka"),
        ("the Choir", "Ember Choir", "Ember Choir 1"),
        ("Choir 2", "Ember Choir 2", "Ember Choir 2"),
    ],
)
def test_a_word_that_only_one_mage_has_names_her_with_no_warning(typed, name, caster):
    play = Play(Mages=MAGES)
    [result] = play.month(f"cast | Mage={typed} | Magic=D3")
    assert play.casters() == [caster]
    assert (result.row.cells["Mage"], result.warnings) == (name, ())


@pytest.mark.parametrize("typed", ["Mother", "2", "the", "Olen"])
def test_a_word_that_names_no_one_mage_is_refused(typed):
    assert fates(Play(Mages=MAGES).month(f"cast | Mage={typed} | Magic=D3")) == ["unknown-mage"]


def test_a_word_that_only_one_power_has_names_it_as_the_receiver_but_not_as_a_spells_target():
    play = Play().join("Free City of Karsk").join("Free Ports")
    gift, doubtful, spell = play.month(
        "give | Amount=5 Ether | Target=Karsk",
        "give | Amount=5 Ether | Target=Free",
        "cast | Mage=Orla | Magic=D3 | Target=Karsk",
    )
    assert (warned(gift), fates([doubtful]), warned(spell)) == ([], ["unknown-power"], [])
    assert play.balance(of="Free City of Karsk") == 105
