"""Effects that help the mages who are at the asset's place."""

import re
from fractions import Fraction
from typing import Self

from loe.rules.area import CLASSES
from loe.rules.assets import Benefits, Effect, WithAssets, show_assets
from loe.rules.magic import Categories
from loe.rules.numbers import format_number, parse_number, parse_whole
from loe.rules.problems import Unreadable


class FreeArea(Effect, frozen=True, tag="free-aoe"):
    """`free AoE 1`: mages have free classes of area. Several of these add up."""

    example = "free AoE 1"
    classes: int

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        parts = re.fullmatch(r"free (?:aoe|area)[ :]*(.+)", text)
        return cls(parse_whole(parts[1], least=1, most=len(CLASSES) - 1)) if parts else None

    def __str__(self) -> str:
        return f"free AoE {self.classes}"


def free_aoe_at(benefits: Benefits, place: str, own: int) -> WithAssets[int]:
    """Return the free classes of a mage at that place, who has `own` of them herself."""
    reaching = benefits.at(place, FreeArea)
    added = sum(effect.classes * asset.count for effect, asset in reaching)
    return WithAssets(own + added, tuple(asset for _, asset in reaching))


def free_aoe_working(free_aoe: WithAssets[int]) -> list[str]:
    """Return the line of working that names the assets behind free classes, if any."""
    return [f"free classes from {show_assets(free_aoe.assets)}"] if free_aoe.assets else []


class PreparationSpeed(Effect, frozen=True, tag="preparation-speed"):
    """`preparation speed 2`: mages prepare faster. Only the best speed counts."""

    example = "preparation speed 2"
    speed: Fraction

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if not (parts := re.fullmatch(r"prep(?:aration)? speed[ :x×]*(.+)", text)):
            return None
        speed = parse_number(parts[1])
        if speed <= 1:
            raise Unreadable(
                f"a speed of {format_number(speed)} would help nobody; type one above 1, as in {cls.example}"
            )
        return cls(speed)

    def __str__(self) -> str:
        return f"preparation speed {format_number(self.speed)}"


def speed_at(benefits: Benefits, place: str, own: Fraction) -> WithAssets[Fraction]:
    """Return the preparation speed of a mage at that place, whose own speed is `own`."""
    best = WithAssets(own)
    for effect, asset in benefits.at(place, PreparationSpeed):
        if effect.speed > best.value:
            best = WithAssets(effect.speed, (asset,))
    return best
