"""A month run whole equals the month settled phase by phase."""

from loe.engine.model.battles import phases_of
from loe.engine.model.records import Report
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.powers import PHASES
from scripts.simulator.twins import copy_of, difference


class PhaseByPhase(Law):
    """A twin settles the phases that the game left to the turn."""

    name = "phases"
    share = 0.15

    def check(self, case: Case) -> None:
        phases = _phases_left(case)
        if not phases or not _can_be_settled(case):
            case.tally[self.name, "months left out"] += 1
            return
        with copy_of(case.unplayed) as twin:
            for phase in phases:
                twin.settle(phase)
            month = twin.turn(allow_missing=True).value
            after = twin.status().value
        story = f"The twin settled {', '.join(phases)} before its turn."
        if found := difference(case.month, month):
            raise Broken("settling changed the month", story, *found)
        for id, power in case.after.powers.items():
            theirs = after.powers[id]
            for part in ("mages", "castings", "units", "builds"):
                if getattr(power, part) != getattr(theirs, part):
                    raise Broken(f"settling changed the {part} that {power.name} is left with", story)
        case.tally[self.name, "months"] += 1
        case.tally[self.name, "phases settled"] += len(phases)


def _phases_left(case: Case) -> list[str]:
    named = {result.row.cells.get("Phase") for report in case.month.reports.values() for result in report.results}
    phases = phases_of(case.before.battles) or [phase for phase in PHASES if phase in named]
    return [phase for phase in phases if phase not in case.before.settled]


def _can_be_settled(case: Case) -> bool:
    """A settled phase defers no counter, and the moderator settles phases in the order in which the rows name them."""
    if any(question.topic == "counter" and question.answer == "defer" for question in case.month.questions):
        return False
    if tuple(case.before.settled) != PHASES[: len(case.before.settled)]:
        return False
    reports = case.month.reports.values()
    return all(_is_in_battle_order(report) and not _awaits_an_outcome(report) for report in reports)


def _is_in_battle_order(report: Report) -> bool:
    phases = dict.fromkeys(result.row.cells.get("Phase") for result in report.results)
    named = [phase for phase in phases if phase]
    return named == [phase for phase in PHASES if phase in named]


def _awaits_an_outcome(report: Report) -> bool:
    """Whether a row names a casting or a unit that an earlier row's counter or dice have changed.

    A whole month checks every row before any die is rolled. A row below a settled phase meets what the phase left.
    """
    changed: set[str | None] = set()
    for result in report.results:
        if result.row.cells.get("Name") in changed or result.row.cells.get("Unit") in changed:
            return True
        for release in report.releases:
            casting = release.casting
            was_lost = release.spoiled and casting.form != "spell"
            if release.order == result.id and (was_lost or result.action == "counter"):
                changed.update(filter(None, (casting.name, casting.unit)))
    return False
