"""Isil Breaks: d100 + 10 × MR + 10 × spells sustained, and the bridge that says when a casting breaks."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import Annotated, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from loe.modules.chances import Odds, behind, die_odds
from loe.modules.dice import Dice
from loe.modules.inputs import Input, one_of, pairs_of, several, whole, yes_no
from loe.modules.isil_breaks import (
    ALLIES,
    CATASTROPHE,
    CHART,
    ENEMIES,
    LINGERING,
    SHAPE,
    WILLPOWER,
    Break,
    BreakEffects,
    SelfTargeted,
    aftermath,
    band,
    lasting_odds,
)
from loe.modules.protocol import Caster, Module, Resolution, Scene, Sequel, since, week_stamp
from loe.modules.results import Span, Tables
from loe.rules import limits

FAILURES = ("fizzle", "isil-concussion", CATASTROPHE)
MEANINGS = {
    "no-break": "works",
    "incapacitated": "lost to an earlier break",
    "fizzle": "lost in a fizzle",
    "misdirection": "works on a random target",
    "misshapen": "works in parts on random targets",
    "burnout": "works on a random target with burnout",
    "isil-surge": "works on a random target with an Isil Surge",
    "backlash": "works on the caster",
    "physical-overload": "works on a random target and may stun the caster",
    "isil-concussion": "lost with the caster knocked out",
    "wild-force": "works and repeats out of control",
    CATASTROPHE: "lost in a catastrophe",
}
DOUBLES = frozenset({*range(11, 100, 11), 100})


class Settings(Struct, frozen=True):
    """What a mage chooses once, for all of her breaks."""

    willpower: Annotated[int, WILLPOWER] = 30
    allies: Annotated[int | None, ALLIES] = None
    enemies: Annotated[int | None, ENEMIES] = None
    shape: Annotated[str | None, SHAPE] = None
    self_targeted: SelfTargeted = False


class Bridge(Struct, frozen=True):
    """The campaign's numbers that say when a casting breaks, and at what MR."""

    levels_per_mr: Annotated[int, whole("the MR is the Casting Level divided by this, rounded up", 1, 100)] = 2
    minor_castings_break: Annotated[bool, yes_no("whether minor castings can break, as major ones do")] = False


class Lingering(Struct, frozen=True):
    """A mage's memory: what her breaks have left on her until the phase ends."""

    effects: Annotated[tuple[str, ...], several(one_of("what lasts for the phase", LINGERING))] = ()
    mr_loss: Annotated[int, whole("MR lost for the phase", 0, limits.NUMBER)] = 0
    phase: Annotated[str, Input("the phase in which they arose", "a label", str)] = ""
    week: Annotated[int | None, week_stamp("that phase's week")] = None

    @property
    def incapacitated(self) -> bool:
        """Whether she cannot cast at all."""
        return "stunned" in self.effects or "unconscious" in self.effects

    def __str__(self) -> str:
        loss = [f"MR lowered by {self.mr_loss}"] if self.mr_loss else []
        return "; ".join([*(LINGERING[effect] for effect in self.effects), *loss])


Mage: TypeAlias = Caster[Settings, Bridge, Lingering]
_CLEAR = Lingering()


class Isil(Module[Break, Settings, Bridge, Lingering]):
    """The `isil` module. A casting breaks on a double on a d100."""

    title = "Isil Breaks"
    outcomes: Mapping[str, bool] = {outcome: outcome in FAILURES for outcome in (*CHART.values(), CATASTROPHE)}
    bridge_outcomes: Mapping[str, bool] = {"no-break": False, "incapacitated": True}
    meanings = MEANINGS
    tables: Mapping[str, Span] = {"isil-SPHERE": Span(1, 100, "own")}
    terms = Break
    settings = Settings
    bridge = Bridge
    memory = Lingering

    def roll(self, terms: Break, dice: Dice, tables: Tables) -> Resolution:
        outcome, result = _break(terms, dice, tables)
        return Resolution(outcome, result.text, fails=outcome in FAILURES)

    def odds(self, terms: Break) -> Odds:
        return dict(_chart_odds(terms.modifier))

    def release(self, scene: Scene, caster: Mage, dice: Dice, tables: Tables) -> Resolution:
        held = _in_force(scene, caster)
        memory = pairs_of(caster.memory)
        if held.incapacitated:
            text = f"The casting fails. From an earlier break: {held}."
            return Resolution("incapacitated", text, fails=True, memory=memory)
        note = f" From an earlier break: {held}." if held is not _CLEAR else ""
        if not _can_break(scene, caster):
            return Resolution("no-break", f"No break: a minor casting risks none.{note}", memory=memory)
        d100 = dice.roll(100, "break check")
        if d100 not in DOUBLES:
            return Resolution("no-break", f"No break: {d100} is not a double.{note}", memory=memory)
        outcome, result = _break(_spell(scene, caster), dice, tables)
        return Resolution(
            outcome,
            f"A break, on {d100}. {result.text}{note}",
            fails=outcome in FAILURES,
            memory=pairs_of(_after(result, scene, caster)),
            flags=() if outcome == "fizzle" else (f"an Isil Break needs its effect applied. {result.text}",),
        )

    def release_odds(self, scene: Scene, caster: Mage) -> Odds:
        if _in_force(scene, caster).incapacitated:
            return {"incapacitated": Fraction(1)}
        if not _can_break(scene, caster):
            return {"no-break": Fraction(1)}
        return dict(_release_odds(_spell(scene, caster).modifier))

    def release_sequels(self, scene: Scene, caster: Mage) -> dict[Sequel, Fraction]:
        spell = _spell(scene, caster)
        fails = {**self.bridge_outcomes, **self.outcomes}
        sequels: dict[Sequel, Fraction] = {}
        for outcome, chance in self.release_odds(scene, caster).items():
            for lasting, share in lasting_odds(outcome, spell).items():
                sequel = Sequel.remembering(_after(lasting, scene, caster), fails=fails[outcome])
                sequels[sequel] = sequels.get(sequel, 0) + chance * share
        return sequels

    def recover(self, caster: Mage, week: int, phase: str) -> Lingering:
        memory = caster.memory
        start = since(memory.week, week)
        lasts = memory.phase == _label(phase) if phase else start == week
        return replace(memory, week=start) if lasts and (memory.effects or memory.mr_loss) else _CLEAR

    def describe(self, caster: Mage) -> str:
        return f"Until the phase ends: {caster.memory}"

    def limits(self, scene: Scene, caster: Mage) -> str:
        chance = f"breaks {len(DOUBLES)} times in 100"
        sustained = _spell(scene, caster).sustained
        worse = f" Sustaining {sustained} makes a break worse." if sustained else ""
        if caster.bridge.minor_castings_break:
            return f"Any casting {chance}.{worse}"
        return f"Any number of minor castings are safe. A major one {chance}.{worse}"


def _label(phase: str) -> str:
    """Without the characters that separate a memory's pairs."""
    return re.sub(r"[\s,;=]+", "-", phase)


def _in_force(scene: Scene, caster: Mage) -> Lingering:
    return caster.memory if scene.phase and caster.memory.phase == _label(scene.phase) else _CLEAR


def _after(result: BreakEffects, scene: Scene, caster: Mage) -> Lingering:
    if not scene.phase or not (result.lingering or result.mr_loss):
        return caster.memory
    held = _in_force(scene, caster)
    return Lingering(
        effects=tuple(dict.fromkeys(held.effects + result.lingering)),
        mr_loss=held.mr_loss + result.mr_loss,
        phase=_label(scene.phase),
        week=scene.week,
    )


def _can_break(scene: Scene, caster: Mage) -> bool:
    return scene.major or caster.bridge.minor_castings_break


def _spell(scene: Scene, caster: Mage) -> Break:
    own = caster.settings
    nearby = 1 if scene.phase else 0
    mr = ceil(Fraction(scene.level, caster.bridge.levels_per_mr))
    return Break(
        mr=max(0, mr - _in_force(scene, caster).mr_loss),
        sustained=len(scene.enchantments) + scene.summonings,
        elements=len(scene.magic),
        spheres=tuple(scene.magic),
        allies=nearby if own.allies is None else own.allies,
        enemies=nearby if own.enemies is None else own.enemies,
        shape=own.shape or ("blast" if scene.aoe else "none"),
        self_targeted=own.self_targeted,
        willpower=own.willpower,
    )


def _break(spell: Break, dice: Dice, tables: Tables) -> tuple[str, BreakEffects]:
    d100 = dice.roll(100, "Isil Break")
    total = d100 + spell.modifier
    outcome = band(total)
    result = aftermath(outcome, spell, dice, tables)
    heading = f"{outcome.replace('-', ' ').title()} ({d100} + {spell.modifier} = {total})."
    return outcome, replace(result, text=f"{heading} {result.text}")


@lru_cache(maxsize=256)
def _chart_odds(modifier: int) -> Odds:
    return die_odds(100, lambda d100: band(d100 + modifier))


@lru_cache(maxsize=256)
def _release_odds(modifier: int) -> Odds:
    return behind(Fraction(len(DOUBLES), 100), _chart_odds(modifier), "no-break")
