"""The audit names whatever was changed in the database, and the replay what was changed with care."""

import random
import sqlite3
from decimal import Decimal

import pytest
from msgspec.structs import replace

from loe.campaign import Campaign, Refused
from loe.campaign.folder import Folder
from loe.campaign.services import undo
from loe.campaign.services.replay import first_difference
from loe.campaign.unit_of_work import take_entries
from loe.engine.acts import Turn
from loe.engine.model.records import EntryKind
from loe.engine.model.world import GameConfig
from loe.ledger.audit import MOST_FAULTS, Findings
from loe.ledger.database import GENESIS, entries, entry_hash
from loe.rules.amounts import Account, Posting
from loe.rules.problems import Problem
from tests.support.messages import mentions
from tests.support.play import codes

SWAP = (
    "UPDATE {0} SET {1} = -1 WHERE {1} = 2; UPDATE {0} SET {1} = 2 WHERE {1} = 3; UPDATE {0} SET {1} = 3 WHERE {1} < 0;"
)
COPY = "INSERT INTO entries SELECT {}, " + ", ".join(entries.c.keys()[1:]) + " FROM entries WHERE number = 2"
LAST = "(SELECT head FROM campaign)"


def first_problem(game, *options):
    return game.run("audit", *options, exits=1)["problems"][0]


@pytest.mark.slow
def test_untouched_books_are_sound(played):
    assert played.run("audit", "--replay")["entries"] == played.rows("SELECT count(*) FROM entries")[0][0]


def test_an_entry_is_hashed_as_the_manual_says():
    # printf '["000…0",[1,1,"é"],[["holdings","Ether",-5000]]]' | sha256sum
    assert (
        entry_hash(GENESIS, (1, 1, "é"), [("holdings", "Ether", -5000)])
        == "19d6159a5c7aad64b5140b815538693526a451a8cbdeeea6974dad50df60b7e3"
    )


@pytest.mark.slow
@pytest.mark.parametrize("table", ["entries", "postings", "documents"])
def test_the_books_refuse_a_slip_of_sql(played, table):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        played.rows(f"DELETE FROM {table}")


@pytest.mark.slow
@pytest.mark.parametrize("column", entries.c.keys()[1:])
def test_a_change_to_any_column_of_an_entry_is_named(played, column):
    played.tamper(f"UPDATE entries SET {column} = {column} || '7' WHERE number = 3")
    problem = first_problem(played)
    assert (problem["code"], problem["message"][:8]) == ("entry-changed", "entry 3 ")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "code", "naming"),
    [
        ("UPDATE postings SET units = units * 2 WHERE entry = 2", "entry-changed", "entry 2 "),
        ("UPDATE postings SET units = 'many' WHERE entry = 2", "entry-changed", "entry 2 "),
        ("UPDATE postings SET account = 'gifts' WHERE entry = 2 AND position = 0", "entry-changed", "entry 2 "),
        ("UPDATE postings SET resource = x'ff' WHERE entry = 2", "entry-changed", "entry 2 "),
        ("UPDATE postings SET position = -position - 1 WHERE entry = 2", "entry-changed", "entry 2 "),
        ("UPDATE postings SET entry = 'two' WHERE entry = 2", "entry-changed", "entry 2 "),
        ("DELETE FROM postings WHERE entry = 2", "entry-changed", "entry 2 "),
        ("INSERT INTO postings VALUES (2, 99, 'holdings', 'Ether', 1)", "entry-changed", "entry 2 "),
        ("INSERT INTO postings VALUES (0, 0, 'holdings', 'Ether', 1)", "entry-added", "entry 0"),
        ("INSERT INTO postings VALUES (999, 0, 'holdings', 'Ether', 1)", "entry-added", "entry 999"),
        ("UPDATE entries SET memo = CAST(x'ff' AS TEXT) WHERE number = 3", "entry-changed", "after entry 2"),
        ("UPDATE entries SET turn = 'soon' WHERE act = 'turn'", "entry-changed", "the turn Y1 M1"),
        (f"UPDATE entries SET record = x'00' WHERE number = {LAST}", "entry-changed", "for the month"),
        ("DELETE FROM entries WHERE number = 1", "entry-removed", "entry 1 "),
        ("DELETE FROM entries WHERE number IN (3, 4)", "entry-removed", "entries 3 to 4"),
        (f"DELETE FROM entries WHERE number = {LAST}", "entry-removed", "from the end"),
        ("DELETE FROM entries; DELETE FROM postings", "entry-removed", "entries 1 to"),
        (COPY.format(0), "entry-added", "entry 0"),
        (COPY.format(f"{LAST} + 1"), "entry-changed", "inserted"),
        (SWAP.format("entries", "number") + SWAP.format("postings", "entry"), "entry-changed", "entry 2 "),
        ("INSERT INTO documents VALUES ('abc', x'00')", "document-added", "abc"),
        ("UPDATE campaign SET seed = 'loaded dice'", "campaign-changed", "seed"),
        ("UPDATE campaign SET identity = 'another'", "campaign-changed", "identity"),
        ("UPDATE campaign SET head = head - 1", "entry-added", "after the ledger's head"),
        ("UPDATE campaign SET head_hash = 'x'", "entry-changed", "the last entry"),
        ("UPDATE campaign SET head = 'x'", "damaged", "campaign's own row"),
        ("DELETE FROM campaign", "damaged", "campaign's own row"),
        ("INSERT INTO campaign SELECT 'x', seed, head, head_hash FROM campaign", "damaged", "campaign's own row"),
        ("DROP TABLE postings", "damaged", "postings"),
    ],
)
def test_tampering_is_named(played, script, code, naming):
    played.tamper(script)
    problem = first_problem(played, "--replay")
    assert problem["code"] == code
    assert naming in problem["message"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "what",
    [
        "the snapshot of Vael",
        "the snapshot of the campaign",
        "the submission of Ond",
        "the file Ond.xlsx",
        "the results of Ond",
        "the table aethyr-minor",
        "the house rules",
        "the record",
    ],
)
@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("UPDATE documents SET data = substr(data, 2)", "document-changed"),
        ("DELETE FROM documents", "document-removed"),
    ],
)
def test_a_changed_or_removed_document_is_named(played, what, change, code):
    with Folder(played.folder).unit_of_work() as uow:
        seal, digest = [
            (seal, digest)
            for seal in uow.journal.seals()
            for digest, kind in {**uow.archive.record(seal.record).added, seal.record: "the record"}.items()
            if kind == what
        ][-1]
    played.tamper(f"{change} WHERE digest = '{digest}'")
    (problem,) = played.run("audit", exits=1)["problems"]
    assert problem["code"] == code
    assert problem["message"].startswith(what)
    assert f"entry {seal.number} " in problem["message"]


def test_an_index_that_hides_a_turn_is_noticed(played):
    partial = "CREATE INDEX entries_by_act ON entries (act, turn)"
    played.tamper(f"DROP INDEX entries_by_act; {partial} WHERE act != 'undo'")
    played.tamper(f"PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = '{partial}' WHERE name LIKE '%by_act'")
    assert "index" in first_problem(played)["message"]


@pytest.mark.slow
def test_a_flipped_byte_is_noticed_or_does_no_harm(played):
    sound, status, dice = played.database.read_bytes(), played.run("status"), random.Random(1)
    noticed = 0
    for offset in dice.sample([offset for offset, byte in enumerate(sound) if byte], 40):
        played.database.write_bytes(sound[:offset] + bytes([sound[offset] ^ 0x55]) + sound[offset + 1 :])
        try:
            problems = Campaign(played.folder).audit().problems
        except Refused as refusal:
            problems = refusal.problems
        noticed += bool(problems)
        assert problems or played.run("status") == status
    assert noticed > 30


def test_a_long_list_of_faults_is_cut():
    findings = Findings()
    for number in range(1_000):
        findings.fault("entry-changed", str(number))
    assert len(findings.problems) == MOST_FAULTS + 1


def forge_turn(game, alter):
    """Runs the open month, and stores an altered outcome with every hash in order."""
    with Folder(game.folder).unit_of_work(write=True) as uow:
        act = Turn(uow.world.turn)
        month = act.apply(uow.world, GameConfig(uow.settings.rules, uow.tables_of(uow.world), uow.journal.seed))
        alter(uow.power("Vael"), month)
        uow.store(act, act.turn, take_entries(uow.world), month)


def pay_a_geode(vael, month):
    vael.receive(month.turn, Account.INCOME, {"Geodes": Decimal(1)}, "income", "", kind=EntryKind.INCOME)


def drop_the_orders(vael, month):
    month.reports[vael.id] = replace(month.reports[vael.id], results=())


@pytest.mark.parametrize(
    ("alter", "naming"),
    [(pay_a_geode, "entries"), (drop_the_orders, "results"), (lambda vael, _: vael.castings.clear(), "snapshot")],
)
def test_only_a_replay_catches_a_forgery_whose_hashes_are_in_order(played, alter, naming):
    forge_turn(played, alter)
    assert played.run("audit")["problems"] == []
    problem = first_problem(played, "--replay")
    assert problem["code"] == "replay-differs"
    assert "the turn Y1 M3" in problem["message"]
    assert naming in problem["message"]


@pytest.mark.slow
def test_a_replay_that_is_shared_among_workers_finds_the_same_and_counts_every_act(played, monkeypatch):
    forge_turn(played, pay_a_geode)
    alone = Campaign(played.folder).audit(replay=True)
    monkeypatch.setattr("loe.campaign.services.replay.ENTRIES_PER_STRETCH", 1)
    shown = []
    game = Campaign(played.folder, cores=2, progress=lambda what, done, total: shown.append((done, total)))
    assert game.audit(replay=True) == alone
    acts = played.rows("SELECT count(*) - 1 FROM entries WHERE act != ''")[0][0]
    assert shown == [(done, acts) for done in range(1, acts + 1)]


def test_a_replay_only_warns_where_another_version_ran_the_turn(played, monkeypatch):
    monkeypatch.setattr("loe.campaign.unit_of_work.__version__", "0.0.1")
    forge_turn(played, pay_a_geode)
    (warning,) = played.run("audit", "--replay")["warnings"]
    assert mentions(warning["message"], "loe 0.0.1")


def test_a_replay_passes_over_wording_and_names_the_fact_that_differs(played):
    def reword_and_reprice(vael, month):
        vael.unposted[:] = [replace(entry, memo="other words", working="") for entry in vael.unposted]
        report = month.reports[vael.id]
        results = [replace(result, summary="other words", remarks="and more") for result in report.results]
        results[-1] = replace(results[-1], cost={"Jade": Decimal(7)} | results[-1].cost)
        notices = tuple(replace(notice, text="other words") for notice in report.notices)
        month.reports[vael.id] = replace(report, results=tuple(results), notices=notices)

    forge_turn(played, reword_and_reprice)
    (problem,) = played.run("audit", "--replay", exits=1)["problems"]
    assert problem["message"].endswith("cost.Jade was 7, and is now absent)")


def test_a_balance_that_no_entry_explains_is_named(played):
    forge_turn(played, lambda vael, _: vael.balances.update(Geodes=Decimal(9)))
    problem = first_problem(played)
    assert problem["code"] == "balance-differs"
    assert mentions(problem["message"], "Vael", "9 Geodes", "8")


def test_postings_that_do_not_sum_to_zero_are_named_even_if_hashed(played, monkeypatch):
    def conjure(vael, month):
        pay_a_geode(vael, month)
        vael.unposted[-1] = replace(vael.unposted[-1], postings=(Posting(Account.HOLDINGS, "Geodes", Decimal(1)),))

    monkeypatch.setattr("loe.ledger.journal.total", lambda terms: {})
    forge_turn(played, conjure)
    assert codes(played.run("audit", exits=1)["problems"]) == ["unbalanced"]


def test_a_replay_catches_a_forged_undo(played, monkeypatch):
    def relabelled(lines, act, honest=undo.reversals):
        return [replace(entry, reverses=2) for entry in honest(lines, act)]

    with monkeypatch.context() as patch:
        patch.setattr(undo, "reversals", relabelled)
        Campaign(played.folder, publish=False).undo(discard_later=True)
    assert "undo of Y1 M2" in first_problem(played, "--replay")["message"]


def test_a_reworded_problem_is_no_difference_but_another_code_is():
    kept = Problem("cannot-afford", "too dear")
    assert first_difference(kept, Problem("cannot-afford", "it costs too much")) == ""
    assert first_difference(kept, Problem("denied", "too dear")) == "code was cannot-afford, and is now denied"
