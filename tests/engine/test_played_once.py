"""An order that a settled battle played is not played again, even below a refusal that reads the same."""

import pytest

from loe.engine.model.power import Spell
from tests.support.harness import Play, fates

BATTLE = "cast | Mage=Orla | Magic=D1 | Phase=Dawn"


@pytest.mark.parametrize("magic", ["D2", "Zap"])
def test_of_two_like_rows_the_refused_one_stays_refused_and_the_other_runs_once(magic):
    like = f"cast | Mage=Maren | Magic={magic} | Unit=Pikes | AoE=II | Phase=Dawn"
    play = Play()
    play.send(like, like, BATTLE, spellbook=(Spell("Zap", "D2"),))
    play.settle("Dawn")
    assert fates(play.month()) == ["done", "one-major-per-phase", "done"]
    assert play.balance() == 100 - 1


def test_a_use_that_came_too_early_does_not_make_the_later_one_run_again():
    use = "use | Mage=Orla | Name=Bolt"
    play = Play()
    play.send(use, "prepare | Mage=Orla | Magic=D2 | Name=Bolt | Quantity=2", use, BATTLE)
    play.settle("Dawn")
    assert fates(play.month()) == ["unknown-casting", "done", "done", "done"]
    assert play.castings() == ["Bolt stored"]
