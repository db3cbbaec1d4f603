"""When two headings, labels or sheet names are the same word."""

import unicodedata
from collections.abc import Collection
from functools import lru_cache

from loe.rules import limits
from loe.rules.text import fold, nearest, tidy

_DECORATION = str.maketrans({"/": "per"} | dict.fromkeys(" _-:*.?()[]`", ""))
_NEAR = 0.75


@lru_cache(maxsize=4096)
def heading_key(text: str) -> str:
    """Letter case, spacing and punctuation make no difference, and `Income/month` is `Income (per month)`."""
    return fold(unicodedata.normalize("NFKC", text)).translate(_DECORATION)


def resembled(text: str, names: Collection[str]) -> str | None:
    """The name that the text misspells, or merely adds a remark to, as `Quantity (batches)` does."""
    if not names or len(text) > limits.NAME_LENGTH:
        return None
    stem = fold(text.partition("(")[0])
    return nearest(stem, names, _NEAR) if stem else None


def misspelt(what: str, text: str, name: str) -> str:
    return f"the {what} '{tidy(text)}' is not read; if you meant {name}, rename it"
