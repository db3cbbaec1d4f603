"""An event as the moderator enters it, and the row of text as which the ledger keeps it."""

from enum import StrEnum
from typing import Self

from msgspec import Struct

from loe.engine.model.codec import fingerprint
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, fold, tidy


class When(StrEnum):
    NOW = "now"
    AFTER_ORDERS = "after orders"


def read_when(cells: Cells) -> When | None:
    return cells.get("When", lambda text: choose("time", text, {when.value: when for when in When}), None)


class EventCommand(Struct, frozen=True, kw_only=True):
    """The names in it are looked up only when it happens, since the month's orders may change what they refer to."""

    power: str
    event: str
    subject: str = ""
    detail: str = ""
    reason: str = ""
    when: When | None = None
    """None if the moderator did not say, which means now."""
    source: Row | None = None
    """The row that it was read from, at whose cells its faults are shown."""

    @classmethod
    def from_row(cls, row: Row) -> Self:
        return cls(
            power=row.cells.get("Power", ""),
            event=row.cells.get("Event", ""),
            subject=row.cells.get("Subject", ""),
            detail=row.cells.get("Detail", ""),
            reason=row.cells.get("Reason", ""),
            when=read_when(Cells(row)),
            source=row,
        )

    def to_row(self) -> Row:
        if self.source:
            return self.source
        cells = {
            "Power": self.power,
            "Event": self.event,
            "Subject": self.subject,
            "Detail": self.detail,
            "Reason": self.reason,
            "When": self.when or "",
        }
        return Row({column: tidy(text) for column, text in cells.items() if tidy(text)})

    @property
    def waits(self) -> bool:
        """Whether it happens when the month is run, after the orders."""
        return self.when is When.AFTER_ORDERS

    @property
    def _words(self) -> tuple[str, ...]:
        return (self.power, self.event, self.subject, self.detail)

    def key(self, occurrence: int = 0) -> str:
        """The same for two events that read the same, unless they are told apart by their `occurrence`."""
        return fingerprint([fold(word) for word in self._words], occurrence)

    def __str__(self) -> str:
        return tidy(" ".join(self._words))
