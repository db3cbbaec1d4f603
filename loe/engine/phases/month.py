"""A whole month, or one battle phase of it: plan each power, contest, roll and close."""

from msgspec import Struct, field

from loe.engine.events import apply_event
from loe.engine.events.command import EventCommand
from loe.engine.model.battles import Battle, battle_of, phases_of
from loe.engine.model.event_records import EventRecord, event_id
from loe.engine.model.records import Release, Report, Result
from loe.engine.model.situation import Answer, Question
from loe.engine.model.world import GameConfig, World
from loe.engine.phases.closing import close_month, file_report
from loe.engine.phases.contest import carried_watches, judge, meetings, meetings_with, tell_of_unopposed
from loe.engine.phases.plan import begin_month, plan
from loe.engine.phases.resolution import resolve_releases, resolve_scope, scope_of_phase
from loe.rules.calendar import show_turn, turn_of
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.text import join_with_and, name_key, unknown


class Month(Struct, frozen=True):
    """What came of a month. `reports` are by power id."""

    turn: int
    reports: dict[int, Report] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    news: list[str] = field(default_factory=list)
    newsmakers: tuple[int, ...] | None = ()
    """The powers whose releases are news too, or None if any may be. Those lines are worded from their reports."""
    warnings: list[Problem] = field(default_factory=list)
    dropped_events: dict[str, list[Problem]] = field(default_factory=dict)
    """By key, the faults of each waiting event that could not happen."""
    battles: tuple[Battle, ...] = ()
    events: list[EventRecord] = field(default_factory=list)
    """All that happened in the month, before its orders or after them."""


def run_month(world: World, config: GameConfig) -> Month:
    """Plays the open month on `world`, whatever is missing or unanswered: stopping for that is the caller's choice."""
    turn = world.turn
    situation = world.situation(config.rules)
    powers = world.playing
    inbox = world.inbox
    for power in world.missing:
        power.tell("No orders came in, so only standing orders ran.")
    questions = [question for power in powers for question in plan(power, world.submission(power), situation)]
    met = meetings(powers, situation)
    questions += [meeting.question for meeting in met]
    tell_of_unopposed(world, world)
    deferred = judge(world, met, situation)
    resolve_releases(world, config, held=deferred)
    world.news += (f"A battle was fought at {battle.place}: {battle.name}." for battle in world.battles)
    if undeclared := [phase for phase in world.settled if not battle_of(world.battles, phase)]:
        world.news.append(f"A battle was fought: {join_with_and(undeclared)}.")
    close_month(world, config.rules, silent={power.id for power in powers if not world.submission(power).is_sent})
    faults = {key: apply_event(world, config.rules, row, id=event_id(turn, key)) for key, row in inbox.events.items()}
    dropped = {key: problems for key, problems in faults.items() if problems}
    warnings: list[Problem] = []
    for key, problems in dropped.items():
        words = f"the waiting event '{EventCommand.from_row(inbox.events[key])}' cannot happen"
        warnings += (problem.with_cause(f"{words}: {problem.cause}", "event-dropped") for problem in problems)

    reports = {}
    for power in powers:
        if power.id in inbox.passes and not world.submission(power).is_sent:
            power.tell(f"Passed for the month; standing orders ran. ({inbox.passes[power.id]})")
        secrets = world.secrets(config.seed, power.id) if config.seed else ()
        reports[power.id] = file_report(power, turn, config.rules, secrets, carried_watches(met, power, turn))
    month = Month(
        turn,
        reports=reports,
        questions=questions,
        news=world.news,
        newsmakers=tuple(id for id, report in reports.items() if public_releases(report)),
        warnings=warnings,
        dropped_events=dropped,
        battles=inbox.battles,
        events=world.events,
    )
    _open_next_month(world)
    return month


def public_releases(report: Report) -> list[Release]:
    """The month's releases that everyone hears of: doomsday spells, and those whose dice made news."""
    this_month = (release for release in report.releases if turn_of(release.week) >= report.turn)
    return [release for release in this_month if release.news or release.casting.doomsday]


def _open_next_month(world: World) -> None:
    submissions = world.inboxes.pop(world.turn).submissions
    world.last_files = {
        id: " ".join(file.digest for file in sent.files if not file.is_added)
        for id, sent in submissions.items()
        if sent.is_sent
    }
    world.turn += 1
    world.settled = []
    world.applied = []
    world.news = []
    world.events = []


def unanswered(questions: list[Question]) -> list[Problem]:
    """A problem for each question that stops the turn."""
    problems = []
    for question in questions:
        if question.is_open:
            choices = " | ".join(question.answers)
            message = f"{question.power} waits for a ruling ({choices}): {question.facts}"
            problems.append(Problem("ruling-open", message, remedy=WayOut.RULE, subject=question.id))
    return problems


def settle_phase(world: World, config: GameConfig, phase: str) -> list[Question]:
    """Opens the month, plays each fighting power as far as its last order in the phase, and resolves that for good."""
    situation = world.situation(config.rules)
    if name_key(phase) in map(name_key, world.settled):
        raise Refused(Problem("phase-settled", f"{phase} is settled already; name the next phase"))
    if battle := battle_of(world.battles, phase):
        first = next(each for each in battle.phases if name_key(each) not in map(name_key, world.settled))
        if name_key(first) != name_key(phase):
            raise Refused(Problem("phase-order", f"{first} comes before {phase} in {battle.name}; settle that first"))

    # The whole month is rehearsed on a copy, so that a settling asks nothing that the month's dry run does not list.
    trial = world.copy()
    for power in trial.playing:
        plan(power, trial.submission(power), situation)
    _check_phase_is_named(trial, phase)
    met = meetings(trial.playing, situation)
    judge(trial, met, situation)
    trial.settled.append(phase)
    scope = scope_of_phase(trial, phase)
    met = meetings_with(met, scope.due)
    needed = {order for _, order in scope.orders} | {meeting.watch.order for meeting in met}

    def is_needed(result: Result) -> bool:
        return result.id in needed or name_key(result.row.cells.get("Phase", "")) == name_key(phase)

    questions = []
    for power in world.playing:
        if results := list(filter(is_needed, trial.powers[power.id].log.results)):
            questions += plan(power, world.submission(power), situation, through=results[-1].id)
        else:
            questions += begin_month(power, world.submission(power), situation)
    questions += [meeting.question for meeting in met]
    if config.seed:
        refuse_if(unanswered(questions))
        deferred = (meeting.question.id for meeting in met if meeting.question.answer is Answer.DEFER)
        refuse_if(
            Problem("ruling-open", "a settled phase cannot defer a counter", remedy=WayOut.RULE, subject=id)
            for id in deferred
        )
    tell_of_unopposed(trial, world, scope.due)
    judge(world, met, situation)
    world.settled.append(phase)
    resolve_scope(world, config, scope, planned=trial)
    return questions


def open_for_latecomers(world: World, rules: HouseRules) -> None:
    """Once a phase has opened the month, opens it for any power that came into play since.

    Otherwise what changes hands would bring its income and upkeep to both powers, or to neither.
    """
    for power in world.playing if world.settled else ():
        if not power.log.opened:
            begin_month(power, world.submission(power), world.situation(rules))


def _check_phase_is_named(trial: World, phase: str) -> None:
    """A declared phase needs no orders, since troops may fight it alone."""
    if battle_of(trial.battles, phase):
        return
    if declared := phases_of(trial.battles):
        raise Refused(Problem("unknown-phase", unknown("declared phase", phase, declared)))
    rows = [result.row for power in trial.playing for result in power.log.results]
    phases = {name_key(row.cells["Phase"]): row.cells["Phase"] for row in rows if "Phase" in row.cells}
    if name_key(phase) not in phases:
        message = f"the orders submitted for {show_turn(trial.turn)} have {unknown('phase', phase, phases.values())}"
        raise Refused(Problem("unknown-phase", message))
