"""`loe roll` and `loe odds`: a resolution module at its own game's table."""

import re
import textwrap
from fractions import Fraction
from itertools import groupby
from typing import Annotated

from typer import Argument, Option

from loe.cli.terminal import campaign_tables, emit, house_rules, pick
from loe.modules.attached import Standalone, find_module, parse_module
from loe.modules.dice import GivenDice, RandomDice, percent
from loe.modules.inputs import defaults_of, inputs_of, show_value
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem

BAR_WIDTH = 30
LONGEST_DENOMINATOR = 10**12

ModuleName = Annotated[
    str, Argument(metavar="MODULE", help="aethyr, wild, residue, isil, or one that another package adds.")
]
Pairs = Annotated[list[str] | None, Argument(metavar="NAME=VALUE", help="The module's inputs; --inputs lists them.")]
Explain = Annotated[bool, Option("--inputs", help="List the module's inputs, with their values, and stop.")]
Faces = Annotated[
    str | None,
    Option("--dice", metavar="5,7,9", help="Your own dice, in order. If one is missing, loe says which to roll."),
]


def roll(module: ModuleName, pairs: Pairs = None, faces: Faces = None, explain: Explain = False) -> None:
    """Resolve one casting in a module's own game terms. No campaign is needed.

    loe roll aethyr level=5 weave=storm steer=steady ability=3

    loe roll wild strain=4 bonus=4 school=Fire --dice 9,17

    loe roll residue er=10 energy=14

    loe roll isil --inputs
    """
    name = parse_module(module)
    if explain:
        _list_inputs(name)
        return
    given = [100 if face == "00" else parse_whole(face) for face in re.findall(r"[^\s,;]+", faces or "")]
    dice = RandomDice() if faces is None else GivenDice(given)
    result = Standalone(name, pairs or [], house_rules()).roll(campaign_tables(), dice)
    warnings = []
    if isinstance(dice, GivenDice) and dice.unused:
        warnings.append(Problem("unused-dice", f"these dice were not needed: {', '.join(map(str, dice.unused))}"))
    data = pick(result, "outcome", "fails", "text") | {
        "dice": [die.face for die in dice.rolls],
        "rolls": [pick(die, "purpose", "sides", "face") for die in dice.rolls],
        "warnings": [pick(warning, "code", "message") for warning in warnings],
    }
    groups = groupby(dice.rolls, key=lambda die: f"{die.purpose} (d{die.sides})")
    shown = (f"  {heading}: {', '.join(str(die.face) for die in some)}" for heading, some in groups)
    emit(data, [result.text, *shown, *(f"Warning: {warning}" for warning in warnings)])


def odds(module: ModuleName, pairs: Pairs = None, explain: Explain = False) -> None:
    """Show the exact odds of each outcome, in a module's own game terms. No campaign is needed.

    loe odds aethyr level=5 weave=storm ground=3/5 steer=embrace

    loe odds isil mr=3 sustained=1

    loe odds wild --inputs
    """
    name = parse_module(module)
    if explain:
        _list_inputs(name)
        return
    check = Standalone(name, pairs or [], house_rules())
    chances = check.odds()
    words = check.meanings()
    data = {"outcomes": {outcome: str(chance) for outcome, chance in chances.items()}}
    emit(data, bar_chart({words[outcome]: chance for outcome, chance in chances.items()}))


def bar_chart(odds: dict[str, Fraction]) -> list[str]:
    """A line for each outcome. Whatever can happen has a bar, and its exact fraction unless that is very long."""
    width = max(map(len, odds), default=0)
    lines = []
    for outcome, chance in odds.items():
        length = max(round(chance * BAR_WIDTH), 1) if chance else 0
        bar = "#" * length
        exact = str(chance) if 0 < chance < 1 and chance.denominator < LONGEST_DENOMINATOR else ""
        lines.append(f"{outcome:<{width}} {percent(chance):>6}  {bar:<{BAR_WIDTH}}  {exact}".rstrip())
    return lines


def _list_inputs(module: str) -> None:
    system = find_module(module)
    inputs = inputs_of(system.terms)
    defaults = defaults_of(system.terms)
    width = max(map(len, inputs), default=0)
    lines = [system.title]
    data = {}
    for name, spec in inputs.items():
        default = "" if defaults.get(name) is None else show_value(defaults[name])
        data[name] = {"meaning": spec.meaning, "values": spec.values, "default": default}
        note = f"; default {default}" if default else ""
        if name not in defaults:
            note = "; required"
        text = f"  {name:<{width}}  {spec.meaning} ({spec.values}{note})"
        lines += textwrap.wrap(text, 100, subsequent_indent=" " * (width + 4))
    emit({"inputs": data}, lines)
