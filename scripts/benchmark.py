"""Every speed figure in docs/reference/performance.md, each as a ratio measured in one run.

python -m scripts.benchmark [NAME...] [--rounds N] [--keep DIR]
"""

import argparse
import compileall
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import loe
from loe.campaign import Campaign
from scripts import bench_web
from scripts.generator import Size, grow, send_orders
from scripts.office import recalculate
from scripts.timing import LOE, Work, command, peak_megabytes, race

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


class Bench:
    """Campaigns are grown once, and each timed turn is played on a fresh copy."""

    def __init__(self, folder: Path, rounds: int) -> None:
        self.folder, self.rounds, self.profile = folder, rounds, folder / "office"

    def campaign(self, size: Size = STANDARD, months: int = TO_M12) -> tuple[Path, list[Path]]:
        """A campaign, and its players' files for the open turn: loe's workbooks, filled in and saved by LibreOffice."""
        home = self.folder / "-".join(map(str, (*size, months)))
        if not (home / "sent").exists():
            shutil.rmtree(home, ignore_errors=True)
            typed = send_orders(grow(home / "game", size, months), size, home / "typed")
            recalculate(typed, "xlsx", home / "sent", self.profile)
        return home / "game", sorted((home / "sent").iterdir())

    def turn(self, size: Size = STANDARD, months: int = TO_M12) -> Work:
        return Work(command(*self._turn(size, months)), partial(self._copy, size, months))

    def memory(self, size: Size) -> float:
        self._copy(size, TO_M12)
        return peak_megabytes(self._turn(size, TO_M12))

    def _turn(self, size: Size, months: int) -> list[object]:
        return [LOE, "-C", self.folder / "copy", "turn", *self.campaign(size, months)[1]]

    def _copy(self, size: Size, months: int) -> None:
        shutil.rmtree(self.folder / "copy", ignore_errors=True)
        shutil.copytree(self.campaign(size, months)[0], self.folder / "copy")
        os.sync()


def turn(bench: Bench) -> Iterator[Figure]:
    """LibreOffice is timed on the workbooks that go in and on those that come out, and the quicker counts."""
    work, sent = bench.turn(), bench.campaign()[1]
    race(1, work)
    written = sorted((bench.folder / "copy" / "workbooks").glob("*/*.xlsx"))
    save = partial(recalculate, to="xlsx", folder=bench.folder / "saved", profile=bench.profile)
    ours, *office = race(bench.rounds, work, Work(partial(save, sent)), Work(partial(save, written)))
    yield Figure("A turn of 20 powers × 50 orders in M12", "LibreOffice on its 20 workbooks", ours, min(office), 0.25)
    yield Figure("Its memory, with its workers'", "the limit", bench.memory(STANDARD), 500, 1, "MB")


def scale(bench: Bench) -> Iterator[Figure]:
    many, rounds = Size(powers=200), bench.rounds
    standard, old, modules = race(
        rounds * 2, bench.turn(), bench.turn(months=TO_YEAR_10), bench.turn(Size(modules=True))
    )
    yield Figure("The same turn in year 10", "year 1", old, standard, 1.2)
    yield Figure("The same turn with a module on every mage", "with none", modules, standard, 1.15)
    standard, large = race(rounds, bench.turn(), bench.turn(many))
    yield Figure("200 powers", "20 powers", large, standard, 11)
    yield Figure("Its memory, with its workers'", "the limit", bench.memory(many), 1000, 1, "MB")
    few, lots = race(rounds, bench.turn(Size(1, 50)), bench.turn(Size(1, 500)))
    yield Figure("One power with 500 orders", "with 50", lots, few, 10)


def audit(bench: Bench) -> Iterator[Figure]:
    game, _ = bench.campaign(months=TO_YEAR_10)
    ledger, beancount = bench.folder / "books.journal", bench.folder / "books.beancount"
    for form, path in (("ledger", ledger), ("beancount", beancount)):
        path.unlink(missing_ok=True)
        command(LOE, "-C", game, "export", "--format", form, "--out", path)()
    rivals = {
        "`ledger bal`": (1.5, command("ledger", "-f", ledger, "bal")),
        "`hledger bal`": (0.25, command("hledger", "-f", ledger, "bal")),
        "`bean-check`": (0.2, command(LOE.with_name("bean-check"), "--no-cache", beancount)),
    }
    ours, *times = race(bench.rounds, Work(command(LOE, "-C", game, "audit")), *(Work(r) for _, r in rivals.values()))
    work = f"`audit` of {Campaign(game).audit().entries:,} entries"
    for (name, (target, _)), theirs in zip(rivals.items(), times, strict=True):
        yield Figure(work, name, ours, theirs, target)


def commands(bench: Bench) -> Iterator[Figure]:
    quick = {
        "`check` of one workbook": ("openpyxl", command(LOE, "check", bench.campaign()[1][0], succeeds=False)),
        "`cost spell`": ("typer", command(LOE, "cost", "spell", "--magic", "Destruction 4", "--aoe", "III")),
    }
    for work, (library, run) in quick.items():
        ours, theirs = race(bench.rounds * 7, Work(run), Work(command(sys.executable, "-c", f"import {library}")))
        yield Figure(work, f'`python -c "import {library}"`', ours, theirs, 2)


def web(bench: Bench) -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        found = bench_web.measure(Path(scratch))
    assert not found.errors and not found.lost, found
    yield Figure("One upload, to the page with its check", "`loe check`", found.upload, found.check, bench_web.TARGET)
    print(f"\n{found.players} uploads at once were answered in {found.crowd:.1f} s, with no error and none lost.")


PARTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    part.__name__: part for part in (turn, scale, audit, commands, web)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="NAME", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="grow the campaigns here, and use them again")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(unknown)}")
    compileall.compile_dir(Path(loe.__file__).parent, quiet=1)  # as installing does
    print("| Work | Takes | Beside | Takes | Ratio | Target |\n|---|---|---|---|---|---|")
    os.environ["LC_ALL"] = "C.UTF-8"  # hledger reads journals in the locale's encoding
    met = True
    with TemporaryDirectory() as scratch:
        bench = Bench(options.keep or Path(scratch), options.rounds)
        for name in options.parts or PARTS:
            for figure in PARTS[name](bench):
                print(figure, flush=True)
                met &= figure.met
    sys.exit(not met)


if __name__ == "__main__":
    main()
