"""The workbook, the pages and the JSON tell the same story of each order."""

from collections.abc import Iterator
from typing import Any

from loe.campaign import Campaign
from loe.engine.model.records import Report, Result
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.twins import copy_of
from scripts.simulator.views import ask, plain, results_page, results_sheet

_IN_WORDS = {"ruling": "ruling", "scheduled": "held"}
"""A status may be shown by its code or by this word."""


class OneStory(Law):
    """A twin runs the turn from the command line, and one power reads its results before and after a void."""

    name = "stories"
    share = 0.02

    def check(self, case: Case) -> None:
        played = [power for power in case.after.playing if power.id in case.month.reports]
        power = max(played, key=lambda power: len(case.month.reports[power.id].results))
        report = case.month.reports[power.id]
        with copy_of(case.unplayed) as twin:
            answer = ask(twin, "turn", "--allow-missing")
            orders = [order for order in answer["orders"] if order["power"] == report.name]
            rows = results_sheet(twin, power.name)
            items = results_page(twin, power.name)
            if not len(report.results) == len(orders) == len(rows) == len(items):
                counts = f"{len(orders)} in the JSON, {len(rows)} in the workbook and {len(items)} on the page"
                raise Broken(f"{power.name} gave {len(report.results)} orders, and there are {counts}")
            reader = SentenceReader(power, case.after.situation(case.rules))
            for result, order, row, item in zip(report.results, orders, rows, items, strict=True):
                in_full = sentence(result.row.cells, reader)
                for fault in (*_disagreements(order, row, item, in_full), *_untruths(report, result, row, item)):
                    story = (f"JSON: {order}", f"workbook: {' | '.join(row.values())}", f"page: {item}")
                    raise Broken(f"{power.name}, row {result.row.number}: {fault}", *story)
            _check_void(case, twin, power.name, report)
        case.tally[self.name, "orders"] += len(orders)


def _disagreements(order: dict[str, Any], row: dict[str, str], item: str, in_full: str) -> Iterator[str]:
    """The workbook gives the order in short, as the JSON does, and the page gives it in full."""
    told = [order["outcome"], *order["working"]]
    if order["cost"]:
        told += show_amounts(order["cost"]).split(", ")
    elif row["Cost"]:
        yield "only the workbook gives a cost"
    status = order["status"]
    views = (("workbook", plain(" ".join(row.values())), order["order"]), ("page", item, in_full))
    for place, text, wording in views:
        for words in (wording, *told):
            if plain(words) not in text:
                yield f"the {place} does not say '{words}'"
        if status not in text and _IN_WORDS.get(status, status) not in text:
            yield f"the {place} does not say that it was {status}"
    if plain(row["Cost"]) not in item:
        yield "the page and the workbook tell the cost differently"
    for problem in order["problems"]:
        if plain(problem["message"]) not in plain(row["Problems and warnings"]):
            yield f"the workbook does not give the problem '{problem['message']}'"


def _untruths(report: Report, result: Result, row: dict[str, str], item: str) -> Iterator[str]:
    releases = [release for release in report.releases if release.order == result.id]
    all_spoiled = releases and all(release.spoiled for release in releases)
    if all_spoiled and "active until" in f"{row['Outcome']} {item}":
        yield "it never took effect, and is said to be active"
    if result.returned and result.cost and "returned" not in row["Cost"]:
        yield "its offer came back, and is said to be paid"


def _check_void(case: Case, twin: Campaign, power: str, report: Report) -> None:
    accepted = [result for result in report.results if result.accepted]
    if not accepted:
        return
    result = case.chance.choice(accepted)
    twin.void(power, show_turn(report.turn), None, "a slip", order=result.number)
    position = report.results.index(result)
    row = " | ".join(results_sheet(twin, power)[position].values())
    item = results_page(twin, power)[position]
    if "void" not in row.lower() or "void" not in item.lower():
        raise Broken(f"{power}'s order was voided, and is not marked", f"workbook: {row}", f"page: {item}")
