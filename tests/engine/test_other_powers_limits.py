"""No accepted submission stops the month for the others."""

from fractions import Fraction

import pytest

from loe.rules import limits
from tests.support.harness import fates

FULL_BUDGET = "| Resource | Balance |\n| Ether | 100 |\n" + "".join(f"| Ore{'x' * n} | 1 |\n" for n in range(46))
"""With Geodes, PP and Research, which every power has, that is 50 resources."""
SILK = "| Resource | Balance |\n| Ether | 100 |\n| Silk | 5 |"


@pytest.mark.parametrize(
    "order",
    [
        "disband | Unit=Pikes",
        "trade | Target=Korr | Unit=Pikes | For=1 Ether",
        "build | Unit=Pikes | Amount=1 Ether | Delivery=Y1 M1",
        "artifice | Unit=Golems",
    ],
)
def test_an_absurd_part_of_a_batch_is_refused_at_its_row(rivals, order):
    assert fates(rivals.month(f"{order} | Quantity=1/999999999")) == ["over-limit"]


def test_every_part_that_is_allowed_adds_up_to_a_figure_that_can_be_read_back(play):
    parts = [Fraction(1, n) for n in range(2, limits.BATCH_PARTS + 1)] + [Fraction(1, 10**limits.BATCH_PLACES)]
    assert set(fates(play.month(*(f"disband | Unit=Pikes | Quantity={part}" for part in parts)))) == {"done"}
    left = 3 - sum(parts)
    assert play.power().units["pikes"].owned == left
    assert fates(play.month(f"disband | Unit=Pikes | Quantity={left}")) == ["done"]


@pytest.mark.slow
def test_gifts_of_castings_leave_room_for_the_receivers_own_orders(rivals):
    rows = limits.CASTINGS // limits.QUANTITY
    prepare = ["prepare | Mage=Pip | Magic=D1 | Name=Zap | Quantity=1000"] * rows
    results = rivals.month(*prepare, *["give | Target=Korr | Name=Zap | Quantity=1000"] * rows)
    assert [result.returned for result in results[rows:]] == [False] * 5 + [True] * 5
    assert len(rivals.castings()) == len(rivals.castings("Korr")) == 5_000
    rivals.send("cast | Mage=Pip | Magic=D1 | Quantity=1000", by="Korr")
    rivals.month()
    assert fates(rivals.report("Korr").results) == ["done"]


def test_a_gift_of_a_51st_resource_comes_back_and_the_giver_learns_no_more(play):
    play.join("Korr", Budget=FULL_BUDGET).join("Osk", Budget=SILK)
    play.send("give | Target=Korr | Amount=2 Silk", "give | Target=Korr | Amount=2 Ether", by="Osk")
    play.month()
    assert len(play.power("Korr").resources) == limits.RESOURCES
    assert (play.balance("Silk", of="Osk"), play.balance(of="Korr")) == (5, 102)
    assert "no-room" in play.flags("Korr")
    assert "not-delivered" in play.flags("Osk")
    assert not any(word in repr(play.report("Osk")) for word in ("room", "limit", "kinds"))


def test_a_trade_with_no_room_on_one_side_is_made_on_neither(play):
    play.join("Korr", Budget=FULL_BUDGET).join("Osk", Budget=SILK)
    play.send("trade | Target=Korr | Amount=2 Silk | For=1 Ether", by="Osk")
    play.send("trade | Target=Osk | Amount=1 Ether | For=2 Silk", by="Korr")
    play.month()
    assert (play.balance("Silk", of="Osk"), play.balance(of="Osk"), play.balance(of="Korr")) == (5, 100, 100)
