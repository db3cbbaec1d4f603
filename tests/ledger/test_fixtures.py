"""Campaigns and workbooks in each released format open, and play on.

The balances, from the rules. Vael in M1: 40 + 5 income - 2 upkeep - 2 (Sunfall: class III, one free) - 4 (Edge: 1 x 2,
doubled) - 2 (Sleep) - 4 (Host: level 2, doubled) - 1 (class II, one free) - 3 given = 27 Ether, and 20 - 4 (Host) - 1
(an instalment) = 15 PP. Then 5 - 0.5 Ether a month, and the last instalment in M2. Ond in M1: 20 - 4 - 2 (class II) + 3
= 17, then 4 back by void and 1 a month. Settling the phase has opened M3 for both and set Ond's gift of 2 aside.
"""

import json
import zipfile
import zlib
from decimal import Decimal
from typing import get_args

import pytest

from loe.campaign.folder import Folder
from loe.engine.acts import ANY_ACT
from loe.engine.model.codec import FORMAT, encode
from loe.engine.model.holdings import State
from loe.engine.old_formats import convert
from loe.rules.house import HouseRules
from scripts import make_fixtures
from scripts.forms import filled
from tests.support.play import codes


@pytest.fixture(scope="module", params=range(1, FORMAT + 1))
def kept(request, tmp_path_factory):
    """A format's folder. Until this version's format is released, its folder is made afresh."""
    folder = make_fixtures.FIXTURES / f"format-{request.param}"
    if request.param == FORMAT and not folder.exists():
        folder = tmp_path_factory.mktemp("unreleased") / folder.name
        make_fixtures.make(folder)
    return folder


@pytest.fixture
def old(game, kept):
    with zipfile.ZipFile(kept / "campaign.zip") as archive:
        archive.extractall(game.folder)
    return game


def balances(game):
    return {name: power["balances"] for name, power in game.run("status")["powers"].items()}


def test_a_kept_campaign_opens_with_the_balances_that_the_rules_give(old):
    status = old.run("status")
    assert (status["month"], status["settled"], status["retired"]) == (3, ["Dawn"], ["Old Tarn"])
    assert balances(old) == {
        "Vael": {"Ether": 36, "Geodes": 8, "PP": 14, "Research": 3},
        "Ond": {"Ether": 21, "Geodes": 2, "PP": 0, "Research": 0},
    }
    assert old.run("audit", "--replay")["replayed"] > 20


@pytest.mark.parametrize("folder", ["format-1", "demo-0.1.0", "format-2"])
def test_a_released_campaign_plays_again_with_no_fault_and_to_the_same_entries(game, folder):
    """Wording, ids and dice that a later version corrected may differ, which is a warning."""
    with zipfile.ZipFile(make_fixtures.FIXTURES / folder / "campaign.zip") as archive:
        archive.extractall(game.folder)
    findings = game.run("audit", "--replay")
    assert findings["replayed"] > 20
    assert findings["problems"] == []
    assert [warning for warning in findings["warnings"] if "entries" in warning["message"]] == []


def test_a_kept_backup_restores(loe, kept, tmp_path):
    loe("restore", kept / "campaign.zip", tmp_path / "again")
    assert loe("-C", tmp_path / "again", "status")["month"] == 3


@pytest.mark.slow
def test_kept_workbooks_are_checked_and_taken_and_the_game_goes_on(loe, old, kept):
    orders = "| Action | Mage | Magic | AoE |\n| cast | Ilse | Gale | III |"
    player = old.file(filled((kept / "player.xlsx").read_bytes(), Orders=orders))
    events = "| Power | Event | Detail | Reason |\n| Ond | add | 5 Ether | tribute |"
    moderator = old.file(filled((kept / "moderator.xlsx").read_bytes(), Events=events))

    assert loe("verify", kept / "player.xlsx")["problems"] == []
    assert old.run("audit", kept / "player.xlsx")["problems"] == []
    assert {"Ether": 3} in [order["cost"] for order in loe("check", player)["orders"]]
    assert "unread" not in codes(old.run("submit", player)["warnings"])
    old.run("turn", moderator)
    after = balances(old)
    assert (after["Vael"]["Ether"], after["Ond"]["Ether"], after["Ond"]["Geodes"]) == (36 - 3 + 2, 21 + 5, 1)
    assert balances(old)["Vael"]["Ether"] + Decimal("4.5") == old.turn()["balances"]["Vael"]["Ether"]
    assert codes(old.run("audit", "--replay")["problems"]) == []


@pytest.mark.slow
def test_a_kept_campaign_can_be_undone_to_its_start(old):
    for _ in range(2):
        old.run("undo", "--discard-later")
    assert balances(old)["Vael"] == {"Ether": 40, "Geodes": 6, "PP": 20, "Research": 4}
    assert old.run("audit")["problems"] == []


def holds_all(now, stored):
    """Whether what is encoded now has every value of the stored document. Blank ones are defaults, and left out."""
    if isinstance(now, dict) and isinstance(stored, dict):
        return all(holds_all(now.get(key), value) for key, value in stored.items() if value not in ("", {}))
    if isinstance(now, list) and isinstance(stored, list):
        return len(now) >= len(stored) and all(map(holds_all, now, stored))
    return now == stored


def test_each_format_is_read_without_losing_a_field_and_this_one_without_gaining_any(old, kept):
    """If this fails, a stored type has changed: raise FORMAT, convert the old documents, and make new fixtures."""
    is_current = kept.name == f"format-{FORMAT}"

    def document(digest, kind):
        stored = json.loads(zlib.decompress(archive.file(digest)))
        return stored["value"] if is_current else json.loads(encode(convert(stored, kind)))

    with Folder(old.folder).unit_of_work() as uow:
        archive, seals = uow.archive, uow.journal.seals()
        for seal in seals:
            record, month = archive.record(seal.record), uow.month_of(seal) if seal.act == "turn" else None
            world = archive.world(record.snapshot)
            snapshot = document(record.snapshot, dict)
            read = {seal.record: record, record.act: uow.act_of(seal)}
            read[record.rules] = archive.get(record.rules, HouseRules)
            read |= {digest: world.powers[int(id)] for id, digest in snapshot["powers"].items()}
            read |= {digest: month.reports[id] for id, digest in record.reports.items()}
            for digest, value in read.items():
                stored = document(digest, type(value))
                stored.pop("format", None)
                now = json.loads(encode(value))
                assert now == stored if is_current else holds_all(now, stored)
        if is_current:
            assert {seal.act for seal in seals} == {act.__struct_config__.tag for act in get_args(ANY_ACT)}
        assert {casting.state for casting in uow.power("Vael").castings.values()} >= set(State) - {State.PREPARING}


def test_kept_fixtures_are_not_made_again(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["make_fixtures"])
    monkeypatch.setattr(make_fixtures, "FORMAT", 2)
    monkeypatch.setattr("subprocess.check_output", lambda *_, **__: b"")
    monkeypatch.setattr(make_fixtures, "make", lambda out: pytest.fail("it would have been overwritten"))
    with pytest.raises(SystemExit):
        make_fixtures.main()
    assert "kept as it was released" in capsys.readouterr().err
