"""The moderator's use cases. Each is one transaction: it happens whole, or raises Refused and changes nothing."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from loe.campaign.folder import create_folder
from loe.campaign.publication import Published, moderator_data, write_moderators_workbook
from loe.campaign.runner import UNPUBLISHED, Outcome, UseCaseRunner
from loe.campaign.services.arrangements import pass_power, withdraw_deadline, withdraw_news, withdraw_pass
from loe.campaign.services.battles import BattleCommand, battle_report, fighting_now, forces
from loe.campaign.services.decisions import Decisions, PlaceCommand, decide
from loe.campaign.services.events import withdraw_event
from loe.campaign.services.intake import File, Upload, open_files
from loe.campaign.services.moderator_workbook import apply_workbook
from loe.campaign.services.past_months import corrections_of, news_now
from loe.campaign.services.receipts import Receipt, power_view, receipt
from loe.campaign.services.rulings import RulingCommand
from loe.campaign.services.submissions import take_orders
from loe.campaign.services.turn import absentees, expect_turn, hand_in, run_turn, settle
from loe.campaign.services.undo import Voided, undo, void_order
from loe.campaign.services.voids import void_event
from loe.campaign.settings import CampaignSettings, check_rules, parse_assignments
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import WorkbookPool
from loe.engine.acts import Announce, Decide
from loe.engine.events.command import EventCommand, When
from loe.engine.events.powers import ADD, REMOVE, TELL
from loe.engine.model.battles import parse_phases
from loe.engine.model.questions import Answer, Question, parse_answer, parse_count
from loe.engine.model.world import World
from loe.engine.phases.month import Month, unanswered
from loe.ledger.audit import Findings, audit_books
from loe.ledger.database import exclusively
from loe.modules.attached import parse_weave
from loe.modules.results import Table, Tables
from loe.reports.battle_report import phase_post
from loe.reports.corrections import restated_month
from loe.reports.data import PowerView
from loe.reports.document import Document
from loe.reports.forces import Forces
from loe.rules import limits
from loe.rules.amounts import parse_amounts
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.catalogue import Catalogue
from loe.rules.magic import parse_categories
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.remedies import Step
from loe.rules.text import name_key, parse_name, tidy
from loe.workbooks.read.column_mappings import Maps, parse_maps
from loe.workbooks.read.months import last_run_turn

if TYPE_CHECKING:
    import pandas

    from loe.campaign.books import Books
    from loe.campaign.services.imports import Imported

__all__ = ["Campaign", "Outcome", "Upload"]

T = TypeVar("T")


class Campaign(UseCaseRunner):
    """A campaign's folder. Months are written as in the workbooks: "Y1 M3".

    With `publish` off, nothing writes a workbook until `export` is called. With several `cores`, worker processes
    write them, and these import the calling script: it needs the usual `if __name__ == "__main__"` guard.
    """

    @classmethod
    def create(
        cls, folder: Path | str, *, start: str = "Y1 M1", rules: Iterable[str] = (), name: str = "", seed: str = ""
    ) -> "Campaign":
        """`rules` are house rules as NAME=VALUE. A `seed` fixes every die, so it is only for examples and tests."""
        settings = CampaignSettings(tidy(name or Path(folder).resolve().name), check_rules(parse_assignments(rules)))
        create_folder(Path(folder), settings, _turn(start), seed)
        return cls(folder)

    @property
    def books(self) -> "Books":
        """Statements, journals and the audit of a workbook."""
        from loe.campaign.books import Books

        return Books(self._folder)

    # Powers

    def import_powers(
        self,
        files: Iterable[File],
        *,
        update: bool = False,
        power: str = "",
        mapping: Maps = (),
        reason: str = "",
        dry_run: bool = False,
    ) -> "Outcome[list[Imported]]":
        """Each file is a workbook, a CSV file, a wiki page or a post. `power` names one that does not name itself."""
        from loe.campaign.services.imports import add_powers, update_powers

        take = update_powers if update else add_powers
        why = tidy(reason) or "imported by the moderator"
        return self._run(lambda uow: take(uow, files, why, tidy(power), mapping), dry_run=dry_run)

    def import_table(self, name: str, file: File) -> Outcome[Table]:
        from loe.campaign.services.imports import import_table

        return self._run(lambda uow: import_table(uow, name, file))

    def import_catalogue(self, file: File, *, dry_run: bool = False) -> Outcome[Catalogue]:
        """It replaces any earlier one from the open month on. Its items are keyed by their names in lower case."""
        from loe.campaign.services.imports import import_catalogue

        return self._run(lambda uow: import_catalogue(uow, file), dry_run=dry_run)

    def catalogue(self) -> Catalogue:
        return self.status().value.catalogue

    # The month

    def submit(
        self,
        files: Iterable[File],
        *,
        power: str = "",
        again: bool = False,
        add: bool = False,
        mapping: Maps = (),
        turn: str = "",
    ) -> list[Receipt]:
        """Stores workbooks or posts for the open turn, and checks them. With `add`, they replace nothing.

        `mapping` takes a player's own names for columns and sheets to loe's, and is remembered for that power.
        With `turn`, they are refused unless that month is the open one.
        """
        names = parse_maps(mapping)
        with self._folder.unit_of_work(write=True) as uow:
            expect_turn(uow, _turn(turn) if turn else None)
            problems: list[Problem] = []
            opened = open_files(files, problems)
            taken = take_orders(uow, opened, problems, power, again=again, add=add, mapping=names)
            refuse_if(problems)
            return [receipt(uow, each) for each in taken]

    def turn(
        self,
        files: Sequence[File] = (),
        *,
        dry_run: bool = False,
        allow_missing: bool = False,
        turn: str = "",
        again: bool = False,
        mapping: Maps = (),
    ) -> Outcome[Month]:
        """Takes the players' files and the moderator's workbook, if any, and runs the open month."""
        expected = _turn(turn) if turn else None
        names = parse_maps(mapping)
        if dry_run:
            return self._dry_run(files, expected, names, again=again)

        def run(uow: UnitOfWork) -> Month:
            expect_turn(uow, expected)
            self._progress("Reading orders", 0, 1)
            pool.warm_up(len(uow.world.playing) if self._publish else 0)
            hand_in(uow, files, again=again, mapping=names)
            month = run_turn(uow, allow_missing=allow_missing)
            return restated_month(month, corrections_of(uow, month.turn))

        running = Problem(
            "busy", "another turn is being run right now, so wait for it to finish", remedy=Step.SEE_STATUS
        )
        with exclusively(self.folder / ".turn-lock", running), WorkbookPool(self._cores) as pool:
            # After a crash the same command is typed again, and must not play a month that nobody has a form for.
            behind = [UNPUBLISHED] if self._publish and self._folder.unpublished.exists() else []
            refuse_if(behind if allow_missing else ())
            try:
                return self._run(run, pool=pool)
            except Refused as refusal:
                if behind:
                    raise Refused(*refusal.problems, *behind) from None
                if not self._publish or all(problem.code != "ruling-open" for problem in refusal.problems):
                    raise
                book = self._dry_run(files, expected, names, again=again).files.moderator
                waiting = Problem("ruling-open", "the turn waits", remedy=Step.ANSWER_QUESTIONS, subject=str(book))
                raise Refused(*refusal.problems, waiting) from None

    def _dry_run(
        self, files: Sequence[File], expected: int | None, mapping: dict[str, str], *, again: bool
    ) -> Outcome[Month]:
        with self._folder.unit_of_work() as uow:
            expect_turn(uow, expected)
            hand_in(uow, files, again=again, mapping=mapping)
            data = moderator_data(uow)
            written = Published()
        if self._publish:
            write_moderators_workbook(self._folder.moderator, data, written)
        waiting = [*absentees(data.world), *unanswered(data.preview.questions), *data.preview.warnings]
        return Outcome(data.preview, [*data.warnings, *waiting, *written.failures], written)

    def battle(self, name: str, *, place: str = "", phases: str | Iterable[str] = ()) -> Outcome[list[str]]:
        """Declares a battle for the open month. In one that is declared already, what is not given stays as it is."""
        listed = phases if isinstance(phases, str) else ", ".join(phases)
        command = BattleCommand(
            name=_parsed(parse_name, name),
            place=_parsed(parse_name, place) if tidy(place) else "",
            phases=_parsed(parse_phases, listed) if tidy(listed) else (),
        )
        return self._decide(Decisions(battles=[command]))

    def withdraw_battle(self, name: str) -> Outcome[list[str]]:
        command = BattleCommand(name=_parsed(parse_name, name), withdraw=True)
        return self._decide(Decisions(battles=[command]))

    def settle(
        self, phase: str, files: Sequence[File] = (), *, dry_run: bool = False
    ) -> Outcome[tuple[Document, list[Question]]]:
        """Adds the battle files and resolves one phase for good. Gives its report and, in a dry run, its questions."""

        def fight(uow: UnitOfWork) -> tuple[Document, list[Question]]:
            hand_in(uow, files, again=False, add=True)
            data = moderator_data(uow) if dry_run and self._publish else None
            if data:
                write_moderators_workbook(self._folder.moderator, data, written)
            questions = settle(uow, tidy(phase))
            return phase_post(fighting_now(uow), tidy(phase), rehearsal=dry_run), questions

        written = Published()
        outcome = self._run(fight, dry_run=dry_run)
        return Outcome(outcome.value, outcome.warnings + written.failures, written) if dry_run else outcome

    # The moderator's word

    def apply(self, file: File, *, again: bool = False) -> Outcome[list[str]]:
        """Reads the Rulings, Events and Places of a moderator's workbook."""

        def read(uow: UnitOfWork) -> list[str]:
            problems: list[Problem] = []
            opened = open_files([file], problems)
            refuse_if(problems)
            return [done for each in opened for done in apply_workbook(uow, each, again=again)]

        return self._run(read)

    def rule(
        self,
        question: str,
        answer: str,
        reason: str,
        *,
        price: str = "",
        count: int | str = "",
        prefilled: bool = False,
    ) -> Outcome[list[str]]:
        """With a price, the answer may be left empty. `prefilled` is for a form that showed the ruling in force."""
        command = RulingCommand(
            question=name_key(question),
            answer=_parsed(parse_answer, answer) if tidy(answer) else Answer.PRICE,
            price=_parsed(parse_amounts, price) if tidy(price) else {},
            count=_parsed(parse_count, str(count)) if tidy(str(count)) else None,
            reason=_words(reason, what="a ruling needs its Reason"),
        )

        def rule(uow: UnitOfWork) -> list[str]:
            shown = uow.world.inbox.rulings if prefilled else {}
            return decide(uow, Decisions(rulings=[command.without_leftovers(shown)]))

        return self._run(rule)

    def event(
        self,
        power: str,
        event: str,
        subject: str = "",
        detail: str = "",
        *,
        reason: str,
        to: str = "",
        after_orders: bool = False,
    ) -> Outcome[list[str]]:
        """Its id is in the outcome's `events`. `to` is the second power, for an event that has one."""
        when = When.AFTER_ORDERS if after_orders else None
        command = EventCommand(
            power=power, event=event, subject=subject, detail=detail, to=to, reason=reason, when=when
        )
        return self._decide(Decisions(events=[command]))

    def withdraw_event(
        self, power: str, event: str, subject: str = "", detail: str = "", *, to: str = ""
    ) -> Outcome[list[str]]:
        """Takes back an event that waits for after the orders."""
        command = EventCommand(power=power, event=event, subject=subject, detail=detail, to=to)
        return self._run(lambda uow: withdraw_event(uow, command))

    def void_event(self, id: str, reason: str) -> Outcome[list[str]]:
        """Takes back any event with all that it destroyed, unless later play depends on it."""
        return self._run(lambda uow: void_event(uow, id, _words(reason, what="this needs its reason")))

    def tell(self, power: str, text: str, *, about: str = "") -> Outcome[list[str]]:
        """A private word in that power's next report."""
        return self.event(power, TELL.name, about, text, reason="")

    def adjust(self, power: str, *, add: str = "", remove: str = "", reason: str) -> Outcome[list[str]]:
        commands = [
            EventCommand(power=power, event=event.name, detail=amount, reason=reason)
            for event, amount in ((ADD, add), (REMOVE, remove))
            if amount
        ]
        return self._decide(Decisions(events=commands))

    def place(self, name: str, *, weave: str = "", jamming: str = "", reason: str) -> Outcome[list[str]]:
        """Whichever of the weave and the jamming is not given stays as it is."""

        def set_place(uow: UnitOfWork) -> list[str]:
            parse_jamming = partial(parse_categories, categories=uow.settings.rules.categories)
            command = PlaceCommand(
                name=_parsed(parse_name, name),
                weave=_parsed(parse_weave, weave) if tidy(weave) else None,
                jams=_parsed(parse_jamming, jamming) if tidy(jamming) else None,
                reason=_parsed(tidy, reason),
            )
            return decide(uow, Decisions(places=[command]))

        return self._run(set_place)

    def pass_power(self, power: str, reason: str, *, set_aside: bool = False) -> Outcome[str]:
        """Lets the open month run without waiting for that power. Orders that it has sent stand, unless `set_aside`."""
        return self._run(lambda uow: pass_power(uow, uow.power(power), _words(reason), set_aside=set_aside))

    def withdraw_pass(self, power: str) -> Outcome[str]:
        return self._run(lambda uow: withdraw_pass(uow, uow.power(power)))

    def announce(self, text: str) -> Outcome[None]:
        """Adds a line to the open month's public news."""
        return self._perform(Announce(_words(text)))

    def withdraw_news(self, text: str) -> Outcome[None]:
        return self._run(lambda uow: withdraw_news(uow, _words(text)))

    def set_deadline(self, text: str) -> Outcome[None]:
        return self._perform(Decide(deadline=_words(text)))

    def withdraw_deadline(self) -> Outcome[None]:
        return self._run(withdraw_deadline)

    def undo(self, reason: str = "", *, discard_later: bool = False, turn: str = "") -> Outcome[str]:
        """Takes back the latest turn, or only if that is `turn`. Gives the month that is open again."""
        why = _words(reason or "taken back by the moderator")
        expected = _turn(turn) if turn else None
        return self._run(lambda uow: show_turn(undo(uow, why, discard_later=discard_later, expected=expected)))

    def void(self, power: str, turn: str, row: int, reason: str, *, file: str = "") -> Outcome[Voided]:
        why = _words(reason)
        return self._run(lambda uow: void_order(uow, power, _turn_before(uow.world.turn, turn), row, why, file))

    # Reading

    def status(self) -> Outcome[World]:
        with self._folder.unit_of_work() as uow:
            return Outcome(uow.world, [UNPUBLISHED] if self._folder.unpublished.exists() else [])

    def power_view(self, power: str) -> PowerView:
        """The power as it stands, with all that it may know of the world."""
        with self._folder.unit_of_work() as uow:
            return power_view(uow, uow.power(power))

    standpoint = power_view
    """Its name in version 0.1."""

    def forces(self, place: str = "") -> Forces:
        """Every power's at each place, or at that one."""
        with self._folder.unit_of_work() as uow:
            return forces(uow, tidy(place))

    def battle_report(self, name: str, *, turn: str = "") -> Document:
        """The public report of a declared battle: of the open month or the last, unless another is given."""
        with self._folder.unit_of_work() as uow:
            return battle_report(uow, tidy(name), _turn_before(uow.world.turn + 1, turn) if turn else None)

    def tables(self) -> Tables:
        with self._folder.unit_of_work() as uow:
            return uow.tables_of(uow.world)

    def news(self, turn: str = "") -> Document:
        """The public news of that month, or of the last one run."""
        with self._folder.unit_of_work() as uow:
            wanted = _turn_before(uow.world.turn, turn) if turn else uow.world.turn - 1
            if not (news := news_now(uow, wanted)):
                raise Refused(Problem("wrong-turn", "that month has not been run, so it has no news yet"))
            return news

    def audit(self, *, replay: bool = False) -> Findings:
        with self._folder.unit_of_work() as uow:
            findings = audit_books(uow.connection)
            if replay and not findings.problems:
                from loe.campaign.services.replay import replay as play_again

                play_again(uow, findings, self._progress)
            return findings

    def ledger(self, *, undone: bool = False) -> "pandas.DataFrame":
        """Every posting as a row; with `undone`, also those that an undo took back, and their reversals."""
        return self.books.frame(undone=undone)

    def backup(self, out: Path | str | None = None) -> Path:
        from loe.campaign.services.backups import back_up

        return back_up(self._folder, Path(out) if out else None)

    def _decide(self, decisions: Decisions) -> Outcome[list[str]]:
        return self._run(lambda uow: decide(uow, decisions))

    def _perform(self, act: Decide | Announce) -> Outcome[None]:
        def perform(uow: UnitOfWork) -> None:
            uow.perform(act)

        return self._run(perform)


def _parsed(parse: Callable[[str], T], argument: str) -> T:
    text = tidy(argument)
    if len(text) > limits.TEXT_LENGTH:
        raise Refused(Problem("unreadable", f"an argument has at most {limits.TEXT_LENGTH:,} characters; shorten it"))
    try:
        return parse(text)
    except Unreadable as error:
        raise Refused(Problem("unreadable", str(error))) from None


def _turn(text: str) -> int:
    return _parsed(parse_turn, text)


def _turn_before(now: int, text: str) -> int:
    """A month without its year is the latest such before `now`."""
    return _parsed(partial(last_run_turn, now=now), text)


def _words(text: str, what: str = "this needs some words") -> str:
    words = tidy(text)
    if not 0 < len(words) <= limits.TEXT_LENGTH:
        raise Refused(Problem("unreadable", f"{what}, of up to {limits.TEXT_LENGTH:,} characters"))
    return words
