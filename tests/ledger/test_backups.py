"""A backup is whole whenever it is made, and a restore loses nothing."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from loe.campaign import Campaign, Refused
from loe.campaign.folder import Folder
from loe.campaign.services.backups import restore
from loe.engine.acts import Announce
from tests.support.play import codes


def ether(loe, folder):
    return loe("-C", folder, "status")["powers"]["Vael"]["balances"]["Ether"]


def test_a_campaign_that_is_handed_over_rolls_the_same_dice(played, loe, tmp_path):
    loe("restore", played.run("backup")["backup"], twin := tmp_path / "new" / "twin", "--keep-dice")
    assert codes(loe("-C", twin, "status")["warnings"]) == []
    games = [Campaign(folder, publish=False) for folder in (played.folder, twin)]
    first, second = (game.turn(allow_missing=True).value for game in games)
    assert first == second


@pytest.mark.slow
def test_a_replaced_campaign_is_kept_with_its_workbooks(played, loe):
    backup, before = played.run("backup")["backup"], ether(loe, played.folder)
    played.run("adjust", "Vael", "--add", "7 Ether", "--reason", "a find")
    assert codes(played.run("restore", backup, exits=1)["problems"]) == ["exists"]
    kept = Path(played.run("restore", backup, "--replace")["replaced"])
    assert (ether(loe, played.folder), ether(loe, kept)) == (before, before + 7)
    assert list(kept.glob("workbooks/*/Vael*"))
    assert len(list(played.folder.glob("workbooks/*/Vael*"))) == 1


def test_nothing_that_is_not_a_campaign_is_replaced(played, loe, tmp_path):
    backup = played.run("backup")["backup"]
    assert codes(played.run("backup", backup, exits=1)["problems"]) == ["exists"]
    assert codes(loe("restore", backup, tmp_path, "--replace", exits=1)["problems"]) == ["exists"]
    assert codes(loe("restore", backup, backup, "--replace", exits=1)["problems"]) == ["not-written"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-99],
        lambda data: data[:5_000] + bytes(9) + data[5_009:],
        lambda data: data[99:],
    ],
)
def test_a_spoilt_backup_replaces_nothing(played, spoil):
    file = played.file(spoil(Path(played.run("backup")["backup"]).read_bytes()), "spoilt.zip")
    before = played.database.read_bytes()
    assert codes(played.run("restore", file, "--replace", exits=1)["problems"]) == ["unreadable"]
    assert played.database.read_bytes() == before


def test_books_that_fail_the_audit_are_neither_backed_up_nor_restored(played, loe, tmp_path):
    played.tamper("UPDATE postings SET units = 2 * units WHERE entry = 2")
    assert codes(played.run("backup", exits=1)["problems"]) == ["entry-changed", "damaged"]
    zipped = shutil.make_archive(tmp_path / "by hand", "zip", played.folder)
    assert codes(loe("restore", zipped, tmp_path / "new", exits=1)["problems"]) == ["entry-changed", "damaged"]
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_a_backup_leaves_out_an_act_that_is_under_way(played, tmp_path):
    with Folder(played.folder).unit_of_work(write=True) as uow:
        uow.perform(Announce("Not yet."))
        backup = Campaign(played.folder).backup()
    restore(backup, tmp_path / "new", replace=False, keep_dice=True)
    assert Campaign(tmp_path / "new").audit().entries == played.run("audit")["entries"] - 1


@pytest.mark.slow
def test_backups_and_restores_amid_other_commands_lose_no_act(played):
    game = Campaign(played.folder, publish=False)
    backup = game.backup()

    def announce(text):
        try:
            game.announce(text)
        except Refused as refusal:
            assert refusal.problems[0].code == "restoring"
            return None
        return text

    with ThreadPoolExecutor(4) as pool:
        early = pool.map(announce, map(str, range(10)))
        game.backup()
        late = pool.map(announce, map(str, range(10, 40)))
        kept = restore(backup, played.folder, replace=True).replaced
    survivors = [Campaign(folder) for folder in (played.folder, kept)]
    assert {*early, *late} - {None} <= {text for each in survivors for text in each.status().value.news}
    assert [each.audit().problems for each in survivors] == [[], []]


def test_a_restore_that_cannot_have_the_campaign_to_itself_changes_nothing(played, monkeypatch):
    monkeypatch.setattr("loe.ledger.database.PATIENCE_SECONDS", 0)
    backup = played.run("backup")["backup"]
    with Folder(played.folder).unit_of_work(write=True) as uow:
        uow.perform(Announce("Still here."))
        assert codes(played.run("restore", backup, "--replace", exits=1)["problems"]) == ["busy"]
    assert "Still here." in Campaign(played.folder).status().value.news
