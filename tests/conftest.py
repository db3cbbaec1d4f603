import gc
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from openpyxl.formula.translate import Translator

from tests.support.play import Game, run_loe

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

SLOW_FOLDERS = {Path(__file__).with_name(name) for name in ("campaign", "web")}
"""Nearly every test in these sets up a campaign and writes its workbooks."""
MEMORY_DISK = Path("/dev/shm")
ROOM_NEEDED = 2 * 10**9


def pytest_configure():
    gc.disable()  # Until the tests are collected.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Otherwise each import of pandas starts threads that spin.
    # Every commit and every workbook waits for the disk, so temporary folders are kept in memory if there is room.
    if os.access(MEMORY_DISK, os.W_OK) and shutil.disk_usage(MEMORY_DISK).free > ROOM_NEEDED:
        tempfile.tempdir = os.environ["TMPDIR"] = str(MEMORY_DISK)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Files with slow tests run first, so that only short ones are left at the end to share among the cores."""
    for item in items:
        if item.path.parent in SLOW_FOLDERS:
            item.add_marker(pytest.mark.slow)
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    """Spare the collector the thousands of tests and modules, which all last until the end."""
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


def pytest_sessionfinish():
    """On its way out pytest searches for cycles five times. Once is enough to find a file that was left open."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _remember_shared_formulas():
    """openpyxl spends most of a load in writing out shared formulas for each row, and all forms have the same ones."""

    @cache
    def translator(formula, origin):
        made = Translator(formula, origin)
        made.translate_formula = cache(made.translate_formula)
        return made

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("openpyxl.worksheet._reader.Translator", translator)
        yield


@pytest.fixture
def loe():
    return run_loe


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path / "game")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What `loe demo` answers. Its folder is shared, so copy it before you change it."""
    return run_loe("demo", tmp_path_factory.mktemp("demo") / "example")
