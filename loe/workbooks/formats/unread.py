"""Warnings for what is filled in and not read."""

from typing import Literal

from loe.rules.problems import Problem
from loe.rules.text import tidy
from loe.workbooks.formats.grid import Origin
from loe.workbooks.formats.spelling import heading_key

UNREAD = "unread"

_QUOTED_LENGTH = 60


def unread(
    origin: Origin, what: Literal["sheet", "column", "label", "cell", "line"], text: str, cell: str = ""
) -> Problem:
    """`text` is its name, or what it holds if it has no name. It is kept as the warning's `column`."""
    name = tidy(text[: 2 * _QUOTED_LENGTH])
    fate = f"is not read, though loe keeps {what}s of your own" if origin.keeps_own else "is not read"
    if what in ("cell", "line"):
        message = f"the {what} '{quoted(text)}' is not read; if it should count, move it under or beside a heading"
    elif origin.takes_mapping:
        message = (
            f"the {what} '{quoted(text)}' {fate}; if it should count, rename it or add "
            f'--map "{name}={what.upper()}", and otherwise ignore this or add --map "{name}="'
        )
    else:
        message = f"the {what} '{quoted(text)}' {fate}; if it should count, rename it"
    return origin.problem(message, cell, name, UNREAD)


def unread_block(origin: Origin, text: str, first: str, last: str, *, is_title: bool = False) -> Problem:
    """Cells with no heading, from `first` to `last`. A title has no name, since its words may change every month."""
    held = f"'{quoted(text)}'" if first == last else f"what is in {first}:{last} ('{quoted(text)}' and more)"
    if is_title:
        message = f"{held} is above the header, so it is taken for a title and is not read"
        return origin.problem(message, first, code=UNREAD)
    message = f"{held} has no heading, so it is not read; if it should count, move it or give it a heading"
    return origin.problem(message, first, tidy(text[: 2 * _QUOTED_LENGTH]), UNREAD)


def subject(warning: Problem) -> str:
    """What an `unread` warning is about, spelled the same in any month's file."""
    return f"{heading_key(warning.sheet)}!{heading_key(warning.column)}"


def quoted(text: str) -> str:
    return tidy(text) if len(text) <= _QUOTED_LENGTH else f"{tidy(text[:_QUOTED_LENGTH])}…"
