"""The description of a sheet, which drives the reader, the writer and the manual alike."""

from msgspec import Struct


class Column(Struct, frozen=True):
    """A column, or a label on a labelled sheet.

    A `shown` column is written for information or as a formula. Its header is recognised and its cells are never read.
    `aliases` are other spellings of the header. One that two columns share makes loe ask which is meant.
    """

    name: str
    help: str
    required: bool = False
    width: int = 14
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    shown: bool = False


class Sheet(Struct, frozen=True):
    """A table under a header row or, if `labelled`, labels in one column with their values in the next."""

    name: str
    help: str
    columns: tuple[Column, ...]
    labelled: bool = False

    @property
    def required(self) -> list[str]:
        """The names of the columns that every row must fill."""
        return [column.name for column in self.columns if column.required]
