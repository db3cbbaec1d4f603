"""Writing workbooks, which is most of a turn's work, on several cores."""

import atexit
import gc
import os
import signal
from collections.abc import Iterator, Sequence
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from loe.reports.data import WorkbookData

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

POWERS_PER_WORKER = 4
"""With fewer, a worker takes longer to start than it saves."""


class WorkbookPool:
    """Workers are spawned on every system, as Windows and macOS must. This process takes one of the cores itself."""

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
        workers = min(self._cores, powers // POWERS_PER_WORKER) - 1
        if not self._pool and workers > 0:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            self._pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
            for _ in range(workers):
                self._pool.submit(int)

    def workbooks(self, powers: Sequence[WorkbookData]) -> Iterator[bytes]:
        """In order. Workers begin at once, before the first is asked for."""
        self.warm_up(len(powers))
        if not self._pool:
            return map(_workbook, powers)
        return _shared_out(powers, [self._pool.submit(_workbook, data) for data in powers])


def _shared_out(powers: Sequence[WorkbookData], jobs: Sequence["Future[bytes]"]) -> Iterator[bytes]:
    """Rather than wait for the next, this process takes back the last job that no worker has begun."""
    written_here: dict[int, bytes] = {}
    last = len(jobs) - 1
    for index, job in enumerate(jobs):
        while not job.done() and jobs[last].cancel():
            written_here[last] = _workbook(powers[last])
            last -= 1
        yield written_here.pop(index) if job.cancelled() else job.result()


def _workbook(data: WorkbookData) -> bytes:
    from loe.workbooks.writing import power_workbook

    return power_workbook(data)


def _start_worker() -> None:
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_die_with_parent, daemon=True).start()
    import_module("loe.workbooks.writing")


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
