"""The order form's fields, made from the Orders sheet's columns and the actions' own descriptions."""

from collections.abc import Mapping
from typing import NamedTuple

from loe.engine.model.battles import phases_of
from loe.engine.model.power import Spell
from loe.engine.orders.actions import ACTIONS
from loe.reports.data import PowerView
from loe.workbooks.row_edits import COLUMNS

_TUCKED_AWAY = ("Month", "Repeat", "Claimed cost", "Note")


class Field(NamedTuple):
    """One field of the order form, with the `actions` that use it. `helps` replace `help` for their actions."""

    name: str
    help: str
    value: str
    suggestions: list[str]
    actions: list[str]
    helps: dict[str, str]


def order_fields(power_view: PowerView, spellbook: Mapping[str, Spell], cells: Mapping[str, str]) -> list[Field]:
    """The order form's fields, filled from `cells`, with suggestions from what the power has."""
    power = power_view.power
    situation = power_view.situation
    others = [name for name, id in situation.powers.items() if id != power.id]
    for_sale = [item.name for item in situation.catalogue.values() if item.price is not None]
    own = {
        "Mage": power.mage_names(),
        "Magic": [spell.name for spell in spellbook.values()],
        "Unit": [unit.name for unit in power.units.values()],
        "Name": list(dict.fromkeys((*(casting.name for casting in power.castings.values()), *for_sale))),
        "Target": others,
        "Phase": phases_of(situation.battles),
        "Repeat": ["monthly"],
    }
    return [
        Field(
            name=column.name,
            help=column.help,
            value=cells.get(column.name, ""),
            suggestions=own.get(column.name, list(column.choices)),
            actions=_actions_using(column.name),
            helps=_helps(column.name),
        )
        for column in COLUMNS
    ]


def _helps(column: str) -> dict[str, str]:
    """A column's help for each action, if it means different things to different ones."""
    using = [ACTIONS[name] for name in _actions_using(column)]
    if column == "Options":
        fitting = {action.name: f"With commas between them: {', '.join(action.options)}." for action in using}
    elif any(column in action.column_help for action in using):
        fitting = {action.name: action.column_help[column] for action in using if column in action.column_help}
    else:
        return {}
    unused = {name: "This action takes none; leave it blank." for name in ACTIONS if ACTIONS[name] not in using}
    return unused | fitting


def _actions_using(column: str) -> list[str]:
    if column in _TUCKED_AWAY:
        return []
    if column == "Phase":
        return list(ACTIONS)
    if column == "Options":
        return [name for name, action in ACTIONS.items() if action.options]
    return [name for name, action in ACTIONS.items() if column in action.columns]
