"""Which orders a post's `cancel` line names: by a casting's name, by their sentence, or as the standing orders."""

from collections import defaultdict
from collections.abc import Container, Sequence

from loe.engine.model.holdings import State
from loe.engine.orders.identity import Meaning
from loe.engine.orders.order_list import OrderList
from loe.rules.rows import Row
from loe.rules.text import name_key

_STANDING = ("standing orders", "standing order", "all standing orders", "my standing orders", "all my standing orders")
_WAY_OUT = "give a casting's name, the order as its receipt prints it, or 'standing orders'"


class CancelFinder:
    """Finds the rows that cancels name. Each can be cancelled once, and `taken` has the indexes of those that are."""

    def __init__(self, current: OrderList, rows: Sequence[Row]) -> None:
        self.taken: set[int] = set()
        self._current = current
        self._matcher = current.matcher(current.submission)
        self._meanings = self._matcher.of_all(rows)
        self._by_meaning: dict[Meaning, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for index, (row, meaning) in enumerate(zip(rows, self._meanings, strict=True)):
            self._by_meaning[meaning.in_any_month._replace(spell="")].append(index)
            if name := name_key(row.cells.get("Name", "")) or meaning.spell:
                self._by_name[name].append(index)
        standing = list(self._matcher.repeating(rows, current.power.standing))
        self._by_name |= dict.fromkeys(_STANDING, standing)

    def take(self, what: str, barred: Container[int]) -> list[int]:
        """Cancel every row of that name, or one row of that sentence, and return their indexes."""
        left = [index for index in self._find(what) if index not in self.taken and index not in barred]
        chosen = left if _key(what) in self._by_name else left[:1]
        self.taken.update(chosen)
        return chosen

    def why_not(self, what: str, played: Container[int]) -> str:
        """Say why a cancel found nothing."""
        found = self._find(what)
        if any(index in played for index in found):
            return "that order was played in a settled battle, and stands; ask the moderator to void it"
        if found:
            return "that order is cancelled by an earlier line; remove this one"
        if _key(what) in _STANDING:
            return "there are no standing orders to cancel; remove this line"
        if next(self._current.power.named(what.strip("'\"“”. "), *State), None):
            return "that casting was ordered in an earlier month, and no order for it waits; to be rid of it, dispel it"
        return f"no such order is waiting to be cancelled; {_WAY_OUT}"

    def _find(self, what: str) -> list[int]:
        """A sentence may leave out its Repeat and Month, since a standing order's change as the months go by."""
        if _key(what) in self._by_name:
            return self._by_name[_key(what)]
        said = self._matcher.of(self._current.sentences.read(what))
        alike = self._by_meaning.get(said.in_any_month._replace(spell=""), [])
        same_spell = [index for index in alike if not said.spell or self._meanings[index].spell in ("", said.spell)]
        return sorted(same_spell, key=lambda index: self._meanings[index] != said)


def _key(what: str) -> str:
    return name_key(what).strip("'\". ")
