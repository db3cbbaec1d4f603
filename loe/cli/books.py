"""Commands that read the books."""

from pathlib import Path
from typing import Annotated

import typer

from loe.cli.answers import answer
from loe.cli.output import Json, campaign, emit, problem_lines, progress_bar


def audit(
    replay: Annotated[bool, typer.Option("--replay", help="Also play every act again from its inputs.")] = False,
    as_json: Json = False,
) -> None:
    """Check every hash, sum and snapshot in the books."""
    with progress_bar() as progress:
        found = campaign(progress).audit(replay=replay)
    replayed = f", and {found.replayed:,} acts play again to the same result" if found.replayed else ""
    clean = f"The books are sound: {found.entries:,} entries and {found.documents:,} documents{replayed}."
    lines = [*(problem_lines(found.problems) or [clean]), *problem_lines(found.warnings, "warning")]
    emit(as_json, {name: getattr(found, name) for name in found.__struct_fields__}, lines)
    if found.problems:
        raise typer.Exit(1)


def statement(power: str, as_json: Json = False) -> None:
    """Show a power's entries, each with its cause and the running balance."""
    raise typer.Exit(2)


def geodes(as_json: Json = False) -> None:
    """Show where every geode in the game came from and went."""
    raise typer.Exit(2)


def export(
    format: Annotated[str, typer.Option(help="xlsx writes the workbooks again.")] = "xlsx",
    out: Annotated[Path | None, typer.Option(metavar="PATH")] = None,
    as_json: Json = False,
) -> None:
    """Write the workbooks again, or the ledger for other programs."""
    answer(as_json, campaign().export(out), {}, [])
