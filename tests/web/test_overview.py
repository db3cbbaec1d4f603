"""A quiet month is run from the Overview alone, and no page grows with the number of powers."""

import re
from html import unescape

import pytest

from loe.reports.summary import month_report
from scripts.generator import Size, grow, send_orders
from tests.support.visits import Site, Tab, cast, routes, secret, spend, words

MOST_BYTES = 300_000


def test_a_month_with_an_unread_line_and_a_question_never_leaves_the_overview(site):
    site.send("Vael", cast(Range="intersystem"))
    site.open("Oshkai").post("post", text="```\nspend 1 Ether\nSplurge on the usual zzyzx\n```")
    page = site.open("moderator")
    for route, fields in (
        ("retype", {"words": "spend 7 Ether"}),
        ("rulings", {"answer": "approve", "reason": "by the relay"}),
        ("run", {}),
    ):
        page = Tab(site.client, page.post(route, **fields))
        assert (page.response.status_code, page.response.url.path) == (200, f"/m/{secret(site, 'moderator')}")
    assert (site.ether("Vael"), site.ether("Oshkai")) == (100 - 2, 100 - 1 - 7)
    assert site.game.news().render("bbcode").split()[:4] == copied(page)[0].split()[:4]
    assert copied(page.follow("Vael")) == [
        message
        for markup in ("bbcode", "markdown", "wiki")
        for message in month_report(site.game.books.forecast("Vael")).messages(markup)
    ]


def copied(page):
    return [unescape(text) for text in re.findall(r"<textarea readonly[^>]*>([^<]*)", page.response.text)]


@pytest.mark.parametrize("page", ["/preview", "/results"])
def test_one_power_is_shown_and_the_problems_come_first(site, page):
    site.send("Oshkai", spend(1), spend(2), spend(3))
    site.send("Vael", spend(4), spend(900))
    if page == "/results":
        site.game.turn()

    def orders(tab):
        return re.findall(r'class="what">spend (\d+)', tab.response.text)

    assert orders(first := site.open("moderator", page)) == ["900", "4"]
    assert orders(first.follow("Oshkai")) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("page", "route", "containing", "fields"),
    [
        ("", "pass", "Vael", {"reason": "x" * 5000}),
        ("/preview", "tell", "", {"word": "x" * 5000}),
        ("/corrections", "adjust", "", {"power": "Vael", "add": "five", "why": "a fine"}),
        ("/events", "void-event", "", {"because": "x" * 5000}),
    ],
)
def test_a_refused_form_comes_back_on_its_own_page_as_typed_and_names_no_other_field(
    site, page, route, containing, fields
):
    site.game.adjust("Vael", add="1 Ether", reason="tribute")
    tab = site.open("moderator", page)
    answer = tab.post(route, containing, **fields)
    assert (answer.status_code, answer.url.path) == (422, tab.response.url.path)
    assert all(f'value="{text}"' in answer.text for text in fields.values())
    assert "Detail:" not in words(answer)


def test_every_page_of_twenty_powers_with_fifty_orders_is_small(tmp_path):
    game = grow(tmp_path / "game", Size(), months=1)
    files = [("file", (path.name, path.read_bytes())) for path in send_orders(game, Size(), tmp_path / "orders")]
    site = Site(game.folder)
    url, form = site.open("moderator", "/orders").form("orders")
    sizes = {"the receipts": len(site.client.post(url, data=form, files=files).raise_for_status().content)}
    for kind, who in (("m", "moderator"), ("p", "Realm 001")):
        for _, path in routes(site, kind, "get"):
            if not path.endswith(("/workbooks", "/backup", "/ledger")):
                sizes[path] = len(site.client.get(path.format(secret=secret(site, who))).raise_for_status().content)
    assert {path: size for path, size in sizes.items() if size >= MOST_BYTES} == {}
