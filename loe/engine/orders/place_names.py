"""The places that orders name, compared with those that their power knows."""

from functools import cached_property

from msgspec.structs import replace

from loe.engine.model.places import known_places, similar_place
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.context import OrderContext
from loe.rules.text import fold


class PlaceNames:
    """A new place needs no declaring, so a slip is only pointed out. Other powers' places are never compared."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._battles = situation.battles

    def check(self, context: OrderContext) -> None:
        """Gives the order's Place its known spelling, and warns of a place that nearly matches a known one."""
        order = context.order
        for column in ("From", "Place"):
            typed = order.value(column)
            if typed and (guess := similar_place(typed, self._known)):
                context.warn("unknown-place", f"'{typed}' is a new place to you; did you mean {guess}?", column)
            elif typed and column == "Place":
                context.order = replace(order, place=self._known.setdefault(fold(typed), typed))

    @cached_property
    def _known(self) -> dict[str, str]:
        return {fold(battle.place): battle.place for battle in self._battles} | known_places(self._power)
