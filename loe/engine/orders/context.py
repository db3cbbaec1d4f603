"""One order while it is being carried out: what it says, whose it is, and what has come of it so far."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.model.holdings import Batch, Casting
from loe.engine.model.power import Power
from loe.engine.model.questions import Question
from loe.engine.model.records import March, Result, Status, order_id
from loe.engine.model.situation import Situation
from loe.engine.model.tally import Tally
from loe.engine.orders.order import COLUMNS, Order
from loe.rules.assets import Asset, Benefits
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem
from loe.rules.quote import Quote
from loe.rules.rows import Row
from loe.rules.text import name_key


class Halt(Exception):
    """The order goes no further: it is refused, or waits for the moderator."""


class OrderContext:
    """One order while it is carried out. Its `key` is a digest of what it says and how many like it came before."""

    def __init__(self, power: Power, situation: Situation, row: Row, order: Order, key: str, summary: str) -> None:
        self.power = power
        self.situation = situation
        self.turn = situation.turn
        self.rules = situation.rules
        self.row = row
        self.order = order
        self.key = key
        self.id = order_id(power.id, situation.turn, key)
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
        self.batches_taken = Fraction(0)
        """How many of the unit's batches it ended."""
        self.took_batches: dict[int, Batch] = {}
        self.march: March | None = None
        self.relied_on: set[str] = set()
        self.stands = False
        """Whether it goes on to the next order form without a Repeat."""

    @property
    def place(self) -> str:
        """The order's Place or, with none, that of the battle which it is for."""
        return self.order.place or self.situation.place_of_phase(self.order.phase)

    @property
    def benefits(self) -> Benefits:
        """What the power's assets do for it."""
        return self.power.benefits(self.situation.catalogue)

    def rely_on(self, assets: Iterable[Asset]) -> None:
        """Record that the order used those assets, so that a void of their purchase lists it."""
        self.relied_on.update(asset.origin for asset in assets if asset.origin)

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

    def dice_label(self, casting: Casting) -> str:
        """Return the text that the casting's dice derive from: the order's mechanical cells and a count."""
        cells = replace(self.order, magic=casting.magic, aoe=casting.aoe).cells()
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
