"""What a player has sent for one month."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Change, Power, Spell
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import name_key


class Worded(NamedTuple):
    """A row, with a digest of the words in which its order was first given."""

    wording: str
    row: Row


class Cancel(Struct, frozen=True):
    """A post's `cancel` line, and the wordings of the orders that it takes back."""

    line: int
    text: str
    wordings: tuple[str, ...]


class OrderFile(Struct, frozen=True, omit_defaults=True):
    """One file of orders, or one post."""

    name: str
    digest: str
    rows: tuple[Row, ...]
    is_post: bool = False
    cancels: tuple[Cancel, ...] = ()
    repeats: dict[int, str] = field(default_factory=dict)
    """From the index of each row that repeats another file's order, to that order's wording."""
    warnings: tuple[Problem, ...] = ()
    """What was pointed out when it was read."""

    @property
    def phases(self) -> set[str]:
        return {name_key(row.cells["Phase"]) for row in self.rows if "Phase" in row.cells}

    @property
    def worded(self) -> list[Worded]:
        return [Worded(self.repeats.get(index) or _wording(row), row) for index, row in enumerate(self.rows)]


class Submission(Struct, frozen=True, omit_defaults=True):
    """With no `orders`, the standing ones run. With no `spellbook` or `claims`, the last ones stand."""

    orders: OrderFile | None = None
    battles: tuple[OrderFile, ...] = ()
    """The files and posts that were added, as battle orders are."""
    spellbook: tuple[Spell, ...] | None = None
    proposals: tuple[Change, ...] = ()
    confirms: bool = False
    """Whether the player says that the Budget sheet's figures hold for the new year."""
    claims: tuple[dict[str, str], ...] | None = None
    post: OrderFile | None = None

    @property
    def main_files(self) -> tuple[OrderFile, ...]:
        """The month's file and its post, without what was added."""
        return tuple(sent for sent in (self.orders, self.post) if sent)

    @property
    def files(self) -> tuple[OrderFile, ...]:
        return (*self.main_files, *self.battles)

    @property
    def latest_post(self) -> OrderFile | None:
        return next((sent for sent in reversed(self.files) if sent.is_post), None)

    @property
    def is_sent(self) -> bool:
        """Whether the month's orders are in. Battle orders alone are not the month's."""
        return bool(self.main_files)

    def rows(self, power: Power) -> list[Row]:
        """All that will run, in order."""
        if not self.post and not self.battles:
            return list(self.orders.rows if self.orders else power.standing)
        return [order.row for order in self.worded(power)]

    def worded(self, power: Power) -> list[Worded]:
        """The month's file or the standing orders, then the post, then what was added.

        No order is there twice, and only a post can give again what a post has cancelled.
        """
        orders = (self.orders or OrderFile("", "", tuple(power.standing))).worded
        cancelled: list[str] = []
        for sent in filter(None, (self.post, *self.battles)):
            cancels = [wording for cancel in sent.cancels for wording in cancel.wordings]
            cancelled += cancels
            orders = _without(orders, cancels)
            given = [order.wording for order in orders]
            orders += _without(sent.worded, given if sent.is_post else given + cancelled)
        return orders

    def with_only(self, orders: OrderFile) -> "Submission":
        """These in the place of every order that was sent. What came on the other sheets stays."""
        return replace(self, orders=orders, post=None, battles=())

    def without_cancels(self) -> "Submission":
        post = replace(self.post, cancels=()) if self.post else None
        return replace(self, post=post, battles=tuple(replace(sent, cancels=()) for sent in self.battles))

    def with_spellbook(self, power: Power) -> Power:
        """The power, for reading these orders: it has the Spellbook that came with them."""
        if self.spellbook is None:
            return power
        return replace(power, spellbook={name_key(spell.name): spell for spell in self.spellbook})


def _without(orders: Iterable[Worded], wordings: Iterable[str]) -> list[Worded]:
    """Each wording takes out one order."""
    unwanted = Counter(wordings)
    kept = []
    for order in orders:
        if unwanted[order.wording]:
            unwanted[order.wording] -= 1
        else:
            kept.append(order)
    return kept


def _wording(row: Row) -> str:
    return fingerprint(sorted((column, name_key(text)) for column, text in row.cells.items() if column != "Note"))
