"""A lost mage takes with her what depends on her."""

from typing import Literal

from msgspec.structs import replace

from loe.engine.model.castings import is_within, remove_all
from loe.engine.model.holdings import Casting, Mage, State
from loe.engine.model.power import Power
from loe.rules.text import fold


def lose_mage(power: Power, turn: int, mage: Mage, status: Literal["captive", "dead"]) -> list[Casting]:
    """Returns the castings that were lost with her."""
    power.put(replace(mage, status=status, busy_until=0))
    return remove_all(power, turn, lambda casting: casting.mage == mage.name and went_with_its_mage(power, casting))


def went_with_its_mage(power: Power, casting: Casting) -> bool:
    """Work in preparation ends when its mage is lost. If she is dead, so do the castings stored within her."""
    if casting.state is State.PREPARING:
        return (mage := power.mages.get(fold(casting.mage))) is not None and mage.status != "active"
    return is_within(power, casting, "dead")
