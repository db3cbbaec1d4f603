"""Random catalogues. The simulator keeps its own figures for each, and never reads them back from the campaign."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from loe.campaign import Upload
from loe.engine.model.world import World
from scripts.simulator.chance import Chance
from scripts.simulator.files import as_workbook
from scripts.simulator.powers import PLACES, RANKS, Cells

Figures: TypeAlias = Mapping[str, Fraction]
"""By resource."""

_NONE: Figures = MappingProxyType({})
_PRICED = ("spells", "enchantments", "summonings", "artificing", "units")


class Listing(NamedTuple):
    """One row of a catalogue."""

    price: Figures | None
    months: int = 0
    yearly_income: Figures = _NONE
    monthly_income: Figures = _NONE
    yearly_upkeep: Figures = _NONE
    monthly_upkeep: Figures = _NONE
    limit: int | None = None
    needs_item: str = ""
    needs_rank: str = ""

    speed: int = 1
    free_aoe: int = 0
    lasting: bool = False
    percentages: Figures = _NONE
    """Of the usual price, by what is priced."""
    rank: str = ""
    levels: Figures = _NONE
    recruit: str = ""
    """The new mage's rank."""

    @property
    def trains(self) -> bool:
        return bool(self.rank or self.levels)

    @property
    def is_held(self) -> bool:
        return not self.trains and not self.recruit


Listings: TypeAlias = Mapping[str, Listing]


def catalogue_of(world: World) -> Listings:
    """Each item's Note gives the edition, so this follows the campaign through new catalogues and undos."""
    first = next(iter(world.catalogue.values()), None)
    return edition(first.note) if first else {}


def catalogue_file(chance: Chance) -> Upload:
    note = f"edition {chance.randrange(1_000_000)}"
    rows = [_cells(name, listing) | {"Note": note} for name, listing in edition(note).items()]
    return as_workbook("catalogue", {"Catalogue": rows})


def starting_assets(chance: Chance, listings: Listings) -> list[Cells]:
    names = chance.some([name for name, listing in listings.items() if listing.is_held], 0.25)
    return [{"Name": name, "Count": "1", "Place": chance.choice(("", *PLACES))} for name in names]


@cache
def edition(note: str) -> Listings:
    """All editions list the same items, so that none drops what is held, and give the same training."""
    chance = Chance(note)

    def figures(*resources: str) -> Figures:
        return {resource: Fraction(chance.choice(("1", "2", "3", "5", "0.25", "1.5"))) for resource in resources}

    def for_sale(*resources: str) -> Listing:
        return Listing(figures(*resources), months=chance.choice((0, 0, 1, 1, 2, 3)))

    def percentages() -> Figures:
        return {kind: Fraction(chance.choice((50, 75, 90, 120))) for kind in chance.sample(_PRICED, 3)}

    return {
        "Well": for_sale("PP")._replace(monthly_income=figures("Ether"), yearly_upkeep=figures("PP")),
        "Mine": for_sale("PP", "Ether")._replace(
            yearly_income=figures("Geodes", "PP"), monthly_upkeep=figures("Ether"), limit=chance.randint(1, 4)
        ),
        "Province": Listing(None, yearly_income=figures("Research"), monthly_income=figures("PP", "Ether")),
        "Workshop": for_sale("PP", "Geodes")._replace(speed=chance.choice((2, 3, 4)), yearly_upkeep=figures("Ether")),
        "Chamber": for_sale("Ether")._replace(free_aoe=1, limit=3, needs_item=chance.choice(("", "Well"))),
        "Charter": for_sale("Research")._replace(percentages=percentages(), limit=2),
        "Pact": for_sale("Ether")._replace(percentages=percentages(), limit=1, needs_rank="Archmage"),
        "Tradition": for_sale("Geodes")._replace(lasting=True, limit=1),
        "Trial": for_sale("Research")._replace(rank="Archmage", needs_rank="Disciple"),
        "Lesson": for_sale("Ether")._replace(levels={"Mental": Fraction(1)}),
        "Pupil": for_sale("Ether", "PP")._replace(recruit=chance.choice(RANKS[1:4])),
    }


def _cells(name: str, listing: Listing) -> Cells:
    return {
        "Name": name,
        "Price": _amounts(listing.price or {}),
        "Months": str(listing.months or ""),
        "Yearly income": _amounts(listing.yearly_income),
        "Monthly income": _amounts(listing.monthly_income),
        "Yearly upkeep": _amounts(listing.yearly_upkeep),
        "Monthly upkeep": _amounts(listing.monthly_upkeep),
        "Effect": ", ".join(_effects(listing)),
        "Needs": listing.needs_item or listing.needs_rank,
        "Limit": str(listing.limit or ""),
    }


def _amounts(figures: Figures) -> str:
    return ", ".join(f"{float(figure):g} {resource}" for resource, figure in figures.items())


def _effects(listing: Listing) -> list[str]:
    applies = {
        f"preparation speed {listing.speed}": listing.speed > 1,
        f"free AoE {listing.free_aoe}": listing.free_aoe > 0,
        "enchantments last the year": listing.lasting,
        f"rank {listing.rank}": bool(listing.rank),
        f"new mage {listing.recruit}": bool(listing.recruit),
    }
    return [
        *(effect for effect, is_listed in applies.items() if is_listed),
        *(f"{kind} cost {percentage}%" for kind, percentage in listing.percentages.items()),
        *(f"{category} +{levels}" for category, levels in listing.levels.items()),
    ]
