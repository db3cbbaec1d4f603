"""The moderator's catalogue: all that a power can hold or buy. loe has no figures of its own for any of it."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct, field

from loe.rules.amounts import Amounts, show_amounts
from loe.rules.assets import Asset, Benefit, Benefits
from loe.rules.effects import AnyEffect
from loe.rules.magic import Skill, show_magic
from loe.rules.problems import Unreadable
from loe.rules.ranks import Rank
from loe.rules.text import name_key, unknown

FLOWS = ("yearly_income", "monthly_income", "yearly_upkeep", "monthly_upkeep")
"""The fields of an item that say what each one held brings in or costs."""


class Needs(Struct, frozen=True, omit_defaults=True):
    """What an item requires. Levels and rank are asked of the mage whom it trains, and otherwise of the power."""

    magic: Skill = field(default_factory=dict)
    rank: Rank | None = None
    items: tuple[str, ...] = ()

    def __str__(self) -> str:
        rank = "" if self.rank is None else str(self.rank)
        return ", ".join(filter(None, (show_magic(self.magic), rank, *self.items)))


class Item(Struct, frozen=True, omit_defaults=True):
    """One row of the catalogue: its price, its income and upkeep, and its effects."""

    name: str
    price: Amounts | None = None
    """None if only the moderator grants it."""
    months: int = 0
    yearly_income: Amounts = field(default_factory=dict)
    monthly_income: Amounts = field(default_factory=dict)
    yearly_upkeep: Amounts = field(default_factory=dict)
    monthly_upkeep: Amounts = field(default_factory=dict)
    effects: tuple[AnyEffect, ...] = ()
    needs: Needs = field(default_factory=Needs)
    limit: int | None = None
    note: str = ""

    @property
    def can_be_held(self) -> bool:
        """Whether buying it leaves an asset. Training and recruiting do not."""
        return all(effect.needs_holding for effect in self.effects)

    @property
    def flows(self) -> dict[str, Amounts]:
        """Its income and upkeep, under names such as `monthly income`."""
        return {name.replace("_", " "): getattr(self, name) for name in FLOWS if getattr(self, name)}

    @property
    def gives(self) -> str:
        """All that one of it does, in words."""
        flows = (f"{name} {show_amounts(amounts)}" for name, amounts in self.flows.items())
        return "; ".join((*flows, *map(str, self.effects)))


Catalogue: TypeAlias = dict[str, Item]
"""By the `name_key` of each item's name."""


def find_item(catalogue: Catalogue, name: str) -> Item:
    """Look up an item by its name in any case, or raise `Unreadable` with the likeliest one."""
    if not catalogue:
        raise Unreadable("this campaign has no catalogue; the moderator can import one")
    if name_key(name) not in catalogue:
        raise Unreadable(unknown("item in the catalogue called", name, (item.name for item in catalogue.values())))
    return catalogue[name_key(name)]


def benefits_from(assets: Iterable[Asset], catalogue: Catalogue) -> Benefits:
    """Gather the effects of all these assets."""
    return Benefits(Benefit(effect, asset) for asset in assets for effect in catalogue[name_key(asset.name)].effects)
