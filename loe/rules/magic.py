"""Magical categories and the levels at which they are held or used."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from loe.rules.numbers import format_number, parse_number
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import join_with_and, name_key, plain_key, unknown

DESTRUCTION = "Destruction"
MOVEMENT = "Movement"
MENTAL = "Mental"
CREATION = "Creation"
TRANSMOGRIFICATION = "Transmogrification"
HIGHEST_LEVEL = 5

Categories: TypeAlias = Mapping[str, Sequence[str]]
"""Each category's name, with its aliases."""
Magic: TypeAlias = dict[str, int]
"""The whole levels that a casting uses, by category."""
Skill: TypeAlias = dict[str, Fraction]
"""The levels that a mage or a power holds: 3.5 allows level 3, and 5.99 is the most."""

_LEVEL = r"(?P<level>\d+(?:[.,]\d+)?[\u00bc-\u00be]?)"
_NAME = r"[^\W\d][^\d+,;/&]*"
_BETWEEN = r"(?:[ +,;/&]|and )*"
_TERM = re.compile(rf"(?P<category>{_NAME}){_LEVEL}{_BETWEEN}")
_LEVEL_FIRST = re.compile(rf"(?:level|lvl|lv)\.? ?{_LEVEL} (?P<category>{_NAME}?)(?=$| ?[+,;/&]| and ){_BETWEEN}")
_BRACKETED_LEVEL = re.compile(r" ?\(((?:(?:level|lvl|lv) ?)?\d[\d.,]*)\)")
_ROMAN = ("i", "ii", "iii", "iv", "v")
_ROMAN_LEVEL = re.compile(r"(?<=\w[ (]|[ :][ (])(?:i{1,3}|iv|v)\b(?! ?\d)")
_LEVEL_WORD = re.compile(r"(?: (?:level|lvl|lv|l))?[ :.]*$")


def casting_level(magic: Magic) -> int:
    """Return the Casting Level, which is the sum of the levels used."""
    return sum(magic.values())


def highest_level(skill: Skill) -> Fraction:
    """Return the highest level held in any category."""
    return max(skill.values(), default=Fraction(0))


def show_magic(levels: Magic | Skill) -> str:
    """Write levels as `Destruction 4 + Movement 3`."""
    return " + ".join(f"{category} {format_number(level)}" for category, level in levels.items())


def parse_category(word: str, categories: Categories) -> str:
    """Find a category by its name, an alias, or the start of exactly one name."""
    key = plain_key(word)
    for category, aliases in categories.items():
        if key in map(plain_key, (category, *aliases)):
            return category
    match [category for category in categories if key and plain_key(category).startswith(key)]:
        case [category]:
            return category
        case []:
            raise Unreadable(unknown("magical category", word, categories))
        case several:
            raise Unreadable(f"'{word}' could be {join_with_and(several, 'or')}; type more of the name")


def parse_categories(text: str, categories: Categories) -> tuple[str, ...]:
    """Read a list of categories: `Mental, Move`, `all` or `none`."""
    if name_key(text) in ("all", "none"):
        return tuple(categories) if name_key(text) == "all" else ()
    named = {parse_category(word, categories) for word in re.split(r"[,;+]| and ", text) if word.strip()}
    return tuple(category for category in categories if category in named)


def parse_skill(text: str, categories: Categories) -> Skill:
    """Read the levels that someone holds: `Destruction 4 + Movement 3.5`, `Destruction Level 4, Move 3` or `D4`.

    A level may also be in Roman numerals, in brackets, or first, as in `Level 4 Destruction`.
    """
    skill: Skill = {}
    rest = _ROMAN_LEVEL.sub(lambda numeral: str(_ROMAN.index(numeral[0]) + 1), plain_key(text))
    rest = _BRACKETED_LEVEL.sub(r" \1", rest)
    while term := _LEVEL_FIRST.match(rest) or _TERM.match(rest):
        category = parse_category(_LEVEL_WORD.sub("", term["category"]), categories)
        if category in skill:
            raise Unreadable(f"{category} is there twice; give it once, at one level")
        skill[category] = parse_number(term["level"], ".")
        if skill[category] >= HIGHEST_LEVEL + 1:
            raise Unreadable(f"{category} {term['level']} is too high; a category goes up to level {HIGHEST_LEVEL}")
        rest = rest[term.end() :]
    if rest or not skill:
        raise Unreadable(f"'{text}' is not magic; give each category with its level, as in Destruction 4 + Movement 3")
    return skill


def parse_magic(text: str, categories: Categories) -> Magic:
    """Read the levels that a casting uses, which must be whole."""
    skill = parse_skill(text, categories)
    for category, level in skill.items():
        if level.denominator != 1 or level < 1:
            raise Unreadable(
                f"{category} {format_number(level)} cannot be cast; use a whole level from 1 to {HIGHEST_LEVEL}"
            )
    return {category: int(level) for category, level in skill.items()}


def check_skill(
    who: str, held: Skill, needed: Magic, column: str = "Magic", way_out: str = "name a mage who holds all of the magic"
) -> list[Problem]:
    """Object unless every category is held at the level used or higher."""
    lacking = [
        f"{category} {level} (has {format_number(held.get(category, 0))})"
        for category, level in needed.items()
        if held.get(category, 0) < level
    ]
    if not lacking:
        return []
    return [Problem("lacks-magic", f"{who} lacks {join_with_and(lacking)}; {way_out}", column)]
