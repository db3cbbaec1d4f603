"""Odds as the commands give them."""

import pytest

from loe.cli import main
from tests.support.edits import filled

MAGES = [
    {"Name": "Rhea", "Rank": "Archmage", "Magic": "Destruction 3", "Module": "residue"},
    {"Name": "Deep", "Rank": "Master", "Magic": "Destruction 3", "Module": "aethyr", "Module settings": "ground=90/90"},
]
ORDERS = [
    {"Action": "cast", "Mage": "Rhea", "Magic": "Destruction 3", "Quantity": 5},
    {"Action": "cast", "Mage": "Deep", "Magic": "Destruction 3", "Quantity": 20, "Place": "Rift"},
]


@pytest.mark.workbooks
def test_the_check_and_the_dry_run_follow_earlier_castings_and_mark_estimates(game, loe, capsys):
    workbook = game.join("Vael", Mages=MAGES)["workbooks"]["Vael"]
    sent = game.file(filled((game.folder / workbook).read_bytes(), Orders=ORDERS))
    game.run("place", "Rift", "--weave", "rift", "--reason", "it is torn")
    dry_run = game.run("turn", sent, "--dry-run")["releases"]
    for releases in (loe("check", sent)["releases"], dry_run):
        assert [release["odds"] for release in releases[:5]] == [{"safe": "1"}] * 4 + [{"calamity": "1"}]
    assert (dry_run[5]["odds_are_estimates"], dry_run[-1]["odds_are_estimates"]) == (False, True)

    with pytest.raises(SystemExit):
        main(["-C", str(game.folder), "turn", str(sent), "--dry-run"])
    printed = capsys.readouterr().out
    assert "works with a calamity 100%" in printed
    assert "(an estimate)" in printed
