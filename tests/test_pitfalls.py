"""Faults that other turn processors, ledgers and spreadsheet readers have shipped, each ruled out as a kind."""

import datetime
import hashlib
import hmac
import json
from pathlib import Path

import pytest

from loe.campaign import Campaign
from loe.workbooks.layout import BUDGET, STATEMENT
from loe.workbooks.read.proofs import read_dice
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import filled, workbook
from tests.support.office import convert
from tests.support.play import Game, codes
from tests.support.powers import VAEL, edited, places, sent_out, without_hidden_sheets
from tests.support.saved_files import xlsx

pytestmark = pytest.mark.slow

SIMPLE = {
    "Budget": [{"Resource": "Ether", "Balance": 10, "Yearly income": 100, "Monthly income": 5, "Monthly upkeep": 2}],
    "Mages": [{"Name": "Zoë", "Rank": "Master", "Magic": "Destruction 5", "Upkeep": 7}],
}
AFTER_M1 = 10 + 100 + 5 - 2 - 7
CAST = {"Action": "cast", "Mage": "Zoë", "Magic": "Destruction 3", "AoE": "III"}
MIXED = """
    | Action  | Mage   | Magic   | AoE | Unit  | Quantity | Amount     | Name | Options | Month |
    | cast    | Zoë    | Sunfall | III |       |          |            |      |         |       |
    | prepare | Choir  | D4+Mov1 |     |       | 2        |            | Hush |         |       |
    | enchant | Ysolde | T3      |     | Guard | 2        |            |      | year    |       |
    | summon  | Wren   | C1      |     | Wisps | 1/2      |            |      |         |       |
    | cast    | Bram   | D3      | V   |       |          |            |      |         |       |
    | cast    | Wren   | D1      |     |       |          |            |      |         |       |
    | spend   |        |         |     |       |          | 999 Geodes |      |         |       |
    | spend   |        |         |     |       |          | 1.5 Ether  |      |         | Y1 M4 |
"""


def spend(amount):
    return {"Action": "spend", "Amount": f"{amount} Ether"}


def outcomes(answer):
    return [(order["row"], order["status"], order["cost"], codes(order["problems"])) for order in answer["orders"]]


def ether(game, power="Vael"):
    return game.power(power)["balances"]["Ether"]


def read(path):
    return open_spreadsheet(path.name, path.read_bytes())


@pytest.fixture
def form(game):
    """Vael has joined, and this is a copy of its first workbook."""
    return game.file(sent_out(game.join("Vael", **SIMPLE)).read_bytes())


def test_the_check_and_the_turn_agree(game, loe):
    file = game.file(filled(sent_out(game.join("Vael", **VAEL)).read_bytes(), Orders=MIXED))
    checked, played = loe("check", file, exits=1), game.run("turn", file)
    assert {order["status"] for order in played["orders"]} == {"done", "started", "refused", "scheduled"}
    assert (outcomes(checked), checked["balances"]) == (outcomes(played), played["balances"])


def test_a_refusal_names_its_real_cause_its_cell_the_figures_and_a_way_out(game, form):
    orders = game.turn(Vael=[CAST | {"AoE": "IV"}, CAST | {"Mage": "Zoe"}, spend(200)])["orders"]
    problems = [problem for order in orders for problem in order["problems"]]
    assert codes(problems) == ["aoe-over-rank", "unknown-mage", "cannot-afford"]
    assert places(problems) == [("Orders", "D2"), ("Orders", "B3"), ("Orders", "E4")]
    wording = ("class IV", "class III", "smaller area"), ("did you mean Zoë?",), ("200 Ether", str(AFTER_M1), "less")
    for problem, phrases in zip(problems, wording, strict=True):
        assert all(phrase in problem["message"] for phrase in phrases)


def test_two_identical_gifts_both_arrive(game, form):
    game.join("Orm")
    game.turn(Vael=[{"Action": "give", "Amount": "5 Ether", "Target": "Orm"}] * 2)
    assert (ether(game), ether(game, "Orm")) == (AFTER_M1 - 10, 10)


def test_income_and_upkeep_are_never_posted_twice(game, form):
    game.run("turn", form, "--dry-run")
    game.run("import", form, exits=1)
    game.run("import", form, "--update")
    game.run("turn", game.orders("Vael"))
    game.run("undo")
    game.run("turn", "--dry-run")
    game.run("turn")
    assert ether(game) == AFTER_M1


def test_a_suggestion_shows_nothing_of_another_power_but_its_name(game, form):
    game.join("Orm", Mages=[{"Name": "Morwen", "Rank": "Adept", "Magic": "D1"}])
    guesses = [CAST | {"Mage": "Morwan"}, {"Action": "give", "Amount": "1 Ether", "Target": "Morwan"}]
    answer = game.run("submit", game.orders("Vael", guesses))
    assert [order["status"] for order in answer["orders"]] == ["refused"] * 2
    assert "Morwen" not in json.dumps(answer, default=str)


def test_an_untouched_workbook_is_a_pass_and_last_months_is_refused(game, form):
    assert codes(game.run("turn", form)["warnings"]) == ["empty-orders"]
    [problem] = game.run("submit", form, exits=1)["problems"]
    assert (problem["code"], problem["sheet"], problem["cell"]) == ("wrong-turn", "Power", "B2")


def test_orders_for_a_later_month_or_another_campaign_are_refused(game, form, tmp_path):
    foreign = sent_out(Game(tmp_path / "other").join("Vael", **SIMPLE))
    for file in foreign, game.file(workbook("Vael", "Y1 M2", Orders=[CAST])):
        assert codes(game.run("turn", file, exits=1)["problems"]) == ["wrong-turn"]
    assert ether(game) == 10


def test_a_turn_waits_for_orders_and_the_same_command_twice_plays_one_month(game, form):
    [problem] = game.run("turn", exits=1)["problems"]
    assert "Vael has sent no orders" in problem["message"]
    undated = game.file(workbook("Vael", Orders=[CAST]))
    game.run("turn", undated)
    game.run("turn", undated, exits=1)
    game.run("turn", exits=1)
    assert game.run("status")["month"] == 2


def test_a_resubmission_replaces_and_the_same_file_twice_changes_nothing(game, form):
    game.run("submit", game.orders("Vael", [spend(1), spend(2)]))
    game.run("submit", second := game.orders("Vael", [spend(4)]))
    entries = game.run("audit")["entries"]
    game.run("submit", second)
    assert game.run("audit")["entries"] == entries
    assert game.run("turn")["balances"]["Vael"]["Ether"] == AFTER_M1 - 4


def test_limits_hold_across_rows(game, form):
    month_long, major = CAST | {"Magic": "Destruction 5"}, CAST | {"Phase": "Dawn"}
    orders = game.turn(Vael=[major, major, month_long, month_long, spend(60), spend(60)])["orders"]
    assert [codes(order["problems"]) for order in orders[1::2]] == [
        ["one-major-per-phase"],
        ["mage-busy"],
        ["cannot-afford"],
    ]
    assert not any(order["problems"] for order in orders[::2])


def test_a_correction_to_an_earlier_month_shows_in_every_later_balance_and_workbook(game, form):
    game.turn(Vael=[spend(20)])
    game.turn()
    corrected = game.run("void", "Vael", "--turn", "Y1 M1", "--row", 2, "--reason", "a slip")
    assert read(sent_out(corrected)).table(BUDGET).rows[0].cells["Balance"] == str(AFTER_M1 + 3)
    assert read(sent_out(game.turn())).table(STATEMENT).rows[-1].cells["Balance"] == str(AFTER_M1 + 6)


def rolled(folder, loe):
    Campaign.create(folder, seed="one seed")
    (file := folder / "Vael.xlsx").write_bytes(workbook("Vael", Orders=[CAST | {"Mage": "Wren"}] * 3, **VAEL))
    loe("-C", folder, "import", file)
    answer = loe("-C", folder, "turn", file)
    dice, problems = read_dice(read(sent_out(answer)))
    assert dice
    assert not problems
    return answer, dice


def test_dice_come_from_hashes_and_from_nothing_of_the_machine(tmp_path, loe):
    _, dice = rolled(tmp_path / "game", loe)
    assert {die.secret for die in dice} == {hmac.new(b"one seed", b"1\n0\n0", hashlib.sha256).hexdigest()}
    for die in dice:
        message = f"{die.label}\n{die.purpose}\n{die.position}\n0".encode()
        digest = hmac.new(die.secret.encode(), message, hashlib.sha256).hexdigest()
        assert die.face == int(digest[:12], 16) % die.sides + 1


def test_every_die_is_in_the_players_workbook_with_its_purpose(tmp_path, loe):
    answer, dice = rolled(tmp_path / "game", loe)
    assert [die.face for die in dice] == [face for release in answer["releases"] for face in release["dice"]]
    assert all(die.purpose for die in dice)


@pytest.fixture(scope="module")
def formulas(tmp_path_factory):
    """Orders whose Quantity is =2*3, =1/0 and a broken reference: never calculated, and as LibreOffice saves them."""
    folder = tmp_path_factory.mktemp("formulas")
    rows = [[*CAST, "Quantity"], *([*CAST.values(), formula] for formula in ("=2*3", "=1/0", "=#REF!+1"))]
    (file := folder / "orders.xlsx").write_bytes(xlsx(rows))
    return {"uncalculated": file} | {kind: convert([file], kind, folder / kind)[0] for kind in ("xlsx", "ods")}


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_an_error_cell_is_a_problem_at_that_cell(game, form, formulas, kind):
    orders = game.run("submit", formulas[kind], "--power", "Vael")["orders"]
    [division], [reference] = (order["problems"] for order in orders[1:])
    assert places([division, reference]) == [("Orders", "E3"), ("Orders", "E4")]
    assert "#DIV/0!" in division["message"]
    assert "#REF!" in reference["message"]


def test_a_formula_is_its_saved_value_and_a_problem_if_it_has_none(game, form, formulas):
    first = {kind: game.run("submit", file, "--power", "Vael")["orders"][0] for kind, file in formulas.items()}
    assert first["xlsx"]["cost"] == first["ods"]["cost"] == {"Ether": 6 * 2}
    assert first["uncalculated"]["status"] == "refused"
    assert "open the file in a spreadsheet, recalculate and save it" in first["uncalculated"]["problems"][0]["message"]


# Files as people save them


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_untidy_orders_cost_what_tidy_ones_do(game, separator, encoding):
    game.join("Vael", **VAEL | {"Budget": [{"Resource": "Ether", "Balance": 2000}, {"Resource": "PP", "Balance": 9}]})
    zoe, thousand, half = ("zoë", "1.000", "0,5") if separator == ";" else ("ZOE\u0308", "1,000", "0.5")
    text = f"""Orders of Vael
        ||
        MAGE\xa0|action|Magic|Quantity|Amount|Unit
        {zoe}|\xa0Cast |destruction level 4|2||
        |SPEND|||"{thousand} ether"|
        wren|summon|c1|½||WISPS
        |spend|||{half} Ether|
    """.replace("|", separator)
    answer = game.run("submit", game.file(text.encode(encoding), "orders.csv"), "--power", "vael")
    costs = [{name: str(n) for name, n in order["cost"].items()} for order in answer["orders"]]
    assert costs == [{"Ether": "2"}, {"Ether": "1000"}, {"Ether": "1", "PP": "0.1667"}, {"Ether": "0.5"}]


@pytest.mark.parametrize(("quantity", "cause"), [(datetime.date(2026, 1, 2), "into a date"), ("1,500", "1500 or 1.5")])
def test_a_quantity_that_may_not_be_what_was_meant_refuses_its_row(game, form, quantity, cause):
    file = game.file(xlsx([[*CAST, "Quantity"], [*CAST.values(), quantity], [*CAST.values()]]))
    doubtful, sound = game.run("submit", file, "--power", "Vael")["orders"]
    assert cause in doubtful["problems"][0]["message"]
    assert (doubtful["status"], sound["status"]) == ("refused", "done")


def test_one_bad_file_stops_the_turn_and_stores_none_of_the_others(game, form):
    cut = game.file(form.read_bytes()[:-200], "cut.xlsx")
    assert "cut short" in game.run("turn", form, cut, exits=1)["problems"][0]["message"]
    assert codes(game.run("turn", exits=1)["problems"]) == ["missing-orders"]


def test_a_hidden_order_runs_with_a_warning(game, form):
    file = edited(game.orders("Vael", [CAST]), lambda book: setattr(book["Orders"].row_dimensions[2], "hidden", True))
    [order] = game.run("turn", file)["orders"]
    assert (order["status"], codes(order["warnings"])) == ("done", ["hidden-row"])


def test_a_lock_file_that_a_wildcard_picked_up_is_skipped(game, form):
    locks = [game.file(b"\x04Vael", name) for name in ("~$Vael.xlsx", ".~lock.Vael.xlsx#")]
    assert game.run("turn", *locks, form)["month"] == 1


def test_an_output_file_that_is_open_and_locked_is_named_and_the_turn_stands(game, form, monkeypatch):
    def replace(draft, target, replace=Path.replace):
        if Path(target).name.startswith("Vael"):
            raise PermissionError(13, "Permission denied")
        return replace(draft, target)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", replace)
        [warning] = game.run("turn", game.orders("Vael", [spend(1)]))["warnings"]
    assert "Vael" in warning["file"]
    assert "close it if it is open" in warning["message"]
    assert ether(game) == AFTER_M1 - 1


@pytest.fixture(scope="module")
def round_trips(tmp_path_factory):
    """A second month's workbook with its orders typed in, as each program saves it."""
    game = Game(tmp_path_factory.mktemp("trips") / "game")
    game.join("Vael", **VAEL)
    file = game.file(filled(sent_out(game.turn(Vael=MIXED)).read_bytes(), Orders=MIXED))
    return game, {"openpyxl": file} | {to: convert([file], to, file.parent / to)[0] for to in ("xlsx", "ods")}


@pytest.mark.parametrize("saved_by", ["openpyxl", "xlsx", "ods"])
def test_a_workbook_works_after_a_round_trip(round_trips, saved_by, loe, tmp_path):
    game, files = round_trips
    file = files[saved_by]
    submitted, checked = game.run("submit", file), loe("check", file, exits=1)
    assert outcomes(submitted) == outcomes(checked) == outcomes(loe("check", files["openpyxl"], exits=1))
    assert outcomes(submitted)[1] == (3, "done", {"Ether": 1 + 2}, [])
    assert {warning["code"] for warning in submitted["warnings"]} == {"ends-at-once"}  # last month's summonings
    assert not [question for question in submitted["questions"] if question["topic"] == "proposal"]
    assert loe("verify", file)["dice"] > 0

    adopting = Game(tmp_path / "new", "--start", "Y1 M2")
    adopting.run("import", file)
    for part in "balances", "units", "castings":
        assert adopting.power("Vael")[part] == game.power("Vael")[part]


def test_without_its_hidden_sheet_a_workbook_can_be_submitted_but_not_checked(game, form, loe):
    file = game.file(without_hidden_sheets(filled(form.read_bytes(), Orders=[CAST])))
    assert "loe state" in loe("check", file, exits=1)["problems"][0]["message"]
    answer = game.run("submit", file)
    assert (outcomes(answer), answer["warnings"]) == ([(2, "done", {"Ether": 2}, [])], [])
