"""Writing workbooks, which is most of a turn's work, on several cores."""

import atexit
import gc
import os
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from importlib import import_module
from threading import Thread

from loe.engine.model.codec import decode, encode
from loe.reports.data import WorkbookData
from loe.rules.problems import Problem

POWERS_PER_WORKER = 4
"""With fewer, a worker takes longer to start than it saves."""
_JOBS_PER_WORKER = 3
"""Enough to keep one busy while this process writes a workbook."""


class WorkbookPool:
    """Worker processes that share the writing of workbooks with this one. They are spawned on every system."""

    def __init__(self, cores: int = 1) -> None:
        self._cores = cores
        self._workers = 0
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

            self._workers = workers
            self._pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
            for _ in range(workers):
                self._pool.submit(int)

    def workbooks(self, powers: Sequence[WorkbookData]) -> Iterator[bytes | Problem]:
        """Each power's workbook, in order. Workers begin at once, before the first is asked for."""
        self.warm_up(len(powers))
        if not self._pool:
            return map(_workbook, powers)
        return _Sharing(self._pool, powers, self._workers).workbooks()


class _Sharing:
    """The workers are given powers from the front of the list. Rather than wait, this process takes from the back.

    If a worker dies, this process writes whatever is left.
    """

    def __init__(self, pool: Executor, powers: Sequence[WorkbookData], workers: int) -> None:
        self._pool = pool
        self._workers = workers
        self._waiting = deque(powers)
        self._jobs: deque[tuple[WorkbookData, Future[bytes | Problem]]] = deque()
        self._hand_out()

    def workbooks(self) -> Iterator[bytes | Problem]:
        written_here = []
        while self._jobs:
            data, job = self._jobs[0]
            if self._waiting and not job.done():
                written_here.append(_workbook(self._waiting.pop()))
            else:
                self._jobs.popleft()
                yield _workbook(data) if job.exception() else job.result()
                self._hand_out()
        yield from map(_workbook, self._waiting)
        yield from reversed(written_here)

    def _hand_out(self) -> None:
        """Give the workers more to do: fewer near the end, or this process would sit waiting for them."""
        with suppress(BrokenExecutor):
            while self._waiting and len(self._jobs) < self._workers * min(_JOBS_PER_WORKER, len(self._waiting)):
                job = self._pool.submit(_workbook_from_json, encode(self._waiting[0]))
                self._jobs.append((self._waiting.popleft(), job))


def _workbook(data: WorkbookData) -> bytes | Problem:
    """Write one power's workbook, or say why not. No fault in it may keep the other powers from theirs."""
    from loe.workbooks.write import power_workbook

    try:
        return power_workbook(data)
    except Exception as error:
        name = data.power_view.power.name
        return Problem("not-written", f"a fault in loe kept {name}'s workbook from being written: {error!r}")


def _workbook_from_json(data: bytes) -> bytes | Problem:
    """Write a workbook in a worker. JSON is quicker than pickling, and keeps defaults out of the hidden state."""
    return _workbook(decode(data, WorkbookData))


def _start_worker() -> None:
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_die_with_parent, daemon=True).start()
    import_module("loe.workbooks.write")


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
