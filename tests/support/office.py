"""The outside programs that tests use. Without one its tests are skipped, unless LOE_REQUIRE_TOOLS is set, as in CI."""

import os
import shutil
import tempfile
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from scripts.office import SOFFICE, recalculate

REQUIRED = bool(os.environ.get("LOE_REQUIRE_TOOLS"))


def needs(program):
    return pytest.mark.skipif(not REQUIRED and not shutil.which(program), reason=f"{program} is not installed")


needs_office = needs(SOFFICE or "soffice")


def convert(files, to, folder, ending=""):
    """Has LibreOffice recalculate and save the files. Starting it takes seconds, so pass many at once."""
    if not SOFFICE and not REQUIRED:
        pytest.skip("LibreOffice is not installed")
    return recalculate([Path(file) for file in files], to, Path(folder), Path(_profile().name), ending)


@cache
def _profile():
    """One for each process, since LibreOffice takes longer to make a profile than to start."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def read_only(file, **options):
    """Given a path, openpyxl would leave the file open, and the warning would fail some later test."""
    return _opened(file.getvalue() if isinstance(file, BytesIO) else Path(file).read_bytes(), **options)


@lru_cache(maxsize=4)
def _opened(data, **options):
    return openpyxl.load_workbook(BytesIO(data), read_only=True, **options)
