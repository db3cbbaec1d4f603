"""A design's added capabilities, by name."""

import re
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from loe.rules.numbers import parse_non_negative, parse_whole, show
from loe.rules.problems import Unreadable
from loe.rules.text import fold, parse_name

_BETWEEN = re.compile(r"[;,](?!\d)| (?:and |& )?(?=\+ ?\d+ ?x? ?[^\W\d])")
_LEVEL = re.compile(r"[ (]+([TM]L) ?(\d+(?:[.,]\d+)?)\)?$", re.IGNORECASE)
_COUNT_FIRST = re.compile(r"(?:\+ ?(?P<plus>\d+)(?: ?[x×] | |(?=[^\W\d]))|(?P<times>\d+) ?[x×] )(?P<name>.+)")
_COUNT_LAST = re.compile(r"(?P<name>.+) \(?[+x×] ?(?P<times>\d+)\)?")
_NOT_A_NAME = re.compile(r"[-+]?[\d.,/]+(?: .*)?|[\W_]*|yes|no|none|one|two|three|four|five|six|some|several|lots")


class Capability(Struct, frozen=True, omit_defaults=True):
    """`+2 Armour (ML4)` counts as two. Without a `scale` it has no level of its own."""

    name: str
    count: int = 1
    scale: Literal["", "TL", "ML"] = ""
    level: Fraction = Fraction(0)

    def __str__(self) -> str:
        level = f" ({self.scale}{show(self.level)})" if self.scale else ""
        return f"+{self.count} {self.name}{level}"


def parse_capabilities(text: str) -> tuple[Capability, ...]:
    """Reads `+2 Armour (ML4), +1 ink`, `Armour +2` and `ink, regrowth`."""
    return tuple(_capability(part.strip()) for part in _BETWEEN.split(text) if part.strip())


def show_capabilities(capabilities: tuple[Capability, ...]) -> str:
    return ", ".join(map(str, capabilities))


def _capability(text: str) -> Capability:
    level = _LEVEL.search(text)
    name = text[: level.start()] if level else text
    count = 1
    if counted := _COUNT_FIRST.fullmatch(name) or _COUNT_LAST.fullmatch(name):
        count = parse_whole(counted["times"] or counted["plus"], least=1)
        name = counted["name"]
    elif _NOT_A_NAME.fullmatch(fold(name)):
        raise Unreadable(f"'{text}' is not a capability; type how many there are, or name each, as in +2 Armour")
    if not level:
        return Capability(parse_name(name), count)
    scale: Literal["TL", "ML"] = "TL" if fold(level[1]) == "tl" else "ML"
    return Capability(parse_name(name), count, scale, parse_non_negative(level[2]))
