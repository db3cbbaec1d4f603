from decimal import Decimal

import pytest

from loe.campaign import Campaign
from loe.cli import main
from scripts.forms import workbook
from tests.support.messages import suggesting
from tests.support.play import codes
from tests.support.tampering import rewrite_history


def figures(section):
    return [(entry["amount"], entry["balance"]) for entry in section["entries"]]


def test_a_statement_runs_from_nothing_to_the_present_balance(three_months):
    ether = three_months.run("statement", "vael")["resources"]["Ether"]
    assert [amount for amount, _ in figures(ether)] == [40, 5, -3, -1.5, 5, -4, 5, 7]
    assert [balance for _, balance in figures(ether)] == [40, 45, 42, 40.5, 45.5, 41.5, 46.5, 53.5]
    assert (ether["opening"], ether["closing"]) == (0, 53.5)


def test_an_entry_names_its_row_and_its_working(three_months):
    cast = three_months.run("statement", "Vael")["resources"]["Ether"]["entries"][2]
    assert "Orders row 2" in cast["cause"]
    assert "High Magic" in cast["working"]


def test_a_period_opens_with_the_balance_before_it(three_months):
    answer = three_months.run("statement", "Vael", "--resource", "geode", "--from", "Y1 M2", "--to", "M2")
    [(name, geodes)] = answer["resources"].items()
    assert (name, geodes["opening"], figures(geodes), geodes["closing"]) == ("Geodes", 8, [(-3, 5)], 5)


def test_the_text_has_the_same_figures(three_months, capsys):
    with pytest.raises(SystemExit):
        main(["-C", str(three_months.folder), "statement", "Vael", "--resource", "Ether", "--from", "M2", "--to", "M2"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert (lines[3], lines[-1]) == ("40.5 brought forward", "41.5 closing balance")
    assert "Y1 M2 -4 41.5 give" in lines[-2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Vale"], suggesting("Vael")),
        (["Vael", "--resource", "Eather"], suggesting("Ether")),
        (["Vael", "--resource", "Secretiun"], "choose from"),
        (["Vael", "--from", "Y1 M13"], "not a month"),
        (["Vael", "--from", "Y1 M3", "--to", "Y1 M2"], "start earlier"),
        (["Vael", "--from", "Y1 M5"], "after the open turn"),
    ],
)
def test_a_bad_request_gets_a_way_out(three_months, arguments, message):
    [problem] = three_months.run("statement", *arguments, exits=1)["problems"]
    assert message in problem["message"]
    assert "Secretium" not in problem["message"]


def test_an_undone_month_leaves_no_trace_in_a_statement(played):
    played.run("undo")
    assert figures(played.run("statement", "Vael")["resources"]["Geodes"]) == [(10, 10), (-2, 8), (-3, 5)]


def test_geodes_that_entered_less_those_that_left_are_held(three_months):
    trail = three_months.run("geodes")
    assert (trail["sources"], trail["sinks"]) == ({"opening balance": 11, "income": 3}, {"doomsday": 2})
    assert {name: power["held"] for name, power in trail["powers"].items()} == {"Vael": 3, "Korr": 9}
    assert (trail["entered"], trail["left"], trail["held"], trail["problems"]) == (14, 2, 12, [])


def test_gifts_and_trades_are_transfers_and_a_returned_offer_is_not(three_months):
    transfers = [
        (t["month"], t["from"], t["to"], t["amount"], t["account"]) for t in three_months.run("geodes")["transfers"]
    ]
    assert transfers == [(2, "Vael", "Korr", 3, "gifts"), (3, "Vael", "Korr", 2, "trades")]


@pytest.mark.slow
def test_geodes_set_aside_in_a_settled_battle_are_in_transit(played):
    orders = [
        {"Action": "give", "Target": "Korr", "Amount": "1 Geode"},
        {"Action": "cast", "Mage": "Ysolde", "Magic": "Destruction 1", "Phase": "Gate"},
    ]
    played.run("submit", played.file(workbook("Vael", Orders=orders)))
    played.run("settle", "Gate")
    trail = played.run("geodes")
    assert (trail["held"], trail["in_transit"], len(trail["transfers"])) == (11 + 1, 1, 2)  # With Korr's income.


def test_geodes_that_do_not_add_up_are_a_problem(played):
    rewrite_history(played, "doomsday", 2)
    assert codes(played.run("geodes", exits=1)["problems"]) == ["balance-differs"]


def test_the_frame_has_a_row_for_each_posting_in_exact_amounts(three_months):
    frame = Campaign(three_months.folder).ledger()
    assert {type(amount) for amount in frame.amount} == {Decimal}
    assert not frame.groupby(["entry", "resource"]).amount.sum().any()
    vael = frame[(frame.power == "Vael") & (frame.resource == "Ether")].groupby("account").amount.sum()
    assert (vael["holdings"], vael["spells"], vael["area of effect"]) == (Decimal("53.5"), 1, 2)


@pytest.mark.slow
def test_undone_entries_are_in_the_frame_on_request_and_net_to_nothing(played):
    played.run("undo")
    books = Campaign(played.folder).books
    frame = books.frame(undone=True)
    assert len(frame[~frame.undone]) == len(books.frame()) < len(frame)
    assert not frame[frame.undone].groupby(["power", "account", "resource"]).amount.sum().any()


def test_an_empty_campaign_has_empty_books(game):
    assert Campaign(game.folder).ledger().query("not undone and amount > 0").empty
    assert game.run("geodes")["held"] == 0
