"""How many questions counters raise, what an answer covers, and what a deferral keeps. Korr watches; Vael casts."""

import pytest

from loe.engine.acts import Decide
from loe.engine.model.situation import Answer, Ruling
from loe.rules import limits
from tests.support.harness import REASON, Play

VOLLEY = "cast | Mage=Pip | Magic=D1 | Name=Zap | Quantity=5"
WATCH = "counter | Mage=Maren | Target=Vael"
BLAST = "cast | Mage=Ysolde | Magic=D4 | Name=Blast | Phase=1 | Place=Ford"
SHIELD = "prepare | Mage=Adair | Magic=Move 3 | Name=Shield"
OPPOSE = "counter | Mage=Adair | Target=Vael | Name=Shield"


def verdicts(play):
    return [release.verdict for release in play.report().releases]


def rule(play, id, answer, count=None):
    play.perform(Decide({id: Ruling(Answer(answer), REASON, count=count)}))


def test_a_pair_of_rows_is_one_question_and_a_plain_answer_means_all(rivals):
    rivals.send(WATCH, by="Korr")
    [question] = rivals.questions(VOLLEY)
    assert question.castings == 5
    rivals.ruled("countered")
    assert verdicts(rivals) == ["countered"] * 5
    assert rivals.was_told("Zap × 5", "countered")


def test_answers_that_say_how_many_add_up(rivals):
    rivals.send(WATCH, "counter | Mage=Orla | Target=Vael", by="Korr")
    first, second = rivals.questions(VOLLEY)
    rule(rivals, first.id, "countered", count=2)
    rule(rivals, second.id, "weakened", count=1)
    rivals.month()
    assert verdicts(rivals) == ["countered", "countered", "weakened", "", ""]
    assert rivals.was_told("Maren", "2 castings", "Vael", power="Korr")


def test_each_stored_effect_stops_one_casting_of_a_row(rivals):
    rivals.send(f"{SHIELD} | Quantity=2", OPPOSE, OPPOSE, by="Korr")
    for question in rivals.questions(VOLLEY):
        rivals.rule(question, "countered")
    rivals.month()
    assert verdicts(rivals) == ["countered", "countered", "", "", ""]
    assert rivals.castings("Korr") == []


@pytest.mark.parametrize(("extra", "questions"), [(0, limits.COUNTER_PAIRS), (1, 2)])
def test_past_the_limit_of_pairs_each_counter_row_is_one_question(rivals, extra, questions):
    rivals.send(WATCH, WATCH, by="Korr")
    rows = [f"cast | Mage=Pip | Magic=D1 | Phase={n}" for n in range(limits.COUNTER_PAIRS // 2 + extra)]
    asked = rivals.questions(*rows)
    assert len(asked) == questions
    rule(rivals, asked[0].id, "countered")
    rule(rivals, asked[len(asked) // 2].id, "deny")
    rivals.settle("0")
    assert [release.verdict for release in rivals.power().log.releases] == ["countered"]


@pytest.mark.parametrize("answer", ["deny", "defer"])
def test_both_sides_are_told_why_a_counter_was_denied_or_deferred(rivals, answer):
    rivals.send(WATCH, by="Korr")
    rivals.ruled(answer, BLAST)
    assert REASON in rivals.told().partition("Blast met a counter")[2]
    assert REASON in rivals.told("Korr").partition("Maren opposed")[2]
    assert "Blast" not in repr((rivals.power("Korr"), rivals.report("Korr")))


@pytest.mark.parametrize("loss", ["capture", "kill"])
@pytest.mark.parametrize(
    ("orders", "mage", "fired"), [((WATCH,), "Maren", []), ((SHIELD, OPPOSE), "Adair", ["Shield"])]
)
def test_a_deferred_counter_is_judged_though_its_mage_is_lost(rivals, loss, orders, mage, fired):
    rivals.send(*orders, by="Korr")
    rivals.event(loss, mage, power="Korr", when="after orders")
    rivals.ruled("defer", BLAST)
    rivals.ruled("countered")
    assert (verdicts(rivals), rivals.released("Korr"), rivals.castings("Korr")) == (["countered"], fired, [])


def test_a_deferred_effect_that_its_power_then_uses_does_not_fire_as_well(rivals):
    rivals.send(SHIELD, OPPOSE, by="Korr")
    rivals.ruled("defer", BLAST)
    rivals.send("use | Mage=Adair | Name=Shield", by="Korr")
    assert rivals.questions() == []


def test_a_deferred_release_keeps_its_roll_though_its_caster_is_killed():
    play = Play(Mages="| Name | Rank | Magic | Module |\n| Ysolde | Archmage | D5 | isil |")
    play.join("Korr").send(WATCH, by="Korr")
    play.event("kill", "Ysolde", when="after orders")
    play.ruled("defer", BLAST)
    [waiting] = play.report().releases
    play.ruled("weakened")
    [judged] = play.report().releases
    assert waiting.rolls
    assert (judged.verdict, judged.outcome) == ("weakened", waiting.outcome)
