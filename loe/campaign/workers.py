"""Sharing like jobs among several cores: reading files, writing workbooks and replaying acts."""

import atexit
import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from importlib import import_module
from itertools import chain, islice
from threading import Thread
from typing import TypeAlias, TypeVar
from weakref import finalize

from loe.engine.model.codec import decode, encode

J = TypeVar("J")
R = TypeVar("R")

JOBS_PER_CORE = 4
"""With fewer, a worker takes longer to start than it saves."""
WRITER = "loe.workbooks.write"
RECEIPTS = "loe.reports.order_list"
"""The modules that workers need in order to write workbooks, and receipts."""
_JOBS_IN_HAND = 3
"""Enough to keep a worker busy while this process does a job of its own. Near the end it is given fewer."""


class Workers:
    """Processes that share jobs with this one. They are spawned for enough jobs, and last as long as this object."""

    def __init__(self, cores: int = 1) -> None:
        self._cores = cores
        self.count = 0

    def prepare(self, module: str, jobs: int = sys.maxsize) -> None:
        """Start as many workers as that many jobs are worth, and have them import the module that the jobs need."""
        if not self.count and (count := min(self._cores, jobs // JOBS_PER_CORE) - 1) > 0:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            self._pool = ProcessPoolExecutor(count, get_context("spawn"), _set_up)
            self.count = count
            finalize(self, self._pool.shutdown, cancel_futures=True)
        for _ in range(self.count):
            self._send(_import, module)

    def run(self, work: Callable[[J], R], job: J) -> R:
        """One job's result, from a worker, so that this process's other threads can go on meanwhile."""
        return _result(work, job, self._send(work, job))

    def map(self, work: Callable[[J], R], jobs: Iterable[J], count: int) -> Iterator[R]:
        """The result of each of `count` jobs, in order. The workers are busy by the time that it returns."""
        self.prepare(work.__module__, count)
        results = self._shared(work, jobs, count)
        return chain(list(islice(results, 1)), results)

    def _shared(self, work: Callable[[J], R], jobs: Iterable[J], count: int) -> Iterator[R]:
        """Rather than wait for a worker, this process does the next job itself."""
        begun: deque[tuple[J, Future[R]]] = deque()

        def has_room(left: int) -> bool:
            return sum(not future.done() for _, future in begun) < self.count * min(_JOBS_IN_HAND, left)

        for left, job in zip(reversed(range(count)), jobs, strict=True):
            while begun and begun[0][1].done() and not has_room(left):
                yield _result(work, *begun.popleft())
            begun.append((job, self._send(work, job) if has_room(left) else _done_here(work, job)))
        yield from (_result(work, *each) for each in begun)

    def _send(self, work: Callable[[J], R], job: J) -> Future[R]:
        try:
            return self._pool.submit(_work_on, work, type(job), encode(job))
        except BrokenExecutor:
            self.count = 0
            return _done_here(work, job)


Cores: TypeAlias = int | Workers
"""How many to use, or workers that have had a head start."""


def _done_here(work: Callable[[J], R], job: J) -> Future[R]:
    future = Future[R]()
    future.set_result(work(job))
    return future


def _result(work: Callable[[J], R], job: J, future: Future[R]) -> R:
    """A job that a worker has failed at is done again here."""
    return work(job) if future.exception() else future.result()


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
