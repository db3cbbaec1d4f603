"""The check page's Python side, as its worker calls it."""

import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl.chart import BarChart, Reference

from loe import player
from loe.campaign import Campaign, Upload
from loe.workbooks import embedded_state
from scripts.forms import workbook
from tests.support.check_page import CheckTab
from tests.support.edits import changed, filled, load
from tests.support.messages import mentions, suggesting
from tests.support.visits import cast, spend


@pytest.fixture
def tab():
    return CheckTab()


def latest(site):
    return site.client.get(site.links["Vael"] + "/workbook").content


def amounts(site):
    world = site.world
    vael = world.power("Vael")
    return [row.cells["Amount"] for row in world.submission(vael).rows(vael)]


def test_a_workbook_shows_its_statuses_costs_odds_and_plan(site, tab):
    page = tab.drop(filled(latest(site), Orders=[cast(), spend(30) | {"Repeat": "monthly"}, cast("Isolde")]))
    assert [order.rpartition(": ")[2] for order in tab.orders] == ["accepted", "accepted", "refused"]
    assert "accepted 2 Ether" in page and "Risk of each isil outcome" in page and suggesting("Ysolde") in page
    assert "Y1 M1 68 0 Y1 M2 38 0 Y1 M3 8 0 Y1 M4 8 0" in page
    assert "22 Ether short" in page
    assert "Held and repeating orders" in tab.go("/calendar")


def test_rows_are_added_changed_moved_and_removed_and_the_plan_follows(site, tab):
    tab.drop(filled(latest(site), Orders=[spend(60), spend(50)]))
    assert tab.orders == ["spend 60 Ether: accepted", "spend 50 Ether: refused"]
    assert "Y1 M12 50 0" in tab.send("/move", row="2", to="1")
    assert tab.orders == ["spend 50 Ether: accepted", "spend 60 Ether: refused"]
    tab.go("/order?row=1")
    assert 'value="60 Ether"' in tab.answer["html"]
    assert "Y1 M12 40 0" in tab.send("/order", row="1", **spend(10))
    assert "It goes above order 2" in tab.go("/order?to=2")
    assert "Y1 M12 39 0" in tab.send("/order", to="2", **spend(1))
    assert "Y1 M12 89 0" in tab.send("/remove", row="2")
    assert tab.orders == ["spend 1 Ether: accepted", "spend 10 Ether: accepted"]
    assert "Y1 M12 39 0" in tab.send("/back")
    assert tab.answer["has_unsaved_work"]

    site.game.submit([Upload("Vael.xlsx", tab.download())])
    assert amounts(site) == ["1 Ether", "50 Ether", "10 Ether"]
    assert not tab.answer["has_unsaved_work"]


def test_a_refused_form_keeps_what_was_typed_and_changes_nothing(site, tab):
    tab.drop(latest(site))
    tab.go("/order")
    assert "needs its Action" in tab.send("/order", Amount="<7> Ether")
    assert 'value="&lt;7&gt; Ether"' in tab.answer["html"]
    assert not tab.answer["has_unsaved_work"]


def test_the_file_keeps_the_other_sheets_and_each_note_stays_with_its_order(site, tab):
    def add_own_work(book):
        orders = book["Orders"]
        column = orders.max_column + 1
        for row, text in enumerate(("My reasons", "for the bridge", "for the wall"), 1):
            orders.cell(row, column, text)
        orders["A4"] = "// to do"
        own = book.create_sheet("Schemes")
        own.append([3, "=A1*2"])
        chart = BarChart()
        chart.add_data(Reference(own, min_col=1, min_row=1))
        own.add_chart(chart)

    before = changed(filled(latest(site), Orders=[spend(1), spend(2)]), add_own_work)
    tab.drop(before)
    tab.send("/move", row="2", to="1")
    assert "Added order 3" in tab.send("/order", **spend(3, note="=1+1 _x0041_ <b>"))
    after = tab.download()

    with ZipFile(BytesIO(before)) as old, ZipFile(BytesIO(after)) as new:
        assert new.namelist() == old.namelist()
        assert len([part for part in old.namelist() if "sheet" in part and old.read(part) != new.read(part)]) == 1
    orders = load(after)["Orders"]
    notes = [orders.cell(row, orders.max_column).value for row in (2, 3, 5)]
    assert notes == ["for the wall", "for the bridge", None]
    assert orders["A4"].value == "// to do"
    site.game.submit([Upload("Vael.xlsx", after)])
    assert amounts(site) == ["2 Ether", "1 Ether", "3 Ether"]
    assert site.stored("Vael")[2]["Note"] == "=1+1 _x0041_ <b>"


def test_a_column_that_the_sheet_lacks_is_added(site, tab):
    def use_own_form(book):
        del book["Orders"]
        orders = book.create_sheet("My orders")
        for row in (["Spring"], ["Order", "Amount"], ["spend", "5 Ether"]):
            orders.append(row)

    tab.drop(changed(latest(site), use_own_form))
    tab.send("/order", **spend(6), Repeat="monthly")
    site.game.submit([Upload("Vael.xlsx", tab.download())])
    assert site.stored("Vael") == [
        {"Action": "spend", "Amount": "5 Ether"},
        {"Action": "spend", "Amount": "6 Ether", "Repeat": "monthly"},
    ]


def test_a_cell_that_cannot_be_read_is_not_dropped_on_the_way_out(site, tab):
    tab.drop(filled(latest(site), Orders=[spend(1), spend(2) | {"Month": "#REF!"}]))
    tab.send("/remove", row="1")
    assert "Order 2 cannot be read" in tab.go("/send")
    assert tab.posts() == []


@pytest.mark.parametrize("way", ["file", "forum", "Discord"])
def test_a_post_beside_standing_orders_is_taken_away_as_just_what_was_shown(site, tab, way):
    site.send("Vael", spend(1) | {"Repeat": "monthly"}, spend(2) | {"Repeat": "monthly"})
    Campaign(site.folder, publish=False).turn(allow_missing=True)
    tab.drop(latest(site))
    tab.send("/post", text="cancel spend 1 Ether\nspend 4 Ether")
    assert tab.orders == ["spend 2 Ether, repeat monthly: accepted", "spend 4 Ether: accepted"]
    sent = Upload("Vael.xlsx", tab.download())
    if way != "file":
        sent = Upload("post.txt", tab.posts()[way == "Discord"].encode())
    site.game.submit([sent])
    assert amounts(site) == ["2 Ether", "4 Ether"]


@pytest.mark.parametrize("way", ["forum", "Discord"])
def test_a_post_that_is_taken_away_runs_nothing_refused_and_is_not_cut_short(site, tab, way):
    tab.drop(filled(latest(site), Orders=[spend(1, note="a [/code] b"), spend(2) | {"Action": "burn up"}, spend(3)]))
    site.game.submit([Upload("post.txt", tab.posts()[way == "Discord"].encode())])
    assert amounts(site) == ["1 Ether", "3 Ether"]


def test_a_later_post_is_asked_about_and_another_workbook_can_be_taken_back(site, tab):
    tab.drop(latest(site))
    tab.send("/post", text="spend 1 Ether")
    assert "spend 2 Ether changed" in tab.send("/post", text="spend 2 Ether")
    [choice] = set(re.findall(r'name="(merge-\w+)"', tab.answer["html"]))
    tab.send("/post", held="yes", **{choice: "add"})
    tab.drop(filled(latest(site), Orders=[spend(9)]))
    tab.send("/back")
    assert tab.orders == ["spend 1 Ether: accepted", "spend 2 Ether: accepted"]


def test_dice_are_verified_against_the_earlier_workbook(site, tab):
    earlier = filled(latest(site), Orders=[cast()])
    site.game.turn([Upload("Vael.xlsx", earlier)], allow_missing=True)
    later = latest(site)
    tab.drop(later)
    tab.go("/dice")
    assert "choose the workbook before it too" in tab.send("/dice")
    page = tab.send("/dice", {"earlier": ("M1.xlsx", earlier)})
    assert "from the secret" in page and "the earlier workbook committed to" in page

    def forge(book):
        faces = next(column for column in book["Dice"].columns if any(cell.value == "Face" for cell in column))
        face = next(cell for cell in faces if isinstance(cell.value, int))
        face.value = 2 if face.value == 1 else 1

    page = tab.send("/dice", {"rolled": ("forged.xlsx", changed(later, forge))})
    assert "The workbook is not verified" in page and "follow from the secret" not in page


def test_a_players_own_budget_is_audited_against_the_statement(site, tab):
    site.send("Vael", spend(7))
    site.game.turn(allow_missing=True)
    tab.drop(latest(site))
    tab.go("/budget")
    page = tab.send("/budget", {"budget": ("mine.csv", b"Ether,M1\nOpening,100\n<b>Feast,-5\nClosing,95\n")})
    assert "Y1 M1, at B3" in page and "<b>Feast" in page
    assert "months were found" in tab.send("/budget", {"budget": ("mine.csv", b"Ether,5\n")})


@pytest.mark.parametrize(("balance", "told"), [(93, "1 figure. There is no difference"), (95, "95")])
def test_claims_are_compared(site, tab, balance, told):
    site.send("Vael", spend(7))
    site.game.turn(allow_missing=True)
    page = tab.drop(filled(latest(site), Claims=[{"Month": "Y1 M1", "Resource": "Ether", "Balance": balance}]))
    figures = page.partition("Your own figures")[2]
    assert told in figures
    assert ("no difference" in figures) == (balance == 93)


def test_a_new_power_is_priced_from_a_file_or_a_text(tab):
    budget = [{"Resource": "Ether", "Balance": 10, "Monthly income": 2}]
    assert "Ether 10 24 0 34 10" in tab.drop(workbook("Orm", Budget=budget), "Orm.xlsx")
    assert "Tam: Adept with Mental 2" in tab.send("/power", text="Mages\nTam, Adept, Mental 2")
    assert "No new power was found" in tab.send("/power", text="It was a dark night.")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.xlsx", b"%PDF-1.7", "a PDF"),
        ("a.xlsx", b"", "empty"),
        ("post.txt", b"spend 1 Ether", "give that first"),
    ],
)
def test_a_file_that_is_no_workbook_is_explained(tab, name, data, cause):
    assert cause in tab.drop(data, name)
    assert "Drop your workbook here" in tab.go("/order?row=2")


@pytest.mark.parametrize(("version", "is_newer"), [("0.1.0", False), ("0.10.0", True), ("", False)])
def test_a_newer_workbook_is_checked_with_a_warning(site, tab, monkeypatch, version, is_newer):
    with monkeypatch.context() as writer:
        writer.setattr(embedded_state, "__version__", version)
        book = latest(site)
    page = tab.drop(book)
    assert "Y1 M12 100" in page
    assert ("which is newer" in page and "a newer check page" in page) == is_newer
    assert ("newer-workbook" in [warning.code for warning in player.check(("a.xlsx", book)).warnings]) == is_newer


def test_a_workbook_from_the_first_release_is_checked_and_rewritten(tab):
    page = tab.drop((Path(__file__).parents[1] / "fixtures/format-1/player.xlsx").read_bytes())
    assert "Orders for Y1 M3" in page and "newer" not in page
    tab.send("/order", **spend(1))
    shown = tab.orders
    assert "spend 1 Ether: accepted" in shown
    tab.drop(tab.download())
    assert tab.orders == shown


def test_a_newer_workbook_that_cannot_be_read_names_its_version(site, tab, monkeypatch):
    with monkeypatch.context() as writer:
        writer.setattr(embedded_state, "encode", lambda _: b'{"version": "99.0.0", "power": "changed"}')
        book = latest(site)
    assert mentions(tab.drop(book), "99.0.0", "newer")


def test_the_house_setting_puts_the_address_in_each_workbook(site):
    address = "https://example.org/loe/check/"
    (site.folder / "campaign.toml").write_text(f'[rules]\ncheck_page = "{address}"\n')
    summary = load(latest(site))["Summary"]
    assert [cell.hyperlink.target for row in summary.rows for cell in row if cell.value == address] == [address]


def test_the_house_setting_takes_only_a_web_address(loe, tmp_path):
    [problem] = loe("init", tmp_path / "new", "--set", "check_page=file:///check", exits=1)["problems"]
    assert mentions(problem["message"], "https://")


def test_it_needs_nothing_that_the_build_leaves_out():
    script = "import sys, loe.web.check_page.site, loe.workbooks.dice_check, loe.importer.power_file; "
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}print(*sys.modules)"], text=True).split()
    assert not {"fastapi", "loe.campaign", "rich", "tomlkit", "typer", "xlsxwriter"} & set(loaded)


@pytest.mark.parametrize(
    ("page", "named"), [("/workbook", "the moderator's own workbook"), ("/template", "the template")]
)
def test_a_wrong_workbook_is_named_for_what_it_is_and_costs_nothing(site, tab, page, named):
    tab.drop(latest(site))
    tab.send("/post", text="spend 1 Ether")
    tab.send("/power", text="Power: Orm\n\nEther: 5")
    tab.go("")
    assert f"This is {named}" in tab.drop(site.client.get(site.links["moderator"] + page).content)
    assert tab.orders == ["spend 1 Ether: accepted"] and "Orm" in tab.go("/power")


def test_the_advice_for_a_csv_file_can_be_followed(site, tab):
    rows = "Action,Amount\nspend,1 Ether\n"
    tab.drop(latest(site))
    assert "a CSV file; paste its rows" in tab.drop(rows.encode(), "orders.csv")
    tab.send("/post", text=rows)
    assert tab.orders == ["spend 1 Ether: accepted"]


def test_another_workbook_says_that_the_changes_to_the_first_are_kept(site, tab):
    tab.drop(latest(site))
    tab.send("/post", text="spend 1 Ether")
    assert "changes to Vael.xlsx are kept" in tab.drop(
        site.client.get(site.links["Oshkai"] + "/workbook").content, "O.xlsx"
    )


def test_a_line_of_story_is_dismissed_and_a_refused_order_is_pointed_out_on_the_way_out(site, tab):
    tab.drop(latest(site))
    tab.send("/post", text="```\nspend 900 Ether\nSplurge on the usual zzyzx\n```")
    tab.send("/remove", row="2", version=re.search('name="version" value="([^"]*)"', tab.answer["html"])[1])
    assert mentions(tab.go("/send"), "1 order", "refused")
    assert tab.answer["html"].count("data-copies") == len(tab.posts()) == 2


def test_the_example_of_a_new_power_is_read_without_a_warning(tab):
    tab.go("/power")
    example = re.search('id="example">([^<]*)', tab.answer["html"])[1]
    checked = player.check_power(("example.txt", example.encode()))
    assert (checked.profile.name, checked.warnings) == ("Vael", [])
    assert all(name in tab.send("/power", text=example).partition("Check a new")[0] for name in ("Ysolde", "Guard"))


def test_a_post_is_read_with_the_verbs_of_the_workbooks_campaign(tmp_path):
    game = Campaign.create(tmp_path / "game", rules=['verbs={spend=["fritter"]}'])
    game.import_powers([Upload("v.xlsx", workbook("Vael", Budget=[{"Resource": "Ether", "Balance": 9}]))])
    [form] = (path for path in game.folder.rglob("*.xlsx") if "Vael" in path.name)
    checked = player.check((form.name, form.read_bytes()), ("post.txt", b"fritter 2 Ether"))
    assert checked.prospect.report.balances["Ether"] == 9 - 2
