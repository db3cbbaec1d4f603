"""The records of a month: entries, notices, results, releases and each power's report."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.holdings import NONE, Batch, Casting, Form, Journey, Mage, State, Unit
from loe.engine.model.situation import Question
from loe.modules.dice import Roll
from loe.modules.risk import Risk
from loe.rules.amounts import ZERO, Account, Amounts, Posting, PriceInputs, show_amounts, total
from loe.rules.calendar import show_turn, turn_of
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import join_with_and, name_key


class EntryKind(StrEnum):
    """What a ledger entry is."""

    OPENING = "opening"
    """The balances with which a power joined."""
    INCOME = "income"
    UPKEEP = "upkeep"
    ARRIVAL_UPKEEP = "arrival upkeep"
    """What new batches pay for the rest of their first year, or those just given pay at the closing."""
    PAYMENT = "payment"
    """An order's price, or what it set aside as a gift or an offer."""
    INSTALMENT = "instalment"
    RETURN = "return"
    """A gift or an offer that came back."""
    EXPIRY = "expiry"
    """What was unspent at a closing."""
    DELIVERY = "delivery"
    """A gift or a trade that arrived. That happens after the month's expiry."""
    CORRECTION = "correction"
    """The moderator's adjustment, or what a void charges or expires."""
    REVERSAL = "reversal"
    """Another entry taken back, by a void or an undo."""


class SourceKind(StrEnum):
    """What can yield income or cost upkeep, in the order in which a budget lists them."""

    BUDGET = "Budget sheet"
    ASSET = "asset"
    MAGES = "mages"
    UNIT = "unit"


class Source(Struct, frozen=True, array_like=True):
    """Where some income comes from, or what some upkeep is for. `name` is an asset's or a unit's."""

    kind: SourceKind
    name: str = ""

    @property
    def position(self) -> tuple[int, str]:
        """A key that sorts sources as a budget lists them."""
        return list(SourceKind).index(self.kind), self.name.casefold()

    def label(self, account: str) -> str:
        """Words to follow `Income` or `Upkeep`. They tell an asset from a unit of the same name."""
        is_income = account == Account.INCOME
        return {
            SourceKind.BUDGET: "from the Budget sheet" if is_income else "on the Budget sheet",
            SourceKind.ASSET: f"from {self.name}" if is_income else f"for {self.name}",
            SourceKind.MAGES: "of mages",
            SourceKind.UNIT: f"of {self.name} batches",
        }[self.kind]


class Entry(Struct, frozen=True, omit_defaults=True):
    """One movement in one power's books. Its postings sum to zero for each resource.

    `memo`, `cause` and `working` are for people. Code goes by the other fields.
    """

    power: int
    turn: int
    memo: str
    postings: tuple[Posting, ...]
    cause: str = ""
    """The file, sheet and row of the order, or the moderator's reason."""
    working: str = ""
    order: str = ""
    """The id of the order that it follows from."""
    reverses: int = 0
    """The number of the ledger entry that this one takes back."""
    kind: EntryKind = EntryKind.PAYMENT
    source: Source | None = None
    """Set for income and upkeep."""
    inputs: PriceInputs = PriceInputs()

    @property
    def change(self) -> Amounts:
        """What it does to the power's balances."""
        return total((p.resource, p.amount) for p in self.postings if p.account is Account.HOLDINGS)


class Line(Struct, frozen=True, array_like=True):
    """An entry with its number in the ledger."""

    number: int
    entry: Entry


class Fate(Struct, frozen=True, array_like=True):
    """What has become of one casting. `month` is when it will be ready, or the last in which it is active."""

    stage: Literal["preparing", "stored", "dormant", "released", "active", "lost"]
    month: int = 0

    @classmethod
    def of(cls, casting: Casting) -> "Fate":
        """The casting's fate as its state gives it, whatever a counter or the dice may do."""
        if casting.state is State.PREPARING:
            return cls("preparing", turn_of(casting.ready))
        if casting.state is State.ACTIVE:
            return cls("released") if casting.form is Form.SPELL else cls("active", casting.last_month)
        return cls("stored" if casting.state is State.STORED else "dormant")

    def __str__(self) -> str:
        words = {"preparing": "ready in {}", "active": "active until the end of {}", "lost": "never took effect"}
        return words.get(self.stage, self.stage).format(show_turn(self.month))


class Tally(Struct, frozen=True):
    """How many of some castings have each name and each fate, which a report amends once dice are known."""

    names: dict[str, int]
    fates: tuple[tuple[Fate, int], ...]

    @classmethod
    def of(cls, castings: Sequence[Casting]) -> "Tally":
        """Counts the castings as they stand."""
        return cls(Counter(casting.name for casting in castings), tuple(Counter(map(Fate.of, castings)).items()))

    def losing(self, castings: Iterable[Casting]) -> "Tally":
        """The tally with those of its castings counted as lost, since they were countered or failed."""
        fates = Counter(dict(self.fates))
        lost = Counter(map(Fate.of, castings)) & fates
        return replace(self, fates=tuple((fates - lost + Counter({Fate("lost"): lost.total()})).items()))

    def __str__(self) -> str:
        fates = (f"{count} {fate}" if len(self.fates) > 1 else str(fate) for fate, count in self.fates)
        return f"{counted_names(self.names)}: {join_with_and(fates)}."


def counted_names(counts: Mapping[str, int]) -> str:
    """Lists names with their counts, as in `Hush × 3 and Gate`."""
    return join_with_and(name if count == 1 else f"{name} × {count}" for name, count in counts.items())


MODULE_ADVICE = "module"
"""The code of what a module's result asks of the moderator, which no player is shown."""


class NoticeKind(StrEnum):
    """What a notice is about, as far as a report treats it differently."""

    GENERAL = "general"
    BATTLE = "battle"
    """The battle named in `subject` was declared, changed or withdrawn."""
    PREPARED = "prepared"
    """The castings named in `subject`, ordered in an earlier month, are ready."""
    OFFER = "offer"
    """A check counts the offer of the order in `subject` as returned."""
    TAKEN_BACK = "taken back"
    """An event that the power was told of has been voided."""


class Notice(Struct, frozen=True, omit_defaults=True):
    """A sentence for the player. One with a code is a warning, which the moderator sees too."""

    text: str
    code: str = ""
    kind: NoticeKind = NoticeKind.GENERAL
    subject: str = ""
    tally: Tally | None = None
    """What became of the castings that were prepared."""

    @classmethod
    def prepared(cls, tally: Tally) -> "Notice":
        """The notice that some castings of one name are ready."""
        return cls(f"Preparation finished. {tally}", kind=NoticeKind.PREPARED, subject=min(tally.names), tally=tally)

    @property
    def is_for_player(self) -> bool:
        """Whether the player may see it."""
        return self.code != MODULE_ADVICE


class Status(StrEnum):
    """How an order ended."""

    DONE = "done"
    STARTED = "started"
    REFUSED = "refused"
    RULING = "ruling"
    SCHEDULED = "scheduled"
    VOIDED = "voided"
    """Never stored: a report gives it to an order that has been voided since."""


def order_id(power: int, turn: int, key: str) -> str:
    """An order's id. `key` is a fingerprint of what it says."""
    return f"{power}-{turn}-{key}"


def turn_of_order(id: str) -> int:
    """The turn that an order's id names."""
    return int(id.split("-")[1])


class March(Struct, frozen=True, omit_defaults=True):
    """Whom an order sent to a place, each with the place that they left."""

    to: str | Journey
    batches: dict[int, str] = field(default_factory=dict)
    mages: dict[str, str] = field(default_factory=dict)
    beings: dict[int, str] = field(default_factory=dict)
    """By the summoning's number."""
    slowed: tuple[Casting, ...] = ()
    """The preparations that lost an asset's speed by it, as they were."""

    @property
    def sources(self) -> list[str]:
        """The places that they left."""
        return list(dict.fromkeys((*self.batches.values(), *self.mages.values(), *self.beings.values())))

    def led_to(self, place: str, journey: Journey | None) -> bool:
        """Whether someone at that place, or on that journey, is where this march sent them."""
        if journey:
            return journey == self.to
        return name_key(place) == name_key(self.to.to if isinstance(self.to, Journey) else self.to)


class Result(Struct, frozen=True, omit_defaults=True):
    """What came of one order."""

    id: str
    row: Row
    action: str
    summary: str
    status: Status
    tally: Tally | None = None
    """What became of the castings that it made or used, before any counter or die."""
    remarks: str = ""
    """The rest of its outcome, in words."""
    cost: Amounts = field(default_factory=dict)
    working: tuple[str, ...] = ()
    inputs: PriceInputs = PriceInputs()
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    questions: tuple[Question, ...] = ()
    """For the moderator: what the order waits for, or the refusal that could be waived."""
    took: tuple[Casting, ...] = ()
    """The castings that it used or changed, as they were before."""
    unit: str = ""
    batches: Fraction = NONE
    """How many batches of the unit it took away."""
    partner: str = ""
    """The other power's order, in a trade that was made."""
    again: dict[str, str] = field(default_factory=dict)
    """Its cells on the next order form, if it is held or repeats."""
    returned: bool = False
    """Whether it was a gift or a trade's offer that came back."""
    took_batches: dict[int, Batch] = field(default_factory=dict)
    """By number, the batches or parts of batches that it ended or sent away."""
    march: March | None = None
    relied_on: tuple[str, ...] = ()
    """The orders that brought the assets, batches, training or mages of which it made use."""
    number: int = 0
    """Its number on the month's list. One that the moderator carried over has none."""

    @property
    def label(self) -> str:
        """How a report refers to it: `order 5`, or else by its row."""
        return f"order {self.number}" if self.number else f"row {self.row.number}"

    @property
    def outcome(self) -> str:
        """What came of it, in a sentence or two."""
        return f"{self.tally} {self.remarks}".strip() if self.tally else self.remarks

    @property
    def turn(self) -> int:
        """The turn in which the order was given."""
        return turn_of_order(self.id)

    @property
    def spent(self) -> Amounts:
        """Its cost, unless that came back."""
        return {} if self.returned else self.cost

    @property
    def is_held(self) -> bool:
        """Whether it waits for a later month, and has done nothing in this one."""
        return self.status is Status.SCHEDULED

    @property
    def accepted(self) -> bool:
        """Whether it was paid for and carried out, or begun."""
        return self.status in (Status.DONE, Status.STARTED)

    @property
    def spending(self) -> str:
        """What an order spent, or nothing if it was free."""
        if self.cost and self.returned:
            return f"{show_amounts(self.cost)} set aside and returned"
        return show_amounts(self.spent) if self.spent else ""


class Release(Struct, frozen=True, omit_defaults=True):
    """A casting let loose. Counters, jamming and dice fill in the second half."""

    casting: Casting
    week: int
    major: bool
    phase: str = ""
    order: str = ""
    resolved: bool = False
    verdict: str = ""
    jammed: bool = False
    module: str = ""
    outcome: str = ""
    fails: bool = False
    text: str = ""
    news: str = ""
    rolls: tuple[Roll, ...] = ()
    secret: int = 0
    """Which of the month's secrets its dice came from."""
    odds: dict[str, Fraction] = field(default_factory=dict)
    """In place of dice, in a check or a dry run."""
    unaided: bool = False
    """An activation that names no mage, which leaves the one who laid it free in that phase."""
    odds_are_estimates: bool = False

    @property
    def risk(self) -> Risk:
        """The odds of each outcome, where no dice were rolled."""
        return Risk(self.module, self.odds, is_estimate=self.odds_are_estimates)

    @property
    def spoiled(self) -> bool:
        """Whether it failed or was countered."""
        return self.fails or self.verdict == "countered"

    @property
    def rumour(self) -> str:
        """Its line in the public news, if it makes `news`."""
        where = f" at {self.casting.place}" if self.casting.place else ""
        return f"Word spreads of {self.news}{where}."

    def __str__(self) -> str:
        """What came of it, in a sentence or two."""
        fate = {"countered": "It was countered. It never took effect.", "weakened": "A counter weakened it."}.get(
            self.verdict, ""
        )
        text = self.text
        if text and self.verdict == "countered":
            # Its mage still rolls, and a module knows nothing of counters.
            text = f"Apart from the counter: {text}"
        told = (fate, "Jamming weakened it." if self.jammed else "", text)
        return " ".join(filter(None, told)) or ("It took effect." if self.resolved else "It has yet to be resolved.")


class Overruling(Struct, frozen=True, omit_defaults=True):
    """The outcome that the moderator put in place of a rolled one."""

    outcome: str
    reason: str
    withheld: Casting | None = None
    """The enchantment or summoning that would be in effect, but that this outcome is a failure."""


class Opposition(Struct, frozen=True, omit_defaults=True):
    """Who meets a release for a watch, and with which casting if any."""

    mage: Mage
    effect: Casting | None = None
    distracted: bool = False

    @property
    def fires_once(self) -> bool:
        """Whether the effect is a stored one, which the counter uses up."""
        return self.effect is not None and self.effect.state is State.STORED


class Watch(Struct, frozen=True, omit_defaults=True):
    """A counter order, lying in wait for castings that match all of its phase, place and target."""

    order: str
    mages: tuple[str, ...]
    phase: str = ""
    place: str = ""
    target: int = 0
    means: str = ""
    """The name of the opposed effect; empty for standard countermagic."""
    casting: int = 0
    """The opposed effect's number, unless it is a technology."""
    only: tuple[tuple[int, int], ...] = ()
    """If carried over from last month, the (power, casting) pairs that it still waits to be judged against."""
    deferred: Opposition | None = None
    """If carried over, how it stood in its phase."""


class Parcel(Struct, frozen=True, omit_defaults=True):
    """A gift, or a trade's offer, set aside until the closing."""

    order: str
    to: int
    amounts: Amounts = field(default_factory=dict)
    castings: tuple[Casting, ...] = ()
    unit: Unit | None = None
    enchantments: tuple[Casting, ...] = ()
    """Those on the unit's batches, which come back with them if the trade is not made."""
    wanted: dict[str, Fraction] = field(default_factory=dict)
    """By folded name; empty for a gift."""
    place: str = ""
    """Where the batches are handed over. With none they join the receiver's unit at its home."""


class Log(Struct, omit_defaults=True):
    """One power's month so far."""

    opened: bool = False
    allowance_used: Decimal = ZERO
    notices: list[Notice] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    majors: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By folded phase, the mages who have released a major casting in it."""
    fought: dict[str, str] = field(default_factory=dict)
    """Each mage who has released or watched in a battle, with the latest such phase."""
    risked: dict[str, int] = field(default_factory=dict)
    """How many castings each mage with a module has released."""
    watches: list[Watch] = field(default_factory=list)
    parcels: list[Parcel] = field(default_factory=list)
    copies: dict[str, int] = field(default_factory=dict)
    """How many castings have shared each dice label."""
    decided: list[str] = field(default_factory=list)
    """The proposals that have been answered."""


class Report(Struct, frozen=True, omit_defaults=True):
    """One power's finished month."""

    power: int
    name: str
    turn: int
    balances: Amounts
    notices: tuple[Notice, ...] = ()
    results: tuple[Result, ...] = ()
    releases: tuple[Release, ...] = ()
    secrets: tuple[str, ...] = ()
    """The month's dice secrets, now public: one, and one more for each time that it was undone."""

    @property
    def dice_counts(self) -> dict[str, int]:
        """How many dice were rolled under each label."""
        return {release.casting.label: len(release.rolls) for release in self.releases if release.rolls}

    def for_player(self) -> "Report":
        """The report without what only the moderator is told."""
        return replace(self, notices=tuple(notice for notice in self.notices if notice.is_for_player))


class Trace(Struct):
    """What planning notes in passing, for previews and trials."""

    begun: list[Casting] = field(default_factory=list)
    """The castings that orders began, each with the weeks of its preparation."""
    shortfalls: dict[str, Amounts] = field(default_factory=dict)
    """By the order's id, how much more it would have taken to pay for it."""
