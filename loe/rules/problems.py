"""Faults as values, so that they can be collected and shown together."""

from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from loe.rules.remedies import Remedy, as_command, on_a_page

P = ParamSpec("P")
T = TypeVar("T")


class Problem(Struct, frozen=True, omit_defaults=True):
    """A fault or a warning. It has a cause and, if the way out depends on where it is shown, a remedy.

    The cause is shown everywhere, so it never names a command or a flag. `subject` is what the remedy is applied to.
    A rule knows only the `column` that it objects to; the row that called it adds the file, sheet and cell.
    """

    code: str
    cause: str = field(name="message")
    column: str = ""
    file: str = ""
    sheet: str = ""
    cell: str = ""
    remedy: Remedy | None = None
    subject: str = ""

    @property
    def message(self) -> str:
        """The cause and the remedy, as the command line words them. A page words the remedy in its own way."""
        return f"{self.cause}; {as_command(self.remedy, self.subject)}" if self.remedy else self.cause

    @property
    def where(self) -> str:
        """As in `Vael.xlsx Orders!B7`; empty if the problem is not from a file."""
        return f"{self.file} {'!'.join(filter(None, (self.sheet, self.cell)))}".strip()

    def with_cause(self, cause: str, code: str = "") -> "Problem":
        """The problem at the same place and with the same remedy, in other words and perhaps under another code."""
        return replace(self, cause=cause, code=code or self.code)

    def with_remedy(self, remedy: Remedy | None, subject: str = "") -> "Problem":
        """The same problem, with that way out."""
        return replace(self, remedy=remedy, subject=subject)

    def for_page(self, *, takes_mapping: bool = False) -> "Problem":
        """The same problem with its remedy worded for a page, which offers a mapping only if it has a field for one."""
        advice = on_a_page(self.remedy, takes_mapping=takes_mapping) if self.remedy else ""
        cause = f"{self.cause}; {advice}" if advice else self.cause
        return replace(self, cause=cause, remedy=None)

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class Refused(Exception):
    """Nothing was changed, for all of these reasons."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Unreadable(ValueError):
    """A piece of text does not say what it has to. Every parser raises this and nothing else."""


def parsed(parse: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
    """Return what the parser makes of its arguments, or None if they are unreadable."""
    try:
        return parse(*args, **kwargs)
    except Unreadable:
        return None


def refuse_if(problems: Iterable[Problem]) -> None:
    """Raise `Refused` with these problems, if there are any."""
    if found := tuple(problems):
        raise Refused(*found)


def faults(problems: Iterable[Problem]) -> str:
    """List problems one to a line, each after its cell."""
    return "\n".join(f"{each.cell}: {each.message}" if each.cell else each.message for each in problems)
