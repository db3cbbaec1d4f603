"""A double click on a form that replaces her link leads to the new link, and nothing else that has the old one does."""

from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from loe.campaign import Campaign
from loe.web.moderator import links
from tests.support.messages import mentions
from tests.support.visits import done


def test_both_halves_of_a_double_click_arrive_at_the_one_new_link(site):
    tab = site.open("moderator", "/links")
    with ThreadPoolExecutor() as pool:
        at_once = list(pool.map(tab.post, ["own-link"] * 2))
    later = tab.post("own-link")
    site.read_links()
    for answer in (*at_once, later):
        assert mentions(done(answer), "new link")
        assert str(answer.url).startswith(site.links["moderator"])


def test_another_page_of_the_old_link_does_not_lead_to_the_new_one(site):
    hers = site.open("moderator", "/links")
    other = site.open("moderator", "/links")
    new = hers.post("own-link").url
    assert other.post("own-link").status_code == 404
    assert site.client.get(new).status_code == 200


def test_the_form_cannot_be_repeated_later(site, monkeypatch):
    tab = site.open("moderator", "/links")
    tab.post("own-link")
    monkeypatch.setattr(links, "monotonic", lambda: monotonic() + links.REPEAT_SECONDS)
    assert tab.post("own-link").status_code == 404


def test_a_double_click_on_restoring_another_campaign_arrives_at_its_link(site, tmp_path):
    backup = Campaign.create(tmp_path / "other", name="Elsewhere").backup().read_bytes()
    tab = site.check_backup(backup)
    other = site.check_backup(backup)
    answers = [tab.post("restore") for _ in range(2)]
    site.read_links()
    for answer in answers:
        assert mentions(done(answer), "restored")
        assert str(answer.url).startswith(site.links["moderator"])
    assert other.post("restore").status_code == 404
