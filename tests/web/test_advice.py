"""Advice that fits the page that it is on."""

import ast
import re
from pathlib import Path

import pytest

import loe
from loe.rules.problems import Problem
from loe.rules.remedies import Remap, WayOut
from loe.web.shared.templates import TEMPLATES
from tests.support.check_page import CheckTab
from tests.support.visits import COMMAND_LINE, routes, spend, words

PACKAGE = Path(loe.__file__).parent
NEVER_ON_A_PAGE = ("cli/", "rules/remedies.py", "workbooks/write/", "formats/marked_copy.py")
TERMINAL_ONLY = {"--to <", "--power ", "to waive it: loe rule ", " waive --reason ...", "; run loe audit"}
"""Parts of what `loe event --help`, `loe cost`, `loe turn --dry-run` and `loe geodes` print."""
POWER = """# Fen
Ether: 10

## Mages
| Name | Rank | Magic | Tea |
|---|---|---|---|
| Oda | Master | Mental 3 | smoky |
"""
UNITS = """
## Army
| # | Name | Base cost | Advancement |
|---|---|---|---|
| 1 | Pikes | 1 | TL2 |
| 2 | Bows | 1 | TL2 |
"""


@pytest.mark.parametrize(
    ("text", "way_out"),
    [
        (POWER, "if it should count, rename it."),
        (POWER + UNITS, "rename it to Count, or delete it."),
    ],
    ids=["unread", "doubtful"],
)
def test_the_check_page_offers_none(text, way_out):
    tab = CheckTab()
    tab.go("/power")
    told = tab.send("/power", text=text)
    assert way_out in told
    assert "map" not in told


def test_a_players_page_offers_none(site):
    told = words(site.open("Vael").post("upload", file=("mine.csv", b"Action,Amount,Tea\nspend,1 Ether,smoky\n")))
    assert "'Tea' is not read" in told
    assert "map" not in told


def test_the_preview_of_an_import_offers_one(site):
    assert "add the mapping “Tea=COLUMN”" in words(site.open("moderator", "/powers").post("powers", text=POWER))


def test_a_refusal_for_want_of_money_names_no_field(site):
    site.send("Vael", spend(100), {"Action": "cast", "Mage": "Ysolde", "Magic": "Mental 3", "AoE": "II"})
    page = site.read("Vael")
    assert "refused" in page
    assert "Action:" not in page


def test_a_rule_saved_on_its_page_is_reported_without_doubting_it(site):
    site.open("moderator", "/rules").post("rules", **{"rules.moves_need_a_ruling": "yes"})
    page = site.read("moderator", "/preview")
    assert "moves_need_a_ruling was false, and is now true" in page
    assert "did not mean" not in page


def texts_of(path):
    """The strings in a module, but for its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return [node.value for node in constants if isinstance(node.value, str)]


def shown(problem, **page):
    return TEMPLATES.from_string("{{ problem|advice }}").render(problem=problem, **page)


def test_no_text_that_a_page_could_show_names_a_command_or_a_flag():
    modules = [
        path for path in PACKAGE.rglob("*.py") if not path.relative_to(PACKAGE).as_posix().startswith(NEVER_ON_A_PAGE)
    ]
    found = [(path.name, text) for path in modules for text in texts_of(path) if COMMAND_LINE.search(text)]
    assert len(modules) > 100
    assert [(name, text) for name, text in found if text not in TERMINAL_ONLY] == []


def test_no_template_names_a_command_or_shows_a_problem_as_the_terminal_does():
    templates = {path.name: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.html")}
    assert "base.html" in templates
    assert [
        name for name, text in templates.items() if COMMAND_LINE.search(text) or re.search(r"\.message\b", text)
    ] == []


@pytest.mark.parametrize("remedy", [*WayOut, Remap("Tea", ("Note", ""))], ids=str)
def test_every_remedy_is_worded_for_both_and_never_as_a_command_on_a_page(remedy):
    problem = Problem("unreadable", "it went wrong", remedy=remedy)
    assert problem.message.startswith("it went wrong; ")
    assert not COMMAND_LINE.search(shown(problem, takes_mapping=True))


def test_a_remedy_is_a_flag_in_the_terminal_and_a_link_for_the_moderator_alone():
    problem = Problem("unreadable", "<Vael> has no Salt", remedy=WayOut.UPDATE_POWER)
    assert str(problem) == "<Vael> has no Salt; use loe import --update"
    assert shown(problem) == "&lt;Vael&gt; has no Salt; import its file as an update."
    assert shown(problem, moderators_home="m/key") == (
        '&lt;Vael&gt; has no Salt; <a href="m/key/powers">import its file as an update</a>.'
    )


def test_every_link_of_a_remedy_leads_to_a_page(site):
    pages = {path.removeprefix("/m/{secret}") for _, path in routes(site, "m", "get")}
    assert {way_out.link for way_out in WayOut} <= pages
