"""From an empty folder to the moderator's link."""

from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from fastapi.testclient import TestClient

from loe.campaign import Campaign
from loe.rules.problems import Refused
from loe.web import guards
from loe.web.app import create_app
from tests.support.visits import Tab, routes, words


class Empty:
    def __init__(self, folder):
        self.folder = folder
        self.app = create_app(folder)
        self.client = TestClient(self.app)
        self.secret = self.app.state.setup.secret

    def open(self):
        return Tab(self.client, self.client.get(f"/s/{self.secret}"))


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / ".DS_Store").touch()
    return Empty(tmp_path / "new")


def zipped(compression, size):
    with ZipFile(packed := BytesIO(), "w", compression) as archive:
        archive.writestr("campaign.toml", "")
        archive.writestr("campaign.sqlite", bytes(size))
    return packed.getvalue()


def test_setting_up_ends_at_the_moderators_link_and_cannot_be_repeated(empty):
    tab = empty.open()
    other_tab = empty.open()
    answer = tab.post("start", name="The Shattered Coast", start="Y3 M7")
    assert answer.url.path.startswith("/m/")
    assert "The Shattered Coast Moderator Y3 M7 is open" in words(answer)
    assert tab.post("start", name="A double click", start="Y1 M1").url == answer.url
    assert other_tab.post("start", name="Another", start="Y1 M1").status_code == 404
    assert empty.open().response.status_code == 404
    assert "The Shattered Coast" in words(empty.client.get("/"))


def test_a_slip_keeps_what_was_typed_and_makes_nothing(empty):
    answer = empty.open().post("start", name="The Coast", start="soon")
    assert answer.status_code == 422 and "soon" in words(answer) and 'value="The Coast"' in answer.text
    assert empty.app.state.site.is_vacant


def test_without_the_secret_nothing_opens_and_nothing_is_told(empty):
    wrong = empty.secret[:-1]
    for verb, path in routes(empty, "s"):
        form = {"token": guards.new_token(wrong), "name": "Mine", "start": "Y1 M1"}
        assert empty.client.request(verb, path.format(secret=wrong), data=form).status_code == 404
    for path in ("/", f"/m/{empty.secret}", f"/p/{empty.secret}"):
        answer = empty.client.get(path)
        assert "No campaign has been set up" in words(answer)
        assert empty.secret not in answer.text and str(empty.folder) not in answer.text
    assert empty.app.state.site.is_vacant


def test_every_post_refuses_a_forged_request(empty):
    for _, path in routes(empty, "s", "post"):
        for token, headers in (("", {}), (guards.new_token(empty.secret), {"Sec-Fetch-Site": "cross-site"})):
            form = {"token": token, "name": "Mine", "start": "Y1 M1"}
            assert empty.client.post(path.format(secret=empty.secret), data=form, headers=headers).status_code == 403
    assert empty.app.state.site.is_vacant


def test_a_folder_that_holds_other_things_is_not_offered(tmp_path):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(Refused) as refusal:
        create_app(tmp_path)
    assert [problem.code for problem in refusal.value.problems] == ["no-campaign"]


def test_a_backup_that_is_handed_over_keeps_its_links(empty, site, tmp_path):
    backup = site.game.backup(tmp_path / "saved.zip").read_bytes()
    answer = empty.open().post("restore", file=("../saved.zip", backup), keep_dice="yes")
    assert str(answer.url) == site.links["moderator"] + "/links"
    assert empty.client.get(site.links["Vael"]).status_code == 200
    assert Campaign(empty.folder).audit() == site.game.audit()


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"not a zip", "not a whole backup"),
        (zipped(ZIP_BZIP2, 10), "not a whole backup"),
        (zipped(ZIP_DEFLATED, 2_000_001), "unpacks to over 2 MB"),
    ],
    ids=["no zip", "bzip2", "too large"],
)
def test_a_bad_backup_is_refused_by_name(empty, monkeypatch, data, why):
    monkeypatch.setattr(guards, "UNPACKED_BACKUP_BYTES", 2_000_000)
    answer = empty.open().post("restore", file=("mine.zip", data))
    assert answer.status_code == 422 and why in words(answer) and "mine.zip" in words(answer)
    assert empty.app.state.site.is_vacant


def test_a_backup_past_the_limit_is_not_read(empty):
    length = {"Content-Length": str(2 * guards.BACKUP_BYTES)}
    answer = empty.client.post(f"/s/{empty.secret}/restore", files={"file": ("a.zip", b"")}, headers=length)
    assert answer.status_code == 413 and "100 MB" in words(answer)


def test_a_refusal_leads_back_to_the_page_so_that_reload_sends_nothing(empty):
    answer = empty.open().post("start", name="The Coast", start="soon")
    assert answer.request.method == "GET"
    reloaded = empty.client.get(answer.url)
    assert reloaded.status_code == 200 and "soon" not in words(reloaded)
