import csv
import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from beancount import loader
from hypothesis import given
from hypothesis import strategies as st

from loe.campaign import Campaign
from loe.campaign.books.exports import Beancount, Leg, account_part
from loe.engine.model.records import Entry, Line
from loe.rules.text import tidy
from tests.support.office import convert, needs
from tests.support.play import Game, codes
from tests.support.tampering import rewrite_history

READERS = [
    pytest.param("hledger", marks=needs("hledger")),
    pytest.param("ledger", marks=needs("ledger")),
    "bean-check",
]
LEDGER_FORMATS = ["csv", "ledger", "beancount"]

POWERS = ['=1+1; "x"  [y]\nz\\', "a:b", "A b", "龍の国", "ßéta", "!!!"]
RESOURCES = ["h", "s", "Мана", "魔力", 'Dragon "scales"; 2', "Dragon scales 2", "true", "and", "@SUM(A1)", "💎", "3rd"]
REASON = '+1 date: 1999-99-99, [2020/99/99] x:: 1/0 | (a\n  Assets:X  5 Ether\n\\" ;=2+2 ' + "語" * 1800


def export(game, reader, *options):
    format = "beancount" if reader == "bean-check" else "ledger"
    return Path(game.run("export", "--format", format, *options)["file"])


def read(reader, path):
    """Has the real program check the journal, strictly. Ledger and hledger also list the postings of holdings."""
    command = {
        "hledger": ["hledger", "--strict", "-f", path, "balance", "^Assets", "--layout=bare", "-N", "-O", "csv"],
        "ledger": ["ledger", "--args-only", "--pedantic", "-f", path, "csv", "^Assets"],
        "bean-check": [sys.executable, "-m", "beancount.scripts.check", "--no-cache", path],
    }[reader]
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False, timeout=120)


def holdings(reader, path):
    """By account and commodity, as that program sums them."""
    result = read(reader, path)
    assert (result.returncode, result.stderr) == (0, "")
    if reader == "bean-check":
        postings = (
            p for entry in loader.load_string(path.read_text("utf-8"))[0] for p in getattr(entry, "postings", ())
        )
        legs = [(p.account, p.units.currency, p.units.number) for p in postings if p.account.startswith("Assets")]
    elif reader == "hledger":
        legs = list(csv.reader(result.stdout.splitlines()))[1:]
    else:
        legs = [row[3:6] for row in csv.reader(result.stdout.splitlines(), escapechar="\\")]
    sums = {}
    for account, commodity, amount in legs:
        key = account.removeprefix("Assets:"), commodity.strip('"').upper()
        sums[key] = sums.get(key, 0) + Decimal(amount)
    return {key: amount for key, amount in sums.items() if amount}


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    """Six powers with eleven resources, each balance different; one power is renamed and one taken back."""
    game = Game(tmp_path_factory.mktemp("unruly") / "game", "--name", 'x"\n; y')
    for p, name in enumerate(POWERS):
        game.join(name, Budget=[{"Resource": r, "Balance": 100 * p + n + 1.125} for n, r in enumerate(RESOURCES)])
    game.turn()
    Campaign(game.folder).event("a:b", "rename", detail="A-b", reason="a coup")
    game.run("adjust", "龍の国", "--add", "0.0001 Ether", "--reason", REASON)
    game.turn()
    game.join("Latecomer", Budget=[{"Resource": "Ether", "Balance": 3}])
    game.run("undo", "--discard-later")
    return game


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_other_programs_reach_our_balances(three_months, reader):
    assert holdings(reader, export(three_months, reader)) == {
        ("Vael", "ETHER"): Decimal("53.5"),
        ("Vael", "GEODES"): 3,
        ("Korr", "ETHER"): 17,
        ("Korr", "GEODES"): 9,
        ("Korr", "SECRETIUM"): 2,
    }


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_an_amount_that_is_out_by_a_ten_thousandth_fails_the_assertions(three_months, reader):
    path = export(three_months, reader)
    text, count = re.subn(r"(  -?)1\.5 (?=E)", r"\g<1>1.5001 ", path.read_text("utf-8"))
    path.write_text(text, "utf-8")
    result = read(reader, path)
    assert (count, result.returncode != 0) == (2, True)
    assert re.search("(?i)balance (assertion|failed)", result.stdout + result.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_the_assertions_come_from_snapshots_and_not_from_the_postings(played, reader):
    rewrite_history(played, "1.5 Ether", 2)
    assert read(reader, export(played, reader)).returncode != 0


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_a_month_that_was_undone_and_run_again_counts_once(played, reader):
    played.run("undo")
    played.run("turn", played.orders("Vael"), played.orders("Korr"))
    path = export(played, reader, "--undone")
    assert "undo: trade" in path.read_text("utf-8")
    assert holdings(reader, path)["Vael", "ETHER"] == Decimal("46.5")
    assert "trade" not in export(played, reader).read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_no_name_or_reason_breaks_a_journal_or_merges_two_balances(unruly, reader):
    stated = [100 * p + n + Decimal("1.125") for p in range(len(POWERS)) for n in range(len(RESOURCES))]
    assert sorted(holdings(reader, export(unruly, reader, "--undone")).values()) == [Decimal("0.0001"), *stated]


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(("start", "date"), [("Y1399 M2", "3399-02-28"), ("Y9999 M11", "9999-12-31")])
def test_any_year_of_the_game_is_a_date_that_they_read(tmp_path, reader, start, date):
    game = Game(tmp_path / "game", "--start", start)
    game.join("Vael", Budget=[{"Resource": "Ether", "Monthly income": 2}])
    game.turn()
    path = export(game, reader)
    assert (holdings(reader, path), date in path.read_text("utf-8")) == ({("Vael", "ETHER"): 2}, True)


@pytest.mark.slow
@given(st.text(min_size=1), st.text(min_size=1), st.text())
def test_beancount_reads_any_text_back_as_text(power, resource, words):
    dialect = Beancount()
    account, commodity = f"Assets:{account_part(power)}", dialect.commodity(resource)
    legs = [Leg(account, Decimal(n), commodity) for n in (1, -1)]
    lines = [
        *dialect.declarations("2001-01-01", {account: power}, {commodity: resource}),
        *dialect.transaction("2001-01-01", Line(1, Entry(1, 0, words, ())), {"cause": words}, legs),
    ]
    entries, errors, _ = loader.load_string("\n".join(lines))
    assert (errors, entries[-1].narration) == ([], tidy(words))


@pytest.mark.slow
def test_the_csv_file_is_the_frame(three_months):
    with Path(three_months.run("export", "--format", "csv")["file"]).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    frame = Campaign(three_months.folder).ledger()
    assert (header, rows) == (list(frame.columns), frame.astype(str).to_numpy().tolist())


@pytest.mark.slow
def test_no_text_in_a_csv_file_becomes_a_formula(unruly, tmp_path):
    path = Path(unruly.run("export", "--format", "csv")["file"])
    assert not re.search(r'[";] *[=+@]', path.read_text("utf-8"))
    [saved] = convert([path], "xlsx", tmp_path)
    cells = [cell for row in openpyxl.load_workbook(saved).active for cell in row]
    assert any("=1+1" in str(cell.value) for cell in cells)
    assert all(cell.data_type != "f" for cell in cells)


@pytest.mark.parametrize("format", LEDGER_FORMATS)
def test_one_powers_export_holds_nothing_of_another_but_its_name(three_months, format):
    text = Path(three_months.run("export", "--format", format, "--power", "vael")["file"]).read_text("utf-8")
    assert "trade with Korr" in text
    assert not re.search('(?i)secretium|:Korr|,"Korr",', text)


@pytest.mark.parametrize("reader", READERS)
def test_one_powers_journal_balances_by_itself(three_months, reader):
    path = export(three_months, reader, "--power", "Vael")
    assert holdings(reader, path) == {("Vael", "ETHER"): Decimal("53.5"), ("Vael", "GEODES"): 3}


@pytest.mark.slow
def test_workbooks_go_into_the_folder_that_is_named(three_months, tmp_path):
    three_months.run("export", "--out", tmp_path / "all")
    three_months.run("export", "--out", tmp_path / "one", "--power", "Korr")
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.xlsx"))
    assert written == ["all/Korr-Y1-M04.xlsx", "all/Vael-Y1-M04.xlsx", "one/Korr-Y1-M04.xlsx"]


@pytest.mark.parametrize(
    "name", ["campaign.toml", "campaign.sqlite", "campaign.sqlite-journal", "workbooks/Y1-M04/Vael-Y1-M04.xlsx"]
)
def test_an_export_never_takes_the_place_of_a_campaigns_own_file(played, name):
    before = {path: path.read_bytes() for path in played.folder.rglob("*") if path.is_file()}
    answer = played.run("export", "--format", "csv", "--out", played.folder / name, exits=1)
    assert codes(answer["problems"]) == ["file-exists"]
    assert {path: path.read_bytes() for path in played.folder.rglob("*") if path.is_file()} == before


def test_an_export_replaces_an_earlier_one(three_months, tmp_path):
    for format in LEDGER_FORMATS:
        three_months.run("export", "--format", format, "--out", tmp_path / "books")
    assert "open Assets:Vael" in (tmp_path / "books").read_text("utf-8")


def test_a_locked_file_is_named_and_nothing_is_left_behind(three_months, tmp_path, monkeypatch):
    def locked(draft, target):
        raise PermissionError(13, "The file is in use")

    monkeypatch.setattr(Path, "replace", locked)
    [problem] = three_months.run("export", "--format", "csv", "--out", tmp_path / "a.csv", exits=1)["problems"]
    assert (problem["code"], "close it if it is open" in problem["message"]) == ("not-written", True)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_made_is_named(three_months):
    out = three_months.folder / "campaign.toml" / "a.csv"
    assert codes(three_months.run("export", "--format", "csv", "--out", out, exits=1)["problems"]) == ["not-written"]
