"""A module on its own, in its own game's terms, for use at that game's table."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from loe.modules.attached import bridge_numbers, meaning
from loe.modules.chances import Odds
from loe.modules.dice import Dice
from loe.modules.inputs import inputs_of, read, split_pairs
from loe.modules.protocol import Resolution
from loe.modules.registry import find_module
from loe.modules.results import Tables
from loe.rules.house import HouseRules


def roll(module: str, pairs: Sequence[str], rules: HouseRules, tables: Tables, dice: Dice) -> Resolution:
    return find_module(module).roll(_terms(module, pairs, rules), dice, tables)


def odds(module: str, pairs: Sequence[str], rules: HouseRules) -> Odds:
    """Every outcome of the module, in its order, even those that cannot happen."""
    system = find_module(module)
    return dict.fromkeys(system.outcomes, Fraction(0)) | system.odds(_terms(module, pairs, rules))


def meanings(module: str, pairs: Sequence[str], rules: HouseRules) -> dict[str, str]:
    """Each outcome in plain words."""
    system = find_module(module)
    usual = {outcome: meaning(module, outcome) for outcome in system.outcomes}
    return {**usual, **system.other_meanings(_terms(module, pairs, rules))}


def _terms(module: str, pairs: Iterable[str], rules: HouseRules) -> Any:
    """A number of the campaign's bridge is the default for an input of the same name."""
    system = find_module(module)
    bridge = bridge_numbers(module, rules)
    shared = {name: getattr(bridge, name) for name in inputs_of(system.terms) if name in inputs_of(system.bridge)}
    terms = read(system.terms, (pair for text in pairs for pair in split_pairs(text)), f"{module} input", shared)
    system.check(terms)
    return terms
