"""Unit designs and their upkeep."""

import re
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from loe.rules.amounts import ETHER, INDUSTRY, WEALTH
from loe.rules.capabilities import Capability
from loe.rules.numbers import Mark, parse_non_negative


class Kind(StrEnum):
    TECHNOLOGICAL = "technological"
    TECHNOMAGICAL = "technomagical"
    ARTIFICED = "artificed"
    SUMMONED = "summoned"


class Design(Struct, frozen=True, omit_defaults=True):
    """What one batch of a unit is. A school that is not a magical category is technological."""

    kind: Kind
    base_cost: Fraction
    advancement: Fraction
    capabilities: int = 0
    type: Literal["", "infantry", "vehicle"] = ""
    schools: tuple[str, ...] = ()
    living: bool = False
    ranged: Literal["", "IUU", "EU"] = ""
    wu: Fraction | None = None
    iuu: Fraction | None = None
    eu: Fraction | None = None
    draft: Fraction = Fraction(0)
    named: tuple[Capability, ...] = ()
    """The added capabilities, if the player has named them. Their counts add up to `capabilities`."""
    batch_size: int = 0
    """The heads in one batch; 0 if the player has not said."""

    @property
    def states_upkeep(self) -> bool:
        return (self.wu, self.iuu, self.eu) != (None, None, None)


def upkeep_per_batch(design: Design) -> dict[str, Fraction]:
    """The sheet's figures or, with none, the defaults for an artificed design with a Type. Beings pay none."""
    if design.kind is Kind.SUMMONED:
        return {}
    if design.states_upkeep:
        wu, iuu, eu = (figure or Fraction(0) for figure in (design.wu, design.iuu, design.eu))
    elif design.kind is Kind.ARTIFICED and design.type:
        wu = Fraction(1)
        iuu = Fraction(design.ranged == "IUU")
        eu = Fraction((design.type == "vehicle") + (design.ranged == "EU"))
    else:
        return {}
    return {resource: figure for resource, figure in ((WEALTH, wu), (INDUSTRY, iuu), (ETHER, eu)) if figure}


def upkeep_is_incomplete(design: Design) -> bool:
    """Capabilities other than a first ranged weapon add upkeep from lists that the Magic chapter does not print."""
    return design.kind is Kind.ARTIFICED and not design.states_upkeep and design.capabilities > bool(design.ranged)


def parse_advancement(text: str, mark: Mark = "") -> Fraction:
    """Reads `2`, `TL2` and `ML 4`."""
    return parse_non_negative(re.sub(r"(?i)^\s*[tm]l", "", text), mark)
