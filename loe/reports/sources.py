"""Where an entry's income or upkeep comes from. It is read from the entry's words, which every release has kept."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from loe.engine.model.records import Entry
from loe.rules.quote import Account

ITEMISED = (Account.INCOME, Account.UPKEEP)


class SourceKind(StrEnum):
    """In the order in which a budget lists them."""

    BUDGET = "Budget sheet"
    ASSET = "asset"
    MAGES = "mages"
    UNIT = "unit"


class Source(NamedTuple):
    kind: SourceKind
    name: str = ""
    """The item's or the unit's."""

    @property
    def position(self) -> tuple[int, str]:
        return list(SourceKind).index(self.kind), self.name.casefold()

    def label(self, account: str) -> str:
        """Words to follow `Income` or `Upkeep`. They tell an asset from a unit of the same name."""
        is_income = account == Account.INCOME
        match self.kind:
            case SourceKind.BUDGET:
                return "from the Budget sheet" if is_income else "on the Budget sheet"
            case SourceKind.ASSET:
                return f"from {self.name}" if is_income else f"for {self.name}"
            case SourceKind.MAGES:
                return "of mages"
            case SourceKind.UNIT:
                return f"of {self.name} batches"


def source_of(entry: Entry) -> Source:
    """Of an entry that posts income or upkeep."""
    return _source(entry.cause.rpartition(", ")[2], entry.memo)


@lru_cache(maxsize=256)
def _source(sheet: str, memo: str) -> Source:
    match sheet:
        case "Assets sheet":
            return Source(SourceKind.ASSET, memo.partition(": ")[2])
        case "Mages sheet":
            return Source(SourceKind.MAGES)
        case "Units sheet":
            return Source(SourceKind.UNIT, memo.partition("upkeep of ")[2])
        case _:
            return Source(SourceKind.BUDGET)
