"""Where an entry's income or upkeep comes from."""

from loe.engine.model.records import Entry, Source
from loe.rules.quote import Account

__all__ = ["ITEMISED", "Source", "source_of"]

ITEMISED = (Account.INCOME, Account.UPKEEP)


def source_of(entry: Entry) -> Source | None:
    return entry.source
