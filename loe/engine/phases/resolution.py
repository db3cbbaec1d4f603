"""Resolving releases: each mage's module rolls, or gives its odds, and then jamming applies.

No status or cost depends on anything here.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import MODULE_ADVICE, Release
from loe.engine.model.world import GameConfig, World
from loe.engine.phases.timeline import Jamming, Timeline, own_order, phase_order
from loe.modules.attached import Attachment, resolve
from loe.modules.dice import SecretDice
from loe.modules.protocol import Scene
from loe.modules.risk import PlannedRelease, RiskTracker
from loe.rules.area import people_covered
from loe.rules.calendar import WEEKS_PER_MONTH, first_week, show_turn, turn_of
from loe.rules.text import name_key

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
        result = resolve(step.attachment, step.scene, mage.memory, self._config.rules, self._config.tables, dice)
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
            tier=mage.rank.value,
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
