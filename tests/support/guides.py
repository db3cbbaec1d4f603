"""Typing a guide's commands."""

import re
import shlex
from pathlib import Path

import pytest

from loe.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def follow(page, folder, monkeypatch, capsys):
    """Each command must print the lines shown under it, and succeed unless one of them starts with a problem."""
    monkeypatch.chdir(folder)
    steps = re.findall(r"^\$ (.+)\n((?:[^$`].*\n)*)", (DOCS / page).read_text("utf-8"), re.MULTILINE)
    assert steps
    for command, shown in steps:
        program, *words = shlex.split(command)
        if program == "cd":
            monkeypatch.chdir(*words)
            continue
        with pytest.raises(SystemExit) as stop:
            main([str(each) for word in words for each in (sorted(Path().glob(word)) if "*" in word else [word])])
        printed = "".join(capsys.readouterr()).replace("\\", "/")
        fails = any(line.startswith("problem") for line in shown.splitlines())
        assert stop.value.code == (1 if fails else 0), f"{command}\n{printed}"
        assert all(line in printed for line in shown.splitlines()), f"{command}\n{printed}"
