"""Where every geode in the game came from and went."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from msgspec import Struct, field

from loe.campaign.books.statements import named_lines
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import SourceKind
from loe.reports.statement import BalanceChange
from loe.rules.amounts import GEODES, ZERO, total
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.quote import Account
from loe.rules.remedies import WayOut

_BETWEEN_POWERS = (Account.GIFTS, Account.TRADES)


class Transfer(Struct, frozen=True):
    """Geodes that passed between powers, by gift or trade. `entries` are the sender's and the receiver's."""

    turn: int
    sender: str
    receiver: str
    amount: Decimal
    account: Account
    entries: tuple[int, int]


class Investment(Struct, frozen=True):
    """Geodes paid for an item of the catalogue. `now` says what has become of it."""

    turn: int
    power: str
    amount: Decimal
    order: str
    entry: int
    now: str


class GeodeHolding(Struct):
    """One power's geodes. `gains` are by account, and negative where it lost them."""

    held: Decimal
    gains: dict[str, Decimal] = field(default_factory=dict)
    moves: list[BalanceChange] = field(default_factory=list)


class GeodeTrail(Struct, frozen=True):
    """Where all geodes came from and went. Sources and sinks come from the entries, holdings from the snapshot."""

    sources: dict[str, Decimal]
    sinks: dict[str, Decimal]
    transfers: list[Transfer]
    powers: dict[str, GeodeHolding]
    in_transit: Decimal
    """Set aside for another power by an order that a settled battle has played, until the month closes."""
    investments: list[Investment] = field(default_factory=list)
    yields: dict[str, Decimal] = field(default_factory=dict)
    """By item of the catalogue, all powers' income from it less their upkeep for it."""

    @property
    def entered(self) -> Decimal:
        """All the geodes that have come into the game."""
        return sum(self.sources.values(), ZERO)

    @property
    def left(self) -> Decimal:
        """All the geodes that have gone out of the game."""
        return sum(self.sinks.values(), ZERO)

    @property
    def held(self) -> Decimal:
        """All the geodes that the powers hold now."""
        return sum((holding.held for holding in self.powers.values()), ZERO)

    @property
    def problems(self) -> list[Problem]:
        """A problem if the entries and the holdings disagree."""
        remaining = self.entered - self.left
        found = self.held + self.in_transit
        message = f"the entries leave {format_number(remaining)} Geodes and the powers have {format_number(found)}"
        return [] if remaining == found else [Problem("balance-differs", message, remedy=WayOut.AUDIT)]


def geode_trail(uow: UnitOfWork) -> GeodeTrail:
    """Follow every geode through the ledger."""
    powers = uow.world.powers.values()
    holdings = {power.name: GeodeHolding(power.balance(GEODES)) for power in powers}
    balances = defaultdict[str, Decimal](Decimal)
    outside: list[tuple[str, Decimal]] = []
    sent: dict[str, tuple[str, int]] = {}
    transfers = []
    investments = []
    yields: list[tuple[str, Decimal]] = []
    whereabouts = _whereabouts(powers)
    for name, line in named_lines(uow, None, undone=False):
        entry = line.entry
        holding = holdings[name]
        gains = [(p.account, -p.amount) for p in entry.postings if p.resource == GEODES]
        for account, gain in gains:
            if account is Account.HOLDINGS:
                balances[name] -= gain
                holding.moves.append(BalanceChange(line.number, entry, -gain, balances[name]))
                continue
            holding.gains[account.value] = holding.gains.get(account, ZERO) + gain
            if account is Account.ASSETS:
                now = "; ".join(whereabouts.get(entry.order, ["nothing is left of it"]))
                investments.append(Investment(entry.turn, name, -gain, entry.memo, line.number, now))
            elif entry.source and entry.source.kind is SourceKind.ASSET:
                yields.append((entry.source.name, gain))
            if account not in _BETWEEN_POWERS:
                outside.append((account.value, gain))
            elif gain < 0:
                sent[entry.order] = name, line.number
            else:
                sender, number = sent.pop(entry.order, (name, 0))
                if sender != name:
                    transfers.append(Transfer(entry.turn, sender, name, gain, account, (number, line.number)))
    return GeodeTrail(
        sources=total((account, gain) for account, gain in outside if gain > 0),
        sinks=total((account, -gain) for account, gain in outside if gain < 0),
        transfers=transfers,
        powers=holdings,
        in_transit=sum((parcel.amounts.get(GEODES, ZERO) for power in powers for parcel in power.log.parcels), ZERO),
        investments=investments,
        yields=total(yields),
    )


def _whereabouts(powers: Iterable[Power]) -> dict[str, list[str]]:
    """By the id of an order, who has what it bought."""
    found = defaultdict[str, list[str]](list)
    for power in powers:
        for asset in power.assets:
            found[asset.origin].append(f"{power.name} holds {asset}")
        for purchase in power.purchases:
            found[purchase.asset.origin].append(f"{power.name} gets {purchase} in {show_turn(purchase.due)}")
        for gain in power.gains:
            found[gain.origin].append(f"{gain.mage} was {'recruited' if gain.recruited else 'trained'}")
        for order in power.voided:
            found[order].append("the order was voided")
    return dict(found)
