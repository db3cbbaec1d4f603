"""Which of the month's earlier orders a post's `cancel` line takes back."""

from collections import defaultdict
from functools import cached_property

from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission, Worded
from loe.engine.orders.identity import Meaning, OrderMatcher
from loe.engine.orders.sentences import SentenceReader
from loe.rules.problems import Unreadable
from loe.rules.rows import Row
from loe.rules.text import name_key

_STANDING = ("standing orders", "standing order", "all standing orders", "my standing orders", "all my standing orders")
_WAY_OUT = "give a casting's name, the order as its receipt prints it, or 'standing orders'"


class Canceller:
    """Each order can be cancelled once, and not after a settled battle has played it."""

    def __init__(self, power: Power, situation: Situation, earlier: Submission, sentences: SentenceReader) -> None:
        self._power = power
        self._meaning = OrderMatcher(power, situation)
        self._earlier = earlier
        self._sentences = sentences
        self._cancelled: set[int] = set()

    def cancel(self, what: str) -> tuple[str, ...]:
        """The wordings of the orders that it takes back. Unreadable if there are none."""
        name = name_key(what).strip("'\". ")
        by_name = self._by_name.get(name)
        found = by_name if by_name is not None else self._said_by(what)
        left = [index for index in found if index not in self._cancelled and index not in self._played]
        if not left:
            raise Unreadable(self._why_not(what, found))
        chosen = left if by_name else left[:1]
        self._cancelled.update(chosen)
        return tuple(self._orders[index].wording for index in chosen)

    def _said_by(self, sentence: str) -> list[int]:
        """Its Repeat and Month may be left out, since a standing order's change as the months go by."""
        said = self._meaning.of(self._sentences.read(sentence))
        alike = self._by_meaning.get(said.in_any_month._replace(spell=""), [])
        same_spell = [index for index in alike if not said.spell or self._meanings[index].spell in ("", said.spell)]
        return sorted(same_spell, key=lambda index: self._meanings[index] != said)

    def _why_not(self, what: str, found: list[int]) -> str:
        if any(index in self._played for index in found):
            return "that order was played in a settled battle, and stands; ask the moderator to void it"
        if found:
            return "that order is cancelled by an earlier line; remove this one"
        if name_key(what).strip(". ") in _STANDING:
            return "there are no standing orders to cancel; remove this line"
        if next(self._power.named(what.strip("'\"“”. "), *State), None):
            return "that casting was ordered in an earlier month, and no order for it waits; to be rid of it, dispel it"
        return f"no such order is waiting to be cancelled; {_WAY_OUT}"

    @cached_property
    def _orders(self) -> list[Worded]:
        return self._earlier.worded(self._power)

    @cached_property
    def _rows(self) -> list[Row]:
        return [order.row for order in self._orders]

    @cached_property
    def _meanings(self) -> list[Meaning]:
        return self._meaning.of_all(self._rows)

    @cached_property
    def _played(self) -> set[int]:
        return set(self._meaning.repeating(self._rows, [result.row for result in self._power.log.results]))

    @cached_property
    def _by_meaning(self) -> dict[Meaning, list[int]]:
        found = defaultdict(list)
        for index, meaning in enumerate(self._meanings):
            found[meaning.in_any_month._replace(spell="")].append(index)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        """By the name of the casting; and the standing orders, also where a workbook has sent them back."""
        found = defaultdict(list)
        for index, order in enumerate(self._orders):
            if name := name_key(order.row.cells.get("Name", "")) or self._meanings[index].spell:
                found[name].append(index)
        standing = list(self._meaning.repeating(self._rows, self._power.standing))
        return found | dict.fromkeys(_STANDING, standing)
