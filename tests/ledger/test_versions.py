"""Older campaigns are backed up and upgraded; newer and damaged ones are refused."""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from loe.campaign.folder import Folder
from loe.engine.model.codec import FORMAT, encode
from loe.ledger.database import REVISION, metadata
from loe.shipped import shipped
from scripts.crashes import as_first_released
from scripts.forms import workbook
from tests.support.play import codes

COMMANDS = [
    *(["status"], ["turn"], ["turn", "--dry-run"], ["undo"], ["news"], ["settle", "Dusk"], ["audit"], ["export"]),
    *(["backup"], ["geodes"], ["statement", "Vael"], ["links"], ["announce", "Hello"], ["deadline", "Monday"]),
    *(["import", "FILE"], ["submit", "FILE"], ["apply", "FILE"], ["audit", "FILE"], ["table", "aethyr-minor", "FILE"]),
    ["adjust", "Vael", "--add", "1 Ether", "--reason", "a test"],
    ["void", "Ond", "--turn", "Y1 M1", "--row", "3", "--reason", "a test"],
]


def refusals(game):
    """The codes with which all the commands are refused."""
    file = game.file(workbook("Vael"))
    commands = ([file if word == "FILE" else word for word in command] for command in COMMANDS)
    return {code for command in commands for code in codes(game.run(*command, exits=1)["problems"])}


def test_the_migrations_make_the_tables_that_the_code_reads(game):
    assert ScriptDirectory(shipped("migrations")).get_heads() == [REVISION]
    with Folder(game.folder).unit_of_work() as uow:
        assert compare_metadata(MigrationContext.configure(uow.connection), metadata) == []
        for table in metadata.tables.values():
            made = uow.connection.exec_driver_sql(f"PRAGMA table_info({table.name})").all()
            assert [(c.name, bool(c.pk)) for c in made] == [(c.name, c.primary_key) for c in table.columns]


@pytest.mark.slow
def test_an_older_campaign_is_backed_up_once_and_upgraded(played, loe, tmp_path):
    powers = played.run("status")["powers"]
    as_first_released(played.database)
    assert played.run("status")["powers"] == played.run("status")["powers"] == powers
    assert played.rows("SELECT * FROM alembic_version") == [(REVISION,)]

    (backup,) = (played.folder / "backups").glob("before-upgrade-from-0001-*.zip")
    with (
        zipfile.ZipFile(backup) as archive,
        closing(sqlite3.connect(archive.extract("campaign.sqlite", tmp_path))) as db,
    ):
        assert db.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    loe("restore", backup, tmp_path / "again")
    assert loe("-C", tmp_path / "again", "status")["powers"] == powers


def test_a_failed_migration_leaves_nothing_behind(played, monkeypatch, tmp_path):
    migrations = shutil.copytree(shipped("migrations"), tmp_path / "migrations")
    with (migrations / "versions" / "0002_links.py").open("a") as file:
        file.write("    op.execute('DELETE FROM campaign')\n    op.execute('SELECT * FROM nowhere')\n")
    monkeypatch.setattr("loe.ledger.database.shipped", lambda name: migrations)
    as_first_released(played.database)
    before = {file: file.read_bytes() for file in played.folder.rglob("*") if file.is_file()}
    assert codes(played.run("status", exits=1)["problems"])[0] == "not-upgraded"
    assert {file: file.read_bytes() for file in played.folder.rglob("*") if file.is_file()} == before


def test_no_upgrade_is_made_without_its_backup(played):
    as_first_released(played.database)
    (played.folder / "backups").touch()
    assert codes(played.run("status", exits=1)["problems"]) == ["not-upgraded", "not-written"]
    assert played.rows("SELECT * FROM alembic_version") == [("0001",)]


def newer_tables(game):
    game.tamper("UPDATE alembic_version SET version_num = '9999'; ALTER TABLE entries RENAME TO moves")


def newer_documents(game):
    with Folder(game.folder).unit_of_work(write=True) as uow:
        record = uow.archive.put_file(zlib.compress(encode({"format": FORMAT + 1, "snapshot": ["new"]})), "record")
        uow.journal.append([], uow.world.turn, "something new", "novelty", record)


@pytest.mark.parametrize("advance", [newer_tables, newer_documents])
def test_a_newer_campaign_is_refused_by_every_command_and_left_alone(played, advance, loe, tmp_path):
    advance(played)
    (played.folder / "campaign.toml").write_text("[rules]\na_rule_of_the_future = true")
    before = played.database.read_bytes()
    assert refusals(played) == {"newer-version"}
    assert played.database.read_bytes() == before
    backup = shutil.make_archive(tmp_path / "newer", "zip", played.folder)
    assert codes(loe("restore", backup, tmp_path / "again", exits=1)["problems"]) == ["newer-version"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda game: game.database.unlink(),
        lambda game: game.database.write_bytes(b""),
        lambda game: game.database.write_bytes(b"not a database" * 99),
        lambda game: game.database.write_bytes(game.database.read_bytes()[:20_000]),
        lambda game: game.database.write_bytes(game.database.read_bytes().replace(b"TABLE links", b"T\xffBLE links")),
        lambda game: game.tamper("DELETE FROM alembic_version"),
        lambda game: (game.folder / "campaign.toml").unlink(),
    ],
    ids=["missing", "empty", "another kind of file", "cut short", "bad schema", "no revision", "no settings"],
)
def test_a_damaged_campaign_is_refused_and_a_backup_replaces_it(played, damage):
    powers, backup = played.run("status")["powers"], played.run("backup")["backup"]
    damage(played)
    assert refusals(played) == {"damaged"}
    assert "loe restore" in played.run("status", exits=1)["problems"][0]["message"]
    played.run("restore", backup, "--replace")
    assert played.run("status")["powers"] == powers
