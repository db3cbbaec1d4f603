"""Playing one seed to the end, and saying where it went wrong."""

from pathlib import Path

from loe.rules.calendar import show_turn
from scripts.simulator.game import Game
from scripts.simulator.tally import Tally


def simulate(folder: Path, seed: int, months: int, rows: int) -> Tally:
    """Whatever a failure raises carries the seed and the step, and the campaign is left in `folder`."""
    game = Game(folder, seed, most_orders=rows)
    try:
        for _ in range(months):
            game.play_month()
        game.audit()
    except Exception as error:
        umpire = game.umpire
        error.add_note(f"seed {seed}, step {umpire.steps} ({umpire.doing}), {show_turn(game.world.turn)}, in {folder}")
        raise
    game.tally.update({("total", "campaigns"): 1, ("total", "steps"): game.umpire.steps})
    return game.tally
