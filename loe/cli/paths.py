"""Paths as they are typed. Windows shells leave `~` and wildcards to the program, and only a path may be expanded."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from loe.rules.problems import Problem, refuse_if

_WILDCARDS = frozenset("*?")
"""No name on Windows can hold these. Square brackets are part of a name."""


def from_home(path: Path) -> Path:
    """Only `~` alone stands for the home folder: Excel's lock files start with one too."""
    return path.expanduser() if path.parts[:1] == ("~",) else path


def with_paths_expanded(arguments: Mapping[str, object]) -> dict[str, object]:
    problems: list[Problem] = []
    expanded = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, Path) and sys.platform == "win32":  # elsewhere a new file's name may hold a wildcard
            expanded[name] = _only_match(value, problems)
        elif isinstance(value, list) and all(isinstance(path, Path) for path in value):
            expanded[name] = [match for path in value for match in _matches(path, problems)]
    refuse_if(problems)
    return expanded


def _only_match(typed: Path, problems: list[Problem]) -> Path:
    matches = _matches(typed, problems)
    if len(matches) > 1:
        message = f"this matches {len(matches)} files, and one is needed here; name it"
        problems.append(Problem("unreadable", message, file=str(typed)))
    return matches[0] if matches else typed


def _matches(typed: Path, problems: list[Problem]) -> list[Path]:
    path = from_home(typed)
    pattern = str(path.relative_to(path.anchor))
    if _WILDCARDS.isdisjoint(pattern) or os.path.lexists(path):
        return [path]
    found = sorted(Path(path.anchor).glob(pattern.replace("[", "[[]").replace("**", "*")))
    if not found:
        problems.append(Problem("unreadable", "no file matches this; check the folder and the ending", file=str(typed)))
    return found
