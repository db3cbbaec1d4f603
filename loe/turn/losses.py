"""A lost mage takes with her what depends on her."""

from typing import Literal

from msgspec.structs import replace

from loe.turn.castings import remove_all
from loe.turn.holdings import Casting, Mage, State
from loe.turn.power import Power


def lose_mage(power: Power, turn: int, mage: Mage, status: Literal["captive", "dead"]) -> list[Casting]:
    """Her work in preparation ends. If she is dead, so do the castings for which she was the vessel."""

    def depends_on_her(casting: Casting) -> bool:
        within_her = casting.state is State.STORED and not casting.vessel
        return casting.mage == mage.name and (casting.state is State.PREPARING or (status == "dead" and within_her))

    gone = remove_all(power, turn, depends_on_her)
    power.put(replace(mage, status=status, busy_until=0))
    return gone
