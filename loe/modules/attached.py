"""How the rest of loe finds a module and calls it: attached to a mage, or on its own at its own game's table."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct

from loe.modules.dice import Dice, Odds, SecretDice
from loe.modules.inputs import defaults_of, inputs_of, pairs_of, parse_choice, read, read_values, show_value
from loe.modules.protocol import AnyModule, Caster, Memory, Module, Resolution, Scene, Sequel
from loe.modules.results import Tables
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.text import join_with_and, name_key

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


BUILT_IN = {"aethyr": "Aethyr", "wild": "Wild", "residue": "Residue", "isil": "Isil"}
"""Our modules' files, with their classes. Other packages offer theirs in the entry-point group `loe.modules`."""
TRIALS = 200
"""Releases that are played to estimate the sequels of a module whose dice cannot all be tried."""


@cache
def _offered() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="loe.modules")}


def module_names() -> list[str]:
    """List the built-in modules, then the installed ones."""
    return [*BUILT_IN, *sorted(_offered().keys() - BUILT_IN)]


def parse_module(text: str) -> str:
    """Read a module's name. Installed packages are searched only if it is not a built-in one."""
    return name_key(text) if name_key(text) in BUILT_IN else parse_choice("module", text, module_names())


@cache
def find_module(name: str) -> AnyModule:
    """Load a module by its proper name, or raise `Refused` if it is missing or broken."""
    if name in BUILT_IN:
        module: AnyModule = getattr(import_module(f"loe.modules.{name}"), BUILT_IN[name])()
        return module
    if name not in _offered():
        choices = join_with_and(module_names(), "or")
        message = f"the module '{name}' is not installed; install its package, or give the mage one of {choices}"
        raise Refused(Problem("unknown-module", message))
    point = _offered()[name]
    try:
        module = point.load()()
        if not isinstance(module, Module):
            raise TypeError("it is not a subclass of Module")
    except Exception as error:
        message = f"the module '{name}' ({point.value}) does not load: {error}; repair or uninstall its package"
        raise Refused(Problem("unknown-module", message)) from error
    return module


class Attachment(Struct, frozen=True, omit_defaults=True):
    """The module that a mage uses, with her settings for it."""

    module: str
    settings: dict[str, str] = {}

    def resolve(self, scene: Scene, memory: Memory, rules: HouseRules, tables: Tables, dice: Dice) -> Resolution:
        """Roll one release of a mage's."""
        caster = self._caster(memory, scene.tier, rules, scene.week, scene.phase)
        return find_module(self.module).release(scene, caster, dice, tables)

    def odds(self, scene: Scene, memory: Memory, rules: HouseRules) -> Odds:
        """Return the exact chance of each outcome that this release can have, in the module's order."""
        caster = self._caster(memory, scene.tier, rules, scene.week, scene.phase)
        chances = find_module(self.module).release_odds(scene, caster)
        return {outcome: chances[outcome] for outcome in outcomes(self.module) if chances.get(outcome)}

    def sequels(self, scene: Scene, memory: Memory, rules: HouseRules) -> tuple[dict[Sequel, Fraction], bool]:
        """Return the chance of each sequel of this release, and whether those chances are estimates."""
        system = find_module(self.module)
        caster = self._caster(memory, scene.tier, rules, scene.week, scene.phase)
        try:
            return system.release_sequels(scene, caster), False
        except Refused:
            trials = (system.release(scene, caster, SecretDice("", str(trial)), {}) for trial in range(TRIALS))
            counts = Counter(map(Sequel.of, trials))
            return {sequel: Fraction(count, TRIALS) for sequel, count in counts.items()}, True

    def recovered(self, memory: Memory, week: int, tier: int, rules: HouseRules) -> Memory:
        """Return the memory as of that week, which is empty once she has recovered."""
        return pairs_of(self._caster(memory, tier, rules, week).memory) if memory else {}

    def describe_memory(self, memory: Memory, week: int, tier: int, rules: HouseRules) -> str:
        """Put what is left of her memory in that week into plain words."""
        if not memory:
            return ""
        caster = self._caster(memory, tier, rules, week)
        return find_module(self.module).describe(caster) if pairs_of(caster.memory) else ""

    def describe_limits(self, scene: Scene, memory: Memory, rules: HouseRules) -> str:
        """Say what sets her risk, and what she can safely do."""
        caster = self._caster(memory, scene.tier, rules, scene.week, scene.phase)
        return find_module(self.module).limits(scene, caster)

    def cleanse(self, memory: Memory, amount: Fraction) -> Memory:
        """Return her memory after an Essence spell. Pass the memory as `recovered` gives it."""
        system = find_module(self.module)
        return pairs_of(system.cleanse(_typed(system.memory, tuple(memory.items()), "memory"), amount))

    def _caster(
        self, memory: Memory, tier: int, rules: HouseRules, week: int, phase: str = ""
    ) -> Caster[Any, Any, Any]:
        system = find_module(self.module)
        settings = _typed(system.settings, tuple(self.settings.items()), "setting")
        bridge = bridge_numbers(self.module, rules)
        caster = Caster(tier, settings, bridge, _typed(system.memory, tuple(memory.items()), "memory"))
        return Caster(tier, settings, bridge, system.recover(caster, week, phase)) if memory else caster


def parse_settings(module: str, text: str) -> dict[str, str]:
    """Read settings such as `steer=steady, ability=3`. Names and values come back in their proper spelling."""
    values = read_values(find_module(module).settings, [text], f"{module} setting")
    return {name: show_value(value) for name, value in values.items()}


def parse_memory(module: str, text: str) -> Memory:
    """Read a mage's memory as it is typed, such as `strain=3`."""
    return pairs_of(read(find_module(module).memory, [text], f"{module} memory"))


def show_pairs(pairs: dict[str, str]) -> str:
    """Write settings or a memory as they would be typed."""
    return ", ".join(f"{name}={value}" for name, value in pairs.items())


def outcomes(module: str) -> dict[str, bool]:
    """Return each outcome that a release can have, with whether the casting fails."""
    system = find_module(module)
    return {**system.bridge_outcomes, **system.outcomes}


def meaning(module: str, outcome: str) -> str:
    """Put an outcome into plain words, such as `works with a surge`."""
    effect = "lost" if outcomes(module).get(outcome) else "works"
    return find_module(module).meanings.get(outcome, f"{effect} ({outcome})")


def bridge_defaults() -> dict[str, dict[str, tuple[int | bool | str, str]]]:
    """Return each module's bridge numbers, each as its default and a comment for campaign.toml."""
    numbers: dict[str, dict[str, tuple[int | bool | str, str]]] = {}
    for module in module_names():
        kind = find_module(module).bridge
        for name, spec in inputs_of(kind).items():
            comment = f"{spec.meaning[:1].upper()}{spec.meaning[1:]}."
            numbers.setdefault(module, {})[name] = (cast(int | bool | str, defaults_of(kind)[name]), comment)
    return numbers


def bridge_numbers(module: str, rules: HouseRules) -> Any:
    """Return the module's `bridge` Struct, with the campaign's changes."""
    changes = rules.bridges.get(module)
    pairs = tuple((name, str(value)) for name, value in changes.items()) if changes else ()
    return _typed(find_module(module).bridge, pairs, "number")


def check_bridges(rules: HouseRules) -> list[Problem]:
    """List the faults in the `bridges` of campaign.toml."""
    problems = []
    for module in rules.bridges:
        try:
            proper = parse_module(module)
            if proper != module:
                raise Unreadable(f"the module is spelled {proper}; write it so")
            bridge_numbers(module, rules)
        except (Unreadable, Refused) as error:
            problems.append(Problem("unreadable", f"bridges.{module}: {error}"))
    return problems


class Standalone:
    """One roll in a module's own game's terms, from `name=value` pairs. Bridge numbers are their defaults."""

    def __init__(self, module: str, pairs: Iterable[str], rules: HouseRules) -> None:
        self._name = module
        self._system = system = find_module(module)
        bridge = bridge_numbers(module, rules)
        shared = {name: getattr(bridge, name) for name in inputs_of(system.terms) if name in inputs_of(system.bridge)}
        self._terms = read(system.terms, pairs, f"{module} input", shared)
        system.check(self._terms)

    def roll(self, tables: Tables, dice: Dice) -> Resolution:
        """Roll it."""
        return self._system.roll(self._terms, dice, tables)

    def odds(self) -> Odds:
        """Return the chance of every outcome of the module, in its order, even those that cannot happen."""
        return dict.fromkeys(self._system.outcomes, Fraction(0)) | self._system.odds(self._terms)

    def meanings(self) -> dict[str, str]:
        """Put each outcome into plain words."""
        usual = {outcome: meaning(self._name, outcome) for outcome in self._system.outcomes}
        return {**usual, **self._system.other_meanings(self._terms)}


@lru_cache(maxsize=4096)
def _typed(kind: type[Struct], pairs: tuple[tuple[str, str], ...], what: str) -> Any:
    """Build a Struct from stored pairs. Values are cached one by one, since a memory changes one at a time."""
    try:
        return kind(**{name: _value(kind, name, text) for name, text in pairs})
    except (KeyError, Unreadable):
        return read(kind, map("=".join, pairs), what)


@lru_cache(maxsize=4096)
def _value(kind: type[Struct], name: str, text: str) -> object:
    return inputs_of(kind)[name].parse(text)
