"""What every command shares: the campaign's folder, the --json flag and the two ways of answering."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from loe.reports.markup import TextWriter, Tone
from loe.rules.house import HouseRules
from loe.rules.problems import Problem

if TYPE_CHECKING:
    from loe.campaign import Campaign
    from loe.campaign.publication import Progress
    from loe.modules.table_import import Tables
    from loe.reports.document import Document

MOST_CORES = 3
"""Each worker that writes workbooks holds about 100 MB."""

_COLOURS = {Tone.GOOD: "green", Tone.BUSY: "cyan", Tone.CAUTION: "yellow", Tone.ALARM: "red"}

Json = Annotated[bool, typer.Option("--json", help="Answer with one JSON object and nothing else.")]
Reason = Annotated[str, typer.Option(help="Why. It goes into the ledger and the power's workbook.")]
Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar='"THEIRS=OURS"',
        help="Read a column or sheet with the player's own name as one of loe's. With nothing after the =, ignore it.",
    ),
]


class Options:
    """What was given before the command's name."""

    folder = Path()


def campaign(progress: "Progress | None" = None) -> "Campaign":
    from loe.campaign import Campaign

    return Campaign(Options.folder, progress=progress, cores=min(os.cpu_count() or 1, MOST_CORES))


def house_rules() -> HouseRules:
    """The campaign's, if the folder is one or was named with -C; else the defaults."""
    if Options.folder == Path() and not Path("campaign.toml").exists():
        return HouseRules()
    from loe.campaign.settings import read_settings

    return read_settings(Options.folder).rules


def campaign_tables() -> "Tables":
    return campaign().tables() if (Options.folder / "campaign.toml").exists() else {}


def _plain(value: object) -> object:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if isinstance(value, Path):
        return str(value)
    raise NotImplementedError(type(value))


def _in_ascii(document: str) -> str:
    """The same JSON, which PowerShell cannot garble by reading it in another code page."""
    return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0]).strip('"'), document)


def emit(as_json: bool, data: Mapping[str, Any], lines: Iterable[str]) -> None:
    if as_json:
        encoder = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")
        typer.echo(_in_ascii(encoder.encode({"problems": [], **data}).decode()))
    else:
        for line in lines:
            typer.echo(line)


class _Terminal(TextWriter):
    """Plain text in colour. Typer drops the colours when the output is not a terminal."""

    def text(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        return typer.style(super().text(text), fg=_COLOURS[tone]) if tone in _COLOURS else super().text(text)

    def label(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        return typer.style(super().text(text), fg=_COLOURS.get(tone), bold=True)


def terminal_lines(document: "Document") -> Iterator[str]:
    """A report as the terminal shows it."""
    return map(str, document.passages(_Terminal()))


def numbers(amounts: Mapping[str, Decimal]) -> dict[str, Decimal]:
    """Without trailing zeros, so that whole amounts are whole in JSON."""
    return {name: Decimal(f"{amount.normalize():f}") for name, amount in amounts.items()}


def problem_lines(problems: Iterable[Problem], label: str = "problem", indent: str = "") -> list[str]:
    colour = "yellow" if label == "warning" else "red"
    return [f"{indent}{typer.style(label, fg=colour)}: {problem}" for problem in problems]


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Draws a bar on a terminal and does nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda what, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda what, done, total: bar.update(task, description=what, completed=done, total=total)
