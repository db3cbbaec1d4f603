"""Reading the moderator's workbook as decisions."""

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from loe.campaign.services.battles import BattleCommand
from loe.campaign.services.decisions import Decisions, PlaceCommand, RulingCommand, decide
from loe.campaign.services.intake import Opened, check_stamp, check_turn, collecting, is_known
from loe.campaign.services.voids import find_record
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.events.command import EventCommand
from loe.engine.events.powers import tell
from loe.engine.model.battles import Battle, parse_phases
from loe.engine.model.questions import Answer, parse_answer, parse_count
from loe.engine.model.world import World
from loe.modules.protocol import parse_weave
from loe.reports.data import Stamp, parse_stamp
from loe.rules.amounts import Amounts, parse_amounts
from loe.rules.calendar import parse_turn
from loe.rules.magic import parse_categories
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key, parse_name
from loe.workbooks.layout import BATTLES, DRY_RUN, EVENTS_SHEET, HAPPENED, MODERATOR, MODERATOR_SHEETS, PLACES, RULINGS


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
    events, taken_back = _read_events(uow, event_rows, problems)
    decisions = Decisions(
        battles=[] if battle_rows is None else list(_read_battles(uow, battle_rows, written_from, problems)),
        places=list(_read_places(uow, place_rows, written_from, problems)),
        events=[*events, *_read_words(uow, file)],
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
