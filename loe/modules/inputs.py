"""Named values, typed as `steer=steady, ability=3`.

A Struct declares them: each field is `Annotated` with an `Input`, which parses it and explains it.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import TypeVar, get_type_hints

from msgspec import NODEFAULT, Struct
from msgspec.structs import fields

from loe.rules import limits
from loe.rules.numbers import format_number, parse_non_negative, parse_whole
from loe.rules.problems import Unreadable
from loe.rules.text import join_with_and, name_key, nearest, parse_name, parse_yes_no, tidy

S = TypeVar("S", bound=Struct)

LONGEST_LIST = 100

_SEPARATOR = re.compile(r"[;\n]|,(?! ?\d)")
_NEXT_NAME = re.compile(r" (?=[\w-]+=)")


class Input(Struct, frozen=True):
    """How one field is explained to the user, and parsed."""

    meaning: str
    values: str
    parse: Callable[[str], object]


class Nothing(Struct, frozen=True):
    """For a module that has no settings, no bridge numbers or no memory."""


def whole(meaning: str, least: int, most: int) -> Input:
    """Declare a whole number within bounds."""
    return Input(meaning, f"{least:,} to {most:,}", lambda text: parse_whole(text, least=least, most=most))


def week_stamp(meaning: str) -> Input:
    """Declare a memory's field that holds a week of the calendar."""
    return whole(f"{meaning}, counted from Y1 M1; left out, the first week that is played", 0, limits.NUMBER)


def weeks_to(meaning: str) -> Input:
    """Declare a bridge number that is a wait in weeks."""
    return whole(f"weeks until {meaning}", 1, 520)


def amount(meaning: str) -> Input:
    """Declare a number that is zero or more, and may be a fraction."""
    return Input(meaning, "0 or more", lambda text: parse_non_negative(text, "."))


def yes_no(meaning: str) -> Input:
    """Declare a yes or a no."""
    return Input(meaning, "yes or no", parse_yes_no)


def named(meaning: str) -> Input:
    """Declare a name."""
    return Input(meaning, "a name", parse_name)


def one_of(meaning: str, choices: Iterable[str]) -> Input:
    """Declare a choice among some words."""
    known = tuple(choices)
    return Input(meaning, join_with_and(known, "or"), lambda text: parse_choice("choice", text, known))


def several(each: Input) -> Input:
    """Declare a list of values separated by slashes, as in `3/5`."""

    def parse(text: str) -> tuple[object, ...]:
        parts = text.split("/")
        if len(parts) > LONGEST_LIST:
            raise Unreadable(f"a list has at most {LONGEST_LIST} values; give fewer")
        if "," in text:
            raise Unreadable(f"'{text}' has a comma; put / between the values")
        return tuple(each.parse(part.strip()) for part in parts)

    return Input(each.meaning, f"{each.values}, with / between several", parse)


def parse_choice(what: str, word: str, known: Iterable[str]) -> str:
    """Return the choice spelled like `word`, ignoring spaces, hyphens and underscores. A refusal lists them all."""
    choices = {_key(choice): choice for choice in known}
    if _key(word) in choices:
        return choices[_key(word)]
    if not choices:
        raise Unreadable(f"no {what} '{word}'; there are none, so leave it out")
    guess = nearest(word, choices.values())
    hint = f" (did you mean {guess}?)" if guess else ""
    raise Unreadable(f"no {what} '{word}'{hint}; choose from {join_with_and(choices.values(), 'or')}")


def _key(word: str) -> str:
    return re.sub("[ _-]", "", name_key(word))


@cache
def inputs_of(kind: type[Struct]) -> dict[str, Input]:
    """Return the `Input` of each of a Struct's fields."""
    hints = get_type_hints(kind, include_extras=True)
    return {name: hints[name].__metadata__[0] for name in kind.__struct_fields__}


@cache
def defaults_of(kind: type[Struct]) -> dict[str, object]:
    """Return the default of each field that has one."""
    return {field.name: field.default for field in fields(kind) if field.default is not NODEFAULT}


def _split_pairs(text: str) -> list[str]:
    """Split `a=1, b = 2; c=3 d=4` into four pairs."""
    if len(text) > limits.TEXT_LENGTH:
        raise Unreadable(f"this can be at most {limits.TEXT_LENGTH:,} characters; shorten it")
    pairs: list[str] = []
    for piece in filter(None, map(tidy, _SEPARATOR.split(text))):
        first, *rest = _NEXT_NAME.split(re.sub(" ?= ?", "=", piece))
        name_has_a_space = rest and "=" not in first
        pairs += [f"{first} {rest[0]}", *rest[1:]] if name_has_a_space else [first, *rest]
    return pairs


def read(kind: type[S], texts: Iterable[str], what: str, defaults: Mapping[str, object] | None = None) -> S:
    """Build the Struct from texts of `name=value` pairs, or raise `Unreadable` with every fault."""
    return kind(**{**(defaults or {}), **read_values(kind, texts, what)})


def read_values(kind: type[Struct], texts: Iterable[str], what: str) -> dict[str, object]:
    """Parse `name=value` pairs into the values of a Struct's fields, or raise `Unreadable` with every fault."""
    inputs = inputs_of(kind)
    values = {}
    faults = []
    seen = set()
    for pair in chain.from_iterable(map(_split_pairs, texts)):
        word, _, text = (part.strip() for part in pair.partition("="))
        try:
            name = parse_choice(what, word, inputs)
        except Unreadable as error:
            faults.append(str(error))
            continue
        try:
            if name in seen:
                raise Unreadable("it is there twice; give it once")
            seen.add(name)
            if not text:
                raise Unreadable(f"it has no value; type {name}= and then {inputs[name].values}")
            values[name] = inputs[name].parse(text)
        except Unreadable as error:
            faults.append(f"{name}: {error}")
    for name, needed in inputs.items():
        if name not in seen and name not in defaults_of(kind):
            faults.append(f"{name} ({needed.meaning}) is missing; type {name}= and then {needed.values}")
    if faults:
        raise Unreadable(". ".join(dict.fromkeys(faults)))
    return values


def show_value(value: object) -> str:
    """Write a value as it would be typed."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return "/".join(map(show_value, value))
    return format_number(value) if isinstance(value, Fraction) else str(value)


def pairs_of(values: Struct) -> dict[str, str]:
    """Return the fields that differ from their defaults, as text."""
    defaults = defaults_of(type(values))
    return {
        name: show_value(value)
        for name in values.__struct_fields__
        if (value := getattr(values, name)) != defaults.get(name)
    }
