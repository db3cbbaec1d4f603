"""Who opposes a release for the watching power, and with what."""

from functools import cached_property

from msgspec.structs import replace

from loe.engine.model.castings import is_within
from loe.engine.model.holdings import Casting, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import Opposition, Release, Watch
from loe.engine.phases.contest.targets import Skills
from loe.rules.text import fold


class Watchers:
    """One power's mages on watch. A stored effect fires once, and its mage can then fire no other in that phase."""

    def __init__(self, power: Power) -> None:
        self._power = power
        self._fired: set[int] = set()
        self._serving: dict[tuple[str, ...], list[Mage]] = {}
        self._skills: dict[tuple[str, ...], Skills] = {}
        self._busy = {
            (release.casting.mage, fold(release.phase))
            for release in power.log.releases
            if release.phase and not release.unaided
        }

    def skills(self, watch: Watch) -> Skills:
        if watch.mages not in self._skills:
            self._skills[watch.mages] = frozenset(map(_can_counter, self._mages(watch)))
        return self._skills[watch.mages]

    def is_ready(self, watch: Watch) -> bool:
        """Whether it has a mage, and its opposed effect if it names one."""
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
        """The highest in rank who is free; failing that, one who is distracted, who cannot fire a stored effect."""
        if watch.deferred:
            return watch.deferred
        effect = self._power.castings.get(watch.casting)
        fallback = None
        for mage in self._mages(watch):
            if not watch.means and not _can_counter(mage).issuperset(release.casting.magic):
                continue
            opposition = Opposition(mage=mage, effect=effect)
            if (mage.name, fold(release.phase)) not in self._busy:
                return opposition
            if not fallback and not opposition.fires_once:
                fallback = replace(opposition, distracted=True)
        return fallback

    def fire(self, watch: Watch, opposition: Opposition, phase: str) -> None:
        self._fired.add(watch.casting)
        if phase:
            self._busy.add((opposition.mage.name, fold(phase)))

    def _mages(self, watch: Watch) -> list[Mage]:
        """Those in service, the highest rank first."""
        if watch.mages not in self._serving:
            mages = (self._power.mages[fold(name)] for name in watch.mages)
            serving = (mage for mage in mages if mage.status == "active")
            self._serving[watch.mages] = sorted(serving, key=lambda mage: mage.rank, reverse=True)
        return self._serving[watch.mages]

    def _has_given_up(self, effect: Casting) -> bool:
        """A deferred counter outlasts the loss of its effect, but not the power's spending it on something else."""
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
