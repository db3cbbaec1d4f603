"""Numbered batches, and the enchantments that they carry."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

from loe.rules import limits
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.numbers import parse_positive, show
from loe.rules.problems import Unreadable
from loe.rules.text import fold
from loe.turn.castings import remove_all
from loe.turn.holdings import ONE, Batch, Casting, Form, Unit
from loe.turn.power import Power

NUMBERED = re.compile(r"#|\bbatch(?:es)?\b|\bno\.")
_RUN = re.compile(r"(\d{1,6})(?: ?- ?(\d{1,6}))?(?: ?\(([^()]+)\))?(?:[ ,;]|and )*", re.ASCII)


def parse_batches(text: str) -> dict[int, Fraction]:
    """Reads `#1-3, #5 (1/2)` or `batch 2` as a share of each numbered batch."""
    rest = " ".join(NUMBERED.sub(" ", fold(text)).split())
    shares: dict[int, Fraction] = {}
    while run := _RUN.match(rest):
        numbers = range(int(run[1]), int(run[2] or run[1]) + 1)
        share = parse_positive(run[3]) if run[3] else ONE
        if not numbers or not numbers[0] or share > 1 or len(shares) + len(numbers) > limits.BATCHES:
            break
        shares |= dict.fromkeys(numbers, share)
        rest = rest[run.end() :]
    if rest or not shares:
        raise Unreadable(f"'{text}' is not a list of batches; give their numbers, as in #1-3, #5, or #2 (1/2) for half")
    return shares


def show_batches(shares: Mapping[int, Fraction]) -> str:
    runs: list[list[int]] = []
    for number in sorted(shares):
        if runs and runs[-1][-1] == number - 1 and shares[number - 1] == shares[number]:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(
        f"#{run[0]}{f'-{run[-1]}' if run[1:] else ''}{f' ({show(shares[run[0]])})' if shares[run[0]] != 1 else ''}"
        for run in runs
    )


def with_batches(unit: Unit, count: Fraction, origin: str = "") -> Unit:
    """The unit with that many more, numbered on from its highest."""
    first = max(unit.batches, default=0) + 1
    added = {first + n: Batch(min(ONE, count - n), origin) for n in range(math.ceil(count))}
    return replace(unit, batches=unit.batches | added)


def is_on(casting: Casting, unit: Unit) -> bool:
    return casting.form is Form.ENCHANTMENT and casting.batch > 0 and casting.unit == unit.name


def loads(power: Power, unit: Unit) -> Counter[int]:
    """The capabilities on each batch, whether active, dormant or still being prepared."""
    carried: Counter[int] = Counter()
    for casting in power.castings.values():
        if is_on(casting, unit):
            carried[casting.batch] += casting.capabilities
    return carried


def spare_batches(power: Power, unit: Unit, count: Fraction) -> dict[int, Fraction]:
    """Up to that many batches to part with: the least enchanted, the newest first."""
    carried, shares = loads(power, unit), {}
    for number in sorted(unit.batches, key=lambda number: (carried[number], -number)):
        if count > 0:
            shares[number] = min(count, unit.batches[number].share)
            count -= shares[number]
    return shares


def take_batches(power: Power, turn: int, unit: Unit, shares: Mapping[int, Fraction]) -> list[Casting]:
    """Removes those shares, and returns the enchantments that went with the batches of which nothing is left."""
    left = {n: replace(batch, share=batch.share - shares.get(n, 0)) for n, batch in unit.batches.items()}
    left = {number: batch for number, batch in left.items() if batch.share > 0}
    power.put(replace(unit, batches=left))
    return remove_all(power, turn, lambda casting: is_on(casting, unit) and casting.batch not in left)


def has_room(power: Power, casting: Casting) -> bool:
    """Whether the enchantment's batch is still there, and could carry it."""
    unit = power.units[fold(casting.unit)]
    return casting.batch in unit.batches and loads(power, unit)[casting.batch] + casting.capabilities <= MOST_PER_BATCH
