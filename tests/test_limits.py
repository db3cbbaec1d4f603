"""Input past a stated limit is refused by name, in a process with little memory and little time."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from loe.formats.marked_copy import MOST_MERGED
from loe.rules import limits
from loe.workbooks.read.roster.units import MOST_BATCHES
from scripts.forms import workbook
from tests.support.powers import VAEL, sent_out
from tests.support.saved_files import ods, ods_cell, ods_row, parts, patched, zipped

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")

ROOT = Path(__file__).parents[1]
ASH = {"Name": "Ash", "Rank": "Oracle", "Magic": "D5"}
GUARD = {"Name": "Guard", "Kind": "technological", "Base cost": 1, "Advancement": 1}
HUSH = {"Name": "Hush", "State": "stored", "Magic": "D1"}
CAST = {"Action": "cast", "Mage": "Bram", "Magic": "D1"}


def capped(*arguments, exits):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    command = [sys.executable, "-m", "loe", *map(str, arguments), "--json"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, cwd=ROOT, env=environment, preexec_fn=cap)
    assert (done.returncode, done.stderr) == (exits, b"")
    return json.loads(done.stdout)


def many(row, count, **cells):
    return [row | {"Name": f"No {number}x"} | cells for number in range(count)]


def assert_each_is_refused(game, command, cases):
    """`cases` holds, by file name, its bytes and the words in which its limit is named."""
    files = [game.file(data, name) for name, (data, _) in cases.items()]
    problems = capped("-C", game.folder, *command, *files, exits=1)["problems"]
    said = {name: [p["message"] for p in problems if Path(p["file"]).name == name] for name in cases}
    assert {name: len(messages) for name, messages in said.items()} == dict.fromkeys(cases, 1)
    for name, (_, limit) in cases.items():
        assert limit in said[name][0]


def test_a_file_past_a_limit_is_refused(game):
    game.join("Vael")
    plain, row = workbook(Orders=[CAST]), b"<row><c><v>1</v></c></row>"
    cases = {
        "size.csv": (b"x" * (limits.FILE_BYTES + 1), "over 10 MB"),
        "unpacked.xlsx": (zipped(parts(plain) | {"padding": bytes(limits.UNPACKED_BYTES)}), "over 50 MB"),
        "rows.xlsx": (patched(plain, b"</sheetData>", row * 1_500_000 + b"</sheetData>"), "5,000 filled rows"),
        "rows.csv": (b"Action\n" + b"cast\n" * 1_900_000, "5,000 filled rows"),
        "rows.ods": (ods(ods_row(ods_cell("cast"), repeats=10**9)), "5,000 filled rows"),
        "columns.csv": (b"Action\n" + b"x," * 4_000_000, "200 filled columns"),
        "columns.ods": (ods(ods_row(ods_cell("x", 10**9))), "200 filled columns"),
        "text.csv": (b"Action\n" + b"x" * 9_000_000, "2,000 characters"),
    }
    assert_each_is_refused(game, ["submit", "--power", "Vael"], cases)


def test_a_power_past_a_limit_is_refused(game):
    sheets = {
        "at most 100 characters": {"Mages": [ASH | {"Name": "x" * 101}]},
        "at most 2,000 characters": {"Mages": [ASH | {"Magic": "D1 " * 10_000}]},
        "limit of 1,000,000,000": {"Budget": [{"Resource": "Ether", "Balance": 10**9 + 1}]},
        "at most 50 resources": {"Budget": [{"Resource": f"No {number}"} for number in range(500)]},
        "from 1 to 1,000": {"Mages": [ASH | {"Count": 10**9}]},
        "at most 1,000 members": {"Mages": many(ASH, 1001, Circle="Choir")},
        "at most 5,000 mages": {"Mages": many(ASH, 2000, Count=1000)},
        "at most 10,000 castings": {"Castings": many(HUSH, 2000, Count=10_000)},
        "at most 10,000 batches": {"Units": [GUARD | {"Batches": 10**9}]},
        "at most 100,000 batches in all;": {"Units": many(GUARD, 2000, Batches=10_000)},
        "with those being built": {
            "Units": [GUARD],
            "Builds": [{"Unit": "Guard", "Quantity": 1000, "Due": "Y1 M2"}] * 2000,
        },
    }
    cases = {f"{n}.xlsx": (workbook(f"Power {n}", **sheets[limit]), limit) for n, limit in enumerate(sheets)}
    assert_each_is_refused(game, ["import"], cases)


def test_an_order_past_a_limit_refuses_its_row(game):
    game.join("Vael", **VAEL)
    past = {
        "at most 1,000": CAST | {"Quantity": 10**9},
        "from 1 to 1,000": {"Action": "enchant", "Mage": "Zoë", "Magic": "T3", "Unit": "Guard", "Capabilities": 10**9},
        "limit of 1,000,000,000": {"Action": "spend", "Amount": f"{10**30} Ether"},
        "not a month of the game": CAST | {"Month": "Y10000 M1"},
    }
    orders = [*past.values(), *[CAST | {"Quantity": limits.QUANTITY}] * 500]
    results = capped("-C", game.folder, "submit", game.orders("Vael", orders), exits=0)["orders"]
    for limit, result in zip(past, results, strict=False):
        assert limit in result["problems"][0]["message"]
    assert [result["status"] for result in results[len(past) :]] == ["done"] * 10 + ["refused"] * 490
    assert "at most 10,000 castings" in results[-1]["problems"][0]["message"]


def test_a_power_at_every_limit_is_accepted(game):
    aegis = {"Kind": "enchantment", "State": "active", "Magic": "T1", "Unit": "Guard"}
    sheets = {
        "Mages": many(ASH, limits.MAGES // limits.CIRCLE, Count=limits.CIRCLE),
        "Units": [GUARD | {"Batches": limits.BATCHES}],
        "Castings": many(aegis, limits.ROWS, Count=limits.CASTINGS // limits.ROWS),
    }
    file = game.file(workbook("x" * limits.NAME_LENGTH, **sheets))
    assert len(capped("-C", game.folder, "import", file, "--dry-run", exits=0)["powers"]) == 1


def test_a_column_merged_to_its_last_row_can_be_checked_but_not_marked(game):
    merge = b'</sheetData><mergeCells><mergeCell ref="Z1:Z1048576"/></mergeCells>'
    file = game.file(patched(sent_out(game.join("Vael")).read_bytes(), b"</sheetData>", merge))
    [problem] = capped("check", file, "--mark", file.with_stem("marked"), exits=1)["problems"]
    assert "100,000 merged cells cannot be marked" in problem["message"]


def test_the_manual_states_every_limit():
    page = (ROOT / "docs" / "reference" / "problems.md").read_text(encoding="utf-8")
    figures = {name: value for name, value in vars(limits).items() if name.isupper()}
    stated = [f"{n // 10**6} MB" if name.endswith("_BYTES") else f"{n:,}" for name, n in figures.items()]
    assert [
        figure for figure in (*stated, f"{MOST_MERGED:,}", f"{MOST_BATCHES:,}") if f"| {figure} |" not in page
    ] == []
