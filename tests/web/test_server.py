"""The two commands, and the real server beside the command line."""

import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import httpx

from tests.support.messages import suggesting
from tests.support.play import codes
from tests.support.visits import Tab, spend, started, words

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["fastapi", "jinja2", "python_multipart", "starlette", "uvicorn"]))
from loe.cli import main
main()
"""


def test_links_are_long_distinct_and_stay_the_same(loe, folder):
    links = loe("-C", folder, "links", "--base-url", "https://example.org/loe/")
    urls = {*links["powers"].values(), links["moderator"]}
    assert list(links["powers"]) == ["Oshkai", "Vael"] and len(urls) == 3
    assert all(re.fullmatch(r"https://example\.org/loe/[pm]/[0-9a-f]{48}", url) for url in urls)
    assert loe("-C", folder, "links", "--base-url", "https://example.org/loe") == links


def test_links_refuses_a_bad_address_or_name_and_replaces_nothing(loe, folder):
    links = loe("-C", folder, "links")
    refusal = loe("-C", folder, "links", "--replace", "Vael", "--base-url", "example.org", exits=1)
    assert codes(refusal["problems"]) == ["unreadable"]
    assert suggesting("Vael") in loe("-C", folder, "links", "--replace", "Vale", exits=1)["problems"][0]["message"]
    assert loe("-C", folder, "links") == links


def test_without_the_extra_serve_says_how_to_install_it_and_the_rest_works(folder):
    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_THE_EXTRA, "-C", folder, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    refusal = run("serve")
    assert refusal.returncode == 1 and 'pip install ".[web]"' in refusal.stderr
    assert run("links").returncode == run("--help").returncode == 0


def test_a_port_in_use_is_refused(loe, folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = loe("-C", folder, "serve", "--port", taken.getsockname()[1], exits=1)
    assert codes(refusal["problems"]) == ["cannot-listen"]


def test_orders_that_race_the_command_lines_turn_are_in_it_or_late_and_no_link_is_logged(loe, folder, tmp_path):
    under_way = Event()

    def hurry(link, by_file):
        """Orders a hundredth of Ether more each time, until refused. Gives how many hundredths were acknowledged."""
        with httpx.Client(follow_redirects=True, timeout=60, trust_env=False) as client:
            tab, acknowledged = Tab(client, client.get(link if by_file else f"{link}/order")), 0
            for n in count(1):
                file = ("orders.csv", f"Action,Amount\nspend,0.{n:02} Ether\n".encode())
                answer = tab.post("upload", file=file) if by_file else tab.post("order", **spend("0.01", str(n)))
                if answer.status_code != 200:
                    assert answer.status_code == 429 or "Too late: Y1 M1 has been run" in words(answer)
                    break
                acknowledged = n
                under_way.set()
        return acknowledged

    with started(folder, log := tmp_path / "log") as printed, ThreadPoolExecutor() as pool:
        url = printed["url"]
        assert url.startswith("http://127.0.0.1:")
        links = loe("-C", folder, "links", "--base-url", url)["powers"]
        racers = {power: pool.submit(hurry, link, power == "Vael") for power, link in links.items()}
        assert under_way.wait(60)
        balances = loe("-C", folder, "turn", "--allow-missing")["balances"]
        for power, racer in racers.items():
            assert (100 - balances[power]["Ether"]) * 100 == racer.result()
        assert loe("-C", folder, "status")["missing"] == ["Oshkai", "Vael"]
        assert httpx.get(links["Vael"] + "/nowhere", trust_env=False).status_code == 404
    assert log.read_text() == ""
    assert loe("-C", folder, "audit", "--replay")["problems"] == []
