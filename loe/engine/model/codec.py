"""State as JSON and back, exactly."""

from collections.abc import Hashable
from fractions import Fraction
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any, TypeVar, cast

import msgspec

FORMAT = 3
"""The version of the stored types, in the ledger's documents and in a workbook's hidden state alike."""

T = TypeVar("T")

_made_from_text = lru_cache(maxsize=4096)(lambda kind, text: kind(text))
_ENCODER = msgspec.json.Encoder(enc_hook=Fraction.__str__)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, dec_hook=_made_from_text)


def encode(value: object) -> bytes:
    """Writes a value as compact JSON, with fractions and decimals as text."""
    return _ENCODER.encode(value)


def decode(data: bytes | str, kind: type[T]) -> T:
    """Reads JSON as a value of that type, which it checks."""
    value: T = _decoder(cast(Hashable, kind)).decode(data)
    return value


def fingerprint(*parts: object) -> str:
    """A short, stable identifier that shows nothing of what it was made from."""
    return sha256(encode(parts)).hexdigest()[:10]
