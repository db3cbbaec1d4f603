"""The player's commands, which need no campaign."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from loe.cli.output import Json, Map, emit, house_rules, problem_lines
from loe.cli.results import flagged, month_json, order_lines
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused

if TYPE_CHECKING:
    from loe.player import PowerCheck, Verification

Workbook = Annotated[Path, typer.Argument(help="Your workbook, as xlsx or ods.")]


def template(file: Annotated[Path, typer.Argument(help="A new xlsx file.")], as_json: Json = False) -> None:
    """Write a blank power workbook that explains itself."""
    from loe import player

    player.template(file)
    emit(as_json, {"workbook": file}, [f"Wrote {file}. Fill it in, starting from its first sheet."])


def check(
    file: Annotated[Path, typer.Argument(help="Your workbook, or a new power in any layout. - is standard input.")],
    post: Annotated[
        Path | None, typer.Argument(help="A post of orders to check with it: .txt, .md or - (standard input).")
    ] = None,
    mark: Annotated[
        Path | None, typer.Option(metavar="COPY", help="Write a copy with the problems on their cells.")
    ] = None,
    through: Annotated[
        str, typer.Option(metavar='"Y1 M12"', help="Play ahead to that month, with held and repeating orders.")
    ] = "",
    maps: Map = None,
    as_json: Json = False,
) -> None:
    """Show what the orders in your workbook would do or, for a new power's file, what its designs cost."""
    from loe import player

    given = _standard_input() if str(file) == "-" else file
    if not post and (designed := player.check_power(given, mapping=maps or (), rules=house_rules())):
        if mark or through:
            flag = "--mark" if mark else "--through"
            raise Refused(Problem("not-applicable", f"{flag} is only for a workbook of orders; leave it out"))
        _show_power(designed, as_json=as_json)
        return
    checked = player.check(given, _standard_input() if str(post) == "-" else post, mapping=maps or (), through=through)
    report = checked.prospect.report
    questions = checked.prospect.questions
    lines = [f"{checked.power}, {show_turn(checked.turn)}", *order_lines(report, checked.sentences)]
    lines += [f"  {note}" for note in checked.notes]
    lines += [f"  For the moderator to rule on: {question.facts}" for question in questions if question.is_open]
    lines += problem_lines([*checked.warnings, *flagged(report)], "warning")
    data = month_json(checked.turn, [report], questions, checked.warnings, checked.sentences)
    if checked.forecast:
        from loe.cli.forecast import forecast_json, forecast_lines

        if as_json:
            data |= forecast_json(checked.forecast)
        else:
            lines += forecast_lines(checked.forecast)
    if mark:
        player.mark(file, checked, mark)
        lines.append(f"Wrote {mark}")
    emit(as_json, data, lines)
    if any(result.problems for result in report.results):
        raise typer.Exit(1)


def _show_power(checked: "PowerCheck", *, as_json: bool) -> None:
    from loe.cli.profile import profile_lines, year_json, year_lines

    lines = [checked.profile.name, *profile_lines(checked.profile), *year_lines(checked.first_year)]
    lines += problem_lines(checked.warnings, "warning")
    data = {"profile": checked.profile, "first_year": year_json(checked.first_year), "warnings": checked.warnings}
    emit(as_json, data, lines)


def _standard_input() -> tuple[str, bytes]:
    from loe.workbooks.read.spreadsheet import read_standard_input

    return read_standard_input()


def verify(
    file: Workbook,
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="EARLIER", help="The workbook that asked for those orders. After an undo, give each."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Derive every die in your workbook again from its revealed secret."""
    from loe import player

    verified = player.verify(file, *against or ())
    lines = problem_lines(verified.problems) or _assurance(verified, promised=bool(against))
    data = {
        "dice": verified.dice,
        "labels": verified.labels,
        "problems": verified.problems,
        "warnings": verified.warnings,
    }
    emit(as_json, data, [*lines, *problem_lines(verified.warnings, "warning")])
    if verified.problems:
        raise typer.Exit(1)


def _assurance(verified: "Verification", *, promised: bool) -> Iterator[str]:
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
