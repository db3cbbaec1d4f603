"""The audit names the rule that a player misread. Each price is worked out by hand from the rules."""

import pytest

from scripts.forms import workbook
from tests.support.play import Game

ENCHANT = {"Action": "enchant", "Mage": "Choir", "Magic": "Destruction 3", "Unit": "Pikes", "Quantity": 3}
"""Base 2 × ML 3 + (ML 3 − TL 1) = 8 Ether a batch, so 24."""
DOOM = {"Action": "prepare", "Mage": "Ysolde", "Magic": "Destruction 3", "Name": "Doom", "Options": "doomsday"}


def played(folder, *orders):
    game = Game(folder / "game")
    game.join(
        "Vael",
        Budget=[{"Resource": "Ether", "Balance": 100}, {"Resource": "Geodes", "Balance": 10}],
        Mages=[
            {"Name": "Ysolde", "Rank": "Archmage", "Magic": "Destruction 5"},
            {"Name": "Choir", "Rank": "Archmage", "Magic": "Destruction 3", "Count": 3},
        ],
        Units=[{"Name": "Pikes", "Kind": "technological", "Base cost": 2, "Advancement": 1, "Batches": 3}],
    )
    assert [problem for order in game.turn(Vael=list(orders))["orders"] for problem in order["problems"]] == []
    return game


def cause(game, ether):
    claims = game.file(workbook("Vael", Claims=[{"Month": "Y1 M1", "Resource": "Ether", "Balance": ether}]))
    [difference] = game.run("audit", claims, exits=1)["workbook"]["differences"]
    return difference["problem"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("orders", "counted", "slip"),
    [
        ([ENCHANT], 16, "one batch too few"),
        ([ENCHANT], 32, "one batch too many"),
        ([ENCHANT], 18, "the ML − TL term"),
        ([ENCHANT | {"Options": "year", "Capabilities": 2}], 72, "the ML − TL term"),
        ([DOOM | {"AoE": "IV"}], 4, "1 Ether for each class of doomsday, and not 3"),
        ([DOOM | {"AoE": "IV"}], 9, "a free class"),
        ([DOOM | {"AoE": "I"}, {"Action": "charge", "Mage": "Ysolde", "Name": "Doom", "AoE": "IV"}], 6, "each class"),
    ],
)
def test_the_misread_rule_is_named(tmp_path, orders, counted, slip):
    assert slip in cause(played(tmp_path, *orders), 100 - counted)


@pytest.mark.slow
def test_one_mispriced_order_comes_before_two_entries_that_add_up(tmp_path):
    spends = [{"Action": "spend", "Amount": f"{ether} Ether"} for ether in (3, 5)]
    message = cause(played(tmp_path, ENCHANT, *spends), 100 - 16 - 3 - 5)
    assert "one batch too few" in message
    assert "both" not in message
