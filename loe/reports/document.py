"""A report that is read from top to bottom: a title, and sections of labelled sentences and small tables."""

from decimal import Decimal
from enum import Enum
from typing import TypeAlias

from msgspec import Struct


class Tone(Enum):
    """How much attention a sentence asks for. Whatever presents it chooses the colours."""

    PLAIN = "plain"
    QUIET = "quiet"
    CAUTION = "caution"
    ALARM = "alarm"


class Paragraph(Struct, frozen=True):
    label: str
    text: str
    tone: Tone = Tone.PLAIN


class Reference(Struct, frozen=True):
    """A sentence that sends the reader to another report or form, named as its sheet is."""

    sheet: str
    text: str


class ReportTable(Struct, frozen=True):
    """`figures` are the positions of the columns that hold numbers."""

    header: tuple[str, ...]
    rows: list[tuple[str | Decimal, ...]]
    figures: range


Block: TypeAlias = Paragraph | Reference | ReportTable


class Section(Struct, frozen=True):
    heading: str
    blocks: list[Block]


class Document(Struct, frozen=True):
    title: str
    subtitle: str
    sections: list[Section]
