"""Dice, and the exact odds of any code that rolls them.

A turn's dice come from a secret, so that a player can check them; docs/reference/safety.md has the recipe.
"""

import hashlib
import hmac
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from math import prod
from typing import TypeAlias, TypeVar

from msgspec import Struct

from loe.rules import limits
from loe.rules.problems import Problem, Refused, Unreadable

Odds: TypeAlias = dict[str, Fraction]
Outcome = TypeVar("Outcome", bound=Hashable)

MOST_DRAWS = 500_000
"""Dice that one enumeration may draw in all: about a second's work."""
_BYTES = 6
_SPAN = 1 << 8 * _BYTES


class Roll(Struct, frozen=True, omit_defaults=True):
    """One die that was rolled, and what for."""

    purpose: str
    sides: int
    face: int


class Dice(ABC):
    """A source of faces, which keeps every roll in the order drawn."""

    def __init__(self) -> None:
        self.rolls: list[Roll] = []

    @abstractmethod
    def _face(self, sides: int, purpose: str) -> int: ...

    def roll(self, sides: int, purpose: str) -> int:
        """Roll one die, and record it."""
        face = self._face(sides, purpose)
        self.rolls.append(Roll(purpose, sides, face))
        return face

    def total(self, count: int, sides: int, purpose: str) -> int:
        """Roll several dice, and add them up."""
        return sum(self.roll(sides, purpose) for _ in range(count))

    def pick(self, among: int, purpose: str) -> int:
        """Choose one of several, counted from 1. A choice of one takes no die."""
        return self.roll(among, purpose) if among > 1 else 1


class SecretDice(Dice):
    """The dice of one release: the same secret and label always give the same faces."""

    def __init__(self, secret: str, label: str) -> None:
        super().__init__()
        self._secret = secret
        self.label = label

    def _face(self, sides: int, purpose: str) -> int:
        return derive(self._secret, self.label, purpose, len(self.rolls) + 1, sides)


class GivenDice(Dice):
    """Faces that were rolled at the table, taken in order."""

    def __init__(self, faces: Sequence[int]) -> None:
        super().__init__()
        self._faces = faces

    @property
    def unused(self) -> Sequence[int]:
        """The faces that have not been drawn."""
        return self._faces[len(self.rolls) :]

    def _face(self, sides: int, purpose: str) -> int:
        drawn = len(self.rolls)
        die = f"die {drawn + 1} is a d{sides} ({purpose})"
        if drawn == len(self._faces):
            raise Unreadable(f"too few dice: {die}; roll it and add it to the end")
        if not 1 <= self._faces[drawn] <= sides:
            raise Unreadable(f"{die}, which has no face {self._faces[drawn]}; give a face from 1 to {sides}")
        return self._faces[drawn]


class RandomDice(Dice):
    """Faces from the operating system's randomness."""

    def _face(self, sides: int, purpose: str) -> int:
        from secrets import randbelow

        return randbelow(sides) + 1


def derive(secret: str, label: str, purpose: str, position: int, sides: int) -> int:
    """Compute the face of the die at `position`, counted from 1. A number that favours low faces is drawn again."""
    if not 1 <= sides <= limits.NUMBER:
        raise Unreadable(f"no die has {sides} sides; a die has from 1 to {limits.NUMBER:,}")
    attempt = 0
    while True:
        message = f"{label}\n{purpose}\n{position}\n{attempt}"
        number = int.from_bytes(hmac.digest(secret.encode(), message.encode(), "sha256")[:_BYTES])
        if number < _SPAN - _SPAN % sides:
            return number % sides + 1
        attempt += 1


def commitment(secret: str) -> str:
    """Return the hash that is published before the secret: what `echo -n SECRET | sha256sum` prints."""
    return hashlib.sha256(secret.encode()).hexdigest()


def turn_secret(seed: str, power: int, turn: int, generation: int) -> str:
    """Derive one power's secret for one turn. It gives away neither the campaign's seed nor any other secret."""
    return hmac.digest(seed.encode(), f"{power}\n{turn}\n{generation}".encode(), "sha256").hex()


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
