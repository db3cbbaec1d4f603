"""One random campaign, month by month."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from loe import player
from loe.campaign import Campaign, Upload
from loe.engine.model.power import Power
from loe.engine.model.questions import Question
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.rules.calendar import show_turn
from scripts.forms import filled
from scripts.simulator import story
from scripts.simulator.files import as_csv, as_workbook
from scripts.simulator.orders import PHASES, Player, month_of_orders
from scripts.simulator.powers import Cells, edits, house_rules, power_sheets
from scripts.simulator.tally import Tally, count_month
from scripts.simulator.umpire import Umpire, verdicts

REASON = "the story"


class Game:
    def __init__(self, folder: Path, seed: int, *, most_orders: int) -> None:
        self.random, self.most_orders = Random(seed), most_orders
        self.tally: Tally = Counter()
        start = f"Y1 M{self.random.choice((1, 1, 7, 11))}"
        Campaign.create(folder, start=start, rules=house_rules(self.random), seed=f"simulation {seed}")
        self.campaign = Campaign(folder, publish=False)
        self.umpire = Umpire(self.campaign, self.tally)
        self.months: dict[int, Month] = {}
        """Those that stand, by turn."""
        self._numbers = count(1)

    @property
    def world(self) -> World:
        return self.umpire.world

    def play_month(self) -> None:
        while len(self.world.playing) < 3 or (len(self.world.playing) < 6 and self._chance(0.15)):
            self.join()
        self._moderate()
        self._send_orders()
        for phase in PHASES[: self.random.choice((0, 0, 1, 2, 3))]:
            self._fight(phase)
        self._moderate()
        preview = self.answer_everything()
        before = self.world
        count_month(self.tally, self.run_turn(preview))
        if self._chance(0.15):
            self._undo_and_run_again(before)
        elif self._chance(0.08):
            self._go_back()

    def audit(self) -> None:
        """The replay plays every step again from the state before it."""
        findings = self.umpire.require("audit", partial(self.campaign.audit, replay=True))
        assert not findings.problems and not findings.warnings, findings
        self.tally["total", "acts replayed"] += findings.replayed

    # The players

    def join(self) -> None:
        file = as_workbook(
            self._name("power"), power_sheets(self.random, 1 + self.most_orders // 50), self._name("Realm")
        )
        self.umpire.require("import", partial(self.campaign.import_powers, [file]))

    def _send_orders(self) -> None:
        for id, orders in month_of_orders(self.random, self.world, self.most_orders).items():
            power = self.world.powers[id]
            if self._chance(0.05):
                self.umpire.require("pass", partial(self.campaign.pass_power, power.name, REASON))
            elif self._chance(0.005 if self.tally["command", "check"] else 0.3) and self._is_fresh(power):
                self._send_own_workbook(power, orders)
            elif not self._chance(0.05):
                self._submit(power, [*(row.cells for row in power.standing if self._chance(0.7)), *orders])

    def _is_fresh(self, power: Power) -> bool:
        """A workbook knows nothing of the rulings and battle orders that an undo has kept."""
        return not self.world.inbox.rulings and power.id not in self.world.inbox.submissions

    def _submit(self, power: Power, orders: list[Cells], *, add: bool = False) -> None:
        name, turn = self._name("orders"), show_turn(self.world.turn)
        if not add and self._chance(0.15):
            file = as_workbook(name, {"Orders": orders} | edits(self.random, power), power.name, turn)
        else:
            file = as_csv(name, orders)
        submit = partial(self.campaign.submit, [file], power=power.name, add=add, again=True)
        self.umpire.require("submit battle orders" if add else "submit", submit)
        if self._chance(0.05):
            before = self.world
            self.umpire.require("submit again", submit)
            assert self.world.inboxes == before.inboxes, "the same file twice changed the orders"

    def _send_own_workbook(self, power: Power, orders: list[Cells]) -> None:
        """As a real player does: fills in the workbook that loe wrote, checks it with no campaign, and sends it."""
        out = self.campaign.folder / self._name("export")
        written = self.umpire.require("export", partial(self.campaign.export, out)).files.workbooks[power.name]
        path = out / "filled.xlsx"
        path.write_bytes(filled(written.read_bytes(), Orders=[order for order in orders if "Action" in order]))
        check = self.umpire.require("check", partial(player.check, path)).prospect
        [receipt] = self.umpire.require("submit", partial(self.campaign.submit, [path]))
        assert verdicts(check.report) == verdicts(receipt.prospect.report), "the check differs from the receipt"
        assert check.report.balances == receipt.prospect.report.balances, "the check's balances differ"
        assert not self.world.submission(power).proposals, "an unedited workbook proposes changes"

    # The moderator

    def _moderate(self) -> None:
        acts: dict[Callable[[Power], None], int] = {self._event: 20, self._void: 6, self._chart: 3, self._update: 2}
        acts[self._retire] = 1 if self.tally["event", "retire"] else 4
        for act in self.random.choices(list(acts), list(acts.values()), k=self.random.randint(0, 4)):
            act(self.random.choice(self.world.playing))

    def _event(self, power: Power) -> None:
        last = self.months.get(self.world.turn - 1)
        rolled = last.reports[power.id].releases if last and power.id in last.reports else ()
        self._happen(story.event(self.random, power, rolled, self._name("Crown"), self.tally))

    def _retire(self, power: Power) -> None:
        if len(self.world.playing) > 2:
            self._happen({"Power": power.name, "Event": "retire", "Subject": "", "Detail": ""})

    def _happen(self, event: Cells) -> None:
        later = self._chance(0.3) and event["Event"] != "promote"
        if self._chance(0.2):
            row = event | {"Reason": REASON, "When": "after orders" if later else "now"}
            done = self.umpire.attempt("apply", partial(self.campaign.apply, self._moderators_file(Events=[row])))
        else:
            command = partial(self.campaign.event, *event.values(), reason=REASON, after_orders=later)
            done = self.umpire.attempt("event", command)
        self.tally["event", event["Event"]] += done is not None

    def _chart(self, _: Power) -> None:
        self.umpire.require("place", partial(self.campaign.place, **story.place(self.random), reason=REASON))

    def _update(self, power: Power) -> None:
        file = as_workbook(self._name("update"), edits(self.random, power), power.name)
        self.umpire.require("import --update", partial(self.campaign.import_powers, [file], update=True))

    def _void(self, power: Power) -> None:
        recent = (self.months.get(self.world.turn - ago) for ago in (1, 2, 3))
        reports = [month.reports[power.id] for month in recent if month and power.id in month.reports]
        if orders := [(report.turn, result) for report in reports for result in report.results if result.accepted]:
            action = self.random.choice(sorted({result.action for _, result in orders}))
            turn, result = self.random.choice([order for order in orders if order[1].action == action])
            void = partial(self.campaign.void, power.name, show_turn(turn), result.row.number, REASON)
            self.tally["void", action] += bool(self.umpire.attempt("void", partial(void, file=result.row.file)))

    def _fight(self, phase: str) -> None:
        if phase in self.world.settled:
            return
        for power in self.random.sample(self.world.playing, 2):
            self._submit(power, Player(self.random, self.world, power).battle(phase), add=True)
        if self._chance(0.2):
            return
        rehearse = partial(self.campaign.settle, phase, dry_run=True)
        self._answer(lambda: self.umpire.require("settle dry run", rehearse).value[1], may_defer=False)
        self.umpire.require("settle", partial(self.campaign.settle, phase))
        if self._chance(0.3):
            self._moderate()

    def _answer(self, ask: Callable[[], list[Question]], *, may_defer: bool) -> None:
        """Answers until nothing is open, since one answer can raise another question. A few refusals are looked at."""
        questions = ask()
        chosen = [question for question in questions if question.topic == "refusal" and self._chance(0.15)]
        while chosen := chosen + [q for q in questions if q.is_open or (q.answer == "defer" and not may_defer)]:
            rulings = [story.ruling(self.random, question, self.tally, may_defer=may_defer) for question in chosen]
            if self._chance(0.1):
                id, answer, price, reason = rulings[0].values()
                self.umpire.require("rule", partial(self.campaign.rule, id, answer, reason, price=price))
            else:
                self.umpire.require("apply", partial(self.campaign.apply, self._moderators_file(Rulings=rulings)))
            questions, chosen = ask(), []

    def answer_everything(self) -> Month:
        """Gives the last dry run."""
        previews: list[Month] = []

        def rehearse() -> list[Question]:
            previews.append(self.umpire.require("dry run", partial(self.campaign.turn, dry_run=True)).value)
            if self._chance(0.1) and any(question.is_open for question in previews[-1].questions):
                assert not self.umpire.attempt("turn", self.campaign.turn), "a turn ran past an open question"
            return previews[-1].questions

        self._answer(rehearse, may_defer=True)
        return previews[-1]

    def run_turn(self, preview: Month) -> Month:
        month = self.umpire.require("turn", partial(self.campaign.turn, allow_missing=True)).value
        for id, report in month.reports.items():
            assert verdicts(report) == verdicts(preview.reports[id]), "the dry run differs from the turn"
        self.months[month.turn] = month
        return month

    def _undo_and_run_again(self, before: World) -> None:
        after, first = self.world, self.months[before.turn]
        self.umpire.require("undo", self.campaign.undo)
        assert _unnoticed(self.world) == _unnoticed(before), "the undo did not bring back the month's start"
        second = self.umpire.require("turn", partial(self.campaign.turn, allow_missing=True)).value
        assert (self.world.powers, self.world.places) == (after.powers, after.places), "the second run ends elsewhere"
        for id, report in first.reports.items():
            again = second.reports[id]
            assert (again.results, again.releases) == (report.results, report.releases), "the second run differs"

    def _go_back(self) -> None:
        """Undoes up to three months, which are then played with new orders."""
        for _ in range(self.random.randint(1, 3)):
            if not self.umpire.attempt("undo", self.campaign.undo):
                self.umpire.attempt("undo --discard-later", partial(self.campaign.undo, discard_later=True))
            self.months.pop(self.world.turn, None)

    def _moderators_file(self, **sheets: list[Cells]) -> Upload:
        return as_workbook(self._name("moderator"), sheets)

    def _name(self, stem: str) -> str:
        return f"{stem}-{next(self._numbers)}"

    def _chance(self, chance: float) -> bool:
        return self.random.random() < chance


def _unnoticed(world: World) -> World:
    """Without the traces that an undo leaves on purpose: its notice, and the secrets that are out."""
    twin = world.copy()
    twin.exposed, twin.inboxes = {}, {twin.turn: twin.inbox}
    for power in twin.powers.values():
        power.log.notices.clear()
    return twin
