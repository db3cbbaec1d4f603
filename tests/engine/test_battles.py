"""Phases, ranges, and settling a phase before the month is run."""

import re

import pytest

from loe.engine.acts import ImportCatalogue
from loe.rules.problems import Refused
from tests.support.catalogue import catalogue_of
from tests.support.harness import Play, costs, fates
from tests.support.messages import mentions, suggesting

MAJOR = "cast | Mage=Orla | Magic=D1 | AoE=II"


@pytest.mark.parametrize(
    "major",
    [
        "cast | Magic=D4",
        "cast | Magic=Me1 | AoE=I",
        "cast | Magic=D1 | Options=doomsday",
        "enchant | Magic=D2 | Unit=Pikes",
    ],
)
def test_in_one_phase_a_mage_releases_at_most_one_major_casting(play, major):
    results = play.month(f"{MAJOR} | Phase=Dawn", f"{major} | Mage=Orla | Phase=dawn")
    assert fates(results) == ["done", "one-major-per-phase"]


def test_minor_castings_other_phases_and_orders_with_no_phase_are_not_limited(play):
    minor = "cast | Mage=Orla | Magic=D3 | AoE=I | Phase=1"
    assert fates(play.month(minor, f"{MAJOR} | Phase=1", minor, f"{MAJOR} | Phase=2", MAJOR, MAJOR)) == ["done"] * 6


def test_a_house_rule_makes_a_free_class_major():
    order = "cast | Mage=Orla | Magic=D3 | AoE=I | Phase=1"
    assert fates(Play(free_aoe_is_major=True).month(order, order)) == ["done", "one-major-per-phase"]


def test_a_refused_order_does_not_use_up_the_phase(play):
    results = play.month("cast | Mage=Maren | Magic=D4 | AoE=V | Phase=1", "cast | Mage=Maren | Magic=D4 | Phase=1")
    assert fates(results) == ["aoe-over-rank", "done"]


def test_a_phases_label_holds_for_one_turn(play):
    play.month(f"{MAJOR} | Phase=1")
    assert fates(play.month(f"{MAJOR} | Phase=1")) == ["done"]


def test_from_a_circle_only_members_who_have_released_no_major_casting_are_chosen(play):
    order = "cast | Magic=Me1 | AoE=I | Phase=1"
    results = play.month(
        f"{order} | Mage=Choir 2", f"{order} | Mage=Choir | Quantity=3", f"{order} | Mage=Choir | Quantity=2"
    )
    assert fates(results) == ["done", "one-major-per-phase", "done"]
    assert play.casters() == ["Choir 2", "Choir 1", "Choir 3"]


def test_enchanting_several_batches_in_one_phase_takes_as_many_mages(play):
    order = "enchant | Magic=D4 | Unit=Pikes | Quantity=3 | Phase=1"
    assert fates(play.month(f"{order} | Mage=Orla", f"{order} | Mage=Choir")) == ["one-major-per-phase", "done"]


def test_a_casting_ordered_for_a_phase_must_be_ready_this_month(play):
    assert fates(play.month("cast | Mage=Orla | Magic=D5 | Phase=1")) == ["not-ready"]


def test_a_stored_spell_is_major_or_not_by_the_class_at_which_it_is_used(play):
    use = "use | Mage=Orla | Name=Bolt | Phase=1"
    results = play.month("prepare | Mage=Orla | Magic=D3 | AoE=V | Name=Bolt | Quantity=3", use, use, f"{use} | AoE=I")
    assert fates(results)[1:] == ["done", "one-major-per-phase", "done"]


@pytest.mark.parametrize("order", ["prepare | Magic=D5", "enchant | Magic=D5 | Unit=Pikes | Options=dormant"])
def test_a_phase_on_an_order_that_releases_nothing_is_only_a_note(play, order):
    assert fates(play.month(f"{MAJOR} | Phase=1", f"{order} | Mage=Orla | Phase=1")) == ["done", "started"]


@pytest.mark.parametrize(("mage", "fate"), [(" | Mage=Orla", "one-major-per-phase"), ("", "done")])
def test_an_activation_counts_against_the_phase_only_if_it_names_a_mage(play, mage, fate):
    play.month("enchant | Mage=Orla | Magic=D2 | Unit=Pikes | Name=Edge | Options=dormant")
    assert fates(play.month(f"activate | Name=Edge | Phase=1{mage}", f"{MAJOR} | Phase=1")) == ["done", fate]


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ("Range=Medium", "done"),
        ("Range=Far", "ruling"),
        ("Range=Far | Options=detection", "done"),
        ("Range=Very Far | Options=detection", "ruling"),
    ],
)
def test_a_range_beyond_the_table_is_not_refused_but_goes_to_the_moderator(play, cells, status):
    assert fates(play.month(f"cast | Mage=Maren | Magic=D1 | {cells}")) == [status]


def test_range_belongs_to_the_user_and_not_to_the_casting(play):
    [question] = play.questions(
        "prepare | Mage=Orla | Magic=D1 | Name=Dart", "use | Mage=Pip | Name=Dart | Range=Close"
    )
    assert mentions(question.facts, "Close", "offensive", "Pip", "Disciple", "Very Close")


def test_battle_orders_are_added_to_the_months_without_replacing_them(play):
    play.send("spend | Amount=1 Ether")
    play.add_battle("cast | Mage=Orla | Magic=Me1 | AoE=II | Phase=1")
    assert costs(play.month()) == [{"Ether": 1}, {"Ether": 2}]


def test_a_battle_file_does_not_run_again_a_row_already_given_word_for_word(play):
    play.send("spend | Amount=1 Ether")
    play.add_battle("spend | Amount=1 Ether", f"{MAJOR} | Phase=1")
    assert [result.action for result in play.month()] == ["spend", "cast"]


def test_settling_plays_a_power_as_far_as_its_last_order_in_the_phase(play):
    play.send("spend | Amount=10 Ether", f"{MAJOR} | Phase=1", "spend | Amount=20 Ether")
    play.settle("1")
    assert play.balance() == 100 - 10 - 1
    assert (fates(play.month()), play.balance()) == (["done"] * 3, 100 - 10 - 1 - 20)


def test_settling_leaves_alone_a_power_that_is_not_in_the_battle(rivals):
    rivals.send("spend | Amount=10 Ether", by="Korr")
    rivals.send(f"{MAJOR} | Phase=1")
    rivals.settle("1")
    assert rivals.balance(of="Korr") == 100


def test_a_month_opened_by_a_battle_posts_its_income_once():
    play = Play(Budget="| Resource | Monthly income |\n| Ether | 10 |")
    play.send(f"{MAJOR} | Phase=1", f"{MAJOR} | Phase=2")
    play.settle("1")
    play.settle("2")
    play.month()
    assert play.balance() == 10 - 2


def test_what_was_settled_stands_even_if_the_player_withdraws_it(play):
    play.send(f"{MAJOR} | Phase=1 | Name=Blast")
    play.settle("1")
    play.month("spend | Amount=5 Ether")
    assert (play.released(), play.balance()) == (["Blast"], 100 - 1 - 5)


def test_a_settled_phase_takes_no_more_orders_and_is_not_settled_twice(play):
    play.send(f"{MAJOR} | Phase=1")
    play.settle("1")
    with pytest.raises(Refused) as refusal:
        play.settle("1")
    assert [problem.code for problem in refusal.value.problems] == ["phase-settled"]
    play.add_battle("cast | Mage=Pip | Magic=D1 | Phase=1")
    assert fates(play.month()) == ["done", "phase-settled"]


def test_a_mage_killed_between_phases_fights_in_the_first_and_not_the_second(play):
    play.send(f"{MAJOR} | Phase=1", f"{MAJOR} | Phase=2")
    play.settle("1")
    play.event("kill", "Orla")
    assert fates(play.month()) == ["done", "mage-unavailable"]


def test_settling_a_phase_that_nobody_ordered_suggests_the_one_meant(play):
    play.send(f"{MAJOR} | Phase=Assault")
    with pytest.raises(Refused, match=re.escape(suggesting("Assault"))):
        play.settle("Asault")


def test_a_phase_is_not_settled_while_a_counter_in_it_is_unanswered_or_deferred(rivals):
    rivals.send("counter | Mage=Orla | Phase=1", by="Korr")
    [question] = rivals.questions(f"{MAJOR} | Phase=1")
    with pytest.raises(Refused, match=question.id):
        rivals.settle("1")
    rivals.rule(question, "defer")
    with pytest.raises(Refused, match="cannot defer"):
        rivals.settle("1")


def test_a_settled_verdict_stands_though_the_ruling_is_changed_afterwards(rivals):
    rivals.send("counter | Mage=Orla | Phase=1", by="Korr")
    [question] = rivals.questions(f"{MAJOR} | Phase=1")
    rivals.rule(question, "weakened")
    rivals.settle("1")
    rivals.rule(question, "countered")
    rivals.month()
    assert [release.verdict for release in rivals.report().releases] == ["weakened"]


@pytest.mark.parametrize(("loser", "winner"), [("Vael", "Osk"), ("Osk", "Vael")])
def test_a_settled_phase_opens_the_month_for_every_power_so_that_spoils_pay_once(play, loser, winner):
    """Two Wells give 6 Ether a month. Only Vael casts, for nothing."""
    play.join("Osk").perform(ImportCatalogue(catalogue_of()))
    play.event("grant", "Well", "2", power=loser)
    play.send("cast | Mage=Orla | Magic=D1 | Phase=Dawn")
    play.settle("Dawn")
    play.event("transfer", "Well", "2", power=loser, to=winner)
    play.month()
    assert (play.balance(of=loser), play.balance(of=winner)) == (106, 100)


def test_spoils_pay_once_though_their_winner_joined_after_the_phase(play):
    play.perform(ImportCatalogue(catalogue_of()))
    play.event("grant", "Well", "2")
    play.send("cast | Mage=Orla | Magic=D1 | Phase=Dawn")
    play.settle("Dawn")
    play.join("Osk").event("transfer", "Well", "2", to="Osk")
    play.month()
    assert (play.balance(), play.balance(of="Osk")) == (106, 100)
