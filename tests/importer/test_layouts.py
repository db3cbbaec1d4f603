"""Every layout gives the same power."""

import pytest

from loe.rules.ranks import Rank
from loe.rules.units import Kind
from tests.support.layouts import TEXTS, WORKBOOKS, book, read


def assert_is_karsk(roster):
    assert [str(problem) for problem in roster.problems] == []
    assert [str(warning) for warning in roster.warnings if warning.code != "upkeep-unknown"] == []
    power = roster.power
    assert power.name == "Karsk"
    assert power.balances == {"Ether": 50, "PP": 20, "Geodes": 0, "Research": 0}
    incomes = {r.name: (r.yearly_income, r.monthly_income) for r in power.resources.values()}
    assert incomes == {"Ether": (90, 0), "PP": (0, 15), "Geodes": (0, 0), "Research": (0, 0)}
    embers = {f"Embers {n}": (Rank.ADEPT, {"Destruction": 2}) for n in range(1, 6)}
    mages = {mage.name: (mage.rank, mage.magic) for mage in power.mages.values()}
    assert mages == {"Olenka": (Rank.ARCHMAGE, {"Destruction": 4, "Mental": 3}), **embers}
    units = {
        unit.name: (
            d.kind,
            d.base_cost,
            d.advancement,
            [(c.count, c.name) for c in d.named],
            d.capabilities,
            unit.owned,
        )
        for unit in power.units.values()
        for d in [unit.design]
    }
    assert units == {
        "Hussars": (Kind.TECHNOLOGICAL, 2, 3, [(1, "carbines")], 1, 4),
        "Ash Golems": (Kind.ARTIFICED, 3, 4, [(2, "Armour")], 2, 2),
    }


@pytest.mark.parametrize("layout", WORKBOOKS)
def test_a_workbook(layout):
    assert_is_karsk(read(book(**WORKBOOKS[layout]))[0])


@pytest.mark.parametrize("name", TEXTS)
def test_a_text(name):
    assert_is_karsk(read(TEXTS[name], name)[0])


def test_csv_under_another_name():
    assert_is_karsk(read(TEXTS["stacked.csv"], "karsk.txt")[0])


def test_csv_in_a_code_fence():
    assert_is_karsk(read(f"```csv\n{TEXTS['stacked.csv']}```", "karsk.csv")[0])
