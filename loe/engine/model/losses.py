"""The castings that are lost with a mage, or with the year."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Literal

from msgspec.structs import replace

from loe.engine.model.castings import is_within, remove_all
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.power import Power
from loe.rules.house import HouseRules
from loe.rules.text import fold


def lose_mages(power: Power, turn: int, mages: Sequence[Mage], status: Literal["captive", "dead"]) -> list[Casting]:
    """Returns the castings that were lost with them."""
    for mage in mages:
        power.put(replace(mage, status=status, busy_until=0))
    lost = {mage.name for mage in mages}
    return remove_all(power, turn, lambda casting: casting.mage in lost and went_with_its_mage(power, casting))


def lose_beings(power: Power, shares: Mapping[int, Fraction]) -> None:
    """Takes that share of a batch from each numbered summoning, which ends if nothing is left of it."""
    for number, share in shares.items():
        being = power.castings[number]
        if share < being.share:
            power.put(replace(being, share=being.share - share))
        else:
            power.drop(number)


def went_with_its_mage(power: Power, casting: Casting) -> bool:
    """Work in preparation ends when its mage is lost. If she is dead, so do the castings stored within her."""
    if casting.state is State.PREPARING:
        return (mage := power.mages.get(fold(casting.mage))) is not None and mage.status != "active"
    return is_within(power, casting, "dead")


def lapses_with_the_year(casting: Casting, rules: HouseRules) -> bool:
    is_stored_enchantment = casting.state is State.STORED and casting.form is Form.ENCHANTMENT
    return casting.state is State.DORMANT or (is_stored_enchantment and rules.stored_enchantments_lapse)
