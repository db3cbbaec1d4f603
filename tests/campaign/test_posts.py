"""Orders as they are posted on a forum or in a chat. Vael has 40 Ether and 20 PP, and no income."""

import io
import random

import pytest

from loe import player
from loe.campaign import Campaign, Refused, Upload
from scripts.forms import workbook
from tests.support.messages import mentions
from tests.support.play import codes, run_loe
from tests.support.table import spend


def post(table, text, *flags, name="post.txt", exits=0):
    return table.run("submit", table.file(text.encode(), name), *flags, exits=exits)


def vael(table, text, *flags, **options):
    return post(table, text, "--power", "Vael", *flags, **options)


def costs(reply):
    """The Ether of each order, by its line."""
    return {order["row"]: order["cost"].get("Ether", order["status"]) for order in reply["orders"]}


def warned(reply):
    return [(warning["code"], warning.get("cell", "")) for warning in reply["warnings"]]


@pytest.mark.parametrize(
    ("text", "expected", "warnings"),
    [
        ("spend 1 Ether\n\n2. **spend** 2 Ether\nA story.", {1: 1, 3: 2}, [("skipped-row", "line 4")]),
        ("Ysolde heals, 5 ether.\n\nYsolde sighs.", {1: "refused"}, [("skipped-row", "line 3")]),
        ("A story.\n```\nspend 1 Ether\n```\nThe end.", {3: 1}, []),
        ("[spoiler=Lore]Old tales[/spoiler]\n[spoiler=My orders]\n[*]spend 1 Ether\n[/spoiler]", {3: 1}, []),
        ("A story.\n## Orders\nspend 1 Ether\n## Notes\nA story.", {3: 1}, []),
        ("== Orders ==\n=== Magic ===\n# spend 1 Ether", {3: 1}, []),
        ("A story.\n[b]Orders[/b]\nspend 1 Ether\n[b]spend 2 Ether[/b]\nspend 3 Ether", {3: 1, 4: 2, 5: 3}, []),
        ("A story.\nOsk (our ally)\nOrders:\nspend 1 Ether", {4: 1}, []),
        ("A story.\nOrders:\nspend 1 Ether", {3: 1}, []),
        ("## Orders\n```\nspend 1 Ether\n```\nThanks!", {3: 1}, []),
        ("spend 9 Ether\n[code]spend 1 Ether[/code]", {1: "refused", 2: 1}, []),
        ("[quote=Osk]\n[code]spend 9 Ether[/code]\n[/quote]\n> spend 8 Ether\nspend 1 Ether", {5: 1}, []),
        ("~~spend 9 Ether~~\n// spend 8 Ether\nspend 1 Ether", {3: 1}, [("struck-through", "line 1")]),
        ("spend [s]9[/s] 1 Ether", {1: 1}, [("struck-through", "line 1")]),
        ("**spend 9 Ether twice as fast**", {1: "refused"}, []),
        ("| Action | Amount |\n|---|---|\n| spend | 1 Ether |\nspend 2 Ether", {3: 1, 4: 2}, []),
        (
            "Action | Amount | Why\n--|--|--\n~~spend~~ | ~~9 Ether~~ |\nspend | 1 Ether | fun",
            {4: 1},
            [("unread", "line 1"), ("struck-through", "line 3")],
        ),
        ("[table][tr][td]Action[/td][td]Amount[/td][/tr]\n[tr][td]spend[/td][td]1 Ether[/td][/tr][/table]", {2: 1}, []),
        ("Action,Amount\nspend,1 Ether", {2: 1}, []),
        ("> spend 9 Ether", {}, [("empty-orders", "")]),
    ],
)
def test_the_orders_are_found_in_a_post(table, text, expected, warnings):
    reply = vael(table, text)
    assert (costs(reply), warned(reply)) == (expected, warnings)


@pytest.mark.parametrize(
    "title",
    [
        "Vael, Y1 M1",
        "[b]Y1 M1 - vael[/b]",
        "## Orders for Vael (Year 1 Month 1)",
        "Vael's orders, January",
        "Vael, Y1 M1 (fixed)",
        "Vael - Turn 1",
    ],
)
def test_a_line_names_the_power_and_the_month(table, title):
    reply = post(table, f"{title}\nspend 1 Ether")
    assert [(order["power"], order["row"]) for order in reply["orders"]] == [("Vael", 2)]


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        ("Vael, Y1 M2", (), "wrong-turn"),
        ("Y1 M2", ("--power", "Vael"), "wrong-turn"),
        ("Osk, Y1 M1", ("--power", "Vael"), "wrong-power"),
        ("Vaell, Y1 M1", (), "unknown-power"),
        ("Vael, Y1 M1\nOsk, Y1 M1", (), "unreadable"),
        ("> Vael, Y1 M1", (), "unknown-power"),
        ("Vael, Y1 M1\n[quote]", (), "unreadable"),
    ],
)
def test_a_post_whose_power_or_month_is_in_doubt_is_refused(table, text, flags, code):
    assert codes(post(table, f"{text}\n```\nspend 1 Ether\n```", *flags, exits=1)["problems"]) == [code]
    assert not table.power("Vael")["submitted"]


def test_part_of_a_name_will_do_if_only_one_power_has_it(table):
    table.join("Karsk Hegemony")
    table.join("Sable Hegemony")
    for reply in (
        table.run("submit", table.orders("Karsk")),
        table.run("audit", table.orders("Karsk"), exits=1),
        table.run("import", "--update", table.file(workbook("Karsk", Budget=[{"Resource": "PP", "Yearly income": 1}]))),
    ):
        [warning] = [warning for warning in reply["warnings"] if warning["code"] == "short-name"]
        assert "Karsk Hegemony" in warning["message"]
    assert warned(post(table, "No orders", "--power", "karsk")) == []
    assert codes(table.run("pass", "Karsk", "--reason", "Away")["warnings"]) == ["orders-stand"]
    titled = post(table, "Karsk, Y1 M1\nNo orders")
    assert (list(titled["receipts"]), warned(titled)) == (["Karsk Hegemony"], [])
    assert codes(post(table, "// nothing", "--power", "Hegemony", exits=1)["problems"]) == ["unknown-power"]


def test_a_post_names_what_it_replaces_and_adds_nothing_twice(table):
    vael(table, "spend 1 Ether")
    assert "spend 1 Ether" in vael(table, "spend 2 Ether", "--replace")["warnings"][0]["message"]
    vael(table, "spend 4 Ether\nspend 2.0 ether", "--add")
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 2 - 4


@pytest.mark.workbooks
def test_a_post_keeps_standing_orders_and_a_workbooks_and_says_so(table):
    table.turn(Vael=[spend(1) | {"Repeat": "monthly"}])
    assert "Kept 1 order unchanged" in vael(table, "spend 2 Ether")["receipts"]["Vael"]
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 1 - 1 - 2
    book = table.orders("Vael", [spend(4)])
    reply = table.run("submit", table.file(b"Vael, Y1 M3\nspend 8 Ether", "post.md"), book)
    assert [order["file"] for order in reply["orders"]] == [book.name, "post.md"]
    assert table.turn()["balances"]["Vael"]["Ether"] == 36 - 4 - 8


@pytest.mark.parametrize(
    ("line", "spent"),
    [
        ("cancel standing orders", 0),
        ("Cancel “Spark”.", 3),
        ("cancel spend 3.0 ether", 1),
        ("cancel spend 3 Ether\nspend 3 Ether", 1 + 3),
    ],
)
def test_cancel_takes_back_standing_orders(table, line, spent):
    """Class II less Destruction's free class is 1 Ether."""
    vael(table, "spend 3 Ether, repeat monthly\ncast 'Spark' Destruction 2 class II by Ysolde, repeat 3")
    table.turn()
    vael(table, line)
    month = table.turn()
    assert month["balances"]["Vael"]["Ether"] == 36 - spent
    assert "standing-cancelled" not in codes(month["warnings"])


def test_only_the_standing_order_that_a_file_left_out_is_a_warning(table):
    vael(table, "spend 1 Ether, repeat monthly\nspend 2 Ether, repeat monthly\nspend 3 Ether, repeat monthly")
    table.turn()
    vael(table, "cancel spend 1 Ether")
    table.run("orders", "Vael", "--remove", 2)
    [warning] = [each for each in table.turn(Vael=[spend(5)])["warnings"] if each["code"] == "standing-cancelled"]
    assert "spend 3 Ether" in warning["message"]
    report = table.run("report", "Vael")
    assert mentions(str(report), "Cancelled: spend 1 Ether", "Cancelled: spend 2 Ether")


def test_cancel_reaches_what_was_sent_but_not_what_was_played(table):
    spark = "cast Destruction 2 class II by Ysolde in Dawn"
    vael(table, f"{spark}\nspend 3 Ether")
    table.run("settle", "Dawn")
    reply = vael(table, f"cancel {spark}\ncancel spend 3 Ether\ncancel Nothing", "--add")
    assert [codes(order["problems"]) for order in reply["orders"]] == [[], ["unknown-order"], ["unknown-order"]]
    assert table.run("turn", "--allow-missing", "--allow-unread")["balances"]["Vael"]["Ether"] == 40 - 1


def test_a_receipt_names_a_cancelled_order_that_an_added_workbook_gives_again(table):
    standing = spend(3) | {"Repeat": "monthly"}
    table.turn(Vael=[standing])
    vael(table, "cancel standing orders")
    reply = table.run("submit", "--add", table.orders("Vael", [standing, spend(1)]))
    assert reply["changes"]["Vael"] == ["Added 2 orders."]
    assert table.turn()["balances"]["Vael"]["Ether"] == 37 - 3 - 1


def test_a_post_counts_as_sent_and_is_not_run_again_by_mistake(table):
    files = [table.file(b"Vael\nspend 1 Ether", "vael.txt"), table.orders("Osk")]
    assert table.run("turn", *files)["balances"]["Vael"]["Ether"] == 39
    assert codes(table.run("submit", files[0], exits=1)["problems"]) == ["wrong-turn"]
    assert table.run("audit", "--replay")["problems"] == []


@pytest.mark.workbooks
def test_a_workbook_written_after_a_post_holds_its_orders_and_replaces_it(table):
    vael(table, "spend 1 Ether\nA story.")
    table.run("export")
    assert costs(table.run("submit", table.form("Vael"))) == {2: 1}


def test_standard_input_is_a_post(table, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"spend 1 Ether")))
    assert costs(table.run("submit", "-", "--power", "Vael")) == {1: 1}


def test_what_a_receipt_prints_reads_back(table):
    row = {"Action": "prepare", "Mage": "Ysolde", "Magic": "Movement 4", "Name": "By the Way", "Vessel": "Orb"}
    first = table.submit(Vael=[row | {"Month": "Y1 M3", "Repeat": 2, "Note": "in case"}])
    [order] = first["orders"]
    assert order["sentence"] in first["receipts"]["Vael"]
    assert codes(vael(table, order["sentence"])["warnings"]) == ["already-ordered"]


@pytest.mark.workbooks
def test_the_receipt_for_the_thread_tells_nothing_that_the_post_does_not(table):
    table.submit(Vael=[{"Action": "spend", "Amount": "3 PP, 7 Ether", "Note": "a secret"}])
    lines = [
        "spend 2 Ether",
        "spend 900 Ether",
        "spend 7 Ether, 3 PP",
        "use Hush",
        "cast Movement 1 by Isolde",
        "spend [x y",
    ]
    reply = vael(table, "\n".join(lines), "--format", "markdown")
    title, _, *items = reply["public_receipts"]["Vael"].splitlines()
    assert title.startswith("## Receipt for Vael, Y1 M1")
    assert items == [
        "- Line 1: spend 2 Ether: accepted, 2 Ether",
        "- Line 2: spend 900 Ether: refused (the private receipt says why)",
        "- Line 3: spend 7 Ether, 3 PP: ordered already",
        "- Line 4: use 'Hush': refused (the private receipt says why)",
        "- Line 5: cast Movement 1 by Isolde: not understood (the private receipt says why)",
        "- Line 6: spend \\[x y: not understood (the private receipt says why)",
    ]


def test_the_receipt_for_the_thread_gives_no_price_that_shows_a_trait(table):
    """Class III, less one free class, is 2 Ether, and 1 with the trait."""
    table.run("catalogue", table.file(b"Name,Effect\nThrift,spells cost 50%\n", "catalogue.csv"))
    table.event("Vael", "grant", "Thrift")
    reply = vael(table, "Ysolde casts Destruction 3, AoE III")
    assert costs(reply) == {1: 1}
    assert "Ether" not in reply["public_receipts"]["Vael"]


def test_the_receipt_for_the_thread_gives_no_price_that_is_a_balance(table):
    """Ten batches at 3 PP each are paid for as far as the 17 PP go."""
    table.join(
        "Forge",
        Budget=[{"Resource": "PP", "Balance": 17}, {"Resource": "Research", "Balance": 25}],
        Mages=[{"Name": "Smith", "Rank": "Oracle", "Magic": "Transmogrification 5 + Destruction 4"}],
        Units=[{"Name": "Golems", "Kind": "artificed", "Base cost": 1, "Advancement": "ML3"}],
    )
    reply = post(table, "Forge\nallot 25 Research\nartifice Golems × 10")
    assert reply["orders"][1]["cost"] == {"PP": 17}
    assert "[*]Line 3: artifice Golems × 10: accepted\n" in reply["public_receipts"]["Forge"]


@pytest.mark.workbooks
def test_a_player_checks_a_post_beside_the_workbook(table):
    table.turn(Vael=[spend(1) | {"Repeat": "monthly"}])
    form = table.form("Vael")
    checked = run_loe("check", form, table.file(b"Vael, Y1 M2\nspend 2 Ether", "post.txt"))
    assert checked["balances"]["Vael"]["Ether"] == 39 - 1 - 2
    from_bytes = player.check((form.name, form.read_bytes()), ("post.txt", b"cancel standing orders"))
    assert from_bytes.prospect.report.balances["Ether"] == 39
    with pytest.raises(Refused, match="written for Y1 M2"):
        player.check(form, ("post.txt", b"Vael, Y1 M1"))


def test_any_post_gets_a_receipt_or_a_refusal(tmp_path):
    game = Campaign.create(tmp_path / "game")
    Campaign(game.folder, publish=False).import_powers([Upload("v.xlsx", workbook("Vael"))])
    parts = ["\n", "\n", "\n", "spend 1 Ether", "cancel ", "standing orders", "Vael, Y1 M1", "Orders", ":", "| ", "|-|"]
    parts += ["Action", "Amount", "```", "[spoiler=Orders]", "[/spoiler]", "~~", "**", "## ", "[td]", "[/tr]", "[*]"]
    dice = random.Random(2)
    for _ in range(150):
        text = "".join(dice.choices(parts, k=dice.randint(1, 16)))
        try:
            add = dice.random() < 0.3
            [receipt] = game.submit([Upload("post.md", text.encode())], power="Vael", add=add, replace=not add)
        except Refused as refusal:
            assert refusal.problems[0].code == "unreadable", text
        else:
            assert receipt.notes, text


def test_a_receipt_says_that_its_balances_count_an_offer_as_returned(table):
    assert mentions(vael(table, "trade 5 Ether to Osk for 1 Geode")["receipts"]["Vael"], "offer", "5 Ether", "returned")


@pytest.mark.parametrize("second", ["spend 1 Ether", "cancel standing orders\nspend 1 Ether"])
def test_a_cancel_stands_when_its_post_is_replaced(table, second):
    table.turn(Vael=[spend(3) | {"Repeat": "monthly"}])
    vael(table, "cancel standing orders")
    vael(table, second, "--replace")
    assert table.turn()["balances"]["Vael"]["Ether"] == 37 - 1


DAWN = "cast Destruction 2 class II by Ysolde in Dawn"


@pytest.mark.parametrize(
    ("later", "flags", "spent"),
    [
        (f"spend 7 Ether, month Y1 M2\n{DAWN}", [], 7),
        (f"spend 5 Ether, month Y1 M2\n{DAWN}", ["--replace"], 5),
        (DAWN, ["--replace"], 0),
        ("cancel spend 7 Ether", ["--add"], 0),
    ],
)
def test_a_held_order_above_a_settled_phase_can_still_be_changed(table, later, flags, spent):
    vael(table, f"spend 7 Ether, month Y1 M2\n{DAWN}")
    table.run("settle", "Dawn")
    assert "already-played" not in codes(vael(table, later, *flags)["warnings"])
    table.turn()
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 1 - spent
    assert table.run("audit", "--replay")["problems"] == []


def test_a_held_order_keeps_its_place_above_a_settled_one(table):
    """In M2 there are 40 - 15 - 1 = 24 Ether, so only the upper of the two can be paid."""
    vael(table, f"spend 20 Ether, month Y1 M2\nspend 15 Ether, repeat monthly\n{DAWN}")
    table.run("settle", "Dawn")
    table.turn()
    assert table.turn()["balances"]["Vael"]["Ether"] == 24 - 20


def test_a_cancelled_order_is_told_from_its_copy_in_another_month(table):
    table.turn(Vael=[spend(3) | {"Month": "Y1 M3"}])
    warnings = table.run("submit", table.orders("Vael", [spend(3) | {"Month": "Y1 M4"}]))["warnings"]
    said = [warning["message"] for warning in warnings if warning["code"] == "standing-cancelled"]
    assert [mentions(message, "spend 3 Ether", "held", "Y1 M3") for message in said] == [True]
