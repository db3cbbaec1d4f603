"""The Castings sheet: how many castings each row stands for, who has them, and which batches they are on."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import cycle

from msgspec.structs import replace

from loe.engine.model.batches import parse_batches, show_batches
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.calendar import first_week, show_turn, show_week
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.numbers import parse_whole
from loe.rules.preparation import at_speed, spell_weeks, summoning_weeks
from loe.rules.rows import Cells
from loe.rules.text import fold, parse_name, plural, unknown
from loe.rules.units import Kind
from loe.workbooks.layout import CASTINGS, MAGES
from loe.workbooks.reading.months import coming_week, recent_week
from loe.workbooks.reading.roster.casting_rows import WAIVED, casting_line, parse_options, read_casting
from loe.workbooks.reading.roster.figures import RowValues, line
from loe.workbooks.reading.roster.reading import RosterReading

_GIVEN_NAME = re.compile(r" no\. (\d{1,9})$")
_parse_count = partial(parse_whole, least=1, most=limits.CASTINGS)


def read_castings(reading: RosterReading) -> None:
    power = reading.power
    army = _Army()
    unplaced: list[tuple[Cells, Unit, list[Casting]]] = []
    total = 0
    for cells in reading.rows(CASTINGS, "a casting"):
        if total > limits.CASTINGS:
            continue
        options = cells.get("Options", parse_options, set[str]())
        casting = read_casting(reading, cells, options)
        crew = _crew(reading, cells)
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
            for _, mage, batch in zip(range(count), cycle([m.name for m in crew] or [""]), cycle(batches or [0]))
        ]
        if casting.state is State.PREPARING:
            made = list(_in_preparation(reading, cells, made, crew))
        if not reading.is_sound(CASTINGS, cells):
            continue
        for each in made:
            power.put(each)
        if unit := _enchanted(power, casting):
            if batches:
                army.load(cells, unit, made, waived=WAIVED in options)
            elif WAIVED not in options:
                unplaced.append((cells, unit, made))
    for cells, unit, made in unplaced:
        for each in army.place(cells, unit, made):
            power.put(each)
        reading.problems += cells.problems
    given = (int(found[1]) for casting in power.castings.values() if (found := _GIVEN_NAME.search(casting.name)))
    power.castings_made = max([power.castings_made, *given])


def _crew(reading: RosterReading, cells: Cells) -> list[Mage]:
    """A circle's castings go to its members in turn."""
    name = cells.get("Mage", parse_name, "")
    power = reading.power
    members = power.members(name) if name else []
    if name and not members and not reading.was_faulty(MAGES, name):
        cells.fault("Mage", unknown("mage", name, power.mage_names()), "unknown-mage")
    return [mage for mage in members if mage.status == "active"] or members


def _in_preparation(
    reading: RosterReading, cells: Cells, castings: list[Casting], crew: list[Mage]
) -> Iterator[Casting]:
    """With no dates, the work starts as soon as its mage is free."""
    power = reading.power
    now = first_week(reading.turn)
    started = cells.get("Started", partial(recent_week, now=reading.turn), None)
    ready = cells.get("Ready", partial(coming_week, now=reading.turn), None)
    cells.require("Mage", by="a casting in preparation")
    if ready is not None and ready < now:
        cells.fault("Ready", f"{show_week(ready)} has passed; give a time to come, or change the State")
    elif ready is not None and started is not None and started > ready:
        cells.fault("Started", "this is later than Ready; correct one of them")
    if crew and crew[0].status != "active":
        message = f"{crew[0].name} is {crew[0].status} and prepares nothing; name another mage, or delete the row"
        cells.fault("Mage", message, "mage-unavailable")
    for casting in castings if crew else ():
        mage = power.mages[fold(casting.mage)]
        weeks = at_speed(
            (summoning_weeks if casting.form is Form.SUMMONING else spell_weeks)(casting.level), mage.speed
        )
        if started is not None:
            starts = started
        else:
            starts = max(now, mage.busy_until) if ready is None else max(0, ready - weeks)
        ends = max(now, starts + weeks) if ready is None else ready
        if reading.rules.one_preparation_at_a_time and ends > max(now, mage.busy_until):
            power.put(replace(mage, busy_until=ends))
        label = f"{show_turn(reading.turn)}; adopted; copy={casting.number}" if casting.then is State.ACTIVE else ""
        yield replace(casting, starts=starts, ready=ends, label=label)


def _enchanted(power: Power, casting: Casting) -> Unit | None:
    """The unit on one of whose batches the casting has to sit. Summoned beings are no batches."""
    unit = power.units.get(fold(casting.unit))
    if not unit or casting.form is not Form.ENCHANTMENT or casting.then is State.STORED:
        return None
    return None if unit.design.kind is Kind.SUMMONED and not unit.batches else unit


class _Army:
    """The capabilities that each batch of each unit carries so far."""

    def __init__(self) -> None:
        self.carried: dict[str, Counter[int]] = defaultdict(Counter)
        self.heaps: dict[str, list[tuple[int, int]]] = {}
        """Each unit's batches as (load, number), from when the first of its castings is placed."""

    def load(self, cells: Cells, unit: Unit, castings: list[Casting], *, waived: bool = False) -> None:
        carried = self.carried[unit.name]
        for casting in castings:
            carried[casting.batch] += casting.capabilities
        if missing := [casting.batch for casting in castings if casting.batch not in unit.batches]:
            has = show_batches({number: batch.share for number, batch in unit.batches.items()}) or "none"
            cells.fault("Batch", f"{unit.name} has no batch {missing[0]}; it has {has}", "enchantment-limit")
        elif not waived and (over := [c.batch for c in castings if carried[c.batch] > MOST_PER_BATCH]):
            message = (
                f"batch {over[0]} of {unit.name} would carry {carried[over[0]]}, past the limit of {MOST_PER_BATCH}; "
                f"remove one, or add the option {WAIVED} if the moderator allowed it"
            )
            cells.fault("Batch" if cells.has("Batch") else "Unit", message, "enchantment-limit")

    def place(self, cells: Cells, unit: Unit, castings: list[Casting]) -> list[Casting]:
        """Puts each on a batch of its own: those that carry the fewest, lowest number first.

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
    """Oldest first. Neighbours that differ in nothing, or only in being on the next batch, share a row."""
    carried: Counter[tuple[str, int]] = Counter()
    runs: list[tuple[RowValues, list[int]]] = []
    for _, casting in sorted(power.castings.items()):
        carried[casting.unit, casting.batch] += casting.capabilities
        over = carried[casting.unit, casting.batch] > MOST_PER_BATCH or not casting.batch
        cells = casting_line(casting, waived=over and _enchanted(power, casting) is not None)
        if runs and runs[-1][0] == cells and _continues(runs[-1][1], casting.batch):
            runs[-1][1].append(casting.batch)
        else:
            runs.append((cells, [casting.batch]))
    return [cells | _extent(batches) for cells, batches in runs]


def _continues(batches: list[int], batch: int) -> bool:
    first = batches[0]
    last = batches[-1]
    return first == last == batch or (first > 0 and batch == last + 1 == first + len(batches))


def _extent(batches: list[int]) -> RowValues:
    first = batches[0]
    last = batches[-1]
    return line(
        {"Count": len(batches) if batches[1:] else None, "Batch": f"#{first}-{last}" if last > first else first or None}
    )
