"""A moderator who decides at random.

To give the moderator something more to do between the orders, write a method and list it in `intervene`.
"""

from collections.abc import Callable, Sequence
from functools import partial

from loe.campaign import Upload
from loe.engine.model.battles import battle_of
from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Power
from loe.engine.model.situation import Question
from loe.engine.model.world import World
from loe.engine.phases.month import Month, open_for_latecomers
from loe.modules.protocol import WEAVES
from loe.rules.calendar import show_turn
from scripts.simulator.catalogue import catalogue_file, catalogue_of
from scripts.simulator.chance import Chance
from scripts.simulator.events import Target, asset_event, random_event
from scripts.simulator.files import as_workbook
from scripts.simulator.powers import CATEGORIES, PHASES, PLACES, Cells, edits
from scripts.simulator.rulebook.armies import without_notices
from scripts.simulator.session import REASON, Session
from scripts.simulator.tally import Tally
from scripts.simulator.twins import stale_event_withdrawal

_LIKELIER = {"approve": 3, "price": 3, "delivery": 3, "waive": 3}


class Moderator:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._campaign = session.campaign
        self._chance = session.chance
        self._tally = session.tally
        self._umpire = session.umpire

    def intervene(self) -> None:
        weights: dict[Callable[[Power], None], float] = {
            self._enter_event: 20,
            self._enter_asset_event: 7,
            lambda _: self.import_catalogue(): 1,
            self._void: 6,
            self._void_event: 4,
            self._set_place: 3,
            self._update: 2,
            self._retire_or_return: 1 if self._tally["event", "return"] else 6,
        }
        for _ in range(self._chance.randint(0, 4)):
            act = self._chance.weighted(weights)
            act(self._chance.choice(self._session.world.playing))

    def declare_battles(self) -> None:
        """One battle or two, which may leave the last phase undeclared. After an undo they may be refused."""
        chance = self._chance
        fronts = chance.choice(([PHASES], [PHASES[:2]], [PHASES[:1], PHASES[1:]]))
        for number, phases in enumerate(fronts, 1):
            row = {"Battle": f"Front {number}", "Place": chance.choice(PLACES), "Phases": ", ".join(phases)}
            if chance.happens(0.3):
                self._umpire.attempt("apply", partial(self._campaign.apply, self._workbook(Battles=[row])))
            else:
                declare = partial(self._campaign.battle, row["Battle"], place=row["Place"], phases=phases)
                self._umpire.attempt("battle", declare)
        if chance.happens(0.1):
            self._umpire.attempt("battle --withdraw", partial(self._campaign.withdraw_battle, "Front 1"))
        self._check_forces()

    def _check_forces(self) -> None:
        """Each batch, and each mage in service, is shown exactly once. Only what is due at the opening is added."""
        sides = [side for position in self._campaign.forces().positions for side in position.sides]
        for power in self._session.world.playing:
            own = [side for side in sides if side.power == power.name]
            batches = [(each.unit.name, number) for side in own for each in side.troops for number in each.batches]
            owned = [(unit.name, number) for unit in power.units.values() for number in unit.batches]
            _check_shown(batches, owned, may_grow=bool(power.builds))
            mages = [name for side in own for group in side.mages for name in group.names]
            serving = [mage.name for mage in power.mages.values() if mage.status == "active"]
            _check_shown(mages, serving, may_grow=bool(power.purchases))

    def import_catalogue(self) -> None:
        self._umpire.require("catalogue", partial(self._campaign.import_catalogue, catalogue_file(self._chance)))

    def settle(self, phase: str) -> None:
        for power in self._session.world.missing if self._session.world.turn % 12 == 0 else ():
            self._umpire.require("pass", partial(self._campaign.pass_power, power.name, REASON))
        rehearse = partial(self._campaign.settle, phase, dry_run=True)
        self._answer(lambda: self._umpire.require("settle dry run", rehearse).value[1], may_defer=False, may_waive=True)
        self._umpire.require("settle", partial(self._campaign.settle, phase, allow_new_dice=True))

    def answer_everything(self, *, may_waive: bool) -> Month:
        """Gives the last dry run."""
        dry_runs: list[Month] = []

        def rehearse() -> list[Question]:
            month = self._umpire.require("dry run", partial(self._campaign.turn, dry_run=True)).value
            dry_runs.append(month)
            is_waiting = any(question.is_open for question in month.questions)
            if is_waiting and not self._tally["command", "turn refused"]:
                turn = partial(self._campaign.turn, allow_missing=True)
                assert not self._umpire.attempt("turn", turn), "a turn ran past an open question"
            return month.questions

        self._answer(rehearse, may_defer=self._chance.happens(0.4), may_waive=may_waive)
        while dry_runs[-1].dropped_events and (withdrawal := stale_event_withdrawal(self._campaign)):
            self._umpire.require("withdraw event", withdrawal)
            rehearse()
        return dry_runs[-1]

    def _answer(self, ask: Callable[[], list[Question]], *, may_defer: bool, may_waive: bool) -> None:
        """Answers until nothing is open, since one answer can raise another question. A few refusals are looked at."""

        def unanswered(questions: Sequence[Question]) -> list[Question]:
            return [each for each in questions if each.is_open or (each.answer == "defer" and not may_defer)]

        questions = ask()
        turn = self._session.world.turn
        refusals = [question for question in questions if may_waive and question.topic == "refusal"]
        chosen = self._chance.some(refusals, 0.15) + unanswered(questions)
        while chosen:
            self._rule([ruling(self._chance, question, self._tally, turn, may_defer=may_defer) for question in chosen])
            chosen = unanswered(ask())

    def _rule(self, rulings: list[Cells]) -> None:
        if len(rulings) > 1:
            self._umpire.require("apply", partial(self._campaign.apply, self._workbook(Rulings=rulings)))
            return
        [row] = rulings
        rule = partial(
            self._campaign.rule,
            row["Question"],
            row["Answer"],
            row["Reason"],
            price=row["Price"],
            delivery=row["Delivery"],
        )
        self._umpire.require("rule", rule)

    def _enter_event(self, power: Power) -> None:
        self._enter(random_event(self._target(power), self._tally))

    def _enter_asset_event(self, power: Power) -> None:
        self._enter(asset_event(self._target(power), catalogue_of(self._session.world)))

    def _target(self, power: Power) -> Target:
        last = self._session.months.get(self._session.world.turn - 1)
        releases = last.reports[power.id].releases if last and power.id in last.reports else ()
        rival = self._chance.choice([other for other in self._session.world.playing if other.id != power.id])
        new_name = self._session.unused_name("Crown")
        return Target(self._chance, power, last_releases=releases, unused_name=new_name, rival=rival.name)

    def _retire_or_return(self, power: Power) -> None:
        """If one has retired already, something befalls it and it returns."""
        if retired := [each for each in self._session.world.all_powers if each.retired]:
            self._enter_asset_event(retired[0])
            self._enter({"Power": retired[0].name, "Event": "return", "Subject": "", "Detail": ""})
        elif len(self._session.world.playing) > 2:
            self._enter({"Power": power.name, "Event": "retire", "Subject": "", "Detail": ""})

    def _enter(self, event: Cells) -> None:
        before = self._session.world
        later = self._chance.happens(0.3) and event["Event"] != "promote"
        if self._chance.happens(0.2):
            row = event | {"Reason": REASON, "When": "after orders" if later else "now"}
            done = self._umpire.attempt("apply", partial(self._campaign.apply, self._workbook(Events=[row])))
        else:
            words = (event[column] for column in ("Power", "Event", "Subject", "Detail"))
            command = partial(self._campaign.event, *words, to=event.get("To", ""), reason=REASON, after_orders=later)
            done = self._umpire.attempt("event", command)
        if done:
            self._tally["event", event["Event"]] += 1
        if done and done.events and self._chance.happens(0.25):
            [id] = done.events
            self._umpire.require("void event at once", partial(self._campaign.void_event, id, REASON))
            worlds = before.copy(), self._session.world.copy()
            for world in worlds:  # A power that joined after a settled phase has its month opened before any event.
                open_for_latecomers(world, self._umpire.rules)
            assert without_notices(worlds[0]) == without_notices(worlds[1]), "an event taken back left a trace"
            self._tally["event taken back", event["Event"]] += 1

    def _void_event(self, _: Power) -> None:
        """One of the last two months or this, which later play may well have relied on."""
        world = self._session.world
        recent = [month for month in self._session.months.values() if world.turn - 2 <= month.turn < world.turn]
        records = [*(record for month in recent for record in month.events), *world.events]
        if not records:
            return
        record = self._chance.choice(records)

        def take_back() -> EventRecord:
            self._campaign.void_event(record.id, REASON)
            return record

        self._umpire.attempt("void event", take_back)

    def _set_place(self, _: Power) -> None:
        chance = self._chance
        jamming = chance.choice(("none", "none", "all", chance.choice(CATEGORIES)))
        weave = chance.choice(list(WEAVES))
        place = partial(self._campaign.place, chance.choice(PLACES), weave=weave, jamming=jamming, reason=REASON)
        self._umpire.require("place", place)

    def _update(self, power: Power) -> None:
        if not any(power.id in month.reports for month in self._session.months.values()):
            return  # These few edits would replace a power that has not played yet.
        file = as_workbook(self._session.unused_name("update"), edits(self._chance, power), power.name)
        self._umpire.require("import --update", partial(self._campaign.import_powers, [file], update=True))

    def _void(self, power: Power) -> None:
        """An order of the last three months. Each action is as likely as any other."""
        turn = self._session.world.turn
        recent = [month for month in self._session.months.values() if turn - 3 <= month.turn < turn]
        reports = [month.reports[power.id] for month in recent if power.id in month.reports]
        accepted = [result for report in reports for result in report.results if result.accepted]
        if not accepted:
            return
        action = self._chance.choice(sorted({result.action for result in accepted}))
        result = self._chance.choice([result for result in accepted if result.action == action])
        row = result.row
        void = partial(self._campaign.void, power.name, show_turn(result.turn), row.number, REASON, file=row.file)
        if self._umpire.attempt("void", void):
            self._tally["void", action] += 1

    def _workbook(self, **sheets: list[Cells]) -> Upload:
        return as_workbook(self._session.unused_name("moderator"), sheets)


def _check_shown(shown: Sequence[object], held: Sequence[object], *, may_grow: bool) -> None:
    assert len(set(shown)) == len(shown), "the forces show something twice"
    assert set(shown) >= set(held), "the forces leave something out"
    assert may_grow or len(shown) == len(held), "the forces show something that is not there"


def phases_to_settle(world: World, through: str) -> list[str]:
    """That phase, after any earlier ones of its battle; none if battles are declared and it is not theirs."""
    if not world.battles:
        return [through]
    battle = battle_of(world.battles, through)
    phases = battle.phases[: battle.phases.index(through) + 1] if battle else ()
    return [phase for phase in phases if phase not in world.settled]


def ruling(chance: Chance, question: Question, tally: Tally, turn: int = 0, *, may_defer: bool) -> Cells:
    """First of all an answer that has not been given yet. It is counted in the tally."""
    answers = [str(answer) for answer in question.answers if may_defer or answer != "defer"]
    unseen = [answer for answer in answers if not tally["answer", answer]]
    answer = chance.weighted({answer: _LIKELIER.get(answer, 1) for answer in unseen or answers})
    tally["answer", answer] += 1
    price = f"{chance.randint(1, 9)} Ether" if answer == "price" else ""
    delivery = show_turn(turn + chance.randint(0, 2)) if answer == "delivery" else ""
    return {"Question": question.id, "Answer": answer, "Price": price, "Delivery": delivery, "Reason": "so ruled"}
