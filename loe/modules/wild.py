"""Wild Surges: a Channeling check against 10 + Strain, and a surge when it fails or succeeds critically."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Annotated, TypeAlias

from msgspec import Struct
from msgspec.structs import asdict, replace

from loe.modules.dice import Dice, Odds, behind, die_odds
from loe.modules.inputs import named, one_of, pairs_of, several, week_stamp, weeks_to, whole, yes_no
from loe.modules.protocol import Caster, Module, Resolution, Scene, since
from loe.modules.results import Span, Tables, quote_entry
from loe.rules import limits
from loe.rules.problems import Unreadable

OUTCOMES = {"critical-success": False, "success": False, "failure": False, "critical-failure": True, "disrupted": True}
MEANINGS = {
    "critical-success": "works with an optional good surge",
    "success": "works",
    "failure": "works with a surge",
    "critical-failure": "lost with a bad surge",
    "disrupted": "lost to stupefaction",
}
ACTIONS = ("cast", "sustain", "concentrate", "invest", "end")
CRITICAL_MARGIN = 10


class _Habits(Struct, frozen=True, kw_only=True):
    """The inputs that are the same in a roll's terms and in a mage's settings."""

    push: Annotated[bool, yes_no("Push: 1 more Strain, always paid, for a cantrip in 1 AP")] = False
    quick: Annotated[int, whole("the Strain for Quick Cast, always paid", 0, 1000)] = 0
    stupefied: Annotated[int, whole("the caster's Stupefied value", 0, 100)] = 0
    decline: Annotated[bool, yes_no("whether the caster declines a critical success's surge")] = False
    max_strain: Annotated[int | None, whole("the caster's maximum Strain, before invested spells", 0, 100_000)] = None


class WildSpell(_Habits, frozen=True):
    """An action on a spell, in the Wild Surge rules' own terms."""

    action: Annotated[str, one_of("what the caster does", ACTIONS)] = "cast"
    strain: Annotated[int, whole("the spell's Strain: base + delivery + modifiers", -1000, 1000)] = 0
    bonus: Annotated[int, whole("added to the d20", -1000, 1000)] = 0
    cantrip: Annotated[bool, yes_no("a cantrip, whose Strain can be 0")] = False
    school: Annotated[str, named("the school whose surge table is used")] = ""
    targets: Annotated[int, whole("how many targets the spell has", 0, limits.NUMBER)] = 0
    damage: Annotated[tuple[int, ...], several(whole("concentrate: the damage from each source", 0, 10_000))] = ()

    @property
    def always_paid(self) -> int:
        """The Strain that is taken even on a success."""
        return self.push + self.quick

    @property
    def total_strain(self) -> int:
        """The spell's whole Strain, which is at least 1 unless it is a cantrip."""
        return max(self.strain, 0 if self.cantrip else 1) + self.always_paid

    @property
    def dc(self) -> int:
        """The DC of the Channeling check."""
        return 10 + self.total_strain


class Settings(_Habits, frozen=True):
    """What a mage chooses once, for all of her Channeling checks."""

    bonus: Annotated[int, whole("added to the bonus that the mage's rank gives", -1000, 1000)] = 0


class Bridge(Struct, frozen=True):
    """The campaign's numbers that turn a casting into Strain, and a rank into a bonus."""

    strain_per_level: Annotated[int, whole("a casting's Strain for each Casting Level", 0, 100)] = 1
    strain_per_class: Annotated[int, whole("a casting's Strain for each class of area", 0, 100)] = 1
    base_bonus: Annotated[int, whole("a Postulant's Channeling bonus", -100, 100)] = 4
    bonus_per_tier: Annotated[int, whole("what each higher rank adds to the bonus", 0, 100)] = 2
    recovery_weeks: Annotated[int, weeks_to("Strain clears")] = 1


class Strain(Struct, frozen=True):
    """A mage's memory: the Strain that she holds."""

    strain: Annotated[int, whole("the Strain held", 0, limits.NUMBER)] = 0
    week: Annotated[int | None, week_stamp("the week in which Strain was last taken")] = None


Mage: TypeAlias = Caster[Settings, Bridge, Strain]


def degree(margin: int) -> str:
    """Return the outcome of a Channeling check that is `margin` over its DC."""
    if margin >= 0:
        return "critical-success" if margin >= CRITICAL_MARGIN else "success"
    return "critical-failure" if margin <= -CRITICAL_MARGIN else "failure"


def severity(total_strain: int) -> str:
    """Say how severe the surge of a spell with that much Strain is."""
    return "minor" if total_strain <= 4 else "moderate" if total_strain <= 9 else "major"


def strain_taken(spell: WildSpell, outcome: str) -> int:
    """Return the Strain that the caster takes: all of it on a failure, else only what is always paid."""
    return spell.total_strain if outcome in ("failure", "critical-failure") else spell.always_paid


def concentration_dc(damage: int) -> int:
    """Return the DC to keep concentrating through that much damage."""
    return 10 + damage // 2


class Wild(Module[WildSpell, Settings, Bridge, Strain]):
    """The `wild` module. Strain that is held does not change later odds."""

    title = "Wild Surges"
    outcomes = OUTCOMES
    meanings = MEANINGS
    follows_earlier = False
    tables: Mapping[str, Span] = {"wild-SCHOOL": Span(1, 30)}
    terms = WildSpell
    settings = Settings
    bridge = Bridge
    memory = Strain

    def check(self, terms: WildSpell) -> None:
        if terms.action == "concentrate" and not terms.damage:
            raise Unreadable("action=concentrate needs damage; add it as in damage=7, or damage=7/12 for two sources")
        if terms.action != "concentrate" and terms.damage:
            raise Unreadable("damage only counts with action=concentrate; add that, or leave damage out")

    def other_meanings(self, terms: WildSpell) -> Mapping[str, str]:
        return {"success": "holds", "failure": "breaks"} if terms.action == "concentrate" else {}

    def roll(self, terms: WildSpell, dice: Dice, tables: Tables) -> Resolution:
        match terms.action:
            case "end":
                return Resolution("success", "The spell ends early, with no check. Costs 1 RP.")
            case "invest":
                left = "" if terms.max_strain is None else f", to {terms.max_strain - terms.total_strain}"
                return Resolution("success", f"While it lasts, maximum Strain falls by {terms.total_strain}{left}.")
            case "concentrate":
                return _concentrate(terms, dice)
        outcome, text, _ = _channel(terms, dice, tables)
        if terms.action == "sustain":
            text += " Costs 2 RP in an encounter."
        elif terms.cantrip:
            text += f" Costs {1 if terms.push else 2} AP."
        return Resolution(outcome, text, fails=OUTCOMES[outcome])

    def odds(self, terms: WildSpell) -> Odds:
        if terms.action in ("end", "invest"):
            return {"success": Fraction(1)}
        if terms.action == "concentrate":
            holds = Fraction(prod(_reaches(concentration_dc(damage) - terms.bonus) for damage in terms.damage))
            return {"success": holds, "failure": 1 - holds}
        return dict(_channel_odds(terms.bonus - terms.dc, terms.stupefied))

    def release(self, scene: Scene, caster: Mage, dice: Dice, tables: Tables) -> Resolution:
        spell = _spell(scene, caster)
        outcome, text, surge = _channel(spell, dice, tables)
        memory = caster.memory
        taken = strain_taken(spell, outcome)
        if taken:
            memory = Strain(min(memory.strain + taken, limits.NUMBER), scene.week)
        if memory.strain > taken:
            text += f" Strain held: {memory.strain}."
        flags = []
        if surge and not _is_declined(spell, outcome):
            flags.append(f"a wild surge needs its effect applied. {surge}")
        if excess := _past_maximum(memory.strain, scene, caster):
            text += f" {excess}."
            flags.append(excess)
        return Resolution(outcome, text, fails=OUTCOMES[outcome], memory=pairs_of(memory), flags=tuple(flags))

    def release_odds(self, scene: Scene, caster: Mage) -> Odds:
        return self.odds(_spell(scene, caster))

    def recover(self, caster: Mage, week: int, phase: str) -> Strain:
        start = since(caster.memory.week, week)
        waiting = caster.memory.strain and week - start < caster.bridge.recovery_weeks
        return Strain(caster.memory.strain, start) if waiting else Strain()

    def describe(self, caster: Mage) -> str:
        most = caster.settings.max_strain
        return f"Strain {caster.memory.strain}{'' if most is None else f' of {most}'}"

    def limits(self, scene: Scene, caster: Mage) -> str:
        spell = _spell(scene, caster)
        bridge = caster.bridge
        base_dc = spell.dc - spell.total_strain + spell.always_paid
        surest = spell.bonus + 1 - base_dc
        odds = self.odds(replace(spell, strain=surest))
        is_sure = surest > 0 and odds.get("success", 0) + odds.get("critical-success", 0) == 1
        safe = f"Castings of Strain {surest} or less are safe." if is_sure else "No casting is quite safe."
        return (
            f"d20{spell.bonus:+} against DC {base_dc} + Strain, which is {bridge.strain_per_level} a level and "
            f"{bridge.strain_per_class} a class of area: DC {spell.dc} at level {scene.level}. {safe}"
        )


def _spell(scene: Scene, caster: Mage) -> WildSpell:
    bridge = caster.bridge
    bonus = bridge.base_bonus + bridge.bonus_per_tier * scene.tier + caster.settings.bonus
    return WildSpell(
        strain=bridge.strain_per_level * scene.level + bridge.strain_per_class * scene.aoe,
        school=max(scene.magic, key=scene.magic.__getitem__, default=""),
        targets=min(scene.targets, limits.NUMBER),
        **asdict(replace(caster.settings, bonus=bonus)),
    )


def _past_maximum(strain: int, scene: Scene, caster: Mage) -> str:
    most = caster.settings.max_strain
    invested = sum(scene.enchantments) * caster.bridge.strain_per_level
    if most is None or strain <= most - invested:
        return ""
    less = f" less {invested} invested in enchantments" if invested else ""
    return f"Strain {strain} is past the mage's maximum of {most}{less}"


def _channel(spell: WildSpell, dice: Dice, tables: Tables) -> tuple[str, str, str]:
    """The outcome, its whole report, and the part of that which tells of a surge."""
    outcome, check = _checks(spell, dice)
    surge = "" if outcome in ("success", "disrupted") else _surge(spell, outcome, dice, tables)
    strain = f"Takes {strain_taken(spell, outcome) or 'no'} Strain."
    parts = (f"{MEANINGS[outcome].capitalize()}: {check}.", surge, strain)
    return outcome, " ".join(filter(None, parts)), surge


def _checks(spell: WildSpell, dice: Dice) -> tuple[str, str]:
    if spell.stupefied:
        flat = dice.roll(20, "Stupefied check")
        if flat < 5 + spell.stupefied:
            return "disrupted", f"the Stupefied check is {flat} against DC {5 + spell.stupefied}"
    total = dice.roll(20, "Channeling check") + spell.bonus
    return degree(total - spell.dc), f"the Channeling check is {total} against DC {spell.dc}"


def _is_declined(spell: WildSpell, outcome: str) -> bool:
    return outcome == "critical-success" and spell.decline


def _surge(spell: WildSpell, outcome: str, dice: Dice, tables: Tables) -> str:
    if outcome == "failure":
        entry = dice.roll(30, "wild surge")
    else:
        entry = 2 * dice.total(2, 8, "wild surge") - (3 if outcome == "critical-failure" else 2)
    table = f"{spell.school} Wild Surge table".lstrip()
    result = f"{table}, {entry}: {'negative' if entry % 2 else 'positive'}, {severity(spell.total_strain)}"
    quoted = quote_entry(tables, f"wild-{spell.school}", entry)
    if _is_declined(spell, outcome):
        return f"{result}, which the caster declines.{quoted}"
    if spell.targets > 1:
        target = dice.roll(spell.targets, "surge target")
        result += f"; if it refers to the target, that is target {target} of {spell.targets}"
    elif not spell.targets:
        result += ", on the caster"
    optional = "; it may be declined" if outcome == "critical-success" else ""
    return f"{result}{optional}.{quoted}"


def _concentrate(spell: WildSpell, dice: Dice) -> Resolution:
    checks = [(dice.roll(20, "concentration") + spell.bonus, concentration_dc(damage)) for damage in spell.damage]
    working = ", ".join(f"{total} against DC {dc}" for total, dc in checks)
    if all(total >= dc for total, dc in checks):
        return Resolution("success", f"Concentration holds: {working}.")
    return Resolution("failure", f"Concentration breaks: {working}.", fails=True)


def _reaches(number: int) -> Fraction:
    """The chance that a d20 shows this or more."""
    return Fraction(min(max(21 - number, 0), 20), 20)


@lru_cache(maxsize=1024)
def _channel_odds(edge: int, stupefied: int) -> Odds:
    odds = die_odds(20, lambda d20: degree(d20 + edge))
    return behind(_reaches(5 + stupefied), odds, "disrupted") if stupefied else odds
