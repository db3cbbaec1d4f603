"""A counter's watch: the releases that it covers, and who opposes each of them.

Many watches may cover the same thousands of releases, so they share one `Targets`, which works each thing out once.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from loe.engine.model.castings import is_within, names
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Casting, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import Opposition, Release, Watch
from loe.rules.calendar import turn_of
from loe.rules.text import name_key

Skills: TypeAlias = frozenset[frozenset[str]]
"""For each of some mages, the categories that she can counter."""

_MOST_NAMED = 3


class Target(NamedTuple):
    """A release that a counter may meet, with its caster."""

    caster: Power
    release: Release

    @property
    def key(self) -> tuple[int, int]:
        """The caster's id and the casting's number."""
        return (self.caster.id, self.release.casting.number)

    @property
    def attacker(self) -> Mage | None:
        """The mage who released it."""
        return self.caster.mages.get(name_key(self.release.casting.mage))


class Targets:
    """A group of releases that one question may cover."""

    def __init__(self, members: Iterable[Target]) -> None:
        self.members = tuple(members)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """What a question's id is made from, so that a ruling lapses if they change."""
        labels = sorted((target.caster.id, target.release.casting.label) for target in self.members)
        return labels[0] if len(labels) == 1 else (fingerprint(labels),)

    @cached_property
    def rows(self) -> list["Targets"]:
        """One group for each order row. An imported casting has none, and goes by its name."""
        return self._grouped(lambda release: (release.order or release.casting.name, name_key(release.phase)))

    @cached_property
    def alike(self) -> list["Targets"]:
        """Groups that the same mages are able and free to oppose."""
        return self._grouped(lambda release: (frozenset(release.casting.magic), name_key(release.phase)))

    @cached_property
    def by_caster(self) -> list["Targets"]:
        """One group for each caster."""
        return self._grouped(lambda release: None)

    def _grouped(self, key: Callable[[Release], Hashable]) -> list["Targets"]:
        """Groups the members by caster and `key`."""
        groups = defaultdict(list)
        for target in self.members:
            groups[target.caster.id, key(target.release)].append(target)
        return [Targets(members) for members in groups.values()]

    @cached_property
    def names(self) -> str:
        """The castings' names, which only their caster may be told."""
        castings = [target.release.casting for target in self.members]
        if len({casting.name for casting in castings}) > _MOST_NAMED:
            return f"{len(castings)} castings"
        return names(castings)

    @cached_property
    def facts(self) -> str:
        """For the moderator: who releases what, when and where."""
        rows = self.rows
        if len(rows) == 1:
            return _describe_row(self.members)
        first = "; ".join(_describe_row(row.members) for row in rows[:_MOST_NAMED])
        more = "; and more" if len(rows) > _MOST_NAMED else ""
        return f"{len(rows)} order rows release {len(self)} castings: {first}{more}"


def _describe_row(row: Sequence[Target]) -> str:
    caster, release = row[0]
    attackers = {mage.name: mage for target in row if (mage := target.attacker)}
    who = caster.name
    if attackers:
        best = max(attackers.values(), key=lambda mage: mage.rank)
        who = f"{describe_mage(best)} of {caster.name}"
    if len(attackers) > 1:
        who = f"{who}, with {len(attackers) - 1} more,"
    what = f"{release.casting} × {len(row)}" if len(row) > 1 else str(release.casting)
    when = f" in {release.phase}" if release.phase else ""
    where = f" at {release.casting.place}" if release.casting.place else ""
    return f"{who} releases {what}{when}{where}"


def describe_mage(mage: Mage) -> str:
    """A mage's name, rank and tier, for the moderator."""
    return f"{mage.name} ({mage.rank}, tier {mage.rank.value})"


class ReleaseIndex:
    """Every unresolved release, by caster, phase and place."""

    def __init__(self, powers: Iterable[Power], turn: int) -> None:
        self._carried: dict[tuple[int, int], Target] = {}
        self._having: defaultdict[tuple[str, object], list[Target]] = defaultdict(list)
        self._covered: dict[Hashable, Targets] = {}
        for power in powers:
            for target in (Target(power, release) for release in power.log.releases if not release.resolved):
                if turn_of(target.release.week) < turn:
                    self._carried[target.key] = target
                else:
                    for feature in _features(target):
                        self._having[feature].append(target)

    def covered_by(self, watch: Watch, defender: Power, skills: Skills, *, able: bool = True) -> Targets:
        """The releases that a watch may meet or, if not `able`, those that pass it for want of skill.

        Standard countermagic needs level 1 in every category of the casting; an opposed effect needs none. A release
        that was carried over meets only the watches carried with it.
        """
        if watch.only:
            return Targets(self._carried[key] for key in watch.only if able and key in self._carried)
        named = {"caster": watch.target, "phase": name_key(watch.phase), "place": name_key(watch.place)}
        wanted = frozenset(feature for feature in named.items() if feature[1])
        needed = None if watch.means else skills
        key = (defender.id, wanted, needed, able)
        if key not in self._covered:
            fewest = min((self._having[feature] for feature in wanted), key=len)
            self._covered[key] = Targets(
                target
                for target in fewest
                if target.caster is not defender
                and wanted.issubset(_features(target))
                and able == (needed is None or any(skill.issuperset(target.release.casting.magic) for skill in needed))
            )
        return self._covered[key]


def _features(target: Target) -> tuple[tuple[str, object], ...]:
    release = target.release
    return (
        ("caster", target.caster.id),
        ("phase", name_key(release.phase)),
        ("place", name_key(release.casting.place)),
    )


class Watchers:
    """One power's mages on watch. A stored effect fires once, and its mage can then fire no other in that phase."""

    def __init__(self, power: Power) -> None:
        self._power = power
        self._fired: set[int] = set()
        self._serving: dict[tuple[str, ...], list[Mage]] = {}
        self._skills: dict[tuple[str, ...], Skills] = {}
        self._busy = {
            (release.casting.mage, name_key(release.phase))
            for release in power.log.releases
            if release.phase and not release.unaided
        }

    def skills(self, watch: Watch) -> Skills:
        """The categories that each of the watch's mages can counter."""
        if watch.mages not in self._skills:
            self._skills[watch.mages] = frozenset(map(_can_counter, self._mages(watch)))
        return self._skills[watch.mages]

    def is_ready(self, watch: Watch) -> bool:
        """Whether the watch has a mage, and its opposed effect if it names one."""
        if watch.casting in self._fired:
            return False
        if watch.deferred:
            return not (watch.deferred.effect and self._has_given_up(watch.deferred.effect))
        if not self._mages(watch):
            return False
        if not watch.casting:
            return True
        effect = self._power.castings.get(watch.casting)
        if not effect or effect.state not in (State.STORED, State.ACTIVE):
            return False
        return not is_within(self._power, effect, "captive")

    def oppose(self, watch: Watch, release: Release) -> Opposition | None:
        """Who meets the release: the free mage of highest rank, else a distracted one, who fires no stored effect."""
        if watch.deferred:
            return watch.deferred
        effect = self._power.castings.get(watch.casting)
        fallback = None
        for mage in self._mages(watch):
            if not watch.means and not _can_counter(mage).issuperset(release.casting.magic):
                continue
            opposition = Opposition(mage=mage, effect=effect)
            if (mage.name, name_key(release.phase)) not in self._busy:
                return opposition
            if not fallback and not opposition.fires_once:
                fallback = replace(opposition, distracted=True)
        return fallback

    def fire(self, watch: Watch, opposition: Opposition, phase: str) -> None:
        """Notes that the watch's stored effect is used up, and its mage busy in that phase."""
        self._fired.add(watch.casting)
        if phase:
            self._busy.add((opposition.mage.name, name_key(phase)))

    def _mages(self, watch: Watch) -> list[Mage]:
        """The watch's mages who are in service, the highest rank first."""
        if watch.mages not in self._serving:
            mages = (self._power.mages[name_key(name)] for name in watch.mages)
            serving = (mage for mage in mages if mage.status == "active")
            self._serving[watch.mages] = sorted(serving, key=lambda mage: mage.rank, reverse=True)
        return self._serving[watch.mages]

    def _has_given_up(self, effect: Casting) -> bool:
        """Whether the power has spent or voided the effect. A deferred counter outlasts any other loss of it."""
        if effect.origin in self._power.voided:
            return True
        now = self._power.castings.get(effect.number)
        still_stored = now is not None and now.state is State.STORED
        return effect.state is State.STORED and not still_stored and effect.number in self._taken

    @cached_property
    def _taken(self) -> set[int]:
        return {casting.number for result in self._power.log.results if result.accepted for casting in result.took}


def _can_counter(mage: Mage) -> frozenset[str]:
    return frozenset(category for category, level in mage.magic.items() if level >= 1)
