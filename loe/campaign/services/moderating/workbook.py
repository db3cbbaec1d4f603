"""Reading the moderator's workbook as decisions."""

from collections.abc import Iterable, Iterator
from functools import partial

from loe.campaign.services.identifying import check_stamp, check_turn, is_known
from loe.campaign.services.intake import Opened, collecting
from loe.campaign.services.moderating.battles import BattleCommand
from loe.campaign.services.moderating.deciding import Decisions, decide
from loe.campaign.services.moderating.event_sheets import read_events, read_words
from loe.campaign.services.moderating.places import PlaceCommand
from loe.campaign.services.moderating.rulings import RulingCommand
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.battles import Battle, parse_phases
from loe.engine.model.questions import Answer, parse_answer, parse_count
from loe.engine.model.world import World
from loe.modules.attached import parse_weave
from loe.reports.data import Stamp, parse_stamp
from loe.rules.amounts import Amounts, parse_amounts
from loe.rules.calendar import parse_turn
from loe.rules.magic import parse_categories
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.text import fold, parse_name
from loe.workbooks.layout import BATTLES, EVENTS_SHEET, MODERATOR, MODERATOR_SHEETS, PLACES, RULINGS


def apply_workbook(uow: UnitOfWork, file: Opened, *, again: bool = False) -> list[str]:
    """Returns what was done, a line for each thing."""
    problems: list[Problem] = []
    sheets = _read_sheets(uow, file, problems)
    stamp = _read_stamp(uow, sheets.get(MODERATOR.name, [Row({})])[0], again=again)
    written_from = uow.world_at(stamp.entry) if stamp and is_known(uow, stamp) else World(uow.world.turn)
    event_rows = sheets.get(EVENTS_SHEET.name, [])
    place_rows = sheets.get(PLACES.name, [])
    battle_rows = sheets.get(BATTLES.name)
    uow.warnings += [warning for row in (*(battle_rows or ()), *event_rows, *place_rows) for warning in row.warnings]

    entered_here = (key for key, row in uow.world.inbox.events.items() if row.file == file.name)
    events = read_events(uow, event_rows, problems)
    decisions = Decisions(
        battles=[] if battle_rows is None else list(_read_battles(uow, battle_rows, written_from, problems)),
        places=list(_read_places(uow, place_rows, written_from, problems)),
        events=[*events.commands, *read_words(uow, file)],
        taken_back=events.taken_back,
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
        message = "this is not a moderator's workbook; fill in the one that loe turn --dry-run writes"
        raise Refused(Problem("unreadable", message, file=file.name))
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
    """A row that is left as it was written is skipped, and one that has been deleted withdraws its battle."""
    seen = set()
    for row in rows:
        cells = Cells(row)
        cells.require("Battle", "Place", "Phases", by="a battle")
        battle = Battle(
            name=cells.get("Battle", parse_name, ""),
            place=cells.get("Place", parse_name, ""),
            phases=cells.get("Phases", parse_phases, tuple[str, ...]()),
        )
        if battle.name and fold(battle.name) in seen:
            cells.fault("Battle", f"{battle.name} is listed twice; keep one row", "duplicate-name")
        seen.add(fold(battle.name))
        problems += cells.problems
        if not cells.problems and battle not in written_from.battles:
            yield BattleCommand(name=battle.name, place=battle.place, phases=battle.phases, source=row)
    deleted = {fold(battle.name) for battle in written_from.battles} - seen
    yield from (
        BattleCommand(name=each.name, withdraw=True) for each in uow.world.battles if fold(each.name) in deleted
    )


def _read_places(
    uow: UnitOfWork, rows: Iterable[Row], written_from: World, problems: list[Problem]
) -> Iterator[PlaceCommand]:
    """A row that is left as the workbook was written is skipped, so that it never takes back a later change."""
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
        key = fold(command.name)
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
        if not any(map(cells.has, ("Answer", "Price", "How many"))):
            continue
        if not cells.has("Price"):
            cells.require("Answer", by="a ruling")
        cells.require("Question", "Reason", by="a ruling")
        command = RulingCommand(
            question=fold(cells.text("Question")),
            price=cells.number("Price", parse_amounts, Amounts()),
            count=cells.number("How many", parse_count, None),
            answer=cells.get("Answer", parse_answer, Answer.PRICE),
            reason=cells.text("Reason"),
            source=row,
        )
        problems += cells.problems
        if not cells.problems:
            yield command.without_leftovers(written_from.inbox.rulings)
