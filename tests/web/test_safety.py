"""The routes are read from the application, so a new one is held to these rules as soon as it exists."""

import asyncio
import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient

from loe.campaign import Upload
from loe.rules import limits
from loe.web import guards
from loe.web.visits import CHANGES, UPLOADS
from loe.workbooks import embedded_state
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import workbook
from tests.support.visits import cast, routes, secret, spend, words

HOSTILE = "<img src=x onerror=alert(1)>\"'{{7*7}}"


def visit(site, verb, path, key, **options):
    return site.client.request(verb, path.format(secret=key), **options)


def all_seen(site, key):
    """Everything that a link and the public page give, with the workbook unpacked."""
    for verb, path in [*routes(site, "p", "get"), ("get", "/")]:
        response = visit(site, verb, path, key)
        assert response.status_code == 200, path
        if path.endswith("/workbook"):
            book = ZipFile(BytesIO(response.content))
            yield from (book.read(part).decode(errors="replace") for part in book.namelist())
            yield repr(embedded_state.unpack(open_spreadsheet("own.xlsx", response.content)))
        else:
            yield response.text


def head(site):
    return site.game.audit().entries


def test_only_the_news_is_public(site):
    paths = site.app.openapi()["paths"]
    assert [path for path in paths if not re.match("/[pms]/{secret}", path)] == ["/"]
    assert list(paths["/"]) == ["get"]


def test_a_link_opens_only_its_own_kind_of_route(site):
    vael, moderator, before = secret(site, "Vael"), secret(site, "moderator"), head(site)
    for kind, keys in (
        ("m", (vael, moderator[:-1], "é")),
        ("p", (moderator, vael[:-1], "0" * len(vael))),
        ("s", (moderator, vael, "é", site.app.state.setup.secret)),
    ):
        for verb, path in routes(site, kind):
            for key in keys:
                form = {"token": guards.new_token(key), "turn": "Y1 M1", "allow_missing": "yes"}
                assert visit(site, verb, path, key, data=form).status_code == 404, (verb, path)
    assert head(site) == before


def test_no_route_shows_a_power_anything_of_another(site):
    def orders():
        site.send("Vael", cast(Phase="Dawn", Place="Ford"))
        counter = {"Action": "counter", "Mage": "Zephrine", "Place": "Ford", "Note": "hushed-note"}
        site.send("Oshkai", counter, cast("Zephrine", Name="Hushed Bolt", Options="store"), spend("73.25"))
        [question] = site.game.turn(dry_run=True).value.questions
        assert question.topic == "counter"
        return question

    def check(*more):
        seen = "\n".join(all_seen(site, secret(site, "Vael")))
        assert "Ysolde" in seen
        hidden = ("Zephrine", "hushed-note", "Hushed Bolt", "73.25", secret(site, "Oshkai"), secret(site, "moderator"))
        assert [text for text in (*hidden, *more) if text in seen] == []

    for power, mage in ("Vael", "Ysolde"), ("Oshkai", "Zephrine"):
        site.game.event(power, "move", mage, "Ford", reason="marching")
    site.game.battle("The Ford", place="Ford", phases="Dawn")
    question = orders()
    check(question.id, "Vael meet")
    site.game.rule(question.id, "weakened", "not yet told")
    check(question.id, "not yet told", "weakened it")
    site.game.turn()
    check()
    site.game.event("Oshkai", "retire", reason="gone")
    check()


def test_a_form_cannot_name_another_power(site):
    site.open("Vael", "/order").post("order", power="Oshkai", Power="Oshkai", **spend(1))
    assert site.stored("Oshkai") is None
    assert len(site.stored("Vael")) == 1


def test_a_retired_power_reads_its_own_books_and_changes_nothing(site):
    site.send("Vael", spend(1, "hushed-note"))
    site.game.event("Oshkai", "retire", reason="gone")
    key, before = secret(site, "Oshkai"), head(site)
    seen = "\n".join(all_seen(site, key))
    assert "Oshkai has retired" in seen and "Ysolde" not in seen and "hushed-note" not in seen
    for verb, path in routes(site, "p", "post"):
        form = {"token": guards.new_token(key), "turn": "Y1 M1", "row": "2", "to": "3", **spend(1)}
        file = {"file": ("orders.csv", b"Action,Amount\nspend,1 Ether\n")}
        assert visit(site, verb, path, key, data=form, files=file).status_code == 422, path
    assert head(site) == before


@pytest.mark.parametrize(("who", "kind"), [("Vael", "p"), ("moderator", "m")])
def test_a_replaced_link_opens_nothing_and_the_others_stay(site, who, kind):
    old, others = secret(site, who), {name: url for name, url in site.links.items() if name != who}
    site.read_links("--replace", who)
    for verb, path in routes(site, kind):
        assert visit(site, verb, path, old, data={"token": guards.new_token(old)}).status_code == 404
    assert "Y1 M1 is open" in site.read(who)
    assert others.items() < site.links.items()


def test_the_link_of_a_power_whose_import_was_undone_never_opens_a_later_power(site):
    site.game.turn(allow_missing=True)
    site.game.import_powers([Upload("a.xlsx", workbook("Early", Budget=[{"Resource": "Ether"}]))])
    site.read_links()
    site.game.undo(discard_later=True)
    site.game.import_powers([Upload("b.xlsx", workbook("Late", Budget=[{"Resource": "Ether"}]))])
    for verb, path in routes(site, "p", "get"):
        assert visit(site, verb, path, secret(site, "Early")).status_code == 404


@pytest.mark.parametrize(("who", "kind"), [("Vael", "p"), ("moderator", "m")])
def test_every_post_refuses_a_forged_request(site, who, kind):
    key, before = secret(site, who), head(site)
    good = guards.new_token(key)
    forgeries = [
        ("", {}),
        ("é", {}),
        (guards.new_token(secret(site, "Oshkai")), {}),
        (good, {"Sec-Fetch-Site": "cross-site"}),
        (good, {"Sec-Fetch-Site": "same-site"}),
        (good, {"Origin": "https://elsewhere.example"}),
    ]
    for verb, path in routes(site, kind, "post"):
        for token, headers in forgeries:
            form = {"token": token, "turn": "Y1 M1", "allow_missing": "yes", **spend(1)}
            assert visit(site, verb, path, key, data=form, headers=headers).status_code == 403, (path, headers)
    assert head(site) == before


def test_no_get_changes_anything_and_every_answer_keeps_its_address_private(site):
    site.game.turn(allow_missing=True)
    before = (site.folder / "campaign.sqlite").read_bytes()
    answers = [site.client.get(path) for path in ("/", "/nowhere", "/?month=soon", "/static/pages.css")]
    for who, kind in (("Vael", "p"), ("moderator", "m")):
        answers += [visit(site, verb, path, secret(site, who)) for verb, path in routes(site, kind)]
    for answer in answers:
        assert answer.headers["Referrer-Policy"] == "no-referrer"
        assert answer.headers["Cache-Control"] == "no-store"
        sources = {word for part in answer.headers["Content-Security-Policy"].split(";") for word in part.split()[1:]}
        assert sources == {"'none'", "'self'"}
    assert (site.folder / "campaign.sqlite").read_bytes() == before


def test_every_address_is_relative_so_a_proxy_may_add_a_prefix(site):
    site.send("Vael", cast())
    for who, kind in (("Vael", "p"), ("moderator", "m")):
        for verb, path in routes(site, kind, "get"):
            page = visit(site, verb, path, secret(site, who)).text
            for address in re.findall(r' (?:href|src|action)="([^"]*)"', page):
                assert not re.match(r"/|\w+:", address)
                assert address.count("../") < path.count("/")
    url, form = site.open("Vael").form("confirm")
    assert site.client.post(url, data=form, follow_redirects=False).headers["Location"].startswith("../../p/")


def test_a_workbook_of_another_power_or_the_moderator_is_refused(site):
    archive = ZipFile(BytesIO(site.client.get(site.links["moderator"] + "/workbooks").content))
    before = head(site)
    for name, why in (("Oshkai-Y1-M01.xlsx", "does not belong to Vael"), ("moderator-Y1-M01.xlsx", "a moderator's")):
        answer = site.open("Vael").post("upload", file=(name, archive.read(name)), again="yes")
        assert answer.status_code == 422 and why in words(answer)
    assert head(site) == before


def test_names_and_notes_stay_text_on_every_page(site):
    mages = [{"Name": HOSTILE, "Rank": "Master", "Magic": "Mental 3"}]
    budget = [{"Resource": "Ether", "Balance": 9}, {"Resource": HOSTILE, "Balance": 1}]
    site.game.import_powers([Upload("h.xlsx", workbook(HOSTILE, Budget=budget, Mages=mages))])
    site.read_links()
    site.game.announce(HOSTILE)
    orders = [cast(HOSTILE, Name=HOSTILE, Note=HOSTILE, Repeat="monthly"), {"Action": HOSTILE}]
    site.send(HOSTILE, *orders)
    site.game.turn(allow_missing=True)
    site.game.set_deadline(HOSTILE)
    pages = [site.send(HOSTILE, *orders, cast(HOSTILE, Range="intersystem")), site.client.get("/")]
    query = dict.fromkeys(("mage", "magic", "Note"), HOSTILE) | {"row": "2"}
    for who, kind in ((HOSTILE, "p"), ("moderator", "m")):
        pages += [visit(site, *route, secret(site, who), params=query) for route in routes(site, kind, "get")]
    for page in (page for page in pages if page.headers["Content-Type"].startswith("text/html")):
        assert "<img" not in page.text and "\"'{{" not in page.text
        assert HOSTILE in words(page)


def test_a_file_past_the_limit_is_refused(site):
    for excess in (1, 50_000):
        answer = site.open("Vael").post("upload", file=("big.csv", b"x" * (limits.FILE_BYTES + excess)))
        assert answer.status_code in (413, 422) and "10 MB" in words(answer)
    assert site.stored("Vael") is None


def test_a_body_that_declares_no_length_is_read_no_further_than_the_limit(site):
    start = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="big.csv"\r\n\r\n'
    read, answers = [], []

    async def receive():
        read.append(b"x" * 1_000_000 if read else start)
        return {"type": "http.request", "body": read[-1], "more_body": len(read) < 50}

    async def send(message):
        answers.append(message)

    scope = {"type": "http", "asgi": {"spec_version": "2.4"}, "method": "POST", "query_string": b""}
    scope |= {"path": f"/p/{secret(site, 'Vael')}/upload"}
    scope |= {"headers": [(b"content-type", b"multipart/form-data; boundary=cut")]}
    asyncio.run(site.app(scope, receive, send))
    assert answers[0]["status"] == 413
    assert sum(map(len, read)) < limits.FILE_BYTES + 2_000_000


@pytest.mark.parametrize(("allowance", "file"), [(UPLOADS, {"file": ("a.csv", b"")}), (CHANGES, None)])
def test_a_link_that_posts_too_often_must_wait_and_others_need_not(site, monkeypatch, allowance, file):
    most, seconds = allowance
    monkeypatch.setattr(guards, "monotonic", lambda: 0)
    with TestClient(site.app) as client:
        answers = [client.post(site.links["Vael"] + "/upload", files=file) for _ in range(most + 1)]
    assert [answer.status_code == 429 for answer in answers] == [False] * most + [True]
    assert answers[-1].headers["Retry-After"] == str(seconds)
    assert site.send("Oshkai", spend(1)).status_code == 200
    monkeypatch.setattr(guards, "monotonic", lambda: seconds)
    assert site.send("Vael", spend(1)).status_code == 200
