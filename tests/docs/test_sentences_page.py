"""The page of example orders says what the reader does."""

import re
from pathlib import Path

import pytest

from loe.engine.orders.sentences import sentence
from tests.support.sentences import READER

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "sentences.md"
EXAMPLES = re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)


def test_the_page_has_examples():
    assert EXAMPLES


@pytest.mark.parametrize(("written", "read"), EXAMPLES)
def test_each_example_is_read_as_the_page_says(written, read):
    assert sentence(READER.read(written).cells, READER) == read
