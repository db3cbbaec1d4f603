"""What a player can do with only a workbook: check its orders, mark a copy, and verify its dice."""

import subprocess
import sys
from fractions import Fraction

import pytest

from loe.campaign import Campaign, Upload
from loe.modules.dice import commitment
from loe.rules.sheet_names import STATE
from loe.workbooks.read.proofs import read_dice
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import workbook
from tests.support.edits import filled, load
from tests.support.messages import suggesting
from tests.support.play import codes
from tests.support.powers import VAEL, cell, edited, places

pytestmark = pytest.mark.slow

WILD = {"Action": "cast", "Mage": "Wren", "Magic": "Destruction 2"}
ABROAD = WILD | {"Place": "Große Straße, İzmir", "Target": "=1+1"}
ISIL = {"Action": "cast", "Mage": "Choir 1", "Magic": "Mental 3", "AoE": "III"}
ORDERS = [WILD, ABROAD, ISIL, WILD]


def campaign(folder, seed="fixed"):
    """With Vael in it, and its first workbook."""
    game = Campaign.create(folder, seed=seed)
    return game, game.import_powers([Upload("Vael.xlsx", workbook("Vael", **VAEL))]).files.workbooks["Vael"]


def play(game, orders):
    return game.turn([Upload("orders.xlsx", workbook("Vael", Orders=orders))]).files.workbooks["Vael"]


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """The workbook that asked for the orders, and the one that reports them."""
    game, asking = campaign(tmp_path_factory.mktemp("player") / "game")
    return asking, play(game, ORDERS)


@pytest.fixture
def form(books, tmp_path):
    def fill(*orders):
        (path := tmp_path / "Vael.xlsx").write_bytes(filled(books[0].read_bytes(), Orders=orders))
        return path

    return fill


# Checking


def test_a_check_shows_odds_for_mages_with_a_module_and_rolls_nothing(form, loe):
    wild, plain = loe("check", form(WILD, WILD | {"Mage": "Bram"}))["releases"]
    assert (wild["module"], wild["dice"], plain["odds"]) == ("wild", [], {})
    assert len(wild["odds"]) > 1
    assert sum(map(Fraction, wild["odds"].values())) == 1


def test_a_check_goes_by_the_ledgers_balance_and_not_the_sheets(form, loe):
    file = edited(form({"Action": "spend", "Amount": "5000 Ether"}), setting("Budget", "Balance", 2, 9000))
    answer = loe("check", file, exits=1)
    assert codes(answer["orders"][0]["problems"]) == ["cannot-afford"]
    assert codes(answer["warnings"]) == ["ledger-stands"]


def test_a_check_warns_of_a_claimed_cost_that_is_not_its_own(form, loe):
    blast = {"Action": "cast", "Mage": "Zoë", "Magic": "Destruction 4", "AoE": "III"}
    claims = [blast | {"Claimed cost": "4 Ether"}, {"Action": "spend", "Amount": "2 PP", "Claimed cost": "2 pp"}]
    [warning] = loe("check", form(*claims))["warnings"]
    assert (warning["code"], warning["column"]) == ("cost-differs", "Claimed cost")
    assert warning["message"].startswith("4 Ether claimed, but this order will cost 3 Ether")


@pytest.fixture
def claimed(books, tmp_path):
    """After M1, Geodes are 40 as they began, and Wealth is 99 + 3, less 2 for the Golems' upkeep."""
    claims = """
        | Month | Resource | Balance |
        | M1    | Geodes   | 40      |
        | M1    | Wealth   | 97      |
        | Y1 M2 | Wealth   | 105     |
    """
    (path := tmp_path / "Vael.xlsx").write_bytes(filled(books[1].read_bytes(), Claims=claims, Orders=[WILD]))
    return path


def test_a_check_warns_of_a_claim_that_differs_from_the_workbooks_statement(claimed, loe):
    wrong, early = loe("check", claimed)["warnings"]
    assert (codes([wrong, early]), places([wrong])) == (["claim-differs", "not-compared"], [("Claims", "C3")])
    assert "3 Wealth too few. A guess at the cause: leaving out entry" in wrong["message"]
    assert "+3: monthly income" in wrong["message"]


@pytest.mark.parametrize(
    "edit", [lambda book: book.remove(book["Statement"]), lambda book: book["Statement"].delete_rows(7, 99)]
)
def test_claims_are_not_compared_with_a_statement_that_was_cut(claimed, loe, edit):
    assert codes(loe("check", edited(claimed, edit))["warnings"]) == ["not-compared"]


def test_a_check_imports_nothing_heavy(claimed):
    run = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "loe", "check", claimed], capture_output=True, check=True
    )
    imported = {line.split()[-1] for line in run.stderr.decode().splitlines()}
    assert "loe.workbooks.audit.claims" in imported
    assert not imported & {"pandas", "sqlalchemy", "xlsxwriter", "loe.campaign"}


def test_a_player_who_tries_an_audit_is_told_whose_it_is(books, loe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [problem] = loe("audit", books[1], exits=1)["problems"]
    assert "the moderator runs it" in problem["message"]
    assert "loe init" not in problem["message"]


def setting(sheet, column, row, value):
    def edit(book):
        target = cell(book[sheet], column, row)
        target.value = value(target.value) if callable(value) else value

    return edit


@pytest.mark.parametrize(
    ("sheet", "at", "change", "cause"),
    [
        (STATE, "A2", lambda text: text[:-40], "has been edited"),
        (STATE, "A1", lambda text: text.replace("version ", "version 9"), "another version of loe"),
        ("Power", "B1", lambda _: "Orm", "written for Vael"),
        ("Power", "B2", lambda _: "Y1 M2", "written for Y1 M1"),
    ],
)
def test_a_workbook_at_odds_with_its_hidden_state_is_not_checked(books, loe, sheet, at, change, cause):
    file = edited(books[0], lambda book: setattr(book[sheet][at], "value", change(book[sheet][at].value)))
    [problem] = loe("check", file, exits=1)["problems"]
    assert cause in problem["message"]


def test_a_csv_file_cannot_be_checked(tmp_path, loe):
    (file := tmp_path / "orders.csv").write_text("Action,Mage\n")
    assert "a CSV file or a post" in loe("check", file, exits=1)["problems"][0]["message"]


def marks(path):
    cells = (cell for row in load(path).active.iter_rows(min_row=2, max_row=9) for cell in row)
    return {cell.coordinate: cell.comment.text for cell in cells if cell.comment}


def test_a_marked_copy_has_each_problem_on_its_cell_until_it_is_mended(form, loe, tmp_path):
    file, copy, again = (
        form(WILD | {"Mage": "Wern"}, WILD | {"Amount": "1 PP"}),
        tmp_path / "a.xlsx",
        tmp_path / "b.xlsx",
    )
    before = file.read_bytes()
    loe("check", file, "--mark", copy, exits=1)
    assert file.read_bytes() == before
    assert marks(copy) == {
        "B2": "Problem: no mage 'Wern'; did you mean Wren?",
        "I3": "Warning: cast does not use Amount, so it was ignored",
    }
    loe("check", edited(copy, setting("Orders", "Mage", 2, "Wren")), "--mark", again)
    assert list(marks(again)) == ["I3"]


def test_nothing_is_written_over_a_file_that_exists(form, loe):
    before = (file := form(WILD)).read_bytes()
    for command in ("check", file, "--mark", file), ("template", file):
        assert codes(loe(*command, exits=1)["problems"]) == ["file-exists"]
    assert file.read_bytes() == before


def test_a_quote_takes_a_name_from_the_workbooks_spellbook(books, loe, tmp_path):
    spells = [{"Name": "Long Fall", "Magic": "Destruction 3 + Movement 2"}]
    (file := tmp_path / "Vael.xlsx").write_bytes(filled(books[0].read_bytes(), Spellbook=spells))

    def quote(name, exits=0):
        return loe("cost", "spell", "--magic", name, "--mage", "ysolde", "--workbook", file, exits=exits)

    assert [quote(name)["cost"] for name in ("sunfall", "Long Fall")] == [{"Ether": 1}, {"Ether": 2}]
    assert quote("Sunfal", 1)["problems"][0]["message"].endswith(suggesting("Sunfall"))


# Dice


def dice_of(path):
    dice, _ = read_dice(open_spreadsheet(path.name, path.read_bytes()))
    return {(die.label, die.position): die.face for die in dice}


def test_honest_dice_are_verified(books, loe):
    asking, reporting = books
    answer = loe("verify", reporting, "--against", asking)
    assert answer["dice"] == len(dice_of(reporting))
    assert len(answer["labels"]) == len(ORDERS)


def test_a_workbook_with_no_dice_yet_has_nothing_to_fault(books, loe):
    assert loe("verify", books[0]) == {"problems": [], "warnings": [], "dice": 0, "labels": {}, "corrections": []}


@pytest.mark.parametrize(
    ("sheet", "column", "change", "code"),
    [
        ("Dice", "Face", lambda face: face - 1 or 2, "wrong-die"),
        ("Dice", "Label", lambda label: label.replace("copy=1", "copy=7"), "wrong-die"),
        ("Dice", "Purpose", lambda purpose: purpose + "!", "wrong-die"),
        ("Dice", "Secret", "0" * 64, "unsealed-secret"),
        ("Dice", "Secret", "abc", "unreadable"),
        ("Seals", "Secret", "0" * 64, "broken-seal"),
        ("Seals", "Commitment", "0" * 64, "broken-seal"),
    ],
)
def test_a_tampered_cell_is_caught_at_its_row(books, loe, sheet, column, change, code):
    first = loe("verify", edited(books[1], setting(sheet, column, 2, change)), exits=1)["problems"][0]
    assert (first["code"], first["sheet"], first["cell"][1:]) == (code, sheet, "2")


def test_deleting_all_of_a_castings_dice_is_caught_on_the_results_sheet(books, loe):
    def delete(book):
        first = book["Dice"]["A2"].value
        book["Dice"].delete_rows(2, sum(cell.value == first for cell in book["Dice"]["A"]))

    [problem] = loe("verify", edited(books[1], delete), exits=1)["problems"]
    assert (problem["code"], problem["sheet"]) == ("missing-dice", "Results")
    problems = loe("verify", edited(books[1], lambda book: book.remove(book["Dice"])), exits=1)["problems"]
    assert codes(problems) == ["missing-dice"] * len(ORDERS)


def delete_first_castings_dice(book):
    first = book["Dice"]["A2"].value
    book["Dice"].delete_rows(2, sum(cell.value == first for cell in book["Dice"]["A"]))
    row = next(row for row in book["Results"] if any("To check them" in str(cell.value) for cell in row))
    for each in row:
        each.value = None


def test_deleting_a_castings_rows_from_both_results_and_dice_is_caught(books, loe):
    cut = edited(books[1], delete_first_castings_dice)
    [problem] = loe("verify", cut, "--against", books[0], exits=1)["problems"]
    assert (problem["code"], problem["sheet"]) == ("missing-dice", "Dice")
    assert "mage=wren" in problem["message"]


def test_with_the_hidden_sheet_gone_too_the_players_own_orders_show_what_is_missing(books, loe, tmp_path):
    def delete(book):
        delete_first_castings_dice(book)
        book.remove(book[STATE])

    ordered = tmp_path / "ordered.xlsx"
    ordered.write_bytes(filled(books[0].read_bytes(), Orders=ORDERS))
    assert loe("verify", books[1], "--against", ordered)["warnings"] == []
    warnings = loe("verify", edited(books[1], delete), "--against", ordered)["warnings"]
    assert codes(warnings) == ["no-state", "unrolled-order"]


def test_a_month_rolled_again_with_a_new_secret_is_caught_only_against_the_earlier_workbook(books, loe, tmp_path):
    rerolled = play(campaign(tmp_path / "game", seed="luckier")[0], ORDERS)
    loe("verify", rerolled)
    problems = loe("verify", rerolled, "--against", books[0], exits=1)["problems"]
    assert (codes(problems), places(problems)) == (["unvouched-secret"], [("Seals", "C2")])


def test_against_takes_only_the_workbook_that_asked_for_those_orders(books, loe):
    assert codes(loe("verify", books[1], "--against", books[1], exits=1)["problems"]) == ["wrong-turn"]


def test_the_commitment_is_out_before_the_orders_and_the_secret_only_after(books):
    asking, reporting = (list(load(path)["Seals"].values)[1:] for path in books)
    secret = reporting[0][2]
    assert asking == [("Y1 M1", commitment(secret), None)]
    assert reporting[1][::2] == ("Y1 M2", None)


def test_inserting_a_row_or_renaming_one_changes_no_other_rows_dice(books, tmp_path):
    orders = [ISIL | {"Mage": "Choir 3"}, WILD | {"Name": "Spark", "Note": "again"}, ISIL, ABROAD, WILD]
    before, after = dice_of(books[1]), dice_of(play(campaign(tmp_path / "game")[0], orders))
    assert before.items() < after.items()


def test_after_an_undo_unchanged_orders_keep_their_dice_and_new_ones_are_sealed_afresh(books, loe, tmp_path):
    game, asking = campaign(tmp_path / "game")
    (first := tmp_path / "first.xlsx").write_bytes(asking.read_bytes())
    play(game, ORDERS)
    reopened = game.undo().files.workbooks["Vael"]
    reporting = play(game, [*ORDERS, ISIL | {"Mage": "Choir 3"}])
    assert dice_of(books[1]).items() < dice_of(reporting).items()
    loe("verify", reporting, "--against", first, "--against", reopened)
    assert "the month was undone" in loe("verify", reporting, "--against", first, exits=1)["problems"][0]["message"]
