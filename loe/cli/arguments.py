"""What the commands are given: the options that they share, the campaign's folder, and paths as they are typed."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from loe.cli.output import PROGRESS, Options
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, refuse_if

if TYPE_CHECKING:
    from loe.campaign import Campaign
    from loe.modules.results import Tables

CORES = min(os.cpu_count() or 1, 3)
"""No more are used, since each worker holds about 100 MB."""

_WILDCARDS = frozenset("*?")
"""No name on Windows can hold these. Square brackets are part of a name."""

Reason = Annotated[str, Option(help="Why. It goes into the ledger and the power's workbook.")]
Again = Annotated[
    bool, Option("--again", help="Accept last month's file once more, or a workbook from a run that was undone.")
]
Map = Annotated[
    list[str] | None,
    Option(
        "--map",
        metavar='"THEIRS=OURS"',
        help="Read a column or sheet with the player's own name as one of loe's. With nothing after the =, ignore it.",
    ),
]


def campaign() -> "Campaign":
    """Open the campaign in the folder that -C names, or else in this one."""
    from loe.campaign import Campaign

    return Campaign(Options.folder, progress=PROGRESS.update, cores=CORES)


def house_rules() -> HouseRules:
    """The campaign's house rules if the folder is one or was named with -C, or else the defaults."""
    if Options.folder == Path() and not Path("campaign.toml").exists():
        return HouseRules()
    from loe.campaign.settings import read_settings

    return read_settings(Options.folder).rules


def campaign_tables() -> "Tables":
    """The campaign's result tables, or none outside a campaign."""
    return campaign().tables() if (Options.folder / "campaign.toml").exists() else {}


def from_home(path: Path) -> Path:
    """Expand a leading `~`, but only if it stands alone: Excel's lock files start with one too."""
    return path.expanduser() if path.parts[:1] == ("~",) else path


def with_paths_expanded(arguments: Mapping[str, object]) -> dict[str, object]:
    """Expand `~` and wildcards in the arguments that are paths, since Windows shells leave that to the program."""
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
