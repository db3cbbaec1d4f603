"""A power's one list of orders for a month, with the files and posts that it came from."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Change, Power, Spell
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import name_key


class Channel(StrEnum):
    """The way by which an order came onto the list."""

    STANDING = "standing"
    FILE = "file"
    POST = "post"
    FORM = "form"


class ListedOrder(Struct, frozen=True, omit_defaults=True):
    """One order on the list. Its number lasts the month, and its row says where it was given and in what words."""

    number: int
    row: Row
    channel: Channel = Channel.FILE


class LineKind(StrEnum):
    """What a line of a post was read as."""

    ORDER = "order"
    CANCEL = "cancel"
    UNREAD = "unread"
    STORY = "story"
    NO_ORDERS = "no orders"


class PostLine(Struct, frozen=True, omit_defaults=True):
    """One line of a post, with any that continue it, and its reading."""

    number: int
    said: str
    """The player's own words, without markup."""
    kind: LineKind
    rows: tuple[Row, ...] = ()
    """Its orders, until they are on the list. An unread line has one row, with the problem and any suggestion."""
    cancelled: str = ""
    """What follows the word cancel."""
    orders: tuple[int, ...] = ()
    """The numbers of the orders that it gave, repeated or cancelled."""


class OrderFile(Struct, frozen=True, omit_defaults=True):
    """A file or a post that was sent."""

    name: str
    digest: str
    is_post: bool = False
    is_added: bool = False
    """Whether it was sent as an addition, as battle orders are."""
    lines: tuple[PostLine, ...] = ()
    warnings: tuple[Problem, ...] = ()
    """What was pointed out when it was read."""


class ListChanges(Struct, frozen=True, omit_defaults=True):
    """What one edit did to the list. Orders that it changed or dropped are given as they were."""

    added: tuple[int, ...] = ()
    changed: tuple[ListedOrder, ...] = ()
    dropped: tuple[ListedOrder, ...] = ()
    is_reordered: bool = False


class Submission(Struct, frozen=True, omit_defaults=True):
    """A power's list of orders, and what came on its workbook's other sheets.

    With no `orders`, the list is still the standing orders. With no `spellbook` or `claims`, the last ones stand.
    """

    orders: tuple[ListedOrder, ...] | None = None
    files: tuple[OrderFile, ...] = ()
    """Those that no later one has replaced."""
    is_sent: bool = False
    spellbook: tuple[Spell, ...] | None = None
    proposals: tuple[Change, ...] = ()
    confirms: bool = False
    """Whether the player says that the Budget sheet's figures hold for the new year."""
    claims: tuple[dict[str, str], ...] | None = None
    changes: ListChanges = ListChanges()
    """What the last edit did."""
    previous: int = 0
    """Where the list is kept as it was before that edit, such as a ledger entry. 0 if there has been no edit."""
    digests: tuple[str, ...] = ()
    """Of every file that has been sent this month."""
    last_number: int = 0
    """The highest that any order has had, so that none is used twice."""
    cancelled: tuple[int, ...] = ()
    """The numbers of the orders that were taken off or changed by name, and not just left out of a file."""
    unconverted: dict[str, Any] | None = None
    """For `old_formats` alone. Any edit clears it."""

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        """A list of just those rows."""
        return cls(numbered(rows, Channel.FILE), is_sent=True)

    def listed(self, power: Power) -> tuple[ListedOrder, ...]:
        """The list, from the top down."""
        return numbered(power.standing, Channel.STANDING) if self.orders is None else self.orders

    def rows(self, power: Power) -> list[Row]:
        """The rows that will run."""
        return [order.row for order in self.listed(power)]

    @property
    def unread(self) -> list[ListedOrder]:
        """The lines of posts that were not understood, and that nobody has answered."""
        return [order for order in self.orders or () if order.row.is_unread]

    @property
    def posts(self) -> list[OrderFile]:
        """The files that are posts, the latest last."""
        return [file for file in self.files if file.is_post]

    @property
    def warnings(self) -> list[Problem]:
        """What was pointed out when its files were read, and still holds."""
        found = (warning for file in self.files for warning in file.warnings)
        return [warning for warning in found if warning.code != "empty-orders" or not self.orders]

    @property
    def version(self) -> str:
        """A digest that any edit changes, by which a page says which list it showed."""
        return fingerprint(self.orders, self.previous)

    def with_rows(self, rows: Iterable[Row]) -> Self:
        """The same other sheets with those orders, for a trial."""
        return replace(self, orders=numbered(rows, Channel.FILE))

    def with_cancelled(self, numbers: Iterable[int]) -> Self:
        """The same, noting that the orders with those numbers were taken off or changed by name."""
        return replace(self, cancelled=tuple(sorted({*self.cancelled, *numbers})))

    def with_warnings(self, warnings: Iterable[Problem]) -> Self:
        """A file that has just been read, with what is to be pointed out about it."""
        return replace(self, files=(replace(self.files[0], warnings=tuple(warnings)),))

    def with_spellbook(self, power: Power) -> Power:
        """The power, for reading these orders: it has the Spellbook that came with them."""
        if self.spellbook is None:
            return power
        return replace(power, spellbook={name_key(spell.name): spell for spell in self.spellbook})


def numbered(rows: Iterable[Row], channel: Channel) -> tuple[ListedOrder, ...]:
    """The rows as a list, numbered from 1."""
    return tuple(ListedOrder(number, row, channel) for number, row in enumerate(rows, 1))
