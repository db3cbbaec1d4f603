"""What goes into the workbooks and the news, read inside the transaction so that it is all of one moment."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.changes import changed_dice, rules_changed_since_last_month
from loe.campaign.services.checking import power_view
from loe.campaign.services.reporting import corrections_of, lately_corrected, month_now, news_now
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.phases.month import Month
from loe.reports.data import ModeratorData, WorkbookData
from loe.reports.posts import Post
from loe.reports.restating import restated_month
from loe.rules.amounts import total
from loe.rules.calendar import year_start


class PendingFiles(Struct, frozen=True):
    """All that is to be written."""

    powers: list[WorkbookData]
    moderator: ModeratorData
    news: dict[int, Post]
    """By month: the last one run, and any earlier one that has been corrected."""


def pending_files(uow: UnitOfWork, powers: Sequence[Power], last: Month | None = None) -> PendingFiles:
    """`last` is the last month run, as it stands, if the caller has it at hand."""
    turn = uow.world.turn - 1
    last = last or month_now(uow, turn)
    news = {month: post for month in sorted({turn, *lately_corrected(uow)}) if (post := news_now(uow, month))}
    return PendingFiles(powers=_data_of_powers(uow, powers, last), moderator=moderator_data(uow, last), news=news)


def workbook_data(uow: UnitOfWork, power: Power) -> WorkbookData:
    [data] = _data_of_powers(uow, [power], month_now(uow, uow.world.turn - 1, [power.id]))
    return data


def moderator_data(uow: UnitOfWork, last: Month | None = None) -> ModeratorData:
    turn = uow.world.turn
    preview, ahead = uow.preview()
    warnings = [*uow.warnings, *rules_changed_since_last_month(uow), *changed_dice(uow, preview)]
    return ModeratorData(
        stamp=uow.stamp,
        world=uow.world,
        preview=restated_month(preview, corrections_of(uow, turn)),
        ahead=ahead,
        rules=uow.settings.rules,
        last=last or month_now(uow, turn - 1),
        warnings=list(dict.fromkeys(warnings)),
    )


def _data_of_powers(uow: UnitOfWork, powers: Sequence[Power], last: Month | None) -> list[WorkbookData]:
    world = uow.world
    since = year_start(last.turn if last else world.turn)
    corrections = corrections_of(uow, world.turn)
    lines = defaultdict[int, list[Line]](list)
    for line in uow.journal.lines(since=since, power=powers[0].id if len(powers) == 1 else None):
        lines[line.entry.power].append(line)

    def data_of(power: Power) -> WorkbookData:
        moved = ((name, -amount) for line in lines[power.id] for name, amount in line.entry.change.items())
        report = last.reports.get(power.id) if last else None
        view = power_view(uow, power)
        return WorkbookData(
            power_view=replace(view, dice=report.dice_counts if report else {}),
            stamp=uow.stamp,
            commitment=world.commitment(uow.journal.seed, power.id),
            since=since,
            brought_forward=total([*power.balances.items(), *moved]),
            lines=lines[power.id],
            report=report.for_player() if report else None,
            submission=world.inbox.submissions.get(power.id),
            corrections=corrections.get(power.id),
            own_work=uow.own_work(power),
        )

    return [data_of(power) for power in powers]
