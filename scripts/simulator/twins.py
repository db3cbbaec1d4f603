"""Copies of a campaign, which have its dice, and how a copy's month differs from the original's."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from loe.campaign import Campaign
from loe.engine.model.records import Release, Report, Result
from loe.engine.phases.month import Month
from loe.rules.amounts import show_amounts
from scripts.simulator.files import as_workbook
from scripts.simulator.powers import Cells


@contextmanager
def copy_of(campaign: Campaign) -> Iterator[Campaign]:
    with TemporaryDirectory(prefix="loe-twin-") as folder:
        for file in campaign.folder.iterdir():
            if file.is_file():
                shutil.copy(file, folder)
        yield Campaign(Path(folder), publish=False)


def answer_mildly(campaign: Campaign) -> None:
    """Answers every open question, always in the same way, and so that no order is stopped."""
    while waiting := [question for question in campaign.turn(dry_run=True).value.questions if question.is_open]:
        rulings: list[Cells] = []
        for question in waiting:
            answer = next(answer for answer in ("approve", "no effect", "price") if answer in question.answers)
            price = "3 Ether" if answer == "price" else ""
            rulings.append({"Question": question.id, "Answer": answer, "Price": price, "Reason": "so ruled"})
        campaign.apply(as_workbook("moderator", {"Rulings": rulings}))


def difference(month: Month, twins: Month) -> list[str]:
    """The first order, release or balance in which the two months differ; nothing if they are the same."""
    for id, report in month.reports.items():
        for ours, theirs in zip(_played(report), _played(twins.reports[id]), strict=True):
            for one, other in zip_longest(ours, theirs, fillvalue="nothing"):
                if one.casefold() != other.casefold():
                    return [f"{report.name} had: {one}", f"and its twin had: {other}"]
    return []


def _played(report: Report) -> tuple[Sequence[str], ...]:
    """Without files, row numbers, spellings, or the order in which releases were written down."""
    return (
        [_order(result) for result in report.results],
        sorted(_release(release) for release in report.releases),
        [f"{name} {balance.normalize():f}" for name, balance in report.balances.items()],
    )


def _order(result: Result) -> str:
    if not result.accepted:
        return f"an order that was {result.status}"
    return f"{result.summary}: {result.status}, for {show_amounts(result.cost)}"


def _release(release: Release) -> str:
    casting = release.casting
    fate = (release.verdict, "jammed" if release.jammed else "", release.outcome, *(str(r.face) for r in release.rolls))
    what = f"casting {casting.number}, {casting}, by {casting.mage} in {release.phase or 'no phase'}"
    return f"{what}: {' '.join(filter(None, fate))}"
