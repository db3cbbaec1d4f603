"""Playing one seed to the end, and saying where it went wrong."""

from collections.abc import Sequence
from pathlib import Path

from loe.rules.calendar import show_turn
from scripts.simulator.game import Game
from scripts.simulator.laws.law import Law
from scripts.simulator.tally import Tally


def simulate(folder: Path, seed: int, months: int, rows: int, laws: Sequence[Law] = (), sample: float = 1) -> Tally:
    """Whatever a failure raises carries the seed, the step and the command. The campaign is left in `folder`."""
    game = Game(folder, seed, most_orders=rows, laws=laws, sample=sample)
    umpire = game.session.umpire
    played = 0
    try:
        while played < months:
            played += 1
            game.play_month()
        game.audit()
    except Exception as error:
        error.add_note(f"seed {seed}, step {umpire.steps} ({umpire.doing}), {show_turn(game.world.turn)}, in {folder}")
        error.add_note(
            f"again: python -m scripts.simulator --seed {seed} --months {played} --rows {rows} --sample {sample:g}"
        )
        raise
    tally = game.session.tally
    tally["total", "campaigns"] += 1
    tally["total", "steps"] += umpire.steps
    return tally
