from decimal import Decimal

import pytest

from loe.engine.model.power import Spell
from loe.rules.amounts import Account
from tests.support.harness import Play, costs, fates, warned
from tests.support.messages import suggesting


def test_a_spell_costs_its_high_magic_and_its_paid_classes(play):
    [result] = play.month("cast | Mage=Ysolde | Magic=Destruction 4 | AoE=III")
    assert (result.cost, play.balance()) == ({"Ether": 1 + 2}, 97)
    assert result.working == ("level 4: 1 High Magic + class III − 1 free: 2 = 3 Ether", "preparation: 1 week")


def test_high_magic_and_area_are_booked_to_their_own_accounts_with_the_orders_row(play):
    play.month("cast | Mage=Ysolde | Magic=D4 | AoE=III")
    entry = play.lines[-1].entry
    assert {p.account: p.amount for p in entry.postings} == {Account.HOLDINGS: -3, Account.SPELLS: 1, Account.AREA: 2}
    assert entry.cause == "Y1 M1, Vael.xlsx Orders row 2"


def test_a_mage_must_hold_every_category_at_the_level_used(play):
    results = play.month("cast | Mage=Maren | Magic=D1 + Move 1", "cast | Mage=Maren | Magic=D5")
    assert fates(results) == ["lacks-magic", "lacks-magic"]


def test_a_skill_of_three_and_a_half_allows_level_three(play):
    results = play.month("cast | Mage=Adair | Magic=Move 3", "cast | Mage=Adair | Magic=Move 4")
    assert fates(results) == ["done", "lacks-magic"]


def test_the_rank_is_given_on_the_sheet_and_not_derived_from_the_magic(play):
    assert fates(play.month("cast | Mage=Adair | Magic=D4 | AoE=III")) == ["aoe-over-rank"]


def test_a_mages_free_class_adds_to_that_of_destruction(play):
    results = play.month("cast | Mage=Cham | Magic=D3 | AoE=III", "cast | Mage=Cham | Magic=Move 3 | AoE=III")
    assert costs(results) == [{"Ether": 1}, {"Ether": 2}]


def test_free_classes_never_lift_the_limit_of_rank(play):
    assert fates(play.month("cast | Mage=Cham | Magic=D3 | AoE=IV")) == ["aoe-over-rank"]


def test_a_blank_area_is_class_0_and_a_head_count_takes_the_class_that_covers_it(play):
    results = play.month("cast | Mage=Orla | Magic=Me1", "cast | Mage=Orla | Magic=Me1 | AoE=500 people")
    assert costs(results) == [{}, {"Ether": 3}]


def test_doomsday_pays_geodes_has_no_free_class_and_is_prepared_like_any_spell(play):
    [result] = play.month("cast | Mage=Swift | Magic=D5 + Move 2 | AoE=II | Options=doomsday")
    assert (result.cost, result.working[-1]) == ({"Geodes": 7, "Ether": 14}, "preparation: 1 month")  # 12 weeks / 3


@pytest.mark.parametrize("order", ["enchant | Magic=D3 | Unit=Pikes", "summon | Magic=D3 | Unit=Imps"])
@pytest.mark.parametrize("cell", ["AoE=I", "Options=doomsday"])
def test_only_spells_take_an_area_or_can_be_doomsday(play, order, cell):
    assert fates(play.month(f"{order} | Mage=Orla | {cell}")) == ["not-applicable"]


def test_a_released_spell_no_longer_exists(play):
    play.month("cast | Mage=Pip | Magic=D1 | Name=Spark")
    assert (play.released(), play.castings()) == (["Spark"], [])


def test_a_casting_with_no_name_is_given_one_that_orders_can_use(play):
    play.month("prepare | Mage=Pip | Magic=D1", "prepare | Mage=Pip | Magic=D1")
    first, second = (casting.name for casting in play.power().castings.values())
    assert first != second
    assert fates(play.month(f"use | Mage=Pip | Name={second}")) == ["done"]


def test_a_spell_on_a_unit_whose_batches_are_full_waits_for_a_ruling(play):
    spell = "cast | Mage=Pip | Magic=D1 | Target=Golems"
    fill = "enchant | Mage=Orla | Magic=D3 | Unit=Golems | Capabilities=2"
    results = play.month(fill, spell, fill, spell)
    assert fates(results) == ["done", "done", "done", "ruling"]


def test_a_campaign_can_name_its_own_categories():
    mages = "| Name | Rank | Magic |\n| Nox | Master | Necromancy 4 |"
    play = Play(Mages=mages, categories={"Necromancy": ("Death",)})
    results = play.month("cast | Mage=Nox | Magic=Death 4 | AoE=I", "cast | Mage=Nox | Magic=Destruction 1")
    assert (costs(results)[0], fates(results)[1]) == ({"Ether": 2}, "unreadable")


def test_an_order_can_cite_a_spell_of_the_spellbook_which_stands_until_it_is_replaced(play):
    play.send(spellbook=(Spell("Fireball", "Destruction 4"),))
    play.month()
    cited, misspelled = play.month("cast | Mage=Orla | Magic=fireball", "cast | Mage=Orla | Magic=Firebal")
    assert (cited.cost, play.released()) == ({"Ether": 1}, ["Fireball"])
    assert fates([misspelled]) == ["unreadable"]
    assert suggesting("Fireball") in misspelled.problems[0].message


def test_amounts_are_exact_decimals(play):
    play.month(*["spend | Amount=0.1 Ether"] * 3)
    assert play.balance() == Decimal("99.7")


def test_names_match_in_any_letter_case(play):
    assert fates(play.month("CAST | Mage=ysolde | Magic=destruction level 1")) == ["done"]


def test_a_cell_that_the_action_does_not_use_is_pointed_out(play):
    [result] = play.month("cast | Mage=Pip | Magic=D1 | Amount=5 Ether")
    assert (result.cost, warned(result)) == ({}, ["ignored"])
