"""A deferred counter goes into the next month with its releases, each as things stood in its phase."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.questions import Answer
from loe.engine.model.records import Release, Watch
from loe.engine.phases.contest.meetings import Meeting
from loe.rules.calendar import show_turn, turn_of


def deferred_releases(met: Sequence[Meeting]) -> set[tuple[int, int]]:
    """The (power, casting) pairs that cannot be resolved this month."""
    waiting = {meeting.targets for meeting in met if meeting.question.answer is Answer.DEFER}
    return {target.key for targets in waiting for target in targets.members}


def carried_watches(met: Sequence[Meeting], defender: Power, turn: int) -> list[Watch]:
    """A watch for each deferred question, narrowed to just that question."""
    return [
        replace(
            meeting.watch,
            mages=(meeting.opposition.mage.name,),
            phase=meeting.watch.phase if meeting.watch.only else _dated(meeting.watch.phase, turn),
            only=tuple(target.key for target in meeting.targets.members),
            deferred=meeting.opposition,
        )
        for meeting in met
        if meeting.defender == defender.id and meeting.question.answer is Answer.DEFER
    ]


def carried_releases(caster: Power, turn: int) -> list[Release]:
    """The releases that still wait for a counter to be judged."""
    return [
        replace(release, phase=_dated(release.phase, turn)) if turn_of(release.week) == turn else release
        for release in caster.log.releases
        if not release.resolved
    ]


def _dated(phase: str, turn: int) -> str:
    """Keeps a phase apart from a later month's of the same name."""
    return f"{phase} of {show_turn(turn)}" if phase else ""
