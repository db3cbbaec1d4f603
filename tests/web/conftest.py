import shutil

import pytest

from tests.support.visits import Site, found


@pytest.fixture(scope="session")
def founded(tmp_path_factory):
    found(folder := tmp_path_factory.mktemp("founded") / "game")
    return folder


@pytest.fixture
def folder(founded, tmp_path):
    return shutil.copytree(founded, tmp_path / "game")


@pytest.fixture
def site(folder):
    site = Site(folder)
    with site.client:  # One event loop for all its requests.
        yield site


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect

    from scripts.browser import chromium

    expect.set_options(timeout=30_000)
    with chromium() as launched:
        yield launched
