"""A power's one list of orders, as commands edit it. Vael has 40 Ether and 20 PP, and no income."""

import pytest

from loe.campaign import Campaign
from loe.engine.model.codec import encode, fingerprint
from loe.engine.model.power import Power
from loe.engine.model.submission import Submission
from loe.engine.model.world import World
from loe.engine.old_formats import read_stored, with_lists
from loe.engine.orders.order_list import Edit, Verb
from loe.rules.rows import Row
from tests.support.play import codes
from tests.support.table import spend

FOUR = "spend 1 Ether\nspend 2 Ether\nspend 4 Ether\nspend 8 Ether"
DAWN = "counter by Choir 1 in Dawn"


def post(table, text, *flags, exits=0):
    return table.run("submit", table.file(text.encode(), "post.txt"), "--power", "Vael", *flags, exits=exits)


def listed(table, *edit):
    """Each order's sentence, by its number."""
    return {order["number"]: order["sentence"] for order in table.run("orders", "Vael", *edit)["orders"]}


def spent(table):
    return 40 - table.turn()["balances"]["Vael"]["Ether"]


def test_a_file_that_was_replaced_does_not_come_back_when_it_is_named_to_the_turn(table):
    first, second = table.orders("Vael", [spend(1)]), table.orders("Vael", [spend(2)])
    table.run("submit", first)
    table.run("submit", second)
    assert table.run("turn", first, second, "--allow-missing")["balances"]["Vael"]["Ether"] == 40 - 2


@pytest.mark.parametrize(("flag", "cost"), [("--add", 15 + 3), ("--replace", 3)])
def test_a_post_that_might_be_a_correction_needs_a_flag(table, flag, cost):
    post(table, FOUR)
    [problem] = post(table, "spend 3 Ether", exits=1)["problems"]
    assert problem["code"] == "add-or-replace"
    assert "--add" in problem["message"] and "--replace" in problem["message"]
    post(table, "spend 3 Ether", flag)
    assert spent(table) == cost


def test_a_corrected_copy_changes_one_order_and_its_receipt_says_so(table):
    post(table, FOUR)
    reply = post(table, FOUR.replace("2", "3"), "--replace")
    assert reply["changes"]["Vael"] == [
        "Changed order 2: spend 3 Ether (it was: spend 2 Ether)",
        "Kept 3 orders unchanged.",
    ]
    assert listed(table) == {1: "spend 1 Ether", 2: "spend 3 Ether", 3: "spend 4 Ether", 4: "spend 8 Ether"}


@pytest.mark.parametrize(
    ("later", "cost"),
    [
        ("cancel spend 2 Ether", 13),
        ("cancel spend 2 Ether\nspend 3 Ether", 16),
        (f"{FOUR}\nspend 16 Ether", 31),
        (f"{FOUR}\ncancel spend 8 Ether", 7),
        ("> spend 9 Ether", 15),
    ],
)
def test_a_later_post_whose_meaning_is_plain_needs_no_flag(table, later, cost):
    post(table, FOUR)
    post(table, later)
    assert spent(table) == cost


def test_only_a_post_that_says_so_is_ready_with_no_orders(table):
    post(table, "> spend 9 Ether")
    assert not table.power("Vael")["submitted"]
    post(table, "No orders this month")
    assert table.power("Vael")["submitted"]


def test_an_order_can_be_given_again_after_its_cancel(table):
    for text in ("spend 2 Ether", "cancel spend 2 Ether", "spend 2 Ether"):
        post(table, text, "--add")
    assert spent(table) == 2


@pytest.mark.parametrize(("edit", "cost"), [(("--remove", 1), 0), (("--set", 1, "spend 5 Ether"), 5)])
def test_an_order_that_a_file_and_a_post_both_gave_is_edited_once(table, edit, cost):
    table.submit(Vael=[spend(2)])
    post(table, "spend 2 Ether")
    listed(table, *edit)
    assert spent(table) == cost


def test_added_orders_alone_count_as_sent(table):
    table.run("submit", "--add", table.orders("Vael", [spend(1)]))
    assert table.run("status")["missing"] == ["Osk"]


def test_an_added_allotment_runs_before_the_standing_order_that_needs_it(table):
    table.turn(Vael=[spend(1) | {"Repeat": "monthly"}])
    post(table, "spend 2 Ether\nallot 5 Research")
    assert list(listed(table).values()) == ["allot 5 Research", "spend 1 Ether, repeat monthly", "spend 2 Ether"]
    post(table, "spend 3 Ether\nallot 5 Research", "--replace")
    assert list(listed(table).values()) == ["allot 5 Research", "spend 1 Ether, repeat monthly", "spend 3 Ether"]


def test_the_turn_and_a_settling_wait_for_an_unread_line(table):
    post(table, f"```\nspend 2 Ehter\n{DAWN}\n```")
    assert table.power("Vael")["unread"] == 1
    for command in (("turn", "--allow-missing"), ("settle", "Dawn")):
        assert codes(table.run(*command, exits=1)["problems"]) == ["unread-lines"]
    table.run("settle", "Dawn", "--allow-unread")
    month = table.run("turn", "--allow-missing", "--allow-unread")
    assert sorted(order["status"] for order in month["orders"]) == ["done", "refused"]


@pytest.mark.parametrize("which", [1, "all"])
def test_an_accepted_suggestion_is_cited_in_the_players_words(table, which):
    post(table, "spend 2 Ehter")
    [unread] = table.run("orders")["orders"]
    assert (unread["said"], unread["suggestion"]) == ("spend 2 Ehter", "spend 2 Ether")
    assert unread["suggestion_cost"] == {"Ether": 2}
    assert listed(table, "--accept", which) == {1: "spend 2 Ether"}
    post(table, "spend 2 Ehter")
    assert spent(table) == 2
    assert "“spend 2 Ehter”, reworded by the moderator" in str(table.run("statement", "Vael"))


def test_edits_are_taken_back_one_by_one_and_no_number_is_used_twice(table):
    post(table, "spend 1 Ether")
    table.submit(Vael=[spend(2)])
    listed(table, "--remove", 2)
    assert listed(table, "--back") == {2: "spend 2 Ether"}
    assert listed(table, "--back") == {1: "spend 1 Ether"}
    assert listed(table, "--back") == {}
    assert not table.power("Vael")["submitted"]
    assert codes(table.run("orders", "Vael", "--back", exits=1)["problems"]) == ["nothing-to-withdraw"]
    post(table, "spend 4 Ether")
    assert listed(table) == {3: "spend 4 Ether"}


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (("--remove", 9), "unknown-order"),
        (("--remove", 0), "unknown-order"),
        (("--accept", 2), "unknown-order"),
        (("--remove", 1), "already-played"),
        (("--back",), "already-played"),
        (("--set", 2, "zzyzx"), "unreadable"),
        (("--set", 2, " "), "unreadable"),
        (("--remove", 2, "--back"), "not-applicable"),
    ],
)
def test_a_bad_edit_changes_nothing(table, edit, code):
    post(table, f"{DAWN}\nspend 2 Ether")
    table.run("settle", "Dawn")
    before = listed(table)
    assert codes(table.run("orders", "Vael", *edit, exits=1)["problems"]) == [code]
    assert listed(table) == before


def test_a_long_receipt_for_discord_comes_in_parts_and_calls_nobody(table):
    lines = "\n".join(f"spend {number} Ether; Note: @everyone {'for the feast ' * 8}" for number in range(1, 23))
    parts = post(table, lines, "--format", "markdown")["public_receipt_parts"]["Vael"]
    assert max(map(len, parts)) <= 2_000
    assert "".join(parts).count("Line ") == "".join(parts).count("@\u200beveryone") == 22


def test_the_layers_of_an_old_format_become_the_list_that_would_have_run():
    def file(name, *amounts, **more):
        return {"name": name, "digest": name, "rows": [{"cells": spend(each)} for each in amounts], **more}

    def wording(amount):
        return fingerprint([("Action", "spend"), ("Amount", f"{amount} ether")])

    cancel = {"line": 1, "text": "cancel spend 1 Ether", "wordings": [wording(1)]}
    posted = file("post", 3, "2.0", is_post=True, cancels=[cancel], repeats={"1": wording(2)})
    old = encode({"post": posted, "battles": [file("added", 1, 3, 4)]})
    vael = Power(1, "Vael", standing=[Row(spend(1)), Row(spend(2))])
    world = World(0, {1: vael})
    world.inbox.submissions[1] = read_stored(old, Submission, 2)
    assert [row.cells for row in with_lists(world).submission(vael).rows(vael)] == [spend(2), spend(3), spend(4)]


def test_a_misspelt_place_on_a_sheet_has_a_suggestion_to_accept(table):
    table.turn(Vael=[{"Action": "move", "Mage": "Ysolde", "Place": "Stonebridge"}])
    [order] = table.submit(Vael=[{"Action": "cast", "Mage": "Ysolde", "Magic": "D3", "Place": "Stonebrige"}])["orders"]
    assert (order["status"], order["suggestion"]) == ("refused", "cast D3 by Ysolde at Stonebridge")
    [order] = table.run("orders", "Vael", "--accept", "all")["orders"]
    assert (order["status"], order["sentence"]) == ("done", "cast D3 by Ysolde at Stonebridge")


def test_an_order_that_differs_only_in_its_figures_is_pointed_out_and_never_accepted_with_the_rest(table):
    post(table, "spend 2 Ether")
    assert codes(post(table, "Sorry, spend 3 Ether instead", "--add")["warnings"]) == ["like-another"]
    assert "--set 1" in table.say("orders", "Vael")
    assert codes(table.run("orders", "Vael", "--accept", "all", exits=1)["problems"]) == ["like-another"]
    assert codes(table.run("orders", "Vael", "--accept", 2)["warnings"]) == ["like-another"]
    assert codes(table.run("orders", "Vael", "--add", "spend 4 Ether")["warnings"]) == ["like-another"]
    assert table.run("orders", "Vael", "--add", "spend 4 PP")["warnings"] == []
    assert spent(table) == 2 + 3 + 4


def test_two_orders_of_one_line_are_voided_by_their_numbers(table):
    post(table, "Spend 1 Ether. Spend 2 Ether.")
    assert spent(table) == 3
    void = ("void", "Vael", "--turn", "Y1 M1", "--reason", "A slip")
    [problem] = table.run(*void, "--row", 1, exits=1)["problems"]
    assert "order 2" in problem["message"] and "--order" in problem["message"]
    table.run(*void, "--order", 2)
    assert table.ether() == 40 - 1


def test_a_report_lists_a_spell_that_was_stored_in_an_earlier_month(table):
    assert "Sunfall" in table.say("report", "Vael")


def test_the_public_receipt_does_not_name_a_casting_that_the_post_calls_by_its_vessel(table):
    table.turn(Vael=[{"Action": "prepare", "Mage": "Choir 1", "Magic": "D2", "Name": "Doom", "Vessel": "Amber Orb"}])
    answer = post(table, "Choir 1 uses the Amber Orb")
    assert "Doom" in listed(table)[1]
    assert "Choir 1 uses the Amber Orb: accepted" in answer["public_receipts"]["Vael"]
    assert "Doom" not in answer["public_receipts"]["Vael"]


def test_the_public_receipt_shows_a_retyped_line_as_it_now_stands(table):
    post(table, "spend 1 Ether\nspend 99 Ether")
    listed(table, "--set", 2, "spend 3 Ether")
    receipt = Campaign(table.folder).player(1).orders().subject.public_receipt
    assert "Line 2: spend 3 Ether: accepted, 3 Ether" in receipt.render("bbcode")


@pytest.mark.parametrize(
    "edit",
    [Edit(Verb.RETYPE, 1, "spend 1 Ether on spies"), Edit(Verb.CHANGE, 1, cells={"Action": "spend", "Note": "spies"})],
)
def test_the_public_receipt_leaves_out_what_the_player_has_made_of_a_line_in_private(table, edit):
    post(table, "spend 1 Ether")
    player = Campaign(table.folder).player(1)
    player.edit(edit, 0)
    receipt = player.orders().subject.public_receipt.render("bbcode")
    assert "spend 1 Ether: changed since" in receipt
    assert "spies" not in receipt
