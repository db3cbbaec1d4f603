"""A power's whole state, and the only way in which its balances move."""

from collections.abc import Iterable, Iterator
from copy import copy
from decimal import Decimal
from functools import cached_property
from typing import Required, TypedDict, TypeVar, Unpack, cast

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.holdings import Build, Casting, CastingIndex, Gain, Mage, Purchase, Resource, State, Unit
from loe.engine.model.records import Entry, EntryKind, Log, Notice, NoticeKind, Overruling, Result, Source, Trace
from loe.rules import limits
from loe.rules.amounts import ZERO, Account, Amounts, Posting, PriceInputs, total
from loe.rules.calendar import year_end
from loe.rules.catalogue import Asset, Benefits, Catalogue
from loe.rules.magic import Skill
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Row
from loe.rules.text import name_key

S = TypeVar("S", bound=Struct)


class _Details(TypedDict, total=False):
    """The fields of an `Entry` that a payment names by keyword."""

    kind: Required[EntryKind]
    working: str
    order: str
    reverses: int
    source: Source
    inputs: PriceInputs


class Change(Struct, frozen=True, omit_defaults=True):
    """One edit to a power's sheets: the `fields` to take from the new records, which are added if they are unknown."""

    text: str
    fields: tuple[str, ...] = ()
    resources: tuple[Resource, ...] = ()
    mages: tuple[Mage, ...] = ()
    units: tuple[Unit, ...] = ()
    magic: Skill = field(default_factory=dict)


class Spell(Struct, frozen=True, omit_defaults=True):
    """A line of the Spellbook, as typed: an order cites its name in place of the magic."""

    name: str
    magic: str
    note: str = ""


class Power(Struct, omit_defaults=True, dict=True):
    """One player's nation, with all that it holds.

    Resources, mages, units and spells are keyed by folded name (`name_key`); castings by number, oldest first.
    Castings change only through `put` and `drop`, which keep `index` true.
    """

    id: int
    name: str
    magic: Skill = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)
    balances: Amounts = field(default_factory=dict)
    allowance: Decimal = ZERO
    mages: dict[str, Mage] = field(default_factory=dict)
    units: dict[str, Unit] = field(default_factory=dict)
    castings: dict[int, Casting] = field(default_factory=dict)
    castings_made: int = 0
    builds: list[Build] = field(default_factory=list)
    assets: tuple[Asset, ...] = ()
    purchases: list[Purchase] = field(default_factory=list)
    gains: list[Gain] = field(default_factory=list)
    spellbook: dict[str, Spell] = field(default_factory=dict)
    claims: tuple[dict[str, str], ...] = ()
    """The rows of the player's Claims sheet, kept only to be handed back."""
    standing: list[Row] = field(default_factory=list)
    """Held and repeating orders: the next order form, and what runs if the player sends nothing."""
    deferred: list[Row] = field(default_factory=list)
    proposals: list[Change] = field(default_factory=list)
    """Orders and edits that the moderator carried over from an earlier month."""
    confirmed: int = 0
    """The latest year for which somebody has confirmed the income figures."""
    former_names: list[str] = field(default_factory=list)
    voided: list[str] = field(default_factory=list)
    overruled: dict[int, Overruling] = field(default_factory=dict)
    """By casting number, the latest."""
    awaited: dict[str, Result] = field(default_factory=dict)
    """Voided gifts and trades, by id, each with the batches that have not come back yet."""
    dismissed: list[str] = field(default_factory=list)
    """The folded names of recruits whose orders were voided, which no later recruit is given."""
    unasked: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The gifts of batches that came since it last sent orders: by order, the months whose upkeep is put off."""
    retired: bool = False
    mapping: dict[str, str] = field(default_factory=dict)
    """From its own names for columns and sheets to loe's, or to nothing for one that is ignored."""
    told_unread: tuple[str, ...] = ()
    """What it has been warned is not read, so that no warning is given twice."""
    log: Log = field(default_factory=Log)
    unposted: list[Entry] = field(default_factory=list)
    """Entries that the ledger has not taken yet."""

    def copy(self) -> "Power":
        """An independent copy. It is cheap, since all that the containers hold is immutable."""
        twin = copy_containers(self)
        twin.log = copy_containers(self.log)
        return twin

    @cached_property
    def index(self) -> CastingIndex:
        """Its castings by name and by batch."""
        return CastingIndex(self.castings.values())

    @cached_property
    def trace(self) -> Trace:
        """What planning has noted for previews. It is never stored, and a copy starts with an empty one."""
        return Trace()

    @cached_property
    def _circles(self) -> dict[str, list[str]]:
        circles: dict[str, list[str]] = {}
        for key, mage in self.mages.items():
            if mage.circle:
                circles.setdefault(name_key(mage.circle), []).append(key)
        return circles

    @property
    def skill(self) -> Skill:
        """The levels on the Power sheet; failing that, the best of its living mages'."""
        return self.magic or self._best_magic

    @cached_property
    def _best_magic(self) -> Skill:
        best: Skill = {}
        for mage in self.mages.values():
            for category, level in mage.magic.items() if mage.status != "dead" else ():
                best[category] = max(level, best.get(category, level))
        return best

    @property
    def allowance_left(self) -> Decimal:
        """What remains of this month's PP for artificing."""
        return max(ZERO, self.allowance - self.log.allowance_used)

    @property
    def whereabouts(self) -> set[str]:
        """The folded names of the places where it has a mage, a batch, summoned beings or a unit's home."""
        places = {mage.place for mage in self.mages.values()}
        places |= {casting.place for casting in self.castings.values() if casting.is_being}
        for unit in self.units.values():
            places |= {unit.place, *(batch.place for batch in unit.batches.values())}
        return set(map(name_key, places))

    def next_opening(self, open_turn: int) -> int:
        """The month of its next opening: the open one, unless a settled battle has opened that already."""
        return open_turn + 1 if self.log.opened else open_turn

    def benefits(self, catalogue: Catalogue) -> Benefits:
        """The effects of its assets. They are gathered again only when those or the catalogue have changed."""
        assets, source, benefits = self.__dict__.get("_benefits", (None, None, None))
        if assets is not self.assets or source is not catalogue:
            benefits = Benefits(self.assets, catalogue)
            self.__dict__["_benefits"] = (self.assets, catalogue, benefits)
        return cast(Benefits, benefits)

    def balance(self, resource: str) -> Decimal:
        """How much it holds of a resource, spelled as on its budget."""
        return self.balances.get(resource, ZERO)

    def is_charged_in(self, resource: str) -> bool:
        """Whether its units' upkeep or Draft is taken in that resource: only if its own budget has a row for it."""
        row = self.resources.get(name_key(resource))
        return row is not None and not row.came_as_gift

    def expiring(self, turn: int) -> list[str]:
        """The names of its resources that expire at that month's closing."""
        periods = ("month", "year") if turn == year_end(turn) else ("month",)
        return [resource.name for resource in self.resources.values() if resource.expires in periods]

    def members(self, name: str) -> list[Mage]:
        """The mage of that name, or everyone in the circle of that name."""
        key = name_key(name)
        return [self.mages[key]] if key in self.mages else [self.mages[each] for each in self._circles.get(key, ())]

    def mage_names(self) -> list[str]:
        """Everything that an order may put in its Mage column."""
        return self._mage_names.copy()

    def has_proposed(self, name: str) -> bool:
        """Whether an edit that waits for the moderator has a mage, a circle or a unit of that name."""
        mages = [name for change in self.proposals for mage in change.mages for name in (mage.name, mage.circle)]
        units = [unit.name for change in self.proposals for unit in change.units]
        return name_key(name) in map(name_key, (*mages, *units))

    @cached_property
    def _mage_names(self) -> list[str]:
        free = [mage for mage in self.mages.values() if mage.status == "active"]
        return list(dict.fromkeys(name for mage in free for name in (mage.circle, mage.name) if name))

    def named(self, name: str, *states: State) -> Iterator[Casting]:
        """Its castings of that name, in the order of the given states and then oldest first."""
        numbers = self.index.numbers
        return (self.castings[number] for state in states for number in numbers.get((name_key(name), state), ()))

    def count(self, name: str, *states: State) -> int:
        """How many castings of that name it has in those states."""
        return sum(len(self.index.numbers.get((name_key(name), state), ())) for state in states)

    def next_casting(self) -> int:
        """Gives out the next casting number."""
        self.castings_made += 1
        return self.castings_made

    def put(self, thing: Resource | Mage | Unit | Casting) -> None:
        """Adds something to the power, or replaces the one with its name or number."""
        match thing:
            case Casting():
                if old := self.castings.get(thing.number):
                    self.index.remove(old)
                self.index.add(thing)
                self.castings[thing.number] = thing
            case Mage():
                was = self.mages.get(name_key(thing.name))
                if not was or (was.circle, was.status, was.magic) != (thing.circle, thing.status, thing.magic):
                    self._forget_mages()
                self.mages[name_key(thing.name)] = thing
            case Unit():
                highest = max(self.units.get(name_key(thing.name), thing).highest_number, thing.last_number)
                last_number = highest if highest > max(thing.batches, default=0) else 0
                self.units[name_key(thing.name)] = replace(thing, last_number=last_number)
            case Resource():
                self.resources[name_key(thing.name)] = thing
                self.balances.setdefault(thing.name, ZERO)

    def _forget_mages(self) -> None:
        for cached in ("_circles", "_best_magic", "_mage_names"):
            self.__dict__.pop(cached, None)

    def drop_mage(self, mage: Mage) -> None:
        """Removes a mage altogether."""
        del self.mages[name_key(mage.name)]
        self.dismissed.append(name_key(mage.name))
        self._forget_mages()

    def drop(self, number: int) -> None:
        """Removes that casting, if it exists."""
        if casting := self.castings.get(number):
            self.index.remove(casting)
            del self.castings[number]

    def sort_castings(self) -> None:
        """Puts the castings in order of number again, after an old one has been put back."""
        self.castings = dict(sorted(self.castings.items()))

    def tell(self, text: str, code: str = "", *, kind: NoticeKind = NoticeKind.GENERAL, subject: str = "") -> None:
        """Adds a notice to this month's report. With a code it is a warning."""
        self.log.notices.append(Notice(text, code, kind, subject))

    def pay(self, turn: int, charges: Iterable[Posting], memo: str, cause: str, **details: Unpack[_Details]) -> None:
        """Moves each charge from the power's holdings to its account, in one balanced entry."""
        if not (paid := [charge for charge in charges if charge.amount]):
            return
        held = []
        for resource, amount in total([(charge.resource, charge.amount) for charge in paid]).items():
            left = self.balance(resource) - amount
            if abs(left) > limits.AMOUNT:
                message = f"{self.name}'s {resource} would pass the limit of {limits.AMOUNT:,}; lower its figures"
                raise Refused(Problem("over-limit", message))
            self.balances[resource] = left
            held.append(Posting(Account.HOLDINGS, resource, -amount))
        self.unposted.append(Entry(self.id, turn, memo, (*held, *paid), cause, **details))

    def receive(
        self, turn: int, account: Account, amounts: Amounts, memo: str, cause: str, **details: Unpack[_Details]
    ) -> None:
        """Moves the amounts from an account to the power's holdings. A resource with no row on the budget gets one."""
        is_gift = details["kind"] is EntryKind.DELIVERY
        is_own = details["kind"] in (EntryKind.INCOME, EntryKind.UPKEEP)
        for name, amount in amounts.items():
            if not (row := self.resources.get(name_key(name))):
                self.put(Resource(name, came_as_gift=is_gift))
            elif row.came_as_gift and is_own and amount:
                self.put(replace(row, came_as_gift=False))
        charges = [Posting(account, self.resources[name_key(name)].name, -amount) for name, amount in amounts.items()]
        self.pay(turn, charges, memo, cause, **details)


def copy_containers(struct: S) -> S:
    """Copies a struct and each list and dictionary that it holds directly."""
    values = {name: getattr(struct, name) for name in struct.__struct_fields__}
    return replace(struct, **{name: copy(value) for name, value in values.items() if isinstance(value, dict | list)})
