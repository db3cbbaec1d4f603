"""Countermagic. The engine finds who may try and lays out the facts; the moderator says what came of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.castings import finish, is_within
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Mage, State
from loe.engine.model.power import Power
from loe.engine.model.questions import Answer, Question
from loe.engine.model.records import Release, Watch
from loe.engine.model.situation import Situation
from loe.rules.calendar import show_turn, turn_of
from loe.rules.text import fold

_TRIED = (Answer.NO_EFFECT, Answer.WEAKENED, Answer.COUNTERED)


class Meeting(NamedTuple):
    """One watch against one release."""

    question: Question
    caster: Power
    release: Release
    defender: Power
    watch: Watch
    mage: Mage


def meetings(powers: Sequence[Power], situation: Situation, phase: str = "") -> list[Meeting]:
    """Every counter that may be tried against an unresolved release, in one phase or in the whole month."""
    index: defaultdict[object, list[tuple[Power, Release]]] = defaultdict(list)
    for power in powers:
        for release in power.log.releases:
            if not release.resolved and (not phase or fold(release.phase) == fold(phase)):
                for key in (power.id, ("phase", fold(release.phase)), ("place", fold(release.casting.place))):
                    index[key].append((power, release))
    return [meeting for defender in powers for meeting in _defence(defender, index, situation)]


def _defence(
    defender: Power, index: dict[object, list[tuple[Power, Release]]], situation: Situation
) -> Iterator[Meeting]:
    """A stored effect fires once, and its mage can then fire no other in that phase."""
    busy = {(r.casting.mage, fold(r.phase)) for r in defender.log.releases if r.phase and not r.unaided}
    fired: set[int] = set()
    for watch in defender.log.watches:
        effect = defender.castings.get(watch.casting)
        if watch.casting and (effect is None or effect.state not in (State.STORED, State.ACTIVE)):
            continue
        if effect and is_within(defender, effect, "captive"):
            continue
        once = effect is not None and effect.state is State.STORED
        key = watch.target or (("phase", fold(watch.phase)) if watch.phase else ("place", fold(watch.place)))
        for caster, release in index.get(key, ()):
            if caster is defender or watch.casting in fired or not _covers(watch, caster, release, situation.turn):
                continue
            able = _able(defender, watch, release)
            free = [mage for mage in able if (mage.name, fold(release.phase)) not in busy]
            if not (able := free if once else free or able):
                continue
            mage = max(able, key=lambda mage: mage.rank)
            facts = _facts(caster, release, defender, watch, mage, once=once, distracted=not free)
            id = fingerprint(watch.order, caster.id, release.casting.label)
            question = situation.question(id, "counter", defender.name, facts)
            yield Meeting(question, caster, release, defender, watch, mage)
            if once and question.answer in (*_TRIED, Answer.DEFER):
                fired.add(watch.casting)
                busy |= {(mage.name, fold(release.phase))} if release.phase else set()


def _covers(watch: Watch, caster: Power, release: Release, turn: int) -> bool:
    """A release that was carried over meets only the watches that were carried with it."""
    if turn_of(release.week) < turn:
        return (caster.id, release.casting.number) in watch.only
    return (
        not watch.only
        and (not watch.phase or fold(watch.phase) == fold(release.phase))
        and (not watch.place or fold(watch.place) == fold(release.casting.place))
    )


def _able(defender: Power, watch: Watch, release: Release) -> list[Mage]:
    """Standard countermagic needs level 1 in every category of the casting."""
    mages = [mage for name in watch.mages if (mage := defender.mages[fold(name)]).status == "active"]
    return [m for m in mages if watch.means or all(m.magic.get(category, 0) >= 1 for category in release.casting.magic)]


def _facts(
    caster: Power, release: Release, defender: Power, watch: Watch, mage: Mage, *, once: bool, distracted: bool
) -> str:
    casting = release.casting
    attacker = caster.mages.get(fold(casting.mage))
    by = f"{attacker.name} ({attacker.rank}, tier {attacker.rank.value}) of {caster.name}" if attacker else caster.name
    where = "".join(f" {word} {name}" for word, name in (("in", release.phase), ("at", casting.place)) if name)
    if not watch.means:
        means = f"standard countermagic, {'distracted by a casting of her own' if distracted else 'undistracted'}"
    else:
        effect = defender.castings.get(watch.casting) or f"the technology of {watch.means}"
        fate = "fires once, at the first casting that you do not deny, and is used up" if once else "lasts"
        means = f"{effect}, which {fate}"
    return f"{by} releases {casting}{where}. {mage.name} ({mage.rank}, tier {mage.rank.value}) meets it with {means}."


def judge(met: Sequence[Meeting], situation: Situation) -> set[tuple[int, int]]:
    """Writes the moderator's verdicts on the releases. Returns the (power, casting) pairs that were deferred."""
    verdicts: dict[tuple[int, int], Answer] = {}
    for question, caster, release, defender, watch, mage in met:
        if not question.ruling or (answer := question.answer) not in _TRIED:
            continue
        key = (caster.id, release.casting.number)
        verdicts[key] = max(answer, verdicts.get(key, answer), key=_TRIED.index)
        reason = f"{answer} ({question.ruling.reason})."
        caster.tell(f"{release.casting.name} met a counter: {reason}")
        how = f"{f' in {release.phase}' if watch.phase else ''}{f' with {watch.means}' if watch.means else ''}"
        defender.tell(f"{mage.name} opposed a casting of {caster.name}{how}: {reason}")
        if (effect := defender.castings.get(watch.casting)) and effect.state is State.STORED:
            label = f"opposed effect; {watch.order}; {mage.name}"
            effect = replace(effect, then=State.ACTIVE, mage=mage.name, label=label)
            finish(defender, situation, effect, release.phase, watch.order)

    for caster in {meeting.caster.id: meeting.caster for meeting in met}.values():
        for position, release in enumerate(caster.log.releases):
            if not release.resolved and (verdict := verdicts.get((caster.id, release.casting.number))):
                strongest = max(verdict, Answer(release.verdict or verdict), key=_TRIED.index)
                caster.log.releases[position] = replace(release, verdict=strongest.value)
    return {(m.caster.id, m.release.casting.number) for m in met if m.question.answer is Answer.DEFER}


def carried_watches(met: Sequence[Meeting], defender: Power, turn: int) -> list[Watch]:
    """The watches whose questions were deferred, narrowed to just those questions."""
    waiting: dict[Watch, list[tuple[int, int]]] = {}
    for meeting in met:
        if meeting.defender is defender and meeting.question.answer is Answer.DEFER:
            waiting.setdefault(meeting.watch, []).append((meeting.caster.id, meeting.release.casting.number))
    return [
        replace(watch, only=tuple(pairs), phase=watch.phase if watch.only else _dated(watch.phase, turn))
        for watch, pairs in waiting.items()
    ]


def carried_releases(caster: Power, turn: int) -> list[Release]:
    """The releases that still wait for a counter to be judged."""
    waiting = (release for release in caster.log.releases if not release.resolved)
    return [replace(r, phase=_dated(r.phase, turn)) if turn_of(r.week) == turn else r for r in waiting]


def _dated(phase: str, turn: int) -> str:
    """Keeps a phase apart from a later month's of the same name."""
    return phase and f"{phase} of {show_turn(turn)}"
