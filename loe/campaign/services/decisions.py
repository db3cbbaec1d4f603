"""The moderator's decisions, from a command, a form or a workbook: rulings, places, battles and events."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services import battles, events
from loe.campaign.services.battles import BattleCommand
from loe.campaign.services.intake import Opened, check_stamp, check_turn, collecting, is_known
from loe.campaign.services.voids import find_record, void_event
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Decide, SetPlace
from loe.engine.events.command import EventCommand
from loe.engine.events.powers import tell
from loe.engine.model.battles import Battle, parse_phases
from loe.engine.model.event_records import event_id
from loe.engine.model.holdings import Resource
from loe.engine.model.questions import VERDICTS, Answer, Question, Ruling, parse_answer, parse_count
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

_WITHDRAWN = "An event that waited for the orders is withdrawn."
_QUESTION_ID = re.compile("q[0-9a-f]{8}")


class RulingCommand(Struct, frozen=True, kw_only=True):
    """An answer to one of the month's questions, as it was given."""

    question: str
    """Its id, in lower case."""
    answer: Answer
    reason: str
    price: Amounts = field(default_factory=dict)
    count: int | None = None
    delivery: int | None = None
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""

    @property
    def ruling(self) -> Ruling:
        """The ruling to store. To approve at a price, or for a month, is to set that."""
        answer = self.answer
        if answer is Answer.APPROVE and (self.price or self.delivery is not None):
            answer = Answer.PRICE if self.price else Answer.DELIVERY
        return Ruling(answer, self.reason, price=self.price, count=self.count, delivery=self.delivery)

    def without_leftovers(self, shown: Mapping[str, Ruling]) -> Self:
        """Drop the figures that a form filled in from the ruling `shown`, if the answer has changed."""
        old = shown.get(self.question)
        if not old or self.answer is old.answer:
            return self
        price = {} if self.price == old.price else self.price
        count = None if self.count == old.count and self.answer not in VERDICTS else self.count
        delivery = None if self.delivery == old.delivery else self.delivery
        return replace(self, price=price, count=count, delivery=delivery)

    def problem(self, code: str, message: str, column: str) -> Problem:
        """A problem at that column of the row that gave the answer."""
        return self.source.locate(Problem(code, message, column))


class PlaceCommand(Struct, frozen=True, kw_only=True):
    """A change to a place. A weave or a jamming of None stays as it is."""

    name: str
    weave: str | None = None
    jams: tuple[str, ...] | None = None
    reason: str
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""

    def applied_to(self, world: World) -> Place:
        """The place as this would leave it."""
        old = _place_called(world, self.name)
        return Place(old.name, weave=self.weave or old.weave, jams=old.jams if self.jams is None else self.jams)


class Decisions(Struct, frozen=True, kw_only=True):
    """All that one command, form or workbook decides."""

    rulings: Sequence[RulingCommand] = ()
    events: Sequence[EventCommand] = ()
    places: Sequence[PlaceCommand] = ()
    battles: Sequence[BattleCommand] = ()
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
    decisions = replace(decisions, events=[events.with_full_names(uow, command) for command in decisions.events])
    for id, row in reversed(list(decisions.taken_back.items())):
        try:
            done += void_event(uow, id, reason=row.cells["Take back"])
        except Refused as refusal:
            problems += (row.locate(replace(problem, column="Take back")) for problem in refusal.problems)
    with collecting(problems):
        done += battles.declare(uow, decisions.battles)
    for command in decisions.places:
        with collecting(problems):
            done += _set_place(uow, command)
    if immediate := events.not_yet_applied(uow, decisions.events, decisions.workbook):
        with collecting(problems):
            done += events.apply_events(uow, immediate)
    with collecting(problems):
        done += _store_for_the_month(uow, decisions, problems)
    refuse_if(problems)
    return done


def _store_for_the_month(uow: UnitOfWork, decisions: Decisions, problems: list[Problem]) -> list[str]:
    """Stores the rulings and the waiting events, and tries them on a dry run."""
    commands = _coherent(decisions.rulings, problems)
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


def _set_place(uow: UnitOfWork, command: PlaceCommand) -> list[str]:
    """Change a place, and return a line unless it is like that already."""
    place = command.applied_to(uow.world)
    if place == _place_called(uow.world, command.name):
        return []
    if not command.reason:
        message = "a change to a place needs its Reason; fill it in"
        raise Refused(command.source.locate(Problem("unreadable", message, "Reason")))
    known = uow.world.known_places()
    if name_key(command.name) not in known and (guess := nearest(command.name, known.values())):
        message = f"{command.name} is charted as a new place; did you mean {guess}?"
        uow.warnings.append(command.source.locate(Problem("new-place", message, "Place")))
    uow.perform(SetPlace(place, command.reason))
    return [f"{place}. ({command.reason})"]


def _place_called(world: World, name: str) -> Place:
    return world.places.get(name_key(name), Place(name))


def _coherent(commands: Iterable[RulingCommand], problems: list[Problem]) -> list[RulingCommand]:
    """The last command for each question, leaving out as a problem any whose parts do not go together."""
    latest = {}
    for command in commands:
        if command.count and command.answer not in VERDICTS:
            message = f"only {join_with_and(reversed(VERDICTS))} say how many; clear it, or change the answer"
            problems.append(command.problem("unreadable", message, "How many"))
        elif (command.delivery is None) == (command.ruling.answer is Answer.DELIVERY):
            message = "the answer delivery, and no other, takes a Delivery such as Y1 M6; change one of the two"
            problems.append(command.problem("unreadable", message, "Delivery").with_remedy(WayOut.GIVE_DELIVERY))
        elif bool(command.price) == (command.ruling.answer is Answer.PRICE):
            latest[command.question] = command
        else:
            message = "the answer price, and no other, takes a Price such as 6 Ether; change one of the two"
            problems.append(command.problem("unreadable", message, "Price"))
    return list(latest.values())


def _changed_rulings(uow: UnitOfWork, commands: Iterable[RulingCommand]) -> dict[str, Ruling]:
    """The rulings that are not in force already. A workbook may be an old one, so it is told what it replaces."""
    changed = {}
    for command in commands:
        old = uow.world.inbox.rulings.get(command.question)
        if old == command.ruling:
            continue
        changed[command.question] = command.ruling
        if old and command.source.file and old.answer != command.ruling.answer:
            message = f"this replaces your earlier answer to {command.question}, {old.answer}"
            uow.warnings.append(command.problem("replaced", message, "Answer"))
    return changed


def _check_rulings(uow: UnitOfWork, commands: Iterable[RulingCommand], questions: Sequence[Question]) -> list[Problem]:
    """Find answers that do not fit their questions.

    One with no question is kept: it may answer a dry run whose files have not been submitted yet.
    """
    asked = {question.id: question for question in questions}
    problems: list[Problem] = []
    for command in commands:
        answer = command.ruling.answer
        question = asked.get(command.question)
        problems += _check_price(uow.world, command, question)
        if command.delivery is not None and command.delivery < uow.world.turn:
            message = f"{show_turn(command.delivery)} has passed; give {show_turn(uow.world.turn)} or later"
            problems.append(command.problem("unreadable", message, "Delivery"))
        if question:
            if answer not in question.answers:
                message = f"{answer} does not answer a {question.topic}; choose {join_with_and(question.answers, 'or')}"
                problems.append(command.problem("unreadable", message, "Answer"))
            elif command.count and command.count > (most := question.castings or 1):
                message = f"that counter meets {plural(most, 'casting')}, not {command.count}; leave it out to mean all"
                problems.append(command.problem("unreadable", message, "How many"))
        elif not _QUESTION_ID.fullmatch(command.question):
            message = f"'{command.question}' is not the id of a question"
            problems.append(command.problem("unknown-question", message, "Question").with_remedy(WayOut.SEE_DRY_RUN))
        else:
            message = (
                f"question {command.question} does not arise, so this ruling is kept in case it does: either its "
                "order has not been submitted, or another ruling settled it, as when a stored counter has fired already"
            )
            uow.warnings.append(command.problem("unknown-question", message, "Question"))
    return problems


def _check_price(world: World, command: RulingCommand, question: Question | None) -> Iterator[Problem]:
    """Find unknown resources in a price. Until the question arises, any power may turn out to be the payer."""
    if not command.price:
        return
    payers = [world.power(question.power)] if question else world.playing
    resources: dict[str, Resource] = {}
    for power in payers:
        resources |= power.resources
        for proposal in (*power.proposals, *world.submission(power).proposals):
            resources |= {name_key(resource.name): resource for resource in proposal.resources}
    for name in command.price:
        if name_key(name) not in resources:
            message = unknown("resource", name, (resource.name for resource in resources.values()))
            yield command.problem("unreadable", message, "Price")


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
            problems.append(row.locate(Problem("unknown-event", message, "Take back")))
    return commands, taken_back


def _check_happened(uow: UnitOfWork, id: str, row: Row) -> list[Problem]:
    try:
        record = find_record(uow, id)
    except Refused as refusal:
        return [replace(problem, column="Id") for problem in refusal.problems]
    is_edited = EventCommand.from_row(row).key() != EventCommand.from_row(Row(record.cells)).key()
    message = f"event {id} has happened and cannot be edited; use Take back, or for a new event clear When and Id"
    return [Problem("unreadable", message, "When")] if is_edited else []


def _read_words(uow: UnitOfWork, file: Opened) -> Iterator[EventCommand]:
    """Read the Tell column of the Dry run sheet as private words."""
    table = None if file.book.is_csv else file.book.table(DRY_RUN)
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


def apply_workbook(uow: UnitOfWork, file: Opened, *, again: bool = False) -> list[str]:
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
        battles=[] if battle_rows is None else list(_read_battles(uow, battle_rows, written_from, problems)),
        places=list(_read_places(uow, place_rows, written_from, problems)),
        events=[*commands, *_read_words(uow, file)],
        taken_back=taken_back,
        rulings=list(_read_rulings(sheets.get(RULINGS.name, []), written_from, problems)),
        workbook=str(stamp or "workbook"),
        listed=frozenset((*entered_here, *written_from.inbox.events)),
    )
    done: list[str] = []
    uow.keep_file(file.name, file.data)
    with collecting(problems):
        done = decide(uow, decisions)
    refuse_if(problems)
    return done


def _read_sheets(uow: UnitOfWork, file: Opened, problems: list[Problem]) -> dict[str, list[Row]]:
    sheets = {}
    for sheet in MODERATOR_SHEETS:
        if not file.book.is_csv and (table := file.book.table(sheet)):
            sheets[sheet.name] = table.rows
            problems += table.problems
            uow.warnings += table.warnings
    if not sheets:
        message = "this is not a moderator's workbook"
        raise Refused(Problem("unreadable", message, file=file.name, remedy=WayOut.SEE_DRY_RUN))
    uow.warnings += file.book.near_misses(sheet.name for sheet in MODERATOR_SHEETS)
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
    uow: UnitOfWork, rows: Iterable[Row], written_from: World, problems: list[Problem]
) -> Iterator[BattleCommand]:
    """Read the Battles sheet. An unchanged row is skipped, and a deleted one withdraws its battle."""
    seen = set()
    for row in rows:
        cells = Cells(row)
        cells.require("Battle", "Place", "Phases", by="a battle")
        battle = Battle(
            name=cells.get("Battle", parse_name, ""),
            place=cells.get("Place", parse_name, ""),
            phases=cells.get("Phases", parse_phases, tuple[str, ...]()),
        )
        if battle.name and name_key(battle.name) in seen:
            cells.fault("Battle", f"{battle.name} is listed twice; keep one row", "duplicate-name")
        seen.add(name_key(battle.name))
        problems += cells.problems
        if not cells.problems and battle not in written_from.battles:
            yield BattleCommand(name=battle.name, place=battle.place, phases=battle.phases, source=row)
    deleted = {name_key(battle.name) for battle in written_from.battles} - seen
    yield from (
        BattleCommand(name=each.name, withdraw=True) for each in uow.world.battles if name_key(each.name) in deleted
    )


def _read_places(
    uow: UnitOfWork, rows: Iterable[Row], written_from: World, problems: list[Problem]
) -> Iterator[PlaceCommand]:
    """Read the Places sheet. An unchanged row is skipped, so that it never takes back a later change."""
    parse_jamming = partial(parse_categories, categories=uow.settings.rules.categories)
    seen = set()
    for row in rows:
        cells = Cells(row)
        cells.require("Place")
        command = PlaceCommand(
            name=cells.get("Place", parse_name, ""),
            jams=cells.get("Jamming", parse_jamming, ()),
            weave=cells.get("Weave", parse_weave, "stable"),
            reason=cells.text("Reason"),
            source=row,
        )
        key = name_key(command.name)
        if key and key in seen:
            cells.fault("Place", f"{command.name} is listed twice; keep one row", "duplicate-name")
        seen.add(key)
        problems += cells.problems
        untouched = not command.reason and command.applied_to(uow.world) == written_from.places.get(key)
        if not cells.problems and not untouched:
            yield command


def _read_rulings(rows: Iterable[Row], written_from: World, problems: list[Problem]) -> Iterator[RulingCommand]:
    for row in rows:
        cells = Cells(row)
        if not any(map(cells.has, ("Answer", "Price", "How many", "Delivery"))):
            continue
        if not cells.has("Price") and not cells.has("Delivery"):
            cells.require("Answer", by="a ruling")
        cells.require("Question", "Reason", by="a ruling")
        command = RulingCommand(
            question=name_key(cells.text("Question")),
            price=cells.number("Price", parse_amounts, Amounts()),
            count=cells.number("How many", parse_count, None),
            delivery=cells.get("Delivery", partial(parse_turn, now=written_from.turn), None),
            answer=cells.get("Answer", parse_answer, Answer.APPROVE),
            reason=cells.text("Reason"),
            source=row,
        )
        problems += cells.problems
        if not cells.problems:
            yield command.without_leftovers(written_from.inbox.rulings)
