"""The examples of programs.md and books.md run as they are printed."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loe import player
from loe.campaign import Campaign, Problem, Refused, Upload
from tests.support.guides import DOCS, follow
from tests.support.office import needs
from tests.support.play import Game, run_loe

pytestmark = pytest.mark.slow

VAEL = {
    "Budget": [{"Resource": "Ether", "Balance": 10}],
    "Mages": [{"Name": "Ysolde", "Rank": "Archmage", "Magic": "Destruction 4"}],
}
THREE_ETHER = [{"Action": "cast", "Mage": "Ysolde", "Magic": "Destruction 4", "AoE": "III"}]


def example(page, language):
    [code] = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return code


@pytest.fixture
def ether(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inbox").mkdir()
    game = Game(tmp_path / "ether")
    game.join("Vael", **VAEL)
    return game


@pytest.fixture
def demo_copy(demo, tmp_path):
    return shutil.copytree(demo["folder"], tmp_path / "loe-demo", ignore=shutil.ignore_patterns("*.xlsx"))


def test_the_python_example_runs_a_month_or_prints_why_not(ether, capsys):
    exec(example("programs.md", "python"), {})
    assert "Vael" in capsys.readouterr().out
    assert ether.run("status")["month"] == 1

    ether.orders("Vael", THREE_ETHER).rename("inbox/vael.xlsx")
    exec(example("programs.md", "python"), {})
    name, balance, path = capsys.readouterr().out.splitlines()[0].split(maxsplit=2)
    assert (name, float(balance)) == ("Vael", 7)
    assert Path(path).is_file()


def test_what_the_methods_give_has_the_fields_that_the_page_names(ether):
    campaign = Campaign(ether.folder)
    [receipt] = campaign.submit([Upload("vael.xlsx", ether.orders("Vael", THREE_ETHER).read_bytes())])
    report = receipt.prospect.report
    [result] = report.results
    assert (receipt.power, report.name, report.balances["Ether"]) == ("Vael", "Vael", 7)
    assert (result.row.number, result.status, result.cost) == (2, "done", {"Ether": 3})
    assert result.working
    assert not result.problems

    outcome = campaign.turn()
    written = outcome.files.workbooks["Vael"]
    assert outcome.warnings == []
    assert player.check(written).prospect.report.balances["Ether"] == 7
    assert player.verify(written).problems == []

    findings = campaign.audit(replay=True)
    assert (findings.problems, findings.warnings) == ([], [])
    assert findings.entries >= campaign.ledger().entry.max()
    assert campaign.backup().suffix == ".zip"
    with pytest.raises(Refused) as refusal:
        campaign.books.statement("Nobody")
    assert [type(problem) for problem in refusal.value.problems] == [Problem]


def test_the_json_has_the_keys_that_the_page_names(ether):
    turn = ether.turn(Vael=THREE_ETHER)
    assert turn.keys() >= {"year", "month", "orders", "balances", "releases", "questions", "workbooks", "problems"}
    [order] = turn["orders"]
    assert order.items() >= {"power": "Vael", "row": 2, "status": "done", "cost": {"Ether": 3}, "problems": []}.items()
    assert order.keys() >= {"working", "outcome", "warnings"}
    assert ether.run("status").keys() >= {"year", "month", "missing", "powers"}
    assert ether.power("Vael").keys() >= {"submitted", "balances", "units", "mages", "castings", "builds"}
    assert ether.run("audit").keys() >= {"entries", "documents", "replayed"}
    assert ether.run("links").keys() >= {"powers", "moderator"}
    assert run_loe("cost", "spell", "--magic", "Mental 4").keys() >= {"cost", "weeks", "working", "level", "major"}
    assert run_loe("roll", "wild").keys() >= {"outcome", "text", "dice"}
    assert run_loe("odds", "wild")["outcomes"]["success"] == "1/2"


def test_the_commands_of_the_books_print_what_the_page_shows(demo_copy, monkeypatch, capsys):
    (demo_copy / "mine.csv").write_text(example("books.md", "csv"), encoding="utf-8")
    follow("books.md", demo_copy, monkeypatch, capsys)


def test_the_frame_gives_the_geodes_in_the_examples_comment(demo_copy, monkeypatch):
    monkeypatch.chdir(demo_copy.parent)
    *steps, last = example("books.md", "python").splitlines()
    names = {}
    exec("\n".join(steps), names)
    stated = {power: int(held) for power, held in re.findall(r"(\w+) (\d+)", last.partition("#")[2])}
    assert eval(last, names).to_dict() == stated


def test_the_frame_has_the_columns_that_the_page_lists(demo_copy):
    table = (DOCS / "books.md").read_text("utf-8").partition("| Column | Holds |")[2].partition("\n\n")[0]
    listed = [name for cell in re.findall(r"^\| (.*?) \|", table, re.MULTILINE) for name in re.findall(r"\w+", cell)]
    assert sorted(Campaign(demo_copy).books.frame().columns) == sorted(listed)


@needs("hledger")
def test_the_journals_hold_the_example_and_other_programs_read_them(demo_copy, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    books = Campaign(demo_copy).books
    books.export("beancount")
    journal = books.export("ledger").read_text("utf-8").splitlines()
    assert [line for line in example("books.md", "ledger").splitlines() if line not in journal] == []
    for command in example("books.md", "sh").splitlines():
        program, *arguments = shlex.split(command)
        installed = shutil.which(program) or Path(sys.executable).with_name(program)
        subprocess.run([installed, *arguments], cwd=demo_copy, check=True, capture_output=True)
