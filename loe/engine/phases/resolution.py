"""Resolving releases in the order in which they happen: each mage's module rolls or gives odds, then jamming applies.

A power's month falls into stages: before its battles, in a phase, after that phase, in the next, and so on. Settling a
phase plays a power's rows down to its last one in that phase, so a row outside battle comes before each phase that has
a row below it. That is why a month run whole gives what it gives phase by phase. No status or cost depends on this.
"""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.battles import phases_of
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import MODULE_ADVICE, Release, Result
from loe.engine.model.world import GameConfig, World
from loe.modules.attached import Attachment
from loe.modules.dice import SecretDice
from loe.modules.protocol import Scene
from loe.modules.risk import PlannedRelease, RiskTracker
from loe.rules.calendar import WEEKS_PER_MONTH, first_week, show_turn, turn_of
from loe.rules.ranks import Rank, people_covered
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
        self._promotions = [gain for gain in power.gains if gain.origin in self._rows]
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

    def rank_at(self, release: Release, mage: Mage) -> Rank:
        """The mage's rank at the release, before any training that is ordered below it."""
        row = self._rows.get(release.order, -1)
        later = (gain for gain in self._promotions if gain.mage == mage.name and self._rows[gain.origin] > row)
        return next((gain.ranks[0] for gain in later if gain.ranks), mage.rank)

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
    phase = name_key(result.row.cells.get("Phase", ""))
    return "" if phase and any(each.code in ("phase-settled", "unknown-phase") for each in result.problems) else phase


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
            for casting, zone in self._fields_of(power):
                for category in casting.jams:
                    self._fields[name_key(casting.place), category].append(zone)

    def covers(self, power: Power, release: Release) -> bool:
        """Whether a field jams the release. A field does not jam its own release."""
        casting = release.casting
        moment = self._timelines[power.id].moment(release)
        return any(
            zone.enchantment != (power.id, casting.number) and zone.starts <= moment and moment.stage < zone.ends
            for category in casting.magic
            for zone in self._fields.get((name_key(casting.place), category), ())
        )

    def _fields_of(self, power: Power) -> Iterator[tuple[Casting, _Field]]:
        timeline = self._timelines[power.id]
        releases = {release.casting.number: release for release in power.log.releases}
        lasting = [(casting, math.inf) for casting in power.castings.values() if casting.state is State.ACTIVE]
        ended = [(ending.casting, ending.stage) for ending in timeline.endings(power)]
        for casting, ends in (*lasting, *ended):
            if not casting.jams:
                continue
            zone = _Field(enchantment=(power.id, casting.number), ends=ends)
            release = releases.get(casting.number)
            if release is None:
                yield casting, zone
            elif release.resolved and not release.spoiled:
                yield casting, zone._replace(starts=timeline.moment(release))


CastingKey: TypeAlias = tuple[int, int]
"""A power's id and a casting's number."""


class Scope(Struct, frozen=True):
    """The releases that are dealt with at one go."""

    due: set[CastingKey] = field(default_factory=set)
    """To be resolved."""
    rolled: set[CastingKey] = field(default_factory=set)
    """To be rolled. One that is not also due can still be countered."""
    orders: set[tuple[int, str]] = field(default_factory=set)
    """For a phase, each power's orders that it depends on."""


def resolve_releases(world: World, config: GameConfig, held: Collection[CastingKey] = ()) -> None:
    """Resolves all that is left of the month. The `held` releases are rolled and jammed too: only verdicts wait."""
    for power in world.playing:
        for position, release in enumerate(power.log.releases):
            # One that was carried over keeps its outcome, but its dice are in last month's report.
            if release.rolls and turn_of(release.week) < world.turn:
                power.log.releases[position] = replace(release, rolls=(), secret=0)
    waiting = {_key(power, each) for power in world.playing for each in power.log.releases if not each.resolved}
    resolve_scope(world, config, Scope(due=waiting, rolled=waiting), planned=world, held=held)


def scope_of_phase(planned: World, phase: str) -> Scope:
    """What settling a phase resolves: its releases, earlier jamming at their places, and their mages' earlier dice."""
    phases = phase_order(planned)
    releases = (release for power in planned.playing for release in power.log.releases)
    places = {name_key(release.casting.place) for release in releases if name_key(release.phase) == name_key(phase)}

    def jams_it(casting: Casting) -> bool:
        return bool(casting.jams) and name_key(casting.place) in places

    scope = Scope()
    for power in planned.playing:
        timeline = Timeline(power, planned.turn, phases)
        stage = timeline.stage_of(phase)
        so_far = [each for each in power.log.releases if not each.resolved and timeline.moment(each).stage <= stage]
        due = [each for each in so_far if name_key(each.phase) == name_key(phase) or jams_it(each.casting)]
        casters = (power.mages.get(name_key(release.casting.mage)) for release in due)
        mages = {mage.name for mage in casters if mage and mage.module}
        rolled = [release for release in so_far if release.casting.mage in mages]
        endings = [ending for ending in timeline.endings(power) if ending.stage <= stage and jams_it(ending.casting)]
        scope.due.update(_key(power, release) for release in due)
        scope.rolled.update(_key(power, release) for release in rolled)
        scope.orders.update((power.id, release.order) for release in due + rolled)
        scope.orders.update((power.id, ending.order) for ending in endings)
    return scope


def resolve_scope(
    world: World, config: GameConfig, scope: Scope, *, planned: World, held: Collection[CastingKey] = ()
) -> None:
    """Rolls, jams and ends the releases in scope. `planned`, with every order played, gives the month's order."""
    phases = phase_order(planned)
    for power in world.playing:
        if positions := _positions(power, scope.rolled):
            ahead = planned.powers[power.id]
            timeline = Timeline(ahead, world.turn, own_order(planned, ahead, phases))
            Roller(world, config, power, timeline).roll(positions)

    due = [(power, position) for power in world.playing for position in _positions(power, scope.due)]
    for power, position in due:
        release = power.log.releases[position]
        power.log.releases[position] = replace(release, resolved=_key(power, release) not in held)

    jamming = Jamming(world, {power.id: Timeline(power, world.turn, phases) for power in planned.playing})
    for power, position in due:
        release = power.log.releases[position]
        is_carried = turn_of(release.week) < world.turn
        if not is_carried and jamming.covers(power, release):
            power.log.releases[position] = replace(release, jammed=True)
            power.tell(f"{release.casting.name} was weakened by jamming at {release.casting.place}.", "jammed")
        lasting = power.castings.get(release.casting.number)
        if lasting and lasting.state is State.ACTIVE and (release.fails or (release.spoiled and release.resolved)):
            power.drop(lasting.number)


def _key(power: Power, release: Release) -> CastingKey:
    return power.id, release.casting.number


def _positions(power: Power, keys: set[CastingKey]) -> list[int]:
    releases = enumerate(power.log.releases)
    return [position for position, release in releases if not release.resolved and _key(power, release) in keys]


class Roller:
    """Rolls for one power's releases, or works out their odds.

    No verdict changes a die: a countered casting is rolled, and counts as sustained until the month's end.
    """

    def __init__(self, world: World, config: GameConfig, power: Power, timeline: Timeline) -> None:
        self._world = world
        self._config = config
        self._power = power
        self._timeline = timeline
        self._secrets = world.secrets(config.seed, power.id) if config.seed else ()
        spent = world.spent_secrets(power.id)
        self._rolled_before = {label: secret for secret, labels in enumerate(spent) for label in labels}
        self._risks = RiskTracker(config.rules, in_doubt=_may_fire(power))
        rolled = sorted((release for release in power.log.releases if release.module), key=lambda each: each.week)
        self._latest_weeks = {release.casting.mage: release.week for release in rolled}
        self._endings = deque(sorted(timeline.endings(power), key=lambda ending: ending.stage))
        self._ends = {ending.casting.number: ending.stage for ending in self._endings}
        self._sustained: defaultdict[tuple[str, Form], dict[int, int]] = defaultdict(dict)
        """By mage and form, the level of each numbered casting that she keeps up."""
        active = (casting for casting in power.castings.values() if casting.state is State.ACTIVE)
        countered = (release.casting for release in power.log.releases if release.spoiled)
        left_out = {release.casting.number for release in power.log.releases if release.fails or not release.module}
        for casting in (*active, *(ending.casting for ending in self._endings), *countered):
            if casting.number not in left_out:
                self._sustained[casting.mage, casting.form][casting.number] = casting.level

    def roll(self, positions: Iterable[int]) -> None:
        """Rolls the releases at those positions in the power's log, in the order in which they happen."""
        releases = self._power.log.releases
        moments = {position: self._timeline.moment(releases[position]) for position in positions}
        for position in sorted(moments, key=lambda position: (moments[position], position)):
            stage = moments[position].stage
            while self._endings and self._endings[0].stage <= stage:
                ended = self._endings.popleft().casting
                self._sustained[ended.mage, ended.form].pop(ended.number, None)
            release = releases[position]
            mage = self._power.mages.get(name_key(release.casting.mage))
            if mage and mage.module and not release.module:
                releases[position] = self._release(release, mage, mage.module, stage)

    def _release(self, release: Release, mage: Mage, attachment: Attachment, stage: int) -> Release:
        casting = release.casting
        opens = first_week(self._world.turn)
        # Battles count as fought in the month's last week.
        week = opens + WEEKS_PER_MONTH - 1 if release.phase else max(release.week, opens)
        week = max(week, self._latest_weeks.get(mage.name, 0))
        self._latest_weeks[mage.name] = week
        release = replace(release, week=week, module=attachment.module)
        lasts = casting.number not in self._ends or stage < self._ends[casting.number]
        step = PlannedRelease(
            attachment,
            self._scene(release, mage),
            is_enchantment=lasts and casting.form is Form.ENCHANTMENT,
            is_summoning=lasts and casting.form is Form.SUMMONING,
        )
        if self._secrets:
            release = self._with_dice(release, mage, step)
        else:
            risk = self._risks.risk(mage.name, mage.memory, step)
            release = replace(release, odds=risk.odds, odds_are_estimates=risk.is_estimate)
        if lasts and not release.fails:
            self._sustained[mage.name, casting.form][casting.number] = casting.level
        return release

    def _with_dice(self, release: Release, mage: Mage, step: PlannedRelease) -> Release:
        casting = release.casting
        secret = self._rolled_before.get(casting.label, len(self._secrets) - 1)
        dice = SecretDice(self._secrets[secret], casting.label)
        result = step.attachment.resolve(step.scene, mage.memory, self._config.rules, self._config.tables, dice)
        if result.memory != mage.memory:
            self._power.put(replace(mage, memory=result.memory))
        for flag in result.flags:
            self._power.tell(f"{mage.name}, releasing {casting.name}: {flag}", MODULE_ADVICE)
        return replace(
            release,
            rolls=tuple(dice.rolls),
            secret=secret,
            outcome=result.outcome,
            fails=result.fails,
            text=result.text,
            news=result.news,
        )

    def _scene(self, release: Release, mage: Mage) -> Scene:
        casting = release.casting
        place = self._world.places.get(name_key(casting.place))
        return Scene(
            magic=casting.magic,
            aoe=casting.aoe,
            tier=self._timeline.rank_at(release, mage).value,
            major=release.major,
            week=release.week,
            phase=f"{show_turn(self._world.turn)} {name_key(release.phase)}" if release.phase else "",
            weave=place.weave if place else "stable",
            enchantments=tuple(sorted(self._sustained[mage.name, Form.ENCHANTMENT].values())),
            summonings=len(self._sustained[mage.name, Form.SUMMONING]),
            targets=_targets(casting),
        )


def _targets(casting: Casting) -> int:
    if casting.target or casting.aoe:
        return people_covered(casting.aoe)
    return 1 if casting.form is Form.ENCHANTMENT else 0


def _may_fire(power: Power) -> set[str]:
    """The mages who hold a stored effect ready, and would roll for it if it met a casting."""
    stored = {casting.number for casting in power.castings.values() if casting.state is State.STORED}
    return {mage for watch in power.log.watches if watch.casting in stored for mage in watch.mages}
