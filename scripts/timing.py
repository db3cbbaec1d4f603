"""Timing whole commands against each other."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

LOE = Path(sys.executable).with_name("loe")


class Work(NamedTuple):
    """`prepare` runs before each timing, and is not timed."""

    run: Callable[[], object]
    prepare: Callable[[], object] = lambda: None


def command(*words: object, succeeds: bool = True) -> Callable[[], object]:
    return lambda: subprocess.run([*map(str, words)], stdout=subprocess.DEVNULL, check=succeeds)


def processor_time() -> float:
    """The seconds that finished commands have used on all cores. A busy machine hardly changes it."""
    times = os.times()
    return times.children_user + times.children_system


def race(rounds: int, *works: Work, clock: Callable[[], float] = time.perf_counter) -> list[float]:
    """Each one's median time in seconds. They take turns, so that a busy moment slows them all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            work.prepare()
            start = clock()
            work.run()
            taken.append(clock() - start)
    return [median(taken) for taken in times]


def peak_megabytes(words: Sequence[object]) -> float:
    """The resident memory of the command and all its workers together, sampled every 10 ms."""
    process, peak = psutil.Popen([*map(str, words)], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.01)
    assert process.returncode == 0
    return peak / 1e6
