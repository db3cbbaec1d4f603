"""The mages, powers and places that an order names, matched to those that its power knows."""

import dataclasses
from functools import cached_property

from msgspec.structs import replace

from loe.engine.model.places import known_places, similar_place
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Trait
from loe.engine.orders.actions import action_named
from loe.engine.orders.columns import is_quoted
from loe.engine.orders.context import OrderContext
from loe.rules.rows import Row
from loe.rules.text import ShortNames, name_key


class FullNames:
    """Completes the short names of mages and powers in one power's orders."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation

    def completed(self, row: Row) -> Row:
        """Return the row with a full name in each cell that holds only part of one."""
        if not (action := action_named(row.cells.get("Action", ""))):
            return row
        found = {"Mage": self._mage(row.cells.get("Mage", ""))}
        if Trait.TARGETS_A_POWER in action.traits:
            found["Target"] = self._other_power(row.cells.get("Target", ""))
        return replace(row, cells=row.cells | {column: name for column, name in found.items() if name})

    def _mage(self, typed: str) -> str | None:
        if not typed or self._power.members(typed) or self._power.has_proposed(typed):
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


def places_known_to(power: Power, situation: Situation) -> dict[str, str]:
    """Return, by folded name, the power's own places and those of declared battles. No other power's are among them."""
    return {name_key(battle.place): battle.place for battle in situation.battles} | known_places(power)


class PlaceNames:
    """Checks the spelling of places in one power's orders. A new place needs no declaring."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation

    def check(self, context: OrderContext) -> None:
        """Give the order's Place its known spelling. One that nearly matches a known one must be in quotation marks."""
        order = context.order
        if order.source and (guess := similar_place(order.source, self._known)):
            context.fault("unknown-place", f"you have nothing at '{order.source}'; did you mean {guess}?", "From")
        if not order.place:
            return
        if not is_quoted(context.row.cells["Place"]) and (guess := similar_place(order.place, self._known)):
            message = f"no place '{order.place}'; did you mean {guess}? If it is a new one, put it in quotation marks"
            context.fault("unknown-place", message, "Place")
        else:
            place = self._known.setdefault(name_key(order.place), order.place)
            context.order = dataclasses.replace(order, place=place)

    @cached_property
    def _known(self) -> dict[str, str]:
        return places_known_to(self._power, self._situation)
