"""A power as it was read from its file, with what its designs cost: for an import, and for a player's check."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from msgspec import Struct, field

from loe.engine.model.holdings import Mage, Resource, Unit
from loe.engine.model.places import garrisons, known_places
from loe.engine.model.power import Power
from loe.reports.budget import Budget
from loe.rules.amounts import GEODES, PP, ZERO, Amounts, total
from loe.rules.artificing import highest_level, quote_artifice, quote_starting_army
from loe.rules.assets import Asset, by_place
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem
from loe.rules.text import name_key, plural
from loe.rules.units import Kind, show_capabilities, upkeep_per_batch

_SKIPPED = ("unread", "skipped-row", "unknown-column", "unknown-sheet")


class ResourceProfile(Struct, frozen=True):
    name: str
    balance: Decimal
    yearly_income: Decimal
    monthly_income: Decimal
    yearly_upkeep: Decimal
    monthly_upkeep: Decimal


class MageProfile(Struct, frozen=True):
    """A mage, or `count` members of a circle who are alike. `upkeep` is Ether a year for each."""

    name: str
    count: int
    rank: str
    magic: str
    upkeep: Decimal


class UnitProfile(Struct, frozen=True):
    """Prices are in PP, at the design's own level. Only an artificed design has months and geodes."""

    name: str
    kind: Kind
    base_cost: Fraction
    level: Fraction
    capabilities: int
    named_capabilities: str
    batches: Fraction
    batch_size: int | None
    batch_price: Decimal
    total_price: Decimal
    batch_upkeep: Amounts
    months: int | None = None
    months_with_geodes: int | None = None
    geodes: Decimal | None = None
    """For one batch."""


class PowerProfile(Struct, frozen=True):
    """`starting_army` is the artificed units alone, at the power's highest level, as they are bought at the start."""

    name: str
    resources: list[ResourceProfile]
    mages: list[MageProfile]
    units: list[UnitProfile]
    army_price: Decimal
    starting_army: Amounts
    unit_upkeep: Amounts
    mage_upkeep: Decimal
    notes: list[str]
    skipped: list[Problem]
    assets: tuple[Asset, ...] = ()
    places: dict[str, list[str]] = field(default_factory=dict)
    """Who is at each named place."""


class PowerCheck(Struct, frozen=True):
    """A power as an import would read it, and its budget to M12 if it gave no orders."""

    profile: PowerProfile
    first_year: Budget
    warnings: list[Problem]


def profile_of(power: Power, notes: Iterable[str] = (), warnings: Iterable[Problem] = ()) -> PowerProfile:
    units = [_unit(unit) for unit in power.units.values()]
    upkeep = (
        (resource, round_up(figure * unit.owned))
        for unit in power.units.values()
        for resource, figure in upkeep_per_batch(unit.design).items()
    )
    return PowerProfile(
        name=power.name,
        resources=[_resource(power, resource) for resource in power.resources.values()],
        mages=_mages(power.mages.values()),
        units=units,
        army_price=sum((unit.total_price for unit in units), ZERO),
        starting_army=_starting_army(power),
        unit_upkeep=total(upkeep),
        mage_upkeep=sum((mage.upkeep for mage in power.mages.values() if mage.status != "dead"), ZERO),
        notes=list(notes),
        skipped=[warning for warning in warnings if warning.code in _SKIPPED],
        assets=tuple(by_place(power.assets)),
        places=_places(power),
    )


def describe_unit(unit: Unit) -> str:
    """As in `3 batches of 100, +2 Armour (ML4)`."""
    size = f" of {unit.design.batch_size}" if unit.design.batch_size else ""
    batches = f"{plural(format_number(unit.owned), 'batch')}{size}"
    return f"{batches}, {show_capabilities(unit.design.named)}" if unit.design.named else batches


def _resource(power: Power, resource: Resource) -> ResourceProfile:
    return ResourceProfile(
        name=resource.name,
        balance=power.balance(resource.name),
        yearly_income=resource.yearly_income,
        monthly_income=resource.monthly_income,
        yearly_upkeep=resource.yearly_upkeep,
        monthly_upkeep=resource.monthly_upkeep,
    )


def _mages(mages: Iterable[Mage]) -> list[MageProfile]:
    alike: dict[tuple[str, str, str, Decimal], int] = {}
    for mage in mages:
        key = (mage.circle or mage.name, str(mage.rank), show_magic(mage.magic), mage.upkeep)
        alike[key] = alike.get(key, 0) + 1
    return [MageProfile(name, count, rank, magic, upkeep) for (name, rank, magic, upkeep), count in alike.items()]


def _places(power: Power) -> dict[str, list[str]]:
    present = defaultdict(list)
    mages = Counter((name_key(mage.place), mage.circle or mage.name) for mage in power.mages.values())
    for (place, name), count in mages.items():
        present[place].append(name if count == 1 else f"{count} {name}")
    for unit in power.units.values():
        for place, shares in garrisons(unit).items():
            present[name_key(place)].append(f"{plural(format_number(sum(shares.values())), 'batch')} of {unit.name}")
    spellings = known_places(power)
    return {spellings[place]: names for place, names in present.items() if place}


def _unit(unit: Unit) -> UnitProfile:
    design = unit.design
    plain = quote_artifice(design)
    hastened = quote_artifice(design, geodes=True)
    is_artificed = design.kind is Kind.ARTIFICED
    return UnitProfile(
        name=unit.name,
        kind=design.kind,
        base_cost=design.base_cost,
        level=design.advancement,
        capabilities=design.capabilities,
        named_capabilities=show_capabilities(design.named),
        batches=unit.owned,
        batch_size=design.batch_size or None,
        batch_price=plain.cost.get(PP, ZERO),
        total_price=quote_artifice(design, unit.owned).cost.get(PP, ZERO),
        batch_upkeep={resource: round_up(figure) for resource, figure in upkeep_per_batch(design).items()},
        months=plain.weeks // WEEKS_PER_MONTH if is_artificed else None,
        months_with_geodes=hastened.weeks // WEEKS_PER_MONTH if is_artificed else None,
        geodes=hastened.cost.get(GEODES, ZERO) if is_artificed else None,
    )


def _starting_army(power: Power) -> Amounts:
    units = (unit for unit in power.units.values() if unit.design.kind is Kind.ARTIFICED)
    quotes = (quote_starting_army(unit.design, unit.owned, highest_level(power.skill)) for unit in units)
    return total(term for quote in quotes for term in quote.cost.items())
