"""The words by which the parts of a power are known in any layout."""

import re
from collections.abc import Mapping, Set
from functools import lru_cache

from msgspec.structs import replace

from loe.rules import limits
from loe.rules.amounts import ALWAYS, DRAFT, INDUSTRY, WEALTH
from loe.rules.catalogue import Catalogue
from loe.rules.magic import Categories, parse_category, parse_skill
from loe.rules.problems import parsed
from loe.rules.ranks import RANKS, parse_rank
from loe.rules.text import name_key, without_symbols
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, SPELLBOOK, UNITS, Column, Sheet
from loe.workbooks.read.headings import Headings, heading_key
from loe.workbooks.read.roster.units import KIND_WORDS, TYPE_WORDS

_EVERY = r"(?:/ ?|\b(?:per|an?|each|every) )"
PERIOD = (
    rf"(?:(?P<year>{_EVERY}(?:year|yr|y|annum)|\b(?:yearly|annual(?:ly)?))"
    rf"|{_EVERY}(?:month|mth|mo|m|turn)|\bmonthly)\b\.?"
)
_A_PERIOD = re.compile(PERIOD, re.IGNORECASE)
RESOURCE = re.compile(rf"\b(?:{'|'.join((*ALWAYS, WEALTH, INDUSTRY, DRAFT))}|Geode|Production Points)\b", re.IGNORECASE)
LEVEL = re.compile(r"\b([TM]L)[ :]{0,2}(\d+(?:[.,]\d+)?)\b", re.IGNORECASE)
FIGURE = re.compile(r"[-+−–]? ?\d+(?:[.,/ ]\d+)*")
TOTAL = re.compile(r"(?:grand |sub[- ]?|army )?(?:totals?|sum)(?: army(?: cost)?| pp)?:?|army cost:?", re.IGNORECASE)
DASHES = ("-", "–", "—", "n/a", "N/A")
"""What people type for a blank."""
COUNTS = frozenset({"Batches", "Count", "Heads"})
"""The columns that say how many there are."""
_BRACKETED = re.compile(r"\([^)]*\)?")
_SHORTEST_SCHOOL = 3
_LONGEST = 2 * limits.NAME_LENGTH
_FIRST_LETTERS = re.compile(r"[^\W\d]{1,3}")
_RANK_STARTS = tuple(name_key(name)[:-1] for name in RANKS)
_LOOSE_COLUMNS = {
    BUDGET.name: (
        Column("Income", "For any period.", aliases=("Revenue", "Production", "Gain", "Gains", "Earnings", "Output")),
        Column("Upkeep", "Likewise.", aliases=("Expenses", "Costs", "Maintenance", "Spend", "Spending", "Outgoings")),
    ),
    UNITS.name: (
        Column("Count", "Heads or batches.", aliases=("#", "Qty", "Quantity", "Number", "No", "Amount", "Owned")),
        Column("Cost", "The base cost, or else a batch's.", aliases=("Price",)),
        Column("Heads", "Never batches.", aliases=("Head count", "Men", "Soldiers")),
        Column("TL", "A technological level.", aliases=("Tech level",)),
        Column("ML", "A magic level.", aliases=("Magic level",)),
        Column("Upkeep", "As in 1 WU, 2 Ether.", aliases=("Batch upkeep", "Upkeep per batch", "Maintenance")),
        Column("Total upkeep", "For all its batches."),
    ),
}
"""Columns that loe's own sheets lack, each of which is turned into columns that they have."""
_SECTIONS = {
    BUDGET.name: "budget economy economics resources treasury finances stockpiles",
    MAGES.name: "mages magi wizards casters spellcasters sorcerers circles",
    UNITS.name: "units army armies military forces troops navy fleet designs orbat oob battle",
    SPELLBOOK.name: "spellbook spells grimoire",
    ASSETS.name: "assets buildings holdings traits facilities infrastructure",
    POWER.name: "magic advancement advancements",
}
_SECTION_OF = {word: sheet for sheet, words in _SECTIONS.items() for word in words.split()}
_SYNONYMS = {"pp": "cost", "each": "per batch", "lvl": "level", "adv": "advancement", "saved": "stockpile"}
_IDLE_WORDS = re.compile(r"\b(?:starting|current|up|(?:qty|quantity|number|no|count)(?=\W+(?:of )?batches)|of)\b")
_FILLERS = re.compile("the|our|my|and|of|order|starting|standing|armed|national|list|roster|known|unit")


class Vocabulary:
    """Says what a header, a label or a heading means, given the power's mapping and the campaign's rules."""

    def __init__(
        self, categories: Categories, mapping: Mapping[str, str], catalogue: Catalogue, known: Set[str]
    ) -> None:
        self.catalogue = catalogue
        self.known = known
        """In an update, the name keys of the mages and units that need not be described in full."""
        self.tables = (BUDGET, MAGES, UNITS, SPELLBOOK, *([ASSETS] if catalogue else []))
        """The sheets that a table may be one of."""
        self.categories = categories
        self._mapping = {_key(theirs): ours for theirs, ours in mapping.items()}
        self._headings = {sheet.name: Headings(_loosened(sheet), mapping) for sheet in (POWER, *self.tables)}
        self.column = lru_cache(maxsize=4096)(self._column)
        spellings = [spelling for name, aliases in categories.items() for spelling in (name, *aliases)]
        self._school_starts = {name_key(word)[:end] for word in (*spellings, "level", "lvl") for end in (1, 2, 3)}
        self.schools = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        """A regular expression for any spelling of a magical category."""

    def _column(self, sheet: str, label: str) -> str:
        """The column that a label names on that sheet, or nothing. On Mages, a category is a column too."""
        if column := self._headings[sheet].find(label):
            return column.name
        if len(label) > limits.NAME_LENGTH:
            return ""
        if sheet in (BUDGET.name, UNITS.name) and not self.is_mapped(label):
            return self._reworded(sheet, label)
        name = self._mapping.get(_key(label), label).strip(" .:")
        if sheet in (MAGES.name, POWER.name) and len(name) >= _SHORTEST_SCHOOL and self._starts_like_a_school(name):
            return parsed(parse_category, name, self.categories) or ""
        return ""

    def _reworded(self, sheet: str, label: str) -> str:
        """Find a column by a label's period and its words in their usual form, as for `Gain / yr` or `Base PP`."""
        period, rest = take_period(label) if sheet == BUDGET.name else ("", label)
        words = re.findall(r"\w+", _IDLE_WORDS.sub(" ", name_key(rest).replace("/", " per ")))
        usual = " ".join(dict.fromkeys(_SYNONYMS.get(word, word) for word in words))
        column = self._headings[sheet].find(usual)
        if not column or column.name in ("Name", "Resource") or RESOURCE.fullmatch(rest):
            return ""
        if period:
            return f"{period} {column.name.lower()}" if column.name in ("Income", "Upkeep") else ""
        return column.name

    def is_label(self, text: str) -> bool:
        """Whether it names a column of a mage or a unit."""
        return bool(self.column(MAGES.name, text) or self.column(UNITS.name, text))

    def is_key(self, text: str) -> bool:
        """Whether it heads the column that names each record."""
        return any(self.column(sheet, text) in ("Name", "Resource") for sheet in self._headings if sheet != POWER.name)

    def is_mapped(self, label: str) -> bool:
        """Whether the moderator has said what the label means."""
        return self.mapped(label) is not None

    def mapped(self, label: str) -> str | None:
        """Return what the label is mapped to: nothing if it is to be ignored, and None if it is not mapped."""
        return self._mapping.get(_key(label))

    def is_heading(self, text: str) -> bool:
        """Whether it names a column of any sheet, or a standard resource."""
        return any(self.column(sheet, text) for sheet in self._headings) or bool(RESOURCE.fullmatch(text))

    def is_silenced(self, label: str, sheet: str = POWER.name) -> bool:
        """Whether the moderator has said to ignore the label."""
        return self._headings[sheet].is_silenced(label)

    def section(self, text: str) -> str:
        """The sheet that a heading or a tab's name announces, or nothing."""
        if len(text) > limits.NAME_LENGTH:
            return ""
        words = re.findall(r"\w+", _BRACKETED.sub(" ", name_key(self._mapping.get(_key(text), text))))
        sheets = {_SECTION_OF.get(word, "") for word in words if not _FILLERS.fullmatch(word)}
        return sheets.pop() if len(sheets) == 1 and sheets <= self._headings.keys() else ""

    def item(self, text: str) -> str:
        """The catalogue's name for it, or nothing. It may be in the plural."""
        key = name_key(text)
        spellings = (key, key.removesuffix("s"), key.removesuffix("es"))
        return next((self.catalogue[each].name for each in spellings if each in self.catalogue), "")

    def is_magic(self, text: str) -> bool:
        """Whether it is a list of magical categories with their levels."""
        return self._starts_like_a_school(text) and parsed(parse_skill, text, self.categories) is not None

    def _starts_like_a_school(self, text: str) -> bool:
        """A quick test before parsing, since a parser that fails spends long on a suggestion."""
        start = _FIRST_LETTERS.match(name_key(text))
        return bool(start and start[0] in self._school_starts) and len(text) <= _LONGEST


def _key(text: str) -> str:
    return heading_key(without_symbols(text) or text)


def _loosened(sheet: Sheet) -> Sheet:
    """Return the sheet with its loose columns, which take their spellings from any other column that has them."""
    loose = _LOOSE_COLUMNS.get(sheet.name, ())
    taken = {name_key(spelling) for column in loose for spelling in (column.name, *column.aliases)}
    own = (
        replace(column, aliases=tuple(alias for alias in column.aliases if name_key(alias) not in taken))
        for column in sheet.columns
        if name_key(column.name) not in taken and not column.shown
    )
    return replace(sheet, columns=(*own, *loose))


def take_period(text: str) -> tuple[str, str]:
    """Split text into the period that it names (`Yearly`, `Monthly` or nothing) and the rest."""
    found = _A_PERIOD.search(text)
    if not found:
        return "", text
    return "Yearly" if found["year"] else "Monthly", f"{text[: found.start()]} {text[found.end() :]}".strip()


def design_column(word: str) -> str:
    """Return `Kind` for a word such as `artificed`, `Type` for one such as `vehicles`, and otherwise nothing."""
    key = name_key(word)
    return "Kind" if key in KIND_WORDS else "Type" if key.removesuffix("s") in TYPE_WORDS else ""


def is_rank(text: str) -> bool:
    """Whether the text is a mage's rank, singular or plural."""
    return len(text) <= _LONGEST and name_key(text).startswith(_RANK_STARTS) and parsed(parse_rank, text) is not None
