"""One order while it is carried out: what it names, its faults, its questions for the moderator, and its price.

A handler looks things up and notes every fault, calls `accept`, and only then changes the power. That is why a refused
order changes nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import combinations
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.model.batches import parse_batches
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import NONE, ONE, Batch, Casting, Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, March, Result, Status, Tally, order_id
from loe.engine.model.situation import Answer, Question, Situation
from loe.engine.orders.order import COLUMNS, Order
from loe.rules import limits
from loe.rules.amounts import Account, Amounts, Posting, Quote, show_amounts, total
from loe.rules.calendar import show_turn
from loe.rules.catalogue import Asset, Benefits, Priced
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import name_key, unknown

FREE = Quote()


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

    def accept(self, quote: Quote = FREE, *, envoy: str = "", makes: Unit | None = None) -> None:
        """Pay the price; or halt, with nothing changed, if there is a fault, a question or too little to pay with.

        `envoy` is the mage whom a ruling of "mage lost" would mean. `makes` is the design that is built or summoned.
        """
        if makes and makes.is_foreign:
            self.ask("design", f"the design of {makes.name} is another power's, and has never been made by this one")
        self.check(quote.problems)
        self._apply_waivers()
        for resource, price in quote.cost.items():
            if (lacking := price - self.power.balance(resource)) > 0:
                self.cannot_afford(resource, need=f"it costs {show_amounts({resource: price})}")
                self.power.trace.shortfalls.setdefault(self.id, {})[resource] = lacking
        if self.problems:
            self.questions = [
                question
                for question in self.questions
                if question.topic == "refusal" or question.answer is Answer.PRICE
            ]
            raise Halt
        self._hear_rulings(quote, envoy)

        self.status = Status.DONE
        self.paid = quote
        pay = partial(self.power.pay, self.turn, memo=self.summary, cause=self.cause, order=self.id)
        pay(quote.charges, kind=EntryKind.PAYMENT, working="; ".join(quote.working), inputs=quote.inputs)
        if makes and makes.is_foreign:
            self.power.put(replace(makes, is_foreign=False))

    def ask(self, topic: str, facts: str) -> Question:
        """Put a question to the moderator, which holds the order up unless it is refused anyway.

        Whatever rests on the player's word alone comes here. An order asks once on each topic.
        """
        question = self._question(topic, facts)
        if all(asked.topic != topic for asked in self.questions):
            self.questions.append(question)
        return question

    def cannot_afford(
        self, resource: str, *, need: str, way_out: str = "spend less above it, or order it later"
    ) -> None:
        """Note that the power has too little of the resource, with its balance and a way out."""
        held = self.power.balance(resource)
        arrears = " (in arrears)" if held < 0 else ""
        message = f"{need} and the balance at this row is {format_number(held)}{arrears}; {way_out}"
        self.fault("cannot-afford", message, "Amount" if self.order.amount else "Action")

    def check_room_for_castings(self, count: int) -> None:
        """Stop the order if that many more castings would pass the limit."""
        power = self.power
        if max(len(power.castings), len(power.log.releases)) + count > limits.CASTINGS:
            message = f"a power holds, or releases in a month, at most {limits.CASTINGS:,} castings; order fewer"
            self.stop("over-limit", message, "Quantity")

    def own_price(self, quote: Quote, kind: Priced) -> Quote:
        """Return the rules' price with the power's cost factors applied."""
        if not (factors := self.benefits.factors_on(kind)) or not quote.cost:
            return quote
        self.rely_on(asset for _, asset in factors)
        return self.benefits.with_factors(quote, kind)

    def stated_price(self, account: Account, amounts: Amounts, *, working: str = "") -> Quote:
        """Return a quote for a price that somebody typed, or stop the order if the budget has no row for a resource."""
        rows = self.power.resources
        for name in amounts:
            if name_key(name) not in rows:
                self.stop("unreadable", unknown("resource", name, (row.name for row in rows.values())), "Amount")
        cost = total((rows[name_key(name)].name, amount) for name, amount in amounts.items())
        charges = tuple(Posting(account, name, amount) for name, amount in cost.items())
        return Quote(charges, working=(f"{working}: {show_amounts(amounts)}",) if working else ())

    def ruled_price(self, quote: Quote, account: Account) -> Quote:
        """Return the moderator's price for the whole row if she has set one, and else the quote."""
        for question in self.questions:
            if question.ruling and question.answer is Answer.PRICE:
                ruled = self.stated_price(account, question.ruling.price, working="priced by the moderator")
                return replace(ruled, problems=quote.problems)
        return quote

    def _question(self, topic: str, facts: str, codes: Sequence[str] = ()) -> Question:
        key = fingerprint(self.power.id, self.key, topic)
        facts = f"{self.summary}: {facts}"
        return self.situation.question(fingerprint(key, codes) if codes else key, topic, self.power.name, facts)

    def _apply_waivers(self) -> None:
        """Lift the faults that the moderator has waived, and offer her the rest. A lack of funds is never waived."""
        faults = [problem for problem in self.problems if problem.code != "cannot-afford"]
        codes = sorted({fault.code for fault in faults})

        def refusal_for(some: Sequence[str]) -> Question:
            return self._question("refusal", "; ".join(fault.message for fault in faults if fault.code in some), some)

        waived: set[str] = set()
        for size in range(len(codes), 0, -1) if self.situation.rulings else ():
            for some in combinations(codes, size):
                refusal = refusal_for(some)
                if refusal.ruling and refusal.answer is Answer.WAIVE and not waived.issuperset(some):
                    waived.update(some)
                    self.questions.append(refusal)
                    causes = "; ".join(fault.cause for fault in faults if fault.code in some)
                    self.warn("waived", f"the moderator waived this refusal ({refusal.ruling.reason}): {causes}")

        self.problems = [problem for problem in self.problems if problem.code not in waived]
        if left := [code for code in codes if code not in waived]:
            refusal = refusal_for(left)
            self.questions.append(refusal)
            if refusal.ruling and refusal.answer is Answer.DENY:
                self.warn("not-waived", f"the moderator let the refusal stand ({refusal.ruling.reason})")

    def _hear_rulings(self, quote: Quote, envoy: str) -> None:
        """Halt the order unless each of its questions has been answered in its favour."""
        asked = [question for question in self.questions if question.topic != "refusal"]
        answered = [(question.topic, question.ruling) for question in asked if question.ruling and question.answer]
        for topic, ruling in answered:
            if ruling.answer in (Answer.DENY, Answer.MAGE_LOST):
                lost = f", and {envoy} was lost" if ruling.answer is Answer.MAGE_LOST else ""
                self.stop("denied", f"the moderator ruled against the {topic}{lost}: {ruling.reason}")
        waits = [f"Waits, unpaid, for the moderator's ruling on the {each.topic}." for each in asked if each.is_open]
        waits += [
            f"Carried to next month, unpaid. ({each.reason})" for _, each in answered if each.answer is Answer.DEFER
        ]
        if waits:
            self.status = Status.RULING
            self.outcome = f"{waits[0]} If approved it costs {show_amounts(quote.cost)}." if quote.cost else waits[0]
            raise Halt
        for topic, ruling in answered:
            self.outcome += f"The moderator allowed the {topic} ({ruling.reason}). "
