"""The forms that edit a list of orders: the order form's fields, and what a filled-in form asks for."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.submission import Submission
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.actions.cast import CAST
from loe.engine.orders.arrivals import Choice, Merge
from loe.engine.orders.order import COLUMNS as ORDER_COLUMNS
from loe.engine.orders.order_list import Edit, Verb
from loe.engine.orders.sentences.lexicon import names_of
from loe.reports.casters import Casters
from loe.reports.data import PowerView
from loe.reports.order_list import ShownList
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.ranks import CLASSES, people_covered
from loe.rules.text import tidy
from loe.workbooks.layout import ORDERS, Column

COLUMNS = tuple(column for column in ORDERS.columns if not column.shown)
LIST_VERBS = (Verb.RETYPE, Verb.ACCEPT, Verb.REMOVE, Verb.MOVE, Verb.CONFIRM, Verb.BACK)
"""The edits that the list's own buttons make, each at the address of its name."""
_TUCKED_AWAY = ("Month", "Repeat", "Claimed cost", "Note")
_USUAL = {"Repeat": ("monthly",)}


class Field:
    """One field of the order form, with the `actions` that use it.

    `helps` replace `help` for their actions. Each lot of `suggestions` comes with the actions that it fits.
    """

    def __init__(self, column: Column, value: str, names: Callable[[int], list[str]]) -> None:
        self.name = column.name
        self.help = column.help
        self.value = value
        self.actions = _actions_using(self.name)
        self.helps = _helps(self.name)
        self.suggestions = defaultdict[tuple[str, ...], list[str]](list)
        usual = ORDER_COLUMNS[self.name].speech.senses
        for action in map(ACTIONS.__getitem__, self.actions or ACTIONS):
            choices = action.options if self.name == "Options" else column.choices or _USUAL.get(self.name, ())
            self.suggestions[(*choices, *names(action.idiom.wants.get(self.name, usual)))].append(action.name)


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
    cells = typed or (old.row.cells if old else asked)
    power = replace(power_view.power, spellbook=dict(listed.check.power.spellbook))
    names = cache(partial(names_of, power, power_view.situation))
    return {
        "listed": listed,
        "old": old,
        "was": old and fingerprint(old.row.cells),
        "to": below.number if below else 0,
        "fields": [Field(column, cells.get(column.name, ""), names) for column in COLUMNS],
        "actions": ACTIONS,
    }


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
        return values | {"casters": Casters(view, orders, order, by)} if cells["Magic"] else values, ()
    except Refused as refusal:
        return values, refusal.problems
