"""A waiver lifts what the moderator saw, and no more."""

from tests.support.harness import REASON, Play, fates

TOO_WIDE = "cast | Mage=Adair | Magic=D3 | AoE=IV | Phase=Dawn"
ANOTHER_MAJOR = "cast | Mage=Adair | Magic=D3 | AoE=II | Phase=Dawn"


def waived():
    play = Play()
    [refusal] = play.dry_run(TOO_WIDE).questions
    play.rule(refusal, "waive")
    return play


def test_a_fault_that_comes_after_the_waiver_still_refuses_the_order():
    assert fates(waived().month(ANOTHER_MAJOR, TOO_WIDE)) == ["done", "one-major-per-phase"]


def test_the_later_fault_can_be_waived_too():
    play = waived()
    _, later = play.dry_run(ANOTHER_MAJOR, TOO_WIDE).questions
    play.rule(later, "waive")
    assert fates(play.month()) == ["done", "done"]


def test_the_player_is_told_why_a_refusal_was_not_waived():
    [result] = Play().ruled("deny", TOO_WIDE)
    assert fates([result]) == ["aoe-over-rank"]
    assert REASON in result.warnings[0].message
