"""One random campaign, month by month."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from loe.engine.model.world import World
from loe.engine.phases.month import Month
from scripts.simulator.chance import Chance
from scripts.simulator.laws.law import Case, Law
from scripts.simulator.moderator import Moderator, phases_to_settle
from scripts.simulator.players import Players
from scripts.simulator.powers import PHASES
from scripts.simulator.session import Session
from scripts.simulator.tally import count_month
from scripts.simulator.twins import copy_of
from scripts.simulator.umpire import verdicts

_EVENTFUL_ROWS = 24
"""The most orders of one power in a month with rulings, settled battles or undos. Each plans the month again."""


class Game:
    """`sample` multiplies each law's share of the months."""

    def __init__(
        self, folder: Path, seed: int, *, most_orders: int, laws: Sequence[Law] = (), sample: float = 1
    ) -> None:
        self.session = Session(folder, seed)
        self._seed = seed
        self._laws = laws
        self._sample = sample
        self._most_orders = most_orders
        self._chance = self.session.chance
        self._campaign = self.session.campaign
        self._umpire = self.session.umpire
        self._players = Players(self.session)
        self._moderator = Moderator(self.session)

    @property
    def world(self) -> World:
        return self.session.world

    def play_month(self) -> None:
        if not self.world.catalogue:
            self._moderator.import_catalogue()
        while len(self.world.playing) < 3 or (len(self.world.playing) < 6 and self._chance.happens(0.15)):
            self._players.join(size=1 + self._most_orders // 50)
        self._moderator.intervene()
        if self._most_orders > _EVENTFUL_ROWS and self._chance.happens(0.5):
            self._play_long_month()
        else:
            self._play_eventful_month()

    def _play_long_month(self) -> None:
        self._players.send_plain_orders(self._most_orders)
        self._run_turn(self._moderator.answer_everything(may_waive=False))

    def _play_eventful_month(self) -> None:
        if self._chance.happens(0.5):
            self._moderator.declare_battles()
        self._players.send_orders(min(self._most_orders, _EVENTFUL_ROWS))
        for phase in PHASES[: self._chance.choice((0, 0, 1, 2, 3))]:
            self._fight(phase)
        self._moderator.intervene()
        dry_run = self._moderator.answer_everything(may_waive=True)
        before = self.world
        self._run_turn(dry_run)
        if self._chance.happens(0.15):
            self._undo_and_run_again(before)
        elif self._chance.happens(0.08):
            self._go_back()

    def audit(self) -> None:
        """The replay plays every step again from the state before it."""
        findings = self._umpire.require("audit", partial(self._campaign.audit, replay=True))
        assert not findings.problems and not findings.warnings, findings
        self.session.tally["total", "acts replayed"] += findings.replayed

    def _fight(self, phase: str) -> None:
        if phase in self.world.settled:
            return
        self._players.send_battle_orders(phase)
        if self._chance.happens(0.2):
            return
        for each in phases_to_settle(self.world, through=phase):
            self._moderator.settle(each)
        if self._chance.happens(0.3):
            self._moderator.intervene()

    def _run_turn(self, dry_run: Month) -> None:
        """Each law has choices of its own, so the game is the same whichever laws are tried."""
        tally = self.session.tally
        number = tally["total", "months"] + 1
        chances = {law: Chance(f"{self._seed} {number} {law.name}") for law in self._laws}
        due = [law for law in self._laws if chances[law].happens(law.share * self._sample)]
        before = self.world
        with ExitStack() as stack:
            copy = stack.enter_context(copy_of(self._campaign)) if due else self._campaign
            month = self._umpire.require("turn", partial(self._campaign.turn, allow_missing=True)).value
            self.session.months[month.turn] = month
            count_month(tally, month)
            for id, report in month.reports.items():
                assert verdicts(report) == verdicts(dry_run.reports[id]), "the dry run differs from the turn"
            for law in due:
                self._umpire.doing = f"the law {law.name}"
                case = Case(
                    chance=chances[law],
                    tally=tally,
                    rules=self._umpire.rules,
                    unplayed=copy,
                    before=before,
                    dry_run=dry_run,
                    month=month,
                    after=self.world,
                )
                law.check(case)

    def _undo_and_run_again(self, before: World) -> None:
        after = self.world
        first = self.session.months[before.turn]
        self._umpire.require("undo", self._campaign.undo)
        assert _unnoticed(self.world) == _unnoticed(before), "the undo did not bring back the month's start"
        second = self._umpire.require("turn", partial(self._campaign.turn, allow_missing=True)).value
        assert (self.world.powers, self.world.places) == (after.powers, after.places), "the second run ends elsewhere"
        for id, report in first.reports.items():
            again = second.reports[id]
            assert (again.results, again.releases) == (report.results, report.releases), "the second run differs"

    def _go_back(self) -> None:
        """Undoes up to three months, which are then played with new orders."""
        for _ in range(self._chance.randint(1, 3)):
            if not self._umpire.attempt("undo", self._campaign.undo):
                self._umpire.attempt("undo --discard-later", partial(self._campaign.undo, discard_later=True))
            self.session.months.pop(self.world.turn, None)


def _unnoticed(world: World) -> World:
    """Without the traces that an undo leaves on purpose: its notice, and the secrets that are out."""
    twin = world.copy()
    twin.exposed = {}
    twin.inboxes = {twin.turn: twin.inbox}
    for power in twin.powers.values():
        power.log.notices.clear()
    return twin
