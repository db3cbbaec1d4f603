import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from loe.campaign import Campaign
from scripts.make_fixtures import play
from tests.support.play import Game


class Played(Game):
    """A copy of a campaign that has seen every kind of act, with Y1 M3 open."""

    def __init__(self, folder, original):
        self.folder, self._numbers = shutil.copytree(original, folder), count(1)
        self.database = folder / "campaign.sqlite"

    def rows(self, query, *parameters):
        with closing(sqlite3.connect(self.database)) as connection:
            return connection.execute(query, parameters).fetchall()

    def tamper(self, script):
        """Runs SQL as the owner of the file can, with the append-only triggers out of the way."""
        triggers = self.rows("SELECT name FROM sqlite_schema WHERE type = 'trigger'")
        with closing(sqlite3.connect(self.database)) as connection:
            connection.executescript("".join(f"DROP TRIGGER {name};" for (name,) in triggers) + script)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    Campaign.create(folder, seed="safety")
    play(Campaign(folder, publish=False))
    return folder


@pytest.fixture
def played(tmp_path, original):
    return Played(tmp_path / "played", original)
