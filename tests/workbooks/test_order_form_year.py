"""The form follows instalments, upkeep and income through the year, and says what it cannot count."""

import random
from decimal import Decimal
from fractions import Fraction as F

import openpyxl
import pytest
from msgspec.structs import replace

from loe.engine.model.holdings import Batch, Build, Purchase, Resource, Unit
from loe.rules.calendar import show_turn, year_end
from loe.rules.catalogue import Asset
from loe.rules.house import HouseRules
from loe.rules.units import Design, Kind
from tests.support.formula_engines import by_formualizer, by_ironcalc, by_libreoffice, shown
from tests.support.office import needs_office
from tests.support.order_forms import (
    MONTHLY,
    OK,
    at,
    balances_left,
    changed_by_recalculation,
    differences,
    misfits,
    order,
    play_the_year,
    typed,
    vael,
    write,
)

pytestmark = pytest.mark.slow

ON_ARRIVAL = HouseRules(upkeep_on_arrival=True)
ROUNDING = Decimal("0.002")
"""loe rounds each payment of upkeep, and the form only their sum."""


def realm(*, pp_expires="never", owed=0):
    """M1 opens with 100 Ether and 12 PP, and each later month adds 6 PP. The allowance is 4 PP a month."""
    power = replace(vael(100), allowance=Decimal(4), builds=[])
    power.put(Resource("Ether"))
    power.put(Resource("PP", monthly_income=Decimal(6), expires=pp_expires))
    power.put(replace(power.mages["ysolde"], upkeep=Decimal(0)))
    power.balances["PP"] = Decimal(6)
    power.units.clear()
    power.castings.clear()
    power.put(Unit("Guard", Design(Kind.TECHNOLOGICAL, F(1), F(2), eu=F(3, 2))))
    power.put(Unit("Pikes", Design(Kind.TECHNOLOGICAL, F(1), F(2)), batches={1: Batch(), 2: Batch()}))
    power.put(Unit("Mites", Design(Kind.ARTIFICED, F(1), F(1), eu=F(1))))
    if owed:
        power.builds.append(Build("Mites", F(1), 2, Decimal(owed)))
    return power


def planned(dice, turn):
    later = f"M{dice.randint(turn + 1, 12)}"
    cells = dice.choice(
        (
            order("buy", Name=dice.choice(("Well", "Lamp", "Mine")), Quantity=dice.choice((1, 2))),
            order("artifice", Unit="Mites", Quantity=dice.choice((1, 2, 7))),
            order("build", Unit="Guard", Quantity=dice.choice((1, 2)), Delivery=dice.choice((later, f"M{turn + 1}"))),
            order(dice.choice(("disband", "give")), Unit="Guard", Target="Korr"),
            order("disband", Unit="Guard"),
            order("spend", Amount=dice.choice(("3 PP", "1 PP, 2 Ether", "1 Geode"))),
            order("enchant", "Ysolde", "Mental 3", Unit="Pikes"),
        )
    )
    month = dice.choice(("", later, f"M{dice.randint(turn + 1, turn + 4)}"))
    return cells | {"Month": month, "Repeat": dice.choice(("", "", "", 2, 3, "monthly"))}


def refusals(power, situation, orders):
    results = (result for month in play_the_year(power, situation, orders) for result in month.report.results)
    return {problem.code for result in results for problem in result.problems}


def generated():
    """Each has a plan of which no row is refused, and then any one more row that loe refuses for want of means."""
    houses = (MONTHLY, ON_ARRIVAL, HouseRules(), replace(MONTHLY, artificing_draws_pp=False))
    for seed in range(8):
        dice = random.Random(seed)
        turn = (0, 0, 3)[seed % 3]
        power = realm(pp_expires="month" if seed >= 4 else "never", owed=(0, 9, 0, 0, 5)[seed % 5])
        power.balances["Ether"] = Decimal(900)
        power.put(replace(power.units["guard"], batches={number: Batch() for number in range(1, 25)}))
        situation = at(turn, houses[seed % 4])
        orders = []
        too_much = []
        for _ in range(40):
            tried = [*orders, planned(dice, turn)]
            refused = refusals(power, situation, tried)
            if not refused:
                orders = tried
            elif refused <= {"cannot-afford", "no-allowance"}:
                too_much.append(tried)
        yield power, situation, orders, too_much


@pytest.fixture(scope="module")
def plans():
    return list(generated())


@pytest.fixture(scope="module")
def files(plans, tmp_path_factory):
    folder = tmp_path_factory.mktemp("years")
    return [write(folder / f"{number}.xlsx", *plan[:3]) for number, plan in enumerate(plans)]


@pytest.fixture(scope="module")
def sheets(files):
    return [by_ironcalc(path) for path in files]


@pytest.fixture
def worked_out(tmp_path):
    def rows(power, situation, *orders):
        sheet = by_ironcalc(write(tmp_path / "form.xlsx", power, situation, orders))
        del sheet[len(orders) :]
        return sheet

    return rows


@needs_office
def test_libreoffice_agrees_with_ironcalc(files, sheets, tmp_path):
    assert differences(sheets, by_libreoffice(files, tmp_path)) == []


def test_formualizer_agrees_with_ironcalc(files, sheets):
    assert differences(sheets, map(by_formualizer, files)) == []


def test_every_balance_is_that_of_the_months_then_played(plans, sheets):
    """But for the upkeep of batches that wait for instalments, of which the grid warns."""
    exact = 0
    for (power, situation, orders, _), sheet in zip(plans, sheets, strict=True):
        wrong = misfits(sheet, power, situation, orders, ROUNDING)
        exact += not wrong
        assert not wrong or ({name for name, *_ in wrong} == {"Ether"} and "instalments delay" in sheet.note), wrong
        for count, row in enumerate(sheet[: len(orders)], 1):
            for column, balance in balances_left(power, situation, orders[:count]).items():
                assert abs(Decimal(str(row[column])) - balance) <= ROUNDING, (column, balance, typed(row))
    assert exact >= 4


def test_with_no_artificing_every_balance_is_exact(plans, worked_out):
    for power, situation, orders, _ in plans:
        power, orders = replace(power, builds=[]), [cells for cells in orders if cells["Action"] != "artifice"]
        assert misfits(worked_out(power, situation, *orders), power, situation, orders, ROUNDING) == []


def test_an_artifice_is_ready_when_loe_delivers_it(plans, sheets):
    compared = 0
    for (power, situation, orders, _), sheet in zip(plans, sheets, strict=True):
        months = list(play_the_year(power, situation, orders))
        started = [r for month in months for r in month.report.results if r.action == "artifice" and r.accepted]
        held = [{build.origin for build in month.power.builds} for month in months]
        firsts = [row for row in sheet if row["Action"] == "artifice"]
        for row in (row for row in firsts if not row["Repeat"]):
            start = int(row["Month"][1:]) - 1 if row["Month"] else situation.turn
            alike = [r for r in months[start - situation.turn].report.results if r in started]
            if len(alike) > 1:
                continue
            delivered = start + sum(alike[0].id in builds for builds in held)
            compared += 1
            if delivered <= year_end(start):
                assert row["Ready"] == show_turn(delivered), typed(row)
            else:
                assert row["Ready"].startswith("Y2"), typed(row)
    assert compared > 5


def test_a_plan_that_loe_can_pay_for_is_not_called_short_and_one_that_it_cannot_is_flagged(plans, sheets, worked_out):
    assert [typed(row) for sheet in sheets for row in sheet if row["Check"].startswith("Short")] == []
    for power, situation, _, too_much in plans:
        for orders in too_much[:3]:
            checks = [row["Check"] for row in worked_out(power, situation, *orders)]
            assert any(check.startswith(("Short", "? No ")) for check in checks), orders


def test_the_saved_figures_are_what_the_formulas_give(plans, tmp_path):
    for power, situation, orders, _ in plans:
        path = write(tmp_path / "sent.xlsx", power, situation, orders, sent=True)
        assert changed_by_recalculation(shown(path), by_ironcalc(path)) == []


@pytest.mark.parametrize(
    ("rules", "cells", "ether"),
    [
        (MONTHLY, order("buy", Name="Well"), 100 + 3 * 10),
        (MONTHLY, order("buy", Name="Well", Month="M8", Repeat=3), 100 + 3 * (3 + 2 + 1)),
        (MONTHLY, order("buy", Name="Lamp", Quantity=2), 100 - 2 * 11),
        (MONTHLY, order("build", Unit="Guard", Delivery="M4"), 100 - 1.5 * 8),
        (ON_ARRIVAL, order("build", Unit="Guard", Delivery="M5"), 100 - 1.5 * 8 / 12),
        (HouseRules(), order("build", Unit="Guard", Delivery="M4"), 100),
        (MONTHLY, order("trade", Amount="8 Ether", Target="Korr", For="1 Geode"), 92),
        (MONTHLY, order("spend", Amount="1/3 Ether"), 100),
        (MONTHLY, order("spend", Amount="1/3 Ether", Month="Y2 M1"), 100),
    ],
)
def test_what_one_row_does_to_the_year_s_ether(worked_out, rules, cells, ether):
    assert worked_out(realm(), at(rules=rules), cells).closings("Ether")[11] == ether


def test_instalments_use_up_later_months_pp_and_allowance(worked_out):
    """The old build takes 4 of each month's 6 PP up to M4, and the last 2 in M5."""
    rows = worked_out(
        realm(pp_expires="month", owed=18),
        at(),
        order("spend", Amount="3 PP", Month="M3"),
        order("artifice", Unit="Mites", Month="M4"),
        order("spend", Amount="3 PP", Month="M8"),
        order("artifice", Unit="Mites", Quantity=30, Month="M9"),
    )
    checks = ["Short of PP in M3", "Short of PP or allowance in M4", OK, "? Not paid off by M12"]
    assert [row["Check"] for row in rows] == checks


def test_a_row_that_a_purchase_may_change_is_flagged_wherever_it_stands(worked_out):
    spell = order("cast", "Ysolde", "D4", AoE="III")
    rows = worked_out(realm(), at(), spell | {"Month": "M2"}, spell | {"Month": "M3"}, order("buy", Name="Forge"))
    assert [row["Check"] for row in rows[:2]] == [OK, "? A new asset may change this"]
    assert rows.closings("Ether")[:3] == [100, 97, 94]
    assert rows.note.startswith("Counted, but in doubt: row 3 ")

    bought = replace(realm(), purchases=[Purchase(Asset("Forge"), 2)])
    assert worked_out(bought, at(), spell | {"Repeat": 3})[0]["Check"] == "? A new asset may change this"


def test_a_purchase_that_loe_may_refuse_for_another_resource_is_flagged(worked_out):
    farm = order("buy", Name="Farm", Month="M2")
    assert refusals(realm(), at(), [farm]) == {"cannot-afford"}
    assert worked_out(realm(), at(), farm)[0]["Check"] == "? Not all its price is checked"


def test_a_row_that_training_may_allow_is_not_called_refused(worked_out):
    orders = (order("buy", "Pip", Name="Study"), order("cast", "Pip", "D1"), order("cast", "Pip", "D1", Month="M2"))
    assert refusals(realm(), at(), orders[::2]) == set()
    checks = [row["Check"] for row in worked_out(realm(), at(), *orders)[1:]]
    assert checks == ["Refused: lacks the magic", "? Refused, unless a purchase helps"]


def test_a_row_that_breaks_a_later_order_says_so_and_the_month_shows_the_shortfall(worked_out):
    held = order("spend", Amount="100 Ether", Month="M9")
    sheet = worked_out(realm(), at(), held)
    assert (sheet[0]["Check"], sheet.closings("Ether")[7:9]) == (OK, [100, 0])
    assert sheet.headline == "Nothing runs short up to the end of Y1 M12. Ether is lowest in M9, at 0."

    sheet = worked_out(realm(), at(), held, order("spend", Amount="3 Ether", Month="M5"))
    assert [row["Check"] for row in sheet] == ["Short of Ether in M9"] * 2
    assert sheet.closings("Ether")[3:9] == [100, 97, 97, 97, 97, -3]
    assert sheet.year["Ether", "Orders"][4] == -3


def test_the_what_if_line_moves_the_balances_and_the_verdicts(tmp_path):
    path = write(tmp_path / "form.xlsx", realm(), at(), [order("spend", Amount="90 Ether", Month="M9")])
    book = openpyxl.load_workbook(path)
    next(row for row in book["Year"].rows if row[0].value == "What if")[6].value = -15
    book.save(path)
    sheet = by_formualizer(path)
    assert (sheet.closings("Ether")[4:9], sheet[0]["Check"]) == ([100, 85, 85, 85, -5], "Short of Ether in M9")


def test_what_expires_each_month_is_lost_after_the_orders(worked_out):
    sheet = worked_out(realm(pp_expires="month"), at(), order("spend", Amount="4 PP", Month="M2"))
    assert (sheet.year["PP", "Expired"][:3], sheet.closings("PP")) == ([-12, -2, -6], [0] * 12)


@pytest.mark.parametrize(
    ("cells", "ends"),
    [
        (order("enchant", "Ysolde", "Mental 3", Unit="Pikes", Month="M4"), "Y1 M6"),
        (order("enchant", "Ysolde", "Mental 3", Unit="Pikes", Options="year"), "Y1 M12"),
        (order("enchant", "Ysolde", "Mental 3", Unit="Pikes", Options="dormant"), ""),
        (order("cast", "Ysolde", "Mental 3"), ""),
    ],
)
def test_a_row_shows_when_its_casting_ends(worked_out, cells, ends):
    assert worked_out(realm(), at(), cells)[0]["Ends"] == ends


def test_orders_below_the_grey_cells_are_said_to_be_left_out(tmp_path):
    path = write(tmp_path / "form.xlsx", realm(), at(), [])
    book = openpyxl.load_workbook(path)
    book["Orders"]["A400"] = "spend"
    book.save(path)
    assert by_formualizer(path).note.startswith("Not counted: the orders below the grey cells.")
