"""The releases that a watch covers.

Many watches may cover the same thousands of releases, so they share one `Targets`, which works each thing out once.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from loe.engine.model.castings import names
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Mage
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Watch
from loe.rules.calendar import turn_of
from loe.rules.text import fold

Skills: TypeAlias = frozenset[frozenset[str]]
"""For each of some mages, the categories that she can counter."""

_MOST_NAMED = 3


class Target(NamedTuple):
    caster: Power
    release: Release

    @property
    def key(self) -> tuple[int, int]:
        return (self.caster.id, self.release.casting.number)

    @property
    def attacker(self) -> Mage | None:
        return self.caster.mages.get(fold(self.release.casting.mage))


class Targets:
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
    def singles(self) -> list["Targets"]:
        return [Targets([target]) for target in self.members]

    @cached_property
    def rows(self) -> list["Targets"]:
        """By the order row that released them. An imported casting has none, and goes by its name."""
        return self._grouped(lambda release: (release.order or release.casting.name, fold(release.phase)))

    @cached_property
    def alike(self) -> list["Targets"]:
        """In groups that the same mages are able and free to oppose."""
        return self._grouped(lambda release: (frozenset(release.casting.magic), fold(release.phase)))

    @cached_property
    def by_caster(self) -> list["Targets"]:
        return self._grouped(lambda release: None)

    def _grouped(self, key: Callable[[Release], Hashable]) -> list["Targets"]:
        """Each group has one caster."""
        groups = defaultdict(list)
        for target in self.members:
            groups[target.caster.id, key(target.release)].append(target)
        return [Targets(members) for members in groups.values()]

    @cached_property
    def names(self) -> str:
        """For their caster."""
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

    def covered_by(self, watch: Watch, defender: Power, skills: Skills) -> Targets:
        """A release that was carried over meets only the watches that were carried with it.

        Standard countermagic needs level 1 in every category of the casting; an opposed effect needs none.
        """
        if watch.only:
            return Targets(self._carried[key] for key in watch.only if key in self._carried)
        named = {"caster": watch.target, "phase": fold(watch.phase), "place": fold(watch.place)}
        wanted = frozenset(feature for feature in named.items() if feature[1])
        needed = None if watch.means else skills
        key = (defender.id, wanted, needed)
        if key not in self._covered:
            fewest = min((self._having[feature] for feature in wanted), key=len)
            self._covered[key] = Targets(
                target
                for target in fewest
                if target.caster is not defender
                and wanted.issubset(_features(target))
                and (needed is None or any(skill.issuperset(target.release.casting.magic) for skill in needed))
            )
        return self._covered[key]


def _features(target: Target) -> tuple[tuple[str, object], ...]:
    release = target.release
    return (("caster", target.caster.id), ("phase", fold(release.phase)), ("place", fold(release.casting.place)))
