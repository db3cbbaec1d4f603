import hashlib
import re
from decimal import Decimal

import pytest

from loe.campaign import Upload
from loe.reports.budget import Flow
from loe.web.shared.chart import Chart
from scripts.forms import workbook
from tests.support.edits import filled
from tests.support.messages import mentions, suggesting
from tests.support.visits import Site, cast, spend, words

CSV = ("orders.csv", b"Action,Amount\nspend,5 Ether\n")


def amounts(site, power="Vael"):
    return [cells["Amount"] for cells in site.stored(power)]


def test_an_upload_shows_each_rows_status_cost_working_and_odds_with_a_receipt(site):
    book = site.client.get(site.links["Vael"] + "/workbook")
    assert "Vael-Y1-M01.xlsx" in book.headers["Content-Disposition"]
    data = filled(book.content, Orders=[cast(), cast("Ysold")])
    page = words(site.open("Vael").post("upload", file=("mine.xlsx", data)))
    assert f"Received mine.xlsx. Receipt {hashlib.sha256(data).hexdigest()[:12]}" in page
    assert re.search(
        r"by Ysolde accepted 2 Ether .* class II: 2 .* Risk of each isil outcome .*%.*Ysold\W* refused", page
    )
    assert f"{suggesting('Ysolde')} (cell B3)" in page
    assert "Ether 100 98" in page


def test_a_submission_is_on_disk_before_it_is_acknowledged(site):
    url, form = site.open("Vael").form("upload")
    assert site.client.post(url, data=form, files={"file": CSV}, follow_redirects=False).status_code == 303
    assert "spend 5 Ether" in Site(site.folder).read("Vael")


def test_a_later_file_replaces_an_earlier_and_an_unreadable_one_replaces_nothing(site):
    site.send("Vael", spend(1))
    site.send("Vael", spend(2))
    for file, why in ((("orders.xlsx", b"%PDF-1.7"), "This is a PDF"), (None, "No file came")):
        answer = site.open("Vael").post("upload", file=file)
        assert answer.status_code == 422 and why in words(answer)
    assert amounts(site) == ["2 Ether"]


def test_the_form_starts_from_the_standing_orders(site):
    site.send("Vael", spend(3) | {"Repeat": "monthly"})
    site.game.turn(allow_missing=True)
    assert re.search("not sent yet.*spend 3 Ether", site.read("Vael"))
    site.open("Vael", "/order").post("order", **spend(4))
    site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 100 - 3 - 3 - 4


def test_sending_no_orders_is_a_pass(site):
    site.open("Vael").post("confirm")
    assert [power.name for power in site.world.missing] == ["Oshkai"]


def test_the_form_keeps_the_proposals_the_spellbook_and_the_battle_orders(site):
    income = [{"Resource": "Ether", "Monthly income": 5}]
    site.send("Vael", spend(1), spend(2), Budget=income, Spellbook=[{"Name": "Daze", "Magic": "Mental 3"}])
    site.game.submit([Upload("battle.xlsx", workbook("Vael", Orders=[spend(9) | {"Phase": "Dawn"}]))], add=True)
    site.open("Vael").post("remove", "Remove order 1")
    site.open("Vael", "/order?row=2").post("order", **spend(7))
    page = words(site.open("Vael", "/order").post("order", **cast(Magic="Daze")))
    assert "Your proposals" in page and "Ether 100 82" in page
    assert "It costs 2 Ether" in site.read("Vael", "/spell?mage=Ysolde&magic=Daze&aoe=II")
    [proposal] = site.game.turn(dry_run=True).value.questions
    site.game.rule(proposal.id, "approve", "agreed")
    site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 100 + 5 - 7 - 2 - 9
    assert not site.game.audit(replay=True).problems


def test_a_changed_row_keeps_the_decimal_mark_of_its_file(site):
    site.open("Vael").post("upload", file=("o.csv", b"Action;Amount\nspend;1,500 Ether\nspend;0,5 Ether\n"))
    site.open("Vael", "/order?row=1").post("order", **spend("1,500", "now with a note"))
    site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 98


def test_a_refused_form_comes_back_with_what_was_typed(site):
    answer = site.open("Vael", "/order").post("order", Amount="12 Ether", Note="n" * 2001)
    assert answer.status_code == 422 and 'value="12 Ether"' in answer.text
    assert "needs its Action" in words(answer) and "at most 2,000 characters" in words(answer)
    assert site.stored("Vael") is None


def test_two_tabs_may_both_add_and_a_double_click_adds_once(site):
    first, second = site.open("Vael", "/order"), site.open("Vael", "/order")
    first.post("order", **spend(1))
    first.post("order", **spend(1))
    second.post("order", **spend(1))
    assert amounts(site) == ["1 Ether", "1 Ether"]


def test_a_stale_tab_cannot_remove_or_change_a_row_that_it_has_not_seen(site):
    site.send("Vael", spend(1))
    listing, form = site.open("Vael"), site.open("Vael", "/order?row=1")
    site.send("Vael", spend(2))
    assert listing.post("remove").status_code == 409
    answer = form.post("order", **spend(3))
    assert answer.status_code == 409 and 'value="3 Ether"' in answer.text
    assert amounts(site) == ["2 Ether"]


def test_a_pass_from_a_stale_tab_is_refused(site):
    stale = site.open("Vael")
    site.send("Vael", spend(1))
    assert stale.post("confirm").status_code == 409


def test_whatever_comes_from_a_page_of_a_month_that_has_run_is_late(site):
    month, form = site.open("Vael"), site.open("Vael", "/order")
    site.game.turn(allow_missing=True)
    for answer in (month.post("upload", file=CSV), month.post("confirm"), form.post("order", **spend(1))):
        assert answer.status_code == 409 and mentions(words(answer), "Too late", "Y1 M1")
    assert site.stored("Vael") is None


def test_last_months_file_runs_again_only_if_the_player_says_so(site):
    site.open("Vael").post("upload", file=CSV)
    site.game.turn(allow_missing=True)
    refusal = site.open("Vael").post("upload", file=CSV)
    assert 'name="again"' in refusal.text and "--again" not in refusal.text and site.stored("Vael") is None
    site.open("Vael").post("upload", file=CSV, again="yes")
    assert amounts(site) == ["5 Ether"]


def test_a_player_cannot_excuse_a_workbook_from_a_run_that_was_undone(site):
    site.game.turn(allow_missing=True)
    book = site.client.get(site.links["Vael"] + "/workbook").content
    site.game.undo()
    site.game.turn(allow_missing=True)
    assert "was undone" in words(site.open("Vael").post("upload", file=("old.xlsx", book), again="yes"))
    assert site.stored("Vael") is None


def test_the_books_show_what_was_spent_and_the_forecast_what_will_be(site):
    site.send("Vael", cast(), spend(10) | {"Repeat": "monthly"}, cast(Magic="Destruction 4 + Mental 3", Name="Ruin"))
    [report] = [r for r in site.game.turn(allow_missing=True).value.reports.values() if r.name == "Vael"]
    # Ruin is level 7: 4 Ether of High Magic, and 1 for class II, of which Destruction makes one class free.
    assert "Y1 M1 −2 98 cast" in site.read("Vael", "/statement")
    budget = site.read("Vael", "/budget")
    assert "Closing 83 73 63" in budget and "Y1 M2: 73" in budget and "runs short in Y1 M10" in budget
    assert "Ysolde preparing Ruin" in site.read("Vael", "/calendar")
    results = site.open("Vael", "/results?month=Y1 M1").response.text
    faces = [str(roll.face) for release in report.releases for roll in release.rolls]
    assert faces and re.findall(r"<b>(\d+)</b>", results) == faces
    assert site.client.get(site.links["Vael"] + "/results?month=Y1 M2").status_code == 404


def test_trying_a_spell_gives_its_price_and_risk_and_orders_nothing(site):
    page = site.read("Vael", "/spell?mage=Ysolde&magic=Mental 3&aoe=II")
    assert re.search(r"It costs 2 Ether .* Risk of each isil outcome for Ysolde .*%", page)
    for query, why in (
        ("mage=Zephrine&magic=Mental 3", "No mage 'Zephrine'"),
        ("mage=Ysolde&magic=Mentl 3", "mean Mental"),
    ):
        answer = site.client.get(f"{site.links['Vael']}/spell?{query}")
        assert answer.status_code == 422 and why in words(answer)
    assert site.stored("Vael") is None


@pytest.mark.parametrize("closings", [(0, 0), (-30, 60), (-8, -4), ("0.0001", "0.0002"), (10**14, 5 * 10**13)])
def test_a_charts_bars_stand_on_zero_in_proportion_and_inside_the_plot(closings):
    values = [Decimal(closing) for closing in closings]
    chart = Chart(Flow("Ether", Decimal(0), {}, values), range(2))
    first, second = chart.bars
    assert first.height * float(abs(values[1])) == pytest.approx(second.height * float(abs(values[0])), rel=0.01)
    for bar in chart.bars:
        assert bar.y >= 0 and bar.y + bar.height <= chart.bottom + 0.01
        assert bar.y + (bar.height if bar.value > 0 else 0) == pytest.approx(chart.ticks[0])


def test_the_plan_shows_each_month_s_balance_and_the_month_in_which_an_order_runs_short(site):
    site.send("Vael", spend(30) | {"Repeat": "monthly"})
    plan = site.read("Vael", "/plan")
    assert "Y1 M1 70 0 Y1 M2 40 0 Y1 M3 10 0 Y1 M4 10 0" in plan
    assert "will be refused in Y1 M4 and 8 later months, 20 Ether short" in plan
    assert "Y1 M2 to Y1 M3: spend 30 Ether" in plan
