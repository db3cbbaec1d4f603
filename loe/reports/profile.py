"""A power as it was read from its file, with what its designs cost: for an import, and for a player's check."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import astuple

from loe.engine.model.batches import count_batches
from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.places import known_places
from loe.engine.model.power import Power
from loe.reports.budget import Budget
from loe.reports.document import Document, Paragraph, Section, list_section
from loe.reports.markup import Tone
from loe.reports.table import ReportTable, figure_columns
from loe.rules.amounts import GEODES, PP, ZERO, Account, Amounts, show_amounts, total
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.catalogue import by_place
from loe.rules.magic import highest_level, show_magic
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem
from loe.rules.text import joined, name_key, plural
from loe.rules.units import Kind

_FLOWS = attrgetter("yearly_income", "monthly_income", "yearly_upkeep", "monthly_upkeep")
_SKIPPED = ("unread", "skipped-row", "unknown-column", "unknown-sheet")


class ResourceProfile(Struct, frozen=True):
    """A resource's balance, income and upkeep."""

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
    status: str


class UnitProfile:
    """A unit's design and its prices, which are in PP at the design's own level.

    Only an artificed design has months, and the geodes for one batch.
    """

    def __init__(self, unit: Unit) -> None:
        design = unit.design
        plain = design.quote_artifice()
        hastened = design.quote_artifice(geodes=True)
        is_artificed = design.kind is Kind.ARTIFICED
        self.name = unit.name
        self.kind = design.kind
        self.base_cost = design.base_cost
        self.level = design.advancement
        self.capabilities = design.capabilities
        self.named_capabilities = design.capability_names
        self.batches = unit.owned
        self.batch_size = design.batch_size or None
        self.batch_price = plain.cost.get(PP, ZERO)
        self.total_price = design.quote_artifice(unit.owned).cost.get(PP, ZERO)
        self.batch_upkeep = {resource: round_up(figure) for resource, figure in design.upkeep_per_batch.items()}
        self.months = plain.weeks // WEEKS_PER_MONTH if is_artificed else None
        self.months_with_geodes = hastened.weeks // WEEKS_PER_MONTH if is_artificed else None
        self.geodes = hastened.cost.get(GEODES, ZERO) if is_artificed else None


class PowerProfile:
    """All that a power starts with, summed up and priced. The `notes` and `warnings` come from reading its file."""

    def __init__(self, power: Power, notes: Iterable[str] = (), warnings: Iterable[Problem] = ()) -> None:
        self.name = power.name
        self.resources = [
            ResourceProfile(each.name, power.balance(each.name), *_FLOWS(each)) for each in power.resources.values()
        ]
        self.mages = _mages(power.mages.values())
        self.units = [UnitProfile(unit) for unit in power.units.values()]
        self.army_price = sum((unit.total_price for unit in self.units), ZERO)
        self.starting_army = _starting_army(power)
        """The price of the artificed units alone, at the power's highest level."""
        self.unit_upkeep = total(
            (resource, round_up(figure * unit.owned))
            for unit in power.units.values()
            for resource, figure in unit.design.upkeep_per_batch.items()
        )
        self.mage_upkeep = sum((mage.upkeep for mage in power.mages.values() if mage.status != "dead"), ZERO)
        self.notes = list(notes)
        self.skipped = [warning for warning in warnings if warning.code in _SKIPPED]
        self.assets = tuple(by_place(power.assets))
        self.places = _places(power)
        """Who is at each named place."""

    def document(self) -> Document:
        """A power's budget, mages, units and the rest, as they were read."""
        columns = figure_columns("Balance", "Yearly income", "Monthly income", "Yearly upkeep", "Monthly upkeep")
        rows = [astuple(resource) for resource in self.resources if any(astuple(resource)[1:])]
        none = [Paragraph("", "None.", Tone.QUIET)]
        sections = [
            Section("Budget", [ReportTable.of(["Resource", *columns], rows)] if rows else none),
            *list_section("Mages", [_mage_item(mage) for mage in self.mages] or none),
            *list_section("Units", [_unit_item(unit) for unit in self.units] or none),
            *list_section("Assets", map(str, self.assets)),
            *list_section("Places", (Paragraph(place, ", ".join(present)) for place, present in self.places.items())),
            *list_section("Totals", self._totals()),
            *list_section("How it was read", self.notes),
        ]
        return Document(self.name, sections)

    def _totals(self) -> Iterator[str]:
        if self.army_price:
            yield f"The army comes to {format_number(self.army_price)} PP, with each design at its own level."
        if self.starting_army:
            yield f"At the starting price its artificed units come to {show_amounts(self.starting_army)}."
        if self.unit_upkeep:
            yield f"The units' upkeep is {show_amounts(self.unit_upkeep)}."
        if self.mage_upkeep:
            yield f"The mages' upkeep is {format_number(self.mage_upkeep)} Ether a year."


class PowerCheck(Struct, frozen=True):
    """A power as an import would read it, and its budget to M12 if it gave no orders."""

    profile: PowerProfile
    first_year: Budget
    warnings: list[Problem]

    def document(self) -> Document:
        """A new power's profile, and then its first year."""
        rows: list[list[str | Decimal]] = []
        for flow in self.first_year.flows:
            income = sum(flow.accounts.get(Account.INCOME, ()), ZERO)
            closing = flow.closings[-1]
            spent = flow.opening + income - closing
            rows.append([flow.resource, flow.opening, income, spent, closing, min(flow.opening, *flow.closings)])
        year = ReportTable.of(["Resource", *figure_columns("Opening", "In", "Out", "Closing", "Lowest")], rows)
        profile = self.profile.document()
        return Document(profile.title, [*profile.blocks, Section("The first year, with no orders", [year])])


def _mages(mages: Iterable[Mage]) -> list[MageProfile]:
    alike = Counter(
        (mage.circle or mage.name, (str(mage.rank), show_magic(mage.magic), mage.upkeep, mage.status)) for mage in mages
    )
    return [MageProfile(name, count, *facts) for (name, facts), count in alike.items()]


def _places(power: Power) -> dict[str, list[str]]:
    present = defaultdict(list)
    mages = Counter((name_key(mage.place), mage.circle or mage.name) for mage in power.mages.values())
    for (place, name), count in mages.items():
        present[place].append(name if count == 1 else f"{count} {name}")
    for unit in power.units.values():
        for place, shares in unit.garrisons().items():
            present[name_key(place)].append(f"{count_batches(sum(shares.values()))} of {unit.name}")
    spellings = known_places(power)
    return {spellings[place]: names for place, names in present.items() if place}


def _starting_army(power: Power) -> Amounts:
    units = (unit for unit in power.units.values() if unit.design.kind is Kind.ARTIFICED)
    quotes = (unit.design.quote_starting_army(unit.owned, highest_level(power.skill)) for unit in units)
    return total(term for quote in quotes for term in quote.cost.items())


def _mage_item(mage: MageProfile) -> Paragraph:
    rank = mage.rank if mage.count == 1 else plural(mage.count, mage.rank)
    each = " each" if mage.count > 1 else ""
    upkeep = f"; {format_number(mage.upkeep)} Ether a year{each}" if mage.upkeep else ""
    status = "" if mage.status == "active" else f"; {mage.status}"
    return Paragraph(mage.name, f"{rank} with {mage.magic}{upkeep}{status}")


def _unit_item(unit: UnitProfile) -> Paragraph:
    design = f"{unit.kind}, base {format_number(unit.base_cost)}, level {format_number(unit.level)}"
    added = unit.named_capabilities or (f"{unit.capabilities} added" if unit.capabilities else "")
    facts = [f"{format_number(unit.batch_price)} PP a batch, {format_number(unit.total_price)} in all"]
    if unit.months and unit.geodes:
        hastened = f"{unit.months_with_geodes} with {plural(format_number(unit.geodes), 'Geode')}"
        facts.append(f"{plural(unit.months, 'month')} to build, or {hastened}")
    if unit.batch_upkeep:
        facts.append(f"upkeep {show_amounts(unit.batch_upkeep)} a batch")
    text = f"{count_batches(unit.batches, unit.batch_size)}; {joined(design, added, separator=', ')}"
    return Paragraph(unit.name, text, details=["; ".join(facts)])
