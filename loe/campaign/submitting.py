"""Taking a player's orders for the open turn, and checking them."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.desk import Desk
from loe.campaign.intake import Opened, check_stamp, check_turn, collecting, is_known
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.text import plural
from loe.turn.acts import Submit
from loe.turn.alone import Prospect, foresee
from loe.turn.orders import describe
from loe.turn.power import Power
from loe.turn.submission import Sent, Submission, rows_beyond
from loe.workbooks.dossier import Standpoint
from loe.workbooks.returned import Header, read_header, read_submission


class Receipt(Struct, frozen=True):
    """A stored submission and its check. It holds nothing of any other power, so it can go back to the player."""

    power: str
    turn: int
    file: str
    digest: str
    prospect: Prospect
    warnings: tuple[Problem, ...] = ()


class Taken(Struct, frozen=True):
    power: Power
    sent: Sent
    warnings: tuple[Problem, ...] = ()


def take_orders(
    desk: Desk,
    files: Sequence[Opened],
    problems: list[Problem],
    power: str = "",
    *,
    again: bool = False,
    add: bool = False,
) -> list[Taken]:
    """Stores the files' orders, or adds their problems to the list. A later file replaces an earlier."""
    submissions: dict[int, Submission] = {}
    taken: list[Taken] = []
    for file in files:
        with collecting(problems):
            header = read_header(file.book)
            owner = _owner(desk, file, header, power)
            before = submissions.get(owner.id) or desk.world.submission(owner)
            _check(desk, file, header, owner, before, again=again)
            new, warnings = read_submission(file.book, file.digest, owner, desk.setting, _baseline(desk, header, owner))
            assert new.orders
            if owner.id in submissions and not add:
                desk.warn("replaced", f"it replaces the earlier file for {owner.name} in this command", file.name)
            submissions[owner.id] = (
                _with_battle(owner, before, new.orders, warnings) if add else replace(new, battles=before.battles)
            )
            warnings += [] if add else _dropped_in_battle(owner, before, submissions[owner.id])
            taken.append(Taken(owner, new.orders, tuple(warnings)))
    if not problems and any(new != desk.world.inbox.submissions.get(id) for id, new in submissions.items()):
        for file in files:
            desk.keep_file(file.name, file.data)
        desk.perform(Submit(submissions))
    return taken


def _owner(desk: Desk, file: Opened, header: Header, named: str) -> Power:
    refuse_if(header.problems)
    if named:
        owner = desk.power(named)
        if header.name and desk.world.find(header.name) is not owner:
            message = f"this workbook does not belong to {owner.name}; send the workbook of {owner.name}"
            raise Refused(header.row.locate(Problem("wrong-power", message, "Name")))
        return owner
    if not header.name:
        message = (
            "it does not say whose orders these are; give it a Power sheet with a Name, or use submit --power NAME"
        )
        raise Refused(Problem("unknown-power", message, file=file.name))
    try:
        return desk.world.power(header.name)
    except Unreadable as error:
        raise Refused(header.row.locate(Problem("unknown-power", str(error), "Name"))) from None


def _check(desk: Desk, file: Opened, header: Header, owner: Power, before: Submission, *, again: bool) -> None:
    if any(sent and sent.digest == file.digest for sent in (before.orders, *before.battles)):
        return
    refuse_if(check_turn(desk, header.row, header.turn) or check_stamp(desk, header.row, header.stamp, again=again))
    if header.turn is None and not again and desk.world.last_files.get(owner.id) == file.digest:
        last = show_turn(desk.world.turn - 1)
        message = f"this is byte for byte the file that ran in {last}; to run the same orders again, add --again"
        raise Refused(Problem("wrong-turn", message, file=file.name))


def _baseline(desk: Desk, header: Header, owner: Power) -> Power | None:
    """The power as it was when the workbook was written."""
    if header.stamp and header.stamp.entry != desk.journal.head and is_known(desk, header.stamp):
        return desk.archive.power(desk.record_at(header.stamp.entry).snapshot, owner.id)
    return None


def _with_battle(owner: Power, before: Submission, battle: Sent, warnings: list[Problem]) -> Submission:
    """A battle file replaces an earlier one for just the same phases."""
    if any(sent.digest == battle.digest for sent in before.battles):
        return before
    kept = replace(
        before, battles=tuple(sent for sent in before.battles if not sent.phases or sent.phases != battle.phases)
    )
    if kept != before:
        warnings.append(
            Problem("replaced", "it replaces the earlier battle file for the same phases", file=battle.name)
        )
    battle = _told_apart(battle, [sent.name for sent in (kept.orders, *kept.battles) if sent])
    after = replace(kept, battles=(*kept.battles, battle))
    if repeated := len(kept.rows(owner)) + len(battle.rows) - len(after.rows(owner)):
        message = f"{plural(repeated, 'row')} that had been submitted word for word will not run twice"
        warnings.append(Problem("already-ordered", message, file=battle.name))
    return after


def _told_apart(sent: Sent, taken: Sequence[str]) -> Sent:
    """Players often send each file under the same name, and a row must be traceable to one of them."""
    name = next(
        name for name in (sent.name, *(f"{sent.name} ({n + 2})" for n in range(len(taken)))) if name not in taken
    )
    return replace(sent, name=name, rows=tuple(replace(row, file=name) for row in sent.rows))


def _dropped_in_battle(owner: Power, before: Submission, after: Submission) -> Iterator[Problem]:
    """Once a power has fought, a file that leaves out its other orders was probably meant to be added."""
    kept = [*after.rows(owner), *(result.row for result in owner.log.results)]
    if owner.log.opened and after.orders and (gone := rows_beyond(before.rows(owner), kept)):
        orders = "; ".join(describe(row.cells) for row in gone[:10])
        message = f"this drops {plural(len(gone), 'order')} sent earlier ({orders}); battle files take submit --add"
        yield Problem("replaced", message, file=after.orders.name)


def standpoint(desk: Desk, power: Power) -> Standpoint:
    """All that the power may know. Rulings are left out: they are keyed by question and not by power."""
    places = {key: desk.world.places[key] for key in sorted(power.whereabouts & desk.world.places.keys())}
    return Standpoint(power, replace(desk.setting, rulings={}), places)


def check_orders(desk: Desk, power: Power) -> Prospect:
    return foresee(power, desk.world.submission(power), desk.setting, standpoint(desk, power).places)


def receipt(desk: Desk, taken: Taken) -> Receipt:
    sent, power = taken.sent, taken.power
    return Receipt(power.name, desk.world.turn, sent.name, sent.digest, check_orders(desk, power), taken.warnings)
