"""Numbered batches, and the enchantments that they carry."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.castings import remove
from loe.engine.model.holdings import ONE, Batch, Casting, Unit
from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.numbers import format_number, parse_positive
from loe.rules.problems import Unreadable
from loe.rules.text import name_key, plural

NUMBERED = re.compile(r"#|\bbatch(?:es)?\b|\bno\.")
_COUNTED = re.compile(r"[\d.,/ -]+batch")
_FINEST = math.lcm(*range(1, limits.BATCH_PARTS + 1), 10**limits.BATCH_PLACES)
_RUN = re.compile(r"(\d{1,6})(?: ?- ?(\d{1,6}))?(?: ?\(([^()]+)\))?(?:[ ,;]|and )*", re.ASCII)


def parse_batches(text: str) -> dict[int, Fraction]:
    """Reads `#1-3, #5 (1/2)` or `batch 2` as a share of each numbered batch."""
    if _COUNTED.match(name_key(text)):
        raise Unreadable(f"'{text}' is a count, where batch numbers belong; give those, as in #1-3, or use a Quantity")
    rest = " ".join(NUMBERED.sub(" ", name_key(text)).split())
    shares: dict[int, Fraction] = {}
    while run := _RUN.match(rest):
        numbers = range(int(run[1]), int(run[2] or run[1]) + 1)
        share = parse_positive(run[3]) if run[3] else ONE
        if not numbers or not numbers[0] or share > 1 or len(shares) + len(numbers) > limits.BATCHES:
            break
        check_fineness(share)
        shares |= dict.fromkeys(numbers, share)
        rest = rest[run.end() :]
    if rest or not shares:
        raise Unreadable(f"'{text}' is not a list of batches; give their numbers, as in #1-3, #5, or #2 (1/2) for half")
    return shares


def check_fineness(count: Fraction) -> None:
    """Refuses a count that is no multiple of the smallest part, so that no sum grows too long to write."""
    if _FINEST % count.denominator:
        raise Unreadable(
            f"{format_number(count)} is too fine a part of a batch; "
            f"use a fraction no finer than 1/{limits.BATCH_PARTS}, "
            f"or a decimal of up to {limits.BATCH_PLACES} places"
        )


def show_batches(shares: Mapping[int, Fraction]) -> str:
    """Writes shares of numbered batches, as in `#1-3, #5 (1/2)`."""
    runs: list[list[int]] = []
    for number in sorted(shares):
        if runs and runs[-1][-1] == number - 1 and shares[number - 1] == shares[number]:
            runs[-1].append(number)
        else:
            runs.append([number])
    phrases = []
    for first, *others in runs:
        numbers = f"#{first}-{others[-1]}" if others else f"#{first}"
        phrases.append(numbers if shares[first] == 1 else f"{numbers} ({format_number(shares[first])})")
    return ", ".join(phrases)


def count_batches(count: Fraction | int, size: int | None = None) -> str:
    """Writes a count of batches, as in `1.5 batches` or `3 batches of 100`."""
    return plural(format_number(count), "batch") + (f" of {size}" if size else "")


def total_share(batches: Iterable[Batch]) -> Fraction:
    """How many batches those come to, counting parts."""
    return sum((batch.share for batch in batches), Fraction(0))


def with_batches(unit: Unit, count: Fraction, origin: str = "", place: str = "") -> Unit:
    """The unit with that many more batches, numbered on from its highest. With no place they are at its home."""
    first = unit.highest_number + 1
    added = {first + n: unit.placed(Batch(min(ONE, count - n), origin), place) for n in range(math.ceil(count))}
    return replace(unit, batches=unit.batches | added)


def loads(power: Power, unit: Unit) -> Mapping[int, int]:
    """The capabilities on each batch, whether active, dormant or still being prepared; 0 for any other number."""
    return power.index.loads[unit.name]


def least_enchanted(power: Power, unit: Unit, *, newest_first: bool = False) -> Iterator[int]:
    """The unit's batches, by how much they carry and then by number. The first few are found without ranking all."""
    load = loads(power, unit)
    enchanted = []
    for number in sorted(unit.batches, reverse=newest_first):
        if load[number]:
            enchanted.append(number)
        else:
            yield number
    yield from sorted(enchanted, key=load.__getitem__)


def best_first(numbers: Iterable[int], drawbacks: Callable[[int], tuple[bool, ...]]) -> Iterator[int]:
    """Yields the numbers with no drawback as they come, then the others. The first drawback listed is the worst."""
    others = []
    for number in numbers:
        if any(drawbacks(number)):
            others.append(number)
        else:
            yield number
    yield from sorted(others, key=drawbacks)


def distance(unit: Unit, number: int, place: str) -> tuple[bool, bool]:
    """Whether the batch is away from the place, if there is one, and whether it is on the road."""
    batch = unit.batches[number]
    return bool(place) and name_key(unit.place_of(batch)) != name_key(place), batch.journey is not None


def spare_batches(power: Power, unit: Unit, count: Fraction, near: str = "") -> dict[int, Fraction]:
    """Picks up to `count` batches to part with: those at `near`, then the least enchanted, the newest first."""
    shares = {}
    in_turn = least_enchanted(power, unit, newest_first=True)
    for number in best_first(in_turn, lambda number: distance(unit, number, near)):
        shares[number] = min(count, unit.batches[number].share)
        if not (count := count - shares[number]):
            break
    return shares


def take_batches(power: Power, turn: int, unit: Unit, shares: Mapping[int, Fraction]) -> list[Casting]:
    """Removes those shares of batches. Ends and returns the enchantments of the batches that are gone."""
    enchantments = shrink(power, unit, shares)
    for casting in reversed(enchantments):
        remove(power, turn, casting)
    return enchantments


def shrink(power: Power, unit: Unit, shares: Mapping[int, Fraction]) -> list[Casting]:
    """Removes those shares of batches. Returns, but does not end, the enchantments of the batches that are gone."""
    left = dict(unit.batches)
    for number, share in shares.items():
        left[number] = replace(left[number], share=left[number].share - share)
        if left[number].share <= 0:
            del left[number]
    power.put(replace(unit, batches=left))
    gone = (power.index.on_batch[unit.name, batch] for batch in shares if batch not in left)
    return [power.castings[number] for number in sorted(itertools.chain(*gone))]


def return_batches(power: Power, away: Unit) -> dict[int, int]:
    """Puts back batches that were set aside. Returns their numbers: new for a part whose batch has moved on."""
    unit = power.units[name_key(away.name)]
    batches = dict(unit.batches)
    numbers = {}
    fresh = itertools.count(max(unit.highest_number, *away.batches) + 1)
    for number, batch in away.batches.items():
        here = batches.get(number)
        if here and replace(here, share=batch.share) == batch and here.share + batch.share <= 1:
            numbers[number] = number
            batches[number] = replace(batch, share=batch.share + here.share)
        else:
            numbers[number] = next(fresh) if here else number
            batches[numbers[number]] = batch
    if list(batches) != sorted(batches):
        batches = dict(sorted(batches.items()))
    power.put(replace(unit, batches=batches))
    return numbers


def has_room(power: Power, casting: Casting) -> bool:
    """Whether the enchantment's batch is still there, and could carry it."""
    unit = power.units[name_key(casting.unit)]
    return casting.batch in unit.batches and loads(power, unit)[casting.batch] + casting.capabilities <= MOST_PER_BATCH
