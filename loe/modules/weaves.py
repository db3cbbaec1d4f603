"""The state of the weave at a place, which decides whether casting there risks an Aethyr surge."""

import re

from loe.modules.inputs import parse_choice
from loe.rules.text import fold

WEAVES = {"stable": 0, "unstable": 0, "node": 1, "storm": 2, "overcharged": 2, "distorted": 2, "rift": 3, "scarcity": 0}
"""Each weave, with the dice that it adds to a surge check."""
TROUBLED = frozenset({"unstable", "storm", "overcharged", "distorted", "rift"})
"""Where ordinary casting calls for a check."""


def parse_weave(text: str) -> str:
    """One weave, or several that overlap, as in `unstable+node`. `Aethyrstorm` and `Aethyr Rift` are read too."""
    words = (re.sub("^aethyr ?| zone$", "", word.strip()) for word in re.split("[+/,]", fold(text)))
    found = {parse_choice("weave", word, WEAVES) for word in words}
    return "+".join(weave for weave in WEAVES if weave in found)
