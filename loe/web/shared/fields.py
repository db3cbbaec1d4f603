"""The forms that edit a list of orders: the order form's fields, and what a filled-in form asks for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Spell
from loe.engine.model.submission import Submission
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.actions.cast import CAST
from loe.engine.orders.arrivals import Choice, Merge
from loe.engine.orders.order import COLUMNS as ORDER_COLUMNS
from loe.engine.orders.order_list import Edit, Verb
from loe.engine.orders.sentences.lexicon import names_of
from loe.reports.casters import find_casters
from loe.reports.data import PowerView
from loe.reports.order_list import ShownList
from loe.rules.area import CLASSES, people_covered
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.text import tidy
from loe.workbooks.layout import ORDERS, Column

COLUMNS = tuple(column for column in ORDERS.columns if not column.shown)
LIST_VERBS = (Verb.RETYPE, Verb.ACCEPT, Verb.REMOVE, Verb.MOVE, Verb.CONFIRM, Verb.BACK)
"""The edits that the list's own buttons make, each at the address of its name."""
_TUCKED_AWAY = ("Month", "Repeat", "Claimed cost", "Note")
_USUAL = {"Repeat": ("monthly",)}


class Field(NamedTuple):
    """One field of the order form, with the `actions` that use it.

    `helps` replace `help` for their actions. Each lot of `suggestions` comes with the actions that it fits.
    """

    name: str
    help: str
    value: str
    suggestions: dict[tuple[str, ...], list[str]]
    actions: list[str]
    helps: dict[str, str]


class Asking(NamedTuple):
    """The choices that a page puts to the sender, the `action` that takes the answer, and the id of the held files."""

    action: str
    held: str
    choices: Sequence[Choice]


def edit_of(typed: Mapping[str, str], verb: Verb | None = None) -> Edit:
    """The edit that a form asks for. With no `verb` it is the order form, which adds or changes."""
    number, to = (parse_whole(typed[name]) if typed.get(name) else None for name in ("row", "to"))
    verb = verb or (Verb.ADD if number is None or typed.get("add") else Verb.CHANGE)
    cells = {column.name: typed.get(column.name, "") for column in COLUMNS}
    return Edit(verb, None if verb is Verb.ADD else number, typed.get("words", ""), cells, to, typed.get("version", ""))


def answers_of(typed: Mapping[str, str]) -> dict[str, Merge]:
    """What the sender has answered to each choice, by its id."""
    given = {name.removeprefix("merge-"): text for name, text in typed.items() if name.startswith("merge-")}
    return {id: Merge(text) for id, text in given.items() if text in tuple(Merge)}


def order_form(
    power_view: PowerView, listed: ShownList, asked: Mapping[str, str], typed: Mapping[str, str]
) -> dict[str, object]:
    """The order form's values: what was `typed` and refused, or else the order or the cells that are `asked` for."""
    editable = {str(number): listed.orders[number] for number in listed.editable}
    old, below = (editable.get(asked.get(name, "")) for name in ("row", "to"))
    return {
        "listed": listed,
        "old": old,
        "was": old and fingerprint(old.row.cells),
        "to": below.number if below else 0,
        "fields": _order_fields(power_view, listed.check.power.spellbook, typed or (old.row.cells if old else asked)),
        "actions": ACTIONS,
    }


def _order_fields(power_view: PowerView, spellbook: Mapping[str, Spell], cells: Mapping[str, str]) -> list[Field]:
    """The order form's fields, filled from `cells`, with suggestions from what the power has."""
    power = replace(power_view.power, spellbook=dict(spellbook))
    names = cache(partial(names_of, power, power_view.situation))

    def suggestions(column: Column) -> dict[tuple[str, ...], list[str]]:
        fitting = defaultdict[tuple[str, ...], list[str]](list)
        usual = ORDER_COLUMNS[column.name].speech.senses
        for name in _actions_using(column.name) or ACTIONS:
            action = ACTIONS[name]
            choices = action.options if column.name == "Options" else column.choices or _USUAL.get(column.name, ())
            fitting[(*choices, *names(action.idiom.wants.get(column.name, usual)))].append(name)
        return fitting

    return [
        Field(
            name=column.name,
            help=column.help,
            value=cells.get(column.name, ""),
            suggestions=suggestions(column),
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


def spell_form(
    view: PowerView, orders: Submission, asked: Mapping[str, str]
) -> tuple[dict[str, object], Sequence[Problem]]:
    """The values of Try a spell, with the answer to whatever was `asked`, and the faults of that."""
    cells = {column: tidy(asked.get(column.lower(), "")) for column in ("Mage", "Magic", "AoE")}
    cells["Options"] = "doomsday" if asked.get("doomsday") else ""
    by = tidy(asked.get("by", ""))
    classes = {name: people_covered(number) for number, name in enumerate(CLASSES)}
    values = {"power": orders.with_spellbook(view.power), "cells": cells, "by": by, "classes": classes, "casters": None}
    order = {"Action": CAST.name} | {column: text for column, text in cells.items() if text}
    try:
        return values | {"casters": find_casters(view, orders, order, by)} if cells["Magic"] else values, ()
    except Refused as refusal:
        return values, refusal.problems
