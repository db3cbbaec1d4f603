"""Carrying out the moderator's answers to counters."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from loe.engine.model.castings import finish
from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.questions import VERDICTS, Answer, Ruling
from loe.engine.model.situation import Situation
from loe.engine.model.world import World
from loe.engine.phases.contest.meetings import Meeting
from loe.engine.phases.contest.targets import Target, Targets

_NO_VERDICT = {Answer.DENY: "not allowed", Answer.DEFER: "to be judged next month"}


class _Verdicts:
    """Of several verdicts on one release, the strongest holds."""

    def __init__(self) -> None:
        self.given: dict[tuple[int, int], Answer] = {}
        self._unvisited: dict[tuple[Targets, Answer], Iterator[Target]] = {}

    def give(self, verdict: Answer, targets: Targets, most: int | None) -> list[Target]:
        """It falls on the first that have none as strong, so that two counters of 5 stop 10. Returns those."""
        unvisited = self._unvisited.setdefault((targets, verdict), iter(targets.members))
        struck = list(islice((target for target in unvisited if self._is_weaker(target, verdict)), most))
        self.given |= dict.fromkeys((target.key for target in struck), verdict)
        return struck

    def _is_weaker(self, target: Target, verdict: Answer) -> bool:
        held = self.given.get(target.key, target.release.verdict)
        return not held or VERDICTS.index(Answer(held)) < VERDICTS.index(verdict)


def judge(world: World, met: Iterable[Meeting], situation: Situation) -> None:
    """Tells both sides each answer, fires stored effects, and writes the verdicts on the releases."""
    verdicts = _Verdicts()
    for meeting in met:
        ruling = meeting.question.ruling
        if not ruling or not meeting.question.answer:
            continue
        opposed = meeting.targets
        if ruling.answer in VERDICTS:
            most = 1 if meeting.opposition.fires_once else ruling.count
            struck = verdicts.give(ruling.answer, opposed, most)
            if most:
                opposed = Targets(struck or opposed.members[:most])
            if meeting.opposition.fires_once:
                _fire(world.powers[meeting.defender], meeting, situation)
        _tell(world, meeting, opposed, ruling)

    for caster in {power for power, _ in verdicts.given}:
        releases = world.powers[caster].log.releases
        for position, release in enumerate(releases):
            verdict = verdicts.given.get((caster, release.casting.number))
            if verdict and not release.resolved:
                releases[position] = replace(release, verdict=verdict.value)


def _tell(world: World, meeting: Meeting, opposed: Targets, ruling: Ruling) -> None:
    """Neither side learns the names of the other's mages or castings."""
    watch = meeting.watch
    outcome = f"{_NO_VERDICT.get(ruling.answer, ruling.answer)} ({ruling.reason})."
    means = f" with {watch.means}" if watch.means else ""
    for targets in opposed.by_caster:
        caster, release = targets.members[0]
        what = "a casting" if len(targets) == 1 else f"{len(targets)} castings"
        when = f" in {release.phase}" if watch.phase else ""
        world.powers[caster.id].tell(f"{targets.names} met a counter: {outcome}")
        world.powers[meeting.defender].tell(
            f"{meeting.opposition.mage.name} opposed {what} of {caster.name}{when}{means}: {outcome}"
        )


def _fire(defender: Power, meeting: Meeting, situation: Situation) -> None:
    watch = meeting.watch
    mage = meeting.opposition.mage
    assert meeting.opposition.effect
    label = f"opposed effect; {watch.order}; {mage.name}"
    effect = replace(meeting.opposition.effect, then=State.ACTIVE, mage=mage.name, label=label)
    finish(defender, situation, effect, phase=meeting.targets.members[0].release.phase, order=watch.order)
