"""The web pages on loopback, with a crowd of players uploading at once."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path

import httpx

from scripts.timing import LOE


class Player:
    """Has opened the page, and has the workbook filled in."""

    def __init__(self, client: httpx.Client, link: str, workbook: Path) -> None:
        self._client = client
        self._link = link
        self._file = (workbook.name, workbook.read_bytes())
        self._form = dict(re.findall(r'name="(token|turn|version)" value="([^"]*)"', client.get(link).text))

    def upload(self) -> bool:
        """Whether the answer is the checked page, with this file's receipt."""
        page = self._client.post(f"{self._link}/upload", data=self._form, files={"file": self._file})
        return page.is_success and sha256(self._file[1]).hexdigest()[:12] in page.text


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


def uploads_at_once(folder: Path, workbooks: Sequence[Path]) -> float:
    """The seconds until every power has sent its workbook and seen its check. None may be refused or lost."""
    with serving(folder) as links, ExitStack() as stack:
        clients = [
            stack.enter_context(httpx.Client(follow_redirects=True, timeout=300, trust_env=False)) for _ in links
        ]
        crowd = [Player(*each) for each in zip(clients, links.values(), workbooks, strict=True)]
        start = time.perf_counter()
        with ThreadPoolExecutor(len(crowd)) as pool:
            assert all(pool.map(Player.upload, crowd))
        seconds = time.perf_counter() - start
    assert not json.loads(subprocess.check_output([LOE, "-C", folder, "status", "--json"]))["missing"]
    return seconds
