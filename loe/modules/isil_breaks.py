"""The chart of Isil Breaks and every roll that follows from it.

The rules are those of "Isil Break Rules", under CC BY-SA 3.0; the words are ours.
"""

from fractions import Fraction
from typing import Annotated, TypeAlias

from msgspec import Struct

from loe.modules.dice import Dice
from loe.modules.inputs import Input, named, one_of, several, whole, yes_no
from loe.modules.results import Tables, quote_entry, table_key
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
