"""The player's commands, which need no campaign."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from loe.cli.results import month_json
from loe.cli.terminal import Map, Options, date_json, emit, house_rules, pick, problem_lines
from loe.engine.preview import MonthPreview
from loe.reports.calendar import Calendar, Heading, plan_document
from loe.reports.document import Document
from loe.reports.forecast import Forecast, Setback
from loe.reports.order_list import check_document
from loe.reports.profile import PowerCheck
from loe.rules.amounts import ZERO, Account
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused

if TYPE_CHECKING:
    from loe.player import Verification


_CALENDAR_KEYS = {
    Heading.WORK: "mages",
    Heading.EFFECTS: "castings",
    Heading.BUILDS: "builds",
    Heading.JOURNEYS: "journeys",
}
Workbook = Annotated[Path, Argument(help="Your workbook, as xlsx or ods.")]


def template(file: Annotated[Path, Argument(help="A new xlsx file.")]) -> None:
    """Write a blank power workbook that explains itself."""
    from loe import player

    player.template(file)
    emit({"workbook": file}, [f"Wrote {file}. Fill it in, starting from its first sheet."])


def check(
    file: Annotated[Path, Argument(help="Your workbook, or a new power in any layout. - is standard input.")],
    post: Annotated[
        Path | None, Argument(help="A post of orders to check with it: .txt, .md or - (standard input).")
    ] = None,
    mark: Annotated[Path | None, Option(metavar="COPY", help="Write a copy with the problems on their cells.")] = None,
    through: Annotated[
        str, Option(metavar='"Y1 M12"', help="Play ahead to that month, with held and repeating orders.")
    ] = "",
    maps: Map = None,
) -> None:
    """Show what the orders in your workbook would do or, for a new power's file, what its designs cost."""
    from loe import player
    from loe.workbooks.read.spreadsheet import load

    given = load(file)
    if not post and (designed := player.check_power(given, mapping=maps or (), rules=house_rules())):
        if mark or through:
            flag = "--mark" if mark else "--through"
            raise Refused(Problem("not-applicable", f"{flag} is only for a workbook of orders; leave it out"))
        _show_power(designed)
        return
    checked = player.check(given, post, mapping=maps or (), through=through)
    report = checked.prospect.report
    title = f"{checked.power}, {show_turn(checked.turn)}"
    lines: list[str | Document] = [
        check_document(title, checked.prospect, checked.sentences, checked.notes, checked.warnings)
    ]
    data = month_json(checked.turn, [report], checked.prospect.questions, checked.warnings, checked.sentences)
    if checked.forecast and Options.as_json:
        data |= _forecast_json(checked.forecast)
    elif checked.forecast:
        lines += ["", plan_document(checked.forecast, with_calendar=True)]
    if mark:
        player.mark(file, checked, mark)
        lines.append(f"Wrote {mark}")
    emit(data, lines, has_failed=any(result.problems for result in report.results))


def _show_power(checked: PowerCheck) -> None:
    years = {}
    for flow in checked.first_year.flows:
        income = sum(flow.accounts.get(Account.INCOME, ()), ZERO)
        upkeep = ZERO - sum(flow.accounts.get(Account.UPKEEP, ()), ZERO)
        figures = {"opening": flow.opening, "income": income, "upkeep": upkeep, "closing": flow.closings[-1]}
        years[flow.resource] = figures
    data = {"profile": checked.profile, "first_year": years, "warnings": checked.warnings}
    emit(data, [checked.document(), *problem_lines(checked.warnings, "warning")])


def verify(
    file: Workbook,
    against: Annotated[
        list[Path] | None,
        Option(metavar="EARLIER", help="The workbook that asked for those orders. After an undo, give each."),
    ] = None,
) -> None:
    """Derive every die in your workbook again from its revealed secret, and add up its Statement."""
    from loe import player

    verified = player.verify(file, *against or ())
    lines = problem_lines(verified.problems) or _assurance(verified, promised=bool(against))
    data = pick(verified, "dice", "labels", "corrections", "problems", "warnings")
    emit(data, [*lines, *problem_lines(verified.warnings, "warning")], has_failed=bool(verified.problems))


def _assurance(verified: "Verification", *, promised: bool) -> Iterator[str]:
    yield "The Statement adds up, and its earlier months are unchanged." if promised else "The Statement adds up."
    yield from (f"  A correction of {correction}" for correction in verified.corrections)
    if not verified.dice:
        yield "This workbook lists no dice."
        return
    checked = "1 die checked: it" if verified.dice == 1 else f"{verified.dice} dice checked: each"
    yield f"{checked} follows from its secret and its label. See that these are the orders that you gave:"
    yield from (f"  {label}: {', '.join(map(str, faces))}" for label, faces in verified.labels.items())
    if promised:
        yield "The secret is the one that the earlier workbook committed to."
    else:
        yield "To show that the secret was fixed before you ordered, add --against with the workbook before."


def _forecast_json(forecast: Forecast) -> dict[str, Any]:
    sections = Calendar(forecast).sections
    calendar = {
        key: [
            pick(period, "who", "what", "when")
            | ({"first": date_json(period.first), "last": date_json(period.last)} if period.mark else {})
            for period in sections.get(heading, ())
        ]
        for heading, key in _CALENDAR_KEYS.items()
    }
    return {
        "forecast": [_month_json(month) for month in forecast.months],
        "calendar": calendar,
        "left_out": [_setback_json(setback) for setback in forecast.setbacks],
    }


def _month_json(month: MonthPreview) -> dict[str, Any]:
    checked = month_json(month.report.turn, [month.report], questions=(), warnings=())
    for order, result in zip(checked["orders"], month.report.results, strict=True):
        order["short"] = month.power.trace.shortfalls.get(result.id, {})
    return {key: checked[key] for key in ("year", "month", "orders", "balances")}


def _setback_json(setback: Setback) -> dict[str, Any]:
    order = pick(setback.result.row, "file", row="number") | pick(setback.result, "status", order="summary")
    return order | pick(setback, "causes", "short") | {"months": [date_json(turn) for turn in setback.turns]}
