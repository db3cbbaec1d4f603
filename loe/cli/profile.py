"""A power's profile and its first year, for the terminal."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from loe.cli.output import numbers
from loe.reports.budget import Budget
from loe.reports.profile import MageProfile, PowerProfile, ResourceProfile, UnitProfile
from loe.rules.amounts import ZERO, show_amounts
from loe.rules.numbers import format_number
from loe.rules.quote import Account
from loe.rules.text import plural


def profile_lines(profile: PowerProfile) -> Iterator[str]:
    yield from _section("Budget", [line for each in profile.resources if (line := _resource(each))])
    yield from _section("Mages", [_mage(mage) for mage in profile.mages])
    yield from _section("Units", [line for unit in profile.units for line in _unit(unit)])
    yield from _section("Assets", list(map(str, profile.assets))) if profile.assets else ()
    places = [f"{place}: {', '.join(present)}" for place, present in profile.places.items()]
    yield from _section("Places", places) if places else ()
    totals = []
    if profile.army_price:
        totals.append(f"The army comes to {format_number(profile.army_price)} PP, with each design at its own level.")
    if profile.starting_army:
        totals.append(f"At the starting price its artificed units come to {show_amounts(profile.starting_army)}.")
    if profile.unit_upkeep:
        totals.append(f"The units' upkeep is {show_amounts(profile.unit_upkeep)}.")
    if profile.mage_upkeep:
        totals.append(f"The mages' upkeep is {format_number(profile.mage_upkeep)} Ether a year.")
    yield from _section("Totals", totals) if totals else ()
    yield from _section("How it was read", profile.notes) if profile.notes else ()


def year_lines(budget: Budget) -> Iterator[str]:
    lines = []
    for flow in budget.flows:
        income = sum(flow.accounts.get(Account.INCOME, ()), ZERO)
        spent = flow.opening + income - flow.closings[-1]
        short = ", and it runs short" if min(flow.closings) < 0 else ""
        sums = (
            f"{format_number(flow.opening)} + {format_number(income)} in - {format_number(spent)} out = "
            f"{format_number(flow.closings[-1])}"
        )
        lines.append(f"{flow.resource}: {sums}{short}")
    yield from _section("The first year, with no orders", lines)


def year_json(budget: Budget) -> dict[str, dict[str, Decimal]]:
    years = {}
    for flow in budget.flows:
        income = sum(flow.accounts.get(Account.INCOME, ()), ZERO)
        upkeep = ZERO - sum(flow.accounts.get(Account.UPKEEP, ()), ZERO)
        figures = {"opening": flow.opening, "income": income, "upkeep": upkeep, "closing": flow.closings[-1]}
        years[flow.resource] = numbers(figures)
    return years


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    yield f"  {title}"
    yield from (f"    {line}" for line in lines or ["none"])


def _resource(resource: ResourceProfile) -> str:
    flows = {
        "+{} a year": resource.yearly_income,
        "+{} a month": resource.monthly_income,
        "-{} a year": resource.yearly_upkeep,
        "-{} a month": resource.monthly_upkeep,
    }
    parts = [phrase.format(format_number(figure)) for phrase, figure in flows.items() if figure]
    return (
        ", ".join([f"{resource.name} {format_number(resource.balance)}", *parts]) if parts or resource.balance else ""
    )


def _mage(mage: MageProfile) -> str:
    rank = mage.rank if mage.count == 1 else plural(mage.count, mage.rank)
    each = " each" if mage.count > 1 else ""
    upkeep = f"; {format_number(mage.upkeep)} Ether a year{each}" if mage.upkeep else ""
    return f"{mage.name}: {rank} with {mage.magic}{upkeep}"


def _unit(unit: UnitProfile) -> Iterator[str]:
    size = f" of {unit.batch_size}" if unit.batch_size else ""
    design = f"{unit.kind}, base {format_number(unit.base_cost)}, level {format_number(unit.level)}"
    added = unit.named_capabilities or (f"{unit.capabilities} added" if unit.capabilities else "")
    yield (
        f"{unit.name}: {plural(format_number(unit.batches), 'batch')}{size}; {', '.join(filter(None, (design, added)))}"
    )
    facts = [f"{format_number(unit.batch_price)} PP a batch, {format_number(unit.total_price)} in all"]
    if unit.months and unit.geodes:
        hastened = f"{unit.months_with_geodes} with {plural(format_number(unit.geodes), 'Geode')}"
        facts.append(f"{plural(unit.months, 'month')} to build, or {hastened}")
    if unit.batch_upkeep:
        facts.append(f"upkeep {show_amounts(unit.batch_upkeep)} a batch")
    yield f"  {'; '.join(facts)}"
