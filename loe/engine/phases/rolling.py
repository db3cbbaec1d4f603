"""Resolving releases: jamming, then each mage's module. No status or cost depends on anything here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import MODULE_ADVICE, Release
from loe.engine.model.world import GameConfig, World
from loe.modules.attached import resolve
from loe.modules.dice import SecretDice
from loe.modules.protocol import Scene
from loe.modules.risk import RiskTracker, Step
from loe.rules.area import people_covered
from loe.rules.calendar import WEEKS_PER_MONTH, first_week, show_turn
from loe.rules.text import fold


class _Jamming:
    """The moderator's fields and the active enchantments that jam, counted by place and category."""

    def __init__(self, world: World) -> None:
        self._fields = Counter((key, category) for key, place in world.places.items() for category in place.jams)
        self._enchantments: set[tuple[int, int]] = set()
        for power in world.playing:
            countered = {release.casting.number for release in power.log.releases if release.spoiled}
            for casting in power.castings.values():
                if casting.jams and casting.state is State.ACTIVE and casting.number not in countered:
                    self._fields.update((fold(casting.place), category) for category in casting.jams)
                    self._enchantments.add((power.id, casting.number))

    def cover(self, power: Power, casting: Casting) -> bool:
        """A field does not jam its own release."""
        own = casting.jams if (power.id, casting.number) in self._enchantments else ()
        return any(self._fields.get((fold(casting.place), each), 0) > (each in own) for each in casting.magic)


def resolve_releases(world: World, config: GameConfig, phase: str = "", held: Collection[tuple[int, int]] = ()) -> None:
    """Resolves one phase, or all that is left of the month, apart from the `held` (power, casting) pairs."""
    fields = _Jamming(world)
    for power in world.playing:
        releases = power.log.releases
        due = [
            position
            for position, release in enumerate(releases)
            if not release.resolved
            and (not phase or fold(release.phase) == fold(phase))
            and (power.id, release.casting.number) not in held
        ]
        phases = {name: n for n, name in enumerate(dict.fromkeys(["", *(fold(r.phase) for r in releases)]))}
        if not due:
            continue
        roller = _Roller(world, config, power)
        for position in sorted(due, key=lambda n: (_week(releases[n], world.turn), phases[fold(releases[n].phase)])):
            release = replace(releases[position], resolved=True)
            casting = release.casting
            if fields.cover(power, casting):
                release = replace(release, jammed=True)
                power.tell(f"{casting.name} was weakened by jamming at {casting.place}.", "jammed")
            releases[position] = release = roller.roll(release)
            if release.spoiled and (lasting := power.castings.get(casting.number)) and lasting.state is State.ACTIVE:
                power.drop(casting.number)


def _week(release: Release, turn: int) -> int:
    """Battles count as fought in the month's last week, so that their phases are rolled in order."""
    return first_week(turn) + WEEKS_PER_MONTH - 1 if release.phase else max(release.week, first_week(turn))


class Sustained:
    """What one mage keeps up: the level of each enchantment, and how many summonings."""

    def __init__(self, castings: Iterable[Casting] = ()) -> None:
        self.enchantments: list[int] = []
        self.summonings = 0
        for casting in castings:
            self.add(casting)

    def add(self, casting: Casting) -> None:
        if casting.form is Form.ENCHANTMENT:
            self.enchantments.append(casting.level)
        else:
            self.summonings += 1


class _Roller:
    """Rolls one power's releases in turn, keeping track of what each mage sustains."""

    def __init__(self, world: World, config: GameConfig, power: Power) -> None:
        self.world, self.config, self.power = world, config, power
        self.secrets = world.secrets(config.seed, power.id) if config.seed else ()
        self.rolled_before = {label: n for n, labels in enumerate(world.spent_secrets(power.id)) for label in labels}
        self.latest = {r.casting.mage: r.week for r in sorted(power.log.releases, key=lambda r: r.week) if r.module}
        pending = {release.casting.number for release in power.log.releases if not release.resolved}
        self.risks = RiskTracker(config.rules, in_doubt=_may_fire(power))
        self.sustained = defaultdict[str, Sustained](Sustained)
        for casting in power.castings.values():
            if casting.state is State.ACTIVE and casting.number not in pending:
                self.sustained[casting.mage].add(casting)

    def roll(self, release: Release) -> Release:
        casting, power = release.casting, self.power
        mage = power.mages.get(fold(casting.mage))
        if not mage or not mage.module or mage.status != "active":
            return release
        week = self.latest[mage.name] = max(_week(release, self.world.turn), self.latest.get(mage.name, 0))
        scene = scene_of(release, mage, week, self.world, self.sustained[mage.name])
        if not self.secrets:
            lasts = not release.spoiled
            step = Step(
                mage.module,
                scene,
                is_enchantment=lasts and casting.form is Form.ENCHANTMENT,
                is_summoning=lasts and casting.form is Form.SUMMONING,
            )
            risk = self.risks.risk(mage.name, mage.memory, step)
            release = replace(
                release, week=week, module=risk.module, odds=risk.odds, odds_are_estimates=risk.is_estimate
            )
        else:
            secret = self.rolled_before.get(casting.label, len(self.secrets) - 1)
            dice = SecretDice(self.secrets[secret], casting.label)
            result = resolve(mage.module, scene, mage.memory, self.config.rules, self.config.tables, dice)
            if result.memory != mage.memory:
                power.put(replace(mage, memory=result.memory))
            for flag in result.flags:
                power.tell(f"{mage.name}, releasing {casting.name}: {flag}", MODULE_ADVICE)
            release = replace(release, week=week, module=mage.module.module, rolls=tuple(dice.rolls), secret=secret)
            release = replace(release, outcome=result.outcome, fails=result.fails, text=result.text, news=result.news)
            if result.news:
                self.world.news.append(release.rumour)
        if casting.form is not Form.SPELL and not release.spoiled:
            self.sustained[mage.name].add(casting)
        return release


def _may_fire(power: Power) -> set[str]:
    """The mages who hold a stored effect ready, and would roll for it if it met a casting."""
    stored = {casting.number for casting in power.castings.values() if casting.state is State.STORED}
    return {mage for watch in power.log.watches if watch.casting in stored for mage in watch.mages}


def scene_of(release: Release, mage: Mage, week: int, world: World, sustained: Sustained) -> Scene:
    casting = release.casting
    place = world.places.get(fold(casting.place))
    return Scene(
        casting.magic,
        casting.aoe,
        mage.rank.value,
        release.major,
        week,
        f"{show_turn(world.turn)} {fold(release.phase)}" if release.phase else "",
        place.weave if place else "stable",
        tuple(sustained.enchantments),
        sustained.summonings,
        people_covered(casting.aoe) if casting.target or casting.aoe else int(casting.form is Form.ENCHANTMENT),
    )
