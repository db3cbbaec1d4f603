import pytest

from tests.support.harness import Play


@pytest.fixture
def play():
    return Play()


@pytest.fixture
def rivals():
    """Vael and Korr, with the same sheets."""
    return Play().join("Korr")
