"""What a run has exercised."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from textwrap import fill
from typing import TypeAlias

from loe.engine.events import EVENTS
from loe.engine.model.records import Status
from loe.engine.model.situation import Answer
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OPTIONS
from loe.engine.phases.month import Month
from loe.modules.attached import BUILT_IN

Tally: TypeAlias = Counter[tuple[str, str]]
"""By heading and name."""

_EVERYTHING = {"accepted": ACTIONS, "option": OPTIONS, "event": EVENTS, "answer": list(Answer), "module": BUILT_IN}


def count_month(tally: Tally, month: Month) -> None:
    tally["total", "months"] += 1
    for report in month.reports.values():
        tally.update(("module", release.module) for release in report.releases if release.rolls)
        for result in report.results:
            tally.update([("total", "orders"), (str(result.status), result.action or "(unread)")])
            tally.update(("refusal", problem.code) for problem in result.problems)
            tally["total", "sides of trades made"] += bool(result.partner)
            if result.accepted:
                options = filter(None, result.row.cells.get("Options", "").split(", "))
                tally.update([("accepted", result.action), *(("option", option) for option in options)])
    tally.update(("question", question.topic) for question in month.questions if question.answer)


def unexercised(tally: Tally) -> list[str]:
    return [f"{heading} {name}" for heading, names in _EVERYTHING.items() for name in names if not tally[heading, name]]


def report(tally: Tally) -> Iterator[str]:
    yield f"{'':10}{''.join(f'{status:>10}' for status in Status)}"
    for action in (*ACTIONS, "(unread)"):
        yield f"{action:10}{''.join(f'{tally[status, action]:10,}' for status in Status)}"
    rest = sorted(key for key in tally if key[0] not in (*Status, "accepted"))
    for heading, keys in groupby(rest, lambda key: key[0]):
        counts = ", ".join(f"{name} {tally[heading, name]:,}".replace(" ", "\xa0") for _, name in keys)
        yield fill(f"{heading}: {counts}", 118, subsequent_indent="  ", break_on_hyphens=False).replace("\xa0", " ")
    if missing := unexercised(tally):
        yield f"never exercised: {', '.join(missing)}"
