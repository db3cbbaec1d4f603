"""Countermagic. The engine finds who may try and asks the moderator, then carries out or defers her verdict.

Many watches may cover the same thousands of releases, so they share one `Targets`, which works each thing out once.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.castings import finish, is_within, names
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Casting, Mage, State
from loe.engine.model.places import at_place
from loe.engine.model.power import Power
from loe.engine.model.records import Opposition, Release, Watch
from loe.engine.model.situation import VERDICTS, Answer, Question, Ruling, Situation
from loe.engine.model.world import World
from loe.rules import limits
from loe.rules.calendar import show_turn, turn_of
from loe.rules.text import name_key, plural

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
    mages = (caster.mages.get(name_key(target.release.casting.mage)) for target in row)
    attackers = {mage.name: mage for mage in mages if mage}
    who = caster.name
    if attackers:
        best = max(attackers.values(), key=lambda mage: mage.rank)
        who = f"{_describe_mage(best)} of {caster.name}"
    if len(attackers) > 1:
        who = f"{who}, with {len(attackers) - 1} more,"
    what = f"{release.casting} × {len(row)}" if len(row) > 1 else str(release.casting)
    when = f" in {release.phase}" if release.phase else ""
    return f"{who} releases {what}{when}{at_place(release.casting.place)}"


def _describe_mage(mage: Mage) -> str:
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
    caster, release = target
    return ("caster", caster.id), ("phase", name_key(release.phase)), ("place", name_key(release.casting.place))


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
            mages = (self._power.mages.get(name_key(name)) for name in watch.mages)
            serving = (mage for mage in mages if mage and mage.status == "active")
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
    index = ReleaseIndex(powers if defenders else (), situation.turn)
    met = []
    for defender in defenders:
        watchers = Watchers(defender)
        ready = filter(watchers.is_ready, defender.log.watches)
        covered = [(watch, index.covered_by(watch, defender, watchers.skills(watch))) for watch in ready]
        merge = sum(len(targets.rows) for _, targets in covered) > limits.COUNTER_PAIRS
        for watch, targets in covered:
            for part in _merged(watch, targets, situation) if merge else targets.rows:
                if watchers.is_ready(watch) and (meeting := _meet(defender, watchers, watch, part, situation)):
                    met.append(meeting)
    return met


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
    facts = f"{targets.facts}. {_describe_mage(opposition.mage)} meets it with {_means(watch, opposition)}."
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


def judge(world: World, met: Sequence[Meeting], situation: Situation) -> set[tuple[int, int]]:
    """Tells both sides each answer, fires stored effects, and writes the verdicts on the releases.

    Returns the (power, casting) pairs whose verdict is deferred.
    """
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
            if meeting.opposition.fires_once and (effect := meeting.opposition.effect):
                order, mage = meeting.watch.order, meeting.opposition.mage.name
                effect = replace(effect, then=State.ACTIVE, mage=mage, label=f"opposed effect; {order}; {mage}")
                phase = meeting.targets.members[0].release.phase
                finish(world.powers[meeting.defender], situation, effect, phase=phase, order=order)
        _tell(world, meeting, opposed, ruling)

    for caster in {power for power, _ in verdicts.given}:
        releases = world.powers[caster].log.releases
        for position, release in enumerate(releases):
            verdict = verdicts.given.get((caster, release.casting.number))
            if verdict and not release.resolved:
                releases[position] = replace(release, verdict=verdict.value)
    waiting = {meeting.targets for meeting in met if meeting.question.answer is Answer.DEFER}
    return {target.key for targets in waiting for target in targets.members}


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
