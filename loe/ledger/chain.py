"""How an entry is hashed. The encoding's number is part of each entry, so no migration ever has to rehash."""

from collections.abc import Sequence
from hashlib import sha256

from msgspec.json import encode

ENCODING = 2
GENESIS = "0" * 64


def entry_hash(previous: str, fields: Sequence[object], postings: Sequence[Sequence[object]], facts: str = "") -> str:
    """SHA-256 of the compact JSON `[previous hash, [the entry's columns], [[account, resource, units], …]]`.

    The entry's `facts` follow its other columns, unless it has none.
    """
    return sha256(encode((previous, (*fields, facts) if facts else fields, postings))).hexdigest()


def digest_of(data: bytes) -> str:
    """The SHA-256 under which a document is kept."""
    return sha256(data).hexdigest()
