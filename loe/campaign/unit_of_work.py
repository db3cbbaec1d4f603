"""The unit of work: the campaign as it stands, inside one transaction, and the one way in which it changes."""

from collections.abc import Iterable
from functools import cached_property
from typing import cast

from msgspec.structs import replace
from sqlalchemy import Connection

from loe import __version__
from loe.campaign.settings import CampaignSettings
from loe.campaign.workers import Workers
from loe.engine.acts import ANY_ACT, Act, Undo
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, NoticeKind, Report
from loe.engine.model.situation import Situation
from loe.engine.model.world import GameConfig, World
from loe.engine.old_formats import rename_rulings
from loe.engine.phases.month import Month, run_month
from loe.ledger.archive import Archive, Record
from loe.ledger.journal import Journal, Seal
from loe.modules.results import Table, Tables
from loe.reports.data import OwnWork, Stamp
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.remedies import WayOut


class UnitOfWork:
    """The campaign inside one transaction. In a rehearsal, acts change only `world`, and no die is rolled."""

    def __init__(
        self,
        connection: Connection,
        settings: CampaignSettings,
        *,
        rehearsal: bool = False,
        workers: Workers | None = None,
    ) -> None:
        self.connection = connection
        self.settings = settings
        self.rehearsal = rehearsal
        self.workers = workers or Workers()
        self.journal = Journal(connection)
        self.archive = Archive(connection)
        self.warnings: list[Problem] = []
        self.entered: dict[str, str] = {}
        """The words of each event that has been entered, by its id."""
        self._files: list[tuple[str, bytes]] = []

    @cached_property
    def world(self) -> World:
        """The world as it stands."""
        return self.world_at(self.journal.head)

    @property
    def situation(self) -> Situation:
        """What orders are planned against."""
        return self.world.situation(self.settings.rules)

    @property
    def stamp(self) -> Stamp:
        """Where the ledger stands, as a workbook records it."""
        return Stamp(self.journal.identity, self.journal.head, self.journal.head_hash)

    def power(self, name: str, *, retired_too: bool = False) -> Power:
        """Find a power by name. Part of a name will do, if only one power has it."""
        try:
            return self.world.power(self.situation.full_name(name) or name, retired_too=retired_too)
        except Unreadable as error:
            raise Refused(Problem("unknown-power", str(error))) from None

    def warn(self, code: str, message: str, file: str = "", remedy: WayOut | None = None) -> None:
        """Add a warning to the use case's outcome."""
        self.warnings.append(Problem(code, message, file=file, remedy=remedy))

    # Changing the campaign

    def perform(self, act: Act) -> Month | None:
        """Apply an act to the world and store it. A turn returns its month."""
        turn = self.world.turn
        seed = "" if self.rehearsal else self.journal.seed
        month = act.apply(self.world, GameConfig(self.settings.rules, self.tables_of(self.world), seed))
        if not self.rehearsal:
            self.store(act, turn, take_entries(self.world), month)
        return month

    def store(self, act: Act, turn: int, entries: Iterable[Entry], month: Month | None = None) -> None:
        """Write an act's entries, its documents and its seal."""
        for name, data in self._files:
            self.archive.put_file(data, f"the file {name}")
        self._files.clear()
        put = self.archive.put
        reports = month.reports if month else {}
        record = Record(
            version=__version__,
            act=put(act, "the act's inputs"),
            rules=put(self.settings.rules, "the house rules"),
            snapshot=self.archive.put_world(self.world),
            month=put(replace(month, reports={}), "the month's questions and news") if month else "",
            reports={id: put(report, f"the results of {report.name}") for id, report in reports.items()},
        )
        back_to = act.back_to if isinstance(act, Undo) else 0
        self.journal.append(entries, turn, str(act), act.kind, self.archive.put_record(record), back_to)

    def notices_since(self, before: World, without: NoticeKind | None = None) -> list[str]:
        """What each power has been told since the world was like that, after its name."""
        return [
            f"{power.name}: {notice.text}"
            for id, power in self.world.powers.items()
            for notice in power.log.notices[len(before.powers[id].log.notices) :]
            if without is None or notice.kind is not without
        ]

    def keep_file(self, name: str, data: bytes) -> None:
        """Store a file with the next act, which vouches for it. If there is none, it is not stored."""
        self._files.append((name, data))

    def preview(self) -> tuple[Month, World]:
        """The open month with what has been handed in, and the world after it. It shows odds and never rolls."""
        ahead = self.world.copy()
        return run_month(ahead, GameConfig(self.settings.rules)), ahead

    # Reading the past

    def record_at(self, entry: int) -> Record:
        """The digests of the documents that were stored with the act at that entry."""
        if not (seal := self.journal.seal_at(entry)):
            raise Refused(Problem("damaged", "the ledger has lost its first entry; bring back a backup"))
        return self.archive.record(seal.record)

    def world_at(self, entry: int) -> World:
        """The world as it was at that entry."""
        record = self.record_at(entry)
        world = self.archive.world(record.snapshot)
        rename_rulings(world, self.archive.get(record.rules, HouseRules), record.version)
        return world

    def act_of(self, seal: Seal) -> Act:
        """The act that a seal closes."""
        return cast(Act, self.archive.get(self.archive.record(seal.record).act, ANY_ACT))

    def month_of(self, seal: Seal, powers: Iterable[int] | None = None) -> Month:
        """A run of a turn, with the reports of those powers or of all."""
        record = self.archive.record(seal.record)
        ids = record.reports if powers is None else [id for id in powers if id in record.reports]
        reports = {id: self.archive.get(record.reports[id], Report) for id in ids}
        return replace(self.archive.get(record.month, Month), reports=reports)

    def month(self, turn: int, powers: Iterable[int] | None = None) -> Month | None:
        """That month as it was run, before any correction."""
        seal = self.journal.run_of(turn)
        return self.month_of(seal, powers) if seal else None

    def report(self, turn: int, power: int) -> Report | None:
        """One power's report of that month, before any correction."""
        month = self.month(turn, [power])
        return month.reports.get(power) if month else None

    def own_work(self, power: Power) -> OwnWork:
        """The sheets and columns of its own that are kept for a power."""
        digest = self.world.own_work.get(power.id)
        return self.archive.own_work(digest) if digest else OwnWork()

    def tables_of(self, world: World) -> Tables:
        """That world's result tables, by name."""
        return {name: self.archive.get(digest, Table) for name, digest in world.tables.items()}


def take_entries(world: World) -> list[Entry]:
    """Remove and return the entries that the powers have not posted yet."""
    entries = [entry for power in world.powers.values() for entry in power.unposted]
    for power in world.powers.values():
        power.unposted.clear()
    return entries
