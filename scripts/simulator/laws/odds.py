"""No outcome happens that the check gave no chance, and over many seeds each module's outcomes match the odds shown."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from loe.engine.model.records import Release, Report
from loe.engine.preview import preview_month
from loe.modules.attached import outcomes
from scripts.simulator.laws.law import Broken, Case, Law

_DEVIATIONS = 5
"""With as many releases more, for the rare outcomes. True odds stray so far in under one run in a thousand."""


@dataclass
class _Count:
    happened: int = 0
    expected: float = 0
    variance: float = 0


class TrueOdds(Law):
    """The dry run's odds are held to every release, and the player's check to those that no rival has touched."""

    name = "odds"
    share = 1

    def __init__(self) -> None:
        self._counts: defaultdict[tuple[str, str], _Count] = defaultdict(_Count)

    def check(self, case: Case) -> None:
        for id, report in case.month.reports.items():
            shown = _by_order(case.dry_run.reports[id].releases)
            _check_possible(report, shown, where="the dry run")
            self._count(report, shown)
            case.tally.update((self.name, release.module) for release in report.releases if release.module)
        id = case.chance.choice(list(case.month.reports))
        if checked := _own_check(case, id):
            _check_possible(case.month.reports[id], _by_order(checked.releases), where="the check")
            case.tally[self.name, "checks"] += 1

    def _count(self, report: Report, shown: dict[tuple[int, str], Release]) -> None:
        """One mage's releases depend on each other, so their spread is taken to be the widest that it could be."""
        spreads: defaultdict[tuple[str, str, str], float] = defaultdict(float)
        for release in report.releases:
            odds = shown[_key(release)].odds if release.module else {}
            if odds:
                self._counts[release.module, release.outcome].happened += 1
                for outcome in outcomes(release.module):
                    chance = float(odds.get(outcome, 0))
                    self._counts[release.module, outcome].expected += chance
                    spreads[release.casting.mage, release.module, outcome] += math.sqrt(chance * (1 - chance))
        for (_, module, outcome), spread in spreads.items():
            self._counts[module, outcome].variance += spread**2

    def conclude(self) -> None:
        story = []
        for (module, outcome), count in sorted(self._counts.items()):
            allowed = _DEVIATIONS * (math.sqrt(count.variance) + 1)
            if abs(count.happened - count.expected) > allowed:
                story.append(f"{module} {outcome}: {count.happened}, for {count.expected:.1f} ± {allowed:.1f}")
        if story:
            raise Broken("the outcomes do not match the odds", *story)


def _check_possible(report: Report, shown: dict[tuple[int, str], Release], where: str) -> None:
    earlier: Counter[str] = Counter()
    for release in report.releases:
        casting = release.casting
        foreseen = shown.get(_key(release))
        was_settled = foreseen is not None and bool(foreseen.outcome)
        odds = foreseen.odds if foreseen else {}
        if release.module and not was_settled and not odds.get(release.outcome):
            raise Broken(
                f"{where} gave no chance to an outcome that happened",
                f"{casting.mage} of {report.name} ({release.module}) released {casting}.",
                f"It is listed after {earlier[casting.mage]} more of her releases.",
                f"The odds were: {', '.join(f'{outcome} {float(chance):.1%}' for outcome, chance in odds.items())}",
                f"The outcome was: {release.outcome}",
            )
        earlier[casting.mage] += 1


def _own_check(case: Case, id: int) -> Report | None:
    """None if a counter, or a weave that the power cannot know, may have changed the odds."""
    view = case.unplayed.power_view(case.before.powers[id].name)
    submission = case.before.submission(view.power)
    checked = preview_month(view.power, submission, case.before.situation(case.rules), view.places).report
    played = case.month.reports[id].releases
    is_touched = len(played) != len(checked.releases) or any(each.verdict or not each.resolved for each in played)
    if is_touched or any(notice.code == "weave-unknown" for notice in checked.notices):
        return None
    return checked


def _by_order(releases: Iterable[Release]) -> dict[tuple[int, str], Release]:
    return {_key(release): release for release in releases}


def _key(release: Release) -> tuple[int, str]:
    return release.casting.number, release.order
