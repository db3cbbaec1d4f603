"""Which batches or circle members an event means: a count, numbers or all, at a place if it says so."""

import re
from fractions import Fraction
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.batches import check_fineness, parse_batches
from loe.rules.numbers import Mark, parse_number, parse_positive
from loe.rules.problems import Unreadable
from loe.rules.text import fold, parse_name, tidy

_AT = re.compile(r"(?:^| )at (.+)", re.IGNORECASE)
_ALL = re.compile(r"all(?: (?:the |its )?batches)?")
_COUNT = re.compile(r"(?!#|batch|no\.)(.+?) ?(?:of a )?batch(?:es)?")
_COUNT_OF_CIRCLE = re.compile(r"(all|\d{1,6}) (?:of )?(.+)", re.IGNORECASE | re.ASCII)
_NUMBERS_IN_CIRCLE = re.compile(r"(.+?) (#?\d(?:[-\d ,#]|and)*)", re.ASCII)


class Which(Struct, frozen=True, kw_only=True):
    """With neither a count nor numbers, it is all of them."""

    count: Fraction | None = None
    numbers: dict[int, Fraction] = field(default_factory=dict)
    """The share that is meant of each."""
    place: str = ""


def parse_which(text: str, mark: Mark = "", *, bare: Literal["count", "number"] | None = None) -> Which:
    """Reads `3 batches`, `batch 2`, `#1-3, #4 (1/2)` or `all`, any of them followed by `at Ford`.

    `bare` says what a figure by itself is. Without that it is refused, since it could be either.
    """
    words, place = _split_place(text)
    words = fold(words)
    if not words or _ALL.fullmatch(words):
        return Which(place=place)
    if counted := _COUNT.fullmatch(words):
        return Which(count=_parse_count(counted[1], mark), place=place)
    if bare != "number" and _is_figure(words, mark):
        if bare is None:
            message = f"'{words}' could be a count or a number; say which batches, as in 2 batches, batch 2 or #1-3"
            raise Unreadable(message)
        return Which(count=_parse_count(words, mark), place=place)
    return Which(numbers=parse_batches(words), place=place)


def parse_part_of_circle(text: str) -> tuple[str, Which]:
    """Reads `30 Acolytes`, `all Acolytes` or `Acolytes 3-7, 9`, and `at Ford`, as the circle's name and which."""
    words, place = _split_place(text)
    which = Which(place=place)
    if counted := _COUNT_OF_CIRCLE.fullmatch(words):
        figure, name = counted.groups()
        return name, which if fold(figure) == "all" else replace(which, count=parse_positive(figure))
    if numbered := _NUMBERS_IN_CIRCLE.fullmatch(fold(words)):
        name, numbers = numbered.groups()
        return name, replace(which, numbers=parse_batches(numbers))
    return words, which


def _split_place(text: str) -> tuple[str, str]:
    text = tidy(text)
    if at := _AT.search(text):
        return text[: at.start()], parse_name(at[1])
    return text, ""


def _parse_count(figure: str, mark: Mark) -> Fraction:
    count = parse_positive(figure, mark)
    check_fineness(count)
    return count


def _is_figure(text: str, mark: Mark) -> bool:
    """Whatever might be one number, even if it cannot be told which: `1,500` is no list of batches."""
    try:
        parse_number(text, mark)
    except Unreadable:
        return bool(re.fullmatch(r"[\d.,]+", text))
    return True
