"""The effect that makes a power's enchantments last longer."""

from typing import Self

from loe.rules.assets import Asset, Benefits, Effect
from loe.rules.calendar import year_end
from loe.rules.enchantments import last_active_month
from loe.rules.house import HouseRules
from loe.rules.magic import Categories


class LastingEnchantments(Effect, frozen=True, tag="lasting-enchantments"):
    """`enchantments last the year`: all of the power's do, at no extra cost."""

    example = "enchantments last the year"

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        return cls() if text in (cls.example, "enchantments last all year") else None

    def __str__(self) -> str:
        return self.example


def makes_enchantments_last(benefits: Benefits) -> Asset | None:
    """Return an asset that has this effect, if the power holds one."""
    return next((asset for _, asset in benefits.of(LastingEnchantments)), None)


def last_month_with(benefits: Benefits, released: int, rules: HouseRules, *, year: bool) -> int:
    """Return an enchantment's last month. With this effect it is the year's end, or its third month if later."""
    if makes_enchantments_last(benefits):
        return max(year_end(released), last_active_month(released, rules, year=False))
    return last_active_month(released, rules, year=year)


def lasting_working(benefits: Benefits) -> list[str]:
    """Return the line of working that names that asset, if any."""
    asset = makes_enchantments_last(benefits)
    return [f"it lasts the year at no extra cost ({asset.name})"] if asset else []
