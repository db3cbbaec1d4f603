"""The Castings sheet: what a row says, how many castings it stands for, who has them and where they are."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import cycle

from msgspec.structs import replace

from loe.engine.model.batches import parse_batches, show_batches
from loe.engine.model.holdings import ONE, Casting, Form, Journey, Mage, State, Unit
from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.amounts import ETHER, ZERO
from loe.rules.calendar import coming_turn, coming_week, first_week, recent_week, show_turn, show_week
from loe.rules.enchantments import MOST_PER_BATCH, last_active_month, quote_enchantment
from loe.rules.magic import Magic, parse_categories, parse_magic, show_magic
from loe.rules.numbers import format_number, parse_positive, parse_whole
from loe.rules.ranks import CLASSES, Rank, parse_aoe, parse_rank, required_rank
from loe.rules.rows import Cells
from loe.rules.spells import at_speed, free_classes, last_month_present, spell_weeks, summoning_weeks
from loe.rules.text import choice_parser, join_with_and, name_key, parse_name, plural, unknown
from loe.rules.units import Kind, parse_advancement
from loe.workbooks.layout import CASTINGS, MAGES
from loe.workbooks.read.roster.context import Roster, RowValues, parse_figure, position_cells, row_values
from loe.workbooks.read.roster.units import find_unit

_WAIVED = "waived"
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
_parse_form = choice_parser("kind", Form)
_parse_state = choice_parser("state", State)
_parse_option = choice_parser("option", ("doomsday", "year", "store", "dormant", _WAIVED), stored="store")
_GIVEN_NAME = re.compile(r" no\. (\d{1,9})$")
_parse_count = partial(parse_whole, least=1, most=limits.CASTINGS)


def read_castings(roster: Roster) -> None:
    """Add the sheet's castings to the power. Enchantments that name no batch are placed after the others."""
    power = roster.power
    loads = _BatchLoads()
    unplaced: list[tuple[Cells, Unit, list[Casting]]] = []
    total = 0
    for cells in roster.rows(CASTINGS, "a casting"):
        if total > limits.CASTINGS:
            continue
        options = cells.get("Options", _parse_options, set[str]())
        casting = _casting(roster, cells, options)
        casters = _casters(roster, cells)
        batches = list(cells.get("Batch", parse_batches, ()))
        count = cells.number("Count", _parse_count, len(batches) or 1)
        if len(batches) not in (0, 1, count):
            cells.fault("Batch", f"this names {plural(len(batches), 'batch')} but Count is {count}; make them agree")
        if (total := total + count) > limits.CASTINGS:
            cells.fault("Count", f"a power holds at most {limits.CASTINGS:,} castings; list fewer", "over-limit")
        if not casting:
            continue
        made = [
            replace(casting, number=power.next_casting(), mage=mage, batch=batch)
            for _, mage, batch in zip(range(count), cycle([m.name for m in casters] or [""]), cycle(batches or [0]))
        ]
        if casting.state is State.PREPARING:
            made = list(_in_preparation(roster, cells, made, casters))
        if not roster.is_faultless(CASTINGS, cells):
            continue
        for each in made:
            power.put(each)
        if unit := _enchanted_unit(power, casting):
            if batches:
                loads.load(cells, unit, made, waived=_WAIVED in options)
            elif _WAIVED not in options:
                unplaced.append((cells, unit, made))
    for cells, unit, made in unplaced:
        for each in loads.place(cells, unit, made):
            power.put(each)
        roster.problems += cells.problems
    given = (int(found[1]) for casting in power.castings.values() if (found := _GIVEN_NAME.search(casting.name)))
    power.castings_made = max([power.castings_made, *given])


def _parse_options(text: str) -> set[str]:
    return {_parse_option(word) for word in re.split(r"[,;+ ]+", text) if word}


def _casting(roster: Roster, cells: Cells, options: set[str]) -> Casting | None:
    """Read a casting without its number, mage, batch and times. Return None if the row does not say what it is."""
    name = cells.get("Name", parse_name, "")
    magic = cells.get("Magic", partial(parse_magic, categories=roster.rules.categories), Magic())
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
        casting = _enchantment(roster, cells, casting)
        last = last_active_month(roster.turn, rules=roster.rules, year=casting.year)
    else:
        casting = _summoning(roster, cells, casting, options)
        last = last_month_present(roster.turn, year=casting.year)
    if state is not State.ACTIVE:
        return casting
    until = cells.get("Until", partial(coming_turn, now=roster.turn), last)
    if until < roster.turn:
        cells.fault("Until", f"{show_turn(until)} has passed; delete the row, or give its last month as one to come")
    return replace(casting, last_month=until)


def _check_what_applies(cells: Cells, casting: Casting, options: set[str]) -> None:
    misfit = partial(cells.fault, code="not-applicable")
    for word, forms in _FORMS_WITH.items():
        if casting.form not in forms and (word in options or cells.has(word)):
            kinds = join_with_and(f"{form}s" for form in forms)
            column = "Options" if word in options else word
            misfit(column, f"{word} is only for {kinds}; remove it, or correct the Kind")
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


def _enchantment(roster: Roster, cells: Cells, casting: Casting) -> Casting:
    rules = roster.rules
    unit = find_unit(roster, cells)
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
        jams=cells.get("Jams", partial(parse_categories, categories=rules.categories), ()),
    )


def _summoning(roster: Roster, cells: Cells, casting: Casting, options: set[str]) -> Casting:
    """Read a summoning. One from another power names a being that Units lacks, and so must state its Rank."""
    cells.require("Unit", by="a summoning")
    name = cells.row.cells.get("Unit", "")
    rank = Rank.POSTULANT
    if name and cells.has("Rank") and name_key(name) not in roster.power.units:
        message = f"{name} is not on the Units sheet, so it is taken for another power's being"
        roster.warn(cells.row, "Unit", "unknown-unit", message)
        name = cells.get("Unit", parse_name, "")
    elif unit := find_unit(roster, cells):
        name = unit.name
        rank = required_rank(unit.design.base_cost, unit.design.advancement, roster.rules)
    share = cells.number("Quantity", parse_positive, ONE)
    if share > 1 and _WAIVED not in options:
        cause = f"one summoning calls at most one batch, not {format_number(share)}"
        cells.fault("Quantity", f"{cause}; put the number of summonings in Count", "over-one-batch")
    if cells.has("Arrives") and isinstance(road := roster.position(cells), Journey):
        casting = replace(casting, place="", journey=road)
    return replace(casting, unit=name, share=share, rank=cells.get("Rank", parse_rank, rank))


def _casters(roster: Roster, cells: Cells) -> list[Mage]:
    """Return the mages that the row names. A circle's castings go to its members in turn."""
    name = cells.get("Mage", parse_name, "")
    power = roster.power
    members = power.members(name) if name else []
    if name and not members and not roster.was_faulty(MAGES, name):
        cells.fault("Mage", unknown("mage", name, power.mage_names()), "unknown-mage")
    return [mage for mage in members if mage.status == "active"] or members


def _in_preparation(roster: Roster, cells: Cells, castings: list[Casting], casters: list[Mage]) -> Iterator[Casting]:
    """Give each casting its times. With no dates, the work starts as soon as its mage is free."""
    power = roster.power
    now = first_week(roster.turn)
    started = cells.get("Started", partial(recent_week, now=roster.turn), None)
    ready = cells.get("Ready", partial(coming_week, now=roster.turn), None)
    cells.require("Mage", by="a casting in preparation")
    if ready is not None and ready < now:
        cells.fault("Ready", f"{show_week(ready)} has passed; give a time to come, or change the State")
    elif ready is not None and started is not None and started > ready:
        cells.fault("Started", "this is later than Ready; correct one of them")
    if casters and casters[0].status != "active":
        message = f"{casters[0].name} is {casters[0].status} and prepares nothing; name another mage, or delete the row"
        cells.fault("Mage", message, "mage-unavailable")
    for casting in castings if casters else ():
        mage = power.mages[name_key(casting.mage)]
        usual = summoning_weeks(casting.level) if casting.form is _SUMMONING else spell_weeks(casting.level)
        weeks = at_speed(usual, mage.speed)
        if started is not None:
            starts = started
        else:
            starts = max(now, mage.busy_until) if ready is None else max(0, ready - weeks)
        ends = max(now, starts + weeks) if ready is None else ready
        if roster.rules.one_preparation_at_a_time and ends > max(now, mage.busy_until):
            power.put(replace(mage, busy_until=ends))
        label = f"{show_turn(roster.turn)}; adopted; copy={casting.number}" if casting.then is State.ACTIVE else ""
        yield replace(casting, starts=starts, ready=ends, label=label)


def _enchanted_unit(power: Power, casting: Casting) -> Unit | None:
    """Return the unit on one of whose batches the casting must sit. Summoned beings are no batches."""
    unit = power.units.get(name_key(casting.unit))
    if not unit or casting.form is not Form.ENCHANTMENT or casting.then is State.STORED:
        return None
    return None if unit.design.kind is Kind.SUMMONED and not unit.batches else unit


class _BatchLoads:
    """The capabilities that each batch of each unit carries so far."""

    def __init__(self) -> None:
        self.carried: dict[str, Counter[int]] = defaultdict(Counter)
        self.heaps: dict[str, list[tuple[int, int]]] = {}
        """Each unit's batches as (load, number), from when the first of its castings is placed."""

    def load(self, cells: Cells, unit: Unit, castings: list[Casting], *, waived: bool = False) -> None:
        """Count castings against the batches that they name, noting a fault if one is absent or overloaded."""
        carried = self.carried[unit.name]
        for casting in castings:
            carried[casting.batch] += casting.capabilities
        if missing := [casting.batch for casting in castings if casting.batch not in unit.batches]:
            has = show_batches({number: batch.share for number, batch in unit.batches.items()}) or "none"
            cells.fault("Batch", f"{unit.name} has no batch {missing[0]}; it has {has}", "enchantment-limit")
        elif not waived and (over := [c.batch for c in castings if carried[c.batch] > MOST_PER_BATCH]):
            cause = f"batch {over[0]} of {unit.name} would carry {carried[over[0]]}, past the limit of {MOST_PER_BATCH}"
            way_out = f"remove one, or add the option {_WAIVED} if the moderator allowed it"
            cells.fault("Batch" if cells.has("Batch") else "Unit", f"{cause}; {way_out}", "enchantment-limit")

    def place(self, cells: Cells, unit: Unit, castings: list[Casting]) -> list[Casting]:
        """Put each on a batch of its own: those that carry the fewest, lowest number first.

        Castings that name their batches are all loaded before this.
        """
        carried = self.carried[unit.name]
        if unit.name not in self.heaps:
            self.heaps[unit.name] = sorted((carried[number], number) for number in unit.batches)
        if len(heap := self.heaps[unit.name]) < len(castings):
            message = f"this is for {plural(len(castings), 'batch')} and {unit.name} has {len(heap)}; correct one"
            cells.fault("Count" if cells.has("Count") else "Unit", message, "enchantment-limit")
            return []
        placed = [replace(casting, batch=heapq.heappop(heap)[1]) for casting in castings]
        self.load(cells, unit, placed)
        for casting in placed:
            heapq.heappush(heap, (carried[casting.batch], casting.batch))
        return placed


def casting_lines(power: Power) -> list[RowValues]:
    """Return the rows of Castings, oldest first. Neighbours that differ at most in their batch share a row."""
    carried: Counter[tuple[str, int]] = Counter()
    runs: list[tuple[RowValues, list[int]]] = []
    for _, casting in sorted(power.castings.items()):
        carried[casting.unit, casting.batch] += casting.capabilities
        over = carried[casting.unit, casting.batch] > MOST_PER_BATCH or not casting.batch
        cells = _casting_cells(casting, waived=over and _enchanted_unit(power, casting) is not None)
        if runs and runs[-1][0] == cells and _continues(runs[-1][1], casting.batch):
            runs[-1][1].append(casting.batch)
        else:
            runs.append((cells, [casting.batch]))
    lines = []
    for cells, batches in runs:
        batch = f"#{batches[0]}-{batches[-1]}" if batches[-1] > batches[0] else batches[0] or None
        lines.append(cells | row_values({"Count": len(batches) if batches[1:] else None, "Batch": batch}))
    return lines


def _casting_cells(casting: Casting, *, waived: bool) -> RowValues:
    """Return a casting's row, without its Count and Batch."""
    spell = casting.form is _SPELL
    enchantment = casting.form is _ENCHANTMENT
    preparing = casting.state is State.PREPARING
    stored = casting.then is State.STORED
    options = {
        "doomsday": casting.doomsday,
        "year": casting.year,
        "store": preparing and stored,
        "dormant": preparing and casting.then is State.DORMANT,
        _WAIVED: waived or casting.share > 1,
    }
    usual_free = free_classes(casting.magic, 0, doomsday=casting.doomsday)
    cells = {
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
        "Rank": None if spell else casting.rank,
        "Price": casting.price if casting.price or (enchantment and stored) else None,
        "Started": show_week(casting.starts) if preparing else None,
        **position_cells(casting.journey or casting.place),
        "Target": casting.target,
        "Jams": ", ".join(casting.jams),
    }
    return row_values(cells)


def _continues(batches: list[int], batch: int) -> bool:
    first, last = batches[0], batches[-1]
    return first == last == batch or (first > 0 and batch == last + 1 == first + len(batches))
