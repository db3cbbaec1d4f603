"""What a column of the Orders sheet declares, and the parsers that only orders need."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from msgspec import Struct, field

from loe.engine.model.power import Spell
from loe.engine.model.situation import Situation
from loe.engine.orders.speech import Speech
from loe.rules import limits
from loe.rules.amounts import split_terms
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn
from loe.rules.magic import Magic, parse_magic, show_magic
from loe.rules.numbers import Mark, format_number, parse_positive, parse_whole
from loe.rules.problems import Unreadable
from loe.rules.text import choose, name_key, nearest, parse_name

OPTIONS = ("doomsday", "store", "detection", "year", "dormant", "bargain", "geodes", "jamming", "trigger")
SPOKEN_OPTIONS = {option: f"{option}, as {option}, as a {option}, with {option}, using {option}" for option in OPTIONS}
SPOKEN_OPTIONS["store"] += ", stored, stores, store it, stores it, to store, for later, for storage, in storage"
SPOKEN_OPTIONS["dormant"] += ", left dormant, leave it dormant, keep it dormant, kept dormant, to lie dormant"
SPOKEN_OPTIONS["dormant"] += ", dormant until needed"
SPOKEN_OPTIONS["geodes"] += ", geode, with a geode, using a geode, with 1 geode, using 1 geode, use geodes"
SPOKEN_OPTIONS["geodes"] += ", with the geodes, paid in geodes"
SPOKEN_OPTIONS["bargain"] += ", by bargain, via bargain, by bargaining"
SPOKEN_OPTIONS["year"] += (
    ", yr, for a yr, 1 year, during 1 year, for a full year"
    ", for a year, for the year, for 1 year, all year, year-long, yearlong, for the whole year, for the full year, "
    "for the rest of the year, rest of year, until end of year, until the end of the year, until year end, "
    "until year's end, until the year's end, till end of year, till year end, to year end, to the end of the year"
)
EVERY_MONTH = (
    "monthly, repeat monthly, repeating monthly, every month, repeat every month, each month, a month, per month, "
    "/ month, every turn, each turn, per turn, / turn, until further notice, from now on, all months, "
    "all the months, every months, in every month, in each month, recurring, standing order, "
    "as a standing order, ongoing, / mo"
)
MONTHLY = -1
_QUOTED = re.compile("[\"'\u2018\u201c].+[\"'\u2019\u201d]")


class ParseContext(Struct, frozen=True):
    """What a parser may need besides the text of its cell."""

    spellbook: Mapping[str, Spell]
    situation: Situation
    mark: Mark = ""


Parser: TypeAlias = Callable[[str, ParseContext], Any]
OwnPhrases: TypeAlias = Mapping[str, tuple[str, ...]]
"""By column, how one action's sentences say it. The first is the one that is written."""


def plain(parse: Callable[[str], object]) -> Parser:
    """Make a column's parser from one that needs only the text."""
    return lambda text, _: parse(text)


def numeric(parse: Callable[[str, Mark], object]) -> Parser:
    """Make a column's parser from one that needs the file's decimal mark."""
    return lambda text, reading: parse(text, reading.mark)


class OrderColumn(Struct, frozen=True):
    """One column. With only a name, its help and a phrase, it holds a name and is a full part of the order."""

    name: str
    help: str
    phrase: str = ""
    """How a sentence says it, with `{}` for the cell. Without one, a sentence says `Name: value`."""
    speech: Speech = field(default_factory=Speech)

    # On the sheet and the web form
    aliases: tuple[str, ...] = ()
    """Other spellings of the header, which also serve in `Header: value`."""
    required: bool = False
    width: int = 14
    choices: tuple[str, ...] = ()

    # As a value
    parse: Parser | None = plain(parse_name)
    """None keeps the text as it is."""
    show: Callable[[Any], str] | None = str
    """Its one spelling in `Order.cells()`. None leaves it out, so that it is no part of the order's identity."""

    # In the engine
    any_action: bool = False
    """Whether every action takes it, without saying so."""
    misplaced: str = ""
    """The refusal, with `{}` for the action, if an action does not take it. Without one, only a warning."""
    harmless: tuple[object, ...] = ()
    """The values that are ignored all the same."""
    kept_as_typed: bool = False
    """Whether the next order form has the player's own text."""
    mechanical: bool = True
    """Whether it is part of the label from which the order's dice are derived."""
    summarised: bool = True
    """Whether the summary, which is stored as the ledger's memo, mentions it."""

    def as_field(self, blank: object = "") -> Any:
        """Return the field of `Order` that holds this column, with its value if the cell is blank."""
        if isinstance(blank, dict):
            return dataclasses.field(default_factory=dict, metadata={"column": self})
        return dataclasses.field(default=blank, metadata={"column": self})

    def phrase_among(self, own: OwnPhrases) -> str:
        """Return the action's own phrase for this column if it has one, and else the column's."""
        return own[self.name][0] if self.name in own else self.phrase

    def refusal(self, value: object, action: str) -> str:
        """Return why an action that does not take this column is refused for the value; empty if it is not."""
        return "" if value in self.harmless else self.misplaced.format(action)


def read_magic(text: str, reading: ParseContext) -> Magic:
    """Read categories and levels, or the name of a spell in the Spellbook."""
    spell = reading.spellbook.get(name_key(text))
    try:
        return dict(_known_magic(spell.magic if spell else text, *reading.situation.rules.categories.items()))
    except Unreadable as error:
        if spell:
            raise Unreadable(f"in the Spellbook's {spell.name}, {error}") from None
        if guess := nearest(text, (spell.name for spell in reading.spellbook.values()), cutoff=0.7):
            raise Unreadable(f"no spell '{text}' in the Spellbook; did you mean {guess}?") from None
        raise


@lru_cache(maxsize=1024)
def _known_magic(text: str, *categories: tuple[str, tuple[str, ...]]) -> Magic:
    """Parse magic, with a cache, as players cast the same few spells over and over."""
    return parse_magic(text, dict(categories))


def show_sorted_magic(magic: Magic) -> str:
    """Write magic with its categories in alphabetical order, so that it has one spelling."""
    return show_magic(dict(sorted(magic.items())))


def is_quoted(text: str) -> bool:
    """Say whether a cell is in quotation marks, which insist on a new name."""
    return bool(_QUOTED.fullmatch(text))


def parse_place(text: str) -> str:
    """Read a place's name, with or without quotation marks."""
    return parse_name(text[1:-1] if is_quoted(text) else text)


def parse_quantity(text: str, mark: Mark) -> Fraction:
    """Read a Quantity: a positive figure within the limit."""
    if (quantity := parse_positive(text, mark)) > limits.QUANTITY:
        raise Unreadable(f"one order takes a Quantity of at most {limits.QUANTITY:,}; split it over several rows")
    return quantity


def parse_options(text: str) -> tuple[str, ...]:
    """Read a list of options, and return them sorted."""
    known = {option: option for option in OPTIONS} | {"geode": "geodes", "stored": "store"}
    return tuple(sorted({choose("option", word, known) for word in re.split(r"[,;+ ]+", text) if word}))


def parse_wanted(text: str, mark: Mark) -> dict[str, Fraction]:
    """Read what a trade asks for, as counts by name."""
    wanted: dict[str, Fraction] = {}
    for figure, name in split_terms(text):
        wanted[name] = wanted.get(name, 0) + parse_positive(figure, mark)
    return wanted


def show_wanted(wanted: Mapping[str, Fraction]) -> str:
    """Write what a trade asks for."""
    return ", ".join(f"{format_number(count)} {name}" for name, count in wanted.items())


def read_month(text: str, reading: ParseContext) -> int:
    """Read a month that has not passed."""
    now = reading.situation.turn
    if (turn := parse_turn(text, now)) < now:
        later = now + (turn - now) % MONTHS_PER_YEAR
        raise Unreadable(f"{show_turn(turn)} has passed; type {show_turn(later)} or another month to come")
    return turn


def parse_repeat(text: str) -> int:
    """Read a number of months, or `monthly`."""
    if name_key(text) in ("monthly", "every month"):
        return MONTHLY
    try:
        return parse_whole(re.sub(r" ?months?$", "", name_key(text)), least=1)
    except Unreadable:
        raise Unreadable(f"'{text}' is not a repeat; type monthly, or for how many months the order runs") from None
