"""What a command is given: its arguments, its files, whose each file is, and what is kept of a player's own layout."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import Workers
from loe.engine.acts import KeepOwnWork, Remember
from loe.engine.model.power import Power
from loe.formats.file_types import SheetsWanted, parse_ahead
from loe.reports.data import OwnWork, Stamp
from loe.rules import limits
from loe.rules.calendar import last_run_turn, show_turn
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.rows import Row
from loe.rules.sheet_names import OTHER_NAMES, READ_ME, STATE
from loe.rules.text import tidy
from loe.workbooks.layout import ASSETS, MAGES, ORDERS, SPELLBOOK, UNITS
from loe.workbooks.player_sheets import own_work_after
from loe.workbooks.read.headings import heading_key
from loe.workbooks.read.posts import PostedText, open_post
from loe.workbooks.read.spreadsheet import File, Spreadsheet, load, open_spreadsheet, without_repeats
from loe.workbooks.read.submission import Header, read_header, with_own_records
from loe.workbooks.read.table import UNREAD, subject

_USUAL_SHEETS = (*OTHER_NAMES, STATE)
T = TypeVar("T")


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Notes a refusal and goes on, so that every file's faults are shown at once."""
    try:
        yield
    except Refused as refusal:
        problems += refusal.problems


def open_files(files: Iterable[File], problems: list[Problem]) -> list[Spreadsheet]:
    """Open each file, adding faults to `problems`. Office's lock files and second copies are skipped."""
    opened: dict[bytes, Spreadsheet] = {}
    for file in files:
        if isinstance(file, tuple) or not Path(file).name.startswith(("~$", ".~lock.")):
            with collecting(problems):
                name, data = load(file)
                opened[data] = opened.get(data) or open_spreadsheet(name, data)
    return list(opened.values())


def parsed_ahead(files: Sequence[Spreadsheet], workers: Workers) -> Iterator[Spreadsheet]:
    """Yield each file once its usual sheets are parsed. That is most of the work, and workers go on with the rest."""
    wanted = (
        SheetsWanted(file.name, file.data, tuple(title for title in file.sheet_names if title in _USUAL_SHEETS))
        for file in files
    )
    for file, grids in zip(files, workers.map(parse_ahead, wanted, len(files)), strict=True):
        file.grids |= grids
        yield file


class Identified:
    """A player's file for the open month, and its `owner`, whom the sender may have `named`."""

    def __init__(self, uow: UnitOfWork, file: Spreadsheet, named: str, *, again: bool) -> None:
        self.file = file = _with_owners_names(uow, file, named)
        self.post, header = _opening(uow, file)
        refuse_if(header.problems)
        if not header.name:
            _refuse_blank_template(file)
        kind = "post" if self.post else "workbook"
        self.owner = owner = _named_owner(uow, header, named, kind) if named else _stated_owner(uow, file, header, kind)
        if owner.spellbook or owner.standing or uow.world.submission(owner).is_sent:
            _refuse_blank_template(file)
        if file.digest not in uow.world.submission(owner).digests:
            refuse_if(check_turn(uow, header.row, header.turn, kind))
            refuse_if(check_stamp(uow, header.row, header.stamp, again=again))
            if header.turn is None and not again and ran_last_month(uow, file, owner):
                message = f"this is byte for byte the file that ran in {show_turn(uow.world.turn - 1)}"
                raise Refused(Problem("wrong-turn", message, file=file.name, remedy=WayOut.RUN_AGAIN))
        self.stamp = header.stamp
        self.warnings = [header.row.locate(each) for each in uow.situation.short_name_warnings(header.name)]


def _opening(uow: UnitOfWork, book: Spreadsheet) -> tuple[PostedText | None, Header]:
    post = open_post(book, uow.situation)
    return post, post.header if post else read_header(book, uow.world.turn)


def _with_owners_names(uow: UnitOfWork, book: Spreadsheet, named: str) -> Spreadsheet:
    """The file, read with its power's maps. The label that says whose it is may itself be one of them."""
    mappers = {power.name: power for power in uow.world.playing if power.mapping}
    if not mappers:
        return book
    if name := named or _opening(uow, book)[1].name:
        owner = mappers.get(uow.situation.full_name(name) or name)
        return book.mapped(owner.mapping) if owner else book
    for power in mappers.values():
        theirs = book.mapped(power.mapping)
        if uow.world.find(read_header(theirs).name) is power:
            return theirs
    return book


def _refuse_blank_template(book: Spreadsheet) -> None:
    """Refuse the blank template, which would be taken for a pass and for an empty Spellbook."""
    if not book.has(READ_ME) or not book.has(ORDERS.name):
        return
    tables = (book.table(sheet) for sheet in (ORDERS, SPELLBOOK, MAGES, UNITS))
    if not any(table and (table.rows or table.problems) for table in tables):
        message = (
            "this is the blank template, with no orders in it; send the workbook that you filled in, "
            "or to pass, the one that the moderator sent with its Orders sheet empty"
        )
        raise Refused(Problem("unreadable", message, file=book.name))


def _named_owner(uow: UnitOfWork, header: Header, named: str, kind: str) -> Power:
    owner = uow.power(named)
    if header.name and uow.situation.full_name(header.name) != owner.name:
        message = f"this {kind} does not belong to {owner.name}; send the {kind} of {owner.name}"
        raise Refused(header.row.problem("wrong-power", message, "Name"))
    return owner


def _stated_owner(uow: UnitOfWork, file: Spreadsheet, header: Header, kind: str) -> Power:
    if file.is_moderators:
        message = "this is a moderator's workbook"
        raise Refused(Problem("unknown-power", message, file=file.name, remedy=WayOut.APPLY_WORKBOOK))
    if not header.name:
        addition = (
            f"a line such as 'Vael, {show_turn(uow.world.turn)}'" if kind == "post" else "a Power sheet with a Name"
        )
        message = f"it does not say whose orders these are; give it {addition}"
        raise Refused(Problem("unknown-power", message, file=file.name, remedy=WayOut.CHOOSE_POWER))
    try:
        return uow.world.power(uow.situation.full_name(header.name) or header.name)
    except Unreadable as error:
        raise Refused(header.row.problem("unknown-power", str(error), "Name")) from None


def ran_last_month(uow: UnitOfWork, file: Spreadsheet, owner: Power) -> bool:
    """Whether this very file gave the power's orders last month."""
    return file.digest in uow.world.last_files.get(owner.id, "").split()


def check_turn(uow: UnitOfWork, row: Row, turn: int | None, kind: str = "workbook") -> list[Problem]:
    """Find fault with a file that is for another month than the open one."""
    if turn is None or turn == uow.world.turn:
        return []
    now = show_turn(uow.world.turn)
    fate = "has been run" if uow.journal.run_of(turn) else "is not open"
    message = f"this {kind} is for {show_turn(turn)}, which {fate}; the open turn is {now}, so use the {kind} for {now}"
    return [row.problem("wrong-turn", message, "Turn")]


def check_stamp(uow: UnitOfWork, row: Row, stamp: Stamp | None, *, again: bool = False) -> list[Problem]:
    """Find fault with a workbook of another campaign or, unless it is sent `again`, of a run that was undone."""
    if stamp and stamp.campaign != uow.journal.identity:
        message = "this workbook is from another campaign; use the one that this campaign wrote"
        return [row.problem("wrong-turn", message, "Ledger")]
    if stamp and not again and (uow.journal.is_undone(stamp.entry) or not is_known(uow, stamp)):
        message = "this workbook is from a run that was undone; copy its rows into the current workbook"
        return [row.problem("superseded", message, "Ledger", remedy=WayOut.TAKE_AS_IT_IS)]
    return []


def is_known(uow: UnitOfWork, stamp: Stamp) -> bool:
    """Whether a workbook's stamp names an entry of this ledger."""
    return stamp.campaign == uow.journal.identity and uow.journal.hash_of(stamp.entry) == stamp.hash


def remember(
    uow: UnitOfWork, power: Power, book: Spreadsheet, mapping: Mapping[str, str], warnings: Iterable[Problem]
) -> list[Problem]:
    """Keeps those of the command's maps that this file uses, and gives the warnings that are still worth giving.

    Whoever gives a map is told again of all that is unread, so as to see whether it took.
    """
    used = {heading_key(theirs): ours for theirs, ours in mapping.items() if book.mentions(theirs)}
    changed = {theirs: ours for theirs, ours in used.items() if power.mapping.get(theirs) != ours}
    found = list(warnings)
    fresh = without_repeats(found, power)
    unread = tuple(dict.fromkeys(subject(warning) for warning in fresh if warning.code == UNREAD))
    if changed or unread:
        uow.perform(Remember(power.id, changed, unread))
    return found if used else fresh


class PlayerSheetStore:
    """Collects players' own sheets from one command's files, and stores all that have changed in one act."""

    def __init__(self, uow: UnitOfWork) -> None:
        self._uow = uow
        self._taken: dict[int, OwnWork] = {}

    def take(self, power: Power, book: Spreadsheet, *, add: bool = False, joins: bool = False) -> list[Problem]:
        """Take the own sheets from a file of orders, or from the one that a power `joins` with. Returns warnings."""
        uow = self._uow
        kept = self._taken.get(power.id) or uow.own_work(power)
        book = book.mapped(power.mapping)
        if not joins:
            book = with_own_records(book)
        elif not uow.world.catalogue:
            book = book.with_own(ASSETS)
        self._taken[power.id], warnings = own_work_after(book, uow.world.turn, kept, add=add)
        return warnings

    def store(self) -> None:
        """Store what has been taken, for each power's next workbook."""
        uow = self._uow
        if uow.rehearsal:
            return
        changed = {
            id: uow.archive.put_own_work(work, uow.world.powers[id].name)
            for id, work in self._taken.items()
            if work != uow.own_work(uow.world.powers[id])
        }
        if changed:
            uow.perform(KeepOwnWork(changed))


def parse_argument(parse: Callable[[str], T], argument: str) -> T:
    """Parse one of a command's arguments, or refuse it."""
    text = tidy(argument)
    if len(text) > limits.TEXT_LENGTH:
        raise Refused(Problem("unreadable", f"an argument has at most {limits.TEXT_LENGTH:,} characters; shorten it"))
    try:
        return parse(text)
    except Unreadable as error:
        raise Refused(Problem("unreadable", str(error))) from None


def parse_past_turn(now: int, text: str) -> int:
    """Parse a month. Without its year, it is the latest such before `now`."""
    return parse_argument(partial(last_run_turn, now=now), text)
