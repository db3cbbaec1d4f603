"""Residue Buildup and Veil Scarring: magic leaves residue, and overspending the Essence Reserve courts calamity."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Annotated, TypeAlias

from msgspec import Struct
from msgspec.structs import asdict, replace

from loe.modules.dice import Dice, Odds
from loe.modules.inputs import amount, pairs_of, week_stamp, weeks_to, whole, yes_no
from loe.modules.protocol import Caster, Module, Resolution, Scene, Sequel, since
from loe.modules.results import Span, Tables, quote_entry
from loe.rules import limits
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and, plural

OUTCOMES = {"safe": False, "calamity": False, "calamity-failed": True, "beyond-limit": True}
MEANINGS = {
    "safe": "works",
    "calamity": "works with a calamity",
    "calamity-failed": "lost with a calamity",
    "beyond-limit": "lost for lack of energy",
}
FARTHEST_RATE = 3
SPELL_AT_RISK = 29
NIGHTS_REST = 8
NOTHING = Fraction(0)
MOST_RESIDUE = Fraction(limits.NUMBER)

IncludesReserve: TypeAlias = Annotated[
    bool, yes_no("whether the scarring limit, ER × (3 + scarring), counts the reserve itself")
]


class _Traits(Struct, frozen=True, kw_only=True):
    """The inputs that are the same in a roll's terms and in a mage's settings."""

    rate: Annotated[int | None, whole("the weaver's residue rate, in doublings from 1:1", -3, 3)] = None
    scarring: Annotated[int, whole("levels of increased (+) or reduced (−) Veil Scarring", -100, 100)] = 0
    susceptibility: Annotated[int, whole("Veil Susceptibility, added to a calamity check", -100, 100)] = 0
    will: Annotated[int, whole("the weaver's Will", 0, 100)] = 10
    meditation: Annotated[int, whole("Meditation level, if the weaver meditates before sleep", 0, 100)] = 0
    magery: Annotated[int, whole("the weaver's own levels of unstable magery", 0, 100)] = 0


class Weaving(_Traits, frozen=True):
    """One casting in the Residue rules' own terms."""

    er: Annotated[int, whole("the Essence Reserve", 1, 1_000_000)]
    energy: Annotated[int, whole("what this casting or maintenance costs", 0, 1_000_000)] = 0
    spent: Annotated[int, whole("energy spent before it", 0, 1_000_000)] = 0
    residue: Annotated[Fraction, amount("residue held before it")] = NOTHING
    spell_rate: Annotated[int, whole("the spell's rate, used only if the weaver has none", -3, 3)] = 0
    scarring_includes_reserve: IncludesReserve = False

    @property
    def total(self) -> int:
        """The energy spent since the reserve was full, with this casting."""
        return self.spent + self.energy

    @property
    def limit(self) -> int:
        """The most energy that she can draw, by scarring the Veil."""
        scarred = self.er * (3 + self.scarring)
        return max(self.er, scarred if self.scarring_includes_reserve else self.er + scarred)

    @property
    def threshold(self) -> int:
        """How many whole reserves the total has gone past."""
        return max(0, (self.total - 1) // self.er)

    @property
    def gain(self) -> Fraction:
        """The residue that this casting leaves: its energy, doubled for each step of rate and threshold."""
        steps = min((self.spell_rate if self.rate is None else self.rate) + self.threshold, FARTHEST_RATE)
        return Fraction(self.energy << steps) if steps >= 0 else Fraction(self.energy, 1 << -steps)

    @property
    def calamity_bonus(self) -> int:
        """What is added to the 3d6 of a calamity check."""
        return (self.total - self.er) // 5 + self.susceptibility


class Settings(_Traits, frozen=True):
    """A mage's own traits as a weaver."""

    er: Annotated[int | None, whole("an Essence Reserve in place of the rank's", 1, 1_000_000)] = None


class Bridge(Struct, frozen=True):
    """The campaign's numbers that turn a casting into energy, and a rank into a reserve."""

    energy_per_level: Annotated[int, whole("a casting's energy for each Casting Level", 0, 100)] = 1
    energy_per_class: Annotated[int, whole("a casting's energy for each class of area", 0, 100)] = 1
    base_reserve: Annotated[int, whole("a Postulant's Essence Reserve", 1, 1000)] = 6
    reserve_per_tier: Annotated[int, whole("what each higher rank adds to the reserve", 0, 1000)] = 2
    recovery_weeks: Annotated[int, weeks_to("the reserve refills")] = 1
    nights_per_week: Annotated[int, whole("restful nights in a week", 0, 100)] = 7
    scarring_includes_reserve: IncludesReserve = False


class Burden(Struct, frozen=True):
    """A mage's memory: her residue, and the energy that she has not yet recovered."""

    residue: Annotated[Fraction, amount("the residue held")] = NOTHING
    spent: Annotated[int, whole("energy spent since the reserve was full", 0, limits.NUMBER)] = 0
    week: Annotated[int | None, week_stamp("the week for which the residue is given")] = None
    spent_week: Annotated[int | None, whole("the week of the last spending, if earlier", 0, limits.NUMBER)] = None


Mage: TypeAlias = Caster[Settings, Bridge, Burden]


def nightly_recovery(meditation: int) -> int:
    """Return the residue that one night's rest clears."""
    return max(NIGHTS_REST, (NIGHTS_REST * meditation + 5) // 10)


def residue_level(residue: Fraction, er: int) -> int:
    """Return the level of residue: 1, 2 or 3 when it is above that many times the Essence Reserve."""
    return min(3, max(0, (residue.numerator - 1) // (er * residue.denominator)))


def consequences(level: int, magery: int) -> str:
    """Describe what a level of residue does to the weaver."""
    effects = [f"backlash stacked {level} deep", f"+{level} Attracts Threats", f"+{level} unstable magery"]
    if level == 3:
        effects[1] += " with an extra roll"
    unstable = magery + level
    if unstable > 3:
        effects[2] += f" ({'15 and 16 are critical failures' if unstable > 4 else '16 is a critical failure'})"
    return f"level {level}: {join_with_and(effects)}"


class Residue(Module[Weaving, Settings, Bridge, Burden]):
    """The `residue` module. Casting within the reserve takes no dice."""

    title = "Residue Buildup and Veil Scarring"
    outcomes = OUTCOMES
    meanings = MEANINGS
    tables: Mapping[str, Span] = {"residue-calamity": Span(3, SPELL_AT_RISK, "open")}
    terms = Weaving
    settings = Settings
    bridge = Bridge
    memory = Burden

    def roll(self, terms: Weaving, dice: Dice, tables: Tables) -> Resolution:
        outcome, text, residue = _weave(terms, dice, tables)
        if residue:
            nightly = nightly_recovery(terms.meditation)
            text += f" At {nightly} a night, it clears in {plural(-(-residue // nightly), 'night')}."
        return Resolution(outcome, text, fails=OUTCOMES[outcome])

    def odds(self, terms: Weaving) -> Odds:
        if terms.total > terms.limit:
            return {"beyond-limit": Fraction(1)}
        if terms.total <= terms.er:
            return {"safe": Fraction(1)}
        bonus = terms.calamity_bonus
        fails = Fraction(_ways_over(SPELL_AT_RISK - 1 - bonus) * _ways_over(terms.will - bonus), 6**6)
        return {"calamity": 1 - fails, "calamity-failed": fails}

    def release(self, scene: Scene, caster: Mage, dice: Dice, tables: Tables) -> Resolution:
        weaving = _weaving(scene, caster)
        outcome, text, residue = _weave(weaving, dice, tables)
        memory = _after(weaving, caster.memory, scene.week)
        flags = []
        if outcome.startswith("calamity"):
            flags.append("a calamity takes effect at once: apply its entry")
        level = residue_level(residue, weaving.er)
        if level > residue_level(weaving.residue, weaving.er):
            flags.append(f"residue reaches {consequences(level, weaving.magery)}")
        return Resolution(outcome, text, fails=OUTCOMES[outcome], memory=pairs_of(memory), flags=tuple(flags))

    def release_odds(self, scene: Scene, caster: Mage) -> Odds:
        return self.odds(_weaving(scene, caster))

    def release_sequels(self, scene: Scene, caster: Mage) -> dict[Sequel, Fraction]:
        weaving = _weaving(scene, caster)
        memory = _after(weaving, caster.memory, scene.week)
        return {
            Sequel.remembering(memory, fails=OUTCOMES[outcome]): chance
            for outcome, chance in self.odds(weaving).items()
        }

    def recover(self, caster: Mage, week: int, phase: str) -> Burden:
        memory = caster.memory
        bridge = caster.bridge
        start = since(memory.week, week)
        nights = (week - start) * bridge.nights_per_week
        residue = max(NOTHING, memory.residue - nights * nightly_recovery(caster.settings.meditation))
        drawn = since(memory.spent_week, start)
        if memory.spent and week - drawn < bridge.recovery_weeks:
            return Burden(residue, memory.spent, week, drawn if drawn < week else None)
        return Burden(residue, 0, week) if residue else Burden()

    def describe(self, caster: Mage) -> str:
        memory = caster.memory
        er = _reserve(caster)
        held = _held(memory.residue, er, caster.settings.magery)
        return f"{held}; {memory.spent} energy spent of a reserve of {er}" if memory.spent else held

    def limits(self, scene: Scene, caster: Mage) -> str:
        weaving = _weaving(scene, caster)
        bridge = caster.bridge
        left = f", with {max(0, weaving.er - weaving.spent)} left" if weaving.spent else ""
        return (
            f"Reserve {weaving.er}{left}. A casting takes {bridge.energy_per_level} a level and "
            f"{bridge.energy_per_class} a class of area. Up to {weaving.er} is safe, and the reserve refills after "
            f"{plural(bridge.recovery_weeks, 'week')} of rest. More brings a calamity, "
            f"and past {weaving.limit} the casting is lost."
        )

    def cleanse(self, memory: Burden, amount: Fraction) -> Burden:
        residue = max(NOTHING, memory.residue - amount)
        return Burden(residue, memory.spent, memory.week, memory.spent_week) if residue or memory.spent else Burden()


def _reserve(caster: Mage) -> int:
    return caster.settings.er or caster.bridge.base_reserve + caster.bridge.reserve_per_tier * caster.tier


def _weaving(scene: Scene, caster: Mage) -> Weaving:
    bridge = caster.bridge
    return Weaving(
        energy=bridge.energy_per_level * scene.level + bridge.energy_per_class * scene.aoe,
        spent=caster.memory.spent,
        residue=caster.memory.residue,
        scarring_includes_reserve=bridge.scarring_includes_reserve,
        **asdict(replace(caster.settings, er=_reserve(caster))),
    )


def _after(weaving: Weaving, memory: Burden, week: int) -> Burden:
    if weaving.total > weaving.limit or not weaving.energy:
        return memory
    return Burden(residue=min(weaving.residue + weaving.gain, MOST_RESIDUE), spent=weaving.total, week=week)


def _weave(weaving: Weaving, dice: Dice, tables: Tables) -> tuple[str, str, Fraction]:
    """The outcome, its report, and the residue held afterwards."""
    total = weaving.total
    er = weaving.er
    if total > weaving.limit:
        text = f"The spell fails and draws nothing: {total} energy in all is past the limit of {weaving.limit}."
        return "beyond-limit", text, weaving.residue
    if total <= er:
        outcome = "safe"
        text = f"Safe: {total} energy spent of a reserve of {er}."
    else:
        outcome, check = _calamity(weaving, dice, tables)
        text = f"The Veil is scarred: {total} energy spent of a reserve of {er}, threshold {weaving.threshold}. {check}"
    residue = weaving.residue + weaving.gain
    held = _held(residue, er, weaving.magery, change=f" (+{format_number(weaving.gain)})")
    return outcome, f"{text} {held}.", residue


def _calamity(weaving: Weaving, dice: Dice, tables: Tables) -> tuple[str, str]:
    bonus = weaving.calamity_bonus
    total = dice.total(3, 6, "calamity check") + bonus
    text = f"Calamity table, {total} (3d6{bonus:+}).{quote_entry(tables, 'residue-calamity', total)}"
    if total < SPELL_AT_RISK:
        return "calamity", f"{text} The spell survives it."
    will = dice.total(3, 6, "Will roll")
    needed = weaving.will - bonus
    text += f" Will roll {will}, needing {needed} or less"
    if will <= needed:
        return "calamity", f"{text}: the spell survives it."
    return "calamity-failed", f"{text}: the spell fails."


def _held(residue: Fraction, er: int, magery: int, change: str = "") -> str:
    level = residue_level(residue, er)
    held = f"Residue {format_number(residue)}{change}"
    return f"{held}, {consequences(level, magery)}" if level else held


@lru_cache(maxsize=256)
def _ways_over(number: int) -> int:
    """In how many of their 216 falls 3d6 come to more than this."""
    return sum(sum(faces) > number for faces in product(range(1, 7), repeat=3))
