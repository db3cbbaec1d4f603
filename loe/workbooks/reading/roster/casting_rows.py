"""One row of the Castings sheet: what it says of a casting, and what a blank there means."""

import re
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from loe.engine.model.holdings import ONE, Casting, Form, Journey, State
from loe.rules import limits
from loe.rules.amounts import ETHER, ZERO
from loe.rules.area import CLASSES, parse_aoe
from loe.rules.calendar import show_turn, show_week
from loe.rules.enchantments import last_active_month, quote_enchantment
from loe.rules.magic import Categories, Magic, parse_category, parse_magic, show_magic
from loe.rules.numbers import parse_positive, parse_whole, show
from loe.rules.ranks import Rank, parse_rank
from loe.rules.requirements import required_rank
from loe.rules.rows import Cells
from loe.rules.spells import free_classes
from loe.rules.summonings import last_month_present
from loe.rules.text import fold, listing, parse_name
from loe.rules.units import parse_advancement
from loe.workbooks.reading.months import coming_turn
from loe.workbooks.reading.roster.figures import RowValues, line
from loe.workbooks.reading.roster.garrisons import position_cells, read_position
from loe.workbooks.reading.roster.reading import RosterReading, one_of, parse_figure
from loe.workbooks.reading.roster.units import find_unit

WAIVED = "waived"
"""The option that marks a casting which the moderator let past a limit."""

_SPELL, _ENCHANTMENT, _SUMMONING = Form
_FORMS_WITH = {
    "AoE": (_SPELL,),
    "Free AoE": (_SPELL,),
    "doomsday": (_SPELL,),
    "Unit": (_ENCHANTMENT, _SUMMONING),
    "Rank": (_ENCHANTMENT, _SUMMONING),
    "year": (_ENCHANTMENT, _SUMMONING),
    "Quantity": (_SUMMONING,),
    "Arrives": (_SUMMONING,),
} | dict.fromkeys(("Batch", "ML", "Capabilities", "Price", "Jams", "dormant"), (_ENCHANTMENT,))
_STATES_WITH = {"Ready": State.PREPARING, "Started": State.PREPARING, "Until": State.ACTIVE, "Arrives": State.ACTIVE}
_parse_form = one_of("kind", Form)
_parse_state = one_of("state", State)
_parse_option = one_of("option", ("doomsday", "year", "store", "dormant", WAIVED), stored="store")


def parse_options(text: str) -> set[str]:
    return {_parse_option(word) for word in re.split(r"[,;+ ]+", text) if word}


def read_casting(reading: RosterReading, cells: Cells, options: set[str]) -> Casting | None:
    """Without its number, mage, batch and time of preparation. None if the row does not say what it is."""
    name = cells.get("Name", parse_name, "")
    magic = cells.get("Magic", partial(parse_magic, categories=reading.rules.categories), Magic())
    form = cells.get("Kind", _parse_form, None) if cells.has("Kind") else _SPELL
    state = cells.get("State", _parse_state, None)
    if not form or not state:
        return None
    wanted = State.STORED if "store" in options else State.DORMANT if "dormant" in options else State.ACTIVE
    casting = Casting(
        0,
        name,
        form,
        magic,
        state,
        then=wanted if state is State.PREPARING else state,
        vessel=cells.get("Vessel", parse_name, ""),
        doomsday="doomsday" in options,
        year="year" in options,
        place=cells.get("Place", parse_name, ""),
        target=cells.text("Target"),
    )
    _check_what_applies(cells, casting, options)
    if form is _SPELL:
        free = cells.number("Free AoE", parse_whole, free_classes(magic, 0, doomsday=casting.doomsday))
        return replace(casting, aoe=cells.get("AoE", parse_aoe, 0), free=free)
    if form is _ENCHANTMENT:
        casting = _enchantment(reading, cells, casting)
        last = partial(last_active_month, rules=reading.rules)
    else:
        casting = _summoning(reading, cells, casting, options)
        last = partial(last_month_present)
    if state is not State.ACTIVE:
        return casting
    until = cells.get("Until", partial(coming_turn, now=reading.turn), last(reading.turn, year=casting.year))
    if until < reading.turn:
        cells.fault("Until", f"{show_turn(until)} has passed; delete the row, or give its last month as one to come")
    return replace(casting, last_month=until)


def _check_what_applies(cells: Cells, casting: Casting, options: set[str]) -> None:
    def misfit(column: str, message: str) -> None:
        cells.fault(column, message, "not-applicable")

    for word, forms in _FORMS_WITH.items():
        if casting.form not in forms and (word in options or cells.has(word)):
            message = f"{word} is only for {listing(f'{form}s' for form in forms)}; remove it, or correct the Kind"
            misfit("Options" if word in options else word, message)
    for column, state in _STATES_WITH.items():
        if casting.state is not state and cells.has(column):
            misfit(column, f"{column} is only for a casting that is {state}; clear it, or correct the State")
    if casting.state is State.ACTIVE and casting.form is _SPELL:
        misfit("State", "a released spell no longer exists; delete the row, or give its Kind if it is not a spell")
    if casting.state is State.DORMANT and casting.form is not _ENCHANTMENT:
        misfit("State", "only enchantments lie dormant; correct the Kind or the State")
    for option, state in (("store", State.STORED), ("dormant", State.DORMANT)):
        if option in options and casting.then is not state:
            misfit("Options", f"a casting cannot be both {casting.then} and {state}; remove the option {option}")
    if casting.vessel and casting.then is not State.STORED:
        misfit("Vessel", "only a stored casting has a vessel; clear it, or add the option store to one in preparation")


def _enchantment(reading: RosterReading, cells: Cells, casting: Casting) -> Casting:
    rules = reading.rules
    unit = find_unit(reading, cells)
    stored = casting.then is State.STORED
    level = cells.number("ML", parse_advancement, Fraction(max(casting.magic.values(), default=1)))
    added = cells.number("Capabilities", partial(parse_whole, least=1, most=limits.QUANTITY), 1)
    price = ZERO
    base = unit.design.base_cost if unit else Fraction(0)
    if unit and stored:
        advancement = unit.design.advancement
        quote = quote_enchantment(base, advancement, level, rules, level=0, capabilities=added, year=casting.year)
        price = quote.cost.get(ETHER, ZERO)
        for column in filter(cells.has, ("Batch", "Place")):
            cells.fault(column, f"a stored enchantment takes its {column} when it is used; clear it", "not-applicable")
    if not (cells.has("Unit") or cells.has("Place") or (stored and cells.has("Price"))):
        gifted = " (or its Price, if it came from another power)" if stored else ""
        cells.fault("Unit", f"an enchantment needs its Unit or Place{gifted}; fill it in")
    elif cells.has("Batch"):
        cells.require("Unit", by="an enchantment on a batch")
    return replace(
        casting,
        unit=unit.name if unit else "",
        rank=cells.get("Rank", parse_rank, required_rank(base, level, rules)),
        capabilities=added,
        magic_level=level,
        price=cells.number("Price", parse_figure, price),
        jams=cells.get("Jams", partial(_parse_jams, categories=rules.categories), ()),
    )


def _parse_jams(text: str, categories: Categories) -> tuple[str, ...]:
    if fold(text) == "all":
        return tuple(categories)
    return tuple(parse_category(word, categories) for word in re.split(r"[,;+]| and ", text) if word.strip())


def _summoning(reading: RosterReading, cells: Cells, casting: Casting, options: set[str]) -> Casting:
    """One that came from another power names a being that the Units sheet lacks, and so has to state its Rank."""
    cells.require("Unit", by="a summoning")
    name = cells.row.cells.get("Unit", "")
    rank = Rank.POSTULANT
    if name and cells.has("Rank") and fold(name) not in reading.power.units:
        message = f"{name} is not on the Units sheet, so it is taken for another power's being"
        reading.warn(cells.row, "Unit", "unknown-unit", message)
        name = cells.get("Unit", parse_name, "")
    elif unit := find_unit(reading, cells):
        name = unit.name
        rank = required_rank(unit.design.base_cost, unit.design.advancement, reading.rules)
    share = cells.number("Quantity", parse_positive, ONE)
    if share > 1 and WAIVED not in options:
        message = f"one summoning calls at most one batch, not {show(share)}; put the number of summonings in Count"
        cells.fault("Quantity", message, "over-one-batch")
    if cells.has("Arrives") and isinstance(road := read_position(cells, reading.turn), Journey):
        casting = replace(casting, place="", journey=road)
    return replace(casting, unit=name, share=share, rank=cells.get("Rank", parse_rank, rank))


def casting_line(casting: Casting, *, waived: bool) -> RowValues:
    """Without its Count and Batch."""
    spell = casting.form is _SPELL
    enchantment = casting.form is _ENCHANTMENT
    preparing = casting.state is State.PREPARING
    stored = casting.then is State.STORED
    options = {
        "doomsday": casting.doomsday,
        "year": casting.year,
        "store": preparing and stored,
        "dormant": preparing and casting.then is State.DORMANT,
        WAIVED: waived or casting.share > 1,
    }
    usual_free = free_classes(casting.magic, 0, doomsday=casting.doomsday)
    return line(
        {
            "Name": casting.name,
            "Kind": casting.form,
            "State": casting.state,
            "Magic": show_magic(casting.magic),
            "AoE": CLASSES[casting.aoe] if spell else None,
            "Mage": casting.mage,
            "Vessel": casting.vessel,
            "Unit": casting.unit,
            "Ready": show_week(casting.ready) if preparing else None,
            "Until": show_turn(casting.last_month) if casting.state is State.ACTIVE else None,
            "Options": ", ".join(option for option, chosen in options.items() if chosen),
            "ML": casting.magic_level if enchantment else None,
            "Capabilities": casting.capabilities or None,
            "Quantity": casting.share if casting.form is _SUMMONING else None,
            "Free AoE": casting.free if spell and casting.free != usual_free else None,
            "Rank": None if spell else str(casting.rank),
            "Price": casting.price if casting.price or (enchantment and stored) else None,
            "Started": show_week(casting.starts) if preparing else None,
            **position_cells(casting.journey or casting.place),
            "Target": casting.target,
            "Jams": ", ".join(casting.jams),
        }
    )
