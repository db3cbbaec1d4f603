"""The odds of a mage's releases, each allowing for those that she makes before it.

Her earlier dice leave her in one of several conditions, each with its chance. All are followed exactly while there are
few of them. Past that only the likeliest are, and her odds from then on are marked as estimates.
"""

from collections import Counter
from collections.abc import Container
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.modules.attached import Attachment, find_module, meaning, outcomes
from loe.modules.dice import Odds, percent
from loe.modules.protocol import Memory, Scene, Sequel
from loe.rules.house import HouseRules

MOST_CONDITIONS = 32
MOST_CASES = 2_000
"""How many pairs of a release and a condition are worked out before only `FEWEST_CONDITIONS` are followed."""
FEWEST_CONDITIONS = 3
WEIGHT_BITS = 400
"""Past this size, weights are rounded."""
MILLION = 1_000_000

Key = TypeVar("Key")


class Risk(Struct, frozen=True):
    """The odds of one release, by the module's codes for its outcomes."""

    module: str
    odds: Odds
    is_estimate: bool = False

    @property
    def in_words(self) -> Odds:
        """The same odds, by each outcome's plain words."""
        return {meaning(self.module, outcome): chance for outcome, chance in self.odds.items()}

    def __str__(self) -> str:
        chances = ", ".join(f"{words} {percent(chance)}" for words, chance in self.in_words.items())
        return f"{chances} (an estimate)" if self.is_estimate else chances


class Condition(NamedTuple):
    """A mage's memory, and which of the lasting castings that she has released failed."""

    memory: tuple[tuple[str, str], ...]
    lost_enchantments: tuple[int, ...] = ()
    lost_summonings: int = 0


class PlannedRelease(NamedTuple):
    """One release. If it works, the mage goes on to sustain it as an enchantment or a summoning, or not at all."""

    attachment: Attachment
    scene: Scene
    is_enchantment: bool = False
    is_summoning: bool = False


class _Course(Struct):
    """Where one mage may stand before her latest release. A condition's chance is its share of the weights."""

    weights: dict[Condition, int]
    is_estimate: bool = False
    latest: PlannedRelease | None = None


class _Case(Struct):
    """A release in one condition. What it leads to is worked out only if the mage releases another."""

    odds: Odds
    leads_to: dict[Condition, Fraction] | None = None
    is_estimate: bool = False


class RiskTracker:
    """Works out the odds of one power's releases, given in the order in which they will be rolled.

    The mages `in_doubt` may release something that it is not told of, so their odds are only estimates.
    """

    def __init__(self, rules: HouseRules, in_doubt: Container[str] = ()) -> None:
        self._rules = rules
        self._in_doubt = in_doubt
        self._courses: dict[str, _Course] = {}
        self._cases: dict[tuple[str, Condition], _Case] = {}

    def risk(self, mage: str, memory: Memory, step: PlannedRelease) -> Risk:
        """Return the odds of the mage's next release.

        `memory` is hers before any release that is still to be rolled, and the scene counts all those as working.
        """
        module = step.attachment.module
        if not find_module(module).follows_earlier:
            return Risk(module, step.attachment.odds(step.scene, memory, self._rules))
        course = self._courses.setdefault(mage, _Course({Condition(tuple(memory.items())): 1}))
        if course.latest:
            self._advance(course, course.latest)
        course.latest = step

        cases = self._cases_of(step, course)
        ways = _mixed([(weight, cases[condition].odds) for condition, weight in course.weights.items()])
        total = ways.total()
        chances = {outcome: Fraction(ways[outcome], total) for outcome in outcomes(module) if ways[outcome]}
        return _estimate(module, chances) if course.is_estimate or mage in self._in_doubt else Risk(module, chances)

    def _cases_of(self, step: PlannedRelease, course: _Course) -> dict[Condition, _Case]:
        name = repr(step)
        for condition in course.weights:
            if (name, condition) not in self._cases:
                chances = step.attachment.odds(_scene_in(condition, step), dict(condition.memory), self._rules)
                self._cases[name, condition] = _Case(chances)
        return {condition: self._cases[name, condition] for condition in course.weights}

    def _advance(self, course: _Course, step: PlannedRelease) -> None:
        branches = []
        for condition, case in self._cases_of(step, course).items():
            if case.leads_to is None:
                scene = _scene_in(condition, step)
                chances, case.is_estimate = step.attachment.sequels(scene, dict(condition.memory), self._rules)
                case.leads_to = _conditions_after(condition, step, chances)
            course.is_estimate |= case.is_estimate
            branches.append((course.weights[condition], case.leads_to))
        weights = _mixed(branches)

        most = MOST_CONDITIONS if len(self._cases) < MOST_CASES else FEWEST_CONDITIONS
        kept = dict(weights.most_common(most))
        divisor = gcd(*kept.values())
        excess = max(0, (max(kept.values()) // divisor).bit_length() - WEIGHT_BITS)
        course.weights = {condition: max(1, weight // divisor >> excess) for condition, weight in kept.items()}
        course.is_estimate |= len(kept) < len(weights) or excess > 0


def _estimate(module: str, chances: Odds) -> Risk:
    """Round chances to millionths that sum to 1. An estimate rules nothing out, so each outcome gets at least one."""
    millionths = {outcome: max(1, round(chances.get(outcome, 0) * MILLION)) for outcome in outcomes(module)}
    likeliest = max(millionths, key=millionths.__getitem__)
    millionths[likeliest] += MILLION - sum(millionths.values())
    rounded = {outcome: Fraction(count, MILLION) for outcome, count in millionths.items()}
    return Risk(module, rounded, is_estimate=True)


def _mixed(parts: list[tuple[int, dict[Key, Fraction]]]) -> Counter[Key]:
    """The weighted sum of several sets of chances, in whole numbers, since adding fractions is slow."""
    denominator = lcm(*(chance.denominator for _, chances in parts for chance in chances.values()))
    ways: Counter[Key] = Counter()
    for weight, chances in parts:
        for key, chance in chances.items():
            ways[key] += weight * chance.numerator * (denominator // chance.denominator)
    return +ways


def _scene_in(condition: Condition, step: PlannedRelease) -> Scene:
    if not condition.lost_enchantments and not condition.lost_summonings:
        return step.scene
    enchantments = Counter(step.scene.enchantments) - Counter(condition.lost_enchantments)
    summonings = step.scene.summonings - condition.lost_summonings
    return replace(step.scene, enchantments=tuple(enchantments.elements()), summonings=summonings)


def _conditions_after(
    before: Condition, step: PlannedRelease, chances: dict[Sequel, Fraction]
) -> dict[Condition, Fraction]:
    conditions: dict[Condition, Fraction] = {}
    for sequel, chance in chances.items():
        after = before._replace(memory=sequel.memory)
        if sequel.fails and step.is_enchantment:
            after = after._replace(lost_enchantments=tuple(sorted((*before.lost_enchantments, step.scene.level))))
        if sequel.fails and step.is_summoning:
            after = after._replace(lost_summonings=before.lost_summonings + 1)
        conditions[after] = conditions.get(after, 0) + chance
    return conditions
