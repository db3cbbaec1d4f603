"""Resolving releases: each mage's module, then jamming. No status or cost depends on anything here."""

from collections.abc import Collection
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.world import GameConfig, World
from loe.engine.phases.jamming import Jamming
from loe.engine.phases.roller import Roller
from loe.engine.phases.timeline import Timeline, own_order, phase_order
from loe.rules.calendar import turn_of
from loe.rules.text import fold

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
        _forget_reported_dice(power, world.turn)
    waiting = {_key(power, each) for power in world.playing for each in power.log.releases if not each.resolved}
    resolve_scope(world, config, Scope(due=waiting, rolled=waiting), planned=world, held=held)


def scope_of_phase(planned: World, phase: str) -> Scope:
    """The phase's releases, the jamming fields raised before it where it is fought, and their mages' earlier dice."""
    phases = phase_order(planned)
    releases = (release for power in planned.playing for release in power.log.releases)
    places = {fold(release.casting.place) for release in releases if fold(release.phase) == fold(phase)}

    def jams_it(casting: Casting) -> bool:
        return bool(casting.jams) and fold(casting.place) in places

    scope = Scope()
    for power in planned.playing:
        timeline = Timeline(power, planned.turn, phases)
        stage = timeline.stage_of(phase)
        so_far = [each for each in power.log.releases if not each.resolved and timeline.moment(each).stage <= stage]
        due = [each for each in so_far if fold(each.phase) == fold(phase) or jams_it(each.casting)]
        mages = {release.casting.mage for release in due if _has_module(power, release.casting.mage)}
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
    """`planned` is the world with every order played, from which the order of the month is known."""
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
        if release.fails or (release.spoiled and release.resolved):
            _end(power, release)


def _key(power: Power, release: Release) -> CastingKey:
    return power.id, release.casting.number


def _positions(power: Power, keys: set[CastingKey]) -> list[int]:
    releases = enumerate(power.log.releases)
    return [position for position, release in releases if not release.resolved and _key(power, release) in keys]


def _has_module(power: Power, name: str) -> bool:
    mage = power.mages.get(fold(name))
    return mage is not None and mage.module is not None


def _end(power: Power, release: Release) -> None:
    lasting = power.castings.get(release.casting.number)
    if lasting and lasting.state is State.ACTIVE:
        power.drop(lasting.number)


def _forget_reported_dice(power: Power, turn: int) -> None:
    """A release that was carried over keeps its outcome. Its dice are in the report that has their secret."""
    for position, release in enumerate(power.log.releases):
        if release.rolls and turn_of(release.week) < turn:
            power.log.releases[position] = replace(release, rolls=(), secret=0)
