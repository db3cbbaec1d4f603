"""A row of the Orders sheet as typed values."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial

from msgspec import Struct, field

from loe.engine.model.power import Spell
from loe.engine.model.situation import Situation
from loe.rules import limits
from loe.rules.amounts import Amounts, parse_amounts, show_amounts, split_terms
from loe.rules.area import CLASSES, parse_aoe
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn
from loe.rules.magic import Magic, parse_magic, show_magic
from loe.rules.numbers import Mark, parse_positive, parse_whole, show
from loe.rules.problems import Unreadable
from loe.rules.ranks import Range, parse_range
from loe.rules.rows import Cells
from loe.rules.text import choose, fold, nearest, parse_name
from loe.rules.units import parse_advancement

OPTIONS = ("doomsday", "store", "detection", "year", "dormant", "bargain", "geodes", "jamming", "trigger")
MONTHLY = -1


class Order(Struct, frozen=True):
    """A blank or unreadable cell leaves its field at the default."""

    action: str
    mage: str = ""
    magic: Magic = field(default_factory=dict)
    spell: str = ""
    aoe: int | None = None
    unit: str = ""
    quantity: Fraction | None = None
    capabilities: int = 1
    magic_level: Fraction | None = None
    options: tuple[str, ...] = ()
    name: str = ""
    amount: Amounts = field(default_factory=dict)
    target: str = ""
    phase: str = ""
    range: Range | None = None
    place: str = ""
    vessel: str = ""
    wanted: dict[str, Fraction] = field(default_factory=dict)
    delivery: int | None = None
    month: int | None = None
    repeat: int = 1
    """For how many months it runs, this one included; or MONTHLY."""

    def cells(self) -> dict[str, str]:
        """What it orders, in one spelling: without when it runs, and without the player's notes."""
        cells = {
            "Action": self.action,
            "Mage": self.mage,
            "Magic": show_magic(dict(sorted(self.magic.items()))),
            "AoE": "" if self.aoe is None else CLASSES[self.aoe],
            "Unit": self.unit,
            "Quantity": show(self.quantity) if self.quantity else "",
            "Capabilities": str(self.capabilities) if self.capabilities != 1 else "",
            "ML": "" if self.magic_level is None else show(self.magic_level),
            "Options": ", ".join(self.options),
            "Name": self.name,
            "Amount": show_amounts(self.amount) if self.amount else "",
            "Target": self.target,
            "Phase": self.phase,
            "Range": "" if self.range is None else str(self.range),
            "Place": self.place,
            "Vessel": self.vessel,
            "For": ", ".join(f"{show(count)} {name}" for name, count in self.wanted.items()),
            "Delivery": "" if self.delivery is None else show_turn(self.delivery),
        }
        return {column: text for column, text in cells.items() if text}


_PHRASES = {
    "Name": "'{}'",
    "Magic": "{}",
    "AoE": "class {}",
    "Unit": "{}",
    "Quantity": "× {}",
    "Amount": "{}",
    "Options": "({})",
    "Mage": "by {}",
    "Target": "to {}",
    "For": "for {}",
    "Place": "at {}",
    "Phase": "in {}",
}


def describe(cells: Mapping[str, str]) -> str:
    """An order in a line: `cast Destruction 4 class III by Ysolde`."""
    forms = _PHRASES if len(cells.get("AoE", "")) <= len("III") else _PHRASES | {"AoE": "({})"}
    phrases = (form.format(cells[column]) for column, form in forms.items() if column in cells)
    return " ".join((cells.get("Action", "(no action)"), *phrases))


def read_order(cells: Cells, action: str, spellbook: Mapping[str, Spell], situation: Situation) -> Order:
    spell = spellbook.get(fold(cells.row.cells.get("Magic", "")))
    month = partial(_parse_month, now=situation.turn)
    return Order(
        action,
        mage=cells.get("Mage", parse_name, ""),
        magic=cells.get("Magic", partial(_parse_magic, spellbook=spellbook, situation=situation), Magic()),
        spell=spell.name if spell else "",
        aoe=cells.get("AoE", parse_aoe, None),
        unit=cells.get("Unit", parse_name, ""),
        quantity=cells.number("Quantity", _parse_quantity, None),
        capabilities=cells.number("Capabilities", partial(parse_whole, least=1, most=limits.QUANTITY), 1),
        magic_level=cells.number("ML", parse_advancement, None),
        options=cells.get("Options", _parse_options, ()),
        name=cells.get("Name", parse_name, ""),
        amount=cells.number("Amount", parse_amounts, Amounts()),
        target=cells.text("Target"),
        phase=cells.get("Phase", parse_name, ""),
        range=cells.get("Range", parse_range, None),
        place=cells.get("Place", parse_name, ""),
        vessel=cells.get("Vessel", parse_name, ""),
        wanted=cells.number("For", _parse_wanted, dict[str, Fraction]()),
        delivery=cells.get("Delivery", month, None),
        month=cells.get("Month", month, None),
        repeat=cells.get("Repeat", _parse_repeat, 1),
    )


def _parse_magic(text: str, spellbook: Mapping[str, Spell], situation: Situation) -> Magic:
    spell = spellbook.get(fold(text))
    try:
        return dict(_known_magic(spell.magic if spell else text, *situation.rules.categories.items()))
    except Unreadable as error:
        if spell:
            raise Unreadable(f"in the Spellbook's {spell.name}, {error}") from None
        if guess := nearest(text, (spell.name for spell in spellbook.values()), cutoff=0.7):
            raise Unreadable(f"no spell '{text}' in the Spellbook; did you mean {guess}?") from None
        raise


@lru_cache(maxsize=1024)
def _known_magic(text: str, *categories: tuple[str, tuple[str, ...]]) -> Magic:
    """Players cast the same few spells over and over."""
    return parse_magic(text, dict(categories))


def _parse_quantity(text: str, mark: Mark) -> Fraction:
    if (quantity := parse_positive(text, mark)) > limits.QUANTITY:
        raise Unreadable(f"one order takes a Quantity of at most {limits.QUANTITY:,}; split it over several rows")
    return quantity


def _parse_options(text: str) -> tuple[str, ...]:
    known = {option: option for option in OPTIONS} | {"geode": "geodes", "stored": "store"}
    return tuple(sorted({choose("option", word, known) for word in re.split(r"[,;+ ]+", text) if word}))


def _parse_wanted(text: str, mark: Mark) -> dict[str, Fraction]:
    wanted: dict[str, Fraction] = {}
    for figure, name in split_terms(text):
        wanted[name] = wanted.get(name, 0) + parse_positive(figure, mark)
    return wanted


def _parse_month(text: str, now: int) -> int:
    if (turn := parse_turn(text, now)) < now:
        later = now + (turn - now) % MONTHS_PER_YEAR
        raise Unreadable(f"{show_turn(turn)} has passed; type {show_turn(later)} or another month to come")
    return turn


def _parse_repeat(text: str) -> int:
    if fold(text) in ("monthly", "every month"):
        return MONTHLY
    try:
        return parse_whole(re.sub(r" ?months?$", "", fold(text)), least=1)
    except Unreadable:
        raise Unreadable(f"'{text}' is not a repeat; type monthly, or for how many months the order runs") from None
