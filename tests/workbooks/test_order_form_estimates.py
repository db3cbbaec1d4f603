"""Three spreadsheet engines recalculate generated order forms, and agree with each other and with loe."""

import random
import re
from decimal import Decimal
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from loe.engine.model.holdings import Resource
from loe.engine.orders.actions import ACTIONS, find_action
from loe.engine.phases.plan import plan
from loe.rules.rows import Row
from tests.support.formula_engines import by_formualizer, by_ironcalc, by_libreoffice, shown
from tests.support.messages import mentions
from tests.support.office import needs_office
from tests.support.order_forms import (
    COSTS,
    HOUSES,
    LEFT,
    ODDITIES,
    OK,
    balances_left,
    changed_by_recalculation,
    differences,
    entangled,
    misfits,
    order,
    play_the_year,
    purchase,
    situation_at,
    submitted,
    typed,
    vael,
    well_formed,
    with_assets,
    with_plenty,
    write,
)

pytestmark = pytest.mark.slow

BY_HAND = (
    (order("prepare", "Ysolde", "D4", AoE="I", Quantity=2, Name="Sparks"), OK, 2, "Y1 M1", 297.5),
    (order("charge", "Ysolde", Name="sparks", AoE="III", Quantity=2), OK, 4, "", 293.5),
    (order("prepare", "Ysolde", "Fireball", AoE="II"), OK, 1, "Y1 M1", 292.5),
    (order("charge", "Ysolde", Name="Fireball", AoE="III"), OK, 1, "", 291.5),
    (order("charge", "Ysolde", Name="Fireball", AoE="V", Month="M4"), OK, 2, "", 291.5),
    (order("cast", "Gone", "D1"), "Refused: the mage is dead or captive", 0, "", 291.5),
    (order("cast", "Brann", "D4"), "Refused: lacks the magic", 1, "", 291.5),
    (order("dispel", Name="Ward"), "Free; not checked", 0, "", 291.5),
    (order("cast", "Choir", "D4", Quantity=9, Month="M3"), OK, 9, "Y1 M3", 291.5),
    (order("cast", "Choir", "D4", Quantity=13, Month="M5"), OK, 13, "Y1 M6", 291.5),
    (order("prepare", "Ysolde", "D5 + Move 3", AoE="II", Options="doomsday", Month="M6"), OK, 16, "Y1 M10", 291.5),
    (order("spend", Amount="2 Ether", Repeat="monthly"), OK, 2, "", 289.5),
    (order("spend", Amount="1,5 ether", Month="M10", Repeat=5), OK, 1.5, "", 289.5),
    (order("spend", Amount="9 Ether", Month="Y2 M1"), OK, 9, "", 289.5),
    (order("enchant", "Ysolde", "Mental 3", Unit="Guard", Target="#2-4"), OK, 12, "Y1 M1", 277.5),
    (order("enchant", "Ysolde", "Mental 3", Place="Keep"), "? The sheet cannot price this", "?", "", 277.5),
    (order("cast", "Y", "D1"), "? Cannot find the Mage", "?", "", 277.5),
    (order("cast", "Toiler", "D4"), "? The mage is busy then", 1, "Y1 M1", 276.5),
    (order("Spell", "Brann", "D3", AoE="II", Month="March"), OK, 1, "Y1 M3", 276.5),
)
"""Each with its Check, Ether cost, Ready and Ether left.

M1 opens with 303 + 2.5 − 3 of upkeep for a mage − 3 for the Golems, and each later month adds 2.5.
"""
SHORTAGES = (
    (
        (order("spend", Amount="4 Ether", Repeat=3), "Short of Ether in M3"),
        (order("spend", Amount="5 Ether", Month="M2"), "Short of Ether in M3"),
        (order("spend", Amount="2 Geodes", Month="M3"), "Short of Geodes in M4"),
        (order("spend", Amount="2 Ether"), "Short of Ether in M3"),
        (order("spend", Amount="4 Ether", Month="M5"), OK),
        (order("spend", Amount="40 Geodes", Month="M4"), "Short of Geodes in M4"),
    ),
    (
        (order("spend", Amount="2 Ether", Repeat="monthly"), "Short of Ether in M1"),
        (order("spend", Amount="11 Ether"), "Short of Ether in M1"),
        (order("spend", Amount="7 Ether"), "Short of Ether"),
    ),
    (
        (order("spend", Amount="35 Ether", Month="M11"), "Short of Ether in M11"),
        (order("spend", Amount="6 Ether"), "Short of Ether in M11"),
    ),
)
"""M1 opens with 13 Ether and 27.5 Geodes, and each later month adds 2.5 of both.

The first plan ends M1 to M5 with 7, 0.5, −1, 1.5 and 0 Ether, and M4 with −7 Geodes. It ends the year in credit.
"""
BATTLE = (
    order("spend", Amount="5 Ether", Note="first"),
    order("cast", "Pip", "D5"),
    order("cast", "Y*", "Fireball", AoE="III", Phase="Dawn"),
    order("spend", Amount="5 Ether"),
)


class Form(NamedTuple):
    kind: str
    power: object
    situation: object
    orders: list


def sound_plan(dice, power, situation):
    """Orders of which none is refused in any month. A trade is left out, since loe cannot know that it is made."""
    orders = []
    for _ in range(45):
        later = {"Month": dice.choice(("", "", "M9", "M12")), "Repeat": dice.choice(("", "", "", 2, "monthly"))}
        tried = [*orders, well_formed(dice) | later]
        results = (result for month in play_the_year(power, situation, tried) for result in month.report.results)
        if all(result.status not in ("refused", "ruling") and result.action != "trade" for result in results):
            orders = tried
    return orders


def generated():
    yield Form("by hand", vael(303), situation_at(), [cells for cells, *_ in BY_HAND])
    power = vael()
    orders = list(BATTLE)
    plan(power, submitted(orders[:3]), situation_at())
    yield Form("battle", power, replace(situation_at(), settled=("Dawn",)), orders)
    for shortage in SHORTAGES:
        yield Form("shortage", vael(Decimal("16.5")), situation_at(), [cells for cells, _ in shortage])
    carried = {"Action": "spend", "Amount": "3 PP"}
    yield Form("carried", replace(vael(), deferred=[Row(carried, 99)]), situation_at(), [carried])

    for seed, house in enumerate(HOUSES):
        dice = random.Random(seed)
        situation = situation_at((0, 4, 12, 7)[seed], house)
        yield Form("well formed", vael((400, 60, -20, 900)[seed]), situation, [well_formed(dice) for _ in range(60)])
        yield Form("entangled", vael(), situation, [entangled(dice) for _ in range(30)])
        power = vael(600)
        power.put(Resource("Geodes", monthly_income=Decimal(20), expires=("never", "month", "year", "month")[seed]))
        yield Form("sound", power, situation, sound_plan(dice, power, situation))
    dice = random.Random(0)
    orders = [well_formed(dice) for _ in range(70)] + [purchase(dice) for _ in range(30)]
    yield Form("well formed", *with_assets(vael(900), situation_at()), orders)
    charges = [{"Action": "charge", "Mage": "Ysolde", "Name": name, "AoE": "IV"} for name in ("Sunfall", "Ruin")]
    yield Form("entangled", *with_assets(vael(), situation_at()), charges)
    dice = random.Random(0)
    odd = [well_formed(dice) | {column: text} for column, texts in ODDITIES.items() for text in texts]
    yield Form("odd", vael(), situation_at(), odd)


@pytest.fixture(scope="module")
def forms():
    return list(generated())


@pytest.fixture(scope="module")
def files(forms, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    return [
        write(folder / f"{number}.xlsx", *form[1:], sent=form.kind in ("battle", "carried"))
        for number, form in enumerate(forms)
    ]


@pytest.fixture(scope="module")
def sheets(files):
    return [by_ironcalc(path) for path in files]


@pytest.fixture(scope="module")
def rows(forms, sheets):
    """For each order: its kind of form, its row as recalculated, and what loe's engine makes of it."""
    found = []
    for form, sheet in zip(forms, sheets, strict=True):
        filled = [row for cells, row in zip(form.orders, sheet, strict=False) if cells]
        results = next(play_the_year(*form[1:])).report.results
        for row, ideal, result in zip(filled, with_plenty(*form[1:]), results, strict=True):
            found.append((form.kind, row, ideal | {"is refused": not ideal or bool(result.problems)}))
    return found


@needs_office
def test_libreoffice_agrees_with_ironcalc_on_every_row(files, sheets, tmp_path):
    assert differences(sheets, by_libreoffice(files, tmp_path)) == []


def test_formualizer_agrees_with_ironcalc_on_every_row(files, sheets):
    assert differences(sheets, map(by_formualizer, files)) == []


def test_a_plan_worked_by_hand(rows, sheets):
    columns = ("Check", "Ether cost", "Ready", "Ether left")
    found = [[row[column] for column in columns] for kind, row, _ in rows if kind == "by hand"]
    assert found == [expected for _, *expected in BY_HAND]
    assert sheets[0].closings("Ether")[11] == 236.5
    assert re.findall(r"row ([\d, ]+) of", sheets[0].note) == ["7, 8, 17, 18", "19"]


def test_played_orders_are_not_charged_again(rows):
    """296.5 after the opening, less 5, and 1 for the class beyond Destruction's free one and the mage's."""
    battle = [(row["Check"], row["Ether left"]) for kind, row, _ in rows if kind == "battle"]
    assert battle == [("Played", 290.5), ("Played", 290.5), ("Played", 290.5), (OK, 285.5)]
    assert [row["Check"] for kind, row, _ in rows if kind == "carried"] == ["Played"]


def test_a_month_that_is_overdrawn_is_named_on_the_rows_that_spend_in_it_or_before(rows, forms, sheets):
    expected = [check for shortage in SHORTAGES for _, check in shortage]
    assert [row["Check"] for kind, row, _ in rows if kind == "shortage"] == expected
    sheet = sheets[[form.kind for form in forms].index("shortage")]
    assert sheet.closings("Ether")[:5] == [7, 0.5, -1, 1.5, 0]
    assert mentions(sheet.headline, "short", "Y1 M3", "Ether", "-1")


def test_a_plan_that_loe_can_pay_for_is_never_called_short(rows):
    assert [typed(row) for kind, row, _ in rows if kind == "sound" and row["Check"].startswith("Short")] == []


def test_every_price_and_every_month_of_readiness_or_ending_is_loes(rows):
    """When an artifice is ready turns on the other rows, so it is compared only where none is refused."""
    compared = [
        (column, loe[column], typed(row))
        for _, row, loe in rows
        for column in (*COSTS, "Ready", "Ends")
        if row[column] not in ("", "?") and loe.get(column, "") != ""
        if column != "Ready" or find_action(row["Action"]).name != "artifice"
    ]
    assert len(compared) > 700
    assert sum(column == "Ends" for column, _, _ in compared) > 10
    assert [(column, figure, row) for column, figure, row in compared if row[column] != figure] == []


def test_the_sheet_refuses_only_what_loe_does(rows):
    refused = [(row, loe) for _, row, loe in rows if row["Check"].startswith("Refused")]
    assert len(refused) > 50
    assert [typed(row) for row, loe in refused if not loe["is refused"]] == []


def test_nineteen_in_twenty_orders_that_loe_can_price_are_priced_and_no_balance_is_ever_blank(rows):
    priced = [row for kind, row, loe in rows if kind in ("well formed", "sound") and "Ether cost" in loe]
    assert sum(row["Ether cost"] == "?" for row in priced) <= len(priced) / 20
    assert all(str(row[column])[-1].isdigit() for _, row, _ in rows for column in LEFT)


def test_where_no_row_is_refused_the_balances_are_those_of_the_months_then_played(forms, sheets):
    sound = [(form, sheet) for form, sheet in zip(forms, sheets, strict=True) if form.kind == "sound"]
    assert sum(len(form.orders) for form, _ in sound) > 40
    for form, sheet in sound:
        assert misfits(sheet, *form[1:]) == []
        for count, row in enumerate(sheet[: len(form.orders)], 1):
            left = balances_left(form.power, form.situation, form.orders[:count])
            assert {column: Decimal(str(row[column])) for column in LEFT} == left, typed(row)


def test_recalculating_a_workbook_as_it_was_sent_changes_no_saved_value(forms, tmp_path):
    """However odd its orders. Where they all go through, the year is saved whole."""
    saved_whole = 0
    for form in forms:
        path = write(tmp_path / "sent.xlsx", *form[1:], sent=True)
        saved, sheet = shown(path), by_ironcalc(path)
        assert changed_by_recalculation(saved, sheet) == [], form.kind
        saved_whole += saved.closings("Ether")[11] != ""
    assert saved_whole >= 2


def test_the_generated_orders_reach_every_action_that_costs_something(rows):
    costly = {
        name
        for name, action in ACTIONS.items()
        if action.estimate and {action.estimate.ether, action.estimate.pp, action.estimate.instalments} != {"0"}
    }
    paid = {find_action(row["Action"]).name for _, row, loe in rows if any(map(loe.get, COSTS))}
    assert paid == costly
