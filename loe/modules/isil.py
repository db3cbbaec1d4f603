"""Isil Breaks: d100 + 10 × MR + 10 × spells sustained, and the bridge that says when a casting breaks.

The rules are those of "Isil Break Rules", under CC BY-SA 3.0; the words are ours.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import Annotated, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from loe.modules.dice import Dice, Odds, behind, die_odds
from loe.modules.inputs import Input, named, one_of, pairs_of, several, week_stamp, whole, yes_no
from loe.modules.protocol import Caster, Module, Resolution, Scene, Sequel, since
from loe.modules.results import Span, Tables, quote_entry, table_key
from loe.rules import limits
from loe.rules.numbers import parse_whole
from loe.rules.text import join_with_and, plural

CHART = {
    25: "fizzle",
    50: "misdirection",
    75: "misshapen",
    90: "burnout",
    100: "isil-surge",
    110: "backlash",
    120: "physical-overload",
    130: "isil-concussion",
    150: "wild-force",
}
"""By the highest total that gives each."""
CATASTROPHE = "catastrophic-failure"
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
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
LINGERING = {
    "burnout": "−10 to Casting tests",
    "low-flow": "the area's Isil Flow is a step lower",
    "stunned": "stunned",
    "unconscious": "unconscious",
    "wild-force": "any failed Casting test is a break",
}


def _parse_spheres(text: str) -> object:
    if text.isdecimal():
        return tuple(f"sphere {number + 1}" for number in range(parse_whole(text, least=1, most=100)))
    return several(named("")).parse(text)


SHAPE = one_of("the spell's shape, for scatter", ("none", "blast", "cone"))
ALLIES = whole("allies in range", 0, 1_000_000)
ENEMIES = whole("enemies in range, other than the target", 0, 1_000_000)
WILLPOWER = whole("the caster's Willpower, tested on a d100", 0, 200)
SelfTargeted: TypeAlias = Annotated[bool, yes_no("whether the caster is the intended target")]


class Break(Struct, frozen=True):
    """A spell that breaks, in the Isil rules' own terms."""

    mr: Annotated[int, whole("the spell's MR", 0, 100)] = 0
    sustained: Annotated[int, whole("spells that the caster is sustaining", 0, 100)] = 0
    elements: Annotated[int, whole("the spell's Effect Elements", 1, 100)] = 1
    spheres: Annotated[
        tuple[str, ...], Input("the spell's spheres", "a count, or names with / between them", _parse_spheres)
    ] = ()
    allies: Annotated[int, ALLIES] = 0
    enemies: Annotated[int, ENEMIES] = 0
    shape: Annotated[str, SHAPE] = "none"
    self_targeted: SelfTargeted = False
    willpower: Annotated[int, WILLPOWER] = 30

    @property
    def modifier(self) -> int:
        """What is added to the d100 on the chart."""
        return 10 * self.mr + 10 * self.sustained


class BreakEffects(Struct, frozen=True):
    """What a break does, and what of it lasts some rounds."""

    text: str
    lingering: tuple[str, ...] = ()
    mr_loss: int = 0


def band(total: int) -> str:
    """Return the chart's outcome for a total."""
    return next((outcome for highest, outcome in CHART.items() if total <= highest), CATASTROPHE)


def aftermath(outcome: str, spell: Break, dice: Dice, tables: Tables) -> BreakEffects:
    """Make the further rolls that an outcome calls for, and describe what happens."""
    match outcome:
        case "fizzle":
            return BreakEffects("Only a feeble, harmless likeness of the spell appears.")
        case "misdirection":
            return BreakEffects(_misdirection(spell, dice))
        case "misshapen":
            hits = (f"element {n + 1} hits {_new_target(spell, dice)}" for n in range(spell.elements))
            return BreakEffects(f"The spell comes apart: {'; '.join(hits)}.")
        case "burnout":
            return BreakEffects(f"{_misdirection(spell, dice)} {_penalty(dice)}", ("burnout",))
        case "isil-surge":
            burnout = f"{_misdirection(spell, dice)} {_penalty(dice)}"
            rise = dice.roll(5, "MR increase")
            rounds = _rounds(dice, "lowered Isil Flow")
            text = f"{burnout} The spell's MR rises by {rise}, and the area's Isil Flow drops a step for {rounds}."
            return BreakEffects(text, ("burnout", "low-flow"))
        case "backlash":
            return _backlash(spell, dice)
        case "physical-overload":
            return _overload(spell, dice)
        case "isil-concussion":
            rounds = _rounds(dice, "unconscious")
            metres = dice.total(3, 10, "concussion radius")
            bystanders = f"all within {metres} m test Toughness at −10 or are stunned for a round"
            return BreakEffects(f"The caster is out cold for {rounds}; {bystanders}.", ("unconscious",))
        case "wild-force":
            return _wild_force(spell, dice)
    return _catastrophe(spell, dice, tables)


def lasting_odds(outcome: str, spell: Break) -> dict[BreakEffects, Fraction]:
    """Return the chances of those effects of an outcome that change the caster's later odds."""
    match outcome:
        case "isil-concussion":
            return {BreakEffects("", lingering=("unconscious",)): Fraction(1)}
        case "physical-overload":
            holds = Fraction(min(spell.willpower, 100), 100)
            return {BreakEffects(""): holds, BreakEffects("", lingering=("stunned",)): 1 - holds}
        case "backlash" if spell.self_targeted:
            return {BreakEffects("", mr_loss=face + 1): Fraction(1, 2) for face in (1, 2)}
    return {BreakEffects(""): Fraction(1)}


def _rounds(dice: Dice, state: str) -> str:
    return plural(dice.roll(5, f"rounds of {state}"), "round")


def _penalty(dice: Dice) -> str:
    return f"Casting tests are at −10 for {_rounds(dice, 'casting penalty')}."


def _misdirection(spell: Break, dice: Dice) -> str:
    return f"The spell hits {_new_target(spell, dice)}."


def _new_target(spell: Break, dice: Dice) -> str:
    d10 = dice.roll(10, "new target")
    if d10 == 1:
        return "the caster"
    if d10 == 10:
        return "its intended target"
    if d10 <= 4 and spell.allies:
        return "the closest ally"
    if d10 >= 7 and spell.enemies:
        return f"another enemy (number {dice.pick(spell.enemies, 'random enemy')} of {spell.enemies})"
    if spell.shape == "none":
        return "the surroundings"
    direction = COMPASS[dice.roll(8, "scatter direction") - 1]
    if spell.shape == "cone":
        return f"the surroundings to the {direction}"
    return f"the surroundings, {dice.roll(10, 'scatter distance') * spell.mr} m to the {direction}"


def _backlash(spell: Break, dice: Dice) -> BreakEffects:
    if not spell.self_targeted:
        return BreakEffects("The spell hits the caster instead.")
    damage = dice.roll(10, "backlash damage")
    loss = dice.roll(2, "MR loss") + 1
    harm = f"{damage} damage that ignores TB and AP, and loses {loss} MR for {_rounds(dice, 'MR loss')}"
    return BreakEffects(f"The caster, already its target, takes {harm}.", mr_loss=loss)


def _overload(spell: Break, dice: Dice) -> BreakEffects:
    text = _misdirection(spell, dice)
    test = dice.roll(100, "Willpower test")
    working = f"{test} against {spell.willpower}"
    if test <= spell.willpower:
        return BreakEffects(f"{text} The caster's Willpower holds ({working}).")
    stunned = f"stunned for {_rounds(dice, 'stun')}, with screams that unsettle all nearby"
    return BreakEffects(f"{text} The caster's Willpower fails ({working}): {stunned}.", ("stunned",))


def _wild_force(spell: Break, dice: Dice) -> BreakEffects:
    penalty = _penalty(dice)
    rounds = dice.roll(5, "rounds of repeats")
    hits = join_with_and(_new_target(spell, dice) for _ in range(rounds))
    text = (
        f"{penalty} Any failed one is a break. The spell repeats itself for {plural(rounds, 'round')}, hitting {hits}."
    )
    return BreakEffects(text, ("burnout", "wild-force"))


def _catastrophe(spell: Break, dice: Dice, tables: Tables) -> BreakEffects:
    """The text gives no die for its Catastrophic Tables: an imported one has its own, and otherwise it is a d100."""
    sphere = spell.spheres[dice.pick(len(spell.spheres), "sphere") - 1] if spell.spheres else ""
    name = table_key(f"isil-{sphere}")
    roll = dice.roll(tables[name].highest if name in tables else 100, "catastrophic table")
    return BreakEffects(f"Catastrophic table for {sphere or 'its sphere'}, {roll}.{quote_entry(tables, name, roll)}")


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
