"""A recast file, read as a power."""

from collections.abc import Iterator

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.rules.amounts import PP, ZERO
from loe.rules.artificing import quote_artifice
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.numbers import round_up, show
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import listing
from loe.workbooks.formats.unread import quoted
from loe.workbooks.reading.homegrown.recasting import Recast
from loe.workbooks.reading.roster import Roster, read_roster
from loe.workbooks.reading.roster.prices import parse_cost

_MOST_HEADERS = 5


def read_recast(
    file: Recast,
    rules: HouseRules,
    turn: int,
    *,
    whole: bool = True,
    before: Power | None = None,
    catalogue: Catalogue | None = None,
) -> Roster:
    """As `read_roster`, with all that recasting refused or left out."""
    roster = read_roster(file.book, rules, turn, whole=whole, before=before, catalogue=catalogue)
    warnings = [warning for warning in roster.warnings if not _is_of_recast_tab(warning, file)]
    warnings += file.warnings
    if not roster.problems:
        warnings += _check_army_totals(file, roster.power)
    problems = [_with_unread_headers(problem, file) for problem in roster.problems]
    return replace(roster, problems=file.problems + problems, warnings=warnings)


def _with_unread_headers(problem: Problem, file: Recast) -> Problem:
    headers = file.unread_headers.get((problem.sheet, problem.cell, problem.column))
    if not headers:
        return problem
    named = listing([f"'{quoted(header)}'" for header in headers[:_MOST_HEADERS]], "or")
    way_out = f'or if it is under {named}, say so, as in --map "{quoted(headers[0])}={problem.column}"'
    return replace(problem, message=f"{problem.message}, {way_out}")


def _is_of_recast_tab(warning: Problem, file: Recast) -> bool:
    """Whether it says that a tab is not read, though its blocks were."""
    return warning.code in ("unread", "unknown-sheet") and not warning.cell and warning.sheet in file.tabs


def _check_army_totals(file: Recast, power: Power) -> Iterator[Problem]:
    price = sum((quote_artifice(unit.design, unit.owned).cost.get(PP, ZERO) for unit in power.units.values()), ZERO)
    for total in file.army_totals:
        try:
            stated = round_up(parse_cost(total.cell.text))
        except Unreadable:
            yield total.piece.problem(
                f"this total is not read; if it is the army's, type it as {show(price)} PP", "unread"
            )
            continue
        if stated != price:
            message = (
                f"a total of {show(stated)} PP is stated, where the formula gives {show(price)} for the whole army"
            )
            yield total.piece.problem(message, "cost-differs")
