"""Countermagic. The engine finds who may try and asks the moderator, then carries out or defers her verdict."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.castings import finish
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.questions import VERDICTS, Answer, Question, Ruling
from loe.engine.model.records import Opposition, Release, Watch
from loe.engine.model.situation import Situation
from loe.engine.model.world import World
from loe.engine.phases.watches import ReleaseIndex, Target, Targets, Watchers, describe_mage
from loe.rules import limits
from loe.rules.calendar import show_turn, turn_of
from loe.rules.text import plural


class Meeting(Struct, frozen=True, kw_only=True):
    """One watch against the releases on which its verdict may fall."""

    question: Question
    defender: int
    watch: Watch
    opposition: Opposition
    targets: Targets


def meetings(powers: Sequence[Power], situation: Situation) -> list[Meeting]:
    """Every counter that may be tried against an unresolved release."""
    defenders = [power for power in powers if power.log.watches]
    if not defenders:
        return []
    index = ReleaseIndex(powers, situation.turn)
    return [meeting for defender in defenders for meeting in _meetings_of(defender, index, situation)]


def meetings_with(met: Sequence[Meeting], keys: Container[tuple[int, int]]) -> list[Meeting]:
    """The meetings that involve any of those (power, casting) pairs, each cut down to just those."""
    shared = {meeting.targets for meeting in met}
    left = {targets: Targets(target for target in targets.members if target.key in keys) for targets in shared}
    return [replace(meeting, targets=left[meeting.targets]) for meeting in met if left[meeting.targets]]


def tell_of_unopposed(planned: World, world: World, keys: Container[tuple[int, int]] | None = None) -> None:
    """Tells each watch of the castings that none of its mages can counter: among `keys`, or else all.

    `planned` has every order played, and `world` is told. The castings' names and categories stay secret.
    """
    defenders = [power for power in planned.playing if power.log.watches]
    index = ReleaseIndex(planned.playing if defenders else (), planned.turn)
    for defender in defenders:
        watchers = Watchers(defender)
        passing: dict[Targets, list[str]] = {}
        for watch in filter(watchers.is_ready, defender.log.watches):
            targets = index.covered_by(watch, defender, watchers.skills(watch), able=False)
            passing.setdefault(targets, []).extend(watch.mages)
        for targets, mages in passing.items():
            due = Targets(target for target in targets.members if keys is None or target.key in keys)
            for some in due.by_caster:
                what = f"{plural(len(some), 'casting')} of {some.members[0].caster.name}"
                who = mages[0] if len(set(mages)) == 1 else "Your mages on watch"
                text = f"{who} could not counter {what}: that takes level 1 in each of a casting's categories."
                world.powers[defender.id].tell(text, "cannot-counter")


def _meetings_of(defender: Power, index: ReleaseIndex, situation: Situation) -> Iterator[Meeting]:
    watchers = Watchers(defender)
    covered = [
        (watch, index.covered_by(watch, defender, watchers.skills(watch)))
        for watch in defender.log.watches
        if watchers.is_ready(watch)
    ]
    merge = sum(len(targets.rows) for _, targets in covered) > limits.COUNTER_PAIRS
    for watch, targets in covered:
        parts = _merged(watch, targets, situation) if merge else targets.rows
        for part in parts:
            if watchers.is_ready(watch) and (meeting := _meet(defender, watchers, watch, part, situation)):
                yield meeting


def _merged(watch: Watch, targets: Targets, situation: Situation) -> list[Targets]:
    """Makes one question of all the rows, but for those that have a ruling of their own."""
    if not situation.rulings or len(targets.rows) > limits.COUNTER_PAIRS:
        return [targets]
    ruled = [row for row in targets.rows if situation.ruling(_question_id(watch, row))]
    rest = [target for row in targets.rows if row not in ruled for target in row.members]
    return [*ruled, Targets(rest)] if rest else ruled


def _question_id(watch: Watch, targets: Targets) -> str:
    return fingerprint(watch.order, *targets.identity)


def _meet(defender: Power, watchers: Watchers, watch: Watch, targets: Targets, situation: Situation) -> Meeting | None:
    for alike in targets.alike:
        release = alike.members[0].release
        if opposition := watchers.oppose(watch, release):
            break
    else:
        return None
    facts = f"{targets.facts}. {describe_mage(opposition.mage)} meets it with {_means(watch, opposition)}."
    question = situation.question(_question_id(watch, targets), "counter", defender.name, facts)
    if opposition.fires_once:
        targets = alike
        if question.answer in (*VERDICTS, Answer.DEFER):
            watchers.fire(watch, opposition, release.phase)
    elif len(targets) > 1:
        facts = f"{facts} Your answer holds for all {len(targets)}, unless you say how many."
        question = replace(question, facts=facts, castings=len(targets))
    return Meeting(question=question, defender=defender.id, watch=watch, opposition=opposition, targets=targets)


def _means(watch: Watch, opposition: Opposition) -> str:
    if not watch.means:
        state = "distracted by a casting of her own" if opposition.distracted else "undistracted"
        return f"standard countermagic, {state}"
    effect = opposition.effect or f"the technology of {watch.means}"
    if opposition.fires_once:
        return f"{effect}, which fires once, at the first casting that you do not deny, and is used up"
    return f"{effect}, which lasts"


_NO_VERDICT = {Answer.DENY: "not allowed", Answer.DEFER: "to be judged next month"}


class _Verdicts:
    """The verdict on each release. Of several, the strongest holds."""

    def __init__(self) -> None:
        self.given: dict[tuple[int, int], Answer] = {}
        self._unvisited: dict[tuple[Targets, Answer], Iterator[Target]] = {}

    def give(self, verdict: Answer, targets: Targets, most: int | None) -> list[Target]:
        """Gives it to the first `most` that have none as strong, so that two counters of 5 stop 10. Returns those."""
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
    """Tells both sides the answer. Neither learns the names of the other's mages or castings."""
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
