"""The installed `loe` command, on Windows. `.ci/windows` runs these under Wine."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import pytest

from loe.campaign import Campaign
from loe.rules.calendar import show_turn
from scripts.forms import workbook

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "win32", reason="these need Windows Python")]

LOE = [sys.executable, "-P", "-m", "loe"]
"""With -P it is the installed one, even in the checkout."""
POWERS = ["Vaël", *(f"Realm {letter}" for letter in "ABCDEFG")]
"""Enough to share the writing with a worker."""
WATCH_WORKERS = """
import os, sys
os.cpu_count = lambda: 2
if "--multiprocessing-fork" in sys.orig_argv:
    open(f"worker-{os.getpid()}", "x").close()
"""


def loe(*arguments, exits=0):
    command = [*LOE, *map(str, arguments), "--json"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == exits, done.stdout + done.stderr
    return json.loads(done.stdout.decode("cp850"))  # as PowerShell reads a pipe in western Europe


def ether(folder):
    return {power.name: power.balance("Ether") for power in Campaign(folder).status().value.playing}


def found(folder, powers):
    sheets = Path(folder).with_name("new powers [2]")
    sheets.mkdir()
    for power in powers:
        (sheets / f"{power}.xlsx").write_bytes(workbook(power, Budget=[{"Resource": "Ether", "Balance": 100}]))
    Campaign.create(folder)
    loe("-C", folder, "import", sheets / "*.xlsx")
    return Path(folder)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def founded(tmp_path_factory):
    return found(tmp_path_factory.mktemp("founded") / "game", POWERS[:1])


@pytest.fixture
def folder(founded):
    return shutil.copytree(founded, Path("Große Welt #1"))


def test_the_demo_is_played_backed_up_and_restored():
    loe("demo")
    loe("-C", "loe-demo", "backup", "saved.zip")
    loe("restore", "sav*.zip", "restored")
    loe("-C", "restored", "audit", "--replay")
    assert ether("restored") == ether("loe-demo") != {}


def test_a_backup_replaces_the_campaign_that_is_there(folder):
    loe("-C", folder, "backup", "saved.zip")
    Campaign(folder).turn(allow_missing=True)
    assert Path(loe("restore", "saved.zip", folder, "--replace")["replaced"]).exists()
    assert show_turn(Campaign(folder).status().value.turn) == "Y1 M1"


def test_a_turn_takes_wildcards_and_spawns_workers(monkeypatch, tmp_path):
    folder = found("game", POWERS)
    Path("orders").mkdir()
    Path("orders", "~$Vaël.xlsx").write_bytes(b"Excel's lock file")
    for amount, power in enumerate(POWERS, 1):
        orders = [{"Action": "spend", "Amount": f"{amount} Ether"}]
        Path("orders", f"{power}.xlsx").write_bytes(workbook(power, Orders=orders))
    Path("sitecustomize.py").write_text(WATCH_WORKERS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    loe("-C", folder, "turn", r"orders\*.xlsx")
    assert list(Path().glob("worker-*")) != []
    assert len(list(folder.glob("*/Y1-M02/*.xlsx"))) == len(POWERS)
    assert ether(folder) == {power: 100 - amount for amount, power in enumerate(POWERS, 1)}


def test_only_paths_are_expanded(folder):
    told = ["~200 pikemen desert", "*", "%USERNAME% pays 3 × 4 − 2"]
    for text in told:
        loe("-C", folder, "announce", text)
    [problem] = loe("-C", folder, "turn", "*.ods", exits=1)["problems"]
    assert "no file matches" in problem["message"]
    loe("-C", folder, "turn", "--allow-missing")
    news = next(folder.glob("news/*.bbcode.txt")).read_text(encoding="utf-8")
    assert [text for text in told if f"]{text}" not in news] == []


def test_a_workbook_that_is_open_is_named_and_written_later(folder):
    [path] = folder.glob("*/Y1-M01/*.xlsx")
    before = path.read_bytes()
    with path.open("r+b"):
        [problem] = loe("-C", folder, "export", exits=1)["problems"]
    assert problem["code"] == "not-written"
    assert problem["file"].endswith(path.name)
    assert "close it" in problem["message"]
    assert path.read_bytes() == before
    loe("-C", folder, "export")
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif("LOE_TEST_SHARE" not in os.environ, reason=r"set LOE_TEST_SHARE to a share, as in \\server\games")
def test_a_campaign_opens_on_a_network_share():
    with TemporaryDirectory(dir=os.environ["LOE_TEST_SHARE"]) as shared:
        assert ether(found(Path(shared, "game"), POWERS[:1])) == {"Vaël": 100}


@contextmanager
def serving(folder):
    command = [*LOE, "-C", str(folder), "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@pytest.fixture
def scripts_registered_as_text():
    """Only in Wine's registry, which is thrown away."""
    import ctypes
    import winreg

    if hasattr(ctypes.windll.ntdll, "wine_get_version"):
        with winreg.CreateKey(winreg.HKEY_CLASSES_ROOT, ".js") as key:
            winreg.SetValueEx(key, "Content Type", 0, winreg.REG_SZ, "text/plain")


def test_the_pages_are_served_whatever_the_registry_says(folder, scripts_registered_as_text):
    get = build_opener(ProxyHandler({})).open
    with serving(folder) as url:
        link = loe("-C", folder, "links", "--base-url", url)["powers"]["Vaël"]
        assert "Vaël" in get(link).read().decode()
        assert get(f"{link}/workbook").read().startswith(b"PK")
        assert get(f"{url}/static/pages.js").headers.get_content_type() == "text/javascript"
