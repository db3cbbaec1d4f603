"""How a quote is shown, as lines and as JSON."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import typer

from loe.cli.output import emit, numbers, problem_lines
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_duration
from loe.rules.problems import Problem
from loe.rules.quote import Quote

if TYPE_CHECKING:
    from loe.engine.model.holdings import Mage
    from loe.modules.chances import Odds


class QuoteWithOdds(NamedTuple):
    """A quote and, if it is for a named mage, her odds as figures and as lines."""

    quote: Quote
    warnings: Sequence[Problem] = ()
    mage: "Mage | None" = None
    odds: "Odds | None" = None
    risk_lines: Sequence[str] = ()


def present(
    answer: QuoteWithOdds, as_json: bool, extra: Mapping[str, Any] | None = None, more: Sequence[str] = ()
) -> None:
    quote = answer.quote
    data = {
        "cost": numbers(quote.cost),
        "weeks": quote.weeks,
        "working": quote.working,
        "problems": quote.problems,
        "warnings": answer.warnings,
        **(extra or {}),
    }
    if answer.mage:
        data["risk"] = {outcome: str(chance) for outcome, chance in (answer.odds or {}).items()}
    lines = [
        f"It costs {show_amounts(quote.cost)} and takes {show_duration(quote.weeks)}.",
        *(f"  {line}" for line in quote.working),
        *more,
        *answer.risk_lines,
        *problem_lines(quote.problems),
        *problem_lines(answer.warnings, "warning"),
    ]
    emit(as_json, data, lines)
    if quote.problems:
        raise typer.Exit(1)
