"""A spell that a player tries out: it is checked as one more order, below those that the power has."""

from msgspec import Struct

from loe.engine.model.holdings import Mage
from loe.engine.model.records import Result
from loe.engine.model.submission import Sent, Submission
from loe.engine.orders.actions.cast import CAST
from loe.engine.preview import preview_month
from loe.engine.trial import surroundings, try_order
from loe.modules.risk import Risk
from loe.reports.data import PowerView
from loe.rules.problems import Refused
from loe.rules.quote import Quote
from loe.rules.rows import Row

_TRIAL = "a trial"
"""Stands where a file's name would."""


class SpellTrial(Struct, frozen=True):
    """`result` is what the order would get. The price and the risk are given even if that is a refusal."""

    result: Result
    quote: Quote
    mage: Mage
    risk: Risk | None
    surroundings: str


def try_spell(view: PowerView, submission: Submission, cells: dict[str, str]) -> SpellTrial:
    """Refused if it cannot even be priced."""
    row = Row({"Action": CAST.name, **cells}, file=_TRIAL)
    rows = (*submission.rows(view.power), row)
    with_trial = submission.with_only(Sent(_TRIAL, "", rows))
    month = preview_month(view.power, with_trial, view.situation, view.places)
    report = month.report
    result = next(result for result in reversed(report.results) if result.row.cells == row.cells)
    if unreadable := [problem for problem in result.problems if problem.code.startswith(("unreadable", "unknown"))]:
        raise Refused(*unreadable)

    casters = (casting.mage for casting in month.power.trace.begun if casting.origin == result.id)
    by_caster = row.cells | {"Mage": next(casters, cells["Mage"])}
    trial = try_order(submission.with_spellbook(view.power), view.situation, view.places, by_caster, submission)
    risks = (release.risk for release in report.releases if release.order == result.id and release.odds)
    return SpellTrial(
        result=result,
        quote=trial.quote,
        mage=trial.mage,
        risk=next(risks, trial.risk),
        surroundings=surroundings(view.places, trial.mage),
    )
