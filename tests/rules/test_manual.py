"""The manual's account of the rules keeps up with the code."""

import re
from pathlib import Path

import msgspec

from loe.rules.house import HouseRules

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "docs" / "reference"
RULES = (REFERENCE / "rules.md").read_text(encoding="utf-8")
PROBLEMS = (REFERENCE / "problems.md").read_text(encoding="utf-8")


def test_every_house_rule_is_listed_with_its_default():
    for name, default in msgspec.to_builtins(HouseRules()).items():
        shown = (
            "" if isinstance(default, dict) else f"`{str(default).lower() if isinstance(default, bool) else default}`"
        )
        assert f"| `{name}` | {'none' if default == '' else shown}" in RULES


def test_every_code_that_the_rules_or_the_turn_raise_is_listed():
    source = "".join(
        f.read_text(encoding="utf-8") for part in ("rules", "engine") for f in ROOT.glob(f"loe/{part}/**/*.py")
    )
    codes = set(re.findall(r'(?:\.(?:fault|stop|warn)|Problem)\(\s*"([a-z-]+)",', source))
    assert codes >= {"lacks-magic", "mage-busy", "one-major-per-phase"}
    assert {code for code in codes if f"`{code}`" not in PROBLEMS} == set()


def test_every_file_that_the_rules_name_exists():
    named = re.findall(r"`([\w/]+\.py)`", RULES)
    assert named
    assert [name for name in named if not (ROOT / "tests" / "engine" / name).exists()] == []
