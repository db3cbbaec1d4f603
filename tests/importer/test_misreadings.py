"""Ordinary ways to write a power that could be misread, or refused for no good reason."""

from fractions import Fraction

import pytest

from loe.rules.magic import check_skill
from loe.rules.units import Kind
from tests.support.layouts import book, read, sound

GULLS = "Gulls, ML3, base 2"


def listed(warnings):
    return [(warning.code, warning.cell) for warning in warnings]


@pytest.mark.parametrize(
    "line",
    [
        "Tech: Physics 4, Chemistry 3",
        "Type: Technomagical",
        "Tech level: 4",
        "Base: Nadir",
        "Unit | Base cost | Advancement | Batches | Place",
        "TL3",
    ],
)
@pytest.mark.parametrize("title", ["# Karsk", "Name: Karsk"])
def test_a_line_with_too_few_facts_is_listed_and_takes_no_other_line_with_it(title, line):
    roster, _ = read(f"{title}\n{line}\nMagic: Mental 4\nEther: 5")
    power = roster.power
    assert (roster.problems, set(listed(roster.warnings))) == ([], {("unread", "line 2")})
    assert (power.name, power.magic, power.balance("Ether")) == ("Karsk", {"Mental": 4}, 5)
    assert (power.mages, power.units) == ({}, {})


@pytest.mark.parametrize("heading", ["summons:", "Summons", "## Summoned", "Summons I want to use:"])
def test_a_kind_heads_the_designs_under_it_and_is_not_said_of_the_one_above(heading):
    power = sound(f"army:\n{GULLS}\n{heading}\nHounds, ML3, base 1\nPikes, TL2, base 1")[0]
    kinds = {unit.name: unit.design.kind for unit in power.units.values()}
    assert kinds == {"Gulls": Kind.ARTIFICED, "Hounds": Kind.SUMMONED, "Pikes": Kind.TECHNOLOGICAL}


def test_a_kind_under_a_name_is_said_of_it():
    assert sound("Hounds\nsummoned\nML3, base 1")[0].units["hounds"].design.kind is Kind.SUMMONED


def test_a_design_with_no_kind_is_ordinary_unless_its_cell_is_blank():
    power, warnings, _ = sound("3x Pikes (base 1, level 2)")
    assert (power.units["pikes"].design.kind, listed(warnings)) == (Kind.TECHNOLOGICAL, [("kind-assumed", "line 1")])
    rows = [["Name", "Kind", "Base cost", "Advancement"], ["Pikes", None, 1, 2]]
    assert [problem.column for problem in read(book(Units={"A1": rows}), power="Karsk")[0].problems] == ["Kind"]


def test_a_word_before_a_comma_or_a_bracket_is_no_label():
    power, warnings, _ = sound(f"{GULLS}, +1 Acid spit (Destruction), 2 batches")
    assert (power.units["gulls"].owned, power.units["gulls"].design.schools, warnings) == (2, ("Destruction",), [])
    power, warnings, _ = sound(f"{GULLS}, living, 2 batches")
    assert (power.units["gulls"].owned, [warning.column for warning in warnings]) == (2, ["living"])


def test_a_full_stop_ends_a_phrase_but_not_an_abbreviation():
    power, warnings, _ = sound("St. Ash, Oracle (Mental 5) - at Ford. Upkeep 2 Ether.")
    assert ([(mage.name, mage.place, mage.upkeep) for mage in power.mages.values()], warnings) == (
        [("St. Ash", "Ford", 2)],
        [],
    )


@pytest.mark.parametrize("period", [" per month", "/mo.", " (monthly)", ", a month"])
def test_a_period_at_the_end_of_a_list_is_for_all_of_it(period):
    power = sound(f"Income: 18 Ether, 20 PP, 8 Wealth{period}")[0]
    assert [power.resources[name].monthly_income for name in ("ether", "pp", "wealth")] == [18, 20, 8]


@pytest.mark.parametrize(
    "line", ["Income: 1 Ether a year, 20 PP, 8 Wealth a month", "Income: 20 PP, 8 Wealth a month, 1 Ether"]
)
def test_a_period_within_a_list_is_not(line):
    assert {problem.cell for problem in read(line, power="Karsk")[0].problems} == {"line 1"}


def test_figures_may_run_on():
    power, warnings, _ = sound("got 70 ether 4 geodes to start\nincome is 25 ether/mo")
    assert (power.balance("Ether"), power.balance("Geodes"), power.resources["ether"].monthly_income) == (70, 4, 25)
    assert warnings == []


def test_two_designs_of_one_name_are_told_apart():
    power, _, notes = sound(f"{GULLS}, +3 Armour, 2 batches\n{GULLS}, +2 Armour, 8 batches\n{GULLS}, 1 batch")
    designs = {unit.name: (unit.design.capabilities, unit.owned) for unit in power.units.values()}
    assert designs == {"Gulls": (3, 2), "Gulls B": (2, 8), "Gulls C": (0, 1)}
    assert [note.partition(":")[0] for note in notes] == ["Gulls B", "Gulls C"]


def test_one_design_twice_is_a_second_garrison_or_a_fault():
    assert sound(f"{GULLS}, +1 beaks, 2 batches at Ford\n{GULLS}, 3 batches at Keep")[0].units["gulls"].owned == 5
    assert [problem.cell for problem in read(f"{GULLS}\n{GULLS}", power="Karsk")[0].problems] == ["line 2"]


def test_a_level_just_short_of_6_allows_castings_of_level_5():
    magic = sound("Ash, Oracle, Destruction 5.99")[0].mages["ash"].magic
    assert (magic, check_skill("Ash", magic, {"Destruction": 5})) == ({"Destruction": Fraction("5.99")}, [])
    assert [problem.column for problem in read("Ash, Oracle, Destruction 6", power="Karsk")[0].problems] == ["Magic"]


@pytest.mark.parametrize(("row", "warned"), [("Terns\t1\t5", [("short-row", "line 3")]), ("Terns\t1\t5\t", [])])
def test_a_row_whose_figures_may_have_shifted_is_pointed_out(row, warned):
    assert listed(sound(f"Unit\tBase cost\tML\tBatches\nGulls\t2\t3\t4\n{row}")[1]) == warned


@pytest.mark.parametrize("cost", ["Base cost: 2 PP", "base 2 PP per batch", "9 PP per batch", "9 PP each"])
def test_a_cost_may_have_its_unit_or_be_a_batch_s(cost):
    """A batch is (2 + 1) × 3 PP."""
    power, warnings, _ = sound(f"Gulls, ML3, +1 beaks\n{cost}")
    assert (power.units["gulls"].design.base_cost, warnings) == (2, [])


def test_a_header_may_be_abbreviated_or_name_its_unit():
    rows = [["Unit", "Tech lvl", "Base cost (PP)", "Qty (batches)", "Batches (lost)"], ["Pikes", 2, 1, 12, 3]]
    power, warnings, _ = sound(book(Sheet1={"A1": rows}))
    pikes = power.units["pikes"]
    assert (pikes.design.advancement, pikes.design.base_cost, pikes.owned) == (2, 1, 12)
    assert listed(warnings) == [("unread", "E1")]


def test_an_unknown_wiki_template_is_never_taken_for_a_value():
    table = "{|\n! Unit !! Base !! ML !! Caps\n|-\n| Gulls || 2 || 3 || {{tint|red|+2 Beaks}}\n|}"
    assert [problem.column for problem in read(table, power="Karsk")[0].problems] == ["Capabilities"]
    power, warnings, _ = sound("Ether: 5\n{{unit|Gulls|ML3|base 2}}")
    assert (power.units, listed(warnings)) == ({}, [("unread", "line 2")])


@pytest.mark.parametrize("figure", ["40<sup>2</sup>", "40[sup][1][/sup]", "40<sup>a</sup>", "40{{cn}}"])
def test_a_footnote_is_no_part_of_a_figure(figure):
    assert sound(f"Ether: {figure}")[0].balance("Ether") == 40


def test_a_raised_ending_stays_in_its_word():
    assert list(sound("1<sup>st</sup> Gulls, ML3, base 2")[0].units) == ["1st gulls"]


@pytest.mark.parametrize("template", ["{{ubl|+1 Wings|+2 Beaks}}", "{{Plainlist|class=x|+1 Wings|+2 [[Beak|Beaks]]}}"])
def test_a_wiki_list_template_is_its_items(template):
    design = (
        sound(f"{{|\n! Unit !! Base !! ML !! Caps\n|-\n| Gulls || 2 || 3 || {template}\n|}}")[0].units["gulls"].design
    )
    assert [(each.count, each.name) for each in design.named] == [(1, "Wings"), (2, "Beaks")]


def test_a_row_of_totals_is_known_wherever_the_names_stand():
    rows = [["TL", "Batches", "Unit", "Base"], [2, 15, "Pikes", 1], [None, 15, "TOTAL"]]
    assert list(sound(book(Sheet1={"A1": rows}))[0].units) == ["pikes"]
