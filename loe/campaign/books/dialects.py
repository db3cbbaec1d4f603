"""The syntax of Ledger and Beancount journals, and how users' text is made harmless in each."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple, Protocol

from loe.engine.model.records import Line
from loe.rules.numbers import show
from loe.rules.text import tidy

_NOTES = ("cause", "working", "reverses", "undone")
"""The keys that a transaction's notes may have."""


class Leg(NamedTuple):
    """An amount in an account, both named as the journal names them."""

    account: str
    amount: Decimal
    commodity: str


class Dialect(Protocol):
    """Apart from `commodity`, each method yields lines."""

    def commodity(self, resource: str) -> str:
        """A symbol for the resource, to which `-2` can be added."""

    def transaction(self, date: str, line: Line, notes: dict[str, str], legs: Iterable[Leg]) -> Iterator[str]: ...

    def assertions(self, date: str, title: str, balances: Iterable[Leg]) -> Iterator[str]: ...

    def declarations(self, date: str, accounts: dict[str, str], commodities: dict[str, str]) -> Iterator[str]:
        """Each symbol with the name that it stands for."""


def account_part(name: str) -> str:
    """Words joined by hyphens, from a capital or a digit. Beancount insists on it, and Ledger takes it too."""
    kept = (c if c.isalpha() or c.isdecimal() else " " for c in name if not unicodedata.category(c).startswith("M"))
    part = "-".join("".join(kept).split())
    capital = part[:1].upper()
    if len(capital) == 1 and unicodedata.category(capital) in ("Lu", "Nd"):
        return capital + part[1:]
    return f"Power-{part}".rstrip("-")


class Ledger:
    """For both Ledger and hledger. Neither has a way to escape anything, so what they would act on is replaced."""

    _WIDTH = 900
    """Characters. Ledger stops at a line of 4,096 bytes."""
    _HARMLESS = str.maketrans(";[]", ",()")

    def commodity(self, resource: str) -> str:
        """It starts with a capital because Ledger converts between s, m and h."""
        symbol = " ".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in resource[:50]).split())
        return symbol[:1].upper() + symbol[1:] or "Resource"

    def transaction(self, date: str, line: Line, notes: dict[str, str], legs: Iterable[Leg]) -> Iterator[str]:
        memo = self._text(line.entry.memo)
        yield f"{date} * ({line.number}) {memo[: self._WIDTH]}"
        for key, text in ({"continued": memo[self._WIDTH :]} | notes).items():
            note = self._text(text)
            for start in range(0, len(note), self._WIDTH):
                yield f"    ; {key}: {note[start : start + self._WIDTH]}"
        for leg in legs:
            yield f"    {leg.account:<40}  {self._amount(leg.amount, leg.commodity)}"

    def assertions(self, date: str, title: str, balances: Iterable[Leg]) -> Iterator[str]:
        yield f"{date} * {title}"
        for account, amount, commodity in balances:
            yield f"    {account:<40}  {self._amount(Decimal(0), commodity)} = {self._amount(amount, commodity)}"

    def declarations(self, date: str, accounts: dict[str, str], commodities: dict[str, str]) -> Iterator[str]:
        for symbol, name in (*accounts.items(), *commodities.items()):
            if name and name != symbol.rpartition(":")[2]:
                yield f"; {symbol} stands for {tidy(name)}"
        yield from (f"account {account}" for account in sorted(accounts))
        yield from (f"commodity {self._quoted(commodity)}" for commodity in commodities)
        yield from (f"tag {tag}" for tag in ("continued", *_NOTES))

    def _text(self, text: str) -> str:
        return tidy(text).translate(self._HARMLESS)

    def _amount(self, amount: Decimal, commodity: str) -> str:
        return f"{show(amount)} {self._quoted(commodity)}"

    @staticmethod
    def _quoted(commodity: str) -> str:
        return commodity if commodity.isascii() and commodity.isalpha() else f'"{commodity}"'


class Beancount:
    def commodity(self, resource: str) -> str:
        """Only ASCII capitals, digits and hyphens will do, and no word that Beancount reads as a value."""
        letters = unicodedata.normalize("NFKD", resource).encode("ascii", "ignore").decode().upper()
        symbol = "-".join(re.findall("[A-Z0-9]+", letters[:20]))
        fit = len(symbol) > 1 and symbol[0].isalpha() and symbol not in ("TRUE", "FALSE", "NULL")
        return symbol if fit else f"RESOURCE-{symbol}".rstrip("-")

    def transaction(self, date: str, line: Line, notes: dict[str, str], legs: Iterable[Leg]) -> Iterator[str]:
        yield f"{date} * {self._string(line.entry.memo)}"
        yield f"  entry: {line.number}"
        yield from (f"  {key}: {self._string(text)}" for key, text in notes.items() if text)
        yield from (f"  {leg.account:<40}  {show(leg.amount)} {leg.commodity}" for leg in legs)

    def assertions(self, date: str, title: str, balances: Iterable[Leg]) -> Iterator[str]:
        """Without `~ 0`, Beancount would let the last decimal place be wrong."""
        yield f"; {title}"
        yield from (f"{date} balance {leg.account:<32}  {show(leg.amount)} ~ 0 {leg.commodity}" for leg in balances)

    def declarations(self, date: str, accounts: dict[str, str], commodities: dict[str, str]) -> Iterator[str]:
        for directive, symbols in (("open", accounts), ("commodity", commodities)):
            for symbol, name in sorted(symbols.items()):
                yield f"{date} {directive} {symbol}"
                if name:
                    yield f"  name: {self._string(name)}"

    @staticmethod
    def _string(text: str) -> str:
        escaped = re.sub(r'[\\"]', r"\\\g<0>", tidy(text))
        return f'"{escaped}"'
