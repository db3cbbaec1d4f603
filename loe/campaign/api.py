"""Changing a campaign. Each change is one transaction: it happens whole, or raises `Refused` and changes nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from loe.campaign import publication
from loe.campaign.folder import create_folder
from loe.campaign.player_api import PlayerApi
from loe.campaign.publication import Progress, Published, moderator_data, pending_files, publish
from loe.campaign.queries import UNPUBLISHED, CampaignReader, Outcome
from loe.campaign.services import turn as open_month
from loe.campaign.services.battles import BattleCommand, declare, fighting_now
from loe.campaign.services.decisions import Decisions, apply_workbook, decide
from loe.campaign.services.events import withdraw_event
from loe.campaign.services.house_rules import changed_rules, save_rules
from loe.campaign.services.intake import open_files, parse_argument, parse_past_turn
from loe.campaign.services.links import Links, issue, renew
from loe.campaign.services.past_months import corrections_of
from loe.campaign.services.submissions import Receipt, edit_orders, receipts, shown_list, take_orders
from loe.campaign.services.turn import absentees, expect_turn, hand_in, run_turn, settle, unread_lines
from loe.campaign.services.undo import undo
from loe.campaign.services.voids import Voided, void_event, void_order
from loe.campaign.settings import CampaignSettings, check_rules, parse_assignments
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import RECEIPTS, WRITER, Cores
from loe.engine.acts import Act, Announce, Decide
from loe.engine.events.command import EventCommand, When
from loe.engine.model.situation import Question
from loe.engine.orders.arrivals import Intent, Merge
from loe.engine.orders.order_list import Edit
from loe.engine.phases.month import Month, unanswered
from loe.ledger.database import exclusively
from loe.modules.results import Table
from loe.reports.corrections import restated_month
from loe.reports.document import Document
from loe.reports.order_list import ShownList
from loe.rules import limits
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.catalogue import Catalogue
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.rows import Row
from loe.rules.text import parse_name, tidy
from loe.workbooks.read.spreadsheet import File, Maps, Upload, open_file, parse_maps

if TYPE_CHECKING:
    from loe.campaign.services.backups import Restored
    from loe.campaign.services.imports import Imported

__all__ = ["Campaign", "Outcome", "Upload"]

T = TypeVar("T")
_RUNNING = Problem("busy", "another turn is being run right now, so wait for it to finish", remedy=WayOut.SEE_STATUS)


class Campaign(CampaignReader):
    """A campaign, as programs, the command line and the pages use it. Months are text: "Y1 M3".

    With `publish` off, nothing writes a workbook until `export` is called. With several `cores`, it keeps worker
    processes for large jobs. These import the calling script, which needs the `if __name__ == "__main__"` guard.
    """

    def __init__(
        self, folder: Path | str = ".", *, publish: bool = True, progress: Progress | None = None, cores: Cores = 1
    ) -> None:
        super().__init__(folder, progress=progress, cores=cores)
        self._publish = publish
        self._expected_turn: int | None = None

    @classmethod
    def create(
        cls, folder: Path | str, *, start: str = "Y1 M1", rules: Iterable[str] = (), name: str = "", seed: str = ""
    ) -> "Campaign":
        """Start a campaign in a folder.

        `rules` are house rules as NAME=VALUE. A `seed` fixes every die, so it is only for examples and tests.
        """
        settings = CampaignSettings(tidy(name or Path(folder).resolve().name), check_rules(parse_assignments(rules)))
        create_folder(Path(folder), settings, parse_argument(parse_turn, start), seed)
        return cls(folder)

    def during(self, turn: int) -> Self:
        """The same campaign, refusing changes unless that month is open, so that an old page cannot act on the next."""
        bound = copy(self)
        bound._expected_turn = turn
        return bound

    def player(self, holder: int) -> PlayerApi:
        """What the holder of a power's private link may read and change."""
        return PlayerApi(self._folder, holder)

    # Powers and rules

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
        """Add or update a power from each file: a workbook, a CSV file, a wiki page or a post.

        `power` names one whose file does not name it.
        """
        from loe.campaign.services.imports import import_powers

        why = tidy(reason) or "imported by the moderator"
        take = partial(import_powers, files=files, reason=why, name=tidy(power), maps=mapping, is_update=update)
        return self._run(take, dry_run=dry_run)

    def import_table(self, name: str, file: File) -> Outcome[Table]:
        """Store a result table under that name."""
        from loe.campaign.services.imports import import_table

        return self._run(lambda uow: import_table(uow, name, file))

    def import_catalogue(self, file: File, *, dry_run: bool = False) -> Outcome[Catalogue]:
        """Replace the catalogue from the open month on. Its items are keyed by their names in lower case."""
        from loe.campaign.services.imports import import_catalogue

        return self._run(lambda uow: import_catalogue(uow, file), dry_run=dry_run)

    def change_rules(self, typed: Mapping[str, str]) -> list[str]:
        """Save the filled-in form of house rules, and return a line for each change."""
        with self._folder.unit_of_work(write=True) as uow:
            return save_rules(uow, self.folder, typed)

    def links(self, replace: str = "") -> Links:
        """Give everybody a private link who has none. `replace` names a power, or "moderator", to get a new one."""
        with self._folder.unit_of_work(write=True) as uow:
            return issue(uow, replace)

    def renew_link(self, power: str) -> None:
        """Give one power a new private link, so that its old one stops working."""
        with self._folder.unit_of_work(write=True) as uow:
            renew(uow, uow.power(power, retired_too=True).id)

    # The month

    def submit(
        self,
        files: Iterable[File],
        *,
        power: str = "",
        again: bool = False,
        add: bool = False,
        replace: bool = False,
        answers: Mapping[str, Merge] | None = None,
        mapping: Maps = (),
        turn: str = "",
    ) -> list[Receipt]:
        """Stores workbooks or posts for the open turn, and checks them.

        With `add` they replace nothing, and with `replace` a post replaces the earlier posts. A page gives `answers`
        instead, and so is asked before any order is dropped.
        `mapping` takes a player's own names for columns and sheets to loe's, and is remembered for that power.
        With `turn`, they are refused unless that month is the open one.
        """
        if add and replace:
            raise Refused(Problem("not-applicable", "orders cannot both add and replace; choose one"))
        merge = Merge.ADD if add else Merge.REPLACE if replace else None
        intent = Intent(merge, asks_first=answers is not None, answers=answers or {})
        names = parse_maps(mapping)
        problems: list[Problem] = []
        with self._folder.unit_of_work(write=True) as uow:
            expect_turn(uow, _turn(turn))
            opened = open_files(files, problems)
            uow.workers.prepare(RECEIPTS, len(opened))
            taken = take_orders(uow, opened, problems, intent, power, again=again, mapping=names)
            refuse_if(problems)
            return receipts(uow, taken)

    def orders(self, power: str = "") -> list[ShownList]:
        """That power's list of orders, or the list of each power that has an unread line."""
        with self._folder.unit_of_work() as uow:
            waiting = (each for each in uow.world.playing if uow.world.submission(each).unread)
            return [shown_list(uow, each) for each in ([uow.power(power)] if power else waiting)]

    def edit_orders(self, power: str, edit: Edit) -> Outcome[None]:
        """Make one edit to a power's list. An order that it rewords is still cited in the player's own words."""
        return self._run(lambda uow: edit_orders(uow, uow.power(power), edit, by_moderator=True))

    def turn(
        self,
        files: Sequence[File] = (),
        *,
        dry_run: bool = False,
        allow_missing: bool = False,
        allow_unread: bool = False,
        turn: str = "",
        again: bool = False,
        mapping: Maps = (),
    ) -> Outcome[Month]:
        """Takes the players' files and the moderator's workbook, if any, and runs the open month."""
        expected = _turn(turn)
        names = parse_maps(mapping)
        if dry_run:
            return self._dry_run(files, expected, names, again=again)

        def run(uow: UnitOfWork) -> Month:
            expect_turn(uow, expected)
            self._progress("Reading orders", 0, 1)
            uow.workers.prepare(WRITER, len(uow.world.playing) if self._publish else len(files))
            hand_in(uow, files, again=again, mapping=names)
            month = run_turn(uow, allow_missing=allow_missing, allow_unread=allow_unread)
            return restated_month(month, corrections_of(uow, month.turn))

        with exclusively(self.folder / ".turn-lock", _RUNNING):
            # After a crash the same command is typed again, and must not play a month that nobody has a form for.
            behind = [UNPUBLISHED] if self._publish and self._folder.unpublished.exists() else []
            refuse_if(behind if allow_missing else ())
            try:
                return self._run(run)
            except Refused as refusal:
                if behind:
                    raise Refused(*refusal.problems, *behind) from None
                if not self._publish or all(problem.code != "ruling-open" for problem in refusal.problems):
                    raise
                book = self._dry_run(files, expected, names, again=again).files.moderator
                waiting = Problem("ruling-open", "the turn waits", remedy=WayOut.ANSWER_QUESTIONS, subject=str(book))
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
            publication.write_moderators_workbook(self._folder.moderator, data, written)
        world, month = data.world, data.preview
        waiting = [*absentees(world), *unread_lines(world), *unanswered(month.questions), *month.warnings]
        return Outcome(month, [*data.warnings, *waiting, *written.failures], written)

    def battle(self, name: str, *, place: str = "", phases: str | Iterable[str] = ()) -> Outcome[list[str]]:
        """Declares a battle for the open month. In one that is declared already, what is not given stays as it is."""
        listed = phases if isinstance(phases, str) else ", ".join(phases)
        return self._decide(Decisions(battles=[Row.typed({"Battle": name, "Place": place, "Phases": listed})]))

    def withdraw_battle(self, name: str) -> Outcome[list[str]]:
        """Take back the declaration of a battle that has not begun."""
        command = BattleCommand(name=parse_argument(parse_name, name), withdraw=True)
        return self._run(lambda uow: declare(uow, [command]))

    def settle(
        self,
        phase: str,
        files: Sequence[File] = (),
        *,
        dry_run: bool = False,
        allow_unread: bool = False,
        allow_new_dice: bool = False,
    ) -> Outcome[tuple[Document, list[Question]]]:
        """Adds the battle files and resolves one phase for good. Gives its report and, in a dry run, its questions."""

        def fight(uow: UnitOfWork) -> tuple[Document, list[Question]]:
            hand_in(uow, files, again=False, add=True)
            if dry_run and self._publish:
                publication.write_moderators_workbook(self._folder.moderator, moderator_data(uow), written)
            questions = settle(uow, tidy(phase), allow_unread=allow_unread, allow_new_dice=allow_new_dice)
            return fighting_now(uow).phase_post(tidy(phase), rehearsal=dry_run), questions

        written = Published()
        outcome = self._run(fight, dry_run=dry_run)
        return Outcome(outcome.value, outcome.warnings + written.failures, written) if dry_run else outcome

    def pass_power(self, power: str, reason: str, *, set_aside: bool = False) -> Outcome[str]:
        """Lets the open month run without waiting for that power. Orders that it has sent stand, unless `set_aside`."""
        return self._run(lambda uow: open_month.pass_power(uow, uow.power(power), _words(reason), set_aside=set_aside))

    def withdraw_pass(self, power: str) -> Outcome[str]:
        """Have the open month wait for that power again."""
        return self._run(lambda uow: open_month.withdraw_pass(uow, uow.power(power)))

    def announce(self, text: str) -> Outcome[None]:
        """Adds a line to the open month's public news."""
        return self._perform(Announce(_words(text)))

    def withdraw_news(self, text: str) -> Outcome[None]:
        """Take a line out of the open month's public news."""
        return self._run(lambda uow: open_month.withdraw_news(uow, _words(text)))

    def set_deadline(self, text: str) -> Outcome[None]:
        """Show players when the open month's orders are due. It is not enforced."""
        return self._perform(Decide(deadline=_words(text)))

    def withdraw_deadline(self) -> Outcome[None]:
        """Remove the open month's deadline."""
        return self._run(open_month.withdraw_deadline)

    # The moderator's decisions

    def apply(self, file: File, *, again: bool = False) -> Outcome[list[str]]:
        """Reads the Rulings, Events and Places of a moderator's workbook."""
        return self._run(lambda uow: apply_workbook(uow, open_file(file), again=again))

    def rule(
        self,
        question: str,
        answer: str,
        reason: str,
        *,
        price: str = "",
        count: int | str = "",
        delivery: str = "",
        prefilled: bool = False,
    ) -> Outcome[list[str]]:
        """Answer one of the month's questions.

        With a price or a delivery, the answer may be empty. `prefilled` is for a form that showed the ruling in force.
        """
        figures = {"Price": price, "How many": str(count), "Delivery": delivery}
        row = Row.typed({"Question": question, "Answer": answer, "Reason": reason, **figures})
        return self._run(lambda uow: decide(uow, Decisions(rulings=[row], shown=uow.world if prefilled else None)))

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
        battle: str = "",
    ) -> Outcome[list[str]]:
        """Enter an event, whose id is in the outcome's `events`. `to` is the second power, if it has one.

        A loss's `battle` is the battle or phase whose public report lists it, or "private".
        """
        when = When.AFTER_ORDERS if after_orders else None
        command = EventCommand(
            power=power, event=event, subject=subject, detail=detail, to=to, reason=reason, when=when, battle=battle
        )
        return self._decide(Decisions(events=[command]))

    def tell(self, power: str, text: str, *, about: str = "") -> Outcome[list[str]]:
        """Put a private word into that power's next report."""
        return self.event(power, "tell", about, text, reason="")

    def adjust(self, power: str, *, add: str = "", remove: str = "", reason: str) -> Outcome[list[str]]:
        """Add amounts to a power's balances, or remove them."""
        commands = [
            EventCommand(power=power, event=event, detail=amount, reason=reason)
            for event, amount in (("add", add), ("remove", remove))
            if amount
        ]
        return self._decide(Decisions(events=commands))

    def place(self, name: str, *, weave: str = "", jamming: str = "", reason: str) -> Outcome[list[str]]:
        """Set a place's weave and jamming. Whichever is not given stays as it is."""
        row = Row.typed({"Place": name, "Weave": weave, "Jamming": jamming, "Reason": reason})
        return self._decide(Decisions(places=[row]))

    # Corrections

    def withdraw_event(
        self, power: str, event: str, subject: str = "", detail: str = "", *, to: str = ""
    ) -> Outcome[list[str]]:
        """Takes back an event that waits for after the orders."""
        command = EventCommand(power=power, event=event, subject=subject, detail=detail, to=to)
        return self._run(lambda uow: withdraw_event(uow, command))

    def void_event(self, id: str, reason: str) -> Outcome[list[str]]:
        """Takes back any event with all that it destroyed, unless later play depends on it."""
        return self._run(lambda uow: void_event(uow, id, _words(reason, what="this needs its reason")))

    def void(
        self, power: str, turn: str, row: int | None, reason: str, *, file: str = "", order: int | None = None
    ) -> Outcome[Voided]:
        """Take back a past month's order by its row, with `file` if several share it, or by its number in `order`."""
        why = _words(reason)
        return self._run(
            lambda uow: void_order(uow, power, parse_past_turn(uow.world.turn, turn), row, why, file, order)
        )

    def undo(self, reason: str = "", *, discard_later: bool = False, turn: str = "") -> Outcome[str]:
        """Takes back the latest turn, or only if that is `turn`. Gives the month that is open again."""
        why = _words(reason or "taken back by the moderator")
        return self._run(lambda uow: show_turn(undo(uow, why, discard_later=discard_later, expected=_turn(turn))))

    # Files

    def export(self, out: Path | str | None = None) -> Outcome[None]:
        """Writes the workbooks again: into `out`, or where a turn puts them."""
        with self._folder.unit_of_work() as uow:
            pending = pending_files(uow, uow.world.playing)
        written = publish(self._folder, pending, self._progress, Path(out) if out else None)
        refuse_if(written.failures)
        if not out:
            self._folder.unpublished.unlink(missing_ok=True)
        return Outcome(None, [], written)

    def backup(self, out: Path | str | None = None) -> Path:
        """Write a backup to the file or folder `out`, or else under `backups`, and return its path."""
        from loe.campaign.services.backups import back_up

        return back_up(self._folder, Path(out) if out else None)

    @staticmethod
    def restore(
        backup: Path | Upload, folder: Path, *, replace: bool = False, keep_dice: bool = False, most_bytes: int = 0
    ) -> "Restored":
        """Audit a backup, put it into an empty folder or with `replace` over a campaign, and write its workbooks.

        Its dice get new secrets, unless `keep_dice`, which is for handing over a game that has not been played on.
        """
        from loe.campaign.services.backups import restore

        restored = restore(backup, folder, replace=replace, keep_dice=keep_dice, most_bytes=most_bytes)
        try:
            Campaign(folder).export()
        except Refused as refusal:
            restored.warnings.extend(refusal.problems)
        return restored

    def _decide(self, decisions: Decisions) -> Outcome[list[str]]:
        return self._run(lambda uow: decide(uow, decisions))

    def _perform(self, act: Act) -> Outcome[None]:
        def perform(uow: UnitOfWork) -> None:
            uow.perform(act)

        return self._run(perform)

    def _run(self, use_case: Callable[[UnitOfWork], T], *, dry_run: bool = False) -> Outcome[T]:
        """Make a change in one transaction, and then write the workbooks that it has put out of date."""
        with self._folder.unit_of_work(write=not dry_run) as uow:
            expect_turn(uow, self._expected_turn)
            before = uow.world.copy()
            uow.warnings += changed_rules(uow, since=uow.journal.seal_at(uow.journal.head))
            value = use_case(uow)
            uow.warnings = list(dict.fromkeys(uow.warnings))
            everyone = uow.world.turn != before.turn or self._folder.unpublished.exists()
            powers = uow.world.powers.values()
            touched = [p for p in powers if p != before.powers.get(p.id) or (everyone and not p.retired)]
            if dry_run or not touched or not self._publish:
                return Outcome(value, uow.warnings, events=uow.entered)
            uow.workers.prepare(WRITER, len(touched))
            pending = pending_files(uow, touched, value if isinstance(value, Month) else None)
            with suppress(OSError):
                self._folder.unpublished.touch()
        written = publish(self._folder, pending, self._progress)
        if not written.failures:
            self._folder.unpublished.unlink(missing_ok=True)
        return Outcome(value, uow.warnings + written.failures, written, events=uow.entered)


def _words(text: str, what: str = "this needs some words") -> str:
    words = tidy(text)
    if not 0 < len(words) <= limits.TEXT_LENGTH:
        raise Refused(Problem("unreadable", f"{what}, of up to {limits.TEXT_LENGTH:,} characters"))
    return words


def _turn(text: str) -> int | None:
    return parse_argument(parse_turn, text) if text else None
