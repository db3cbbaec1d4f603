"""The README's post and receipt, and the imports on the page on files, show what really happens."""

import re
from shutil import copytree

import pytest

from loe.shipped import shipped
from tests.support.guides import DOCS, follow


@pytest.fixture
def project(tmp_path):
    copytree(shipped("sheets"), tmp_path / "sheets")
    return tmp_path


@pytest.mark.slow
def test_the_readmes_post_gets_the_receipt_that_it_shows(project, monkeypatch, capsys):
    readme = (DOCS.parent / "README.md").read_text("utf-8")
    section = re.search(r"^## From a wiki page and a post\n.*?(?=^## )", readme, re.MULTILINE | re.DOTALL)[0]
    assert (shipped("sheets") / "posts" / "Y1-M01.txt").read_text("utf-8") in section
    (page := project / "section.md").write_text(section, "utf-8")
    follow(page, project, monkeypatch, capsys)


@pytest.mark.slow
def test_the_page_on_files_imports_a_wiki_page_and_a_running_game(project, monkeypatch, capsys):
    follow("reference/files.md", project, monkeypatch, capsys)
