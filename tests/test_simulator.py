import pytest

from loe.engine.orders.actions import preparing, spells
from loe.engine.phases import opening
from scripts.simulator.run import simulate
from scripts.simulator.tally import report, unexercised


@pytest.mark.slow
def test_a_short_campaign_keeps_every_law_and_exercises_the_whole_game(tmp_path):
    tally = simulate(tmp_path, seed=1, months=12, rows=24)
    assert unexercised(tally) == []
    for command in ("undo", "void", "settle", "import --update", "pass", "place", "check", "turn refused"):
        assert tally["command", command], command
    assert tally["total", "sides of trades made"]
    assert f"orders {tally['total', 'orders']:,}" in "\n".join(report(tally))


def charge_upkeep_twice(monkeypatch):
    figures = opening._budget_figures
    monkeypatch.setattr(opening, "_budget_figures", lambda *arguments: [figures(*arguments) for _ in range(2)])


def forget_the_calendar(monkeypatch):
    monkeypatch.setattr(preparing, "book", lambda job, shift: None)


def forget_the_area(monkeypatch):
    quote = spells.quote_spell
    monkeypatch.setattr(spells, "quote_spell", lambda magic, aoe, *rest, **options: quote(magic, 0, *rest, **options))


@pytest.mark.parametrize(
    ("plant", "complaint"),
    [
        (charge_upkeep_twice, "income and upkeep"),
        (forget_the_calendar, "counts as free"),
        (forget_the_area, "the rules give"),
    ],
)
def test_a_planted_fault_is_caught_with_its_seed_and_step(tmp_path, monkeypatch, plant, complaint):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint) as failure:
        simulate(tmp_path, seed=2, months=4, rows=40)
    assert failure.value.__notes__[0].startswith("seed 2, step ")
