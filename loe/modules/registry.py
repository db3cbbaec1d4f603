"""Finds modules by name: our four, then any that another package offers in the entry-point group `loe.modules`."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from loe.modules.inputs import parse_choice
from loe.modules.protocol import AnyModule, Module
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUILT_IN = {"aethyr": "Aethyr", "wild": "Wild", "residue": "Residue", "isil": "Isil"}
"""Each one's file, with its class."""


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
