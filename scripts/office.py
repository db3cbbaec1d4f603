"""Headless LibreOffice, set to recalculate every formula: by default it trusts the saved values."""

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
_TIMER = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">
Sub TimeRecalculation(workbook As String, answer As String)
    Dim options(0) As New com.sun.star.beans.PropertyValue
    options(0).Name = "Hidden"
    options(0).Value = True
    book = StarDesktop.loadComponentFromURL(workbook, "_blank", 0, options())
    start = GetSystemTicks()
    For lap = 1 To 10
        book.calculateAll()
    Next
    Open answer For Output As #1
    Print #1, CLng(GetSystemTicks() - start)
    Close #1
    book.close(True)
    StarDesktop.terminate()
End Sub
</script:module>
"""


def recalculation_seconds(file: Path, profile: Path) -> float:
    """To work out every formula of an open workbook: the mean of ten. `recalculate` must have made the profile."""
    (profile / "user" / "basic" / "Standard" / "Module1.xba").write_text(_TIMER, encoding="utf-8")
    answer = profile.resolve() / "milliseconds.txt"
    answer.unlink(missing_ok=True)
    macro = f'macro:///Standard.Module1.TimeRecalculation("{file.resolve().as_uri()}","{answer.as_uri()}")'
    command = [str(SOFFICE), f"-env:UserInstallation={profile.resolve().as_uri()}", "--headless", macro]
    subprocess.run(command, capture_output=True, check=True, timeout=60)
    return int(answer.read_text(encoding="utf-8")) / 1000 / 10


def recalculate(files: Sequence[Path], to: str, folder: Path, profile: Path) -> list[Path]:
    """Saves the files in the folder as `to` (xlsx, ods, csv, pdf), all in one process. Gives the new paths."""
    settings = profile / "user" / "registrymodifications.xcu"
    if not settings.exists():
        settings.parent.mkdir(parents=True)
        settings.write_text(_ALWAYS_RECALCULATE, encoding="utf-8")
    options = [f"-env:UserInstallation={profile.resolve().as_uri()}", "--headless", "--convert-to", to]
    command = [str(SOFFICE), *options, "--outdir", str(folder), *map(str, files)]
    result = subprocess.run(command, capture_output=True, check=True, timeout=600)
    saved = [folder / f"{file.stem}.{to.partition(':')[0]}" for file in files]
    assert all(path.exists() for path in saved), result.stderr
    return saved
