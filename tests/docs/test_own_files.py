"""The README's post and receipt, and the page on a player's own file, show what really happens."""

import re
from shutil import copytree

import pytest

from loe.shipped import shipped
from tests.support.guides import DOCS, follow


@pytest.fixture
def project(tmp_path):
    copytree(shipped("sheets") / "posts", tmp_path / "sheets" / "posts")
    return tmp_path


@pytest.mark.slow
def test_the_readmes_post_gets_the_receipt_that_it_shows(project, monkeypatch, capsys):
    readme = (DOCS.parent / "README.md").read_text("utf-8")
    section = re.search(r"^## From a wiki page and a post\n.*?(?=^## )", readme, re.MULTILINE | re.DOTALL)[0]
    assert (shipped("sheets") / "posts" / "Y1-M01.txt").read_text("utf-8") in section
    (page := project / "section.md").write_text(section, "utf-8")
    follow(page, project, monkeypatch, capsys)


@pytest.mark.slow
def test_the_page_on_a_players_own_file(project, monkeypatch, capsys):
    follow("reference/powers.md", project, monkeypatch, capsys)
