"""`loe backup` and `loe restore`."""

from pathlib import Path
from typing import Annotated

import typer

from loe.cli.output import Json, Options, campaign, emit, problem_lines


def backup(
    out: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A new zip, or a folder; by default, backups/.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Save the campaign as one zip. It is safe while the campaign is in use. The zip holds every secret."""
    path = campaign().backup(out)
    emit(as_json, {"backup": path}, [f"Wrote {path}. Keep a copy on another disk."])


def restore(
    file: Annotated[Path, typer.Argument(help="A zip made by loe backup.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Where to put it; by default, the -C folder.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the campaign there, keeping it under backups/.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Bring a campaign back from a backup, after auditing it."""
    from loe.campaign.services.backups import restore as restore_backup

    folder = folder or Options.folder
    kept, warnings = restore_backup(file, folder, replace=replace)
    lines = [f"Restored {folder}. Write its workbooks with: loe -C {folder} export"]
    if kept:
        lines.append(f"The campaign that was there is in {kept}.")
    lines += problem_lines(warnings, "warning")
    emit(as_json, {"folder": folder, "replaced": kept, "warnings": warnings}, lines)
