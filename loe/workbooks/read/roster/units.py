"""The Units and Builds sheets: a power's designs, its batches of each, and those being built."""

import re
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Literal

from msgspec.structs import replace

from loe.engine.model.batches import check_fineness
from loe.engine.model.holdings import ONE, Build, Journey, Unit
from loe.engine.model.power import Power
from loe.engine.model.proposals import DESIGN_FIELDS
from loe.rules import limits
from loe.rules.amounts import PP, ZERO, show_amounts
from loe.rules.artificing import quote_artifice
from loe.rules.calendar import show_turn
from loe.rules.house import HouseRules
from loe.rules.magic import Categories, parse_category
from loe.rules.numbers import Mark, format_number, parse_non_negative, parse_positive, parse_whole, round_up
from loe.rules.problems import Unreadable
from loe.rules.rows import Cells
from loe.rules.text import name_key, nearest, parse_name, parse_yes_no, plural, unknown
from loe.rules.units import (
    Capability,
    Design,
    Kind,
    parse_advancement,
    parse_capabilities,
    show_capabilities,
    upkeep_is_incomplete,
    upkeep_per_batch,
)
from loe.workbooks.layout import BUILDS, UNITS
from loe.workbooks.read.months import coming_turn
from loe.workbooks.read.roster.context import (
    RosterReading,
    RowValues,
    apply_update,
    choice_parser,
    parse_figure,
    row_values,
)
from loe.workbooks.read.roster.garrisons import check_same_design, garrison_lines, read_garrison, read_position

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


def read_units(reading: RosterReading) -> None:
    """Add the sheet's units to the power. A design's second row, at another place, is one more garrison."""
    units: dict[str, Unit] = {}
    positions: set[tuple[str, str]] = set()
    held = 0
    for cells in reading.rows(UNITS, "a unit"):
        key = name_key(cells.get("Name", parse_name, ""))
        position = read_position(cells, reading.turn)
        whose_and_where = (key, name_key(str(position)))
        if key and key in units and whose_and_where not in positions:
            unit = _further_row(reading, cells, units[key])
        else:
            unit = _first_row(reading, cells, position)
        positions.add(whose_and_where)
        if held > MOST_BATCHES:
            continue
        batches = read_garrison(unit, cells, position)
        if not reading.is_update:
            _check_fineness(cells, "Batches", sum((batch.share for batch in batches.values()), _NONE))
        held += len(batches)
        if held > MOST_BATCHES:
            message = f"a power has at most {MOST_BATCHES:,} batches in all; lower the figures"
            cells.fault("Batches", message, "over-limit")
        _check_stated_costs(reading, cells, replace(unit, batches=batches))
        units[key] = replace(unit, batches=dict(sorted((unit.batches | batches).items())))
        if reading.is_faultless(UNITS, cells):
            reading.power.put(units[key])


def _further_row(reading: RosterReading, cells: Cells, unit: Unit) -> Unit:
    """Check another garrison of a design, which need not repeat its figures."""
    cells.problems = [problem for problem in cells.problems if cells.has(problem.column)]
    first_row = reading.named[UNITS.name][name_key(unit.name)].number
    cells.require("Place", by=f"{unit.name} is in row {first_row} already, so this row")
    stated = _design(cells, reading.rules.categories)
    if not cells.problems:
        check_same_design(cells, unit, stated, first_row)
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
    def school(word: str) -> str:
        with suppress(Unreadable):
            return parse_category(word, categories)
        return parse_name(word)

    return tuple(dict.fromkeys(school(word) for word in re.split(r"(?i)[,;+/&]| and ", text) if word.strip()))


def _first_row(reading: RosterReading, cells: Cells, position: str | Journey) -> Unit:
    """Read a design's first row, as a unit with no batches yet. In an update, what is blank stays as it was."""
    design = _design(cells, reading.rules.categories)
    home = position if isinstance(position, str) else ""
    unit = Unit(cells.get("Name", parse_name, ""), design, home)
    if was := reading.before.units.get(name_key(unit.name)):
        if not design.named and design.capabilities == was.design.capabilities:
            design = replace(design, named=was.design.named)
        design = apply_update(was.design, design, cells, DESIGN_FIELDS)
        unit = Unit(was.name, design, home if cells.has("Place") else was.place)
    else:
        _point_out_misspelt_garrison(reading, cells, unit.name)
        reading.require_of_new(UNITS, cells, "a unit")
    reading.claim_names(UNITS, cells, "Name", [unit.name])
    return unit


def _point_out_misspelt_garrison(reading: RosterReading, cells: Cells, name: str) -> None:
    """Refuse a row with a place and no figures whose name is nearly that of an earlier design."""
    if cells.has("Base cost") or not cells.has("Place"):
        return
    earlier = (row.cells.get("Name", "") for row in reading.named[UNITS.name].values())
    if (meant := nearest(name, earlier)) and name_key(meant) != name_key(name):
        cells.fault("Name", f"{name} is read as a new design; if these are more of {meant}, spell the two alike")


def _check_fineness(cells: Cells, column: str, count: Fraction) -> None:
    try:
        check_fineness(count)
    except Unreadable as error:
        cells.fault(column, str(error), "over-limit")


def _check_stated_costs(reading: RosterReading, cells: Cells, unit: Unit) -> None:
    """Warn of a stated cost that differs from the formula's. A total that follows from it is let be."""
    each = cells.number("Batch cost", parse_cost, None)
    together = cells.number("Total cost", parse_cost, None)
    if cells.problems:
        return
    quote = quote_artifice(unit.design)
    price = quote.cost.get(PP, ZERO)
    if each is not None and round_up(each) != price:
        message = (
            f"{unit.name}: {format_number(each)} PP a batch is stated, "
            f"where the formula gives {format_number(price)}: {quote.working[0]}"
        )
        reading.warn(cells.row, "Batch cost", "cost-differs", message)
    total = quote_artifice(unit.design, unit.owned).cost.get(PP, ZERO)
    if together is not None and round_up(together) != total and (each is None or each * unit.owned != together):
        batches = plural(format_number(unit.owned), "batch")
        message = (
            f"{unit.name}: {format_number(together)} PP is stated for {batches}, "
            f"where the formula gives {format_number(total)}"
        )
        reading.warn(cells.row, "Total cost", "cost-differs", message)


def remark_on_designs(reading: RosterReading) -> None:
    """Warn of designs that are allowed, but probably not what was meant."""
    categories = reading.rules.categories
    for key, unit in reading.power.units.items():
        row = reading.named[UNITS.name][key]
        for school in (school for school in unit.design.schools if school not in categories):
            guess = nearest(school, categories, cutoff=0.75)
            message = f"{school} is not a magical category, so it counts as a technological school"
            if guess:
                message = f"{message}; did you mean {guess}?"
            reading.warn(row, "Schools", "technological-school", message)
        if unit.design.kind is Kind.SUMMONED and unit.batches:
            message = "summoned beings are castings and not batches; clear this, and list them on the Castings sheet"
            reading.warn(row, "Batches", "summoned-batches", message)
        if unit.design.kind is Kind.ARTIFICED and name_key(row.cells.get("Advancement", "")).startswith("t"):
            level = format_number(unit.design.advancement)
            message = f"an artificed design has no technological level, so this is taken for ML{level}; check its Kind"
            reading.warn(row, "Advancement", "artificed-technology", message)
        if upkeep_is_incomplete(unit.design):
            message = f"the capabilities of {unit.name} add upkeep that loe does not know; give its WU, IUU and EU"
            reading.warn(row, "Capabilities", "upkeep-unknown", message)


def read_builds(reading: RosterReading) -> None:
    """Add the sheet's builds to the power."""
    total = Fraction(sum(len(unit.batches) for unit in reading.power.units.values()))
    for cells in reading.rows(BUILDS, "a build"):
        unit = find_unit(reading, cells)
        batches = cells.number("Quantity", parse_positive, ONE)
        _check_fineness(cells, "Quantity", batches)
        due = cells.get("Due", partial(coming_turn, now=reading.turn), 0)
        if (owed := cells.number("Owed", parse_figure, ZERO)) and not reading.power.allowance:
            message = (
                f"this build owes {format_number(owed)} PP and the power has no Artificing allowance, so it waits "
                "until Research is allotted in M1; if there is an allowance, give it on the Power sheet"
            )
            reading.warn(cells.row, "Owed", "no-allowance", message)
        if batches > limits.QUANTITY:
            message = f"one build is at most {limits.QUANTITY:,} batches; split it over several rows"
            cells.fault("Quantity", message, "over-limit")
        elif total <= MOST_BATCHES < (total := total + batches):
            message = f"a power has at most {MOST_BATCHES:,} batches in all, with those being built; list fewer"
            cells.fault("Quantity", message, "over-limit")
        place = cells.get("Place", parse_name, "")
        if unit and reading.is_faultless(BUILDS, cells):
            reading.power.builds.append(Build(unit.name, batches, due, owed, cause=cells.row.where, place=place))


def find_unit(reading: RosterReading, cells: Cells) -> Unit | None:
    """The unit that the row's Unit column names."""
    name = cells.get("Unit", parse_name, "")
    units = reading.power.units
    if name and name_key(name) not in units and not reading.was_faulty(UNITS, name):
        cells.fault("Unit", unknown("unit", name, (unit.name for unit in units.values())), "unknown-unit")
    return units.get(name_key(name))


def parse_cost(text: str, mark: Mark = "") -> Fraction:
    """Read `20` or `20 PP`."""
    return parse_non_negative(_PP.sub("", text), mark)


def unit_lines(power: Power, rules: HouseRules) -> list[RowValues]:
    """Return the rows of the Units sheet, one for each garrison."""
    return [
        _design_line(garrison, rules) | cells
        for unit in power.units.values()
        for garrison, cells in garrison_lines(unit)
    ]


def _design_line(unit: Unit, rules: HouseRules) -> RowValues:
    owned = unit.owned
    design = unit.design
    upkeep = {name: round_up(figure * owned) for name, figure in upkeep_per_batch(design).items()}
    period = {"yearly": "a year", "monthly": "a month", "off": "(not charged)"}[rules.unit_upkeep]
    return row_values(
        {
            "Name": unit.name,
            "Kind": design.kind,
            "Base cost": design.base_cost,
            "Advancement": design.advancement,
            "Capabilities": show_capabilities(design.named) or design.capabilities or None,
            "Type": design.type,
            "Schools": ", ".join(design.schools),
            "Living": "yes" if design.living else None,
            "Ranged": design.ranged,
            "WU": design.wu,
            "IUU": design.iuu,
            "EU": design.eu,
            "Draft": design.draft or None,
            "Batch size": design.batch_size or None,
            "Total upkeep": f"{show_amounts(upkeep)} {period}" if upkeep and owned else None,
        }
    )


def build_lines(power: Power) -> list[RowValues]:
    """Return the rows of the Builds sheet."""
    return [
        row_values(
            {
                "Unit": build.unit,
                "Quantity": build.batches,
                "Due": show_turn(build.due),
                "Owed": build.owed,
                "Place": build.place,
                "Ordered": build.cause,
            }
        )
        for build in power.builds
    ]
