"""Taking a player's orders for the open turn, and checking them."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.intake import Opened, check_stamp, check_turn, collecting, is_known
from loe.campaign.services.moderating import is_moderators
from loe.campaign.services.resending import added, replaced
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Submit
from loe.engine.model.power import Power
from loe.engine.model.submission import Sent, Submission
from loe.engine.preview import MonthPreview, preview_month
from loe.reports.data import PowerView
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.workbooks.reading.returned import Header, read_header, read_submission


class Receipt(Struct, frozen=True):
    """A stored submission and its check. It holds nothing of any other power, so it can go back to the player."""

    power: str
    turn: int
    file: str
    digest: str
    prospect: MonthPreview
    warnings: tuple[Problem, ...] = ()


class Taken(Struct, frozen=True):
    power: Power
    sent: Sent
    warnings: tuple[Problem, ...] = ()


def take_orders(
    uow: UnitOfWork,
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
            owner = _owner(uow, file, header, power)
            before = submissions.get(owner.id) or uow.world.submission(owner)
            _check(uow, file, header, owner, before, again=again)
            new, warnings = read_submission(file.book, file.digest, owner, uow.situation, _baseline(uow, header, owner))
            assert new.orders
            if owner.id in submissions and not add:
                uow.warn("replaced", f"it replaces the earlier file for {owner.name} in this command", file.name)
            if add:
                submissions[owner.id], changes = added(owner, before, new)
            else:
                submissions[owner.id], changes = replaced(owner, before, new, _battles_held(uow, header, owner, before))
            taken.append(Taken(owner, new.orders, (*warnings, *changes)))
    if not problems and any(new != uow.world.inbox.submissions.get(id) for id, new in submissions.items()):
        for file in files:
            uow.keep_file(file.name, file.data)
        uow.perform(Submit(submissions))
    return taken


def _owner(uow: UnitOfWork, file: Opened, header: Header, named: str) -> Power:
    refuse_if(header.problems)
    if not named and is_moderators(file):
        message = "this is a moderator's workbook; read it with loe apply, or name it among the files of loe turn"
        raise Refused(Problem("unknown-power", message, file=file.name))
    if named:
        owner = uow.power(named)
        if header.name and uow.world.find(header.name) is not owner:
            message = f"this workbook does not belong to {owner.name}; send the workbook of {owner.name}"
            raise Refused(header.row.locate(Problem("wrong-power", message, "Name")))
        return owner
    if not header.name:
        message = (
            "it does not say whose orders these are; give it a Power sheet with a Name, or use submit --power NAME"
        )
        raise Refused(Problem("unknown-power", message, file=file.name))
    try:
        return uow.world.power(header.name)
    except Unreadable as error:
        raise Refused(header.row.locate(Problem("unknown-power", str(error), "Name"))) from None


def _check(uow: UnitOfWork, file: Opened, header: Header, owner: Power, before: Submission, *, again: bool) -> None:
    if any(sent and sent.digest == file.digest for sent in (before.orders, *before.battles)):
        return
    refuse_if(check_turn(uow, header.row, header.turn) or check_stamp(uow, header.row, header.stamp, again=again))
    if header.turn is None and not again and uow.world.last_files.get(owner.id) == file.digest:
        last = show_turn(uow.world.turn - 1)
        message = f"this is byte for byte the file that ran in {last}; to run the same orders again, add --again"
        raise Refused(Problem("wrong-turn", message, file=file.name))


def _baseline(uow: UnitOfWork, header: Header, owner: Power) -> Power | None:
    """The power as it was when the workbook was written."""
    if header.stamp and header.stamp.entry != uow.journal.head and is_known(uow, header.stamp):
        return uow.archive.power(uow.record_at(header.stamp.entry).snapshot, owner.id)
    return None


def _battles_held(uow: UnitOfWork, header: Header, owner: Power, before: Submission) -> list[str]:
    """A workbook written in mid-month starts from all the orders that had been sent by then."""
    if not (before.battles and header.stamp and is_known(uow, header.stamp)):
        return []
    return [sent.digest for sent in uow.world_at(header.stamp.entry).submission(owner).battles]


def power_view(uow: UnitOfWork, power: Power) -> PowerView:
    """All that the power may know. Rulings are left out: they are keyed by question and not by power."""
    places = {key: uow.world.places[key] for key in sorted(power.whereabouts & uow.world.places.keys())}
    return PowerView(power, replace(uow.situation, rulings={}), places)


def check_orders(uow: UnitOfWork, power: Power) -> MonthPreview:
    return preview_month(power, uow.world.submission(power), uow.situation, power_view(uow, power).places)


def receipt(uow: UnitOfWork, taken: Taken) -> Receipt:
    sent, power = taken.sent, taken.power
    return Receipt(power.name, uow.world.turn, sent.name, sent.digest, check_orders(uow, power), taken.warnings)
