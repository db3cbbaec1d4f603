import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_every_path_on_the_architecture_page_exists():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w./]+(?:/|\.py))`", page)
    places = [ROOT, *(path.parent for path in (ROOT / "loe").rglob("__init__.py"))]
    assert len(paths) > 40
    assert [path for path in paths if not any((place / path).exists() for place in places)] == []


def test_no_two_public_classes_share_a_name():
    """But for those that every resolution module has."""
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "loe").rglob("*.py"))
    counts = Counter(name for source in sources for name in re.findall(r"^class ([A-Z]\w*)", source, re.MULTILINE))
    assert {name for name, count in counts.items() if count > 1} == {"Bridge", "Settings"}
