"""Reload, Back, and links that have been copied a little wrong."""

import pytest

from tests.support.messages import mentions
from tests.support.visits import done, refused, routes, secret, spend, words


def reloaded(site, response):
    assert response.request.method == "GET"
    return site.client.get(str(response.url))


def test_a_banner_is_shown_once(site):
    answer = site.send("Vael", spend(1))
    assert "Received orders.xlsx" in words(answer)
    again = words(reloaded(site, answer))
    assert "Received" not in again
    assert "spend 1 Ether" in again


def test_a_refused_form_is_not_sent_again_and_reloads_as_the_present_page(site):
    answer = site.open("Vael", "/order").post("order", Amount="12 Ether")
    assert answer.status_code == 422
    assert 'value="12 Ether"' in answer.text
    again = reloaded(site, answer)
    assert again.status_code == 200
    assert not refused(again)


def test_the_moderators_banners_and_refusals_are_shown_once_too(site):
    refusal = site.open("moderator").post("run")
    assert refused(refusal).startswith("Nothing was changed")
    assert not refused(reloaded(site, refusal))
    run = site.open("moderator").post("run", allow_missing="yes")
    assert mentions(done(run), "Y1 M1")
    site.game.undo()
    assert not done(reloaded(site, run))


@pytest.mark.parametrize(("who", "kind"), [("Vael", "p"), ("moderator", "m")])
def test_the_address_of_every_form_opens_a_page(site, who, kind):
    for _, path in routes(site, kind, "post"):
        assert site.client.get(path.format(secret=secret(site, who))).status_code == 200, path


@pytest.mark.parametrize("who", ["Vael", "moderator"])
@pytest.mark.parametrize(("typed", "page"), [("/", ""), ("//", ""), ("/news/?a=1", "/news?a=1")])
def test_a_link_works_with_a_slash_at_its_end(site, who, typed, page):
    link = site.links[who]
    assert site.client.get(link + typed, follow_redirects=False).headers["Location"].startswith("../")
    answer = site.client.get(link + typed)
    assert answer.status_code == 200
    assert answer.url == link + page


def test_a_wrong_link_is_still_not_found(site):
    for ending in ("/", "/upload"):
        assert site.client.get(site.links["Vael"][:-1] + ending).status_code == 404
