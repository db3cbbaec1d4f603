"""Jamming fields. One works from its own release, if its dice and any counter let it, until it is ended."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.world import World
from loe.engine.phases.timeline import BEFORE_BATTLES, Moment, Timeline
from loe.rules.text import name_key


class _Field(NamedTuple):
    enchantment: tuple[int, int] | None = None
    """Its power and its number. The moderator's fields have none."""
    starts: Moment = Moment(BEFORE_BATTLES)
    ends: int | None = None
    """The stage in which it is ended."""

    def works_at(self, moment: Moment) -> bool:
        return self.starts <= moment and (self.ends is None or moment.stage < self.ends)


class Jamming:
    """All the fields of a month, once the dice of those that are resolved have been rolled."""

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
            field.enchantment != (power.id, casting.number) and field.works_at(moment)
            for category in casting.magic
            for field in self._fields.get((name_key(casting.place), category), ())
        )

    def _fields_of(self, power: Power) -> Iterator[tuple[Casting, _Field]]:
        timeline = self._timelines[power.id]
        releases = {release.casting.number: release for release in power.log.releases}
        lasting = [(casting, None) for casting in power.castings.values() if casting.state is State.ACTIVE]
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
