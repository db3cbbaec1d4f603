"""The example campaign: the workbooks and posts in sheets/, played as a moderator would play them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from loe.campaign.api import Campaign, Outcome
from loe.campaign.publication import Progress, Published
from loe.engine.model.records import Status
from loe.engine.phases.month import Month
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and, plural
from loe.shipped import shipped
from loe.workbooks.read.spreadsheet import File

_SEED = "the year of the Sunken Gate"
_WIKI_PAGE = "Brackwater.txt"
"""This power joins from a wiki page, and gives all its orders by post."""
_SHOWN_MONTH = "Y1-M06"
_SHOWN_POWER = "Vael"
"""Its workbook after the battle of Greyford has dice, losses, a refusal, a conquest and half a year of forecast."""


def start_demo(folder: Path, catalogue: File, powers: Iterable[File], *, publish: bool = True) -> Campaign:
    """Create the example campaign, with its catalogue and those powers."""
    Campaign.create(folder, name="The Sunken Gate", seed=_SEED)
    campaign = Campaign(folder, publish=publish)
    campaign.import_catalogue(catalogue)
    campaign.import_powers(powers, reason="the founding powers")
    return campaign


def play_demo(folder: Path, progress: Progress) -> Outcome[list[str]]:
    """Play the example year, and return a line for each month, with the workbooks most worth a look."""
    sheets = shipped("sheets")
    powers = [*_workbooks(sheets / "powers"), sheets / "posts" / _WIKI_PAGE]
    campaign = start_demo(folder, sheets / "example-catalogue.xlsx", powers)
    months = sorted(sheets.glob("Y*-M*"))
    lines = []
    shown = Published()
    failures = []
    for done, month in enumerate(months):
        progress(f"Playing {month.name}", done, len(months))
        post = sheets / "posts" / f"{month.name}.txt"
        decisions = sheets.glob(f"moderator/{month.name}.xlsx")
        outcome = campaign.turn([*_workbooks(month), post, *decisions], allow_missing=True)
        lines.append(_summary(outcome.value))
        failures += outcome.files.failures
        if month.name == _SHOWN_MONTH:
            shown.workbooks = dict(sorted(outcome.files.workbooks.items(), key=lambda item: item[0] != _SHOWN_POWER))
    lines.append(f"Every month's workbooks are in {folder}, and the orders that were played are in {sheets}.")
    return Outcome(lines, failures, shown)


def _workbooks(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.xlsx"), key=lambda path: path.name)


def _summary(month: Month) -> str:
    reports = month.reports.values()
    statuses = Counter(result.status for report in reports for result in report.results)
    counts = {
        "order": statuses.total(),
        "release": sum(len(report.releases) for report in reports),
        "ruling": sum(question.answer is not None for question in month.questions),
        "refusal": statuses[Status.REFUSED],
    }
    return f"{show_turn(month.turn):<7} {join_with_and(plural(count, noun) for noun, count in counts.items() if count)}"
