"""How every change to a campaign goes: one transaction, and then the workbooks that it has put out of date."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct, field

from loe.campaign.folder import Folder
from loe.campaign.publication import Progress, Published, pending_files, publish
from loe.campaign.services.changes import changed_rules
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import WorkbookPool
from loe.engine.phases.month import Month
from loe.rules.problems import Problem, refuse_if
from loe.rules.remedies import Step

T = TypeVar("T")

UNPUBLISHED = Problem("not-written", "the last change may not have reached the workbooks", remedy=Step.EXPORT)


class Outcome(Struct, Generic[T], frozen=True):
    """What a use case gives, what it wants pointed out, and the files that it wrote after committing."""

    value: T
    warnings: list[Problem] = field(default_factory=list)
    files: Published = field(default_factory=Published)
    events: dict[str, str] = field(default_factory=dict)
    """The words of each event that it entered, by its id."""


class UseCaseRunner:
    def __init__(
        self, folder: Path | str = ".", *, publish: bool = True, progress: Progress | None = None, cores: int = 1
    ) -> None:
        self._folder = Folder(Path(folder))
        self._publish = publish
        self._cores = cores
        self._progress: Progress = progress or (lambda what, done, total: None)

    @property
    def folder(self) -> Path:
        return self._folder.path

    def export(self, out: Path | str | None = None) -> Outcome[None]:
        """Writes the workbooks again: into `out`, or where a turn puts them."""
        with self._folder.unit_of_work() as uow:
            pending = pending_files(uow, uow.world.playing)
        with WorkbookPool(self._cores) as pool:
            written = publish(self._folder, pending, self._progress, Path(out) if out else None, pool)
        refuse_if(written.failures)
        if not out:
            self._folder.unpublished.unlink(missing_ok=True)
        return Outcome(None, [], written)

    def _run(
        self, use_case: Callable[[UnitOfWork], T], *, dry_run: bool = False, pool: WorkbookPool | None = None
    ) -> Outcome[T]:
        with self._folder.unit_of_work(write=not dry_run) as uow:
            before = uow.world.copy()
            uow.warnings += changed_rules(uow, since=uow.journal.seal_at(uow.journal.head))
            value = use_case(uow)
            uow.warnings = list(dict.fromkeys(uow.warnings))
            everyone = uow.world.turn != before.turn or self._folder.unpublished.exists()
            touched = [
                p for p in uow.world.powers.values() if p != before.powers.get(p.id) or (everyone and not p.retired)
            ]
            if dry_run or not touched or not self._publish:
                return Outcome(value, uow.warnings, events=uow.entered)
            pending = pending_files(uow, touched, value if isinstance(value, Month) else None)
            with suppress(OSError):
                self._folder.unpublished.touch()
        with pool or WorkbookPool(self._cores) as pool:
            written = publish(self._folder, pending, self._progress, pool=pool)
        if not written.failures:
            self._folder.unpublished.unlink(missing_ok=True)
        return Outcome(value, uow.warnings + written.failures, written, events=uow.entered)
