"""Kills commands part of the way through, or runs them out of disk, and checks what is left. For Linux.

    python -m scripts.crashes [--most N] [--disk DIR] [SCENARIO...]

A command runs in a forked child, which counts its SQL statements, its file operations and the system calls by which
SQLite changes a file, and sends itself or its workers SIGKILL at the chosen one.
The product has no hook for any of this.
"""

import _sqlite3
import argparse
import ctypes
import json
import multiprocessing
import os
import resource
import secrets
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from sqlalchemy import Engine, event

from loe.campaign import Campaign
from loe.campaign.workers import JOBS_PER_CORE
from loe.cli import main as loe
from loe.ledger.database import DATABASE, GENESIS, Database, entry_hash, migrate
from scripts.generator import Size, power_file, send_orders

SCENARIOS = ("init", "import", "turn", "turn-with-workers", "undo", "migration", "backup", "restore")
Step = Callable[[str], None]

_SYSTEM_CALLS = {
    "pwrite64": (ctypes.c_ssize_t, ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int64),
    "write": (ctypes.c_ssize_t, ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t),
    "ftruncate": (ctypes.c_int, ctypes.c_int, ctypes.c_int64),
    "unlink": (ctypes.c_int, ctypes.c_char_p),
    "openDirectory": (ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p),
}
_SYSTEM_CALLS["pwrite"] = _SYSTEM_CALLS["pwrite64"]
_CALLBACKS: list[Any] = []


class _Vfs(ctypes.Structure):
    """`sqlite3_vfs`, as far as the methods that SQLite offers for testing with failing system calls."""

    _fields_ = (
        ("sizes", ctypes.c_int * 3),
        ("members", ctypes.c_void_p * 16),
        ("set_call", ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)),
        ("get_call", ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)),
    )


def watch(root: Path, step: Step) -> None:
    """From now on, this process calls `step` before each thing that it does to a database or a file under `root`."""

    def intercept(name: str, call: Callable[..., int], *arguments: object) -> int:
        step(f"sqlite {name}")
        return call(*arguments)

    def opened(*_: object) -> None:
        """The first call or return after a file has been created, while it is still empty."""
        sys.setprofile(None)
        step("file opened")

    def audited(name: str, arguments: Sequence[Any]) -> None:
        if name in ("open", "os.mkdir", "os.rename", "os.remove") and str(arguments[0]).startswith(str(root)):
            if name != "open":
                step(f"file {name}")
            elif arguments[2] & os.O_CREAT:
                sys.setprofile(opened)

    find = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_vfs_find
    find.restype = ctypes.POINTER(_Vfs)
    vfs = find(None)
    for name, signature in _SYSTEM_CALLS.items():
        if address := vfs.contents.get_call(vfs, name.encode()):
            prototype = ctypes.CFUNCTYPE(*signature, use_errno=True)
            _CALLBACKS.append(prototype(partial(intercept, name, prototype(address))))
            vfs.contents.set_call(vfs, name.encode(), _CALLBACKS[-1])
    for name in ("before_cursor_execute", "commit"):
        event.listen(Engine, name, lambda *_: step("sql statement"))
    sys.addaudithook(audited)


class Ended(NamedTuple):
    status: int
    answer: dict[str, Any]

    @property
    def codes(self) -> set[str]:
        return {each["code"] for kind in ("problems", "warnings") for each in self.answer.get(kind, ())}


def run(arguments: Sequence[object], prepare: Callable[[], object] = lambda: None) -> Ended:
    """Runs loe in a child, and fails if the child ends in a traceback or any process that it started outlives it."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        status = 70
        try:
            os.setsid()
            os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
            sys.stdout = os.fdopen(writing, "w")
            prepare()
            loe([*map(str, arguments), "--json"])
        except SystemExit as stop:
            status = int(stop.code or 0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        output = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    orphans = list(filter(_outlives, _session(child)))
    for orphan in orphans:
        orphan.kill()
    assert not orphans, f"{orphans} outlived the command"
    assert status in (0, 1, -signal.SIGKILL), f"{arguments} ended with {status}"
    return Ended(status, json.loads(output or "{}"))


def _session(leader: int) -> Iterator[psutil.Process]:
    for pid in psutil.pids():
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            if os.getsid(pid) == leader:
                yield psutil.Process(pid)


def _outlives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        for _ in range(300):
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            time.sleep(0.1)
        return True
    return False


def as_first_released(path: Path) -> None:
    """Turns a database into one that the first migration alone has made, with the same books hashed as then."""
    newer = path.replace(path.with_suffix(".newer"))
    with Database(path, create=True).transaction(write=True) as connection:
        migrate(connection, "0001")
    with closing(sqlite3.connect(path, isolation_level=None)) as older:
        older.execute("ATTACH ? AS newer", [str(newer)])
        older.execute("BEGIN")
        for table in ("campaign", "postings", "documents"):
            older.execute(f"INSERT INTO {table} SELECT * FROM newer.{table}")
        head = GENESIS
        for number, _, *columns, _, _ in older.execute("SELECT * FROM newer.entries ORDER BY number").fetchall():
            legs = older.execute("SELECT account, resource, units FROM postings WHERE entry = ?", [number]).fetchall()
            row = [number, 1, *columns]
            head = entry_hash(head, row, legs)
            older.execute(f"INSERT INTO entries VALUES ({'?, ' * len(row)}?)", [*row, head])
        older.execute("UPDATE campaign SET head_hash = ?", [head])
        older.execute("COMMIT")
    newer.unlink()


def set_up(scenario: str, folder: Path, inputs: Path, powers: int) -> list[object]:
    """Makes the campaign as it is before the scenario's command, and returns that command."""
    size = Size(2 * JOBS_PER_CORE if scenario == "turn-with-workers" else powers, orders=12, modules=True)
    if scenario == "init":
        folder.mkdir()
        return ["init", folder]
    game, files = Campaign.create(folder, seed="crashes"), [inputs / f"{name}.xlsx" for name in size.names]
    for name, file in zip(size.names, files, strict=True):
        file.write_bytes(power_file(name, size).data)
    if scenario == "import":
        return ["-C", folder, "import", *files]
    game.import_powers(files)
    saved, orders = game.backup(inputs), send_orders(game, size, inputs)
    if scenario.startswith("turn"):
        return ["-C", folder, "turn", *orders]
    game.turn(orders)
    if scenario == "migration":
        as_first_released(folder / DATABASE)
    if scenario == "restore":
        (folder / "campaign.toml").write_text('name = "Changed since the backup"')
    commands: dict[str, list[object]] = {"migration": ["status"], "restore": ["restore", saved, "--replace"]}
    return ["-C", folder, *commands.get(scenario, [scenario])]


class Trial:
    """One scenario in `root`: the campaign before it, the campaign after it, and every step between the two."""

    def __init__(self, scenario: str, root: Path, disk: Path | None = None, powers: int = 2) -> None:
        self.scenario, self.root, self.folder = scenario, root, (disk or root) / "campaign"
        for name in ("inputs", "temporary"):
            (root / name).mkdir(parents=True)
        self.command = set_up(scenario, self.folder, root / "inputs", powers)
        shutil.copytree(self.folder, root / "before")
        self.before = self._state()
        with (root / "steps").open("w", buffering=1) as log:
            assert self._run(partial(watch, root, lambda step: print(step, file=log))).status == 0
        self.steps = (root / "steps").read_text().splitlines()
        self.after, self.workbooks = self._state(), self._workbooks()
        assert self.before != self.after

    def kill_at(self, number: int) -> str:
        """Says whether that left the campaign as before, as after, or refusing to be used until a restore ends."""
        ended = self._run_until(number, lambda: os.kill(os.getpid(), signal.SIGKILL))
        assert ended.status == -signal.SIGKILL
        return self._judge()

    def kill_workers_at(self, number: int) -> str:
        """The command itself lives on, as when the system is short of memory, and must finish without them."""

        def kill_workers() -> None:
            workers = multiprocessing.active_children()
            assert workers, "no worker was running"
            for worker in workers:
                worker.kill()

        return self._judge(self._run_until(number, kill_workers))

    @property
    def commit(self) -> int:
        """The number of the first step after the last change to the database."""
        return max(number for number, step in enumerate(self.steps) if step.startswith("sqlite")) + 1

    def _run_until(self, number: int, blow: Callable[[], None]) -> Ended:
        steps = count()

        def step(_: str) -> None:
            if next(steps) == number:
                blow()

        self._reset()
        return self._run(partial(watch, self.root, step))

    def limit_files_to(self, size: int) -> str:
        self._reset()
        return self._judge(self._run(partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))))

    def leave_free(self, size: int) -> str:
        """Fills the small disk that the campaign is on, all but that many bytes."""
        self._reset()
        ballast = self.folder.with_name("ballast")
        ballast.write_bytes(bytes(max(0, shutil.disk_usage(self.folder).free - size)))
        ended = self._run()
        ballast.unlink()
        return self._judge(ended)

    def _reset(self) -> None:
        shutil.rmtree(self.folder)
        shutil.copytree(self.root / "before", self.folder)

    def _run(self, prepare: Callable[[], object] = lambda: None) -> Ended:
        def prepare_child() -> None:
            tempfile.tempdir = str(self.root / "temporary")
            if self.scenario == "restore":
                secrets.token_hex = lambda nbytes=None: "the same new dice in every run"
            prepare()

        return run(self.command, prepare_child)

    def _judge(self, ended: Ended | None = None) -> str:
        """Checks what was left, and that doing as the next command says leads to the campaign after."""
        state, left = self._state(), self._workbooks()
        status = run(["-C", self.folder, "status"])
        verdict = "refusing" if "restoring" in status.codes else {self.before: "before", self.after: "after"}[state]
        if ended:
            assert verdict == ("before" if ended.status else "after"), f"it was left {verdict} by {ended}"
            assert not ended.status or ended.codes & {"disk-full", "disk-error", "not-written"}, ended
        if verdict == "refusing" or (verdict, self.scenario) == ("before", "init"):
            assert status.codes == {"restoring" if verdict == "refusing" else "no-campaign"}
        else:
            assert status.status == run(["-C", self.folder, "audit", "--replay"]).status == 0
        if verdict != "after":
            assert self._run().status == 0
        elif left != self.workbooks:
            assert "not-written" in status.codes, "workbooks are missing or stale, and nothing says so"
            assert run(["-C", self.folder, "export"]).status == 0
            verdict = "after, then export"
        assert (self._state(), self._workbooks()) == (self.after, self.workbooks)
        return verdict

    def _state(self) -> object:
        """Read from a copy, so that loe is the first to meet whatever a crash has left."""
        if not (self.folder / "campaign.toml").exists():
            return None
        with tempfile.TemporaryDirectory() as copy:
            for file in self.folder.glob(f"{DATABASE}*"):
                shutil.copy(file, copy)
            with closing(sqlite3.connect(Path(copy) / DATABASE)) as database:
                dump = tuple(database.iterdump())
        if self.scenario == "init":
            return len(dump)  # Each new campaign has a seed of its own.
        backups = {_members(file) and file.name[:6] for file in self.folder.glob("backups/*.zip")}
        return dump, (self.folder / "campaign.toml").read_text(), "backup" in backups

    def _workbooks(self) -> object:
        """Fails unless each is whole. The moderator's holds its command's warnings, so only its name counts."""
        books = {file: _members(file) for file in self.folder.glob("[mw]*/**/*.xlsx")}
        news = {file: file.read_text() for file in self.folder.glob("news/[!.]*")}
        return {file: file.parent.name == "moderator" or members for file, members in books.items()}, news


def _members(path: Path) -> dict[str, int]:
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        return {member.filename: member.CRC for member in archive.infolist() if "docProps" not in member.filename}


def spread(steps: Sequence[str], commit: int, most: int) -> list[int]:
    """The numbers of up to `most` steps of each kind before the commit and as many after it, evenly spaced."""
    chosen: set[int] = set()
    kinds = [(step, number < commit) for number, step in enumerate(steps)]
    for kind in set(kinds):
        numbers = [number for number, each in enumerate(kinds) if each == kind]
        chosen.update(numbers[round(n * (len(numbers) - 1) / max(1, most - 1))] for n in range(most))
    return sorted(chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS, help=", ".join(SCENARIOS))
    parser.add_argument("--most", type=int, default=20, help="how many steps of each kind to kill at")
    parser.add_argument("--disk", type=Path, help="an empty file system of up to 16 MB to fill, in place of killing")
    options = parser.parse_args()
    if options.disk and (shutil.disk_usage(options.disk).total > 16 << 20 or any(options.disk.iterdir())):
        parser.error("--disk must be an empty file system of up to 16 MB")
    for scenario in options.scenarios:
        with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory(dir=options.disk) as disk:
            trial = Trial(scenario, Path(root), Path(disk) if options.disk else None)
            if options.disk:
                sizes = [kilobytes << 10 for kilobytes in (0, 8, 32, 64, 128, 192, 256, 384, 512, 1024)]
                _tell(f"{scenario}, full disks", map(trial.leave_free, sizes))
                continue
            _tell(scenario, map(trial.kill_at, spread(trial.steps, trial.commit, options.most)))
            if scenario == "turn-with-workers":
                _tell("its workers alone", map(trial.kill_workers_at, (trial.commit - 1, trial.commit + 1)))


def _tell(name: str, verdicts: Iterator[str]) -> None:
    counts = Counter(verdicts)
    print(f"{name}: {counts.total()} runs left {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
