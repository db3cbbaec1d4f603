"""An entry as it touches one resource."""

from decimal import Decimal

from msgspec import Struct

from loe.engine.model.power import Power
from loe.engine.model.records import Entry
from loe.rules.amounts import ZERO, resource_name
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.text import choose


class BalanceChange(Struct, frozen=True):
    """What the ledger's entry `number` did to one resource, and the balance after it."""

    number: int
    entry: Entry
    amount: Decimal
    balance: Decimal


def balance_after(moves: list[BalanceChange]) -> Decimal:
    return moves[-1].balance if moves else ZERO


def own_resource(power: Power, text: str) -> str:
    """In the spelling of the power's budget."""
    return choose("resource", resource_name(text), {name: name for name in power.balances})


def cite(move: BalanceChange) -> str:
    """As in `entry 12 (Y1 M2, -3: cast Sunfall)`."""
    signed = f"+{show(move.amount)}" if move.amount > 0 else show(move.amount)
    return f"entry {move.number} ({show_turn(move.entry.turn)}, {signed}: {move.entry.memo})"
