"""Emoji decorate a post, and say nothing."""

import re
import unicodedata

_EMOJI_NAME = re.compile(r"(?<!\w):[a-z_]{2,32}:")


def without_symbols(text: str) -> str:
    if not text.isascii():
        text = "".join(c for c in text if unicodedata.category(c) != "So" and c != "\ufe0f")
    return " ".join(_EMOJI_NAME.sub(" ", text).split())
