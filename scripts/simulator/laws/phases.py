"""A month run whole equals the month settled phase by phase, whenever the spoils change hands."""

from msgspec.structs import replace

from loe.campaign import Campaign
from loe.engine.model.battles import phases_of
from loe.engine.model.power import Power
from loe.engine.model.records import Report
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.powers import PHASES, PLACES
from scripts.simulator.rulebook.armies import without_notices
from scripts.simulator.session import REASON
from scripts.simulator.twins import answer_mildly, copy_of, difference
from scripts.simulator.umpire import verdicts

_SPOILS = "Province"
"""It has an income, and no order can buy it or depend on it."""


class PhaseByPhase(Law):
    """Two twins play the month. One settles each phase and enters its losses; the other enters them after orders."""

    name = "phases"
    share = 0.15

    def check(self, case: Case) -> None:
        with copy_of(case.unplayed) as whole:
            phases = _phases_left(whole, case)
            if not (losses := _stake(whole, case, len(phases))):
                case.tally[self.name, "months left out"] += 1
                return
            for power in case.before.missing:
                whole.pass_power(power.name, REASON)
            _answer_for_good(whole)
            with copy_of(whole) as twin:
                for phase, (loser, winner) in zip(phases, losses, strict=True):
                    answer_mildly(twin)
                    twin.settle(phase, allow_new_dice=True)
                    for game in (whole, twin):
                        later = game is whole
                        game.event(
                            loser, "transfer", _SPOILS, "1 at Spoils", to=winner, reason=REASON, after_orders=later
                        )
                answer_mildly(twin)
                month, twins = (game.turn(allow_missing=True).value for game in (whole, twin))
                found = difference(month, twins) or _other_holdings(month, whole.status().value, twin.status().value)
        if found and _may_differ(month, twins):
            case.tally[self.name, "months left out"] += 1
        elif found:
            raise Broken("settling changed the month", f"The twin settled {', '.join(phases)} before its turn.", *found)
        else:
            case.tally[self.name, "months"] += 1
            case.tally[self.name, "phases settled"] += len(phases)


def _phases_left(game: Campaign, case: Case) -> list[str]:
    """The phases still to be settled. Unless the rows give them one clear order, a battle is declared for them."""
    world = case.before
    reports = case.month.reports.values()
    named = {result.row.cells.get("Phase") for report in reports for result in report.results}
    phases = phases_of(world.battles) or [phase for phase in PHASES if phase in named]
    left = [phase for phase in phases if phase not in world.settled]
    if left and (world.battles or all(map(_is_in_battle_order, reports))):
        return left
    if left := left or [phase for phase in PHASES if phase not in world.settled]:
        game.battle("The last stand", place=case.chance.choice(PLACES), phases=left)
    return left


def _stake(game: Campaign, case: Case, count: int) -> list[tuple[str, str]]:
    """Chooses each phase's loser and winner, and gives the loser something to lose. One power alone has none."""
    waiting = (row.cells for row in case.before.inbox.events.values())
    leaving = {cells["Power"] for cells in waiting if cells["Event"] == "retire" or cells.get("Subject") == _SPOILS}
    names = [power.name for power in case.before.playing if power.name not in leaving]
    pairs = [case.chance.sample(names, 2) for _ in range(count if names[1:] else 0)]
    for loser, _ in pairs:
        game.event(loser, "grant", _SPOILS, "1 at Spoils", reason=REASON)
    return [(loser, winner) for loser, winner in pairs]


def _answer_for_good(game: Campaign) -> None:
    """A settled phase defers no counter."""
    for question in game.turn(dry_run=True).value.questions:
        if question.topic == "counter" and question.answer == "defer":
            game.rule(question.id, "no effect", REASON)
    answer_mildly(game)


def _other_holdings(month: Month, world: World, twins: World) -> list[str]:
    """An enchantment that a phase has lost leaves its batch free, so that one below it may go on another batch."""
    awaiting = {id for id, report in month.reports.items() if _awaits_an_outcome(report)}

    def held(power: Power, part: str) -> object:
        if part == "castings" and power.id in awaiting:
            return [replace(casting, batch=0) for casting in power.castings.values()]
        return getattr(power, part)

    return [
        f"{power.name} is left with other {part}"
        for power, twin in zip(without_notices(world)[0], without_notices(twins)[0], strict=True)
        for part in ("mages", "castings", "units", "builds")
        if held(power, part) != held(twin, part)
    ]


def _may_differ(month: Month, twins: Month) -> bool:
    """Whether some power's orders fared differently, and one of them waited on what a phase did."""
    pairs = ((report, twins.reports[id]) for id, report in month.reports.items())
    return any(verdicts(ours) != verdicts(theirs) and _awaits_an_outcome(ours) for ours, theirs in pairs)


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
