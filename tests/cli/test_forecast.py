"""Planning from the command line, and what the workbook then shows."""

import shlex
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from tests.support.edits import dump, filled, load
from tests.support.formula_engines import by_ironcalc
from tests.support.harness import BUDGET_WITH_INCOME, MAGES, UNITS
from tests.support.office import convert, needs_office
from tests.support.play import Game, codes, run_loe

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parent.parent / "fixtures" / "format-1" / "player.xlsx"
PLAN = [
    {"Action": "spend", "Amount": "3 Ether"},
    {"Action": "spend", "Amount": "50 Ether", "Month": "M4"},
    {"Action": "cast", "Mage": "Ysolde", "Magic": "D5", "Name": "Blast", "Month": "M6"},
]
"""By M4 there are 20 + 10 + 3 × 4 − 3 = 39 Ether, and the spell costs 2."""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("planning") / "game")
    game.join("Vael", Budget=BUDGET_WITH_INCOME, Mages=MAGES, Units=UNITS)
    return game


@pytest.fixture(scope="module")
def planned(game):
    return game.file(filled(next(game.folder.rglob("Vael*.xlsx")).read_bytes(), Orders=PLAN), "Vael.xlsx")


@pytest.fixture(scope="module")
def sent_back(game, planned):
    """The workbook as it is written once the plan has been submitted."""
    game.run("submit", planned)
    game.run("export")
    return next(game.folder.rglob("Vael*.xlsx"))


def test_through_gives_one_object_for_each_month_from_the_open_one(planned):
    answer = run_loe("check", planned, "--through", "Y1 M12")
    months = answer["forecast"]
    assert [list(month) for month in months] == [["year", "month", "orders", "balances"]] * 12
    assert [month["balances"]["Vael"]["Ether"] for month in months[:6]] == [30, 33, 36, 39, 42, 43]
    refused = months[3]["orders"][0]
    assert (refused["row"], codes(refused["problems"]), refused["short"]) == (3, ["cannot-afford"], {"Ether": 11})
    assert answer["left_out"][0]["months"] == [{"year": 1, "month": 4}]


def test_through_lists_journeys(planned, tmp_path):
    post = tmp_path / "post.txt"
    post.write_text("Orders\nmove Ysolde to Ford by Y1 M3\n", encoding="utf-8")
    [journey] = run_loe("check", planned, post, "--through", "M4")["calendar"]["journeys"]
    assert (journey["who"], journey["what"], journey["when"]) == ("Ysolde", "on the road to Ford", "there in Y1 M3")


def test_a_spell_from_the_spellbook_is_priced_with_no_mage(game, planned):
    book = game.file(filled(planned.read_bytes(), Spellbook=[{"Name": "Sun", "Magic": "D5 + Move 3"}]), "spells.xlsx")
    assert run_loe("cost", "spell", "--magic", "Sun", "--workbook", book)["cost"] == {"Ether": 8 - 3}


def test_the_summary_puts_a_calamity_before_the_castings_that_were_safe(tmp_path):
    """An Adept's reserve is 10, and each casting takes 3. So the fourth by one mage brings a calamity."""
    game = Game(tmp_path / "game")
    circle = {"Name": "Lamps", "Rank": "Adept", "Magic": "Destruction 3", "Count": 5, "Module": "residue"}
    game.join("Vael", Budget=BUDGET_WITH_INCOME, Mages=[circle])
    game.run("turn", game.orders("Vael", [{"Action": "cast", "Mage": "Lamps", "Magic": "D3", "Quantity": 16}]))
    summary = load(next(game.folder.rglob("Vael-Y1-M02.xlsx")))["Summary"]
    first = next(row for row in summary.values if row[0] == "Release")
    assert "Calamity table" in first[1]


def test_a_post_is_played_ahead_with_the_workbook(planned, tmp_path):
    post = tmp_path / "post.txt"
    post.write_text("Orders\nspend 4 Geodes, held until Y1 M2\n", encoding="utf-8")
    months = run_loe("check", planned, post, "--through", "M2")["forecast"]
    assert [month["balances"]["Vael"]["Geodes"] for month in months] == [9, 5]


@pytest.mark.parametrize(("month", "advice"), [("Y11 M1", "give Y10 M12 or an earlier"), ("soon", "not a month")])
def test_a_month_that_cannot_be_reached_is_refused(planned, month, advice):
    [problem] = run_loe("check", planned, "--through", month, exits=1)["problems"]
    assert advice in problem["message"]


def test_a_released_workbook_is_played_ahead_but_not_back():
    months = run_loe("check", RELEASED, "--through", "Y1 M12")["forecast"]
    assert [month["month"] for month in months] == list(range(3, 13))
    assert "is past" in run_loe("check", RELEASED, "--through", "M2", exits=1)["problems"][0]["message"]


def test_a_plain_check_and_a_receipt_warn_of_the_held_order(game, planned):
    for answer in (run_loe("check", planned), game.run("submit", planned)):
        assert "forecast" not in answer
        assert [codes(order["warnings"]) for order in answer["orders"]] == [[], ["held-in-doubt"], []]


def test_the_receipt_for_the_thread_tells_nothing_of_a_shortage(tmp_path):
    game = Game(tmp_path / "game")
    game.join("Vael", Budget=BUDGET_WITH_INCOME)
    post = game.file(b"Orders\nspend 50 Ether, held until Y1 M4\n", "post.txt")
    answer = game.run("submit", post, "--power", "Vael")
    assert "8 Ether short" in answer["receipts"]["Vael"]
    assert "Y1 M4: held\n" in answer["public_receipts"]["Vael"]
    assert "short" not in answer["public_receipts"]["Vael"]


def test_the_workbook_counts_submitted_orders_and_names_the_one_left_out(sent_back):
    book = load(sent_back, data_only=True)
    closing = next(row for row in book["Year"].values if row[0] == "Closing")
    assert closing[1:5] == (30, 33, 36, None)
    assert by_ironcalc(sent_back).closings("Ether")[:4] == [30, 33, 36, -11]
    for sheet in ("Summary", "Calendar"):
        assert "will be refused in Y1 M4, 11 Ether short" in str(list(book[sheet].values))
    assert "preparing Blast" in str(list(book["Calendar"].values))


@needs_office
def test_the_year_s_headline_follows_its_cells(sent_back, tmp_path):
    book = load(sent_back)
    income = next(row for row in book["Year"].rows if row[0].value == "Income")
    income[2].value = -35
    (tmp_path / "tried.xlsx").write_bytes(dump(book))
    [saved] = convert([tmp_path / "tried.xlsx"], "xlsx", tmp_path / "saved")
    headline = openpyxl.load_workbook(BytesIO(saved.read_bytes()), data_only=True)["Year"]["B1"].value
    assert headline.startswith("Something runs short in Y1 M2: Ether falls to -5.")


@pytest.mark.parametrize(
    ("line", "price", "weeks"),
    [
        ("spell --magic D4 --aoe III --quantity 3 --mage Choir", {"Ether": 9}, 1),
        ("spell --magic D4 --quantity 2 --mage Ysolde", {"Ether": 2}, 2),
        ("enchantment --magic D4 --unit Pikes --quantity 2 --mage Ysolde", {"Ether": 12}, 2),
        ("enchantment --ml 4 --unit pikes --quantity 5", {"Ether": 30}, 1),
        ("enchantment --ml 4 --base 1 --advancement 2 --quantity 4 --mage Ysolde", {"Ether": 24}, 4),
    ],
)
def test_a_quote_takes_a_mage_a_unit_and_a_quantity(planned, line, price, weeks):
    """Level 4 takes a week and 1 Ether. On Pikes it costs 1 × 4 + (4 − 2) a batch."""
    workbook = ["--workbook", planned]
    answer = run_loe("cost", *shlex.split(line), *workbook)
    assert (answer["cost"], answer["weeks"]) == (price, weeks)


@pytest.mark.parametrize(
    ("named", "figures"),
    [
        (
            "summoning --magic Cr3 --unit Imps --mage Orla",
            "summoning --magic Cr3 --base 1 --advancement 2 --capabilities 1",
        ),
        ("artifice --unit Golems --quantity 2", "artifice --base 1 --ml 3 --quantity 2"),
    ],
)
def test_a_named_unit_costs_what_its_figures_do(game, named, figures):
    ours, plain = (game.run("cost", *shlex.split(line)) for line in (named, figures))
    assert (ours["cost"], ours["weeks"]) == (plain["cost"], plain["weeks"])


def test_a_mage_who_cannot_do_it_is_told_so_with_the_price(game):
    answer = game.run("cost", "enchantment", "--magic", "D4", "--unit", "Pikes", "--mage", "Pip", exits=1)
    assert (answer["cost"], codes(answer["problems"])) == ({"Ether": 6}, ["lacks-magic", "rank-too-low"])


def test_with_no_mage_a_quote_lists_who_can_and_the_last_month_to_order(planned):
    """It takes a month. Ysolde has Blast to prepare in M6, and an order below that could not start."""
    answer = run_loe("cost", "spell", "--magic", "D5", "--by", "M7", "--workbook", planned)
    months = {each["mage"]: each["order_by"]["month"] for each in answer["mages"]}
    assert (answer["cost"], months) == ({"Ether": 2}, {"Swift": 7, "Orla": 6, "Choir": 6, "Ysolde": 5})
