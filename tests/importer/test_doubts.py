"""What is worked out, what is listed, and what is refused."""

import pytest

from loe.importer.power_file import check_new_power
from loe.reports.profile import PowerProfile
from loe.rules.house import HouseRules
from loe.rules.problems import Refused
from loe.rules.remedies import Remap
from loe.rules.units import Kind
from loe.workbooks.read.spreadsheet import open_spreadsheet, parse_maps
from tests.support.layouts import MAGES, UNITS, book, read, sound
from tests.support.messages import mentions, suggesting


@pytest.mark.parametrize(
    ("text", "batches", "size", "taken"),
    [
        ("30x Pikes (TL2, base 1)", 30, 0, "batches"),
        ("300x Pikes (TL2, base 1, batch size 50)", 6, 50, "heads"),
        ("250x Pikes (TL2, base 1, 100 per batch)", 2.5, 100, "heads"),
        ("300x Pikes (TL2)\nBase cost: 1\nCost: 2 PP\nTotal: 6 PP", 3, 100, "heads"),
        ("3x Pikes (TL2)\nBase cost: 1\nBatch cost: 2\nTotal cost: 6", 3, 0, "batches"),
        ("3x Pikes (TL2)\nBase cost: 1\nTotal cost: 6", 3, 0, "batches"),
    ],
)
def test_heads_or_batches(text, batches, size, taken):
    power, warnings, notes = sound(text)
    assert (power.units["pikes"].owned, power.units["pikes"].design.batch_size) == (batches, size)
    assert f"is taken for {taken}" in notes[0]
    assert warnings == []


@pytest.mark.parametrize(
    ("said", "kind", "level", "added"),
    [
        ("TL2.5", Kind.TECHNOLOGICAL, 2.5, 0),
        ("ML4, +2 Armour", Kind.ARTIFICED, 4, 2),
        ("TL3/ML4", Kind.TECHNOMAGICAL, 4, 0),
        ("TL3, +1 wards (ML4)", Kind.TECHNOMAGICAL, 3, 1),
        ("+2 Armour (ML3), +1 Lances (ML5)", Kind.ARTIFICED, 5, 3),
        ("summoned, ML5", Kind.SUMMONED, 5, 0),
    ],
)
def test_kind_and_level(said, kind, level, added):
    design = sound(f"Things (base 1, {said})")[0].units["things"].design
    assert (design.kind, design.advancement, design.capabilities) == (kind, level, added)


@pytest.mark.parametrize("upkeep", ["0 Ind, 1 WU, 2 Ether", "1/0/2", "1 Wealth, 2 EU, 0 IUU per batch"])
def test_upkeep_as_a_phrase(upkeep):
    design = sound(f"Golems (base 1, ML3)\nUpkeep: {upkeep}")[0].units["golems"].design
    assert (design.wu, design.iuu, design.eu) == (1, 0, 2)


def test_nameless_circles_are_named_for_their_rank():
    power = sound("2x Masters: Creation 4\n2x Masters: Mental 4\n1x Oracle: Mental 5")[0]
    assert [mage.name for mage in power.mages.values()] == [
        *("Masters 1", "Masters 2", "Masters B 1", "Masters B 2", "Oracle")
    ]


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ("Batch cost: 10\nTotal cost: 20", "10 PP a batch is stated, where the formula gives 12"),
        ("Total cost: 20", "20 PP is stated for 2 batches, where the formula gives 24"),
        ("Upkeep: 1 WU\nTotal upkeep: 3 WU", "3 WU is stated for 2 batches, which need 2"),
        ("Army total: 25 PP", "25 PP is stated, where the formula gives 24"),
    ],
)
def test_stated_figures_are_compared_with_the_formula(stated, words):
    (warning,) = sound(f"2x Golems (base 3, ML3, +1 fists)\n{stated}")[1]
    assert warning.code == "cost-differs"
    assert words in warning.message


def test_data_is_listed_and_story_is_not():
    text = """Ether: 5
    In 1204 the river froze and nobody minded much.
    We keep another 40 Ether under the bed for emergencies.
    Capital: Karsk
    Army
    40x War Canoes
    2x Pikes (TL2, base 1, very pointy)
    Morale: 5
    ~~3x Bows (TL2, base 1)~~
    We also field 12 batches of Axes, base cost 1, at TL2.
    """
    power, warnings, _ = sound(text)
    assert {warning.cell for warning in warnings} == {f"line {n}" for n in (3, 4, 6, 7, 8, 9, 10)}
    assert (power.balance("Ether"), list(power.units)) == (5, ["pikes"])


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Ether: 100 (+50)", 1, "could be yearly or monthly"),
        ("Income\nEther: 50", 2, "could be yearly or monthly"),
        ("Ether: lots", 1, "is not a number"),
        ("Ether: 5\nEther: 6", 2, "6 here and 5 in line 1"),
        ("Ash, Master, Destrucion 4, Mental 2", 1, suggesting("Destruction")),
        ("3x Masters", 1, "needs its Magic"),
        ("3x Pikes (TL2)", 1, "needs its Base cost"),
        ("3x Pikes (TL2, cost 2)", 1, "could be Base cost or Batch cost"),
        ("3x Pikes (TL2, base 1)\nBase cost: 2", 2, "2 here and 1 in line 1"),
        ("10x Pikes (TL2, base 1)\nBatch cost: 2\nTotal cost: 6", 1, "could be heads or batches"),
        ("Pikes (TL2, base 1)\nUpkeep: 3", 2, "is not an upkeep"),
        ("Name: Vael\nEther: 5", 1, "for Vael, not Karsk"),
    ],
)
def test_a_doubt_is_refused_at_its_line(text, line, words):
    roster = read(text, power="Karsk")[0]
    assert any(problem.cell == f"line {line}" and words in problem.message for problem in roster.problems)


def test_a_text_with_no_power_in_it():
    with pytest.raises(Refused) as refusal:
        read("cast Destruction 4\ngive 5 Ether to Vael")
    assert refusal.value.problems[0].code == "no-power"


def test_a_column_that_numbers_the_rows_is_not_taken_for_a_count():
    numbered = [["#", *MAGES[0][:3]], [1, *MAGES[1]], [2, *MAGES[2][:3]]]
    data = book(Sheet={"A1": numbered})
    (problem,) = read(data, power="Karsk")[0].problems
    assert (problem.cell, problem.remedy) == ("A1", Remap("#", ("Count", "")))
    assert list(sound(data, mapping={"#": ""})[0].mages) == ["olenka", "embers"]


def test_a_map_reads_a_column_or_a_label():
    data = book(Sheet={"B2": [[*UNITS[0], "Garrison", "Paint"], [*UNITS[1], "Keep", "red"]]})
    assert [(warning.code, warning.cell) for warning in sound(data)[1]] == [("unread", "G2"), ("unread", "H2")]
    mapping = {"Garrison": "Place", "Paint": ""}
    for content in (data, "Hussars (TL3, base 2)\nGarrison: Keep\nPaint: red"):
        power, warnings, _ = sound(content, mapping=mapping)
        assert (power.units["hussars"].place, warnings) == ("Keep", [])


@pytest.mark.parametrize("tab", ["Mages", "Sheet1"])
@pytest.mark.parametrize("name", ["4x Monks", "Monks x4", "Monks (x4)", "Monks (4)"])
def test_a_count_in_a_name_makes_a_circle(tab, name):
    power, _, notes = sound(book(**{tab: {"A1": [["Name", "Rank", "Magic"], [name, "Adept", "Mental 2"]]}}))
    assert [mage.name for mage in power.mages.values()] == ["Monks 1", "Monks 2", "Monks 3", "Monks 4"]
    assert [mentions(note, "Monks", "4", name, "count") for note in notes] == [True]


def test_a_figure_in_a_name_stays_if_the_row_has_its_own_count():
    power = sound("| Unit | TL | Base | Qty |\n| Legion (5) | 2 | 1 | 3 |\n| Pikes x6 | 2 | 1 | |")[0]
    assert {unit.name: unit.owned for unit in power.units.values()} == {"Legion (5)": 3, "Pikes": 6}


@pytest.mark.parametrize("line", ["Artificed infantry, ML3. Base cost 1.", "* ML3 infantry, base cost 1"])
def test_a_heading_names_the_design_whose_type_is_under_it(line):
    [unit] = sound(f"== Army ==\n=== Copper Men ===\n{line}\n* 4 batches")[0].units.values()
    assert (unit.name, unit.design.kind, unit.design.type, unit.owned) == ("Copper Men", Kind.ARTIFICED, "infantry", 4)


def test_a_heading_that_names_nothing_is_mentioned():
    notes = sound("== Army ==\n=== Cavalry ===\nInfantry, TL2, base 1")[2]
    assert any(mentions(note, "Cavalry", "heading", "line 3") for note in notes)


@pytest.mark.parametrize("where", ["@ Iron Pass", "— at Iron Pass", ", stationed in Iron Pass."])
def test_a_place_needs_no_header(where):
    power, warnings, _ = sound(f"2x Wagons (TL2, base 3) {where}\nTemur, Master, Movement 4 {where}")
    assert (power.units["wagons"].place, power.mages["temur"].place, warnings) == ("Iron Pass", "Iron Pass", [])
    assert PowerProfile(power).places == {"Iron Pass": ["Temur", "2 batches of Wagons"]}


def test_a_header_can_be_mapped_to_a_school():
    table = "| Name | Rank | Dest | Mind |\n| Tobin | Master | 1 | 2 |"
    power = sound(table, mapping=parse_maps(["Mind=Mental"]))[0]
    assert power.mages["tobin"].magic == {"Destruction": 1, "Mental": 2}


def test_production_is_not_silently_a_resource_beside_pp():
    [warning] = sound("| Resource | Balance |\n| Ether | 5 |\n| Production | 40 |")[1]
    assert (warning.code, warning.cell) == ("unknown-resource", "line 3")


def test_a_part_of_a_batch_is_no_finer_than_in_an_order():
    units = [["Name", "Kind", "Base cost", "Advancement", "Batches"], ["Pikes", "tech", 1, 2, "1/1009"]]
    builds = [["Unit", "Quantity", "Due"], ["Pikes", "1/1013", "Y1 M5"]]
    problems = read(book(Units={"A1": units}, Builds={"A1": builds}), power="Karsk")[0].problems
    assert [(each.code, each.sheet, each.cell) for each in problems] == [
        ("over-limit", "Units", "E2"),
        ("over-limit", "Builds", "B2"),
    ]


def test_a_new_power_s_month_needs_no_year():
    saved = book(Power={"A1": [["Name", "Karsk"], ["Turn", "March"]]}, Sheet={"A1": [["Ether: 0 (+1 a month)"]]})
    [ether, *_] = check_new_power(open_spreadsheet("karsk.xlsx", saved), HouseRules()).first_year.flows
    assert ether.closings[-1] == 10


@pytest.mark.parametrize("blank", [None, "-", "n/a"])
def test_a_blank_does_not_end_a_list_of_incomes(blank):
    rows = [["Income per month"], ["Ether", 10], ["PP", blank], ["Wealth", 5]]
    power = sound(book(Sheet={"A1": rows}))[0]
    assert (power.balance("Wealth"), power.resources["wealth"].monthly_income) == (0, 5)


def test_figures_under_an_unknown_heading_are_not_given_to_the_resource_above():
    power, warnings, _ = sound("## Geodes\nStockpile: 3\n## Gold\nIncome: 5 a year")
    assert power.resources["geodes"].yearly_income == 0
    assert "line 4" in [warning.cell for warning in warnings]


def test_a_count_may_be_a_word():
    lines = ("Two Masters with Movement 3", "Seven Sisters, Adept, Mental 1", "Six batches of Bows, TL2, base 1")
    power = sound("\n".join(lines))[0]
    assert [mage.name for mage in power.mages.values()] == ["Masters 1", "Masters 2", "Seven Sisters"]
    assert power.units["bows"].owned == 6


def test_a_section_s_word_with_brackets_does_not_swallow_its_line():
    power = sound("Mages (1): Ash, Adept, Mental 2\nFleet (TL2, base 4, 3 batches)")[0]
    assert (list(power.mages), power.units["fleet"].owned) == (["ash"], 3)
