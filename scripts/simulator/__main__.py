"""python -m scripts.simulator [--seed N] [--seeds N] [--months N] [--rows N] [--orders N] [--law NAME] [--sample N]"""

import gc
import shutil
import traceback
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from scripts.simulator.laws import LAWS
from scripts.simulator.laws.law import Broken, Law
from scripts.simulator.run import simulate
from scripts.simulator.tally import Tally, report


def main(
    seed: Annotated[int, typer.Option(help="The first campaign's seed; each further one takes the next.")] = 1,
    seeds: Annotated[int, typer.Option(min=1, help="Play at least this many campaigns.")] = 1,
    orders: Annotated[int, typer.Option(help="Play more campaigns until this many orders have run.")] = 0,
    months: Annotated[int, typer.Option(min=1, help="Turns in each campaign.")] = 24,
    rows: Annotated[int, typer.Option(min=1, help="The most orders that one power gives in a month.")] = 40,
    law: Annotated[list[str] | None, typer.Option(help=f"Try only this law: {', '.join(LAWS)}, or none.")] = None,
    sample: Annotated[float, typer.Option(min=0, help="Try each law on this many times its share of months.")] = 1,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="After a finding, go on to the next seed.")] = False,
) -> None:
    """Plays random campaigns and checks every step. A finding names its seed and step, and keeps its campaign."""
    gc.set_threshold(100_000)  # Reading a snapshot makes many objects and no cycles.
    laws = _chosen(law or list(LAWS))
    tally: Tally = Counter()
    for number in count(seed):
        tally += _play(number, months, rows, laws, sample)
        is_enough = number - seed + 1 >= seeds and tally["total", "orders"] >= orders
        if is_enough or (tally["total", "findings"] and not keep_going):
            break
    for each in laws:
        try:
            each.conclude()
        except Broken as finding:
            tally["total", "findings"] += 1
            print(f"seeds {seed} to {number} break the law {each.name}: {finding}")
    if tally["total", "campaigns"]:
        print("", *report(tally), sep="\n")
    raise typer.Exit(1 if tally["total", "findings"] else 0)


def _chosen(names: list[str]) -> list[Law]:
    if unknown := set(names) - {*LAWS, "none"}:
        raise typer.BadParameter(f"there is no law {min(unknown)}; choose from {', '.join(LAWS)}, or none")
    return [law() for name, law in LAWS.items() if name in names]


def _play(seed: int, months: int, rows: int, laws: list[Law], sample: float) -> Tally:
    folder = Path(mkdtemp(prefix=f"loe-simulation-{seed}-"))
    try:
        tally = simulate(folder, seed, months, rows, laws, sample)
    except Broken as finding:
        print(f"seed {seed} FAILS: {finding}", *finding.__notes__, sep="\n", flush=True)
    except Exception:
        print(f"seed {seed} FAILS:", traceback.format_exc(limit=-4), sep="\n", flush=True)
    else:
        shutil.rmtree(folder)
        print(f"seed {seed} holds, with {tally['total', 'orders']:,} orders", flush=True)
        return tally
    return Counter({("total", "findings"): 1})


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
