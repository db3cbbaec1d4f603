import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

from loe.campaign import Upload
from scripts.forms import workbook
from tests.support.messages import mentions, suggesting
from tests.support.visits import Tab, cast, done, refused, spend, words


def twice_at_once(click):
    with ThreadPoolExecutor() as pool:
        return [answer.result() for answer in (pool.submit(click), pool.submit(click))]


def test_the_moderator_sees_who_has_submitted_and_can_pass_the_rest(site):
    site.send("Vael", cast())
    assert re.search("1 of 2 powers ready .*Oshkai waiting .* Vael 1 order sent", site.read("moderator"))
    assert re.search(r"by Ysolde accepted 2 Ether .* Risk of each isil outcome", site.read("moderator", "/preview"))
    assert mentions(refused(site.open("moderator").post("run")), "Oshkai")
    site.open("moderator").post("pass", reason="on holiday")
    assert "on holiday" in site.read("Oshkai")
    assert mentions(done(site.open("moderator").post("run")), "Y1 M1")
    assert site.ether("Vael") == 98


def test_an_open_question_stops_the_turn_until_it_is_answered(site):
    run = site.open("moderator")
    site.send("Vael", cast(Range="intersystem"))
    assert "needs a ruling" in site.read("Vael")
    refusal = words(run.post("run", allow_missing="yes"))
    assert "1 question to answer" in refusal and str(site.folder) not in refusal
    assert not re.search(r"\bq[0-9a-f]{8}\b", refusal)
    assert "Not stored" in words(site.open("moderator", "/rulings").post("rulings", answer="approve"))
    site.open("moderator", "/rulings").post("rulings", answer="approve", reason="by the relay")
    run.post("run", allow_missing="yes")
    assert site.ether("Vael") == 98


def test_a_refusal_can_be_waived(site):
    site.send("Vael", cast(Magic="Movement 3"))
    assert "1 would be refused" in site.read("Vael")
    site.open("moderator", "/rulings").post("rulings", answer="waive", reason="from a scroll")
    assert mentions(site.read("Vael"), "Ysolde accepted", "2 Ether")


def test_a_double_click_on_run_plays_one_month_and_on_undo_takes_back_one(site):
    site.game.turn(allow_missing=True)
    run, stale_run = site.open("moderator"), site.open("moderator")
    for answer in twice_at_once(lambda: run.post("run", allow_missing="yes")):
        assert mentions(done(answer), "Y1 M2")
    assert stale_run.post("run", allow_missing="yes").status_code == 409
    assert site.world.turn == 2

    undo, stale_undo = site.open("moderator", "/undo"), site.open("moderator", "/undo")
    for answer in twice_at_once(lambda: undo.post("undo", reason="a slip")):
        assert "Y1 M2 is undone" in words(answer)
    assert stale_undo.post("undo", reason="a slip").status_code == 409
    assert site.world.turn == 1


def test_an_undo_names_what_it_would_lose_and_needs_a_tick_for_it(site):
    site.game.turn(allow_missing=True)
    site.game.adjust("Vael", add="5 Ether", reason="tribute")
    undo = site.open("moderator", "/undo")
    refusal = undo.post("undo", reason="a slip")
    assert "Vael add 5 Ether" in words(refusal) and "--discard" not in refusal.text and "discard_later" in refusal.text
    undo.post("undo", reason="a slip", discard_later="yes")
    assert (site.world.turn, site.ether("Vael")) == (0, 100)


def test_an_event_happens_once_or_waits_and_can_be_withdrawn(site):
    event = {"power": "Vael", "event": "add", "detail": "5 Ether", "reason": "tribute"}
    tab = site.open("moderator", "/events")
    twice_at_once(lambda: tab.post("events", **event))
    assert site.ether("Vael") == 105
    for amount in (10, 20):
        site.open("moderator", "/events").post("events", **event | {"detail": f"{amount} Ether"}, when="after orders")
    site.open("moderator", "/events").post("withdraw", "10 Ether")
    site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 125
    assert tab.post("events", **event).status_code == 409


def test_an_event_tells_all_that_it_took(site):
    site.send("Vael", cast(Name="Daze", Options="store"))
    site.game.turn(allow_missing=True)
    answer = site.open("moderator", "/events").post("events", power="Vael", event="kill", subject="Ysolde", reason="x")
    assert re.search(
        "The event has happened. Vael: .*Daze.* Enter an event", words(Tab(site.client, answer).post("events"))
    )


def test_the_undo_page_says_whose_later_orders_are_kept(site):
    site.game.turn(allow_missing=True)
    assert "already come" not in site.read("moderator", "/undo")
    site.send("Vael", spend(1))
    assert "Orders for Y1 M2 have already come from Vael. They are kept" in site.read("moderator", "/undo")


def test_a_faulty_event_suggests_what_was_meant_and_keeps_what_was_typed(site):
    answer = site.open("moderator", "/events").post("events", power="Vael", event="kill", subject="Isolde", reason="x")
    assert suggesting("Ysolde") in words(answer) and 'value="Isolde"' in answer.text


def test_a_place_is_recorded(site):
    answer = site.open("moderator", "/events").post("places", place="Ford", jamming="Mental", why="a storm")
    assert "At Ford the weave is stable, with Mental jammed" in words(answer)


def test_the_deadline_shows_at_once_and_the_news_when_the_month_has_run(site):
    site.open("moderator").post("deadline", deadline="Sunday at noon")
    site.open("moderator").post("announce", news="The Gate opens.")
    assert "Sunday at noon" in site.read("Vael") and "The Gate" not in words(site.client.get("/"))
    site.send("Vael", spend(1))
    site.game.turn(allow_missing=True)
    site.game.turn(allow_missing=True)
    assert "The Gate opens." in words(site.client.get("/?month=Y1 M1"))
    assert "spend 1 Ether done" in site.read("moderator", "/results?month=Y1 M1")


def test_all_workbooks_come_as_one_zip(site):
    archive = ZipFile(BytesIO(site.client.get(site.links["moderator"] + "/workbooks").content))
    assert archive.namelist() == ["Oshkai-Y1-M01.xlsx", "Vael-Y1-M01.xlsx", "moderator-Y1-M01.xlsx"]
    assert site.open("Vael").post("upload", file=("v.xlsx", archive.read("Vael-Y1-M01.xlsx"))).status_code == 200


def test_a_leaked_link_is_replaced_from_the_page(site):
    old = site.links["Vael"]
    page = site.open("moderator", "/links").post("links", "Vael").text
    site.read_links()
    assert site.client.get(old).status_code == 404
    assert site.links["Vael"].removeprefix("http://testserver") in page


def test_changing_a_price_to_approve_charges_the_usual_price(site):
    units = [{"Name": "Imps", "Kind": "summoned", "Base cost": 1, "Advancement": 2}]
    budget = [{"Resource": "Ether", "Balance": 100}, {"Resource": "PP", "Balance": 9}]
    mages = [{"Name": "Orla", "Rank": "Oracle", "Magic": "Creation 3"}]
    site.game.import_powers([Upload("new.xlsx", workbook("Korr", Budget=budget, Mages=mages, Units=units))])
    site.read_links()
    site.send(
        "Korr",
        *(
            {"Action": action, "Mage": "Orla", "Magic": "Creation 2", "Unit": "Imps"}
            for action in ("summon", "enchant")
        ),
    )
    site.open("moderator", "/rulings").post("rulings", answer="price", price="12 Ether", reason="they resist")
    answer = site.open("moderator", "/rulings").post("rulings", answer="approve", price="12 Ether", reason="not so")
    assert ": approve. (not so)" in words(answer)
    assert [(ruling.answer, ruling.price) for ruling in site.world.inbox.rulings.values()] == [("approve", {})]


def test_orders_are_set_aside_and_a_pass_a_deadline_and_news_are_taken_back(site):
    site.send("Vael", spend(3))
    site.open("moderator").post("pass", "Vael", reason="sent in error")
    assert site.stored("Vael") is None
    site.game.set_deadline("Sunday")
    site.game.announce("Comets")
    for route, containing in (("withdraw-pass", "Vael"), ("withdraw-deadline", ""), ("withdraw-news", "Comets")):
        site.open("moderator").post(route, containing)
    assert site.stored("Vael") == [{"Action": "spend", "Amount": "3 Ether"}]
    assert not site.world.inbox.deadline
    assert "Comets" not in site.world.news
