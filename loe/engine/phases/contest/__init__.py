"""Countermagic. The engine finds who may try and lays out the facts; the moderator says what came of it."""

from loe.engine.phases.contest.deferring import carried_releases, carried_watches, deferred_releases
from loe.engine.phases.contest.meetings import Meeting, meetings, narrowed
from loe.engine.phases.contest.verdicts import judge

__all__ = ["Meeting", "carried_releases", "carried_watches", "deferred_releases", "judge", "meetings", "narrowed"]
