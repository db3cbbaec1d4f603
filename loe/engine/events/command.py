"""An event as the moderator enters it, and its form as a row of text, which the ledger keeps."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import count
from typing import Any, Self

from msgspec import Struct

from loe.engine.model.codec import fingerprint
from loe.engine.model.event_records import event_id
from loe.engine.model.world import World
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, name_key, tidy

PRIVATE = "private"
"""In the Battle of a loss that belongs to none."""
BATTLEFIELD = "Battlefield"
"""The cell in which loe notes where a loss's battle was fought, if that was last month."""
_COLUMNS = ("Power", "Event", "Subject", "Detail", "To", "Reason", "When", "Battle")
"""Each is held by the command's field of the same name."""


class When(StrEnum):
    """Whether an event happens at once, or when the month is run."""

    NOW = "now"
    AFTER_ORDERS = "after orders"


def read_when(cells: Cells) -> When | None:
    """Return the row's When, or None if it is blank."""
    return cells.get("When", lambda text: choose("time", text, {when.value: when for when in When}), None)


class EventCommand(Struct, frozen=True, kw_only=True):
    """An event to enter. Its names are looked up only when it happens, as the month's orders may change them."""

    power: str
    event: str
    subject: str = ""
    detail: str = ""
    to: str = ""
    reason: str = ""
    when: When | None = None
    """None if the moderator did not say, which means now."""
    battle: str = ""
    """For a loss: its battle, one phase of it, or `PRIVATE`. Empty if the moderator did not say."""
    source: Row | None = None
    """The row that it was read from, at whose cells its faults are shown."""

    @classmethod
    def from_row(cls, row: Row) -> Self:
        """Read a row of the Events sheet or the ledger."""
        texts: dict[str, Any] = {column.lower(): row.cells.get(column, "") for column in _COLUMNS}
        texts["when"] = read_when(Cells(row))
        return cls(**texts, source=row)

    def to_row(self) -> Row:
        """Return the row that it was read from, or else a new one."""
        return self.source or Row.typed({column: getattr(self, column.lower()) or "" for column in _COLUMNS})

    @property
    def waits(self) -> bool:
        """Whether it happens when the month is run, after the orders."""
        return self.when is When.AFTER_ORDERS

    @property
    def _words(self) -> tuple[str, ...]:
        words = (self.power, self.event, self.subject, self.detail)
        return (*words, "to", self.to) if self.to else words

    def key(self, occurrence: int = 0) -> str:
        """Return a digest of its words. `occurrence` tells apart two events that read the same."""
        return fingerprint([name_key(word) for word in self._words], occurrence)

    def __str__(self) -> str:
        return tidy(" ".join(self._words))


def new_ids(world: World, commands: Iterable[EventCommand]) -> tuple[str, ...]:
    """Return an id for each event that happens now, made from its words and how many like it came before."""
    taken = {*world.voided_events, *(record.id for record in world.events)}
    ids = []
    for command in commands:
        candidates = (event_id(world.turn, fingerprint(When.NOW, command.key(n))) for n in count())
        ids.append(next(id for id in candidates if id not in taken))
        taken.add(ids[-1])
    return tuple(ids)
