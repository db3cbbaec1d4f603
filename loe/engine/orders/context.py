"""One order being carried out.

A handler looks things up and notes every fault, calls `accept`, and only then changes the power. `accept` is the one
gate, so a refused order changes nothing.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Casting, Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.questions import Answer, Question
from loe.engine.model.records import Result, Status
from loe.engine.model.situation import Situation
from loe.engine.orders.order import Order, describe
from loe.rules import limits
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.problems import Problem
from loe.rules.quote import Account, Posting, Quote
from loe.rules.rows import Row
from loe.rules.text import fold, unknown

_NOT_MECHANICAL = ("Name", "Vessel")


class Halt(Exception):
    """The order goes no further: it is refused, or waits for the moderator."""


class OrderContext:
    def __init__(self, power: Power, situation: Situation, row: Row, order: Order, key: str) -> None:
        self.power, self.situation, self.row, self.order, self.key = power, situation, row, order, key
        self.turn, self.rules = situation.turn, situation.rules
        self.id = order_id(power, situation.turn, key)
        self.cause = f"{show_turn(self.turn)}, {row.where}"
        self.summary = describe(row.cells | {"Action": order.action} if order.action else row.cells)
        self.status, self.outcome = Status.REFUSED, ""
        self.paid = Quote()
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = list(row.warnings)
        self.questions: list[Question] = []
        self.took: list[Casting] = []
        self.batches_taken = Fraction(0)
        self.envoy = ""
        """The mage who is lost if the moderator says that a bargain cost her life."""

    # Faults

    def fault(self, code: str, message: str, column: str = "") -> None:
        self.problems.append(Problem(code, message, column))

    def check(self, problems: Iterable[Problem]) -> None:
        self.problems = list(dict.fromkeys((*self.problems, *problems)))

    def stop(self, code: str, message: str, column: str = "") -> NoReturn:
        """A fault that leaves nothing to carry out, and so cannot be waived."""
        self.fault(code, message, column)
        raise Halt

    def warn(self, code: str, message: str, column: str = "") -> None:
        if (warning := Problem(code, message, column)) not in self.warnings:
            self.warnings.append(warning)

    def ask(self, topic: str, facts: str) -> Question:
        """Puts a question to the moderator, which holds the order up unless it is refused anyway."""
        id = fingerprint(self.power.id, self.key, topic)
        self.questions.append(self.situation.question(id, topic, self.power.name, f"{self.summary}: {facts}"))
        return self.questions[-1]

    # What the order names

    def mages(self) -> list[Mage]:
        name = self.order.mage
        if not (members := self.power.members(name)):
            self._stop_if_proposed(name, "unknown-mage", "Mage")
            self.stop("unknown-mage", unknown("mage", name, self.power.mage_names()), "Mage")
        if not (free := [mage for mage in members if mage.status == "active"]):
            self.stop("mage-unavailable", f"{name} is {members[0].status}; choose another mage", "Mage")
        return free

    def unit(self, name: str = "") -> Unit:
        name = name or self.order.unit
        if not (unit := self.power.units.get(fold(name))):
            self._stop_if_proposed(name, "unknown-unit", "Unit")
            self.stop("unknown-unit", unknown("unit", name, (u.name for u in self.power.units.values())), "Unit")
        return unit

    def _stop_if_proposed(self, name: str, code: str, column: str) -> None:
        for change in self.power.proposals:
            circles = (mage.circle for mage in change.mages)
            if fold(name) in map(fold, (*circles, *(m.name for m in change.mages), *(u.name for u in change.units))):
                self.stop(code, f"{name} is only proposed so far; this row runs if the moderator approves it", column)

    def other_power(self) -> int:
        target = self.order.target
        found = self.situation.power_id(target)
        if found == self.power.id:
            self.stop("not-applicable", f"{target} is your own power; name another", "Target")
        if found is None:
            if fold(target) in map(fold, self.situation.retired):
                self.stop("unknown-power", f"{target} has left the game; name a power that is in play", "Target")
            current = {id: name for name, id in reversed(self.situation.powers.items())}
            others = sorted(name for id, name in current.items() if id != self.power.id)
            self.stop("unknown-power", unknown("power", target, others), "Target")
        return found

    def count(self) -> int:
        """The Quantity, as a number of castings."""
        quantity = self.order.quantity or Fraction(1)
        if quantity.denominator != 1:
            self.stop("unreadable", f"{show(quantity)} is not a whole number of castings; type one", "Quantity")
        return int(quantity)

    def amount(self) -> Amounts:
        """The Amount, in the budget's own spelling."""
        return self._spelled(self.order.amount)

    def _spelled(self, amounts: Amounts) -> Amounts:
        resources = self.power.resources
        for name in amounts:
            if fold(name) not in resources:
                self.stop("unreadable", unknown("resource", name, (r.name for r in resources.values())), "Amount")
        spelled: Amounts = {}
        for name, amount in amounts.items():
            proper = resources[fold(name)].name
            spelled[proper] = spelled.get(proper, 0) + amount
        return spelled

    def stated(self, account: Account, amounts: Amounts, working: str = "") -> Quote:
        """A price that somebody typed, which the rules do not work out."""
        charges = tuple(Posting(account, name, amount) for name, amount in self._spelled(amounts).items())
        return Quote(charges, (f"{working}: {show_amounts(amounts)}",) if working else ())

    # The gate

    def accept(self, quote: Quote | None = None) -> None:
        """Pays the price; or halts, with nothing changed, if there is a fault, a question or too little to pay with."""
        quote = quote or Quote()
        self.check(quote.problems)
        self._apply_waiver()
        for resource, price in quote.cost.items():
            if (held := self.power.balance(resource)) < price:
                self.cannot_afford(resource, f"it costs {show_amounts({resource: price})}", show(held))
        if self.problems:
            self.questions = [q for q in self.questions if q.topic == "refusal" or q.answer is Answer.PRICE]
            raise Halt
        self._hear_rulings(quote)
        self.status, self.paid = Status.DONE, quote
        working = "; ".join(quote.working)
        self.power.pay(self.turn, quote.charges, self.summary, self.cause, working=working, order=self.id)

    def cannot_afford(self, resource: str, need: str, held: str) -> None:
        arrears = " (in arrears)" if self.power.balance(resource) < 0 else ""
        message = f"{need} and the balance at this row is {held}{arrears}; spend less above it, or order it later"
        self.fault("cannot-afford", message, "Amount" if self.order.amount else "Action")

    def _apply_waiver(self) -> None:
        if not (waivable := [problem for problem in self.problems if problem.code != "cannot-afford"]):
            return
        refusal = self.ask("refusal", "; ".join(problem.message for problem in waivable))
        if refusal.ruling and refusal.answer is Answer.WAIVE:
            self.problems = [problem for problem in self.problems if problem not in waivable]
            causes = "; ".join(problem.message.partition(";")[0] for problem in waivable)
            self.warn("waived", f"the moderator let it through although {causes} ({refusal.ruling.reason})")

    def _hear_rulings(self, quote: Quote) -> None:
        asked = [question for question in self.questions if question.topic != "refusal"]
        for question in asked:
            if question.ruling and question.answer in (Answer.DENY, Answer.MAGE_LOST):
                lost = f", and {self.envoy} was lost" if question.answer is Answer.MAGE_LOST else ""
                self.stop("denied", f"the moderator ruled against the {question.topic}{lost}: {question.ruling.reason}")
        for question in sorted(asked, key=lambda question: not question.is_open):
            if question.answer in (None, Answer.DEFER):
                self.status = Status.RULING
                self.outcome = f"Waits, unpaid, for the moderator's ruling on the {question.topic}."
                if question.ruling and question.answer:
                    self.outcome = f"Carried to next month, unpaid. ({question.ruling.reason})"
                self.outcome += f" If approved it costs {show_amounts(quote.cost)}." if quote.cost else ""
                raise Halt
        for question in asked:
            if question.ruling:
                self.outcome += f"The moderator allowed the {question.topic} ({question.ruling.reason}). "

    # After the gate

    def dice_label(self, casting: Casting) -> str:
        """The order's mechanical fields, and which of the castings that share them this is."""
        cells = replace(self.order, magic=casting.magic, aoe=casting.aoe).cells()
        fields = "; ".join(f"{column}={text}" for column, text in cells.items() if column not in _NOT_MECHANICAL)
        label, copies = f"{show_turn(self.turn)}; {fold(fields)}", self.power.log.copies
        copies[label] = copies.get(label, 0) + 1
        return f"{label}; copy={copies[label]}"

    def room_for(self, castings: int) -> None:
        if max(len(self.power.castings), len(self.power.log.releases)) + castings > limits.CASTINGS:
            message = f"a power holds, or releases in a month, at most {limits.CASTINGS:,} castings; order fewer"
            self.stop("over-limit", message, "Quantity")

    def room_for_batches(self, unit: Unit, count: Fraction) -> None:
        coming = sum(math.ceil(build.batches) for build in self.power.builds if build.unit == unit.name)
        if len(unit.batches) + coming + count > limits.BATCHES:
            message = f"a unit has at most {limits.BATCHES:,} batches, counting those being built; order fewer"
            self.stop("over-limit", message, "Quantity")

    def result(self, again: dict[str, str]) -> Result:
        """A refused order holds nothing up, so its open questions are dropped."""
        locate = self.row.locate
        return Result(
            self.id,
            self.row,
            self.order.action,
            self.summary,
            self.status,
            self.outcome.strip(),
            self.paid.cost,
            self.paid.working,
            tuple(map(locate, self.problems)),
            tuple(map(locate, self.warnings)),
            tuple(q for q in self.questions if not (q.is_open and self.status is Status.REFUSED)),
            tuple(self.took),
            self.order.unit,
            self.batches_taken,
            again=again,
        )


def order_id(power: Power, turn: int, key: str) -> str:
    return f"{power.id}-{turn}-{key}"
