"""A power's report and budget to post, from the campaign and from its workbook alone."""

from pathlib import Path

import pytest

from loe import player
from tests.support.edits import load
from tests.support.formula_engines import by_ironcalc
from tests.support.play import Game, codes, run_loe

pytestmark = pytest.mark.slow

BUDGET = [{"Resource": "Ether", "Balance": 100, "Monthly income": 5, "Monthly upkeep": 1}]
MAGES = [{"Name": "Orla", "Rank": "Oracle", "Magic": "D5 + Movement 3"}]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("reports") / "game")
    game.join("Vael", Budget=BUDGET, Mages=MAGES)
    game.join("Korr", Budget=[{"Resource": "Ether", "Balance": 7777}])
    spending = [{"Action": "spend", "Amount": "1 Ether", "Note": f"@everyone feast {n} {'x' * 60}"} for n in range(30)]
    sun = {"Action": "prepare", "Mage": "Orla", "Magic": "D5 + Movement 3", "Name": "[b]Sun"}
    game.turn(Vael=[*spending, sun], Korr=[{"Action": "spend", "Amount": "1 Ether", "Note": "a plot"}])
    return game


@pytest.fixture(scope="module")
def sent(game):
    return next(game.folder.rglob("Vael-Y1-M02.xlsx"))


def test_a_report_has_every_result_the_balances_and_what_is_coming_and_nothing_of_others(game):
    """The spell takes four months."""
    [text] = game.run("report", "Vael")["messages"]
    assert text.count("Spend 1 Ether") == 30 and "ready in Y1 M5" in text and "Before Y1 M1" in text
    assert not any(secret in text for secret in ("Korr", "777", "plot", "[b]Sun"))


def test_markdown_comes_in_parts_that_fit_discord_and_call_nobody(game):
    parts = game.run("report", "Vael", "--format", "markdown")["messages"]
    assert len(parts) > 1 and max(map(len, parts)) <= 2000
    assert "".join(parts).count("Spend 1 Ether") == 30 and "@everyone" not in "".join(parts)


@pytest.mark.parametrize("markup", ["bbcode", "markdown", "wiki"])
@pytest.mark.parametrize("command", ["report", "budget"])
def test_the_workbook_alone_gives_what_the_campaign_does(game, sent, command, markup):
    alone = run_loe(command, "--workbook", sent, "--format", markup)
    assert alone["messages"] and alone == game.run(command, "Vael", "--format", markup)


def test_a_workbook_with_no_recap_is_refused():
    released = Path(__file__).parents[1] / "fixtures" / "format-1" / "player.xlsx"
    assert codes(run_loe("report", "--workbook", released, exits=1)["problems"]) == ["no-state"]


def test_an_approved_ruling_is_counted_for_its_own_power_and_hidden_from_others(tmp_path):
    game = Game(tmp_path / "game")
    for name in ("Vael", "Korr"):
        game.join(name, Budget=[{"Resource": "Ether", "Balance": 10}], Mages=MAGES)
    field = {"Action": "enchant", "Mage": "Orla", "Magic": "D3", "Place": "Keep"}
    later = {"Action": "spend", "Amount": "5 Ether", "Month": "M3"}
    [question] = game.run("submit", game.orders("Vael", [field, later]))["questions"]
    game.run("rule", question["id"], "price", "--price", "8 Ether", "--reason", "a secret")
    game.run("export")
    vael, korr = (next(game.folder.rglob(f"{name}-Y1-M01.xlsx")) for name in ("Vael", "Korr"))
    for source in (game.run("budget", "Vael"), run_loe("budget", "--workbook", vael)):
        assert source["powers"]["Vael"]["resources"]["Ether"]["closing"]["M1"] == 2
    assert "runs short in Y1 M3" in str(list(load(vael)["Summary"].values))
    assert by_ironcalc(vael).closings("Ether")[:3] == [2, 2, -3]
    assert not player.forecast(korr).power_view.situation.rulings
