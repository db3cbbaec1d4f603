"""The battles that the moderator has declared, and the labels of their phases."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct

from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.text import name_key, nearest, parse_name, plain_key

_WORD = re.compile(r"\d+|[^\W\d_]+")
_MOST_COMPARED = 30
_SHORTEST_MISSPELT = 4
"""Shorter words tell phases apart, as in Round II and Round III."""


class Battle(Struct, frozen=True):
    """A battle that the moderator has declared. It is public: every power is offered its phases."""

    name: str
    place: str
    phases: tuple[str, ...]
    """In the order in which they are fought."""

    def __str__(self) -> str:
        return f"{self.name}, at {self.place}: {', then '.join(self.phases)}"


class BattlePhase(Struct, frozen=True):
    """The battle to which a loss belongs. With no `phase`, the loss came at the battle's end."""

    turn: int
    battle: str
    phase: str = ""


def phases_of(battles: Iterable[Battle]) -> list[str]:
    """The phases of all those battles, in the order in which they are fought."""
    return [phase for battle in battles for phase in battle.phases]


def battle_of(battles: Iterable[Battle], phase: str) -> Battle | None:
    """The battle that has that phase, if there is one."""
    return next((battle for battle in battles if name_key(phase) in map(name_key, battle.phases)), None)


def battle_named(battles: Sequence[Battle], name: str) -> Battle | None:
    """The battle that has that name or, failing that, that phase."""
    return next((battle for battle in battles if name_key(battle.name) == name_key(name)), battle_of(battles, name))


def parse_phases(text: str) -> tuple[str, ...]:
    """Reads `Ford dawn, Ford dusk`."""
    phases = tuple(parse_name(part) for part in re.split("[,;]", text) if part.strip())
    if not 0 < len(phases) <= limits.PHASES:
        raise Unreadable(f"a battle has from 1 to {limits.PHASES} phases; name them in order, with commas between")
    seen = set()
    for phase in phases:
        if name_key(phase) in seen:
            raise Unreadable(f"the phase {phase} is named twice; give each a label of its own")
        seen.add(name_key(phase))
    return phases


class PhaseLabels:
    """Spots misspelt phase labels where no battle is declared, since each slip would make a phase of its own."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self._by_letters: dict[str, str] = {}
        self._similar: dict[str, str | None] = {}
        for label in labels:
            self.add(label)

    def add(self, label: str) -> str | None:
        """Notes a label, and returns the earlier one that it nearly matches, if there is one."""
        if name_key(label) not in self._similar:
            letters = "".join(_words(label))
            earlier = islice(self._by_letters.values(), _MOST_COMPARED)
            misspelt = (other for other in earlier if _differ_by_a_slip(label, other))
            self._similar[name_key(label)] = self._by_letters.get(letters) or next(misspelt, None)
            self._by_letters.setdefault(letters, label)
        return self._similar[name_key(label)]


def _words(label: str) -> list[str]:
    return _WORD.findall(plain_key(label)) or [name_key(label)]


def _differ_by_a_slip(one: str, other: str) -> bool:
    """Whether one word is misspelt: `Ford dawn` and `Ford dwan`, but not `Ford dusk`, nor `Ford 1` and `Ford 2`."""
    if len(_words(one)) != len(_words(other)):
        return False
    differing = [pair for pair in zip(_words(one), _words(other), strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    [(word, rival)] = differing
    if not (word.isalpha() and rival.isalpha()) or min(len(word), len(rival)) < _SHORTEST_MISSPELT:
        return False
    return sorted(word) == sorted(rival) or nearest(word, [rival], cutoff=0.8) is not None


def similar_phases(label: str, other: str) -> str:
    """The warning for a label that nearly matches another."""
    return f"'{label}' and '{other}' count as two phases; if they are one, spell them alike"
