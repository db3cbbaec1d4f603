import shutil

import pytest

from scripts.forms import workbook
from tests.support.edits import dump, filled, load
from tests.support.messages import mentions
from tests.support.play import Game, codes
from tests.support.tampering import rewrite_history


def written(game, month, name="Vael"):
    return game.folder / "workbooks" / f"Y1-M{month:02}" / f"{name}-Y1-M{month:02}.xlsx"


def entry(game, words, resource="Ether"):
    """The number of Vael's first entry with those words."""
    entries = game.run("statement", "Vael")["resources"][resource]["entries"]
    return next(each["entry"] for each in entries if words in each["memo"])


def edited(game, sheet, change):
    """Vael's latest workbook, after `change` has had the sheet's rows as cells by column."""
    book = load(written(game, 4))
    header, *rows = [row for row in book[sheet].iter_rows() if sum(cell.value is not None for cell in row) > 1]
    change([{title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows])
    return game.file(dump(book))


def row_of(rows, number, resource="Ether"):
    return next(row for row in rows if (row["Entry"].value, row["Resource"].value) == (number, resource))


def differences(game, file):
    answer = game.run("audit", file, exits=1)
    return [(d["month"], d["entries"], d["problem"]["message"]) for d in answer["workbook"]["differences"]]


def claims(game, *balances):
    """A home-made workbook with Vael's Ether after each month; None claims nothing."""
    rows = [{"Month": f"Y1 M{n}", "Resource": "ether", "Balance": b} for n, b in enumerate(balances, 1) if b]
    return game.file(workbook("Vael", Claims=rows))


# The stamp


@pytest.mark.parametrize("month", [1, 2, 3, 4])
def test_every_workbook_that_was_sent_still_agrees(three_months, month):
    found = three_months.run("audit", written(three_months, month), "--replay")["workbook"]
    assert (found["stamp"], found["differences"], found["compared"].keys()) == ("holds", [], {"Budget", "Statement"})


def test_a_moderators_workbook_vouches_for_the_chain(three_months):
    book = three_months.folder / "moderator" / "moderator-Y1-M02.xlsx"
    assert three_months.run("audit", book)["workbook"]["stamp"] == "holds"


def test_a_workbook_knows_nothing_of_a_later_correction_in_its_month(played):
    early = played.file(written(played, 4).read_bytes())
    played.run("adjust", "Vael", "--add", "2 Ether", "--reason", "found")
    assert [played.run("audit", file)["problems"] for file in (early, written(played, 4))] == [[], []]


@pytest.mark.slow
def test_a_workbook_from_an_undone_run_is_superseded(played):
    book = played.file(written(played, 4).read_bytes())
    played.run("undo")
    assert codes(played.run("audit", book, exits=1)["problems"]) == ["superseded"]
    assert played.run("audit", written(played, 3))["workbook"]["stamp"] == "holds"


def test_another_campaigns_workbook_is_not_compared(three_months, tmp_path):
    answer = Game(tmp_path / "other").run("audit", written(three_months, 4), exits=1)
    assert (codes(answer["problems"]), answer["workbook"]["compared"]) == (["other-campaign"], {})


def test_a_rebuilt_chain_is_caught_and_the_changed_entry_named(played):
    number = rewrite_history(played, "1.5 Ether", 2)
    answer = played.run("audit", written(played, 4), exits=1)
    assert "chain-differs" in codes(answer["problems"])
    first = answer["workbook"]["differences"][0]
    assert (first["entries"], first["stated"], first["ledger"]) == ([number], {"Ether": -1.5}, {"Ether": -3})
    assert played.run("audit", written(played, 1), exits=1)["workbook"]["stamp"] == "holds"


def test_a_ledger_that_was_put_back_to_an_older_copy_is_caught(played, three_months):
    played.turn()
    shutil.copy(three_months.folder / "campaign.sqlite", played.folder)
    [problem, *_] = played.run("audit", written(played, 5), exits=1)["problems"]
    assert (problem["code"], "the ledger ends at entry" in problem["message"]) == ("chain-differs", True)


# The Statement and the Budget


@pytest.mark.slow
def test_a_changed_amount_is_named_once_though_every_later_balance_follows_it(played):
    number = entry(played, "Destruction 4")

    def cheapen(rows):
        row_of(rows, number)["Amount"].value = -1
        for row in rows:
            if row["Resource"].value == "Ether" and (row["Entry"].value or 0) >= number:
                row["Balance"].value += 2

    assert [found[:2] for found in differences(played, edited(played, "Statement", cheapen))] == [(1, [number])]


@pytest.mark.slow
def test_a_changed_running_balance_is_named(played):
    number = entry(played, "give")
    book = edited(played, "Statement", lambda rows: setattr(row_of(rows, number)["Balance"], "value", 50))
    [(month, entries, message)] = differences(played, book)
    assert (month, entries, mentions(message, "50 Ether", "41.5")) == (2, [number], True)


@pytest.mark.slow
def test_a_removed_row_and_an_invented_one_are_both_named(played):
    number = entry(played, "give")
    book = edited(played, "Statement", lambda rows: setattr(row_of(rows, number)["Entry"], "value", 999))
    missing, invented = differences(played, book)
    assert (missing[:2], "no Ether row" in missing[2]) == ((2, [number]), True)
    assert "no entry 999" in invented[2]


@pytest.mark.slow
def test_a_stale_budget_balance_names_the_entry_that_it_misses(played):
    def forget_the_trade(rows):
        next(row for row in rows if row["Resource"].value == "Ether")["Balance"].value = 46.5

    found = differences(played, edited(played, "Budget", forget_the_trade))
    assert [each[:2] for each in found] == [(3, [entry(played, "trade with")])]


def test_a_home_made_budget_is_the_balance_before_its_months_income(three_months):
    def budget(balance):
        return three_months.file(workbook("Vael", "Y1 M3", Budget=[{"Resource": "Ether", "Balance": balance}]))

    assert three_months.run("audit", budget(41.5))["workbook"]["compared"] == {"Budget": 1}
    assert codes(three_months.run("audit", budget(46.5), exits=1)["problems"]) == ["budget-differs"]


# Claims


def test_right_claims_agree(three_months):
    found = three_months.run("audit", claims(three_months, 40.5, 41.5, 53.5))["workbook"]
    assert (found["stamp"], found["compared"]) == ("none", {"Claims": 3})


@pytest.mark.parametrize(
    ("balances", "month", "words", "slip"),
    [
        ((40.5, 45.5, 57.5), 2, ["give"], "4 Ether too many. A guess at the cause: leaving out entry"),
        ((None, None, 57.5), 2, ["give"], "leaving out entry"),
        ((40.5, 37.5, 49.5), 2, ["give"], "4 Ether too few. A guess at the cause: counting twice"),
        ((40.5, 49.5), 2, ["give"], "the wrong sign"),
        ((42.5,), 1, ["Destruction 4"], "leaving out the 2 for area of effect"),
        ((45,), 1, ["Destruction 4", "spend"], "leaving out both"),
        ((34.5,), 1, ["Destruction 4"], "counting the claimed 9 Ether"),
    ],
)
def test_a_wrong_claim_is_traced_to_its_slip_and_named_once(three_months, balances, month, words, slip):
    [found] = differences(three_months, claims(three_months, *balances))
    assert found[:2] == (month, [entry(three_months, each) for each in words])
    assert slip in found[2]


def test_a_claim_that_no_slip_explains_lists_its_months_entries_and_refusals(three_months):
    [(month, entries, message)] = differences(three_months, claims(three_months, 40.25))
    assert (month, len(entries)) == (1, 4)
    assert mentions(message, "refused", "order 4 of Y1 M1")


def test_a_second_slip_is_measured_from_the_first(three_months):
    first, second = differences(three_months, claims(three_months, 42, 47, 59))
    assert (first[:2], second[:2]) == ((1, [entry(three_months, "spend")]), (2, [entry(three_months, "give")]))


def test_a_claims_month_with_no_year_is_the_latest_that_has_been_run(three_months):
    rows = [{"Month": month, "Resource": "Ether", "Balance": 53.5} for month in ("M3", "M4")]
    answer = three_months.run("audit", three_months.file(workbook("Vael", Claims=rows)), exits=1)
    [problem] = answer["problems"]
    assert (answer["workbook"]["compared"], problem["cell"]) == ({"Claims": 1}, "A3")
    assert problem["code"] == "unreadable"
    assert mentions(problem["message"], "Y1 M4")


def test_claims_that_cannot_be_compared_are_all_listed(three_months):
    table = """
    | Month | Resource | Balance |
    | Y1 M1 | Eather   | 1       |
    | soon  | Ether    | 1       |
    | Y1 M4 | Ether    | 1       |
    """
    answer = three_months.run("audit", three_months.file(workbook("Vael", Claims=table)), exits=1)
    assert {problem["cell"] for problem in answer["problems"]} == {"B2", "A3"}
    assert codes(answer["warnings"]) == ["not-compared"]


def test_a_workbook_with_nothing_to_compare_does_not_pass(three_months):
    answer = three_months.run("audit", three_months.file(workbook("Vael", Claim=[{"Month": "Y1 M1"}])), exits=1)
    assert (codes(answer["problems"]), codes(answer["warnings"])) == (["no-budget"], ["unknown-sheet"])
    assert codes(three_months.run("audit", three_months.file(workbook("Vael")), exits=1)["problems"]) == [
        "nothing-to-audit"
    ]


# Claimed costs


def test_claimed_costs_of_a_month_that_was_run_are_matched_by_what_the_orders_say(three_months):
    orders = """
    | Action | Mage   | Magic         | AoE | Options  | Amount    | Claimed cost |
    | spend  |        |               |     |          | 500 Ether | nothing      |
    | cast   | Ysolde | Destruction 2 |     | doomsday |           | 2 geodes     |
    | cast   | Ysolde | Destruction 4 | III |          |           | 4 Ether      |
    | spend  |        |               |     |          | 8 Ether   | 8 Ether      |
    """
    wrong, never = differences(three_months, three_months.file(workbook("Vael", "Y1 M1", Orders=orders)))
    assert wrong[:2] == (1, [entry(three_months, "Destruction 4")])
    assert mentions(wrong[2], "4 Ether", "3 Ether")
    assert mentions(never[2], "no order", "Y1 M1")


@pytest.mark.slow
def test_claimed_costs_of_the_open_month_are_set_beside_what_the_orders_will_cost(three_months):
    orders = """
    | Action | Mage   | Magic         | AoE | Amount   | Month | Claimed cost |
    | cast   | Ysolde | Destruction 5 | IV  |          |       | 5 Ether      |
    | cast   | Ysolde | Destruction 3 | II  |          |       | 2 Ether      |
    | spend  |        |               |     | 99 Ether |       | 99 Ether     |
    | spend  |        |               |     | 1 Ether  | Y1 M9 | 1 Ether      |
    | spend  |        |               |     | 1 Ether  |       | 1            |
    """
    book = three_months.file(filled(written(three_months, 4).read_bytes(), Orders=orders))
    answer = three_months.run("audit", book, exits=1)
    found = [(d["stated"], d["ledger"]) for d in answer["workbook"]["differences"]]
    assert found == [({"Ether": 2}, {"Ether": 1}), ({"Ether": 99}, {})]
    assert codes(answer["problems"]) == ["unreadable", "cost-differs", "cost-differs"]
    assert codes(answer["warnings"]) == ["not-compared"]
