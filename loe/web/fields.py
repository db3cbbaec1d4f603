"""The order form's fields, made from the Orders sheet's columns and the actions' own descriptions."""

from collections.abc import Mapping
from typing import NamedTuple

from loe.campaign.ordering import COLUMNS
from loe.campaign.portal import Orders
from loe.turn.actions import ACTIONS

_WITH_ANY_ACTION = ("Phase", "Month", "Repeat", "Claimed cost", "Note")


class Field(NamedTuple):
    """`actions` are those that use it. One that all of them can use has none, and is tucked away."""

    name: str
    help: str
    value: str
    suggestions: list[str]
    actions: list[str]


def order_fields(orders: Orders, cells: Mapping[str, str]) -> list[Field]:
    power, setting = orders.standpoint.power, orders.standpoint.setting
    others = [name for name, id in setting.powers.items() if id != power.id]
    own = {
        "Mage": power.mage_names(),
        "Magic": [spell.name for spell in orders.spellbook.values()],
        "Unit": [unit.name for unit in power.units.values()],
        "Name": list(dict.fromkeys(casting.name for casting in power.castings.values())),
        "Target": others,
        "Repeat": ["monthly"],
    }
    return [
        Field(c.name, c.help, cells.get(c.name, ""), own.get(c.name, list(c.choices)), _actions_using(c.name))
        for c in COLUMNS
    ]


def _actions_using(column: str) -> list[str]:
    if column in _WITH_ANY_ACTION:
        return []
    if column == "Options":
        return [name for name, action in ACTIONS.items() if action.options]
    return [name for name, action in ACTIONS.items() if column in set(action.takes).union(*action.choices)]
