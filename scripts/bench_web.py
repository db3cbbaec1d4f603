"""The web pages on loopback: one upload against `loe check`, and a crowd of players uploading at once."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path
from threading import Barrier
from typing import NamedTuple

import httpx

from scripts.generator import Size, grow, send_orders
from scripts.timing import LOE, Work, command, race

PLAYERS = 40
TARGET = 0.5
"""The most that an upload may take, as a share of `loe check`."""


class Figures(NamedTuple):
    """Times are in seconds. An upload's runs from its first byte to the last of the page that shows its check."""

    players: int
    errors: int
    lost: int
    crowd: float
    upload: float
    check: float


class Player:
    """Has opened the page, and has the workbook filled in."""

    def __init__(self, client: httpx.Client, link: str, workbook: Path) -> None:
        self._client, self._link, self.workbook = client, link, workbook
        self.digest = sha256(workbook.read_bytes()).hexdigest()
        self._form = dict(re.findall(r'name="(token|turn|version)" value="([^"]*)"', client.get(link).text))

    def upload(self) -> bool:
        """Whether the answer is the checked page, with this file's receipt."""
        file = (self.workbook.name, self.workbook.read_bytes())
        try:
            page = self._client.post(f"{self._link}/upload", data=self._form, files={"file": file})
        except httpx.TransportError:
            return False
        return page.is_success and f"Receipt {self.digest[:12]}" in page.text

    def pass_instead(self) -> None:
        """So that the next upload is new, and has to be stored."""
        file = ("none.csv", b"Action\n")
        self._client.post(f"{self._link}/upload", data=self._form, files={"file": file}).raise_for_status()


@contextmanager
def serving(folder: Path) -> Iterator[dict[str, str]]:
    """Gives each power's link."""
    loe = [str(LOE), "-C", str(folder)]
    with subprocess.Popen([*loe, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            url = json.loads(server.stdout.readline())["url"]
            yield json.loads(subprocess.check_output([*loe, "links", "--base-url", url, "--json"]))["powers"]
        finally:
            server.terminate()


def measure(scratch: Path, players: int = PLAYERS, rounds: int = 9) -> Figures:
    """Each player sends 50 orders in their own workbook. `scratch` is a folder to work in."""
    size = Size(powers=players)
    game = grow(scratch / "web", size, months=1)
    workbooks = send_orders(game, size, scratch / "web-orders")
    with serving(game.folder) as links, ExitStack() as stack:
        clients = [
            stack.enter_context(httpx.Client(follow_redirects=True, timeout=300, trust_env=False)) for _ in links
        ]
        crowd = [Player(*each) for each in zip(clients, links.values(), workbooks, strict=True)]
        together = Barrier(players)

        def upload_at_once(player: Player) -> bool:
            together.wait()
            return player.upload()

        start = time.perf_counter()
        with ThreadPoolExecutor(players) as pool:
            answers = list(pool.map(upload_at_once, crowd))
        all_answered = time.perf_counter() - start
        world = game.status().value
        stored = [files[0].digest if (files := world.submission(world.power(name)).files) else "" for name in links]
        lost = sum(digest != player.digest for digest, player in zip(stored, crowd, strict=True))

        first = crowd[0]
        upload, check = race(
            rounds,
            Work(lambda: answers.append(first.upload()), prepare=first.pass_instead),
            Work(command(LOE, "check", first.workbook, succeeds=False)),
        )
    return Figures(players, answers.count(False), lost, all_answered, upload, check)
