"""What somebody who owns the database could do to it."""

import sqlite3
from contextlib import closing

from loe.ledger.database import GENESIS, entry_hash


def rewrite_history(game, memo, factor):
    """Scales the first entry with that in its memo, and builds the chain again. Gives the entry's number."""
    with closing(sqlite3.connect(game.folder / "campaign.sqlite")) as db, db:
        for (trigger,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {trigger}")
        (number,) = db.execute("SELECT min(number) FROM entries WHERE instr(memo, ?)", (memo,)).fetchone()
        db.execute("UPDATE postings SET units = units * ? WHERE entry = ?", (factor, number))
        head = GENESIS
        for *fields, _, facts in db.execute("SELECT * FROM entries ORDER BY number").fetchall():
            legs = db.execute("SELECT account, resource, units FROM postings WHERE entry = ?", fields[:1]).fetchall()
            head = entry_hash(head, fields, legs, facts)
            db.execute("UPDATE entries SET hash = ? WHERE number = ?", (head, fields[0]))
        db.execute("UPDATE campaign SET head_hash = ?", (head,))
    return number
