"""Writing workbooks, which is most of a turn's work, on several cores."""

import gc
import os
import signal
from collections.abc import Iterator, Sequence
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from loe.reports.data import WorkbookData

if TYPE_CHECKING:
    from concurrent.futures import Executor

POWERS_PER_WORKER = 4
"""With fewer, a worker takes longer to start than it saves."""


class WorkbookPool:
    """Workers are spawned on every system, as Windows and macOS must. With one core, this process does the work."""

    def __init__(self, cores: int = 1) -> None:
        self._cores = cores
        self._pool: Executor | None = None

    def __enter__(self) -> "WorkbookPool":
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def warm_up(self, powers: int) -> None:
        """Starts the workers ahead of time, so that they import their libraries while the month is being played."""
        if not self._pool and (workers := min(self._cores, powers // POWERS_PER_WORKER)) > 1:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            self._pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
            for _ in range(workers):
                self._pool.submit(int)

    def workbooks(self, powers: Sequence[WorkbookData]) -> Iterator[bytes]:
        """In order. Workers begin at once, before the first is asked for."""
        self.warm_up(len(powers))
        return self._pool.map(_workbook, powers) if self._pool else map(_workbook, powers)


def _workbook(data: WorkbookData) -> bytes:
    from loe.workbooks.writing import power_workbook

    return power_workbook(data)


def _start_worker() -> None:
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_die_with_parent, daemon=True).start()
    import_module("loe.workbooks.writing")


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
