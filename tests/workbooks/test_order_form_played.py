"""After a settled phase, the form does not charge again for the rows that it was filled in with."""

import openpyxl
import pytest
from msgspec.structs import replace

from loe.engine.orders.order import COLUMNS
from loe.engine.orders.queue import line_up
from loe.engine.phases.plan import plan
from loe.workbooks.layout import ESTIMATES
from tests.support.formula_engines import by_formualizer, by_ironcalc, by_libreoffice
from tests.support.office import needs_office
from tests.support.order_forms import at, differences, order, submitted, vael, write

pytestmark = pytest.mark.slow

SPEND = order("spend", Amount="5 Ether, 0.5 PP")
CAST = order("cast", "Y*", "Destruction 3 + Movement 2", AoE="III", Phase="Dawn")
BOLT = order("cast", "Ysolde", "Fireball", Name="Bolt", Quantity=2, Options="store, detection")
ENCHANT = order("enchant", "Choir", "Mental 3", Unit="Guard", ML=2)
BUILD = order("build", Unit="Tanks", Delivery="M3")
GIVE = order("give", Amount="1 Geode", Target="Korr")
SHORT_NAME = order("cast", "Éowyn", "D1")
PLAYED = (SPEND, SPEND, CAST, BOLT, ENCHANT, BUILD, GIVE, SHORT_NAME)

REWORDED = (
    SPEND | {"Amount": "0,5 pp + 5.0 ether", "Note": "again", "Quantity": 1},
    SPEND | {"Month": "M1", "Repeat": 2, "Vessel": "ignored"},
    CAST | {"Action": "Spell", "Mage": "y*", "Magic": "Move 2, D3", "AoE": 3, "Phase": "dawn"},
    BOLT | {"Magic": "Destruction 3", "Options": "Detection store", "AoE": 0, "Name": "BOLT"},
    ENCHANT | {"Unit": "guard", "ML": "ML2", "Capabilities": 1, "Magic": "Me3"},
    BUILD | {"Delivery": "Y1 M3", "Quantity": "2/2"},
    GIVE | {"Action": "gift", "Amount": "1 geodes", "Target": "korr"},
    SHORT_NAME | {"Mage": "Éowyn ~"},
)
EDITED = (
    SPEND | {"Amount": "0.5 Ether, 5 PP"},
    SPEND | {"Month": "M2"},
    CAST | {"Magic": "Destruction 2 + Movement 3"},
    CAST | {"Place": "Ford"},
    BOLT | {"Options": "store"},
    BOLT | {"Action": "prepare"},
    ENCHANT | {"ML": ""},
    ENCHANT | {"Capabilities": 2},
    BUILD | {"Delivery": "M4"},
)
FORMS = (PLAYED, (*REWORDED, SPEND, CAST), (*EDITED, *REWORDED))


@pytest.fixture(scope="module")
def mid_month():
    power = vael()
    plan(power, submitted(PLAYED), at())
    return power, replace(at(), settled=("Dawn",))


@pytest.fixture(scope="module")
def files(mid_month, tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    return [write(folder / f"{number}.xlsx", *mid_month, orders, sent=True) for number, orders in enumerate(FORMS)]


@pytest.fixture(scope="module")
def sheets(files):
    return [by_ironcalc(path) for path in files]


def test_a_row_is_played_if_the_engine_knows_it_as_played_however_it_is_worded(mid_month, sheets):
    power, situation = mid_month
    for orders, sheet in zip(FORMS, sheets, strict=True):
        known = [queued.order is None for queued in line_up(power, submitted(orders).rows(power), situation)]
        assert sum(known) == len(PLAYED)
        assert [row["Check"] == "Played" for row in sheet[: len(orders)]] == known


def test_a_reworded_row_is_not_charged_again(mid_month, sheets):
    assert {row["Ether left"] for row in sheets[1][: len(REWORDED)]} == {float(mid_month[0].balance("Ether"))}


def test_a_row_that_was_sent_again_in_words_that_only_loe_reads_is_played(mid_month, tmp_path):
    path = write(tmp_path / "sent.xlsx", *mid_month, [SPEND | {"Amount": "5 Ether, 1/2 PP"}], sent=True)
    assert by_ironcalc(path)[0]["Check"] == "Played"


def test_a_played_row_that_is_edited_or_copied_is_a_new_order(mid_month, tmp_path):
    book = openpyxl.load_workbook(write(tmp_path / "sent.xlsx", *mid_month, PLAYED, sent=True))
    sheet = book["Orders"]
    columns = {cell.value: cell.column for cell in sheet[1]}
    for row, cells in {3: {"Amount": "7 Ether"}, len(PLAYED) + 2: GIVE}.items():
        for name, text in cells.items():
            sheet.cell(row, columns[name], text)
    book.save(tmp_path / "edited.xlsx")
    rows = by_formualizer(tmp_path / "edited.xlsx")[: len(PLAYED) + 1]
    assert [number for number, row in enumerate(rows, 2) if row["Check"] != "Played"] == [3, len(PLAYED) + 2]
    assert rows[-1]["Ether left"] == float(mid_month[0].balance("Ether")) - 7


def test_a_played_row_that_is_retyped_is_known_by_its_meaning(mid_month, tmp_path):
    """The workbook is written with the played rows, and the others are then typed over them."""
    respelt = [{name: text for name, text in each.items() if text != "ignored"} for each in REWORDED]
    path = write(tmp_path / "sent.xlsx", *mid_month, PLAYED, sent=True)
    book = openpyxl.load_workbook(path)
    sheet = book["Orders"]
    inputs = [cell for cell in sheet[1] if cell.value in COLUMNS]
    for row, cells in enumerate((*EDITED, *respelt, GIVE), 2):
        for header in inputs:
            sheet.cell(row, header.column).value = cells.get(header.value)
    book.save(path)
    played = [row["Check"] == "Played" for row in by_formualizer(path)[: len(EDITED) + len(PLAYED) + 1]]
    assert played == [False] * len(EDITED) + [True] * len(PLAYED) + [False]


@needs_office
def test_the_three_engines_agree(files, sheets, tmp_path):
    assert differences(sheets, by_libreoffice(files, tmp_path)) == []
    assert differences(sheets, map(by_formualizer, files)) == []


def test_the_heaviest_form_has_at_most_sixty_formulas_a_row_and_each_fits_in_excel(files):
    """It has played orders, and income or upkeep in every resource."""
    book = openpyxl.load_workbook(files[0])
    steps = [cell.value for cell in book["Workings"][2] if cell.data_type == "f"]
    assert len(steps) + len(ESTIMATES) <= 60
    assert max(map(len, steps)) <= 8192
