"""Commands that read the books."""

from typing import Annotated

import typer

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
