"""Aethyr Chaos Surges: a pool of d20s, in which each die under 10 is one step of severity."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import zip_longest
from math import comb
from typing import Annotated, TypeAlias

from msgspec import Struct
from msgspec.structs import asdict, replace

from loe.modules.dice import Dice, Odds
from loe.modules.inputs import Input, one_of, pairs_of, several, show_value, week_stamp, weeks_to, whole
from loe.modules.protocol import TROUBLED, WEAVES, Caster, Module, Resolution, Scene, Sequel, parse_weave, since
from loe.modules.results import Span, Tables, quote_entry
from loe.rules.problems import Unreadable
from loe.rules.text import join_with_and

SIGNS = (
    "for an instant all lights within 30 feet share one colour",
    "fires falter, then burn an odd hue for a minute",
    "a low note rings out of nearby steel",
    "shadows are slow to follow their owners",
    "a whiff of ozone gives way to blossom and is gone",
    "shining glyphs float past and dissolve",
    "blooms or toadstools sprout at the source",
    "a sudden wind tugs at pages, hair and clothes",
    "odds and ends hover an inch up, then fall",
    "a cloudless sky gives one peal of thunder",
    "voices murmur just below understanding",
    "an unseen player sounds a short tune",
    "hair bristles and fingers spark",
    "mirror images are slow to keep up",
    "each noise repeats itself after a second",
    "specks of light pour from the source and wink out",
    "rime or dew coats everything within 10 feet",
    "a pinhole opens briefly on a foreign sky",
    "the eyes or hair of the creature at its source shine dimly for a minute",
    "a little dust devil rises and dies down",
)
"""By the face of the d20."""

REACH = {
    "minor": "It touches its source or things within 10 feet, for a minute to an hour.",
    "moderate": "It touches creatures within 30 feet, for 10 minutes to a day.",
    "severe": "It covers 60 to 100 feet, at full strength for a minute to an hour, and may linger.",
    "critical": "It spreads up to a mile for hours or more, can change a creature or thing for good, and is noticed.",
    "catastrophic": "It spreads a mile or more, lasts a day or more, can reshape a place for good, and is noticed.",
}
SEVERITIES = ("none", "minor", "moderate", "severe", "critical", "catastrophic")
MODERATE = 2
CATASTROPHIC = 5
HIGHEST_HIT = 9
MATERIALS = {"vial": 1, "pouch": 3, "crate": 6, "stockpile": 9}
TRIGGERS = ("spell", "somamantic", "antimagic", "source", "material", "crafting", "named")
CASTINGS = ("spell", "somamantic", "source")
CASTERS_PICK = ("positive", "chaotic", "negative")
MODERATORS_PICK = ("chaotic", "negative", "positive")
GROUNDING_NEEDS = "a reaction to spend, within 30 feet"
LASTING_MARKS = {"critical": "changes a creature or a thing for good", "catastrophic": "reshapes the place for good"}

_ONLY_FOR = {"excess": "antimagic", "source": "source", "material": "material", "severity": "named"}


class Settings(Struct, frozen=True, kw_only=True):
    """What a mage chooses once, for all of her checks."""

    steer: Annotated[str, one_of("what whoever caused a surge does about it", ("none", "embrace", "steady"))] = "none"
    ability: Annotated[int, whole("the Steady check's modifier: spellcasting, else Constitution", -100, 100)] = 0
    ground: Annotated[tuple[int, ...], several(whole("each grounder's Nullification Points", 0, 1000))] = ()
    extra: Annotated[int, whole("further dice: a ritual circle, joint casters, an old surge's site", 0, 100)] = 0


class AethyrCheck(Settings, frozen=True):
    """A surge check in the Aethyr rules' own terms."""

    trigger: Annotated[str, one_of("what calls for the check", TRIGGERS)] = "spell"
    level: Annotated[int, whole("the level of the spell, magic or item; 0 is a cantrip", 0, 100)] = 0
    excess: Annotated[int, whole("antimagic: the check's excess over the unspent Nullification Points", 0, 100)] = 0
    source: Annotated[int, whole("source: dice for the Source consumed", 0, 100)] = 0
    material: Annotated[str, one_of("material: how much Aethyr is struck", MATERIALS)] = ""
    severity: Annotated[int | None, whole("named: the severity that the rule names", 0, CATASTROPHIC)] = None
    weave: Annotated[str, Input("the local weave; join overlaps with +", join_with_and(WEAVES, "or"), parse_weave)] = (
        "stable"
    )


class Bridge(Struct, frozen=True):
    """The campaign's numbers that turn a casting into a surge check."""

    highest_level: Annotated[int, whole("the spell's level is the Casting Level, up to this", 1, 100)] = 9
    recovery_weeks: Annotated[int, weeks_to("spent Nullification Points return")] = 1


class Spent(Struct, frozen=True):
    """A mage's memory: the Nullification Points that her grounders have used."""

    spent: Annotated[tuple[int, ...], several(whole("Nullification Points spent by each grounder", 0, 1000))] = ()
    week: Annotated[int | None, week_stamp("the week of the last grounding")] = None


Mage: TypeAlias = Caster[Settings, Bridge, Spent]


def surge_charge(check: AethyrCheck) -> int | None:
    """Return how many d20s to roll, or None if nothing calls for a check."""
    weaves = check.weave.split("+")
    casting = check.trigger in ("spell", "somamantic")
    troubled = not TROUBLED.isdisjoint(weaves) if check.level else "rift" in weaves
    if "scarcity" in weaves or (casting and not troubled):
        return None
    match check.trigger:
        case "named":
            return 0
        case "somamantic":
            charge = check.level // 2
        case "material":
            charge = MATERIALS[check.material]
        case _:
            charge = check.level + check.excess + check.source
    return charge + max(WEAVES[weave] for weave in weaves) + check.extra


def grounding(severity: int, points: tuple[int, ...]) -> tuple[int, list[int]]:
    """Let each grounder who can afford it lower the severity a step. Return what is left, and what each pays."""
    paid = []
    for held in points:
        cost = severity if held >= severity else 0
        paid.append(cost)
        if cost:
            severity -= 1
    return severity, paid


def embraces(check: AethyrCheck, severity: int) -> bool:
    """Whether there is a surge and its caster embraces it."""
    return check.steer == "embrace" and severity > 0


def after_steering(check: AethyrCheck, severity: int) -> int:
    """Return the final severity, which is a step higher for a surge that is embraced."""
    return min(severity + 1, CATASTROPHIC) if embraces(check, severity) else severity


def nature(d100: int) -> str:
    """Say whether a roll on a surge table is positive, negative or chaotic."""
    return "positive" if d100 <= 33 else "negative" if d100 <= 66 else "chaotic"


class Aethyr(Module[AethyrCheck, Settings, Bridge, Spent]):
    """The `aethyr` module. Its surges never make a casting fail."""

    title = "Aethyr Chaos Surges"
    outcomes = dict.fromkeys(SEVERITIES, False)
    meanings = {"none": "works"} | {severity: f"works with a {severity} surge" for severity in SEVERITIES[1:]}
    tables: Mapping[str, Span] = {f"aethyr-{severity}": Span(1, 100) for severity in SEVERITIES[1:]}
    feels_weave = True
    terms = AethyrCheck
    settings = Settings
    bridge = Bridge
    memory = Spent

    def check(self, terms: AethyrCheck) -> None:
        given = pairs_of(terms)
        faults = [
            f"{name} only counts with trigger={trigger}; add that, or leave {name} out"
            for name, trigger in _ONLY_FOR.items()
            if name in given and terms.trigger != trigger
        ]
        needed = {"material": "material", "named": "severity"}.get(terms.trigger)
        if needed and needed not in given:
            faults.append(f"trigger={terms.trigger} needs {needed}; add {needed}= and its value")
        if faults:
            raise Unreadable(". ".join(faults))

    def other_meanings(self, terms: AethyrCheck) -> Mapping[str, str]:
        if terms.trigger in CASTINGS:
            return {}
        return {"none": "no surge"} | {severity: f"a {severity} surge" for severity in SEVERITIES[1:]}

    def roll(self, terms: AethyrCheck, dice: Dice, tables: Tables) -> Resolution:
        outcome, text, _ = _surge(terms, dice, tables)
        return Resolution(outcome, text)

    def odds(self, terms: AethyrCheck) -> Odds:
        return dict(_odds(terms))

    def release(self, scene: Scene, caster: Mage, dice: Dice, tables: Tables) -> Resolution:
        outcome, text, paid = _surge(_check(scene, caster), dice, tables)
        memory = _after_paying(caster.memory, paid, scene.week)
        flags = [f"a surge was grounded: see that each grounder had {GROUNDING_NEEDS}"] if any(paid) else []
        news = f"a {outcome} chaos surge" if outcome in LASTING_MARKS else ""
        if news:
            flags.append(f"{news} is noticed: decide who comes looking, and whether it {LASTING_MARKS[outcome]}")
        return Resolution(outcome, text, memory=pairs_of(memory), flags=tuple(flags), news=news)

    def release_odds(self, scene: Scene, caster: Mage) -> Odds:
        return self.odds(_check(scene, caster))

    def release_sequels(self, scene: Scene, caster: Mage) -> dict[Sequel, Fraction]:
        check = _check(scene, caster)
        sequels: dict[Sequel, Fraction] = {}
        for hits, chance in _pool_odds(surge_charge(check) or 0).items():
            _, paid = grounding(hits, check.ground)
            sequel = Sequel.remembering(_after_paying(caster.memory, paid, scene.week), fails=False)
            sequels[sequel] = sequels.get(sequel, 0) + chance
        return sequels

    def recover(self, caster: Mage, week: int, phase: str) -> Spent:
        start = since(caster.memory.week, week)
        waiting = any(caster.memory.spent) and week - start < caster.bridge.recovery_weeks
        return Spent(caster.memory.spent, start) if waiting else Spent()

    def describe(self, caster: Mage) -> str:
        return f"Nullification Points left: {show_value(_points(caster)) or 'none'}"

    def limits(self, scene: Scene, caster: Mage) -> str:
        check = _check(scene, caster)
        charge = surge_charge(check)
        if charge is None:
            return f"Any number of castings are safe in this weave ({scene.weave}). In a troubled one they may surge."
        points = f" {sum(check.ground)} Nullification Points can ground it." if any(check.ground) else ""
        return f"In this weave ({scene.weave}) each casting may surge: level {check.level} rolls {charge}d20.{points}"


def _points(caster: Mage) -> tuple[int, ...]:
    full = caster.settings.ground
    spent = caster.memory.spent[: len(full)]
    return tuple(max(0, held - used) for held, used in zip_longest(full, spent, fillvalue=0))


def _after_paying(memory: Spent, paid: list[int], week: int) -> Spent:
    if not any(paid):
        return memory
    return Spent(spent=tuple(map(sum, zip_longest(memory.spent, paid, fillvalue=0))), week=week)


def _check(scene: Scene, caster: Mage) -> AethyrCheck:
    own = replace(caster.settings, ground=_points(caster))
    return AethyrCheck(level=min(scene.level, caster.bridge.highest_level), weave=scene.weave, **asdict(own))


def _surge(check: AethyrCheck, dice: Dice, tables: Tables) -> tuple[str, str, list[int]]:
    """The outcome, its report, and what each grounder paid."""
    charge = surge_charge(check)
    if charge is None:
        return "none", f"No surge check: {_why_no_check(check)}.", []
    if check.severity is None:
        hits = sum(dice.roll(20, "surge pool") <= HIGHEST_HIT for _ in range(charge))
        steps = [f"{hits} of {charge}d20 under 10"]
    else:
        hits = check.severity
        steps = [f"severity {check.severity} by rule"]
    severity, paid = grounding(min(hits, CATASTROPHIC), check.ground)
    if any(paid):
        costs = " + ".join(str(cost) for cost in paid if cost)
        steps.append(f"grounded for {costs} Nullification Points, which takes {GROUNDING_NEEDS}")
    steering, preference = _steer(check, severity, dice)
    if steering:
        steps.append(steering)

    outcome = SEVERITIES[after_steering(check, severity)]
    text = f"{outcome.title() if severity else 'No'} surge ({'; '.join(steps)})."
    if severity:
        text += f" {_result(check, outcome, preference, dice, tables)} {REACH[outcome]}"
    sign = SIGNS[dice.roll(20, "surge sign") - 1]
    return outcome, f"{text} Sign: {sign}.", paid


def _steer(check: AethyrCheck, severity: int, dice: Dice) -> tuple[str, tuple[str, ...]]:
    """What came of steering, and the preference of whoever then picks the result from two."""
    if embraces(check, severity):
        return ("embraced, though it can rise no further" if severity == CATASTROPHIC else "embraced"), CASTERS_PICK
    if check.steer != "steady" or not severity:
        return "", ()
    if severity < MODERATE:
        return "too small to steady", ()
    total = dice.roll(20, "Steady check") + check.ability
    dc = 10 + 2 * severity
    if total >= dc:
        return f"Steady check passed, {total} against DC {dc}", CASTERS_PICK
    return f"Steady check failed, {total} against DC {dc}", MODERATORS_PICK


def _why_no_check(check: AethyrCheck) -> str:
    if "scarcity" in check.weave:
        return "nothing surges in a scarcity zone"
    if TROUBLED.isdisjoint(check.weave.split("+")):
        return f"casting is safe {'at a node' if 'node' in check.weave else 'in a stable weave'}"
    return "a cantrip only calls for one in a rift"


def _result(check: AethyrCheck, outcome: str, preference: tuple[str, ...], dice: Dice, tables: Tables) -> str:
    """One d100, or the better of two by someone's order of preference."""
    roll = dice.roll(100, "surge table")
    choice = ""
    if preference:
        both = (roll, dice.roll(100, "surge table"))
        roll = min(both, key=lambda d100: preference.index(nature(d100)))
        cause = "the caster's pick" if check.trigger in CASTINGS else "the steerer's pick"
        pick = cause if preference is CASTERS_PICK else "the moderator's pick"
        choice = f" ({pick} of {join_with_and(both)})"
    return f"{outcome.title()} table, {roll}: {nature(roll)}{choice}.{quote_entry(tables, f'aethyr-{outcome}', roll)}"


@lru_cache(maxsize=1024)
def _odds(check: AethyrCheck) -> Odds:
    charge = surge_charge(check)
    if charge is None:
        return {"none": Fraction(1)}
    pool = _pool_odds(charge) if check.severity is None else {check.severity: Fraction(1)}
    odds = dict.fromkeys(SEVERITIES, Fraction(0))
    for hits, chance in pool.items():
        severity, _ = grounding(hits, check.ground)
        odds[SEVERITIES[after_steering(check, severity)]] += chance
    return odds


@cache
def _pool_odds(charge: int) -> dict[int, Fraction]:
    """The chance of each severity that so many d20s can give."""
    hit = Fraction(HIGHEST_HIT, 20)
    counts = range(min(charge + 1, CATASTROPHIC))
    pool = {hits: comb(charge, hits) * hit**hits * (1 - hit) ** (charge - hits) for hits in counts}
    if charge >= CATASTROPHIC:
        pool[CATASTROPHIC] = Fraction(1) - sum(pool.values())
    return pool
