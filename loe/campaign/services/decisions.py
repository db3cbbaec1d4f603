"""The moderator's decisions, from a command, a form or a workbook: rulings, places, battles and events."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services import battles, events
from loe.campaign.services.battles import BattleCommand
from loe.campaign.services.intake import check_stamp, check_turn, collecting, is_known
from loe.campaign.services.voids import find_record, void_event
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Decide, SetPlace
from loe.engine.events.command import EventCommand
from loe.engine.events.powers import tell
from loe.engine.model.battles import Battle, parse_phases
from loe.engine.model.event_records import event_id
from loe.engine.model.holdings import Resource
from loe.engine.model.situation import VERDICTS, Answer, Question, Ruling, parse_answer, parse_count
from loe.engine.model.world import Place, World
from loe.modules.protocol import parse_weave
from loe.reports.data import Stamp, parse_stamp
from loe.rules.amounts import Amounts, parse_amounts, show_amounts
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.magic import parse_categories
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key, nearest, parse_name, plural, unknown
from loe.workbooks.layout import BATTLES, DRY_RUN, EVENTS_SHEET, HAPPENED, MODERATOR, MODERATOR_SHEETS, PLACES, RULINGS
from loe.workbooks.read.spreadsheet import Spreadsheet

_WITHDRAWN = "An event that waited for the orders is withdrawn."
_ANSWERING = ("Answer", "Price", "How many", "Delivery")
_QUESTION_ID = re.compile("q[0-9a-f]{8}")


class RulingCommand:
    """An answer to one of the month's questions, read from a row. To approve at a price or for a month is to set that.

    Figures that a form filled in from the ruling in the world `shown` are dropped if the answer has changed.
    """

    def __init__(self, cells: Cells, shown: World) -> None:
        if not cells.has("Price") and not cells.has("Delivery"):
            cells.require("Answer", by="a ruling")
        cells.require("Question", "Reason", by="a ruling")
        self.row = cells.row
        self.question = name_key(cells.text("Question"))
        price = cells.number("Price", parse_amounts, Amounts())
        count = cells.number("How many", parse_count, None)
        delivery = cells.get("Delivery", partial(parse_turn, now=shown.turn), None)
        answer = cells.get("Answer", parse_answer, Answer.APPROVE)
        if (old := shown.inbox.rulings.get(self.question)) and answer is not old.answer:
            price = {} if price == old.price else price
            count = None if count == old.count and answer not in VERDICTS else count
            delivery = None if delivery == old.delivery else delivery
        if answer is Answer.APPROVE and (price or delivery is not None):
            answer = Answer.PRICE if price else Answer.DELIVERY
        self.ruling = Ruling(answer, cells.text("Reason"), price, count, delivery)


class Decisions(Struct, frozen=True, kw_only=True):
    """All that one command, form or workbook decides. Its rows are those of the moderator's sheets."""

    rulings: Sequence[Row] = ()
    events: Sequence[EventCommand] = ()
    places: Sequence[Row] = ()
    battles: Sequence[Row] | None = None
    shown: World | None = None
    """The world from which the rows were filled in, if they were."""
    workbook: str = ""
    """What tells one workbook from another; empty for a command."""
    listed: frozenset[str] = frozenset()
    """The keys of the waiting events that the workbook has held."""
    taken_back: Mapping[str, Row] = field(default_factory=dict)
    """By event id, the workbook's row that asks for it, in the order in which the events happened."""


def decide(uow: UnitOfWork, decisions: Decisions) -> list[str]:
    """Apply take-backs, battles, places, events and rulings, in that order, and return a line for each change."""
    problems: list[Problem] = []
    done: list[str] = []
    shown = decisions.shown or World(uow.world.turn)
    declared = list(_read_battles(uow, decisions, shown, problems))
    places = list(_read_places(uow, decisions, shown, problems))
    rulings = list(_read_rulings(decisions.rulings, shown, problems))
    decisions = replace(decisions, events=[events.with_full_names(uow, command) for command in decisions.events])
    for id, row in reversed(list(decisions.taken_back.items())):
        try:
            done += void_event(uow, id, reason=row.cells["Take back"])
        except Refused as refusal:
            problems += (row.locate(replace(problem, column="Take back")) for problem in refusal.problems)
    with collecting(problems):
        done += battles.declare(uow, declared)
    for place, row in places:
        with collecting(problems):
            done += _set_place(uow, place, row)
    if immediate := events.not_yet_applied(uow, decisions.events, decisions.workbook):
        with collecting(problems):
            done += events.apply_events(uow, immediate)
    with collecting(problems):
        done += _store_for_the_month(uow, decisions, _coherent(rulings, problems), problems)
    refuse_if(problems)
    return done


def _store_for_the_month(
    uow: UnitOfWork, decisions: Decisions, commands: list[RulingCommand], problems: list[Problem]
) -> list[str]:
    """Stores the rulings and the waiting events, and tries them on a dry run."""
    changed = _changed_rulings(uow, commands)
    asked_before = uow.preview()[0].questions if changed and uow.world.inbox.rulings else []
    if changed:
        uow.perform(Decide(rulings=changed))
    # The rulings decide who casts, and so to which battle a loss belongs.
    if waiting := events.changes_to_waiting(uow, decisions.events, decisions.workbook, decisions.listed):
        uow.perform(Decide(events=waiting))
    if not changed and not waiting:
        return []
    month, _ = uow.preview()
    problems += [fault for key in waiting for fault in month.dropped_events.get(key, ())]
    if waiting:
        entered = {event_id(month.turn, key): str(EventCommand.from_row(row)) for key, row in waiting.items() if row}
        uow.entered |= entered
        uow.warnings += month.warnings
        records = [record for record in month.events if record.id in entered]
        uow.warnings += events.doubtful_destinations(uow.world, records)
        uow.warnings += events.report_warnings(uow.world, records)
    problems += _check_rulings(uow, commands, month.questions)
    uow.warnings += _lapsed_rulings(asked_before, month.questions, changed)
    asked = {question.id: f"{question.power}, {question.topic}" for question in month.questions}
    return [
        *(_describe_ruling(asked.get(id, f"Question {id}"), ruling) for id, ruling in changed.items()),
        *(f"After the orders: {EventCommand.from_row(row)}" if row else _WITHDRAWN for row in waiting.values()),
    ]


def _set_place(uow: UnitOfWork, place: Place, row: Row) -> list[str]:
    """Change a place, and return a line unless it is like that already."""
    if place == _place_called(uow.world, place.name):
        return []
    if not (reason := row.cells.get("Reason")):
        raise Refused(row.problem("unreadable", "a change to a place needs its Reason; fill it in", "Reason"))
    known = uow.world.known_places()
    if name_key(place.name) not in known and (guess := nearest(place.name, known.values())):
        message = f"{place.name} is charted as a new place; did you mean {guess}?"
        uow.warnings.append(row.problem("new-place", message, "Place"))
    uow.perform(SetPlace(place, reason))
    return [f"{place}. ({reason})"]


def _place_called(world: World, name: str) -> Place:
    return world.places.get(name_key(name), Place(name))


def _coherent(commands: Iterable[RulingCommand], problems: list[Problem]) -> list[RulingCommand]:
    """The last command for each question, leaving out as a problem any whose parts do not go together."""
    latest = {}
    for command in commands:
        ruling = command.ruling
        if ruling.count and ruling.answer not in VERDICTS:
            message = f"only {join_with_and(reversed(VERDICTS))} say how many; clear it, or change the answer"
            problems.append(command.row.problem("unreadable", message, "How many"))
        elif (ruling.delivery is None) == (ruling.answer is Answer.DELIVERY):
            message = "the answer delivery, and no other, takes a Delivery such as Y1 M6; change one of the two"
            problems.append(command.row.problem("unreadable", message, "Delivery", WayOut.GIVE_DELIVERY))
        elif bool(ruling.price) == (ruling.answer is Answer.PRICE):
            latest[command.question] = command
        else:
            message = "the answer price, and no other, takes a Price such as 6 Ether; change one of the two"
            problems.append(command.row.problem("unreadable", message, "Price"))
    return list(latest.values())


def _changed_rulings(uow: UnitOfWork, commands: Iterable[RulingCommand]) -> dict[str, Ruling]:
    """The rulings that are not in force already. A workbook may be an old one, so it is told what it replaces."""
    changed = {}
    for command in commands:
        old = uow.world.inbox.rulings.get(command.question)
        if old == command.ruling:
            continue
        changed[command.question] = command.ruling
        if old and command.row.file and old.answer != command.ruling.answer:
            message = f"this replaces your earlier answer to {command.question}, {old.answer}"
            uow.warnings.append(command.row.problem("replaced", message, "Answer"))
    return changed


def _check_rulings(uow: UnitOfWork, commands: Iterable[RulingCommand], questions: Sequence[Question]) -> list[Problem]:
    """Find answers that do not fit their questions.

    One with no question is kept: it may answer a dry run whose files have not been submitted yet.
    """
    asked = {question.id: question for question in questions}
    problems: list[Problem] = []
    for command in commands:
        answer, count, delivery = command.ruling.answer, command.ruling.count, command.ruling.delivery
        question = asked.get(command.question)
        problems += _check_price(uow.world, command, question)
        if delivery is not None and delivery < uow.world.turn:
            message = f"{show_turn(delivery)} has passed; give {show_turn(uow.world.turn)} or later"
            problems.append(command.row.problem("unreadable", message, "Delivery"))
        if question:
            if answer not in question.answers:
                message = f"{answer} does not answer a {question.topic}; choose {join_with_and(question.answers, 'or')}"
                problems.append(command.row.problem("unreadable", message, "Answer"))
            elif count and count > (most := question.castings or 1):
                message = f"that counter meets {plural(most, 'casting')}, not {count}; leave it out to mean all"
                problems.append(command.row.problem("unreadable", message, "How many"))
        elif not _QUESTION_ID.fullmatch(command.question):
            message = f"'{command.question}' is not the id of a question"
            problems.append(command.row.problem("unknown-question", message, "Question", WayOut.SEE_DRY_RUN))
        else:
            message = (
                f"question {command.question} does not arise, so this ruling is kept in case it does: either its "
                "order has not been submitted, or another ruling settled it, as when a stored counter has fired already"
            )
            uow.warnings.append(command.row.problem("unknown-question", message, "Question"))
    return problems


def _check_price(world: World, command: RulingCommand, question: Question | None) -> Iterator[Problem]:
    """Find unknown resources in a price. Until the question arises, any power may turn out to be the payer."""
    if not command.ruling.price:
        return
    payers = [world.power(question.power)] if question else world.playing
    resources: dict[str, Resource] = {}
    for power in payers:
        resources |= power.resources
        for proposal in (*power.proposals, *world.submission(power).proposals):
            resources |= {name_key(resource.name): resource for resource in proposal.resources}
    for name in command.ruling.price:
        if name_key(name) not in resources:
            message = unknown("resource", name, (resource.name for resource in resources.values()))
            yield command.row.problem("unreadable", message, "Price")


def _lapsed_rulings(
    before: Sequence[Question], after: Sequence[Question], given: Mapping[str, Ruling]
) -> Iterator[Problem]:
    """The earlier answers whose questions no longer arise, now that other rulings are `given`."""
    still_asked = {question.id for question in after}
    for question in before:
        if question.answer and question.id not in still_asked and question.id not in given:
            message = (
                f"your answer to {question.power}, {question.answer}, no longer applies, since this ruling settles "
                f"that question: {question.facts}"
            )
            yield Problem("ruling-lapsed", message)


def _describe_ruling(question: str, ruling: Ruling) -> str:
    answer = show_amounts(ruling.price) if ruling.price else ruling.answer
    count = f", for {plural(ruling.count, 'casting')}" if ruling.count else ""
    month = "" if ruling.delivery is None else f" in {show_turn(ruling.delivery)}"
    return f"{question}: {answer}{count}{month}. ({ruling.reason})"


def _read_events(
    uow: UnitOfWork, rows: Iterable[Row], problems: list[Problem]
) -> tuple[list[EventCommand], dict[str, Row]]:
    """Read the Events sheet as commands and, by event id, the rows that ask for a take-back.

    A waiting event that is cleared or marked Take back is left out, which withdraws it.
    """
    commands, taken_back = [], {}
    for row in rows:
        id = name_key(row.cells.get("Id", ""))
        is_cleared = id and row.cells.keys() <= {"Id", "Battle"}  # loe fills in both.
        if name_key(row.cells.get("When", "")) == HAPPENED:
            if id not in uow.world.voided_events:
                problems += map(row.locate, faults := _check_happened(uow, id, row))
                if "Take back" in row.cells and not faults:
                    taken_back[id] = row
        elif "Take back" not in row.cells and not is_cleared:
            cells = {column: text for column, text in row.cells.items() if column != "Id"}
            commands.append(EventCommand.from_row(replace(row, cells=cells)))
        elif "Id" not in row.cells:
            message = "only an event that has an Id can be taken back; clear this, or delete the row"
            problems.append(row.problem("unknown-event", message, "Take back"))
    return commands, taken_back


def _check_happened(uow: UnitOfWork, id: str, row: Row) -> list[Problem]:
    try:
        record = find_record(uow, id)
    except Refused as refusal:
        return [replace(problem, column="Id") for problem in refusal.problems]
    is_edited = EventCommand.from_row(row).key() != EventCommand.from_row(Row(record.cells)).key()
    message = f"event {id} has happened and cannot be edited; use Take back, or for a new event clear When and Id"
    return [Problem("unreadable", message, "When")] if is_edited else []


def _read_words(uow: UnitOfWork, file: Spreadsheet) -> Iterator[EventCommand]:
    """Read the Tell column of the Dry run sheet as private words."""
    table = None if file.is_csv else file.table(DRY_RUN)
    if not table or "Tell" not in table.columns:
        return
    uow.warnings += table.problems
    for row in table.rows:
        faults = tuple(problem for problem in row.problems if problem.column == "Tell")
        if "Tell" in row.cells or faults:
            sources = {"Power": "Power", "Subject": "Order", "Detail": "Tell"}
            cells = {ours: row.cells[theirs] for ours, theirs in sources.items() if theirs in row.cells}
            letters = {ours: row.letters[theirs] for ours, theirs in sources.items() if theirs in row.letters}
            told = replace(row, cells=cells | {"Event": tell.name}, letters=letters, problems=faults, warnings=())
            yield EventCommand.from_row(told)


def apply_workbook(uow: UnitOfWork, file: Spreadsheet, *, again: bool = False) -> list[str]:
    """Apply the decisions in the moderator's workbook, and return a line for each change."""
    problems: list[Problem] = []
    sheets = _read_sheets(uow, file, problems)
    stamp = _read_stamp(uow, sheets.get(MODERATOR.name, [Row({})])[0], again=again)
    written_from = uow.world_at(stamp.entry) if stamp and is_known(uow, stamp) else World(uow.world.turn)
    event_rows = sheets.get(EVENTS_SHEET.name, [])
    place_rows = sheets.get(PLACES.name, [])
    battle_rows = sheets.get(BATTLES.name)
    uow.warnings += [warning for row in (*(battle_rows or ()), *event_rows, *place_rows) for warning in row.warnings]

    entered_here = (key for key, row in uow.world.inbox.events.items() if row.file == file.name)
    commands, taken_back = _read_events(uow, event_rows, problems)
    decisions = Decisions(
        battles=battle_rows,
        places=place_rows,
        events=[*commands, *_read_words(uow, file)],
        taken_back=taken_back,
        rulings=[row for row in sheets.get(RULINGS.name, []) if any(map(Cells(row).has, _ANSWERING))],
        shown=written_from,
        workbook=str(stamp or "workbook"),
        listed=frozenset((*entered_here, *written_from.inbox.events)),
    )
    done: list[str] = []
    uow.keep_file(file.name, file.data)
    with collecting(problems):
        done = decide(uow, decisions)
    refuse_if(problems)
    return done


def _read_sheets(uow: UnitOfWork, file: Spreadsheet, problems: list[Problem]) -> dict[str, list[Row]]:
    sheets = {}
    for sheet in MODERATOR_SHEETS:
        if not file.is_csv and (table := file.table(sheet)):
            sheets[sheet.name] = table.rows
            problems += table.problems
            uow.warnings += table.warnings
    if not sheets:
        message = "this is not a moderator's workbook"
        raise Refused(Problem("unreadable", message, file=file.name, remedy=WayOut.SEE_DRY_RUN))
    uow.warnings += file.near_misses(sheet.name for sheet in MODERATOR_SHEETS)
    return sheets


def _read_stamp(uow: UnitOfWork, labels: Row, *, again: bool) -> Stamp | None:
    """Refuses a workbook of another month or campaign."""
    cells = Cells(labels)
    turn = cells.get("Turn", parse_turn, None)
    stamp = cells.get("Ledger", parse_stamp, None)
    refuse_if(cells.problems)
    refuse_if(check_turn(uow, labels, turn))
    refuse_if(check_stamp(uow, labels, stamp, again=again))
    return stamp


def _read_battles(
    uow: UnitOfWork, decisions: Decisions, shown: World, problems: list[Problem]
) -> Iterator[BattleCommand]:
    """In a workbook an unchanged row is skipped, and a deleted one withdraws its battle."""
    if decisions.battles is None:
        return
    deleted = {name_key(battle.name) for battle in shown.battles}
    needs = BATTLES.required if decisions.workbook else ["Battle"]
    for name, cells in _named_rows(decisions.battles, needs, "a battle", problems):
        deleted.discard(name_key(name))
        place = cells.get("Place", parse_name, "")
        phases = cells.get("Phases", parse_phases, tuple[str, ...]())
        if not cells.problems and Battle(name, place, phases) not in shown.battles:
            yield BattleCommand(name=name, place=place, phases=phases, source=cells.row)
    for battle in uow.world.battles:
        if name_key(battle.name) in deleted:
            yield BattleCommand(name=battle.name, withdraw=True)


def _read_places(
    uow: UnitOfWork, decisions: Decisions, shown: World, problems: list[Problem]
) -> Iterator[tuple[Place, Row]]:
    """A command leaves alone what it does not give. An unchanged row is skipped, so it takes back no later change."""
    parse_jamming = partial(parse_categories, categories=uow.settings.rules.categories)
    for name, cells in _named_rows(decisions.places, PLACES.required, "a place", problems):
        old = _place_called(uow.world, name)
        blank = Place(name) if decisions.workbook else old
        jams = cells.get("Jamming", parse_jamming, blank.jams)
        place = Place(old.name, cells.get("Weave", parse_weave, blank.weave), jams)
        if (cells.text("Reason") or place != shown.places.get(name_key(name))) and not cells.problems:
            yield place, cells.row


def _named_rows(rows: Iterable[Row], needs: list[str], by: str, problems: list[Problem]) -> Iterator[tuple[str, Cells]]:
    """Yield each row with the name in the first column that it `needs`, and collect the faults noted in it."""
    seen = set()
    for cells in map(Cells, rows):
        cells.require(*needs, by=by)
        name = cells.get(needs[0], parse_name, "")
        if name and name_key(name) in seen:
            cells.fault(needs[0], f"{name} is listed twice; keep one row", "duplicate-name")
        seen.add(name_key(name))
        yield name, cells
        problems += cells.problems


def _read_rulings(rows: Iterable[Row], shown: World, problems: list[Problem]) -> Iterator[RulingCommand]:
    for cells in map(Cells, rows):
        command = RulingCommand(cells, shown)
        problems += cells.problems
        if not cells.problems:
            yield command
