import shutil

import pytest

from tests.web.visiting import Site, found

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def founded(tmp_path_factory):
    found(folder := tmp_path_factory.mktemp("founded") / "game")
    return folder


@pytest.fixture
def folder(founded, tmp_path):
    return shutil.copytree(founded, tmp_path / "game")


@pytest.fixture
def site(folder):
    return Site(folder)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = [*OFFLINE, "--disable-gpu", "--no-first-run"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=flags)
