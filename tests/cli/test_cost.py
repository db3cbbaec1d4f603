"""`loe cost`."""

import shlex
from decimal import Decimal

import pytest

from loe.cli import main
from tests.support.messages import suggesting
from tests.support.play import Game, codes, run_loe

MAGES = """
    | Name  | Rank   | Magic      | Free AoE | Preparation speed | Module |
    | Wren  | Master | D5, Move 3 | 1        | 2                 | wild   |
    | Twain | Adept  | D3         |          |                   |        |
"""


def cost(line, exits=0, run=run_loe):
    return run("cost", *shlex.split(line), exits=exits)


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("cost") / "game", "--set", "summoned_being_currency=Ether")
    game.join("Vael", Mages=MAGES)
    game.join("Korr", Mages="| Name | Rank | Magic |\n| Twain | Oracle | D5 |")
    return game


@pytest.mark.parametrize(
    ("line", "price", "weeks"),
    [
        ("spell --magic D3", {}, 0),
        ("spell --magic 'Mental 5 + Movement 4' --aoe V", {"Ether": 11}, 20),
        ("spell --magic D4 --aoe '500 people' --free-aoe 1", {"Ether": 2}, 1),
        ("spell --magic D5 --aoe 5 --doomsday", {"Geodes": 5, "Ether": 25}, 4),
        ("enchantment --base 1 --advancement TL2 --ml 4", {"Ether": 6}, 1),
        ("enchantment --base 2 --advancement 3 --ml 5 --capabilities 2 --year", {"Ether": 48}, 4),
        ("summoning --magic Cr5 --base 2 --advancement 4", {"Ether": 7, "PP": 8}, 20),
        ("summoning --magic Cr5 --base 2 --advancement 4 --bargain", {"Ether": 7, "PP": 8}, 1),
        ("summoning --magic Cr1 --base 1 --advancement 1 --quantity 1/3", {"Ether": 1, "PP": Decimal("0.3334")}, 4),
        ("artifice --base 2 --capabilities 1 --ml 4 --quantity 2", {"PP": 24}, 60),
        ("artifice --base 2 --ml 3 --geodes", {"PP": 6, "Geodes": 2}, 24),
        ("artifice --base 2 --ml 5 --starting", {"PP": 10}, 0),
    ],
)
def test_a_quote_gives_the_cost_and_the_weeks(line, price, weeks):
    answer = cost(line)
    assert (answer["cost"], answer["weeks"], answer["problems"]) == (price, weeks, [])


@pytest.mark.parametrize(("line", "level", "major"), [("D3 --aoe I", 3, False), ("D2+Me2", 4, True)])
def test_a_spells_quote_gives_its_level_and_whether_it_is_major(line, level, major):
    answer = cost(f"spell --magic {line}")
    assert (answer["level"], answer["major"]) == (level, major)


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("spell --magic D1 --aoe IV --rank Master", ["aoe-over-rank"]),
        ("enchantment --base 2 --advancement 4 --ml 3 --rank Master", ["rank-too-low", "ml-below-advancement"]),
        ("summoning --magic Cr2 --base 1 --advancement 3 --quantity 2", ["being-too-advanced", "over-one-batch"]),
    ],
)
def test_a_broken_limit_exits_with_1_and_still_gives_the_price(line, found):
    answer = cost(line, exits=1)
    assert (codes(answer["problems"]), answer["cost"]["Ether"] > 0) == (found, True)


def test_more_capabilities_than_a_batch_carries_are_priced_with_a_warning():
    answer = cost("enchantment --base 1 --advancement 2 --ml 4 --capabilities 3")
    assert (answer["cost"], codes(answer["warnings"])) == ({"Ether": 18}, ["enchantment-limit"])


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("spell --magic M3 --aoe VI --rank Wizard --free-aoe -1", ["--aoe", "--free-aoe", "--magic", "--rank"]),
        ("enchantment --base 0 --advancement x --ml 6", ["--advancement", "--base", "--ml"]),
        ("summoning --magic '' --base 1 --advancement 1 --quantity 0", ["--magic", "--quantity"]),
        ("artifice --base 1 --ml 0 --capabilities 1.5", ["--capabilities", "--ml"]),
    ],
)
def test_every_unreadable_option_is_named_at_once(line, options):
    assert sorted(problem["message"].split(":")[0] for problem in cost(line, exits=1)["problems"]) == options


@pytest.mark.parametrize(
    "line",
    [
        "spell",
        "spell --magic D1 --mage Wren --rank Oracle",
        "artifice --base 1 --ml 3 --starting --geodes",
    ],
)
def test_missing_or_clashing_options_are_wrong_usage(line):
    with pytest.raises(SystemExit) as stop:
        main(["cost", *shlex.split(line)])
    assert stop.value.code == 2


def test_in_words_the_price_comes_first_and_then_its_working(capsys):
    with pytest.raises(SystemExit):
        main(["cost", "spell", "--magic", "D4", "--aoe", "III"])
    assert capsys.readouterr().out.splitlines() == [
        "It costs 3 Ether and takes 1 week.",
        "  level 4: 1 High Magic + class III − 1 free: 2 = 3 Ether",
        "  a major casting",
    ]


@pytest.mark.slow
def test_inside_a_campaign_a_quote_follows_the_house_rules(campaign):
    assert cost("summoning --magic Cr5 --base 2 --advancement 4", run=campaign.run)["cost"] == {"Ether": 15}


@pytest.mark.parametrize("from_workbook", [False, True])
def test_a_named_mage_brings_her_own_free_classes_speed_and_risk(campaign, from_workbook):
    """Strain 5 + 3 makes DC 18 against d20 + 10: 1 to 7 fail, and 18 or more is 10 over."""
    line = "spell --magic D5 --aoe III --mage wren"
    if from_workbook:
        workbook = next(campaign.folder.rglob("Vael*.xlsx"))
        answer = cost(f"{line} --workbook {shlex.quote(str(workbook))}")
    else:
        answer = cost(line, run=campaign.run)
    assert (answer["cost"], answer["weeks"]) == ({"Ether": 2 + 1}, 2)
    assert answer["risk"] == {"critical-success": "3/20", "success": "1/2", "failure": "7/20"}


def test_a_named_mage_brings_her_limits_and_with_no_module_runs_no_risk(campaign):
    answer = cost("spell --magic D4 --aoe III --mage Twain --power Vael", exits=1, run=campaign.run)
    assert (codes(answer["problems"]), answer["risk"]) == (["lacks-magic", "aoe-over-rank"], {})


@pytest.mark.parametrize(
    ("mage", "advice"), [("Twain", "add --power Korr or --power Vael"), ("Wern", suggesting("Wren"))]
)
def test_a_mage_is_never_guessed(campaign, mage, advice):
    [problem] = cost(f"spell --magic D1 --mage {mage}", exits=1, run=campaign.run)["problems"]
    assert advice in problem["message"]
