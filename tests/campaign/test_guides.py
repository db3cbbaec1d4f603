"""The moderator's guide runs as it is printed, and the player's example orders cost what their notes say."""

import re
from shutil import copytree

import pytest

from loe.rules.amounts import parse_amounts
from loe.shipped import shipped
from scripts.forms import rows
from tests.support.edits import filled
from tests.support.formula_engines import by_formualizer
from tests.support.guides import DOCS, follow
from tests.support.powers import sent_out

pytestmark = pytest.mark.workbooks

AFTER_THE_GUIDE = ("campaigns", "corrections")


def test_the_moderators_commands_print_what_the_manual_shows(tmp_path, monkeypatch, capsys):
    copytree(shipped("sheets"), tmp_path / "sheets")
    follow("moderator.md", tmp_path, monkeypatch, capsys)
    for page in AFTER_THE_GUIDE:
        game = copytree(tmp_path / "game", tmp_path / page)
        follow(f"reference/{page}.md", game, monkeypatch, capsys)


def test_the_players_example_orders_are_accepted_at_the_costs_in_their_notes(game):
    pages = "".join((DOCS / page).read_text("utf-8") for page in ("player.md", "reference/orders.md"))
    text = re.sub(r"^\|[-|]+\|\n", "", pages, flags=re.MULTILINE)
    budget, mages, units, *others = map(rows, re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE))
    game.join("Vael", Budget=budget, Mages=mages, Units=units)
    game.join("Oshkai")
    examples = [table for table in others if "Action" in table[0]]
    assert examples
    for table in examples:
        for row, order in zip(table, game.run("submit", game.orders("Vael", table))["orders"], strict=True):
            stated = re.match(r"\d+ \w+(, \d+ \w+)*", row["Note"])
            assert (order["problems"], order["cost"]) == ([], parse_amounts(stated[0]) if stated else {}), row


def test_the_players_worked_year_is_what_the_grid_shows_and_the_turns_give(game):
    text = re.sub(r"^\|[-|]+\|\n", "", (DOCS / "player.md").read_text("utf-8"), flags=re.MULTILINE)
    budget, mages, units, *others = map(rows, re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE))
    plan = next(table for table in others if "Repeat" in table[0])
    lines = {line.pop("Ether"): list(map(int, line.values())) for line in next(t for t in others if "M12" in t[0])}
    blank = sent_out(game.join("Vael", Budget=budget, Mages=mages, Units=units)).read_bytes()

    first_try = by_formualizer(game.file(filled(blank, Orders=plan)))
    assert [row["Check"] for row in first_try[:4]] == ["Short of Ether in M6"] * 4
    assert first_try.closings("Ether")[5] == -3

    sent = game.file(filled(blank, Orders=[*plan[:-1], plan[-1] | {"Month": "M7"}]))
    grid = by_formualizer(sent)
    assert {label: grid.year["Ether", label][:12] for label in lines} == lines
    months = [game.run("turn", sent), *(game.turn() for _ in range(11))]
    for resource in ("Ether", "Geodes", "PP"):
        assert [month["balances"]["Vael"].get(resource, 0) for month in months] == grid.closings(resource)
