"""The questions that counters raise: one for each pair of a counter row and a casting row."""

from collections.abc import Container, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Power
from loe.engine.model.questions import VERDICTS, Answer, Question
from loe.engine.model.records import Opposition, Watch
from loe.engine.model.situation import Situation
from loe.engine.phases.contest.targets import ReleaseIndex, Target, Targets, describe_mage
from loe.engine.phases.contest.watchers import Watchers
from loe.rules import limits

_MOST_SEARCHED = 20_000
"""The most pairs of a watch and a casting among which a stored ruling is looked for."""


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
    return [meeting for defender in defenders for meeting in _defence(defender, index, situation)]


def narrowed(met: Sequence[Meeting], keys: Container[tuple[int, int]]) -> list[Meeting]:
    """The meetings with any of those (power, casting) pairs, against just those."""
    shared = {meeting.targets for meeting in met}
    left = {targets: Targets(target for target in targets.members if target.key in keys) for targets in shared}
    return [replace(meeting, targets=left[meeting.targets]) for meeting in met if left[meeting.targets]]


def _defence(defender: Power, index: ReleaseIndex, situation: Situation) -> Iterator[Meeting]:
    watchers = Watchers(defender)
    covered = [
        (watch, index.covered_by(watch, defender, watchers.skills(watch)))
        for watch in defender.log.watches
        if watchers.is_ready(watch)
    ]
    merge = sum(len(targets.rows) for _, targets in covered) > limits.COUNTER_PAIRS
    search = bool(situation.rulings) and sum(len(targets) for _, targets in covered) <= _MOST_SEARCHED
    for watch, targets in covered:
        if search:
            parts = _divide_as_ruled(watch, targets, situation, merge=merge)
        else:
            parts = [targets] if merge else targets.rows
        for part in parts:
            if watchers.is_ready(watch) and (meeting := _meet(defender, watchers, watch, part, situation)):
                yield meeting


def _divide_as_ruled(watch: Watch, targets: Targets, situation: Situation, *, merge: bool) -> list[Targets]:
    """A casting or a row that has a ruling of its own keeps its question. Version 0.1 asked about each casting."""

    def keeping_ruled(parts: Sequence[Targets]) -> list[Targets]:
        ruled = []
        rest: list[Target] = []
        for part in parts:
            if situation.ruling(_question_id(watch, part)):
                ruled.append(part)
            else:
                rest += part.members
        return [*ruled, Targets(rest)] if rest else ruled

    rows = [part for row in targets.rows for part in keeping_ruled(row.singles)]
    return keeping_ruled(rows) if merge else rows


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
