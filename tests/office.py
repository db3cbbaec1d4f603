"""Headless LibreOffice, for tests that need files as a real spreadsheet saves them."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

SOFFICE = shutil.which("soffice") or shutil.which("libreoffice")
needs_office = pytest.mark.skipif(not SOFFICE, reason="LibreOffice is not installed")

_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
</item>
</oor:items>
"""


def convert(files, to, folder):
    """Recalculates the files and saves them in the folder as `to` (xlsx, ods, csv, pdf). Gives the new paths.

    Starting LibreOffice takes seconds, so pass many files at once. The test is skipped if it is not installed.
    """
    if not SOFFICE:
        pytest.skip("LibreOffice is not installed")
    files = [Path(file) for file in files]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        settings = Path(profile, "user", "registrymodifications.xcu")
        settings.parent.mkdir()
        settings.write_text(_ALWAYS_RECALCULATE, encoding="utf-8")
        private = f"-env:UserInstallation={Path(profile).as_uri()}"
        command = [SOFFICE, private, "--headless", "--convert-to", to, "--outdir", folder, *files]
        result = subprocess.run(command, capture_output=True, check=True, timeout=600)
    saved = [Path(folder, f"{file.stem}.{to.partition(':')[0]}") for file in files]
    assert all(path.exists() for path in saved), result.stderr
    return saved
