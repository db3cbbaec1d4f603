"""A month run whole equals the month settled phase by phase."""

from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.orders import battle_position
from scripts.simulator.powers import PHASES
from scripts.simulator.twins import copy_of, difference


class PhaseByPhase(Law):
    """A twin settles the phases that the game left to the turn."""

    name = "phases"
    share = 0.15

    def check(self, case: Case) -> None:
        phases = _phases_left(case)
        if not phases or not _can_be_settled(case):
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
    return [phase for phase in PHASES if phase in named and phase not in case.before.settled]


def _can_be_settled(case: Case) -> bool:
    """A settled phase defers no counter. And only rows in battle order say the same to both ways of playing them."""
    if any(question.topic == "counter" and question.answer == "defer" for question in case.month.questions):
        return False
    settled = [battle_position({"Phase": phase}) for phase in case.before.settled]
    for report in case.month.reports.values():
        positions = [battle_position(result.row.cells) for result in report.results if result.accepted]
        if positions != sorted(positions):
            return False
    return settled == list(range(1, len(settled) + 1))
