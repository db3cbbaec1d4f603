"""Everything that changes a campaign, as values. The ledger keeps each act whole, so that it can be played again."""

from functools import reduce
from operator import or_
from typing import Any, ClassVar

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.corrections.books import Adjustment, Restatement, reversal_of
from loe.engine.corrections.events import take_back, undo_event
from loe.engine.corrections.orders import undo_orders, void
from loe.engine.events import apply_event
from loe.engine.events.command import EventCommand
from loe.engine.model.assets import respell
from loe.engine.model.battles import Battle
from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Change, Power
from loe.engine.model.proposals import apply_change, confirm_figures
from loe.engine.model.records import EntryKind, Line, NoticeKind, Release, Report, Result
from loe.engine.model.situation import Ruling
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig, Inbox, Place, Reseeding, World
from loe.engine.orders.action import Aftermath, VoidContext
from loe.engine.phases.month import Month, open_for_latecomers, run_month, settle_phase
from loe.rules.amounts import ZERO, Account, Posting, show_amounts
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.problems import refuse_if
from loe.rules.rows import Row
from loe.rules.text import join_with_and, name_key, plural


class Act(Struct, frozen=True, omit_defaults=True, tag_field="act"):
    """One change to a campaign. `str` gives the memo of its seal.

    Its tag is how it is stored, so a tag never changes. One that `survives_undo` is kept when its month is undone.
    """

    survives_undo: ClassVar[bool] = False

    @property
    def kind(self) -> str:
        """Its tag."""
        return str(self.__struct_config__.tag)

    def apply(self, world: World, config: GameConfig) -> Month | None:
        """Make its change to the world, if any. A turn returns its month."""


class CreateCampaign(Act, frozen=True, tag="found"):
    """Starts a campaign, and commits to the seed of its dice."""

    campaign: str
    seed_commitment: str

    def __str__(self) -> str:
        return "the campaign begins"


class Join(Act, frozen=True, tag="join"):
    """Brings imported powers into the game, each with the name of its file. One with an id replaces that power."""

    powers: tuple[Power, ...]
    files: tuple[str, ...]
    reason: str

    def apply(self, world: World, config: GameConfig) -> None:
        for stated, file in zip(self.powers, self.files, strict=True):
            power = stated.copy()
            power.confirmed = year_of(world.turn)
            power.balances = dict.fromkeys(stated.balances, ZERO)
            cause = f"{file}: {self.reason}"
            if old := world.powers.get(stated.id):
                opened = [Posting(Account.OPENING, name, amount) for name, amount in old.balances.items()]
                old.pay(world.turn, opened, "opening balances replaced", cause, kind=EntryKind.OPENING)
                power.unposted, power.mapping, power.told_unread = old.unposted, old.mapping, old.told_unread
                power.log.notices = [notice for notice in old.log.notices if notice.kind is NoticeKind.BATTLE]
            else:
                world.joined += 1
                power.id = world.joined
                world.news.append(f"{power.name} has joined the game.")
            power.receive(
                world.turn, Account.OPENING, stated.balances, "opening balances", cause, kind=EntryKind.OPENING
            )
            power.tell(f"Joined in {show_turn(world.turn)} with {show_amounts(stated.balances)}. ({self.reason})")
            if month_of(world.turn) != 1 and any(resource.yearly_income for resource in power.resources.values()):
                power.tell("Yearly income waits for M1; until then the Balance must do.", "joined-mid-year")
            world.powers[power.id] = power

    def __str__(self) -> str:
        return f"import of {join_with_and(power.name for power in self.powers)}"


class Update(Act, frozen=True, tag="update"):
    """Makes the moderator's edits to powers' sheets, and notes whose yearly figures are confirmed."""

    changes: dict[int, tuple[Change, ...]]
    confirmed: tuple[int, ...]
    reason: str

    def apply(self, world: World, config: GameConfig) -> None:
        for id, changes in self.changes.items():
            for change in changes:
                apply_change(world.powers[id], world.turn, change)
                world.powers[id].tell(f"Changed: {change.text}. ({self.reason})")
        for id in self.confirmed:
            confirm_figures(world.powers[id], world.turn)

    def __str__(self) -> str:
        count = sum(len(changes) for changes in self.changes.values())
        return f"update with {plural(count, 'change')}: {self.reason}"


class Submit(Act, frozen=True, tag="submit"):
    """Stores each power's orders for the open month, in place of any before."""

    survives_undo = True
    submissions: dict[int, Submission]

    def apply(self, world: World, config: GameConfig) -> None:
        world.inbox.submissions |= self.submissions

    def __str__(self) -> str:
        return f"orders from {plural(len(self.submissions), 'power')}"


class Remember(Act, frozen=True, tag="remember"):
    """Notes more of a power's own names for columns, and more that it has been warned is not read."""

    survives_undo = True
    MOST_UNREAD: ClassVar[int] = 1_000
    power: int
    mapping: dict[str, str]
    unread: tuple[str, ...]

    def apply(self, world: World, config: GameConfig) -> None:
        power = world.powers[self.power]
        power.mapping |= self.mapping
        power.told_unread = (*power.told_unread, *self.unread)[-self.MOST_UNREAD :]

    def __str__(self) -> str:
        return "a note of how one power's files are read"


class KeepOwnWork(Act, frozen=True, tag="keep"):
    """Notes, by power, the digest of its player's own sheets and columns."""

    survives_undo = True
    digests: dict[int, str]

    def apply(self, world: World, config: GameConfig) -> None:
        world.own_work |= self.digests

    def __str__(self) -> str:
        return f"the own sheets and columns of {plural(len(self.digests), 'power')}"


class Decide(Act, frozen=True, tag="decide"):
    """Stores decisions that wait for the month to be run. A pass, an event or a deadline of None is taken back."""

    survives_undo = True
    rulings: dict[str, Ruling] = field(default_factory=dict)
    passes: dict[int, str | None] = field(default_factory=dict)
    events: dict[str, Row | None] = field(default_factory=dict)
    deadline: str | None = ""
    set_aside: tuple[int, ...] = ()
    """The passed powers whose orders are not to run."""

    def apply(self, world: World, config: GameConfig) -> None:
        inbox = world.inbox
        inbox.rulings |= self.rulings
        inbox.passes = {id: reason for id, reason in (inbox.passes | self.passes).items() if reason}
        inbox.events = {key: row for key, row in (inbox.events | self.events).items() if row}
        if self.deadline != "":
            inbox.deadline = self.deadline or ""
        for id in self.set_aside:
            inbox.set_aside[id] = inbox.submissions.pop(id)
        for id in inbox.set_aside.keys() - inbox.passes.keys():
            inbox.submissions.setdefault(id, inbox.set_aside.pop(id))

    def __str__(self) -> str:
        if None in self.passes.values():
            return "a pass taken back"
        if self.deadline is None:
            return "the deadline taken back"
        counts = ((self.rulings, "ruling"), (self.passes, "pass"), (self.events, "event"))
        decided = [plural(len(things), noun) for things, noun in counts if things]
        what = join_with_and(decided) or f"the deadline {self.deadline}"
        return f"{what} for the month"


class ApplyEvents(Act, frozen=True, tag="happen"):
    """Applies events that take effect at once. `keys` mark the rows of a workbook as applied."""

    rows: tuple[Row, ...]
    keys: tuple[str, ...] = ()
    recalled: dict[int, tuple[Release, ...]] = field(default_factory=dict)
    """Last month's rolls, by power, for an event that overrules one."""
    ids: tuple[str, ...] = ()
    """One for each row. Without them the events leave no record, and cannot be voided."""

    def apply(self, world: World, config: GameConfig) -> None:
        open_for_latecomers(world, config.rules)
        problems = []
        for row, id in self.rows_with_ids:
            power = world.find(row.cells.get("Power", ""))
            past_rolls = self.recalled.get(power.id, ()) if power else ()
            problems += apply_event(world, config.rules, row, past_rolls, id=id)
        refuse_if(problems)
        world.applied += self.keys

    @property
    def rows_with_ids(self) -> list[tuple[Row, str]]:
        """Each event's row, with its id."""
        return list(zip(self.rows, self.ids or [""] * len(self.rows), strict=True))

    def __str__(self) -> str:
        return "; ".join(str(EventCommand.from_row(row)) for row in self.rows)


class VoidEvent(Act, frozen=True, tag="void-event"):
    """Takes back an event. `lines` are the entries that it made."""

    record: EventRecord
    lines: tuple[Line, ...]
    reason: str
    restatement: Restatement = Restatement()

    def apply(self, world: World, config: GameConfig) -> None:
        take_back(world, config.rules, self.record, self.lines, self.restatement, self.reason)

    def undo_in(self, past: World, rules: HouseRules) -> None:
        """Puts back what the event changed in an earlier state of the world, if it had happened by then."""
        if self.record.turn < past.turn or any(each.id == self.record.id for each in past.events):
            undo_event(past, rules, self.record)

    @property
    def adjustments(self) -> list[Adjustment]:
        """All that it does to balances, each dated to the month that it puts right."""
        reversals = (replace(reversal_of(line), closing=self.record.next_month) for line in self.lines)
        return [*reversals, *self.restatement.adjustments]

    def __str__(self) -> str:
        return f"void of event {self.record.id}: {self.reason}"


class SetPlace(Act, frozen=True, tag="chart"):
    """Sets a place's weave and jamming, and tells the powers that are there."""

    place: Place
    reason: str

    def apply(self, world: World, config: GameConfig) -> None:
        key = name_key(self.place.name)
        world.places[key] = self.place
        for power in world.playing:
            if key in power.whereabouts:
                power.tell(f"{self.place}. ({self.reason})")

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class Announce(Act, frozen=True, tag="announce"):
    """Adds a line to the month's public news, or withdraws it."""

    text: str
    withdrawn: bool = False

    def apply(self, world: World, config: GameConfig) -> None:
        if self.withdrawn:
            world.news = [line for line in world.news if line != self.text]
        else:
            world.news.append(self.text)

    def __str__(self) -> str:
        return f"news taken back: {self.text}" if self.withdrawn else f"news: {self.text}"


class ImportTable(Act, frozen=True, tag="tabulate"):
    """Notes the digest of a result table."""

    survives_undo = True
    name: str
    digest: str

    def apply(self, world: World, config: GameConfig) -> None:
        world.tables[self.name] = self.digest

    def __str__(self) -> str:
        return f"import of the table {self.name}"


class DeclareBattles(Act, frozen=True, tag="declare"):
    """Declares all of the open month's battles, in place of those declared so far."""

    survives_undo = True
    battles: tuple[Battle, ...]

    def apply(self, world: World, config: GameConfig) -> None:
        for name, change in self.changes(world).items():
            for power in world.playing:
                power.tell(change, kind=NoticeKind.BATTLE, subject=name)
        world.inbox.battles = self.battles

    def changes(self, world: World) -> dict[str, str]:
        """By name, a sentence for each battle that is withdrawn, changed or new."""
        before = {battle.name: battle for battle in world.battles}
        kept = {battle.name for battle in self.battles}
        changes = {name: f"Battle withdrawn: {name}." for name in before if name not in kept}
        for battle in self.battles:
            if battle != before.get(battle.name):
                changes[battle.name] = f"Battle {'changed' if battle.name in before else 'declared'}: {battle}."
        return changes

    def __str__(self) -> str:
        return f"the month's battles: {'; '.join(map(str, self.battles)) or 'none'}"


class ImportCatalogue(Act, frozen=True, tag="catalogue"):
    """Replaces the catalogue of what can be bought."""

    catalogue: Catalogue

    def apply(self, world: World, config: GameConfig) -> None:
        for power in world.powers.values():
            respell(power, self.catalogue)
        if world.catalogue:
            for power in world.playing:
                power.tell("The catalogue has changed. What you have paid for keeps its price and its month.")
        world.catalogue = self.catalogue

    def __str__(self) -> str:
        return f"import of a catalogue of {plural(len(self.catalogue), 'item')}"


class Settle(Act, frozen=True, tag="settle"):
    """Plays one battle phase for good."""

    phase: str

    def apply(self, world: World, config: GameConfig) -> None:
        settle_phase(world, config, self.phase)

    def __str__(self) -> str:
        return f"the settling of {self.phase}"


class Turn(Act, frozen=True, tag="turn"):
    """Plays the open month."""

    turn: int

    def apply(self, world: World, config: GameConfig) -> Month:
        return run_month(world, config)

    def __str__(self) -> str:
        return f"the turn {show_turn(self.turn)}"


class Void(Act, frozen=True, tag="void"):
    """Takes back one order, or the two sides of a trade. `results` and `sequels` are by power."""

    turn: int
    results: dict[int, Result]
    lines: tuple[Line, ...]
    reason: str
    sequels: dict[int, Aftermath] = field(default_factory=dict)
    restatement: Restatement = Restatement()

    def apply(self, world: World, config: GameConfig) -> None:
        void(self._sides(world, config.rules), self.lines, self.restatement, self.reason)

    def undo_in(self, past: World, rules: HouseRules) -> None:
        """Takes back what the order did in an earlier state of the world, if it had been played by then."""
        played = (result.id for power in past.powers.values() for result in power.log.results)
        if self.turn < past.turn or {result.id for result in self.results.values()} <= set(played):
            undo_orders(self._sides(past, rules))

    @property
    def adjustments(self) -> list[Adjustment]:
        """All that it does to balances, each dated to the month that it puts right."""
        return [*map(reversal_of, self.lines), *self.restatement.adjustments]

    def _sides(self, world: World, rules: HouseRules) -> list[VoidContext]:
        return [
            VoidContext(world, rules, world.powers[id], result, self.sequels.get(id, Aftermath()))
            for id, result in self.results.items()
        ]

    def __str__(self) -> str:
        rows = join_with_and(result.row.where for result in self.results.values())
        return f"void of {show_turn(self.turn)} {rows}: {self.reason}"


class SeenSecrets(Struct, frozen=True, kw_only=True):
    """How many of a power's dice secrets for a month are public."""

    turn: int
    power: int
    total: int


class RetireSecrets(Act, frozen=True, tag="retire-secrets"):
    """After a restore, puts the secrets in `seen` out of use. A `salt` makes all that are still to come new as well."""

    survives_undo = True
    seen: tuple[SeenSecrets, ...]
    salt: str = ""

    def apply(self, world: World, config: GameConfig) -> None:
        for seen in self.seen:
            world.expose(seen.turn, seen.power, seen.total)
        if self.salt:
            exposed = {key: len(out) for key, out in world.exposed.items()}
            world.reseedings += (Reseeding(self.salt, world.turn, exposed),)

    def __str__(self) -> str:
        return "new dice secrets after a restore"


class Undo(Act, frozen=True, tag="undo"):
    """Goes back to the world as it stood at the ledger entry `back_to`, keeping all that was handed in since."""

    turn: int
    back_to: int
    reason: str

    def rewind(self, now: World, then: World, reports: dict[int, Report]) -> World:
        """The world `then`, with what has been handed in by `now`, and new secrets for the dice in `reports`."""
        inboxes = {turn: inbox for turn, inbox in now.inboxes.items() if inbox != Inbox()}
        inboxes[then.turn] = then.inbox
        for inbox in inboxes.values():
            inbox.submissions = {id: sent for id, sent in inbox.submissions.items() if id in then.powers}
            inbox.passes = {id: reason for id, reason in inbox.passes.items() if id in then.powers}
            inbox.set_aside = {id: sent for id, sent in inbox.set_aside.items() if id in then.powers}
        world = replace(then, inboxes=inboxes, joined=now.joined, tables=now.tables, exposed=dict(now.exposed))
        world.reseedings = now.reseedings
        world.own_work = {id: digest for id, digest in now.own_work.items() if id in then.powers}
        for id in world.powers.keys() & now.powers.keys():
            world.powers[id].mapping = dict(now.powers[id].mapping)
            world.powers[id].told_unread = now.powers[id].told_unread
        for id, report in reports.items():
            world.expose(world.turn, id, len(report.secrets))
            # Only the last run's orders keep their dice: one that is brought back from an earlier run has been seen.
            rolled = [release for release in report.releases if release.module]
            world.spent_secrets(id)[:] = [
                [release.casting.label for release in rolled if release.secret == secret]
                for secret in range(len(world.spent_secrets(id)))
            ]
            world.powers[id].tell(
                f"{show_turn(self.turn)} was undone; earlier workbooks for later months are void. ({self.reason})"
            )
        return world

    def __str__(self) -> str:
        return f"undo of {show_turn(self.turn)}: {self.reason}"


ANY_ACT: Any = reduce(or_, Act.__subclasses__())
"""The union of them all, as which a stored act is read."""
