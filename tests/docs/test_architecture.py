import re
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_every_path_on_the_architecture_page_exists():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w./]+(?:/|\.py))`", page)
    places = [ROOT, *(path.parent for path in (ROOT / "loe").rglob("__init__.py"))]
    assert len(paths) > 40
    assert [path for path in paths if not any((place / path).exists() for place in places)] == []
