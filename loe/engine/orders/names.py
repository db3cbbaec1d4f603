"""The mages, powers and places that an order names, matched to those that its power knows."""

from functools import cached_property

from msgspec.structs import replace

from loe.engine.model.places import known_places, similar_place
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action, Trait
from loe.engine.orders.context import OrderContext
from loe.engine.orders.lookups import proposed_names
from loe.rules.rows import Row
from loe.rules.text import ShortNames, name_key


class FullNames:
    """Completes the short names of mages and powers in one power's orders."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation

    def of(self, row: Row, action: Action) -> dict[str, str]:
        """Return the full name, by column, for each cell that holds only part of one."""
        found = {"Mage": self._mage(row.cells.get("Mage", ""))}
        if Trait.TARGETS_A_POWER in action.traits:
            found["Target"] = self._other_power(row.cells.get("Target", ""))
        return {column: name for column, name in found.items() if name}

    def _mage(self, typed: str) -> str | None:
        if not typed or self._power.members(typed) or name_key(typed) in proposed_names(self._power):
            return None
        return self._mages_and_circles.only(typed) or self._members.only(typed)

    def _other_power(self, typed: str) -> str | None:
        """Return the power's full name, unless it could as well be an own mage or a power that has left."""
        if not typed or self._situation.power_id(typed) is not None or self._power.members(typed) or self._mage(typed):
            return None
        name = self._powers.only(typed)
        return name if name and name_key(name) != name_key(typed) else None

    @cached_property
    def _mages_and_circles(self) -> ShortNames:
        return ShortNames(mage.circle or mage.name for mage in self._power.mages.values())

    @cached_property
    def _members(self) -> ShortNames:
        return ShortNames(mage.name for mage in self._power.mages.values())

    @cached_property
    def _powers(self) -> ShortNames:
        return ShortNames([*self._situation.powers, *self._situation.retired])


class PlaceNames:
    """Checks the spelling of places in one power's orders.

    A new place needs no declaring, so a slip is only pointed out. Other powers' places are never compared.
    """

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
                context.order = replace(order, place=self._known.setdefault(name_key(typed), typed))

    @cached_property
    def _known(self) -> dict[str, str]:
        return {name_key(battle.place): battle.place for battle in self._battles} | known_places(self._power)
