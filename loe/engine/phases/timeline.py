"""When each release happens within its month. The dice follow this order, and so do jamming fields.

A power's month falls into stages: before its battles, in a phase, after that phase, in the next, and so on. Settling a
phase plays a power's rows down to its last one in that phase, so a row outside battle comes before each phase that has
a row below it. That is why a month run whole gives what it gives phase by phase.
"""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, pairwise
from typing import NamedTuple

from loe.engine.model.battles import phases_of
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Result
from loe.engine.model.world import World
from loe.rules.calendar import turn_of
from loe.rules.text import name_key

BEFORE_BATTLES = 0


class Moment(NamedTuple):
    """A point in a power's month. `week` is 0 in a phase, where all happens at once."""

    stage: int
    week: int = 0


class Ending(NamedTuple):
    """An active casting that one of the month's orders ended."""

    casting: Casting
    order: str
    stage: int


class Timeline:
    """Places one power's planned releases in its month, given the `phases`, by folded name, in their order."""

    def __init__(self, power: Power, turn: int, phases: Sequence[str]) -> None:
        self._turn = turn
        self._stages = {phase: 2 * place + 1 for place, phase in enumerate(phases)}
        self._last_stage = 2 * len(phases) + 1
        self._rows = {result.id: row for row, result in enumerate(power.log.results)}
        self._watches = {watch.order for watch in power.log.watches}
        last_rows = {phase: row for row, phase in _battle_rows(power, turn, fired_too=True)}
        self._own_phases = sorted(last_rows, key=self._stages.__getitem__)
        self._played_down_to = list(accumulate((last_rows[phase] for phase in self._own_phases), max))

    def stage_of(self, phase: str) -> int:
        """The stage of that phase. An unknown one comes last."""
        return self._stages.get(name_key(phase), self._last_stage)

    def moment(self, release: Release) -> Moment:
        """When a release happens. What waits for a verdict at the month's end, or is fired then, comes last."""
        if turn_of(release.week) < self._turn:
            return Moment(self._last_stage)
        if release.phase:
            return Moment(self.stage_of(release.phase))
        if release.order in self._watches:
            return Moment(self._last_stage)
        return Moment(self._stage_outside_battle(release.order), release.week)

    def endings(self, power: Power) -> list[Ending]:
        """The active castings that the power's orders have ended so far."""
        endings = []
        for result in power.log.results:
            phase = _phase_of(result)
            for casting in result.took:
                if casting.state is State.ACTIVE and casting.number not in power.castings:
                    stage = self.stage_of(phase) if phase else self._stage_outside_battle(result.id)
                    endings.append(Ending(casting, order=result.id, stage=stage))
        return endings

    def _stage_outside_battle(self, order: str) -> int:
        """The stage of an order with no phase. An earlier month's, which has no row, is released at the opening."""
        phases_over = bisect_left(self._played_down_to, self._rows.get(order, -1))
        return self._stages[self._own_phases[phases_over - 1]] + 1 if phases_over else BEFORE_BATTLES


def phase_order(world: World) -> list[str]:
    """The settled phases, the declared ones, then the rest in an order that all rows agree with, if there is one."""
    fixed = _fixed_phases(world)
    named = [_open_phases(world, power, fired_too=False) for power in world.playing]
    fired = [_open_phases(world, power, fired_too=True) for power in world.playing]
    for sequences in (named + fired, named + [[phase] for phases in fired for phase in phases]):
        with suppress(CycleError):
            return [*fixed, *_merged(sequences)]
    return [*fixed, *dict.fromkeys(phase for phases in named + fired for phase in phases)]


def own_order(world: World, power: Power, phases: Sequence[str]) -> list[str]:
    """The phases as this power's rows have them. Where powers disagree, that is all that its check can know."""
    named = _open_phases(world, power, fired_too=False)
    is_named = set(named)
    in_turn = iter(named)
    return [next(in_turn) if phase in is_named else phase for phase in phases]


def _merged(sequences: Iterable[Sequence[str]]) -> list[str]:
    """One order of phases that all the sequences agree with. Where none decides, the alphabet does."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for phases in sequences:
        for phase in phases:
            sorter.add(phase)
        for earlier, later in pairwise(phases):
            sorter.add(later, earlier)
    sorter.prepare()
    merged: list[str] = []
    ready: list[str] = []
    while sorter.is_active():
        for phase in sorter.get_ready():
            heapq.heappush(ready, phase)
        merged.append(heapq.heappop(ready))
        sorter.done(merged[-1])
    return merged


def _fixed_phases(world: World) -> dict[str, None]:
    """The phases whose order the moderator has given, by settling or declaring them."""
    return dict.fromkeys(map(name_key, (*world.settled, *phases_of(world.battles))))


def _open_phases(world: World, power: Power, *, fired_too: bool) -> list[str]:
    """The power's phases whose order is left to the rows."""
    fixed = _fixed_phases(world)
    phases = dict.fromkeys(phase for _, phase in _battle_rows(power, world.turn, fired_too=fired_too))
    return [phase for phase in phases if phase not in fixed]


def _battle_rows(power: Power, turn: int, *, fired_too: bool) -> list[tuple[int, str]]:
    """Each row that names a phase, from the top; and each counter whose effect was fired in one."""
    released = (release for release in power.log.releases if fired_too and turn_of(release.week) == turn)
    fired = {release.order: name_key(release.phase) for release in released}
    phases = [_phase_of(result) or fired.get(result.id, "") for result in power.log.results]
    return [(row, phase) for row, phase in enumerate(phases) if phase]


def _phase_of(result: Result) -> str:
    """An order's folded phase. Empty if it came too late for it, or names one that is not declared."""
    is_outside = any(problem.code in ("phase-settled", "unknown-phase") for problem in result.problems)
    return "" if is_outside else name_key(result.row.cells.get("Phase", ""))


class _Field(NamedTuple):
    enchantment: tuple[int, int] | None = None
    """Its power and its number. The moderator's fields have none."""
    starts: Moment = Moment(BEFORE_BATTLES)
    ends: float = math.inf
    """The stage in which it is ended."""


class Jamming:
    """All the fields of a month, once the dice of those that are resolved have been rolled.

    A field works from its own release, if its dice and any counter let it, until it is ended.
    """

    def __init__(self, world: World, timelines: Mapping[int, Timeline]) -> None:
        self._timelines = timelines
        self._fields: defaultdict[tuple[str, str], list[_Field]] = defaultdict(list)
        for key, place in world.places.items():
            for category in place.jams:
                self._fields[key, category].append(_Field())
        for power in world.playing:
            for casting, field in self._fields_of(power):
                for category in casting.jams:
                    self._fields[name_key(casting.place), category].append(field)

    def covers(self, power: Power, release: Release) -> bool:
        """Whether a field jams the release. A field does not jam its own release."""
        casting = release.casting
        moment = self._timelines[power.id].moment(release)
        return any(
            field.enchantment != (power.id, casting.number) and field.starts <= moment and moment.stage < field.ends
            for category in casting.magic
            for field in self._fields.get((name_key(casting.place), category), ())
        )

    def _fields_of(self, power: Power) -> Iterator[tuple[Casting, _Field]]:
        timeline = self._timelines[power.id]
        releases = {release.casting.number: release for release in power.log.releases}
        lasting = [(casting, math.inf) for casting in power.castings.values() if casting.state is State.ACTIVE]
        ended = [(ending.casting, ending.stage) for ending in timeline.endings(power)]
        for casting, ends in (*lasting, *ended):
            if not casting.jams:
                continue
            field = _Field(enchantment=(power.id, casting.number), ends=ends)
            release = releases.get(casting.number)
            if release is None:
                yield casting, field
            elif release.resolved and not release.spoiled:
                yield casting, field._replace(starts=timeline.moment(release))
