"""Exact odds, and the way to get them from any rolling code: try every face of every die."""

from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from math import prod
from typing import TypeAlias, TypeVar

from loe.modules.dice import Dice
from loe.rules.problems import Problem, Refused

Odds: TypeAlias = dict[str, Fraction]
Outcome = TypeVar("Outcome", bound=Hashable)

MOST_DRAWS = 500_000
"""Dice that one enumeration may draw in all: about a second's work."""


class _Odometer(Dice):
    """Dice that show the faces that they are set to, and 1 on every die after those."""

    def __init__(self, faces: list[int], most: int) -> None:
        super().__init__()
        self._faces = faces
        self._most = most

    def _face(self, sides: int, purpose: str) -> int:
        drawn = len(self.rolls)
        if drawn >= self._most:
            message = "these dice can fall in too many ways to try them all; use fewer, or give the module its own odds"
            raise Refused(Problem("over-limit", message))
        return self._faces[drawn] if drawn < len(self._faces) else 1


def enumerate_odds(play: Callable[[Dice], Outcome], most_draws: int = MOST_DRAWS) -> dict[Outcome, Fraction]:
    """Return the chance of each outcome that `play` can return. Later dice may depend on earlier ones."""
    ways: Counter[tuple[Outcome, int]] = Counter()
    faces: list[int] = []
    while True:
        dice = _Odometer(faces, most_draws)
        outcome = play(dice)
        rolls = dice.rolls
        most_draws -= len(rolls)
        ways[outcome, prod(roll.sides for roll in rolls)] += 1
        while rolls and rolls[-1].face == rolls[-1].sides:
            rolls.pop()
        if not rolls:
            break
        faces = [roll.face for roll in rolls]
        faces[-1] += 1
    odds: dict[Outcome, Fraction] = {}
    for (outcome, out_of), count in ways.items():
        odds[outcome] = odds.get(outcome, 0) + Fraction(count, out_of)
    return odds


def die_odds(sides: int, outcome_of: Callable[[int], str]) -> Odds:
    """Return the odds of an outcome that one die decides."""
    counts = Counter(map(outcome_of, range(1, sides + 1)))
    return {outcome: Fraction(count, sides) for outcome, count in counts.items()}


def behind(chance: Fraction, odds: Odds, otherwise: str) -> Odds:
    """Return the odds of a roll that is reached only with some chance, and else has the outcome `otherwise`."""
    return {otherwise: 1 - chance} | {outcome: chance * share for outcome, share in odds.items()}


def percent(chance: Fraction) -> str:
    """Write a chance to a tenth of a percent, and never as 0% or 100% unless it is exactly that."""
    if 0 < chance < Fraction(1, 1000):
        return "<0.1%"
    if Fraction(999, 1000) < chance < 1:
        return ">99.9%"
    return f"{int(chance * 1000 + Fraction(1, 2)) / 10:g}%"
