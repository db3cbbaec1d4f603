"""Unit designs: their capabilities, their upkeep and the price of building or artificing them.

A batch costs (base cost + capabilities) × advancement in PP. Artificing takes 5 months a point, or 3 with geodes.
Only a house rule gives an ordinary batch a building time.
"""

import math
import re
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from loe.rules.amounts import ETHER, GEODES, INDUSTRY, PP, WEALTH, Account, Posting, Quote
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.house import HouseRules
from loe.rules.magic import CREATION, TRANSMOGRIFICATION, Categories, Skill, check_skill, highest_level
from loe.rules.numbers import Mark, format_number, parse_non_negative, parse_whole, round_up
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import join_with_and, name_key, parse_name, plural

MONTHS_PER_POINT = 5
MONTHS_PER_POINT_WITH_GEODES = 3
LEVEL_NEEDED = 3

_BETWEEN = re.compile(r"[;,](?!\d)| (?:and |& )?(?=\+ ?\d+ ?x? ?[^\W\d])")
_LEVEL = re.compile(r"[ (]+([TM]L) ?(\d+(?:[.,]\d+)?)\)?$", re.IGNORECASE)
_COUNT_FIRST = re.compile(r"(?:\+ ?(?P<plus>\d+)(?: ?[x×] | |(?=[^\W\d]))|(?P<times>\d+) ?[x×] )(?P<name>.+)")
_COUNT_LAST = re.compile(r"(?P<name>.+) \(?[+x×] ?(?P<times>\d+)\)?")
_NOT_A_NAME = re.compile(r"[-+]?[\d.,/]+(?: .*)?|[\W_]*|yes|no|none|one|two|three|four|five|six|some|several|lots")


class Capability(Struct, frozen=True, omit_defaults=True):
    """An ability added to a design. `+2 Armour (ML4)` counts as two. With no `scale` it has no level of its own."""

    name: str
    count: int = 1
    scale: Literal["", "TL", "ML"] = ""
    level: Fraction = Fraction(0)

    def __str__(self) -> str:
        level = f" ({self.scale}{format_number(self.level)})" if self.scale else ""
        return f"+{self.count} {self.name}{level}"


def parse_capabilities(text: str) -> tuple[Capability, ...]:
    """Read a list such as `+2 Armour (ML4), +1 ink`, `Armour +2` or `ink, regrowth`."""
    return tuple(_capability(part.strip()) for part in _BETWEEN.split(text) if part.strip())


def _capability(text: str) -> Capability:
    level = _LEVEL.search(text)
    name = text[: level.start()] if level else text
    count = 1
    if counted := _COUNT_FIRST.fullmatch(name) or _COUNT_LAST.fullmatch(name):
        count = parse_whole(counted["times"] or counted["plus"], least=1)
        name = counted["name"]
    elif _NOT_A_NAME.fullmatch(name_key(name)):
        raise Unreadable(f"'{text}' is not a capability; type how many there are, or name each, as in +2 Armour")
    if not level:
        return Capability(parse_name(name), count)
    scale: Literal["TL", "ML"] = "TL" if name_key(level[1]) == "tl" else "ML"
    return Capability(parse_name(name), count, scale, parse_non_negative(level[2]))


class Kind(StrEnum):
    """How a unit comes to be."""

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
    def capability_names(self) -> str:
        """Its named capabilities, as `parse_capabilities` reads them."""
        return ", ".join(map(str, self.named))

    @property
    def states_upkeep(self) -> bool:
        """Whether the player gave any upkeep figure, in which case the defaults do not apply."""
        return (self.wu, self.iuu, self.eu) != (None, None, None)

    @property
    def upkeep_per_batch(self) -> dict[str, Fraction]:
        """A batch's upkeep: the sheet's figures, or else an artificed design's defaults. Beings pay none."""
        if self.kind is Kind.SUMMONED:
            return {}
        if self.states_upkeep:
            wu, iuu, eu = (figure or Fraction(0) for figure in (self.wu, self.iuu, self.eu))
        elif self.kind is Kind.ARTIFICED and self.type:
            wu = Fraction(1)
            iuu = Fraction(self.ranged == "IUU")
            eu = Fraction((self.type == "vehicle") + (self.ranged == "EU"))
        else:
            return {}
        return {resource: figure for resource, figure in ((WEALTH, wu), (INDUSTRY, iuu), (ETHER, eu)) if figure}

    @property
    def upkeep_is_incomplete(self) -> bool:
        """Whether the default upkeep leaves out capabilities, whose figures the Magic chapter does not print."""
        return self.kind is Kind.ARTIFICED and not self.states_upkeep and self.capabilities > bool(self.ranged)

    def check_kind(self, name: str, kind: Kind) -> list[Problem]:
        """Object if it is of another kind. A technomagical design is built as a technological one is."""
        if self.kind is kind or (self.kind, kind) == (Kind.TECHNOMAGICAL, Kind.TECHNOLOGICAL):
            return []
        return [Problem("not-applicable", f"{name} is {self.kind}, not {kind}", "Unit")]

    def quote_build(self, batches: Fraction, rules: HouseRules) -> Quote:
        """Price and time ordinary batches."""
        return self._quote_batches(batches, Account.UNITS, "level", Fraction(str(rules.build_months_per_point)))

    def quote_starting_army(self, batches: Fraction, level: Fraction) -> Quote:
        """Price artificed units at game start, when the ML is the power's highest level and there is no wait."""
        quote = Design(self.kind, self.base_cost, level, self.capabilities).quote_artifice(batches)
        return Quote(quote.charges, quote.working[:1])

    def quote_artifice(self, batches: Fraction = Fraction(1), *, geodes: bool = False) -> Quote:
        """Price and time an artificed design, whose advancement is its magic level."""
        rate = MONTHS_PER_POINT_WITH_GEODES if geodes else MONTHS_PER_POINT
        quote = self._quote_batches(batches, Account.ARTIFICING, "ML", Fraction(rate))
        if not geodes:
            return quote
        exact = self.base_cost * batches
        spent = round_up(exact)
        size = f"base {format_number(self.base_cost)} × {plural(format_number(batches), 'batch')}"
        price, time = quote.working
        working = (price, f"{size} = {plural(format_number(spent), 'Geode')}", time)
        charges = (*quote.charges, Posting(Account.ARTIFICING, GEODES, spent))
        return Quote(charges, working, quote.weeks, exact=(*quote.exact, exact))

    def _quote_batches(self, batches: Fraction, account: Account, scale: str, rate: Fraction) -> Quote:
        """Price batches built side by side, in `rate` months for each point. `scale` names their advancement."""
        points = self.base_cost + self.capabilities
        exact = points * self.advancement * batches
        price = round_up(exact)
        months = math.ceil(points * rate)
        size = f"(base {format_number(self.base_cost)} + {self.capabilities} added)"
        count = plural(format_number(batches), "batch")
        working = [f"{size} × {scale} {format_number(self.advancement)} × {count} = {format_number(price)} PP"]
        if rate:
            working.append(f"{size} × {format_number(rate)} = {plural(months, 'month')}")
        return Quote((Posting(account, PP, price),), tuple(working), months * WEEKS_PER_MONTH, exact=(exact,))


def parse_advancement(text: str, mark: Mark = "") -> Fraction:
    """Read a level of advancement: `2`, `TL2` or `ML 4`."""
    return parse_non_negative(re.sub(r"(?i)^\s*[tm]l", "", text), mark)


def check_artificer(who: str, skill: Skill, design: Design, categories: Categories) -> list[Problem]:
    """List the reasons why a power with this magic cannot artifice the design."""
    magical = [school for school in design.schools if school in categories]
    craft = CREATION if design.living else TRANSMOGRIFICATION
    needed = dict.fromkeys([craft, *magical], LEVEL_NEEDED)
    problems = check_skill(who, skill, needed, "Unit", "choose another design, or have the power's Magic updated")
    if technological := [school for school in design.schools if school not in categories]:
        message = f"artificing cannot use a technological school ({join_with_and(technological)}); change the design"
        problems.append(Problem("not-applicable", message, "Unit"))
    if design.advancement > highest_level(skill):
        message = (
            f"the design is ML {format_number(design.advancement)} and the highest magic of {who} is level "
            f"{format_number(highest_level(skill))}; choose a simpler design"
        )
        problems.append(Problem("ml-too-high", message, "Unit"))
    return problems
