"""Questions to the moderator, waivers, and changes to a power."""

import pytest

from loe.engine.acts import Decide, Update
from loe.engine.model.proposals import differences
from tests.support.harness import REASON, Play, costs, fates, warned

FAR = "cast | Mage=Maren | Magic=D4 | Range=Far"
TOO_WIDE = "cast | Mage=Maren | Magic=D3 | AoE=IV"
RICHER = "| Resource | Balance | Yearly income |\n| Ether | 999 | 40 |"
PROMOTED = "| Name | Rank | Magic |\n| Maren | Archmage | D4, Me4 |"


def changes(play, **sheets):
    roster = play.roster(whole=False, **sheets)
    return tuple(differences(play.power(), roster.power, roster.columns))


def test_an_order_waits_unpaid_for_its_ruling_while_the_rows_below_run(play):
    results = play.month(FAR, "spend | Amount=1 Ether")
    assert (fates(results), costs(results)) == (["ruling", "done"], [{}, {"Ether": 1}])


@pytest.mark.parametrize(("answer", "fate", "cost"), [("approve", "done", {"Ether": 1}), ("deny", "denied", {})])
def test_an_approved_order_is_paid_and_a_denied_one_is_not_and_the_player_sees_the_reason(play, answer, fate, cost):
    [result] = play.ruled(answer, FAR)
    assert (fates([result]), result.cost) == ([fate], cost)
    assert REASON in result.outcome + "".join(problem.message for problem in result.problems)


def test_an_order_that_is_refused_anyway_asks_nothing(play):
    assert play.questions(f"{FAR} | AoE=V") == []


def test_an_answer_that_does_not_fit_the_question_leaves_it_open(play):
    [question] = play.questions(FAR)
    play.rule(question, "countered")
    assert len(play.questions()) == 1


def test_an_order_with_two_questions_waits_for_both(play):
    first, second = play.questions("summon | Mage=Orla | Magic=D2 | Unit=Imps | Options=bargain | Range=Intersystem")
    play.rule(first, "approve")
    assert [question.id for question in play.questions()] == [second.id]


def test_deferring_carries_the_order_to_next_month_unpaid_and_does_not_stop_the_turn(play):
    [question] = play.questions(FAR)
    play.rule(question, "defer")
    assert (play.questions(), fates(play.month()), play.balance()) == ([], ["ruling"], 100)
    assert costs(play.ruled("approve", "spend | Amount=5 Ether")) == [{"Ether": 1}, {"Ether": 5}]
    assert play.month() == ()


def test_a_deferred_order_that_the_player_types_again_runs_once(play):
    play.ruled("defer", FAR)
    assert fates(play.ruled("approve", FAR)) == ["done"]


def test_a_ruling_survives_a_resubmission_that_moves_or_respells_the_row(play):
    [question] = play.questions(FAR)
    play.rule(question, "approve")
    respelled = "Cast | Range=far | Mage=MAREN | Magic=Destruction level 4 | Note=please"
    assert fates(play.month("spend | Amount=1 PP", respelled)) == ["done", "done"]


def test_a_ruling_does_not_cover_a_changed_order_a_second_copy_or_another_month(play):
    [question] = play.questions(FAR)
    play.rule(question, "approve")
    assert fates(play.month(f"{FAR} | AoE=II", FAR, FAR)) == ["ruling", "done", "ruling"]
    assert fates(play.month(FAR)) == ["ruling"]


def test_a_ruling_does_not_cover_another_powers_identical_order(rivals):
    rivals.rule(rivals.questions(FAR)[0], "approve")
    rivals.send(FAR, by="Korr")
    assert [question.power for question in rivals.questions()] == ["Korr"]


def test_a_price_that_the_power_cannot_pay_refuses_the_order(play):
    results = play.ruled("price", "enchant | Mage=Orla | Magic=D3 | Place=Ford", price="101 Ether")
    assert fates(results) == ["cannot-afford"]


def test_a_refusal_stands_without_stopping_the_turn(play):
    assert (play.questions(TOO_WIDE), fates(play.month())) == ([], ["aoe-over-rank"])


@pytest.mark.parametrize(
    ("order", "cost"),
    [
        (TOO_WIDE, {"Ether": 3}),
        ("cast | Mage=Pip | Magic=D4", {"Ether": 1}),
        ("cast | Mage=Orla | Magic=D4 | Quantity=5", {"Ether": 5}),
        ("cast | Mage=Orla | Magic=D4 | Quantity=2 | Phase=1", {"Ether": 2}),
        ("enchant | Mage=Orla | Magic=D4 | Unit=Tanks", {"Ether": 4.5}),
        ("enchant | Mage=Adair | Magic=D4 | Unit=Pikes | Capabilities=3", {"Ether": 18}),
        ("summon | Mage=Orla | Magic=D1 | Unit=Imps | Quantity=2", {"Ether": 1, "PP": 8}),
        ("allot | Amount=5 Research", {"Research": 5}),
    ],
)
def test_a_waived_order_runs_at_its_usual_price_and_is_marked(order, cost):
    [result] = Play("Y1 M2").ruled("waive", order)
    assert (result.accepted, result.cost, warned(result)) == (True, cost, ["waived"])


def test_a_late_allot_once_waived_gives_the_allowance():
    results = Play("Y1 M2").ruled("waive", "allot | Amount=5 Research", "artifice | Unit=Golems")
    assert costs(results)[1] == {"PP": 3}


def test_cannot_afford_is_never_waived(play):
    assert play.dry_run("spend | Amount=101 Ether").questions == []
    assert fates(play.ruled("waive", "spend | Amount=99 Ether", TOO_WIDE))[1] == "cannot-afford"


def test_a_passed_power_is_not_missing_and_excuses_no_other(rivals):
    rivals.perform(Decide(passes={rivals.power().id: REASON}))
    assert [power.name for power in rivals.world.missing] == ["Korr"]
    rivals.month()
    assert len(rivals.world.missing) == 2


def test_an_empty_sheet_of_orders_is_a_submission(play):
    play.send()
    assert play.world.missing == []


def test_an_update_changes_ranks_and_income_but_no_balance_or_batches_and_removes_nothing(play):
    units = "| Name | Kind | Base cost | Advancement | Batches |\n| Pikes | technological | 1 | 3 | 9 |"
    play.perform(Update({1: changes(play, Budget=RICHER, Mages=PROMOTED, Units=units)}, (), REASON))
    results = play.month(TOO_WIDE, "enchant | Mage=Orla | Magic=D3 | Unit=Pikes")
    assert (costs(results), play.balance()) == ([{"Ether": 3}, {"Ether": 3}], 100 + 40 - 6)
    assert len(play.batches("Pikes")) == 3


def test_an_update_does_not_free_a_busy_mage(play):
    play.month("cast | Mage=Maren | Magic=D4 + Me4")
    play.perform(Update({1: changes(play, Mages=PROMOTED)}, (), REASON))
    assert fates(play.month("cast | Mage=Maren | Magic=D4")) == ["mage-busy"]


def test_a_players_edits_are_proposals_accepted_one_by_one_before_the_opening(play):
    play.send(TOO_WIDE, proposals=changes(play, Budget=RICHER, Mages=PROMOTED))
    income, rank = play.questions()
    assert ("Yearly income 0 → 40" in income.facts, "Rank Master → Archmage" in rank.facts) == (True, True)
    play.rule(income, "approve")
    play.rule(rank, "deny")
    assert (fates(play.month()), play.balance(), play.questions()) == (["aoe-over-rank"], 140, [])


def test_a_proposal_approved_before_a_settled_battle_is_not_asked_again(play):
    play.send(f"{TOO_WIDE} | Phase=1", proposals=changes(play, Mages=PROMOTED))
    play.rule(play.questions()[0], "approve")
    play.settle("1")
    assert (fates(play.month()), play.told().count("Approved")) == (["done"], 1)


def test_an_update_adds_new_mages(play):
    play.perform(Update({1: changes(play, Mages="| Name | Rank | Magic |\n| Nox | Adept | Me2 |")}, (), REASON))
    assert fates(play.month("cast | Mage=Nox | Magic=Me2", "cast | Mage=Pip | Magic=D1")) == ["done", "done"]


def test_a_deferred_proposal_is_asked_again_next_month(play):
    play.send(proposals=changes(play, Mages=PROMOTED))
    play.ruled("defer")
    assert fates(play.ruled("approve", TOO_WIDE)) == ["done"]
