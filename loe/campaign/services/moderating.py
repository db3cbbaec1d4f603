"""The moderator's rulings, events and places: from a workbook or from a command, applied whole or not at all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct, field

from loe.campaign.services.intake import Opened, check_stamp, check_turn, collecting, is_known
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ApplyEvents, Decide, SetPlace
from loe.engine.events import is_after_orders
from loe.engine.model.codec import fingerprint
from loe.engine.model.questions import Answer, Ruling
from loe.engine.model.world import Place, World
from loe.modules.attached import parse_weave
from loe.reports.data import parse_stamp
from loe.rules.amounts import Amounts, parse_amounts, show_amounts
from loe.rules.calendar import parse_turn
from loe.rules.magic import parse_categories
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, fold, listing, nearest, parse_name, unknown
from loe.workbooks.layout import EVENTS_SHEET, MODERATOR, MODERATOR_SHEETS, PLACES, POWER, RULINGS

_ANSWERS = {str(answer): answer for answer in Answer} | {"succeeds": Answer.APPROVE, "fails": Answer.DENY}
_LOSSES = ("kill", "capture", "lose", "destroy", "end")


class Decisions(Struct, frozen=True):
    """Rows of the three input sheets. `source` tells one workbook from another; a command has none."""

    rulings: Sequence[Row] = ()
    events: Sequence[Row] = ()
    places: Sequence[Row] = ()
    source: str = ""
    listed: frozenset[str] = field(default_factory=frozenset)
    """The waiting events that the workbook has held; one that it no longer holds is withdrawn."""
    charted: frozenset[Place] = field(default_factory=frozenset)
    """The places as the workbook was written with them; a row left so never takes back a later change."""


def is_moderators(file: Opened) -> bool:
    return not file.book.has(POWER.name) and any(file.book.has(sheet.name) for sheet in MODERATOR_SHEETS)


def apply_workbook(uow: UnitOfWork, file: Opened, *, again: bool = False) -> list[str]:
    tables = {
        sheet.name: table for sheet in MODERATOR_SHEETS if not file.book.is_csv and (table := file.book.table(sheet))
    }
    if not tables:
        message = "this is not a moderator's workbook; fill in the one that loe turn --dry-run writes"
        refuse_if([Problem("unreadable", message, file=file.name)])
    problems = [problem for table in tables.values() for problem in table.problems]
    uow.warnings += [warning for table in tables.values() for warning in table.warnings]
    uow.warnings += file.book.near_misses(sheet.name for sheet in MODERATOR_SHEETS)
    rows = {name: table.rows for name, table in tables.items()}

    header = Cells(rows.get(MODERATOR.name, [Row({})])[0])
    turn, stamp = header.get("Turn", parse_turn, None), header.get("Ledger", parse_stamp, None)
    refuse_if(header.problems or check_turn(uow, header.row, turn) or check_stamp(uow, header.row, stamp, again=again))
    listed = {key for key, row in uow.world.inbox.events.items() if row.file == file.name}
    written_from = uow.world_at(stamp.entry) if stamp and is_known(uow, stamp) else World(uow.world.turn)
    decisions = Decisions(
        rulings=rows.get(RULINGS.name, []),
        events=rows.get(EVENTS_SHEET.name, []),
        places=rows.get(PLACES.name, []),
        source=str(stamp or "workbook"),
        listed=frozenset(listed.union(written_from.inbox.events)),
        charted=frozenset(written_from.places.values()),
    )
    with collecting(problems):
        done = decide(uow, decisions, file)
    refuse_if(problems)
    return done


def decide(uow: UnitOfWork, decisions: Decisions, file: Opened | None = None) -> list[str]:
    """Returns what was done, a line for each thing. What is in force already is left alone."""
    problems: list[Problem] = []
    done: list[str] = []

    def perform(act: SetPlace | ApplyEvents | Decide) -> None:
        if file:
            uow.keep_file(file.name, file.data)
        with collecting(problems):
            done.extend(_performed(uow, act))

    uow.warnings += [
        warning for rows in (decisions.events, decisions.places) for row in rows for warning in row.warnings
    ]
    for place, reason in list(_changed_places(uow, decisions, problems)):
        perform(SetPlace(place, reason))
    now, later = _split_events(uow, decisions)
    if now:
        perform(_happening(uow, now))
    rulings = {id: (ruling, row) for id, ruling, row in _read_rulings(decisions.rulings, problems)}
    changed = {id: ruling for id, (ruling, _) in rulings.items() if uow.world.inbox.rulings.get(id) != ruling}
    for id in changed if decisions.source else ():
        if (old := uow.world.inbox.rulings.get(id)) and old.answer != changed[id].answer:
            message = f"this replaces your earlier answer to {id}, {old.answer}"
            uow.warnings.append(rulings[id][1].locate(Problem("replaced", message, "Answer")))
    if changed or later:
        perform(Decide(changed, events=later))
        problems += _check_against_the_month(uow, rulings, later)
    refuse_if(problems)
    return done


def _performed(uow: UnitOfWork, act: SetPlace | ApplyEvents | Decide) -> list[str]:
    """An event is reported as its power is told of it, so that the moderator sees all that a loss took."""
    told = {id: len(power.log.notices) for id, power in uow.world.powers.items()}
    held = {id: dict(power.balances) for id, power in uow.world.powers.items()}
    uow.perform(act)
    for id, power in uow.world.powers.items():
        if owed := {name: -n for name, n in power.balances.items() if n < min(0, held[id].get(name, 0))}:
            uow.warn("arrears", f"this leaves {power.name} in arrears by {show_amounts(owed)}")
    if isinstance(act, SetPlace):
        return [f"{act.place}. ({act.reason})"]
    if isinstance(act, ApplyEvents):
        return [
            f"{p.name}: {notice.text}" for id, p in uow.world.powers.items() for notice in p.log.notices[told[id] :]
        ]
    return [
        *(
            f"Question {id}: {show_amounts(r.price) if r.price else r.answer}. ({r.reason})"
            for id, r in act.rulings.items()
        ),
        *(f"After the orders: {ApplyEvents((row,))}" for row in act.events.values() if row),
        *("An event that waited for the orders is withdrawn." for row in act.events.values() if not row),
    ]


def _changed_places(uow: UnitOfWork, decisions: Decisions, problems: list[Problem]) -> Iterator[tuple[Place, str]]:
    categories, seen = uow.settings.rules.categories, set()
    for row in decisions.places:
        cells = Cells(row)
        cells.require("Place")
        name = cells.get("Place", parse_name, "")
        old = uow.world.places.get(fold(name), Place(name))
        jams = cells.get("Jamming", partial(parse_categories, categories=categories), ())
        new = Place(old.name, cells.get("Weave", parse_weave, "stable"), jams)
        if name and fold(name) in seen:
            cells.fault("Place", f"{name} is listed twice; keep one row", "duplicate-name")
        seen.add(fold(name))
        changed = new != old and (cells.has("Reason") or new not in decisions.charted)
        if changed and not cells.problems:
            cells.require("Reason", by="a change to a place")
        reason = cells.text("Reason")
        problems += cells.problems
        if changed and not cells.problems:
            uow.warnings += map(row.locate, _if_misspelt(uow.world, name))
            yield new, reason


def _if_misspelt(world: World, name: str) -> Iterator[Problem]:
    """A place needs no introduction, so a slip would otherwise chart a new one unnoticed."""
    known = [place.name for place in world.places.values()]
    known += (mage.place for power in world.playing for mage in power.mages.values())
    known += (unit.place for power in world.playing for unit in power.units.values())
    if fold(name) not in map(fold, known) and (guess := nearest(name, known)):
        yield Problem("new-place", f"{name} is charted as a new place; did you mean {guess}?", "Place")


def event_key(row: Row, occurrence: int) -> str:
    return fingerprint(
        [fold(row.cells.get(column, "")) for column in ("Power", "Event", "Subject", "Detail")], occurrence
    )


def _split_events(uow: UnitOfWork, decisions: Decisions) -> tuple[dict[str, Row], dict[str, Row | None]]:
    """Those that happen now, less any that this workbook has applied before; and the changes to those that wait."""
    waiting, now, later = uow.world.inbox.events, {}, dict[str, Row | None]()
    seen: Counter[tuple[bool, str]] = Counter()
    for row in decisions.events:
        kind = (is_after_orders(Cells(row)), event_key(row, 0))
        seen[kind] += 1
        while kind[0] and not decisions.source and event_key(row, seen[kind]) in waiting:
            seen[kind] += 1
        if kind[0]:
            later[event_key(row, seen[kind])] = row
        elif (key := fingerprint(decisions.source or uow.stamp, event_key(row, seen[kind]))) not in uow.world.applied:
            now[key] = row
    for key in decisions.listed & waiting.keys() - later.keys():
        later[key] = None
        uow.warn("event-withdrawn", f"withdrawn, since its row is gone: {ApplyEvents((waiting[key],))}")
    return now, {
        key: row for key, row in later.items() if not row or key not in waiting or waiting[key].cells != row.cells
    }


def withdraw_event(uow: UnitOfWork, row: Row) -> list[str]:
    """Of several waiting events that read the same, the last."""
    waiting = uow.world.inbox.events
    if not (keys := [key for key, event in waiting.items() if event_key(event, 0) == event_key(row, 0)]):
        message = unknown(
            "waiting event", str(ApplyEvents((row,))), (str(ApplyEvents((event,))) for event in waiting.values())
        )
        raise Refused(Problem("unknown-event", message))
    withdrawn = f"withdrawn: {ApplyEvents((waiting[keys[-1]],))}"
    uow.perform(Decide(events={keys[-1]: None}))
    return [withdrawn]


def _happening(uow: UnitOfWork, rows: dict[str, Row]) -> ApplyEvents:
    recalled = {}
    for row in rows.values():
        event, power = fold(row.cells.get("Event", "")), uow.world.find(row.cells.get("Power", ""))
        if power and event == "overrule" and (report := uow.report(uow.world.turn - 1, power.id)):
            recalled[power.id] = tuple(release for release in report.releases if release.outcome)
        if (
            power
            and event in _LOSSES
            and "When" not in row.cells
            and not uow.world.settled
            and len(uow.world.submission(power).rows(power)) > len(power.log.results)
        ):
            message = f"this comes before the month's orders of {power.name}; a loss in their course is 'after orders'"
            uow.warnings.append(row.locate(Problem("before-orders", message, "When")))
    return ApplyEvents(tuple(rows.values()), tuple(rows), recalled)


def _read_rulings(rows: Sequence[Row], problems: list[Problem]) -> Iterator[tuple[str, Ruling, Row]]:
    for row in rows:
        cells = Cells(row)
        if not any(map(cells.has, ("Answer", "Price"))):
            continue
        cells.require("Question", "Reason", by="a ruling")
        price = cells.number("Price", parse_amounts, Amounts())
        answer = cells.get("Answer", lambda word: choose("answer", word.replace("-", " "), _ANSWERS), Answer.PRICE)
        if answer is Answer.APPROVE and price:
            answer = Answer.PRICE
        elif not cells.problems and cells.has("Price") != (answer is Answer.PRICE):
            cells.fault("Price", "the answer price, and no other, takes a Price such as 6 Ether; change one of the two")
        ruling = Ruling(answer, cells.text("Reason"), price)
        problems += cells.problems
        if not cells.problems:
            yield fold(row.cells["Question"]), ruling, row


def _check_against_the_month(
    uow: UnitOfWork, rulings: dict[str, tuple[Ruling, Row]], later: dict[str, Row | None]
) -> list[Problem]:
    """A ruling may answer a dry run whose files have not been submitted yet."""
    month, _ = uow.preview()
    questions = {question.id: question for question in month.questions}
    problems = list(month.warnings) if any(later.values()) else []
    for id, (ruling, row) in rulings.items():
        if question := questions.get(id):
            if ruling.answer not in question.answers:
                message = (
                    f"{ruling.answer} does not answer a {question.topic}; choose {listing(question.answers, 'or')}"
                )
                problems.append(row.locate(Problem("unreadable", message, "Answer")))
        elif not re.fullmatch("q[0-9a-f]{8}", id):
            message = f"'{id}' is not the id of a question; copy one from loe turn --dry-run"
            problems.append(row.locate(Problem("unknown-question", message, "Question")))
        else:
            message = (
                f"question {id} does not arise, so this ruling is kept in case it does: either its order has not been "
                "submitted, or another ruling settled it, as when a stored counter has fired already"
            )
            uow.warnings.append(row.locate(Problem("unknown-question", message, "Question")))
    return problems
