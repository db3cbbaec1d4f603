"""Every effect that an item of the catalogue can have. To add one, subclass `Effect` and name it in `AnyEffect`."""

import re
from typing import TypeAlias, get_args

from loe.rules.effects.cost_factor import CostFactor
from loe.rules.effects.lasting_enchantments import LastingEnchantments
from loe.rules.effects.places import FreeArea, PreparationSpeed
from loe.rules.effects.training import NewLevel, NewMage, NewRank
from loe.rules.magic import Categories
from loe.rules.problems import Unreadable
from loe.rules.text import join_with_and, plain_key

AnyEffect: TypeAlias = PreparationSpeed | FreeArea | LastingEnchantments | CostFactor | NewRank | NewMage | NewLevel

KINDS: tuple[type[AnyEffect], ...] = get_args(AnyEffect)
EXAMPLES = join_with_and((kind.example for kind in KINDS), "or")


def split_list(text: str) -> list[str]:
    """Split at each semicolon, and at each comma that is not within a number."""
    return [part.strip() for part in re.split(r";|(?<!\d),|,(?!\d)", text) if part.strip()]


def parse_effect(text: str, categories: Categories) -> AnyEffect:
    """Read one effect, of whichever kind it is."""
    key = plain_key(text).removesuffix(".")
    for kind in KINDS:
        if (effect := kind.read(key, categories)) is not None:
            return effect
    raise Unreadable(f"no effect '{text}'; type one such as {EXAMPLES}")
