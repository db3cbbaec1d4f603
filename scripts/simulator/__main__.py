"""python -m scripts.simulator [--seed N] [--months N] [--rows N] [--orders N]"""

import gc
import shutil
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from scripts.simulator.run import simulate
from scripts.simulator.tally import Tally, report


def main(
    seed: Annotated[int, typer.Option(help="The first campaign's seed; each further one takes the next.")] = 1,
    months: Annotated[int, typer.Option(min=1, help="Turns in each campaign.")] = 30,
    rows: Annotated[int, typer.Option(min=1, help="The most orders that one power gives in a month.")] = 40,
    orders: Annotated[int, typer.Option(help="Play more campaigns until this many orders have run.")] = 0,
) -> None:
    """Plays random campaigns and checks every step. A failure names its seed and step, and keeps its campaign."""
    gc.set_threshold(100_000)  # Reading a snapshot makes many objects and no cycles.
    tally: Tally = Counter()
    for number in count(seed):
        folder = Path(mkdtemp(prefix=f"loe-simulation-{number}-"))
        tally += simulate(folder, number, months, rows)
        shutil.rmtree(folder)
        print(f"seed {number} holds; {tally['total', 'orders']:,} orders so far", flush=True)
        if tally["total", "orders"] >= orders:
            break
    print("", *report(tally), sep="\n")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
