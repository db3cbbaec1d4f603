"""The order form's fields, made from the Orders sheet's columns and the actions' own descriptions."""

from collections.abc import Mapping
from typing import NamedTuple

from loe.campaign.services.ordering import COLUMNS
from loe.campaign.site.service import Orders
from loe.engine.orders.actions import ACTIONS

_TUCKED_AWAY = ("Month", "Repeat", "Claimed cost", "Note")
_TARGETS = {
    "enchant": "The batches to enchant, as in #1-3; for a jamming field, the categories that it jams.",
    "use": "What it is aimed at; for an enchantment, the batches, as in #1-3.",
    "counter": "The power whose castings to watch for.",
    "give": "The power to send it to, or your own mage who takes the castings.",
    "trade": "The power to trade with.",
    "disband": "The batches to remove, as in #1-3.",
}


class Field(NamedTuple):
    """`actions` are those that use it. One that is tucked away has none. `helps` replace `help` for their actions."""

    name: str
    help: str
    value: str
    suggestions: list[str]
    actions: list[str]
    helps: dict[str, str]


def order_fields(orders: Orders, cells: Mapping[str, str]) -> list[Field]:
    power, situation = orders.power_view.power, orders.power_view.situation
    others = [name for name, id in situation.powers.items() if id != power.id]
    own = {
        "Mage": power.mage_names(),
        "Magic": [spell.name for spell in orders.spellbook.values()],
        "Unit": [unit.name for unit in power.units.values()],
        "Name": list(dict.fromkeys(casting.name for casting in power.castings.values())),
        "Target": others,
        "Repeat": ["monthly"],
    }
    return [
        Field(
            column.name,
            column.help,
            cells.get(column.name, ""),
            own.get(column.name, list(column.choices)),
            _actions_using(column.name),
            _helps(column.name),
        )
        for column in COLUMNS
    ]


def _helps(column: str) -> dict[str, str]:
    match column:
        case "Options":
            fitting = {
                name: f"With commas between them: {', '.join(ACTIONS[name].options)}."
                for name in _actions_using(column)
            }
        case "Target":
            fitting = {name: _TARGETS.get(name, "What it is aimed at.") for name in _actions_using(column)}
        case _:
            return {}
    return dict.fromkeys(ACTIONS, "This action takes none; leave it blank.") | fitting


def _actions_using(column: str) -> list[str]:
    if column in _TUCKED_AWAY:
        return []
    if column == "Phase":
        return list(ACTIONS)
    if column == "Options":
        return [name for name, action in ACTIONS.items() if action.options]
    return [name for name, action in ACTIONS.items() if column in set(action.takes).union(*action.choices)]
