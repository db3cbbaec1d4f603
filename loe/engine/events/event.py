"""The definition of one kind of event."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from loe.engine.events.context import EventContext


@dataclass(frozen=True, kw_only=True)
class Event:
    """The command line, the workbook, the pages and the reference all take what they know of an event from here."""

    name: str
    handler: Callable[[EventContext], str]
    """Changes the power, and returns what it is told, as a sentence without its full stop."""
    help: str
    subject: str = ""
    """What the Subject holds: empty if it takes none, and in (parentheses) if it may be left blank."""
    names_mages: Literal["always", "sometimes", "never"] = "never"
    """Whether the Subject is a mage or a circle, for whom part of a name will then do."""
    detail: str = ""
    """Likewise for the Detail."""
    to: str = ""
    """Likewise for To, which names a second power."""
    is_loss: bool = False
    """Whether it takes something away, so that it matters whether it comes before or after the month's orders.

    It can also take what has been set aside for a gift or a trade.
    """
    needs_past_rolls: bool = False
    """Whether its handler looks at last month's rolls, which are then stored with it."""
    is_private_word: bool = False
    """Whether all that it does is to tell the power something, which needs no reason."""

    @property
    def cells(self) -> dict[str, str]:
        """What each of its own columns holds."""
        return {"Subject": self.subject, "Detail": self.detail, "To": self.to}

    @property
    def usage(self) -> str:
        """As in `promote <a mage or circle> <the rank>`."""
        arguments = [f"<{held}>" for held in (self.subject, self.detail) if held]
        if self.to:
            arguments.append(f"--to <{self.to}>")
        return " ".join([self.name, *arguments])
