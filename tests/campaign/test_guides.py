"""The moderator's guide runs as it is printed, and the player's example orders cost what their notes say."""

import re
from shutil import copytree

from loe.rules.amounts import parse_amounts
from loe.shipped import shipped
from scripts.forms import rows
from tests.support.guides import DOCS, follow

AFTER_THE_GUIDE = ("battles", "campaigns", "corrections")


def test_the_moderators_commands_print_what_the_manual_shows(tmp_path, monkeypatch, capsys):
    copytree(shipped("sheets"), tmp_path / "sheets")
    follow("moderator.md", tmp_path, monkeypatch, capsys)
    follow("reference/importing.md", tmp_path, monkeypatch, capsys)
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
