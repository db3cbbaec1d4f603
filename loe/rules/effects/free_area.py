"""`free AoE 1`: mages at the asset's place have free classes of area. They add up."""

import re
from typing import Self

from loe.rules.area import CLASSES
from loe.rules.assets import show_assets
from loe.rules.effects.effect import Benefits, Effect, WithAssets
from loe.rules.magic import Categories
from loe.rules.numbers import parse_whole


class FreeArea(Effect, frozen=True, tag="free-aoe"):
    example = "free AoE 1"
    classes: int

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        parts = re.fullmatch(r"free (?:aoe|area)[ :]*(.+)", text)
        return cls(parse_whole(parts[1], least=1, most=len(CLASSES) - 1)) if parts else None

    def __str__(self) -> str:
        return f"free AoE {self.classes}"


def free_aoe_at(benefits: Benefits, place: str, own: int) -> WithAssets[int]:
    """For a mage at that place who has `own` free classes."""
    reaching = benefits.at(place, FreeArea)
    added = sum(effect.classes * asset.count for effect, asset in reaching)
    return WithAssets(own + added, tuple(asset for _, asset in reaching))


def free_aoe_working(free_aoe: WithAssets[int]) -> list[str]:
    return [f"free classes from {show_assets(free_aoe.assets)}"] if free_aoe.assets else []
