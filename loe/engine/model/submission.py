"""What a player has sent for one month."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from loe.engine.model.power import Change, Power, Spell
from loe.rules.rows import Row
from loe.rules.text import fold


class Sent(Struct, frozen=True, omit_defaults=True):
    """One file of orders."""

    name: str
    digest: str
    rows: tuple[Row, ...]

    @property
    def phases(self) -> set[str]:
        return {fold(row.cells["Phase"]) for row in self.rows if "Phase" in row.cells}


class Submission(Struct, frozen=True, omit_defaults=True):
    """With no `orders`, the standing ones run. With no `spellbook` or `claims`, the last ones stand."""

    orders: Sent | None = None
    battles: tuple[Sent, ...] = ()
    spellbook: tuple[Spell, ...] | None = None
    proposals: tuple[Change, ...] = ()
    confirms: bool = False
    """Whether the player says that the Budget sheet's figures hold for the new year."""
    claims: tuple[dict[str, str], ...] | None = None

    def rows(self, power: Power) -> list[Row]:
        """The month's orders, then each battle file's, less those that an earlier file gave word for word."""
        rows = list(self.orders.rows if self.orders else power.standing)
        for battle in self.battles:
            rows += rows_beyond(battle.rows, rows)
        return rows


def rows_beyond(rows: Iterable[Row], others: Iterable[Row]) -> list[Row]:
    """Those that are left when each of the others has struck out one that reads the same."""
    given, left = Counter(map(_words, others)), []
    for row in rows:
        given[words := _words(row)] -= 1
        if given[words] < 0:
            left.append(row)
    return left


def _words(row: Row) -> frozenset[tuple[str, str]]:
    return frozenset((column, fold(text)) for column, text in row.cells.items() if column != "Note")
