"""Headless LibreOffice, set to recalculate every formula: by default it trusts the saved values."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

SOFFICE = shutil.which("soffice") or shutil.which("libreoffice")

_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
</item>
</oor:items>
"""


def recalculate(files: Sequence[Path], to: str, folder: Path, profile: Path, ending: str = "") -> list[Path]:
    """Saves the files in the folder as `to` (xlsx, ods, csv, pdf), all in one process. Gives the new paths.

    If each sheet is saved by itself, `ending` is what LibreOffice adds to the name for the one that is wanted.
    """
    settings = profile / "user" / "registrymodifications.xcu"
    if not settings.exists():
        settings.parent.mkdir(parents=True)
        settings.write_text(_ALWAYS_RECALCULATE, encoding="utf-8")
    options = [f"-env:UserInstallation={profile.resolve().as_uri()}", "--headless", "--convert-to", to]
    command = [str(SOFFICE), *options, "--outdir", str(folder), *map(str, files)]
    environment = os.environ | {"MALLOC_TOP_PAD_": str(2**28)}  # Keeping freed memory saves it a fifth of its time.
    result = subprocess.run(command, capture_output=True, check=True, timeout=600, env=environment)
    saved = [folder / f"{file.stem}{ending}.{to.partition(':')[0]}" for file in files]
    assert all(path.exists() for path in saved), result.stderr
    return saved
