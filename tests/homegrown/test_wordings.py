"""Ways to write a thing that have only one reading."""

import pytest

from tests.homegrown.layouts import MAGES, book, read, turned
from tests.homegrown.test_doubts import sound


def figures(power, name):
    resource = power.resources[name.lower()]
    return power.balance(name), resource.yearly_income, resource.monthly_income, resource.yearly_upkeep


def sheet(rows, tab="Sheet1"):
    return book(**{tab: {"A1": rows}})


@pytest.mark.parametrize("tab", ["Budget", "Sheet1"])
@pytest.mark.parametrize("turn", [list, turned], ids=["down", "across"])
@pytest.mark.parametrize(
    "headers",
    [("Gain / yr", "Gain/month", "Spend / yr"), ("Annual revenue", "Output (per turn)", "Costs (yearly)")],
)
def test_any_word_for_a_flow_takes_any_period(tab, turn, headers):
    rows = [["Resource", "Stock", *headers], ["Ether", 5, 10, 1, 2], ["PP", 6, 0, 3, 0]]
    power, warnings, _ = sound(sheet(turn(rows), tab))
    assert (figures(power, "Ether"), figures(power, "PP"), warnings) == ((5, 10, 1, 2), (6, 0, 3, 0), [])


@pytest.mark.parametrize(
    "line",
    [
        "Pikes w/ +1 hooks w/ +2 plate, TL2, base 1",
        "Pikes (TL2, base 1) W/ +1 hooks, +2 plate",
        "Pikes TL2 base 1 w/+1 hooks with +2 plate",
    ],
)
def test_w_is_with(line):
    power, warnings, _ = sound(line)
    named = [(each.count, each.name) for each in power.units["pikes"].design.named]
    assert (named, warnings) == ([(1, "hooks"), (2, "plate")], [])


def test_w_o_is_not():
    assert sound("Pikes, TL2, base 1, w/o hooks")[1]


def test_a_column_of_units_beside_a_budget():
    rows = [["Ether", 50, "Ether"], ["Ether income", 90, "per year"], ["PP income", 20, "PP/month"]]
    power, warnings, _ = sound(sheet(rows))
    assert (figures(power, "Ether"), figures(power, "PP"), warnings) == ((50, 90, 0, 0), (0, 0, 20, 0), [])


def test_another_resource_beside_a_figure_is_not_its_unit():
    assert sound(sheet([["Ether", 50, "Geodes"]]))[0].balances["Geodes"] == 0


def test_units_and_notes_beside_a_design():
    rows = [["Hussars"], ["Base cost", 2, "PP"], ["TL", 3, "as of Y1"], ["Batches", 4, "batches"], ["Upkeep", 1, "WU"]]
    power, warnings, _ = sound(sheet(rows))
    unit = power.units["hussars"]
    assert (unit.design.base_cost, unit.design.advancement, unit.owned, unit.design.wu) == (2, 3, 4, 1)
    assert [(warning.code, warning.cell) for warning in warnings] == [("unread", "C3")]


def test_units_and_notes_beside_a_mage():
    rows = [["Name", "Olenka", "our queen"], ["Rank", "Master", "since 1204"], ["Mental", 3, "levels"]]
    power, warnings, _ = sound(sheet([*rows, ["Upkeep", 3, "Ether/yr"]]))
    assert [(mage.name, mage.magic, mage.upkeep) for mage in power.mages.values()] == [("Olenka", {"Mental": 3}, 3)]
    assert [warning.cell for warning in warnings] == ["C1", "C2"]


def test_a_note_beside_the_power_s_name():
    assert read(sheet([["Nation", "Karsk", "the short form"], ["Ether", 5]]))[0].power.name == "Karsk"


@pytest.mark.parametrize(
    "rows",
    [
        [[None, "Ether", "PP", "Remarks"], ["Stock", 5, 6, "checked"], ["Income / yr", 10, 2, "3 wells"]],
        [[*row, note] for row, note in zip(turned(MAGES), ("Notes", "as of spring", None, "roughly"), strict=True)],
    ],
    ids=["budget", "mages"],
)
def test_a_column_of_notes_beside_a_table_that_runs_across(rows):
    assert [(warning.code, warning.cell) for warning in sound(sheet(rows))[1]] == [("unread", "D1")]


def test_an_empty_row_within_a_budget_that_runs_across():
    power, warnings, _ = sound(sheet([[None, "Ether", "PP"], ["Stock", 5, 6], [], ["Income / yr", 10, 2]]))
    assert (figures(power, "Ether"), figures(power, "PP"), warnings) == ((5, 10, 0, 0), (6, 2, 0, 0), [])
