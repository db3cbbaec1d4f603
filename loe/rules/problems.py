"""Faults as values, so that they can be collected and shown together."""

from collections.abc import Iterable

from msgspec import Struct


class Problem(Struct, frozen=True, omit_defaults=True):
    """A fault or a warning. The message gives the cause and a way out.

    A rule knows only the `column` that it objects to; the row that called it adds the file, sheet and cell.
    """

    code: str
    message: str
    column: str = ""
    file: str = ""
    sheet: str = ""
    cell: str = ""

    @property
    def where(self) -> str:
        """As in `Vael.xlsx Orders!B7`; empty if the problem is not from a file."""
        return f"{self.file} {'!'.join(filter(None, (self.sheet, self.cell)))}".strip()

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


def refuse_if(problems: Iterable[Problem]) -> None:
    if found := tuple(problems):
        raise Refused(*found)
