"""Gives a campaign its commands, one at a time, and checks everything after each."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from loe.campaign import Campaign, Problem, Refused
from loe.campaign.api import Outcome
from loe.campaign.settings import read_settings
from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Report, Result
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.engine.preview import preview_month
from loe.ledger.database import DATABASE
from scripts.simulator.books import Books, nonzero, units
from scripts.simulator.rulebook import orders as rulebook
from scripts.simulator.rulebook.armies import batches_by_events
from scripts.simulator.rulebook.assets import Estate, check_estates, check_void, estates_of
from scripts.simulator.rulebook.effects import check_training
from scripts.simulator.rulebook.holdings import Moment, check_holdings

T = TypeVar("T")


def verdicts(report: Report) -> list[tuple[object, ...]]:
    """What a check promises of each order."""
    return [
        (result.summary, result.status, result.cost, [problem.code for problem in result.problems])
        for result in report.results
    ]


class Umpire:
    """`tally` counts what has been exercised, by heading and name."""

    def __init__(self, campaign: Campaign, tally: Counter[tuple[str, str]]) -> None:
        self.campaign = campaign
        self.tally = tally
        self.rules = read_settings(campaign.folder).rules
        self.world = campaign.status().value
        self.steps = 0
        self.doing = "founding"
        self.refusal: Sequence[Problem] = ()
        self._books = Books(campaign.folder / DATABASE, self.rules)
        self._books.check(self.world, self.world)
        self._excused: dict[int, set[str]] = {}
        self._lasting: set[int] = set()
        """The powers that have ever held what makes enchantments last."""

    def attempt(self, name: str, command: Callable[[], T]) -> T | None:
        """One step. Gives None if it was refused, which must have changed nothing."""
        self.steps += 1
        self.doing = name
        self.refusal = ()
        before = self.world
        head = self._books.head
        outcome = None
        try:
            outcome = command()
        except Refused as refusal:
            self.refusal = refusal.problems
            assert self.refusal, "it was refused for no reason"
        self.tally["command", f"{name}{' refused' if self.refusal else ''}"] += 1
        self.world = self.campaign.status().value
        self._books.check(before, self.world)
        if self.refusal or name.endswith("dry run"):
            assert (self._books.head, _state(self.world)) == (head, _state(before)), "it should have changed nothing"
        elif name == "settle":
            self._check_play(before, {id: (p.log.results, p.log.releases) for id, p in self.world.powers.items()}, [])
        elif isinstance(outcome, Outcome) and isinstance(outcome.value, Month):
            self._check_month(before, outcome.value)
        elif name == "void":
            check_void(before, self.world)
        elif name in ("event", "apply", "void event"):
            self._check_events(before, taken_back=outcome if isinstance(outcome, EventRecord) else None)
        for power in self.world.playing:
            if power != before.powers.get(power.id) or self.world.turn != before.turn:
                self._check_holdings(power)
        return outcome

    def _check_holdings(self, power: Power) -> None:
        moment = Moment(
            power,
            self.world.turn,
            self.rules,
            excused=self._excused.get(power.id, ()),
            has_had_lasting_enchantments=power.id in self._lasting,
        )
        check_holdings(moment)

    def require(self, name: str, command: Callable[[], T]) -> T:
        """A step that has to succeed."""
        outcome = self.attempt(name, command)
        assert outcome is not None, f"it was refused: {'; '.join(map(str, self.refusal))}"
        return outcome

    def _check_month(self, before: World, month: Month) -> None:
        assert self.world.turn == before.turn + 1 and not any(question.is_open for question in month.questions)
        self._check_play(
            before,
            {id: (report.results, report.releases) for id, report in month.reports.items()},
            month.events[len(before.events) :],
        )
        for power in before.playing:
            report = month.reports[power.id]
            check = preview_month(power, before.submission(power), before.situation(self.rules), None).report
            assert verdicts(check) == verdicts(report), f"the check of {power.name} differs from its turn"
            self._books.check_costs(report)
            assert report.balances == self.world.powers[power.id].balances, "the report's balances are not the ledger's"
        made = {(result.id, result.partner) for report in month.reports.values() for result in report.results}
        assert all((partner, id) in made for id, partner in made if partner), "a trade was made on one side only"

    def _check_play(
        self,
        before: World,
        played: dict[int, tuple[Sequence[Result], Sequence[Release]]],
        events: Sequence[EventRecord],
    ) -> None:
        new: list[Result] = []
        estates = estates_of(before, self.world)
        for id, (results, releases) in played.items():
            was = before.powers[id]
            earlier = {result.id for result in was.log.results}
            fresh = [result for result in results if result.id not in earlier]
            for told, now in zip(was.log.results, (each for each in results if each.id in earlier), strict=True):
                assert (told.id, told.status, told.cost) == (now.id, now.status, now.cost), "a settled order changed"
            settled = {_as_settled(release) for release in was.log.releases if release.resolved}
            assert settled <= set(map(_as_settled, releases)), "a settled release has changed"
            if not was.retired:
                self._check_orders(before, was, fresh, estates[id], events)
            rulebook.check_phases(results, releases, self.rules)
            allowance = was.allowance + sum(r.cost.get("Research", 0) for r in results if r.action == "allot")
            assert self._books.artificed[id] <= units(allowance), "artificing took more than the allowance"
            for result in filter(rulebook.is_waived, fresh):
                excused = (result.unit, *(casting.unit for casting in result.took))
                self._excused.setdefault(id, set()).update(unit.lower() for unit in excused)
                self._excused[id].add(result.id)
            new += fresh
        check_estates(estates, events, self.world)
        if (by_events := batches_by_events(events)) is not None:
            self._check_batches(before, rulebook.batches_made(new) + by_events)

    def _check_orders(
        self, before: World, was: Power, results: Sequence[Result], estate: Estate, events: Sequence[EventRecord]
    ) -> None:
        now = self.world.powers[was.id]
        befell = [record for record in events if record.power == was.id]
        moved = [result.row.cells.get("Mage", "") for result in results if result.action == "move"]
        moved += [record.cells["Subject"] for record in befell if record.event == "move"]
        rulebook.check_orders((was, now), results, estate, self.rules, moved)
        if estate.has_lasting_enchantments:
            self._lasting.add(was.id)
        is_edited = was.proposals or before.submission(was).proposals
        is_waived = any(rulebook.is_waived(result) for result in results if result.action == "buy")
        if not (befell or is_edited or is_waived):
            check_training(was, now, results, estate)
        is_charged = self.rules.upkeep_on_arrival and self.rules.unit_upkeep == "yearly"
        due = rulebook.upkeep_on_arrival(was, now, results, before.turn) if is_charged else Counter()
        charged = {key: amount for key, amount in self._books.on_arrival.items() if key[0] == was.id}
        assert charged == nonzero(due), f"new batches paid {charged} in upkeep, and owed {due}"

    def _check_events(self, before: World, taken_back: EventRecord | None) -> None:
        if not taken_back:
            check_estates(estates_of(before, self.world), self.world.events[len(before.events) :], self.world)
        gained = batches_by_events([taken_back] if taken_back else self.world.events[len(before.events) :])
        if gained is not None:
            self._check_batches(before, -gained if taken_back else gained)

    def _check_batches(self, before: World, gained: Fraction) -> None:
        assert rulebook.batches_in(self.world) == rulebook.batches_in(before) + gained, "batches appeared or vanished"


def _as_settled(release: Release) -> tuple[object, ...]:
    """Without its outcome, which the moderator may overrule."""
    return release.casting.number, release.order, release.verdict, release.jammed, release.rolls


def _state(world: World) -> tuple[object, World]:
    """Looking at an inbox makes it, so both sides of a comparison have to look."""
    return world.inbox, world
