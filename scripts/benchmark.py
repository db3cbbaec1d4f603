"""Every speed figure in docs/reference/performance.md, each as a ratio measured in one run.

python -m scripts.benchmark [NAME...] [--rounds N] [--keep DIR] [--beside COMMIT] [--cpu]
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from loe.campaign import Campaign, Upload
from scripts import bench_check_page, bench_web
from scripts.forms import workbook
from scripts.generator import Size
from scripts.office import recalculate, recalculation_seconds
from scripts.timing import LOE, Work, command, peak_megabytes, processor_time, race

ROOT = Path(__file__).resolve().parent.parent
RELEASED = "7f2e1dd"
STANDARD = Size()
TO_M12 = 11
TO_YEAR_10 = 9 * 12 + TO_M12


class Figure(NamedTuple):
    work: str
    beside: str
    ours: float
    theirs: float
    target: float
    unit: str = "s"

    @property
    def met(self) -> bool:
        return self.ours <= self.target * self.theirs

    def __str__(self) -> str:
        ours, theirs = (f"{n:.{2 if self.unit == 's' else 0}f} {self.unit}" for n in (self.ours, self.theirs))
        verdict = f"{self.target:g}×{'' if self.met else ', missed'}"
        return f"| {self.work} | {ours} | {self.beside} | {theirs} | {self.ours / self.theirs:.2f}× | {verdict} |"


class Version:
    """The loe in one source tree. Its campaigns are grown once, and each timed turn is played on a fresh copy."""

    def __init__(self, source: Path, folder: Path, profile: Path) -> None:
        self.copy = folder / "copy"
        self._folder = folder
        self._profile = profile
        self._env = os.environ | {"PYTHONPATH": os.pathsep.join((str(source), str(ROOT)))}
        compileall.compile_dir(source / "loe", quiet=1)  # as installing does

    def campaign(self, size: Size = STANDARD, months: int = TO_M12) -> tuple[Path, list[Path]]:
        """A campaign, and its players' files for the open turn: loe's workbooks, filled in and saved by LibreOffice."""
        home = self._folder / "-".join(map(str, (*size, months)))
        if not (home / "sent").exists():
            shutil.rmtree(home, ignore_errors=True)
            command(sys.executable, "-P", "-m", "scripts.generator", home, months, *map(int, size), env=self._env)()
            recalculate(sorted((home / "typed").glob("*.xlsx")), "xlsx", home / "sent", self._profile)
        return home / "game", sorted((home / "sent").iterdir())

    def turn(self, size: Size = STANDARD, months: int = TO_M12) -> Work:
        return Work(command(*self._turn(size, months), env=self._env), partial(self._fresh_copy, size, months))

    def memory(self, size: Size) -> float:
        self._fresh_copy(size, TO_M12)
        return peak_megabytes(self._turn(size, TO_M12))

    def _turn(self, size: Size, months: int) -> list[object]:
        return [LOE, "-C", self.copy, "turn", *self.campaign(size, months)[1]]

    def _fresh_copy(self, size: Size, months: int) -> None:
        shutil.rmtree(self.copy, ignore_errors=True)
        shutil.copytree(self.campaign(size, months)[0], self.copy)
        os.sync()


class Bench:
    def __init__(self, folder: Path, *, rounds: int, commit: str, clock: Callable[[], float]) -> None:
        self.folder = folder
        self.commit = commit
        self.rounds = rounds
        self._clock = clock
        self.profile = folder / "office"
        self.ours = Version(ROOT, folder / "ours", self.profile)

    @cached_property
    def earlier(self) -> Version:
        """That commit's loe, which is given its orders by today's generator."""
        source = self.folder / self.commit / "source"
        if not source.exists():
            source.mkdir(parents=True)
            archive = source.with_suffix(".zip")
            git = ["git", "archive", "--output", str(archive), self.commit, "loe", "migrations"]
            subprocess.run(git, cwd=ROOT, check=True)
            shutil.unpack_archive(archive, source)
        return Version(source, source.parent, self.profile)

    def race(self, *works: Work, times: int = 1) -> list[float]:
        return race(self.rounds * times, *works, clock=self._clock)

    def office(self, files: Sequence[Path]) -> Work:
        return Work(partial(recalculate, files, to="csv", folder=self.folder / "saved", profile=self.profile))


def turn(bench: Bench) -> Iterator[Figure]:
    ours, earlier = bench.race(bench.ours.turn(), bench.earlier.turn())
    yield Figure("A turn of 20 powers × 50 orders in M12", f"commit {bench.commit}", ours, earlier, 0.5)


def memory(bench: Bench) -> Iterator[Figure]:
    yield Figure("That turn's memory, with its workers'", "the limit", bench.ours.memory(STANDARD), 300, 1, "MB")


def recalculation(bench: Bench) -> Iterator[Figure]:
    """LibreOffice keeps this time itself, by the clock, so each version's quickest round counts."""
    files = [version.campaign()[1][0] for version in (bench.ours, bench.earlier)]
    rounds = [[recalculation_seconds(file, bench.profile) for file in files] for _ in range(bench.rounds)]
    ours, earlier = map(min, zip(*rounds, strict=True))
    yield Figure("LibreOffice recalculating one open workbook", f"commit {bench.commit}", ours, earlier, 0.33)


def opening(bench: Bench) -> Iterator[Figure]:
    """Start-up is the time that LibreOffice takes over an empty workbook."""
    empty = bench.folder / "empty.xlsx"
    empty.write_bytes(workbook("Nobody"))
    count = 5
    works = [bench.office([empty, *version.campaign()[1][:count]]) for version in (bench.ours, bench.earlier)]
    start_up, *times = bench.race(bench.office([empty]), *works)
    ours, earlier = ((taken - start_up) / count for taken in times)
    yield Figure("LibreOffice opening and recalculating one", f"commit {bench.commit}", ours, earlier, 0.33)


def scale(bench: Bench) -> Iterator[Figure]:
    ours = bench.ours
    standard, old, modules = bench.race(
        ours.turn(), ours.turn(months=TO_YEAR_10), ours.turn(Size(modules=True)), times=2
    )
    yield Figure("The same turn in year 10", "year 1", old, standard, 1.2)
    yield Figure("The same turn with a module on every mage", "with none", modules, standard, 1.15)
    many = Size(powers=200)
    standard, large = bench.race(ours.turn(), ours.turn(many))
    yield Figure("200 powers", "20 powers", large, standard, 11)
    yield Figure("Its memory, with its workers'", "the limit", ours.memory(many), 1000, 1, "MB")
    few, lots = bench.race(ours.turn(Size(1, 50)), ours.turn(Size(1, 500)))
    yield Figure("One power with 500 orders", "with 50", lots, few, 10)


def assets(bench: Bench) -> Iterator[Figure]:
    without, held = bench.race(bench.ours.turn(), bench.ours.turn(Size(assets=50)), times=2)
    yield Figure("The same turn with 50 assets to each power", "with none", held, without, 1.1)


def counters(bench: Bench) -> Iterator[Figure]:
    """One row of 1,000 watchers against one row of 1,000 releases."""
    home = bench.folder / "counters"
    shutil.rmtree(home, ignore_errors=True)
    circle = [{"Name": "Host", "Rank": "Adept", "Magic": "Destruction 2", "Count": 1_000}]
    budget = [{"Resource": "Ether", "Balance": 1}]
    powers = [Upload(f"{name}.xlsx", workbook(name, Budget=budget, Mages=circle)) for name in ("Vael", "Korr")]
    Campaign.create(home / "game").import_powers(powers)

    def orders(file: str, power: str, *rows: dict[str, object]) -> Path:
        path = home / f"{file}.xlsx"
        path.write_bytes(workbook(power, "Y1 M1", Orders=rows))
        return path

    cast = {"Action": "cast", "Mage": "Host", "Magic": "Destruction 1", "Quantity": 1_000, "Phase": "dawn"}
    dry_run = [LOE, "-C", home / "game", "turn", "--dry-run", orders("attack", "Vael", cast)]
    opposed = [*dry_run, orders("watch", "Korr", {"Action": "counter", "Mage": "Host", "Phase": "dawn"})]
    unopposed = [*dry_run, orders("none", "Korr")]
    ours, theirs = bench.race(Work(command(*opposed)), Work(command(*unopposed)))
    yield Figure("A dry run of 1,000 watchers against 1,000 releases", "with no counter", ours, theirs, 2)
    yield Figure("Its memory", "the limit", peak_megabytes(opposed), 500, 1, "MB")


def forces(bench: Bench) -> Iterator[Figure]:
    """Each power has 5 units of 100 batches, spread over 10 places where all meet. A fifth of them are enchanted."""
    home = bench.folder / "forces"
    shutil.rmtree(home, ignore_errors=True)
    design = {"Kind": "artificed", "Base cost": 1, "Advancement": 3, "Batches": 10}
    haste = {"Name": "Haste", "Kind": "enchantment", "State": "active", "Magic": "Movement 3", "Mage": "Host 1"}
    sheets: dict[str, Any] = {
        "Budget": [{"Resource": "Ether", "Balance": 1}],
        "Mages": [{"Name": "Host", "Rank": "Master", "Magic": "Movement 3", "Count": 30, "Place": "Field 0"}],
        "Units": [design | {"Name": f"Unit {n}", "Place": f"Field {place}"} for n in range(5) for place in range(10)],
        "Castings": [haste | {"Unit": f"Unit {n}", "Batch": "#1-20"} for n in range(5)],
    }
    powers = [Upload(f"{number}.xlsx", workbook(f"Power {number}", **sheets)) for number in range(20)]
    Campaign.create(home)
    Campaign(home, publish=False).import_powers(powers)
    works = (Work(command(LOE, "-C", home, name)) for name in ("forces", "status"))
    ours, status = bench.race(*works, times=2)
    yield Figure("`forces` for 20 powers of 500 batches each", "`status`", ours, status, 2)


def audit(bench: Bench) -> Iterator[Figure]:
    game, _ = bench.ours.campaign(months=TO_YEAR_10)
    ledger = bench.folder / "books.journal"
    beancount = bench.folder / "books.beancount"
    for form, path in (("ledger", ledger), ("beancount", beancount)):
        path.unlink(missing_ok=True)
        command(LOE, "-C", game, "export", "--format", form, "--out", path)()
    rivals = {
        "`ledger bal`": (1.5, command("ledger", "-f", ledger, "bal")),
        "`hledger bal`": (0.25, command("hledger", "-f", ledger, "bal")),
        "`bean-check`": (0.2, command(LOE.with_name("bean-check"), "--no-cache", beancount)),
    }
    ours, *times = bench.race(Work(command(LOE, "-C", game, "audit")), *(Work(run) for _, run in rivals.values()))
    work = f"`audit` of {Campaign(game).audit().entries:,} entries"
    for (name, (target, _)), theirs in zip(rivals.items(), times, strict=True):
        yield Figure(work, name, ours, theirs, target)


def commands(bench: Bench) -> Iterator[Figure]:
    quick = {
        "`check` of one workbook": ("openpyxl", command(LOE, "check", bench.ours.campaign()[1][0], succeeds=False)),
        "`cost spell`": ("typer", command(LOE, "cost", "spell", "--magic", "Destruction 4", "--aoe", "III")),
    }
    for work, (library, run) in quick.items():
        ours, theirs = bench.race(Work(run), Work(command(sys.executable, "-c", f"import {library}")), times=7)
        yield Figure(work, f'`python -c "import {library}"`', ours, theirs, 2)


def forecast(bench: Bench) -> Iterator[Figure]:
    file = bench.ours.campaign()[1][0]
    through = command(LOE, "check", file, "--through", "Y2 M11", succeeds=False)
    ours, plain = bench.race(Work(through), Work(command(LOE, "check", file, succeeds=False)), times=7)
    yield Figure("`check --through` twelve months", "a plain `check`", ours, plain, 1.5)


def page(bench: Bench) -> Iterator[Figure]:
    """The plan is longest in M1. Chromium's time is not a finished command's, so this goes by the clock."""
    for month, months in (("M12", TO_M12), ("M1", TO_M12 + 1)):
        file = bench.ours.campaign(Size(powers=2), months)[1][0]
        with bench_check_page.editing(file, bench.folder / "check-page") as edit:
            ours, theirs = race(bench.rounds * 5, Work(edit), Work(command(LOE, "check", file, succeeds=False)))
        yield Figure(f"An edit on the check page in {month}, to its new plan", "`loe check`", ours, theirs, 1)


def web(bench: Bench) -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        found = bench_web.measure(Path(scratch))
    assert not found.errors and not found.lost, found
    yield Figure("One upload, to the page with its check", "`loe check`", found.upload, found.check, bench_web.TARGET)
    print(f"\n{found.players} uploads at once were answered in {found.crowd:.1f} s, with no error and none lost.")


PARTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    part.__name__: part
    for part in (
        turn,
        memory,
        recalculation,
        opening,
        scale,
        assets,
        counters,
        forces,
        audit,
        commands,
        forecast,
        page,
        web,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="NAME", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="grow the campaigns here, and use them again")
    parser.add_argument("--beside", default=RELEASED, metavar="COMMIT", help="the git commit to compare with")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for tuning on a busy machine")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(unknown)}")
    print("| Work | Takes | Beside | Takes | Ratio | Target |\n|---|---|---|---|---|---|")
    os.environ["LC_ALL"] = "C.UTF-8"  # hledger reads journals in the locale's encoding
    met = True
    with TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        clock = processor_time if options.cpu else time.perf_counter
        bench = Bench(folder, rounds=options.rounds, commit=options.beside, clock=clock)
        for name in options.parts or PARTS:
            for figure in PARTS[name](bench):
                print(figure, flush=True)
                met &= figure.met
    sys.exit(not met)


if __name__ == "__main__":
    main()
