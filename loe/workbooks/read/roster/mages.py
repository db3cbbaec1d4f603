"""The Mages sheet, where one row may be a whole circle."""

from collections import Counter
from functools import partial
from typing import Literal

from msgspec.structs import replace

from loe.engine.model.holdings import ONE, Journey, Mage
from loe.engine.model.power import Power
from loe.engine.model.proposals import MAGE_FIELDS
from loe.engine.model.situation import Situation
from loe.modules.attached import Attachment, parse_memory, parse_module, parse_settings, show_pairs
from loe.modules.protocol import Memory
from loe.rules import limits
from loe.rules.amounts import ZERO
from loe.rules.calendar import first_week, show_week
from loe.rules.magic import show_magic
from loe.rules.numbers import parse_positive, parse_whole
from loe.rules.problems import Problem
from loe.rules.ranks import Rank, parse_rank
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells
from loe.rules.text import choice_parser, name_key, parse_name
from loe.workbooks.layout import MAGES
from loe.workbooks.read.roster.context import Roster, RowValues, apply_update, parse_figure, position_cells, row_values

_STATUSES: tuple[Literal["active", "captive", "dead"], ...] = ("active", "captive", "dead")
_parse_status = choice_parser("status", _STATUSES)
_parse_count = partial(parse_whole, least=1, most=limits.CIRCLE)
_AMENDED = {name: column for name, column in MAGE_FIELDS.items() if name != "module"}


def read_mages(roster: Roster) -> None:
    """Add the sheet's mages to the power. A row with a Count is a circle of that many."""
    circles: dict[str, str] = {}
    sizes: Counter[str] = Counter()
    total = 0
    for cells in roster.rows(MAGES, "a mage"):
        mage = _mage(roster, cells)
        count = cells.number("Count", _parse_count, 0)
        known = [] if count else [member.name for member in roster.before.members(mage.name)]
        size = count or len(known) or 1
        if total <= limits.MAGES < total + size:
            message = f"a power has at most {limits.MAGES:,} mages, counting each member of a circle; list fewer"
            cells.fault("Count" if count else "Name", message, "over-limit")
        total += size
        if total > limits.MAGES or not mage.name:
            continue
        if count and mage.circle and name_key(mage.circle) != name_key(mage.name):
            cells.fault("Circle", "a row with a Count is a circle of its own; clear the Circle or the Count")
        circle = mage.name if count else mage.circle
        names = _member_names(mage.name, count) if count else known or [mage.name]
        if len(names[-1]) > limits.NAME_LENGTH:
            cells.fault("Name", f"with a member's number, this name passes {limits.NAME_LENGTH} characters; shorten it")
        if circle and not count and name_key(circle) == name_key(mage.name):
            cells.fault("Circle", f"{circle} names both the mage and her circle; rename one of them")
        if circle and name_key(circle) not in circles:
            roster.claim_names(MAGES, cells, "Name" if count else "Circle", [circle])
        roster.claim_names(MAGES, cells, "Name", names)
        if circle:
            circle = circles.setdefault(name_key(circle), circle)
            sizes[circle] += len(names)
            if sizes[circle] - len(names) <= limits.CIRCLE < sizes[circle]:
                cells.fault("Circle", f"a circle has at most {limits.CIRCLE:,} members; split it", "over-limit")
        mages = _updated_mages(roster, cells, [replace(mage, name=name, circle=circle) for name in names])
        for each in mages if roster.is_faultless(MAGES, cells) else ():
            roster.power.put(each)
    point_out_smaller_circles(roster, roster.before)


def _mage(roster: Roster, cells: Cells) -> Mage:
    """Read a row's mage, without her module."""
    position = roster.position(cells)
    return Mage(
        cells.get("Name", parse_name, ""),
        cells.get("Rank", parse_rank, Rank.POSTULANT),
        roster.skill(cells),
        circle=cells.get("Circle", parse_name, ""),
        upkeep=cells.number("Upkeep", parse_figure, ZERO),
        free_aoe=cells.number("Free AoE", parse_whole, 0),
        speed=cells.number("Preparation speed", parse_positive, ONE),
        place="" if isinstance(position, Journey) else position,
        journey=position if isinstance(position, Journey) else None,
        status=cells.get("Status", _parse_status, _STATUSES[0]),
    )


def _member_names(circle: str, count: int) -> list[str]:
    return [f"{circle} {number}" for number in range(1, count + 1)]


def _updated_mages(roster: Roster, cells: Cells, stated: list[Mage]) -> list[Mage]:
    """Return one row's mages, each keeping what the row leaves blank."""
    recruit = _new_member(roster.before.members(stated[0].circle)) if cells.has("Count") else None
    before = [roster.before.mages.get(name_key(m.name)) or (recruit and replace(recruit, name=m.name)) for m in stated]
    if not all(before):
        roster.require_of_new(MAGES, cells, "a mage")
    amended = (apply_update(was, mage, cells, _AMENDED) for was, mage in zip(before, stated, strict=True))
    return [_with_module(cells, mage) for mage in amended]


def _new_member(circle: list[Mage]) -> Mage | None:
    """Return the mage that a higher Count adds to that circle, if its members are all alike."""
    fresh = [replace(mage, name="", memory={}, status="active", busy_until=0) for mage in circle if mage.circle]
    return fresh[0] if fresh and all(mage == fresh[0] for mage in fresh) else None


def _with_module(cells: Cells, mage: Mage) -> Mage:
    """Give the mage the row's module. Settings left blank stay as they are, unless it names another module."""
    held = mage.module
    typed = name_key(cells.row.cells.get("Module", ""))
    if typed == "none" or not (held or cells.has("Module")):
        for column in filter(cells.text, ("Module settings", "Module memory")):
            cells.fault(column, f"this mage has no Module; name one, or clear her {column}")
        return replace(mage, module=None)
    if not (module := cells.get("Module", parse_module, held.module if held and not typed else "")):
        return mage
    kept = held.settings if held and held.module == module and not cells.has("Module settings") else {}
    settings = cells.get("Module settings", partial(parse_settings, module), kept)
    memory = cells.get("Module memory", partial(parse_memory, module), Memory())
    return replace(mage, module=Attachment(module, settings), memory=memory)


def point_out_smaller_circles(roster: Roster, power: Power) -> None:
    """Warn of each circle whose Count was lowered, which does not say who is gone or how."""
    for key, row in roster.named[MAGES.name].items():
        stated = roster.power.members(key)
        if "Count" not in row.cells or not stated or key in roster.power.mages:
            continue
        living = [mage for mage in power.members(key) if mage.status != "dead"]
        if len(stated) < len(living):
            circle = living[0].circle
            event = f'"{power.name}" kill "{len(living) - len(stated)} {circle}"'
            message = f"{circle} still has {len(living)} members; to lower its Count, the moderator enters an event"
            warning = Problem("ledger-stands", message, "Count", remedy=WayOut.ENTER_EVENT, subject=event)
            roster.warnings.append(row.locate(warning))


def mage_lines(power: Power, situation: Situation) -> list[RowValues]:
    """Return the rows of the Mages sheet. A circle whose members are alike is one row."""
    groups: dict[str, list[Mage]] = {}
    for mage in power.mages.values():
        groups.setdefault(mage.circle or mage.name, []).append(mage)
    lines: list[RowValues] = []
    for mages in groups.values():
        first = mages[0]
        numbered = [mage.name for mage in mages] == _member_names(first.circle, len(mages))
        if numbered and all(replace(m, name=first.name, busy_until=first.busy_until) == first for m in mages):
            lines.append(_line({"Name": first.circle, "Count": len(mages)}, mages, situation))
        else:
            lines += (_line({"Name": mage.name, "Circle": mage.circle}, [mage], situation) for mage in mages)
    return lines


def _line(names: RowValues, alike: list[Mage], situation: Situation) -> RowValues:
    mage = alike[0]
    week = first_week(situation.turn)
    module = mage.module
    cells = {
        "Rank": mage.rank,
        "Magic": show_magic(mage.magic),
        "Upkeep": mage.upkeep or None,
        "Free AoE": mage.free_aoe or None,
        "Preparation speed": None if mage.speed == 1 else mage.speed,
        **position_cells(mage.journey or mage.place),
        "Module": module and module.module,
        "Module settings": module and show_pairs(module.settings),
        "Status": None if mage.status == "active" else mage.status,
        "Module memory": show_pairs(mage.memory),
        "Free": _when_free(alike, week) if mage.status == "active" else None,
        "Condition": module and module.describe_memory(mage.memory, week, mage.rank.value, situation.rules),
    }
    return row_values(names | cells)


def _when_free(mages: list[Mage], now: int) -> str:
    """Return `now`, `from Y1 M5`, or for a circle `2 now, 1 from Y1 M5`."""
    counts = Counter(sorted(max(now, mage.busy_until) for mage in mages))
    times = {"now" if week == now else f"from {show_week(week)}": count for week, count in counts.items()}
    return ", ".join(when if len(times) == 1 else f"{count} {when}" for when, count in times.items())
