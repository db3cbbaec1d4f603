"""A short run of scripts/crashes.py, which holds the checks."""

import os
import sys
import zipfile

import pytest

if sys.platform != "linux":
    pytest.skip("it forks, and hooks SQLite's system calls", allow_module_level=True)

from scripts.crashes import Trial

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]


def last(trial, kind):
    return max(number for number, step in enumerate(trial.steps) if step.startswith(kind))


@pytest.mark.parametrize(
    ("scenario", "once_committed"),
    [
        ("import", "after, then export"),
        ("turn", "after, then export"),
        ("undo", "after, then export"),
        ("migration", "after"),
        ("restore", "refusing"),
    ],
)
def test_a_kill_inside_the_commit_leaves_the_campaign_before_or_after(tmp_path, scenario, once_committed):
    trial = Trial(scenario, tmp_path, powers=1)
    assert trial.kill_at(last(trial, "sqlite pwrite") - 1) == ("refusing" if scenario == "restore" else "before")
    assert trial.kill_at(last(trial, "sqlite")) == once_committed


def test_a_kill_or_a_full_disk_leaves_no_half_written_workbook(tmp_path):
    trial = Trial("turn", tmp_path, powers=1)
    assert trial.kill_at(last(trial, "file opened") - 2) == "after, then export"
    assert trial.limit_files_to(1_000) == "before"
    assert trial.limit_files_to((tmp_path / "before" / "campaign.sqlite").stat().st_size) == "before"


@pytest.mark.parametrize("scenario", ["init", "backup", "migration", "restore"])
def test_a_full_disk_changes_nothing(tmp_path, scenario):
    assert Trial(scenario, tmp_path, powers=1).limit_files_to(10_000) == "before"


def test_the_trial_itself_notices_a_half_written_workbook(tmp_path, monkeypatch):
    def write_in_place(path, data, published):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    monkeypatch.setattr("loe.campaign.publication.write_file", write_in_place)
    trial = Trial("import", tmp_path, powers=1)
    with pytest.raises(zipfile.BadZipFile):
        trial.kill_at(last(trial, "file opened"))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="with one core there are no workers")
def test_a_turn_whose_workers_are_killed_writes_every_workbook_itself(tmp_path):
    trial = Trial("turn-with-workers", tmp_path)
    assert trial.kill_workers_at(trial.commit) == "after"
