"""Commands that run at once, and files that cannot be written."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from loe.campaign import Campaign, Refused, Upload
from loe.campaign.folder import Folder
from scripts.forms import workbook
from tests.support.play import codes


@pytest.mark.slow
def test_two_turns_at_once_play_one_month(played):
    def start_another(what, done, total):
        if what == "Reading orders" or (what, done) == ("Writing workbooks", 0):
            command = [sys.executable, "-m", "loe", "-C", played.folder, "turn", "--allow-missing", "--json"]
            others.append(subprocess.run(command, capture_output=True))

    others = []
    Campaign(played.folder, progress=start_another).turn(allow_missing=True)
    assert [(other.returncode, codes(json.loads(other.stdout)["problems"])) for other in others] == [(1, ["busy"])] * 2
    assert played.run("status")["month"] == 4


def test_of_many_turns_that_name_their_month_one_is_played(played):
    def turn(_):
        try:
            Campaign(played.folder, publish=False).turn(allow_missing=True, turn="Y1 M3")
        except Refused as refusal:
            return refusal.problems[0].code

    with ThreadPoolExecutor(8) as pool:
        refusals = list(filter(None, pool.map(turn, range(8))))
    assert len(refusals) == 7
    assert set(refusals) <= {"busy", "wrong-turn"}
    assert played.run("status")["month"] == 4


@pytest.mark.slow
def test_forty_submissions_at_once_are_all_kept(game):
    names, campaign = [f"Realm {n}" for n in range(40)], Campaign(game.folder, publish=False)
    campaign.import_powers(Upload(f"{name}.xlsx", workbook(name)) for name in names)
    files = [[Upload(f"{name}.xlsx", workbook(name, "Y1 M1", Orders=()))] for name in names]
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(campaign.submit, files))
    assert game.run("status")["missing"] == []
    assert game.run("audit")["problems"] == []


def test_a_command_that_waits_too_long_says_so(played, monkeypatch):
    monkeypatch.setattr("loe.ledger.database.PATIENCE_SECONDS", 0)
    with Folder(played.folder).unit_of_work(write=True):
        assert played.run("status")["month"] == 3
        assert codes(played.run("announce", "Hello", exits=1)["problems"]) == ["busy"]


def test_a_spoilt_lock_file_is_not_taken_for_another_turn(played):
    (played.folder / ".turn-lock").write_text("not a lock" * 99)
    (problem,) = played.run("turn", "--allow-missing", exits=1)["problems"]
    assert (problem["file"], "delete it" in problem["message"]) == (".turn-lock", True)


def a_file_in_the_folders_place(game, monkeypatch):
    (game.folder / "workbooks").touch()
    return (game.folder / "workbooks").unlink


def a_workbook_open_in_excel(game, monkeypatch):
    """Windows refuses to replace an open file."""

    def replace(draft, target, replace=Path.replace):
        if target.name.startswith("Vael"):
            raise PermissionError(13, "Permission denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    return monkeypatch.undo


@pytest.mark.slow
@pytest.mark.parametrize("obstruct", [a_file_in_the_folders_place, a_workbook_open_in_excel])
def test_a_turn_whose_workbooks_cannot_be_written_stands_and_says_how_to_get_them(played, obstruct, monkeypatch):
    clear = obstruct(played, monkeypatch)
    failures = [each for each in played.run("turn", "--allow-missing")["warnings"] if each["code"] == "not-written"]
    assert any("Vael" in each["file"] and "loe export" in each["message"] for each in failures)
    status = played.run("status")
    assert (status["month"], codes(status["warnings"])) == (4, ["not-written"])
    assert not list(played.folder.rglob("*.part"))
    clear()
    assert Path(played.run("export")["workbooks"]["Vael"]).name == "Vael-Y1-M04.xlsx"
    assert played.run("status")["warnings"] == []
