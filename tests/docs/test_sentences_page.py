"""The page on sentences says what the reader does."""

import re

import pytest

from loe.engine.orders.sentences import sentence
from scripts.sentence_reference import PAGE, reference
from tests.engine.test_sentences import READER

EXAMPLES = re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)


def test_the_table_of_phrases_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python -m scripts.sentence_reference"


def test_the_page_has_examples():
    assert EXAMPLES


@pytest.mark.parametrize(("written", "read"), EXAMPLES)
def test_each_example_is_read_as_the_page_says(written, read):
    assert sentence(READER.read(written).cells, READER) == read
