"""A small campaign behind its web pages, and a visitor who uses the pages' own forms."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from types import SimpleNamespace
from urllib.parse import urljoin

import uvicorn
from fastapi.testclient import TestClient

from loe.campaign import Campaign, Upload
from loe.cli import COMMANDS
from loe.web.app import create_app
from scripts.forms import workbook
from tests.support.play import run_loe

_COMMANDS = "|".join(name for group in COMMANDS.values() for name in group)
COMMAND_LINE = re.compile(rf"\bloe (-C|{_COMMANDS})\b|(?<![\w-])--[a-z]")
MAGES = {"Vael": "Ysolde", "Oshkai": "Zephrine"}


def found(folder):
    """Two powers with 100 Ether, no income, and one Master each, whose castings roll dice."""
    Campaign.create(folder, seed="web", name="The Test Realms")
    Campaign(folder, publish=False).import_powers(
        Upload(
            f"{power}.xlsx",
            workbook(
                power,
                Budget=[{"Resource": "Ether", "Balance": 100}],
                Mages=[{"Name": mage, "Rank": "Master", "Magic": "Destruction 4 + Mental 3", "Module": "isil"}],
            ),
        )
        for power, mage in MAGES.items()
    )


def spend(amount, note=""):
    return {"Action": "spend", "Amount": f"{amount} Ether", "Note": note}


def cast(mage="Ysolde", **cells):
    """Level 3 has no High Magic, and class II is 2 Ether."""
    return {"Action": "cast", "Mage": mage, "Magic": "Mental 3", "AoE": "II", **cells}


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def done(response):
    """The words of the banner that says what has just been done, if the page has one."""
    return _banner(response, "status")


def refused(response):
    """The words of the banner that says why nothing was done, if the page has one."""
    return _banner(response, "alert")


def _banner(response, role):
    found = re.search(rf'<div class="notice \w+" role="{role}">(.*?)</div>', response.text, re.DOTALL)
    return words(SimpleNamespace(text=found[1])) if found else ""


class Tab:
    """A page as it was when it was opened."""

    def __init__(self, client, response):
        self.client, self.response = client, response

    def form(self, action, containing=""):
        """The address and the hidden fields of the first form that posts to that action."""
        for target, body in re.findall(r'method="post" action="([^"]*)"(.*?)</form>', self.response.text, re.DOTALL):
            if target.endswith(f"/{action}") and containing in body:
                hidden = re.findall(r'type="hidden" name="([^"]*)" value="([^"]*)"', body)
                return urljoin(str(self.response.url), target), {name: unescape(value) for name, value in hidden}
        raise AssertionError(f"no form for {action} in: {words(self.response)}")

    def follow(self, text):
        """Open the first link that starts with that text."""
        address = re.findall(rf'<a [^>]*href="([^"]*)"[^>]*>{text}', self.response.text)[0]
        return Tab(self.client, self.client.get(urljoin(str(self.response.url), unescape(address))))

    def part(self, id):
        """The words of the list with that id."""
        return words(SimpleNamespace(text=re.search(rf'id="{id}">(.*?)</ul>', self.response.text, re.DOTALL)[1]))

    def post(self, action, containing="", /, file=None, **fields):
        url, hidden = self.form(action, containing)
        return self.client.post(url, data=hidden | fields, files={"file": file} if file else None)

    def press(self, verb, containing="", /, **fields):
        """A button that sends a form of the list to an address of its own."""
        url, hidden = self.form("remove", containing)
        return self.client.post(url.replace("/remove", f"/{verb}"), data=hidden | fields)

    def choose(self, merge):
        """Answer whether a file adds or replaces."""
        action, name = re.search(
            r'card choice.*?action="[^"]*/(\w+)".*?name="(merge-\w+)"', self.response.text, re.DOTALL
        ).groups()
        return self.post(action, "merge-", **{name: merge})

    @property
    def listed(self):
        return [unescape(text) for text in re.findall(r'<strong class="what">([^<]*)', self.response.text)]


def check_advice(response):
    """No page that any test opens may name a command or a flag."""
    if response.headers.get("content-type", "").startswith("text/html"):
        response.read()
        assert not COMMAND_LINE.search(response.text), response.text


@cache
def _shared_routes():
    """FastAPI studies each application's routes afresh, which takes longer than most tests. They hold no state."""
    with TemporaryDirectory() as folder:
        return create_app(Path(folder)).routes


class Site:
    def __init__(self, folder):
        self.folder, self.game, self.app = folder, Campaign(folder, publish=False), create_app(folder)
        self.app.router.routes = _shared_routes()
        self.client = TestClient(self.app)
        self.client.event_hooks["response"].append(check_advice)
        self.read_links()

    def read_links(self, *options):
        links = run_loe("-C", self.folder, "links", "--base-url", "http://testserver", *options)
        self.links = {**links["powers"], "moderator": links["moderator"]}

    def open(self, who, page=""):
        response = self.client.get(self.links[who] + page)
        assert response.status_code == 200, words(response)
        return Tab(self.client, response)

    def check_backup(self, data):
        """The page that asks before a restore."""
        return Tab(self.client, self.open("moderator", "/backups").post("backups", file=("saved.zip", data)))

    def join(self, power, *mages):
        budget = [{"Resource": "Ether", "Balance": 100}]
        self.game.import_powers([Upload("new.xlsx", workbook(power, Budget=budget, Mages=mages))])
        self.read_links()

    def read(self, who, page=""):
        return words(self.open(who, page).response)

    def send(self, power, *orders, **sheets):
        """Upload a workbook, and let it replace whatever it leaves out."""
        page = self.open(power).post("upload", file=("orders.xlsx", workbook(power, Orders=orders, **sheets)))
        return Tab(self.client, page).choose("replace") if 'name="merge-' in page.text else page

    @property
    def world(self):
        return self.game.status().value

    def stored(self, power):
        world = self.world
        sent = world.submission(world.power(power))
        return [row.cells for row in sent.rows(world.power(power))] if sent.is_sent else None

    def ether(self, power):
        return self.world.power(power).balance("Ether")


@contextmanager
def started(folder, log):
    """The real `loe serve` on a free port of localhost. Gives its announcement; `log` gets all else that it prints."""
    command = [sys.executable, "-m", "loe", "-C", folder, "serve", "--port", "0", "--json"]
    with log.open("wb") as file, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.terminate()
            file.write(server.communicate()[0])


@contextmanager
def serving(site):
    """The site on a free port of localhost, from a thread of this process. Gives its address."""
    server = uvicorn.Server(uvicorn.Config(site.app, log_config=None, ws="none", timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := Thread(target=server.run, args=([listener],))).start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def routes(site, kind, method=""):
    found = [
        (verb, path)
        for path, verbs in site.app.openapi()["paths"].items()
        for verb in verbs
        if path.startswith(f"/{kind}/") and method in ("", verb)
    ]
    assert found
    return found


def secret(site, who):
    return site.links[who].rpartition("/")[2]
