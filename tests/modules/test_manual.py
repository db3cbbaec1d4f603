import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from loe.modules.attached import bridge_defaults
from loe.modules.inputs import show_value
from scripts import risk_table

ROOT = Path(__file__).parents[2]

USE_OMENS = """
import json, sys
from loe.modules import attached
from loe.modules.dice import GivenDice
from loe.modules.protocol import Scene
from loe.rules.house import HouseRules

rules, scene = HouseRules(), Scene({"Mental": 4}, 0, 2, True, 0)
attached.Attachment(attached.parse_module("wild")).odds(scene, {}, rules)
searched_for_ours = "importlib.metadata" in sys.modules
mage = attached.Attachment(attached.parse_module("Omens"), attached.parse_settings("omens", "warded=yes"))
print(json.dumps([
    searched_for_ours,
    str(attached.Standalone("omens", ["power=2"], rules).odds()["ill"]),
    str(mage.odds(scene, {}, rules)["ill"]),
    mage.resolve(scene, {}, rules, {}, GivenDice([1, 1])).fails,
    attached.bridge_defaults()["omens"]["levels_per_die"][0],
]))
"""


def test_the_risk_table_is_current():
    page = risk_table.PAGE.read_text(encoding="utf-8")
    assert page == risk_table.with_current_table(page), "run python scripts/risk_table.py"


def test_the_manual_gives_every_bridge_number_with_its_default():
    page = " ".join((ROOT / "docs" / "reference" / "modules.md").read_text(encoding="utf-8").split())
    for numbers in bridge_defaults().values():
        for name, (default, _) in numbers.items():
            assert (f"`{name}`" if isinstance(default, bool) else f"`{name}` ({show_value(default)})") in page


@pytest.mark.slow
def test_the_manuals_fifth_module_works_through_its_entry_point(tmp_path):
    page = (ROOT / "docs" / "writing-a-module.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    project = tomllib.loads(blocks["toml"])["project"]
    (tmp_path / "omens.py").write_text(blocks["python"], encoding="utf-8")
    installed = tmp_path / "loe_omens-1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n")
    [(group, points)] = project["entry-points"].items()
    (installed / "entry_points.txt").write_text(f"[{group}]\nomens = {points['omens']}\n")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    output = subprocess.check_output([sys.executable, "-c", USE_OMENS], env=environment)
    assert json.loads(output) == [False, "11/36", "1/36", True, 3]
