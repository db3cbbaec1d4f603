"""Ways to write a thing that have only one reading."""

import pytest

from loe.reports.profile import PowerProfile
from loe.rules.remedies import Remap
from tests.support.layouts import MAGES, book, read, sound, turned
from tests.support.messages import mentions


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


def hulks(*lines):
    return sound("\n".join(["## Army", "### Peat Hulks", *(f"- {line}" for line in lines)]))


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("count", ["2 batches", "two batches", "200x", "200", "200 men", "2 batches of 100"])
@pytest.mark.parametrize("word", ["at", "in", "stationed in", "@"])
def test_a_place_may_follow_a_count(order, count, word):
    power, warnings, _ = hulks(*order([f"{count} {word} Eel Ford", "ML3, base cost 2, batch size 100"]))
    assert [(unit.name, unit.owned, unit.place) for unit in power.units.values()] == [("Peat Hulks", 2, "Eel Ford")]
    assert warnings == []


def test_a_place_may_follow_a_count_of_mages():
    power, warnings, _ = sound("## Mages\n- Callers: 2 adepts at Reedhall, Mental 2")
    places = {mage.name: mage.place for mage in power.mages.values()}
    assert (places, warnings) == ({"Callers 1": "Reedhall", "Callers 2": "Reedhall"}, [])


@pytest.mark.parametrize("name", ["Men at Arms", "Brothers in Arms"])
def test_a_name_with_at_in_it_stays_whole(name):
    power, _, _ = sound(f"2 batches of {name}, TL2, base 1")
    assert [(unit.name, unit.place) for unit in power.units.values()] == [(name, "")]


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("count", ["2 batches", "2"])
@pytest.mark.parametrize("remark", ["in reserve", "remaining"])
def test_a_remark_after_a_count_is_listed_and_names_nothing(order, count, remark):
    power, warnings, _ = hulks(*order([f"{count} {remark}", "ML3, base cost 2"]))
    assert [(unit.name, unit.owned) for unit in power.units.values()] == [("Peat Hulks", 2)]
    assert [warning.column for warning in warnings] == [remark]


@pytest.mark.parametrize(
    "lines",
    [
        ["ML3, base cost 2", "2 batches at Reedhall", "3 batches at Eel Ford"],
        ["2 at Reedhall", "3 in Eel Ford", "ML3, base cost 2"],
        ["2 batches, at Reedhall", "3 batches, at Eel Ford", "ML3, base cost 2"],
        ["ML3, base cost 2, 2 batches at Reedhall, 3 batches at Eel Ford"],
        ["ML3, base cost 2", "at Reedhall: 2 batches", "at Eel Ford: 3 batches"],
        ["ML3, base cost 2, batch size 50", "100 men at Reedhall", "150 men at Eel Ford"],
    ],
)
def test_counts_and_places_in_pairs_are_garrisons(lines):
    power, warnings, _ = hulks(*lines)
    places = {"Reedhall": ["2 batches of Peat Hulks"], "Eel Ford": ["3 batches of Peat Hulks"]}
    assert (PowerProfile(power).places, warnings) == (places, [])


def test_two_counts_with_one_place_are_refused():
    roster, _ = read("Hulks, ML3, base cost 2\n2 batches at Reedhall\n3 batches", power="Karsk")
    [problem] = roster.problems
    assert problem.code == "unreadable"
    assert mentions(problem.cause, "3", "2")


def test_a_refusal_names_the_unknown_header_that_may_hold_what_is_lacking():
    text = "## Mages\n|Name|Standing|Magic|\n|-|-|-|\n|Ash|Master|Mental 3|"
    (problem,) = read(text, power="Karsk")[0].problems
    assert problem.remedy == Remap("Standing", ("Rank",))
    assert sound(text, mapping={"Standing": "Rank"})[0].mages["ash"].name == "Ash"


def test_a_place_may_follow_a_bracket_or_be_a_bare_name_that_is_known():
    power, [warning], _ = sound(
        "5 batches of Wolfkin, base 1, TL1, Heartgrove\n"
        "3 batches of Guard (base cost 1, TL 3) in Heartgrove\n"
        "1 batch of Treants, base 1, TL1, Mossgate"
    )
    assert [unit.place for unit in power.units.values()] == ["Heartgrove", "Heartgrove", ""]
    assert "at Mossgate" in str(warning)
