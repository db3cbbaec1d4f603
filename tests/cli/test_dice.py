import json

import pytest

from loe.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def printed(line):
        with pytest.raises(SystemExit):
            main(line.split())
        return capsys.readouterr().out

    return printed


def test_roll_lists_every_die_drawn_and_warns_of_spare_ones(run):
    answer = json.loads(run("roll wild strain=4 bonus=4 --dice 9,17,3 --json"))
    assert (answer["outcome"], answer["dice"], answer["problems"]) == ("failure", [9, 17], [])
    assert [warning["code"] for warning in answer["warnings"]] == ["unused-dice"]


def test_roll_rolls_its_own_dice_if_given_none(run):
    assert len(json.loads(run("roll residue er=10 energy=11 --json"))["dice"]) == 3


def test_odds_are_exact_fractions_for_every_outcome(run):
    outcomes = json.loads(run("odds aethyr level=1 weave=unstable --json"))["outcomes"]
    assert list(outcomes.values()) == ["11/20", "9/20", "0", "0", "0", "0"]


def test_inputs_can_be_discovered(run):
    assert "er  " in run("roll residue --inputs")
    assert json.loads(run("odds residue --inputs --json"))["inputs"]["will"]["default"] == "10"


def test_the_manuals_examples_print_what_it_shows(run, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "reference" / "modules.md").read_text(encoding="utf-8")
    _, *examples = page.split("```console\n")[1].split("```")[0].split("$ loe ")
    assert len(examples) == 2
    for example in examples:
        command, _, shown = example.partition("\n")
        assert run(command) == shown
