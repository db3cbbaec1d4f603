"""A player's own budget beside the ledger. Each price is worked out by hand from the rules."""

import pytest

from loe import player
from loe.campaign import Campaign, Upload
from tests.support.play import Game, codes

MAGE = {"Mage": "Ysolde"}
ENCHANT = MAGE | {"Action": "enchant", "Magic": "Destruction 3", "Unit": "Pikes"}
"""Base 2 × ML 3 + (ML 3 − TL 1) = 8 Ether."""
MONTHS = [
    [MAGE | {"Action": "prepare", "Magic": "Destruction 3", "Name": "Doom", "Options": "doomsday", "AoE": "I"}],
    [MAGE | {"Action": "cast", "Magic": "Mental 3", "AoE": "III"}],
    [ENCHANT],
    [MAGE | {"Action": "charge", "Name": "Doom", "AoE": "II"}],
    [ENCHANT],
    [],
    [{"Action": "spend", "Amount": "9 Ether"}],
    [],
]
RIGHT = {
    "Tithes": [5, 5, 5, 5, 5, 5, 5, 5],
    "Wards": [-1, -1, -1, -1, -1, -1, -1, -1],
    "Spells": [0, -3, 0, 0, 0, 0, 0, 0],
    "Enchants": [0, 0, -8, 0, -8, 0, 0, 0],
    "Doom": [-3, 0, 0, -3, 0, 0, 0, 0],
    "Feasts": [0, 0, 0, 0, 0, 0, -9, 0],
}
SIX_SLIPS = {
    "Wards": [0, -1, -1, -1, -1, -1, -1, -1],
    "Spells": [0, -2, 0, 0, 0, 0, 0, 0],
    "Enchants": [0, 0, -6, 0, 0, -8, 0, 0],
    "Doom": [-3, 0, 0, -1, 0, 0, 0, 0],
    "Feasts": [0, 0, 0, 0, 0, 0, -20, 0],
}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("own") / "game")
    game.join(
        "Vael",
        Budget=[
            {"Resource": "Ether", "Balance": 100, "Monthly income": 5, "Monthly upkeep": 1},
            {"Resource": "Geodes", "Balance": 10},
        ],
        Mages=[{"Name": "Ysolde", "Rank": "Archmage", "Magic": "Destruction 5 + Mental 3"}],
        Units=[{"Name": "Pikes", "Kind": "technological", "Base cost": 2, "Advancement": 1, "Batches": 3}],
    )
    for orders in MONTHS:
        assert [problem for order in game.turn(Vael=orders)["orders"] for problem in order["problems"]] == []
    return game


def budget(lines, *, opening=100, signed=True, closings=None):
    """Months across, with the lines in rows 3 to 8 and the closing balances in row 9."""
    held = [opening + sum(sum(line[:month]) for line in lines.values()) for month in range(len(MONTHS) + 1)]
    shown = {label: line if signed else map(abs, line) for label, line in lines.items()}
    rows = {"Ether": [f"M{n}" for n in range(1, 9)], "Opening": held[:-1], **shown, "Closing": closings or held[1:]}
    return "mine.csv", "\n".join(",".join([label, *map(str, row)]) for label, row in rows.items()).encode()


def audit(game, file):
    return Campaign(game.folder).books.compare(Upload(*file), power="Vael")


def as_player(game, file):
    return player.audit(file, game.folder / "workbooks" / "Y1-M09" / "Vael-Y1-M09.xlsx")


@pytest.mark.parametrize("auditor", [audit, as_player])
@pytest.mark.parametrize("signed", [True, False])
def test_six_slips_are_each_found_at_their_cell(game, auditor, signed):
    assert auditor(game, budget(RIGHT, signed=signed)).problems == []
    found = auditor(game, budget(RIGHT | SIX_SLIPS, signed=signed))
    assert [(each.turn + 1, each.problem.cell) for each in found.differences] == [
        *((1, "B4"), (2, "C5"), (3, "D6"), (4, "E7"), (5, "F6"), (7, "H8"))
    ]
    *guessed, unexplained = found.differences
    causes = ["leaving out entry", "a free class", "ML − TL", "each class of doomsday", "a month late"]
    assert [cause in each.guesses[0] for cause, each in zip(causes, guessed, strict=True)] == [True] * 5
    assert all("A guess at the cause" in each.problem.message for each in guessed)
    assert (unexplained.guesses, "guess" in unexplained.problem.message) == ((), False)


def test_the_months_lines_stand_beside_the_ledgers(game, tmp_path):
    name, data = budget(RIGHT | {"Enchants": [0, 0, -6, 0, -8, 0, 0, 0]})
    (tmp_path / name).write_bytes(data)
    [difference] = game.run("audit", tmp_path / name, "--power", "Vael", exits=1)["workbook"]["differences"]
    assert [(line["label"], line["stated"], line["ledger"]) for line in difference["lines"]] == [
        *(("Opening", 102, 102), ("Tithes", 5, 5), ("Wards", -1, -1), ("Enchants", -6, -8), ("Closing", 100, 98))
    ]
    assert codes(game.run("audit", tmp_path / name, exits=1)["problems"]) == ["unknown-power"]


def test_a_comparison_gives_its_lines_as_a_frame(game):
    assert audit(game, budget(RIGHT)).frame().empty
    frame = audit(game, budget(RIGHT | {"Enchants": [0, 0, -6, 0, -8, 0, 0, 0]}, opening=90)).frame()
    assert set(zip(frame.year, frame.resource, strict=True)) == {(1, "Ether")}
    assert frame[["month", "line", "cell", "stated", "ledger"]].to_numpy().tolist() == [
        [1, "Balance", "B2", 90, 100],
        [3, "Opening", "D2", 92, 102],
        [3, "Tithes", "D3", 5, 5],
        [3, "Wards", "D4", -1, -1],
        [3, "Enchants", "D6", -6, -8],
        [3, "Closing", "D9", 90, 98],
    ]
    assert list(map(len, frame.entries)) == [0, 0, 1, 1, 1, 0]


def test_a_payment_counted_a_month_early_is_one_slip(game):
    [difference] = audit(game, budget(RIGHT | {"Feasts": [0, 0, 0, 0, 0, -9, 0, 0]})).differences
    assert (difference.problem.cell, "a month early" in difference.guesses[0]) == ("G8", True)


def test_a_wrong_opening_balance_is_named_once(game):
    assert [each.problem.cell for each in audit(game, budget(RIGHT, opening=90)).differences] == ["B2"]


def test_right_lines_that_are_added_up_wrongly_put_the_slip_at_the_balance(game):
    closings = [101, 102, 98, 99, 95, 99, 94, 89]
    [difference] = audit(game, budget(RIGHT, closings=closings)).differences
    assert (difference.problem.cell, difference.stated, difference.ledger) == ("I9", {"Ether": 89}, {"Ether": 98})


def test_lines_with_no_balances_are_added_up_and_months_to_come_are_left_out(game):
    found = audit(game, ("mine.csv", b"Ether,M7,M8,M9,M10\nTithes,5,5,5,5\nWards,-1,-2,-1,-1\nFeasts,-9,,,"))
    assert [each.problem.cell for each in found.differences] == ["C3"]
    assert [warning.code for warning in found.warnings] == ["not-compared"]


def test_an_opening_that_the_player_never_typed_is_not_shown_as_his(game):
    found = audit(game, ("mine.csv", b"Month,Ether in,Ether out,Ether left\nM1,5,4,103"))
    [_, table] = found.document().blocks[-1].blocks
    assert list(table.rows[0].cells) == ["Opening", "", "", "100"]
