"""The differences between a power and a workbook's account of it.

A change never touches a balance or a count of batches, never moves part of a unit, and never removes what the file
leaves out: those are events.
"""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import Mage, Resource, Unit
from loe.engine.model.places import send_batches
from loe.engine.model.power import Change, Power
from loe.modules.attached import Attachment, show_pairs
from loe.rules.calendar import year_of
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.text import name_key

S = TypeVar("S", bound=Struct)

RESOURCE_FIELDS = {
    "yearly_income": "Yearly income",
    "monthly_income": "Monthly income",
    "yearly_upkeep": "Yearly upkeep",
    "monthly_upkeep": "Monthly upkeep",
    "expires": "Expires",
}
MAGE_FIELDS = {
    "rank": "Rank",
    "magic": "Magic",
    "upkeep": "Upkeep",
    "free_aoe": "Free AoE",
    "speed": "Preparation speed",
    "place": "Place",
    "module": "Module",
}
DESIGN_FIELDS = {
    "kind": "Kind",
    "base_cost": "Base cost",
    "advancement": "Advancement",
    "capabilities": "Capabilities",
    "type": "Type",
    "schools": "Schools",
    "living": "Living",
    "ranged": "Ranged",
    "wu": "WU",
    "iuu": "IUU",
    "eu": "EU",
    "draft": "Draft",
    "named": "Capabilities",
    "batch_size": "Batch size",
}


def differences(power: Power, stated: Power, columns: Mapping[str, Collection[str]]) -> list[Change]:
    """The changes that would make `power` match `stated`, going by the columns that the file's sheets have."""
    changes = []
    if stated.magic and stated.magic != power.magic:
        changes.append(
            Change(f"Power: Magic {_format_field(power.magic)} → {_format_field(stated.magic)}", magic=stated.magic)
        )
    for key, resource in stated.resources.items():
        fields, text = _compare(power.resources.get(key), resource, RESOURCE_FIELDS, columns.get("Budget", ()))
        if text:
            changes.append(Change(f"Budget, {resource.name}: {text}", fields, resources=(resource,)))
    changes += _mage_changes(power, stated, columns.get("Mages", ()))
    for key, unit in stated.units.items():
        old = power.units.get(key)
        present = columns.get("Units", ())
        fields, text = _compare(old.design if old else None, unit.design, DESIGN_FIELDS, present)
        is_in_one_place = not old or (old.is_all_at_home and unit.is_all_at_home)
        placing = {"place": "Place"} if is_in_one_place else {}
        moved, place = _compare(old or replace(unit, place=""), unit, placing, present)
        if text := "; ".join(filter(None, (text, place))):
            changes.append(Change(f"Units, {unit.name}: {text}", fields + moved, units=(replace(unit, batches={}),)))
    return changes


def _mage_changes(power: Power, stated: Power, columns: Collection[str]) -> Iterator[Change]:
    """The same edit to several members of a circle is one change."""
    alike: dict[tuple[str, tuple[str, ...], str], list[Mage]] = {}
    for key, mage in stated.mages.items():
        old = power.mages.get(key)
        is_travelling = old is not None and (old.journey or mage.journey)
        fields, text = _compare(old, mage, MAGE_FIELDS, set(columns) - {"Place"} if is_travelling else columns)
        if text:
            alike.setdefault((mage.circle or mage.name, fields, text), []).append(replace(mage, busy_until=0))
    for (_, fields, text), mages in alike.items():
        who = mages[0].name if len(mages) == 1 else f"{mages[0].name} to {mages[-1].name}"
        yield Change(f"Mages, {who}: {text}", fields, mages=tuple(mages))


def _compare(old: S | None, new: S, known: Mapping[str, str], columns: Collection[str]) -> tuple[tuple[str, ...], str]:
    fields = tuple(name for name, column in known.items() if column in columns)
    if old is None:
        facts = [
            f"{known[name]} {_format_field(getattr(new, name))}"
            for name in fields
            if getattr(new, name) or name == "rank"
        ]
        return fields, f"new ({', '.join(facts)})" if facts else "new"
    fields = tuple(name for name in fields if _differs(getattr(old, name), getattr(new, name)))
    return fields, "; ".join(
        f"{known[f]} {_format_field(getattr(old, f))} → {_format_field(getattr(new, f))}" for f in fields
    )


def _differs(old: object, new: object) -> bool:
    return name_key(old) != name_key(new) if isinstance(old, str) and isinstance(new, str) else old != new


def _format_field(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case Decimal() | Fraction():
            return format_number(value)
        case Attachment(module=module, settings=settings):
            return f"{module} {show_pairs(settings)}".strip()
        case dict() if value:
            return show_magic(value)
        case tuple() if value:
            return ", ".join(map(str, value))
    return str(value) if value or isinstance(value, int) else "blank"


def apply_change(power: Power, turn: int, change: Change) -> None:
    """Makes an approved edit to the power's sheets."""

    def merged(old: S | None, new: S) -> S:
        taken = {name: getattr(new, name) for name in change.fields if name in new.__struct_fields__}
        return new if old is None else replace(old, **taken)

    power.magic = change.magic or power.magic
    new: Resource | Mage | Unit
    for new in change.resources:
        power.put(replace(merged(power.resources.get(name_key(new.name)), new), came_as_gift=False))
        confirm_figures(power, turn)
    for new in change.mages:
        mage = merged(before := power.mages.get(name_key(new.name)), new)
        same_system = before is None or (before.module and before.module.module) == (mage.module and mage.module.module)
        if mage.place:
            mage = replace(mage, journey=None)
        power.put(mage if same_system else replace(mage, memory={}))
    for new in change.units:
        unit = power.units.get(name_key(new.name))
        unit = replace(merged(unit, new), design=merged(unit.design if unit else None, new.design))
        power.put(unit)
        if "place" in change.fields and unit.is_all_at_home:
            send_batches(power, unit, unit.batches, unit.place)


def confirm_figures(power: Power, turn: int) -> None:
    """Notes that the year's income and upkeep are confirmed. Figures given in M12 are next year's."""
    power.confirmed = max(power.confirmed, year_of(turn + 1))
