"""`loe import` and `loe check` on a player's own files."""

import io
from pathlib import Path

import openpyxl
import pytest

from loe import player
from loe.campaign import Campaign, Upload
from loe.cli import main
from scripts.forms import workbook
from tests.support.layouts import TEXTS
from tests.support.play import Game, codes, run_loe

PAGE = TEXTS["page.wiki"]


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path / "game")


def printed(capsys, *arguments):
    with pytest.raises(SystemExit):
        main([str(argument) for argument in arguments])
    return " ".join(capsys.readouterr().out.split())


def test_a_dry_run_shows_the_power_and_changes_nothing(game, capsys):
    file = game.file(f"{PAGE}Morale: 5".encode(), "karsk.txt")
    profile = game.run("import", file, "--dry-run")["powers"]["Karsk"]["profile"]
    assert [(unit["name"], unit["batches"], unit["batch_price"]) for unit in profile["units"]] == [
        ("Hussars", 4, (2 + 1) * 3),
        ("Ash Golems", 2, (3 + 2) * 4),
    ]
    assert (profile["army_price"], codes(profile["skipped"])) == (76, ["unread"])
    text = printed(capsys, "-C", game.folder, "import", file, "--dry-run")
    for words in ("Ether 50 90 0 0 0", "Embers: 5 Adepts with Destruction 2", "20 is taken for heads", "Morale: 5"):
        assert words in text
    assert game.run("status")["powers"] == {}


def test_a_doubtful_import_changes_nothing(game):
    files = game.file(PAGE.encode(), "karsk.txt"), game.file(b"= Vael =\nEther: 5 (+9)", "vael.txt")
    assert codes(game.run("import", *files, exits=1)["problems"]) == ["unreadable"]
    assert game.run("status")["powers"] == {}


def test_standard_input_and_a_name(game, monkeypatch):
    for arguments, exits in (((), 1), (("--power", "Orm"), 0)):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Ether: 5 (+9/yr)")))
        game.run("import", "-", *arguments, exits=exits)
    assert game.power("Orm")["balances"]["Ether"] == 5


@pytest.mark.slow
def test_named_capabilities_and_batch_size_are_kept(game, capsys):
    sent = Path(game.run("import", game.file(PAGE.encode(), "karsk.txt"))["workbooks"]["Karsk"])
    header, hussars, *_ = openpyxl.load_workbook(sent)["Units"].iter_rows(values_only=True)
    row = dict(zip(header, hussars, strict=True))
    assert (row["Capabilities"], row["Batch size"], row["Batches"]) == ("+1 carbines (TL3)", 100, 4)
    assert game.run("import", "--update", sent)["powers"]["Karsk"]["changes"] == []
    assert "Hussars: 4 batches of 100, +1 carbines (TL3)" in printed(capsys, "-C", game.folder, "status")


def test_an_update_from_text_with_a_remembered_map(tmp_path):
    campaign = Campaign(Campaign.create(tmp_path / "game").folder, publish=False)
    campaign.import_powers([Upload("karsk.txt", f"{PAGE}Garrison: Keep".encode())], mapping=["Garrison=Place"])
    later = f"{PAGE}Garrison: Ford".replace("+90", "+120").replace("+2 Armour", "+2 Plates")
    (updated,) = campaign.import_powers([Upload("karsk.txt", later.encode())], update=True).value
    assert updated.changes == (
        "Budget, Ether: Yearly income 90 → 120",
        "Units, Ash Golems: Capabilities +2 Armour → +2 Plates; Place Keep → Ford",
    )


def test_a_check_prices_a_design_and_its_first_year(tmp_path, capsys):
    file = tmp_path / "draft.txt"
    file.write_text("Ether: 10 (+30/yr)\n2x Masters: Creation 4, upkeep 3\n3x Golems (base 2, ML4, +1 fists, 5 EU)")
    answer = run_loe("check", file)
    (golems,) = answer["profile"]["units"]
    figures = [golems[key] for key in ("batch_price", "total_price", "months", "months_with_geodes", "geodes")]
    assert figures == [(2 + 1) * 4, 36, (2 + 1) * 5, (2 + 1) * 3, 2]
    assert answer["first_year"]["Ether"] == {"opening": 10, "income": 30, "upkeep": 2 * 3 + 3 * 5, "closing": 19}
    assert "Opening In Out Closing Lowest Ether 10 30 21 19 10" in printed(capsys, "check", file)
    assert player.check_power(file).profile.name == "draft"


def test_a_map_given_at_import_reads_a_sheet_of_loes_own(game):
    file = game.file(workbook("Tarn", Budget=[{"Resource": "Ether", "Hoard": 7}], Lore=[{"Age": 3}]))
    assert codes(game.run("import", file, "--map", "Hoard=Balance")["warnings"]) == ["unread"]
    assert game.power("Tarn")["balances"]["Ether"] == 7
    assert codes(game.run("import", "--update", file)["warnings"]) == []
