"""A whole month, or one battle phase of it: plan each power, contest, roll and close."""

from collections.abc import Container

from msgspec import Struct, field

from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import fold, unknown
from loe.turn.closing import close_month, file_report
from loe.turn.contest import Meeting, carried_watches, judge, meetings
from loe.turn.events import happen
from loe.turn.plan import plan
from loe.turn.questions import Answer, Question
from loe.turn.records import Report
from loe.turn.rolling import resolve_releases
from loe.turn.world import Referee, World


class Month(Struct, frozen=True):
    """What came of a month. `reports` are by power id."""

    turn: int
    reports: dict[int, Report] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    news: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def run_month(world: World, referee: Referee) -> Month:
    """Plays the open month on `world`, whatever is missing or unanswered: stopping for that is the caller's choice."""
    turn, setting, powers, inbox = world.turn, world.setting(referee.rules), world.playing, world.inbox
    for power in world.missing:
        power.tell("No orders came in, so only standing orders ran.")
    questions = [question for power in powers for question in plan(power, world.submission(power), setting)]
    met = meetings(powers, setting)
    resolve_releases(world, referee, held=judge(met, setting))
    close_month(world, referee.rules)
    warnings = [problem for row in inbox.events.values() for problem in happen(world, referee.rules, row)]

    reports = {}
    for power in powers:
        if power.id in inbox.passes and not world.submission(power).orders:
            power.tell(f"Passed for the month; standing orders ran. ({inbox.passes[power.id]})")
        secrets = world.secrets(referee.seed, power.id) if referee.seed else ()
        reports[power.id] = file_report(power, turn, referee.rules, secrets, carried_watches(met, power, turn))
    month = Month(turn, reports, questions + [meeting.question for meeting in met], world.news, warnings)
    world.last_files = {id: sent.orders.digest for id, sent in inbox.submissions.items() if sent.orders}
    del world.inboxes[turn]
    world.turn, world.settled, world.applied, world.news = turn + 1, [], [], []
    return month


def unanswered(questions: list[Question]) -> list[Problem]:
    return [
        Problem("ruling-open", f"{q.power} waits for ruling {q.id} ({' | '.join(q.answers)}): {q.facts}")
        for q in questions
        if q.is_open
    ]


def settle_phase(world: World, referee: Referee, phase: str) -> list[Question]:
    """Plays each power that fights in the phase as far as its last order there, then resolves the phase for good."""
    setting = world.setting(referee.rules)
    if fold(phase) in map(fold, world.settled):
        raise Refused(Problem("phase-settled", f"{phase} is settled already; name the next phase"))
    trial = world.copy()
    foreseen = _meetings_in(trial, referee, phase)
    last_orders = _last_orders_in(trial, phase, {meeting.watch.order for meeting in foreseen})
    asked = {meeting.question.id for meeting in foreseen}
    fighting = [power for power in world.playing if power.id in last_orders]
    questions = [q for power in fighting for q in plan(power, world.submission(power), setting, last_orders[power.id])]
    met = [meeting for meeting in meetings(world.playing, setting, phase) if meeting.question.id in asked]
    questions += [meeting.question for meeting in met]
    if referee.seed:
        refuse_if(unanswered(questions))
        deferred = (meeting.question.id for meeting in met if meeting.question.answer is Answer.DEFER)
        refuse_if(Problem("ruling-open", f"a settled phase cannot defer a counter; answer {id}") for id in deferred)
    judge(met, setting)
    resolve_releases(world, referee, phase)
    world.settled.append(phase)
    return questions


def _meetings_in(trial: World, referee: Referee, phase: str) -> list[Meeting]:
    """Plans the whole month on `trial`, so that a settling asks nothing that the month's dry run does not list."""
    setting = trial.setting(referee.rules)
    for power in trial.playing:
        plan(power, trial.submission(power), setting)
    return [meeting for meeting in meetings(trial.playing, setting) if fold(meeting.release.phase) == fold(phase)]


def _last_orders_in(trial: World, phase: str, watching: Container[str]) -> dict[int, str]:
    """By power, its last order that names the phase or counters in it."""
    results = [(power.id, result) for power in trial.playing for result in power.log.results]
    phases = {fold(name): name for _, result in results if (name := result.row.cells.get("Phase"))}
    if fold(phase) not in phases:
        message = f"the orders submitted for {show_turn(trial.turn)} have {unknown('phase', phase, phases.values())}"
        raise Refused(Problem("unknown-phase", message))
    return {id: r.id for id, r in results if r.id in watching or fold(r.row.cells.get("Phase", "")) == fold(phase)}
