"""A power's sheets, with their values as people type them."""

from loe.rules.calendar import parse_turn
from loe.rules.house import HouseRules
from loe.workbooks.read.roster.sheets import read_roster
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import workbook
from tests.support.messages import mentions

GUARD = {"Name": "Guard", "Kind": "technological", "Base cost": 1, "Advancement": 2}


def roster(**sheets):
    return read_roster(open_spreadsheet("Vael.xlsx", workbook("Vael", **sheets)), HouseRules(), 0, whole=True)


def test_a_budget_figure_may_name_its_resource():
    ether = {"Resource": "Ether", "Balance": "100 Ether", "Yearly income": "+60 ether", "Monthly income": "-"}
    read = roster(Budget=[ether, {"Resource": "Geodes", "Balance": "1 Geode"}])
    assert read.problems == []
    assert (read.power.balance("Ether"), read.power.balance("Geodes")) == (100, 1)
    assert (read.power.resources["ether"].yearly_income, read.power.resources["ether"].monthly_income) == (60, 0)


def test_a_budget_figure_in_another_resource_is_refused():
    [problem] = roster(Budget=[{"Resource": "Ether", "Balance": "100 PP"}]).problems
    assert (problem.code, problem.column) == ("unreadable", "Balance")
    assert mentions(problem.cause, "100 PP", "number")


def test_a_build_may_be_due_in_a_named_month():
    [build] = roster(Units=[GUARD], Builds=[{"Unit": "Guard", "Due": "March Y2"}]).power.builds
    assert build.due == parse_turn("Y2 M3")


def test_a_month_that_cannot_be_read_names_its_cell():
    [problem] = roster(Units=[GUARD], Builds=[{"Unit": "Guard", "Due": "Smarch"}]).problems
    assert (problem.sheet, problem.cell) == ("Builds", "B2")


def test_a_held_order_may_name_its_month():
    read = roster(Orders=[{"Action": "spend", "Amount": "1 Ether", "Month": "March"}])
    assert (read.problems, len(read.power.standing)) == ([], 1)


def test_a_held_order_whose_month_cannot_be_read_names_its_cell():
    [problem] = roster(Orders=[{"Action": "spend", "Amount": "1 Ether", "Month": "Smarch"}]).problems
    assert (problem.sheet, problem.cell) == ("Orders", "C2")
