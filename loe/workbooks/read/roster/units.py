"""The Units and Builds sheets: a power's designs, with a row for the batches at each place, and those being built."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Literal

from msgspec.structs import replace

from loe.engine.model.batches import check_fineness, parse_batches, show_batches, with_batches
from loe.engine.model.holdings import ONE, Batch, Build, Journey, Unit
from loe.engine.model.places import same_place
from loe.engine.model.power import Power
from loe.engine.model.proposals import DESIGN_FIELDS
from loe.rules import limits
from loe.rules.amounts import PP, ZERO, show_amounts
from loe.rules.calendar import coming_turn, show_turn
from loe.rules.house import HouseRules
from loe.rules.magic import Categories, parse_category
from loe.rules.numbers import Mark, format_number, parse_non_negative, parse_positive, parse_whole, round_up
from loe.rules.problems import Unreadable, parsed
from loe.rules.rows import Cells
from loe.rules.text import choice_parser, name_key, nearest, parse_name, parse_yes_no, plural, unknown
from loe.rules.units import Capability, Design, Kind, parse_advancement, parse_capabilities
from loe.workbooks.layout import BUILDS, UNITS
from loe.workbooks.read.roster.context import Roster, RowValues, apply_update, parse_figure, position_cells, row_values

MOST_BATCHES = 10 * limits.BATCHES
"""Of all units together."""
_PP = re.compile(r" ?pp(?: each|(?: per | a | ?/ ?)batch)?$", re.IGNORECASE)
_NONE = Fraction(0)
_TYPES: tuple[Literal["", "infantry", "vehicle"], ...] = ("", "infantry", "vehicle")
_WEAPONS: tuple[Literal["", "IUU", "EU"], ...] = ("", "IUU", "EU")
KIND_WORDS = {
    **{str(kind): kind for kind in Kind},
    **dict.fromkeys(("tech", "technology"), Kind.TECHNOLOGICAL),
    **dict.fromkeys(("technomagic", "techno-magic", "techno-magical", "magitech"), Kind.TECHNOMAGICAL),
    **dict.fromkeys(("artifice", "artificing"), Kind.ARTIFICED),
    **dict.fromkeys(("summon", "summons", "summoning"), Kind.SUMMONED),
}
TYPE_WORDS = _TYPES[1:]
_parse_kind = choice_parser("kind", Kind, **KIND_WORDS)
_parse_type = choice_parser("type", TYPE_WORDS)
_parse_ranged = choice_parser("ranged upkeep", _WEAPONS[1:], no=_WEAPONS[0], none=_WEAPONS[0])


def read_units(roster: Roster) -> None:
    """Add the sheet's units to the power. A design's second row, at another place, is one more garrison."""
    units: dict[str, Unit] = {}
    positions: set[tuple[str, str]] = set()
    held = 0
    for cells in roster.rows(UNITS, "a unit"):
        key = name_key(cells.get("Name", parse_name, ""))
        position = roster.position(cells)
        whose_and_where = (key, name_key(str(position)))
        if key and key in units and whose_and_where not in positions:
            unit = _further_row(roster, cells, units[key])
        else:
            unit = _first_row(roster, cells, position)
        positions.add(whose_and_where)
        if held > MOST_BATCHES:
            continue
        batches = _garrison(unit, cells, position)
        if not roster.is_update:
            _check_fineness(cells, "Batches", sum((batch.share for batch in batches.values()), _NONE))
        held += len(batches)
        if held > MOST_BATCHES:
            message = f"a power has at most {MOST_BATCHES:,} batches in all; lower the figures"
            cells.fault("Batches", message, "over-limit")
        _check_stated_costs(roster, cells, replace(unit, batches=batches))
        units[key] = replace(unit, batches=dict(sorted((unit.batches | batches).items())))
        if roster.is_faultless(UNITS, cells):
            roster.power.put(units[key])


def _further_row(roster: Roster, cells: Cells, unit: Unit) -> Unit:
    """Check another garrison of a design, which need not repeat its figures."""
    cells.problems = [problem for problem in cells.problems if cells.has(problem.column)]
    first_row = roster.named[UNITS.name][name_key(unit.name)].number
    cells.require("Place", by=f"{unit.name} is in row {first_row} already, so this row")
    stated = _design(cells, roster.rules.categories)
    for name, column in () if cells.problems else DESIGN_FIELDS.items():
        if cells.has(column) and name != "named" and getattr(stated, name) != getattr(unit.design, name):
            cause = f"{unit.name} has another {column} in row {first_row}"
            cells.fault(column, f"{cause}; make them agree, or give this design its own name", "duplicate-name")
    return unit


def _design(cells: Cells, categories: Categories) -> Design:
    count, named = _capabilities(cells)
    return Design(
        cells.get("Kind", _parse_kind, Kind.TECHNOLOGICAL),
        cells.number("Base cost", lambda text, mark: parse_positive(_PP.sub("", text), mark), ONE),
        cells.number("Advancement", parse_advancement, ONE),
        capabilities=count,
        type=cells.get("Type", _parse_type, _TYPES[0]),
        schools=cells.get("Schools", partial(_parse_schools, categories=categories), ()),
        living=cells.get("Living", parse_yes_no, False),
        ranged=cells.get("Ranged", _parse_ranged, _WEAPONS[0]),
        wu=cells.number("WU", parse_non_negative, None),
        iuu=cells.number("IUU", parse_non_negative, None),
        eu=cells.number("EU", parse_non_negative, None),
        draft=cells.number("Draft", parse_non_negative, _NONE),
        named=named,
        batch_size=cells.number("Batch size", parse_whole, 0),
    )


def _capabilities(cells: Cells) -> tuple[int, tuple[Capability, ...]]:
    """Read the count of capabilities, and their names if the cell lists those."""
    typed = name_key(cells.row.cells.get("Capabilities", ""))
    if typed == "none":
        return 0, ()
    if not any(map(str.isalpha, typed)):
        return cells.number("Capabilities", parse_whole, 0), ()
    named: tuple[Capability, ...] = cells.get("Capabilities", parse_capabilities, ())
    return sum(capability.count for capability in named), named


def _parse_schools(text: str, categories: Categories) -> tuple[str, ...]:
    words = filter(str.strip, re.split(r"(?i)[,;+/&]| and ", text))
    return tuple(dict.fromkeys(parsed(parse_category, word, categories) or parse_name(word) for word in words))


def _first_row(roster: Roster, cells: Cells, position: str | Journey) -> Unit:
    """Read a design's first row, as a unit with no batches yet. In an update, what is blank stays as it was."""
    design = _design(cells, roster.rules.categories)
    home = position if isinstance(position, str) else ""
    unit = Unit(cells.get("Name", parse_name, ""), design, home)
    if was := roster.before.units.get(name_key(unit.name)):
        if not design.named and design.capabilities == was.design.capabilities:
            design = replace(design, named=was.design.named)
        design = apply_update(was.design, design, cells, DESIGN_FIELDS)
        unit = Unit(was.name, design, home if cells.has("Place") else was.place)
    else:
        _point_out_misspelt_garrison(roster, cells, unit.name)
        roster.require_of_new(UNITS, cells, "a unit")
    roster.claim_names(UNITS, cells, "Name", [unit.name])
    return unit


def _point_out_misspelt_garrison(roster: Roster, cells: Cells, name: str) -> None:
    """Refuse a row with a place and no figures whose name is nearly that of an earlier design."""
    if cells.has("Base cost") or not cells.has("Place"):
        return
    earlier = (row.cells.get("Name", "") for row in roster.named[UNITS.name].values())
    if (meant := nearest(name, earlier)) and name_key(meant) != name_key(name):
        cells.fault("Name", f"{name} is read as a new design; if these are more of {meant}, spell the two alike")


def _garrison(unit: Unit, cells: Cells, position: str | Journey) -> dict[int, Batch]:
    """Read the row's batches. Unless it gives their numbers, they follow on from those that the unit has."""
    count = cells.number("Batches", parse_non_negative, None)
    shares = cells.get("Batch numbers", parse_batches, None)
    if len(unit.batches) + (len(shares) if shares else count or 0) > limits.BATCHES:
        cells.fault("Batches", f"a unit has at most {limits.BATCHES:,} batches; lower the figure", "over-limit")
        return {}
    if not shares:
        more = with_batches(unit, count or Fraction(0)).batches
        shares = {number: batch.share for number, batch in more.items() if number not in unit.batches}
    elif count is not None and count != sum(shares.values()):
        listed = format_number(sum(shares.values()))
        message = f"these come to {listed} and Batches says {format_number(count)}; make them agree, or clear this"
        cells.fault("Batch numbers", message)
    elif twice := {number: share for number, share in shares.items() if number in unit.batches}:
        message = f"an earlier row of {unit.name} has {show_batches(twice)}; a batch is in one place, so correct one"
        cells.fault("Batch numbers", message)
    return {number: unit.placed(Batch(share), position) for number, share in shares.items()}


def _check_fineness(cells: Cells, column: str, count: Fraction) -> None:
    try:
        check_fineness(count)
    except Unreadable as error:
        cells.fault(column, str(error), "over-limit")


def _check_stated_costs(roster: Roster, cells: Cells, unit: Unit) -> None:
    """Warn of a stated cost that differs from the formula's. A total that follows from it is let be."""
    each = cells.number("Batch cost", parse_cost, None)
    together = cells.number("Total cost", parse_cost, None)
    if cells.problems:
        return
    quote = unit.design.quote_artifice()
    price = quote.cost.get(PP, ZERO)
    if each is not None and round_up(each) != price:
        stated = f"{unit.name}: {format_number(each)} PP a batch is stated"
        message = f"{stated}, where the formula gives {format_number(price)}: {quote.working[0]}"
        roster.warn(cells.row, "Batch cost", "cost-differs", message)
    total = unit.design.quote_artifice(unit.owned).cost.get(PP, ZERO)
    if together is not None and round_up(together) != total and (each is None or each * unit.owned != together):
        stated = f"{unit.name}: {format_number(together)} PP is stated for {plural(format_number(unit.owned), 'batch')}"
        message = f"{stated}, where the formula gives {format_number(total)}"
        roster.warn(cells.row, "Total cost", "cost-differs", message)


def remark_on_designs(roster: Roster) -> None:
    """Warn of designs that are allowed, but probably not what was meant."""
    categories = roster.rules.categories
    for key, unit in roster.power.units.items():
        row = roster.named[UNITS.name][key]
        for school in (school for school in unit.design.schools if school not in categories):
            message = f"{school} is not a magical category, so it counts as a technological school"
            if guess := nearest(school, categories, cutoff=0.75):
                message = f"{message}; did you mean {guess}?"
            roster.warn(row, "Schools", "technological-school", message)
        if unit.design.kind is Kind.SUMMONED and unit.batches:
            message = "summoned beings are castings and not batches; clear this, and list them on the Castings sheet"
            roster.warn(row, "Batches", "summoned-batches", message)
        if unit.design.kind is Kind.ARTIFICED and name_key(row.cells.get("Advancement", "")).startswith("t"):
            level = format_number(unit.design.advancement)
            message = f"an artificed design has no technological level, so this is taken for ML{level}; check its Kind"
            roster.warn(row, "Advancement", "artificed-technology", message)
        if unit.design.kind is Kind.ARTIFICED and not (unit.design.type or unit.design.states_upkeep):
            message = f"{unit.name} has no known upkeep, so none is charged; give its Type, or its WU, IUU and EU"
            roster.warn(row, "Type", "upkeep-unknown", message)
        elif unit.design.upkeep_is_incomplete:
            message = f"the capabilities of {unit.name} add upkeep that loe does not know; give its WU, IUU and EU"
            roster.warn(row, "Capabilities", "upkeep-unknown", message)


def read_builds(roster: Roster) -> None:
    """Add the sheet's builds to the power."""
    total = Fraction(sum(len(unit.batches) for unit in roster.power.units.values()))
    for cells in roster.rows(BUILDS, "a build"):
        unit = find_unit(roster, cells)
        batches = cells.number("Quantity", parse_positive, ONE)
        _check_fineness(cells, "Quantity", batches)
        due = cells.get("Due", partial(coming_turn, now=roster.turn), 0)
        if (owed := cells.number("Owed", parse_figure, ZERO)) and not roster.power.allowance:
            message = (
                f"this build owes {format_number(owed)} PP and the power has no Artificing allowance, so it waits "
                "until Research is allotted in M1; if there is an allowance, give it on the Power sheet"
            )
            roster.warn(cells.row, "Owed", "no-allowance", message)
        if batches > limits.QUANTITY:
            message = f"one build is at most {limits.QUANTITY:,} batches; split it over several rows"
            cells.fault("Quantity", message, "over-limit")
        elif total <= MOST_BATCHES < (total := total + batches):
            message = f"a power has at most {MOST_BATCHES:,} batches in all, with those being built; list fewer"
            cells.fault("Quantity", message, "over-limit")
        place = cells.get("Place", parse_name, "")
        if unit and roster.is_faultless(BUILDS, cells):
            roster.power.builds.append(Build(unit.name, batches, due, owed, cause=cells.row.where, place=place))


def find_unit(roster: Roster, cells: Cells) -> Unit | None:
    """The unit that the row's Unit column names."""
    name = cells.get("Unit", parse_name, "")
    units = roster.power.units
    if name and name_key(name) not in units and not roster.was_faulty(UNITS, name):
        cells.fault("Unit", unknown("unit", name, (unit.name for unit in units.values())), "unknown-unit")
    return units.get(name_key(name))


def parse_cost(text: str, mark: Mark = "") -> Fraction:
    """Read `20` or `20 PP`."""
    return parse_non_negative(_PP.sub("", text), mark)


def unit_lines(power: Power, rules: HouseRules) -> list[RowValues]:
    """Return the rows of the Units sheet, one for each garrison."""
    rows = (row for unit in power.units.values() for row in garrison_lines(unit))
    return [_design_line(garrison, rules) | cells for garrison, cells in rows]


def garrison_lines(unit: Unit) -> Iterator[tuple[Unit, RowValues]]:
    """Yield for each row the unit with only that row's batches, and the cells. Home comes first, even if empty."""
    at_places = unit.garrisons()
    home = next((place for place in at_places if same_place(place, unit.place)), unit.place)
    rows: dict[str | Journey, dict[int, Fraction]] = {unit.place: at_places.pop(home, {})}
    rows.update(at_places.items())
    rows.update(unit.on_the_road().items())
    for position, shares in rows.items():
        garrison = replace(unit, batches={number: unit.batches[number] for number in shares})
        last = len(shares)
        are_in_order = all(0 < number <= last and (share == 1 or number == last) for number, share in shares.items())
        numbers = show_batches(shares) if len(rows) > 1 or not are_in_order else None
        yield garrison, row_values({"Batches": garrison.owned, "Batch numbers": numbers, **position_cells(position)})


def _design_line(unit: Unit, rules: HouseRules) -> RowValues:
    owned = unit.owned
    design = unit.design
    upkeep = {name: round_up(figure * owned) for name, figure in design.upkeep_per_batch.items()}
    period = {"yearly": "a year", "monthly": "a month", "off": "(not charged)"}[rules.unit_upkeep]
    cells = {column: getattr(design, field) for field, column in DESIGN_FIELDS.items()} | {
        "Capabilities": design.capability_names or design.capabilities or None,
        "Schools": ", ".join(design.schools),
        "Living": "yes" if design.living else None,
        "Draft": design.draft or None,
        "Batch size": design.batch_size or None,
        "Total upkeep": f"{show_amounts(upkeep)} {period}" if upkeep and owned else None,
    }
    return row_values({"Name": unit.name} | cells)


def build_lines(power: Power) -> list[RowValues]:
    """Return the rows of the Builds sheet."""
    columns = ("Unit", "Quantity", "Due", "Owed", "Place", "Ordered")
    rows = ((each.unit, each.batches, show_turn(each.due), each.owed, each.place, each.cause) for each in power.builds)
    return [row_values(dict(zip(columns, row, strict=True))) for row in rows]
