"""The workbook, the pages, the terminal and JSON tell one story of each order, and it is true after corrections."""

import zipfile
from io import BytesIO

import openpyxl
import pytest
from msgspec.structs import replace

from loe.campaign import Campaign, Upload
from loe.cli.results import month_json
from loe.reports.order_list import dry_run_document
from scripts.forms import workbook
from scripts.make_fixtures import FIXTURES
from tests.support.visits import Site

MAGES = """
    | Name  | Rank     | Magic | Count | Module  | Module settings   |
    | Plain | Archmage | D5    |       |         |                   |
    | Pair  | Archmage | D5    | 2     | residue |                   |
    | Wren  | Archmage | D5    |       | wild    |                   |
    | Husk  | Archmage | D5    |       | residue | er=1, scarring=-3 |
    | Aeth  | Archmage | D5    |       | aethyr  |                   |
"""
"""Husk can draw nothing, so all that she casts fails."""
UNITS = """
    | Name  | Kind          | Base cost | Advancement | Batches |
    | Pikes | technological | 1         | 1           | 2       |
    | Imps  | summoned      | 1         | 1           |         |
"""
BUDGET = [{"Resource": name, "Balance": 100} for name in ("Ether", "Geodes", "PP")]
COUNTER = {"Action": "counter", "Mage": "Plain", "Phase": "dawn"}


def enchant(mage, **cells):
    return {"Action": "enchant", "Mage": mage, "Magic": "D3", "Unit": "Pikes", "Name": "Edge", **cells}


def summon(mage, **cells):
    return {"Action": "summon", "Mage": mage, "Magic": "D1", "Unit": "Imps", "Name": "Call", **cells}


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "game"
    Campaign.create(folder, seed="stories")
    files = [
        Upload(f"{name}.xlsx", workbook(name, Budget=BUDGET, Mages=MAGES, Units=UNITS)) for name in ("Vael", "Osk")
    ]
    Campaign(folder, publish=False).import_powers(files)
    return Site(folder)


def send(site, **orders):
    files = [Upload(f"{name}.xlsx", workbook(name, Orders=rows)) for name, rows in orders.items()]
    return site.game.submit(files, again=True)


def run(site, **orders):
    if orders:
        send(site, **orders)
    for question in site.game.turn(dry_run=True).value.questions:
        if question.is_open:
            site.game.rule(question.id, "countered", "the defender is stronger")
    return site.game.turn(allow_missing=True).value


def sheet(site, name):
    book = openpyxl.load_workbook(
        BytesIO(site.open("Vael", "/workbook").response.content), read_only=True, data_only=True
    )
    cells = (cell for row in book[name].iter_rows(values_only=True) for cell in row if cell is not None)
    return " ".join(f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in cells)


def accounts(site, month=None):
    """Every account of Vael's last month. Given the month as it was run, the terminal's and JSON's too."""
    told = [sheet(site, "Results"), sheet(site, "Summary"), site.read("Vael", "/results")]
    told.append(site.read("moderator", "/results?power=Vael"))
    if month:
        report = month.reports[site.world.power("Vael").id]
        told += [
            dry_run_document(replace(month, reports={report.power: report})).as_text(),
            str(month_json(month.turn, [report], (), ())),
        ]
    return told


def test_a_failed_enchantment_never_took_effect(site):
    for told in accounts(site, run(site, Vael=[enchant("Husk")])):
        assert "Edge: never took effect." in told
        assert "active until" not in told


def test_a_countered_enchantment_never_took_effect_though_its_mage_rolled(site):
    month = run(site, Vael=[enchant("Wren", Phase="dawn")], Osk=[COUNTER])
    for told in accounts(site, month):
        assert "Edge: never took effect." in told
        assert "active until" not in told
        assert "is cast" not in told
    assert "It never took effect. Apart from the counter: " in sheet(site, "Results")


def test_a_battle_report_does_not_say_that_a_countered_casting_works(site):
    send(site, Vael=[enchant("Wren", Phase="dawn")], Osk=[COUNTER])
    _, [question] = site.game.settle("dawn", dry_run=True).value
    site.game.rule(question.id, "countered", "the defender is stronger")
    post, _ = site.game.settle("dawn").value
    assert "It was countered. It never took effect. Apart from the counter: The wild roll: " in post.render()


def test_a_row_tells_how_many_of_its_castings_were_lost(site):
    run(site, Vael=[enchant("Pair", Quantity=2)])
    site.game.event("Vael", "overrule", "1", "beyond-limit", reason="she was spent")
    assert "Edge × 2: 1 active until the end of Y1 M3 and 1 never took effect." in sheet(site, "Results")


def test_a_summoning_prepared_earlier_that_fails_never_took_effect(site):
    run(site, Vael=[summon("Husk", Magic="D3")])
    for _ in range(3):
        run(site)
    assert "Preparation finished. Call: never took effect." in sheet(site, "Summary")
    assert "Preparation finished. Call: never took effect." in site.read("Vael", "/results")


def test_an_unmatched_trade_is_set_aside_and_its_return_names_the_order(site):
    month = run(site, Vael=[{"Action": "trade", "Target": "Osk", "Amount": "3 Geodes", "For": "9 Ether"}])
    *worded, json = accounts(site, month)
    assert all("3 Geodes set aside and returned" in told for told in worded)
    assert "'returned': True" in json
    offer, back = site.game.books.statement("Vael", resource="Geodes").sections[0].moves[1:]
    assert back.entry.cause == "Y1 M1, Vael.xlsx Orders row 2"
    assert f"returned ({offer.entry.memo})" in site.read("Vael", "/statement")


def test_a_voided_row_is_marked_in_its_own_month_until_the_void_is_undone(site):
    run(site, Vael=[enchant("Plain")])
    site.game.void("Vael", "Y1 M1", 2, "a slip")
    for told in accounts(site):
        assert "Voided in Y1 M2 (a slip)." in told
        assert "active until" not in told
    site.game.undo(discard_later=True)
    run(site)
    assert not any("oided" in told for told in accounts(site))


def test_a_void_marks_a_month_long_past(site):
    run(site, Vael=[enchant("Plain")])
    run(site)
    site.game.void("Vael", "Y1 M1", 2, "a slip")
    assert "Voided in Y1 M3 (a slip)." in site.read("Vael", "/results?month=Y1+M1")


@pytest.mark.parametrize("after_orders", [False, True])
def test_an_overruled_failure_is_marked_and_takes_effect(site, after_orders):
    send(site, Vael=[enchant("Husk", Phase="dawn")])
    if after_orders:
        site.game.settle("dawn")
    else:
        run(site)
    site.game.event("Vael", "overrule", "Edge", "safe", reason="a lucky charm", after_orders=after_orders)
    if after_orders:
        run(site)
    for told in accounts(site):
        assert "Edge: active until the end of Y1 M3. The moderator overruled the dice." in told
        assert "overruled beyond-limit to safe (a lucky charm)" in told
        assert "never took effect" not in told


def test_a_settled_battle_is_told_truly_before_its_month_is_run(site):
    def so_far():
        return [sheet(site, "Results"), sheet(site, "Summary"), site.read("Vael"), site.read("moderator", "/preview")]

    send(site, Vael=[enchant("Husk", Phase="dawn")])
    site.game.settle("dawn")
    assert all("Edge: never took effect." in told for told in so_far())
    site.game.event("Vael", "overrule", "Edge", "safe", reason="a lucky charm")
    assert all("active until the end of Y1 M3. The moderator overruled the dice." in told for told in so_far())


def test_an_overruling_back_to_what_was_rolled_leaves_no_mark(site):
    run(site, Vael=[enchant("Husk")])
    site.game.event("Vael", "overrule", "Edge", "safe", reason="a lucky charm")
    site.game.event("Vael", "overrule", "Edge", "beyond-limit", reason="it was a fake")
    assert "overruled" not in site.read("Vael", "/results")


def test_the_check_warns_that_beings_leave_in_the_month_of_their_release(site):
    def warnings(**orders):
        [receipt] = send(site, **orders)
        return [notice.text for notice in receipt.prospect.report.notices if notice.code == "ends-at-once"]

    assert warnings(Vael=[summon("Plain", Options="year")]) == []
    assert warnings(Vael=[summon("Plain", Options="store")]) == []
    [warning] = warnings(Vael=[summon("Plain")])
    assert warning.startswith("Call: to be released in Y1 M2, and gone at the end of that same month.")
    run(site)
    assert warnings(Vael=[]) == ["Call: released in Y1 M2, and gone at the end of that same month."]


def surge(site):
    """Casts in a storm until a surge is noticed. Gives the month and the release that made the news."""
    site.game.place("Rift", weave="storm", reason="a rift")
    cast = {"Action": "cast", "Mage": "Aeth", "Magic": "D3", "Name": "Bolt", "Place": "Rift", "Quantity": 60}
    month = run(site, Vael=[cast])
    return month, next(release for release in month.reports[site.world.power("Vael").id].releases if release.news)


def test_the_news_marks_a_surge_that_was_overruled(site):
    _, release = surge(site)
    site.game.event("Vael", "overrule", str(release.casting.number), "none", reason="a secret ward")
    for news in (site.game.news().render(), site.read("Osk", "/news")):
        assert f"Word spreads of {release.news} at Rift. The moderator has since overruled this." in news
        assert "ward" not in news


def test_the_news_marks_every_surge_of_a_voided_row(site):
    surge(site)
    site.game.void("Vael", "Y1 M1", 2, "a slip")
    rumours = [item for item in site.game.news().items if item.startswith("Word spreads")]
    assert rumours
    assert all(item.endswith("The moderator has since voided the order behind this.") for item in rumours)


def test_equal_gifts_in_and_out_both_show_in_the_budget(site):
    def gift(receiver):
        return [{"Action": "give", "Target": receiver, "Amount": "3 Geodes"}]

    run(site, Vael=gift("Osk"), Osk=gift("Vael"))
    assert "Gifts in 3 3 Gifts out -3 -3" in sheet(site, "Year")
    assert "Gifts in +3 +3 Gifts out −3 −3" in site.read("Vael", "/budget")


def test_a_void_that_version_0_1_stored_is_marked(tmp_path):
    with zipfile.ZipFile(FIXTURES / "format-1" / "campaign.zip") as archive:
        archive.extractall(tmp_path)
    assert "Voided in Y1 M2 (typed by mistake)." in Site(tmp_path).read("Ond", "/results?month=Y1+M1")
