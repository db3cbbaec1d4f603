"""Sharing like jobs among several cores: reading files, writing workbooks and replaying acts."""

import atexit
import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from importlib import import_module
from threading import Thread
from typing import Generic, Self, TypeVar

from loe.engine.model.codec import decode, encode

J = TypeVar("J")
R = TypeVar("R")

JOBS_PER_CORE = 4
"""With fewer, a worker takes longer to start than it saves."""
WRITER = "loe.workbooks.write"
RECEIPTS = "loe.reports.order_list"
"""The modules that workers need in order to write workbooks, and receipts."""
_JOBS_IN_HAND = 3
"""Enough to keep a worker busy while this process does a job of its own."""


class Workers:
    """Processes that share jobs with this one. They are spawned on every system, and only for enough jobs."""

    def __init__(self, cores: int = 1) -> None:
        self._cores = cores
        self.count = 0
        self._pool: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool, self.count = None, 0

    def prepare(self, jobs: int, module: str) -> None:
        """Start as many workers as that many jobs are worth, and have them import the module that the jobs need."""
        if not self._pool and (count := min(self._cores, jobs // JOBS_PER_CORE) - 1) > 0:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            self.count = count
            self._pool = ProcessPoolExecutor(count, get_context("spawn"), _set_up)
        if self._pool:
            with suppress(BrokenExecutor):
                for _ in range(self.count):
                    self._pool.submit(_import, module)

    def map(self, work: Callable[[J], R], jobs: Iterable[J], count: int) -> Iterator[R]:
        """The result of each of `count` jobs, in order. Workers begin at once, and each job is made only when due."""
        self.prepare(count, work.__module__)
        if self._pool and count > 1:
            return _SharedJobs(self._pool, self.count, work, iter(jobs), count).results()
        return map(work, jobs)


class _SharedJobs(Generic[J, R]):
    """Rather than wait for a worker, this process does the next job itself. So too any job that a worker fails at."""

    def __init__(self, pool: Executor, workers: int, work: Callable[[J], R], jobs: Iterator[J], count: int) -> None:
        self._pool = pool
        self._workers = workers
        self._work = work
        self._waiting = jobs
        self._left = count
        self._begun: deque[tuple[J, Future[R]]] = deque()
        self._hand_out()

    def results(self) -> Iterator[R]:
        while self._begun or self._left:
            if self._begun and (self._begun[0][1].done() or not self._left):
                job, future = self._begun.popleft()
                yield self._work(job) if future.exception() else future.result()
            else:
                self._begin(self._do_here)
            self._hand_out()

    def _hand_out(self) -> None:
        """Give the workers more to do: fewer near the end, or this process would sit waiting for them."""
        in_hand = sum(not future.done() for _, future in self._begun)
        while self._left and in_hand < self._workers * min(_JOBS_IN_HAND, self._left):
            self._begin(self._send)
            in_hand += 1

    def _begin(self, start: Callable[[J], Future[R]]) -> None:
        job = next(self._waiting)
        self._left -= 1
        self._begun.append((job, start(job)))

    def _send(self, job: J) -> Future[R]:
        try:
            return self._pool.submit(_work_on, self._work, type(job), encode(job))
        except BrokenExecutor:
            return self._do_here(job)

    def _do_here(self, job: J) -> Future[R]:
        future = Future[R]()
        future.set_result(self._work(job))
        return future


def _work_on(work: Callable[[J], R], kind: type[J], job: bytes) -> R:
    """Jobs travel as JSON, which is quicker than pickling and keeps defaults out of a workbook's hidden state."""
    return work(decode(job, kind))


def _import(module: str) -> None:
    import_module(module)


def _set_up() -> None:
    gc.set_threshold(500_000)
    atexit.register(os._exit, 0)  # The parent would wait while every object was taken apart.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
