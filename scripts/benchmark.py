"""The figures in docs/reference/performance.md, and some that show how the time grows with a campaign.

python -m scripts.benchmark [NAME...] [--rounds N] [--keep DIR] [--cpu]
"""

import argparse
import compileall
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import loe
from loe.campaign import Campaign, Upload
from scripts import bench_web
from scripts.forms import workbook
from scripts.generator import Size, grow, send_orders
from scripts.office import recalculate
from scripts.timing import LOE, Work, command, peak_megabytes, processor_time, race

STANDARD = Size()
TO_M12 = 11
TO_YEAR_10 = 9 * 12 + TO_M12


class Figure(NamedTuple):
    """A row of the table: what some work takes, perhaps beside what other work does."""

    work: str
    ours: float
    beside: str = ""
    theirs: float = 0
    unit: str = "s"

    def __str__(self) -> str:
        ours, theirs = (f"{n:.{2 if self.unit == 's' else 0}f} {self.unit}" for n in (self.ours, self.theirs))
        comparison = f"{self.beside} | {theirs} | {self.ours / self.theirs:.2f}×" if self.beside else "| |"
        return f"| {self.work} | {ours} | {comparison} |"


class Bench:
    """The campaigns to time. Each is grown once, and a command that changes it is run on a fresh copy."""

    def __init__(self, folder: Path, *, rounds: int, clock: Callable[[], float]) -> None:
        self.folder = folder
        self.copy = folder / "copy"
        self.rounds = rounds
        self._clock = clock

    def campaign(self, size: Size = STANDARD, months: int = TO_M12) -> Path:
        """The folder of a campaign that has been played for that many months."""
        game = self.folder / "-".join(map(str, (*size, months))) / "game"
        if not game.exists():
            shutil.rmtree(growing := game.with_name("growing"), ignore_errors=True)
            grow(growing, size, months)
            growing.rename(game)
        return game

    def typed(self, size: Size, months: int) -> list[Path]:
        """The players' files for its open month: loe's workbooks, filled in."""
        game = self.campaign(size, months)
        if not (typed := game.with_name("typed")).exists():
            send_orders(Campaign(game), size, typed)
        return sorted(typed.iterdir())

    def files(self, size: Size = STANDARD, months: int = TO_M12) -> list[Path]:
        """The same, as LibreOffice saves them."""
        if not (sent := self.campaign(size, months).with_name("sent")).exists():
            recalculate(self.typed(size, months), "xlsx", sent, self.folder / "office")
        return sorted(sent.iterdir())

    def fresh_copy(self, size: Size = STANDARD, months: int = TO_M12) -> Path:
        shutil.rmtree(self.copy, ignore_errors=True)
        shutil.copytree(self.campaign(size, months), self.copy)
        os.sync()
        return self.copy

    def change(self, *words: object, size: Size = STANDARD, months: int = TO_M12) -> Work:
        return Work(command(LOE, "-C", self.copy, *words), prepare=partial(self.fresh_copy, size, months))

    def turn(self, size: Size = STANDARD, months: int = TO_M12) -> Work:
        return self.change("turn", *self.files(size, months), size=size, months=months)

    def memory(self, size: Size) -> float:
        return peak_megabytes([LOE, "-C", self.fresh_copy(size), "turn", *self.files(size)])

    def race(self, *works: Work, times: int = 1) -> list[float]:
        return race(self.rounds * times, *works, clock=self._clock)


def turn(bench: Bench) -> Iterator[Figure]:
    yield Figure("A turn of 20 powers × 50 orders", bench.race(bench.turn())[0])
    yield Figure("Its memory, with its workers'", bench.memory(STANDARD), unit="MB")


def submit(bench: Bench) -> Iterator[Figure]:
    yield Figure("`submit` of their 20 workbooks", bench.race(bench.change("submit", *bench.files()))[0])


def battle(bench: Bench) -> Iterator[Figure]:
    declare = bench.change("battle", "The Ford", "--place", "Ford", "--phases", "dawn, noon")
    yield Figure("Declaring a battle, which rewrites their workbooks", bench.race(declare)[0])


def uploads(bench: Bench) -> Iterator[Figure]:
    size = Size(powers=40)
    seconds = bench_web.uploads_at_once(bench.fresh_copy(size, months=1), bench.typed(size, months=1))
    yield Figure("40 uploads at once, each to the page with its check", seconds)


def replay(bench: Bench) -> Iterator[Figure]:
    run = command(LOE, "-C", bench.campaign(months=TO_YEAR_10), "audit", "--replay")
    yield Figure("`audit --replay` of ten years", bench.race(Work(run))[0])


def scale(bench: Bench) -> Iterator[Figure]:
    standard, old, modules = bench.race(
        bench.turn(), bench.turn(months=TO_YEAR_10), bench.turn(Size(modules=True)), times=2
    )
    yield Figure("A turn in year 10", old, "year 1", standard)
    yield Figure("A turn with a module on every mage", modules, "with none", standard)
    many = Size(powers=200)
    standard, large = bench.race(bench.turn(), bench.turn(many))
    yield Figure("200 powers", large, "20 powers", standard)
    yield Figure("Its memory, with its workers'", bench.memory(many), unit="MB")
    few, lots = bench.race(bench.turn(Size(1, 50)), bench.turn(Size(1, 500)))
    yield Figure("One power with 500 orders", lots, "with 50", few)


def assets(bench: Bench) -> Iterator[Figure]:
    without, held = bench.race(bench.turn(), bench.turn(Size(assets=50)), times=2)
    yield Figure("A turn with 50 assets to each power", held, "with none", without)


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
    yield Figure("A dry run of 1,000 watchers against 1,000 releases", ours, "with no counter", theirs)
    yield Figure("Its memory", peak_megabytes(opposed), unit="MB")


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
    yield Figure("`forces` for 20 powers of 500 batches each", ours, "`status`", status)


def audit(bench: Bench) -> Iterator[Figure]:
    game = bench.campaign(months=TO_YEAR_10)
    ledger = bench.folder / "books.journal"
    beancount = bench.folder / "books.beancount"
    for form, path in (("ledger", ledger), ("beancount", beancount)):
        path.unlink(missing_ok=True)
        command(LOE, "-C", game, "export", "--format", form, "--out", path)()
    rivals = {
        "`ledger bal`": command("ledger", "-f", ledger, "bal"),
        "`hledger bal`": command("hledger", "-f", ledger, "bal"),
        "`bean-check`": command(LOE.with_name("bean-check"), "--no-cache", beancount),
    }
    ours, *times = bench.race(Work(command(LOE, "-C", game, "audit")), *map(Work, rivals.values()))
    work = f"`audit` of {Campaign(game).audit().entries:,} entries"
    for name, theirs in zip(rivals, times, strict=True):
        yield Figure(work, ours, name, theirs)


def commands(bench: Bench) -> Iterator[Figure]:
    quick = {
        "`check` of one workbook": ("openpyxl", command(LOE, "check", bench.files()[0], succeeds=False)),
        "`cost spell`": ("typer", command(LOE, "cost", "spell", "--magic", "Destruction 4", "--aoe", "III")),
    }
    for work, (library, run) in quick.items():
        ours, theirs = bench.race(Work(run), Work(command(sys.executable, "-c", f"import {library}")), times=7)
        yield Figure(work, ours, f'`python -c "import {library}"`', theirs)


def forecast(bench: Bench) -> Iterator[Figure]:
    file = bench.files()[0]
    through = command(LOE, "check", file, "--through", "Y2 M11", succeeds=False)
    ours, plain = bench.race(Work(through), Work(command(LOE, "check", file, succeeds=False)), times=7)
    yield Figure("`check --through` twelve months", ours, "a plain `check`", plain)


def page(bench: Bench) -> Iterator[Figure]:
    """The plan is longest in M1. Chromium's time is not a finished command's, so this goes by the clock."""
    from scripts import bench_check_page

    for month, months in (("M12", TO_M12), ("M1", TO_M12 + 1)):
        file = bench.files(Size(powers=2), months)[0]
        with bench_check_page.editing(file, bench.folder / "check-page") as edit:
            ours, theirs = race(bench.rounds * 5, Work(edit), Work(command(LOE, "check", file, succeeds=False)))
        yield Figure(f"An edit on the check page in {month}, to its new plan", ours, "`loe check`", theirs)


IN_THE_MANUAL = (turn, submit, battle, uploads, replay, audit, commands)
PARTS = {part.__name__: part for part in (*IN_THE_MANUAL, scale, assets, counters, forces, forecast, page)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="NAME", help=f"any of {', '.join(PARTS)}; by default, the manual's")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="grow the campaigns here, and use them again")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for tuning on a busy machine")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(unknown)}")
    print("| Work | Takes | Beside | Takes | Ratio |\n|---|---|---|---|---|")
    os.environ["LC_ALL"] = "C.UTF-8"  # hledger reads journals in the locale's encoding
    compileall.compile_dir(Path(loe.__file__).parent, quiet=1)  # as installing does
    with TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        bench = Bench(folder, rounds=options.rounds, clock=processor_time if options.cpu else time.perf_counter)
        for part in [PARTS[name] for name in options.parts] or IN_THE_MANUAL:
            for figure in part(bench):
                print(figure, flush=True)


if __name__ == "__main__":
    main()
