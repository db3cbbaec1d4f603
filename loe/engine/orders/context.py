"""One order while it is being carried out: what it says, whose it is, what it names, and what has come of it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from loe.engine.model.batches import parse_batches
from loe.engine.model.holdings import NONE, ONE, Batch, Casting, Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import March, Result, Status, Tally, order_id
from loe.engine.model.situation import Question, Situation
from loe.engine.orders.order import COLUMNS, Order
from loe.rules.calendar import show_turn
from loe.rules.catalogue import Asset, Benefits
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Quote
from loe.rules.rows import Row
from loe.rules.text import name_key, unknown


class Halt(Exception):
    """The order goes no further: it is refused, or waits for the moderator."""


class OrderContext:
    """One order while it is carried out. Its `key` is a digest of what it says and how many like it came before.

    Each lookup of what it names stops the order, with a way out, if there is no such thing.
    """

    def __init__(self, power: Power, situation: Situation, row: Row, order: Order, key: str, summary: str) -> None:
        self.power = power
        self.situation = situation
        self.turn = situation.turn
        self.rules = situation.rules
        self.row = row
        self.order = order
        self.key = key
        self.cause = f"{show_turn(situation.turn)}, {row.citation}"
        self.summary = summary

        self.status = Status.REFUSED
        self.tally: Tally | None = None
        self.outcome = ""
        self.paid = Quote()
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = list(row.warnings)
        self.questions: list[Question] = []
        self.took: list[Casting] = []
        """The castings that it used or changed, as they were before."""
        self.batches_taken = NONE
        """How many of the unit's batches it ended."""
        self.took_batches: dict[int, Batch] = {}
        self.march: March | None = None
        self.relied_on: set[str] = set()
        self.stands = False
        """Whether it goes on to the next order form without a Repeat."""

    @property
    def id(self) -> str:
        """The order's id, which names its power and its month."""
        return order_id(self.power.id, self.turn, self.key)

    @property
    def place(self) -> str:
        """The order's Place or, with none, that of the battle which it is for."""
        return self.order.place or self.situation.place_of_phase(self.order.phase)

    @property
    def benefits(self) -> Benefits:
        """What the power's assets do for it."""
        return self.power.benefits(self.situation.catalogue)

    def rely_on(self, things: Iterable[Asset | Batch]) -> None:
        """Record that the order used those things, so that a void of the order that brought them lists it."""
        self.relied_on.update(thing.origin for thing in things if thing.origin)

    def fault(self, code: str, message: str, column: str = "") -> None:
        """Note a fault that the moderator could waive. The handler goes on, to find any others."""
        self.problems.append(Problem(code, message, column))

    def check(self, problems: Iterable[Problem]) -> None:
        """Note those faults, each once."""
        self.problems = list(dict.fromkeys((*self.problems, *problems)))

    def stop(self, code: str, message: str, column: str = "") -> NoReturn:
        """Refuse the order for a fault that leaves nothing to carry out, and so cannot be waived."""
        self.fault(code, message, column)
        raise Halt

    def warn(self, code: str, message: str, column: str = "") -> None:
        """Add a warning, unless the order has it already."""
        warning = Problem(code, message, column)
        if warning not in self.warnings:
            self.warnings.append(warning)

    @contextmanager
    def reading(self, column: str, code: str = "unreadable") -> Iterator[None]:
        """Stop the order, with a fault in that column, if the block finds something unreadable."""
        try:
            yield
        except Unreadable as error:
            self.stop(code, str(error), column)

    def mages(self) -> list[Mage]:
        """Return the order's Mage, or the members of its circle who are in service."""
        name = self.order.mage
        if not (members := self.power.members(name)):
            self._stop_for_unknown("mage", name, self.power.mage_names())
        if not (serving := [mage for mage in members if mage.status == "active"]):
            self.stop("mage-unavailable", f"{name} is {members[0].status}; choose another mage", "Mage")
        if self.power.gains:
            names = {mage.name for mage in serving}
            self.relied_on.update(gain.origin for gain in self.power.gains if gain.mage in names)
        return serving

    def unit(self, name: str = "") -> Unit:
        """Return the order's Unit or, with none, the unit of that name."""
        name = self.order.unit or name
        if name_key(name) not in self.power.units:
            self._stop_for_unknown("unit", name, (unit.name for unit in self.power.units.values()))
        return self.power.units[name_key(name)]

    def _stop_for_unknown(self, what: str, name: str, known: Iterable[str]) -> NoReturn:
        proposed = f"{name} is only proposed so far; this row runs if the moderator approves it"
        message = proposed if self.power.has_proposed(name) else unknown(what, name, known)
        self.stop(f"unknown-{what}", message, what.title())

    def other_power(self) -> int:
        """Return the id of the power in the order's Target."""
        target = self.order.target
        found = self.situation.power_id(target)
        if found == self.power.id:
            self.stop("not-applicable", f"{target} is your own power; name another", "Target")
        if found is None and name_key(target) in map(name_key, self.situation.retired):
            self.stop("unknown-power", f"{target} has left the game; name a power that is in play", "Target")
        if found is None:
            others = sorted(name for id, name in self.situation.names.items() if id != self.power.id)
            self.stop("unknown-power", unknown("power", target, others), "Target")
        return found

    def count(self, things: str = "castings") -> int:
        """Return the Quantity as a whole number."""
        quantity = self.order.quantity or ONE
        if quantity.denominator != 1:
            self.stop(
                "unreadable", f"{format_number(quantity)} is not a whole number of {things}; type one", "Quantity"
            )
        return int(quantity)

    def named_batches(self) -> list[int]:
        """Return the batch numbers in the order's Target, if it has one."""
        with self.reading("Target"):
            return list(parse_batches(self.order.target)) if self.order.target else []

    def dice_label(self, casting: Casting) -> str:
        """Return the text that the casting's dice derive from: the order's mechanical cells and a count."""
        cells = self.order.cells(magic=casting.magic, aoe=casting.aoe)
        fields = "; ".join(f"{column}={text}" for column, text in cells.items() if COLUMNS[column].mechanical)
        label = f"{show_turn(self.turn)}; {name_key(fields)}"
        copies = self.power.log.copies
        copies[label] = copies.get(label, 0) + 1
        return f"{label}; copy={copies[label]}"

    def result(self, again: dict[str, str]) -> Result:
        """Return what came of the order. A refused one holds nothing up, so its open questions are dropped."""
        refused = self.status is Status.REFUSED
        return Result(
            id=self.id,
            row=self.row,
            action=self.order.action,
            summary=self.summary,
            status=self.status,
            tally=self.tally,
            remarks=self.outcome.strip(),
            cost=self.paid.cost,
            working=self.paid.working,
            inputs=self.paid.inputs,
            problems=tuple(map(self.row.locate, self.problems)),
            warnings=tuple(map(self.row.locate, self.warnings)),
            questions=tuple(question for question in self.questions if not (refused and question.is_open)),
            took=tuple(self.took),
            unit=self.order.unit,
            batches=self.batches_taken,
            took_batches=self.took_batches,
            march=self.march,
            relied_on=tuple(sorted(self.relied_on)),
            again=again,
        )
