"""An order with a column of its own is one new file, one registration and one column, as the architecture page says."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent

REGISTRATION = "from loe.engine.orders.actions.bless import BLESS\n\n_REGISTERED = (\n    BLESS,\n"
COLUMN = '    deity: str = OrderColumn("Deity", "Who is asked.", phrase="in the name of {}").as_field()\n'


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.slow
def test_bless_works_everywhere_after_three_edits(tmp_path):
    for folder in ("loe", "migrations", "scripts", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("fixtures"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    orders = tmp_path / "loe" / "engine" / "orders"
    shutil.copy(HERE / "bless.py", orders / "actions")
    edit(orders / "actions" / "__init__.py", "_REGISTERED = (\n", REGISTRATION)
    edit(orders / "order.py", "    note: str = ", f"{COLUMN}    note: str = ")

    command = [sys.executable, "-m", "pytest", "-q", "tests/extending/blessing.py"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
