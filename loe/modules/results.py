"""Result tables, which the games' texts point to and the moderator imports. We ship none."""

from typing import Literal, TypeAlias

from msgspec import Struct

from loe.rules.text import name_key


class TableEntry(Struct, frozen=True, omit_defaults=True):
    """The result of the rolls from `low` to `high`."""

    low: int
    high: int
    text: str


class Table(Struct, frozen=True, omit_defaults=True):
    """A result table. Its entries are in rising order, with no gap or overlap."""

    name: str
    entries: tuple[TableEntry, ...]

    @property
    def highest(self) -> int:
        """The highest roll that it covers."""
        return self.entries[-1].high

    def entry(self, roll: int) -> str:
        """Return the result of a roll. A roll beyond either end reads that end's entry."""
        return next((entry for entry in self.entries if roll <= entry.high), self.entries[-1]).text


Tables: TypeAlias = dict[str, Table]


class Span(Struct, frozen=True, omit_defaults=True):
    """The rolls that a table must cover.

    Its top is `fixed` by the die, `open` to totals that run higher, or the table's `own`: any die from 1 will do.
    """

    low: int
    high: int
    top: Literal["fixed", "open", "own"] = "fixed"

    def __str__(self) -> str:
        tops = {"fixed": f"{self.high}", "open": f"{self.high} or more", "own": "the size of its die"}
        return f"{self.low} to {tops[self.top]}"


def table_key(name: str) -> str:
    """Return the key of a table's name: `Wild Destruction` and `wild_destruction` are both `wild-destruction`."""
    return "-".join(name_key(name).replace("_", " ").replace("-", " ").split())


def quote_entry(tables: Tables, name: str, roll: int) -> str:
    """Return a space and the roll's entry in quotation marks, to end a report. Empty without the table."""
    table = tables.get(table_key(name)) if tables else None
    return f' "{table.entry(roll)}"' if table else ""
