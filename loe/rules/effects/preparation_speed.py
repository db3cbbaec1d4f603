"""`preparation speed 2`: mages at the asset's place prepare faster. The best speed counts."""

import re
from fractions import Fraction
from typing import Self

from loe.rules.effects.effect import Benefits, Effect, WithAssets
from loe.rules.magic import Categories
from loe.rules.numbers import format_number, parse_number
from loe.rules.problems import Unreadable


class PreparationSpeed(Effect, frozen=True, tag="preparation-speed"):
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
    """For a mage at that place whose own speed is `own`."""
    best = WithAssets(own)
    for effect, asset in benefits.at(place, PreparationSpeed):
        if effect.speed > best.value:
            best = WithAssets(effect.speed, (asset,))
    return best
