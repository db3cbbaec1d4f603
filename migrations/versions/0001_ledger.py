"""The journal and its documents, which can be added to and never changed."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "campaign",
        sa.Column("identity", sa.Text, primary_key=True),
        sa.Column("seed", sa.Text, nullable=False),
        sa.Column("head", sa.Integer, nullable=False),
        sa.Column("head_hash", sa.Text, nullable=False),
    )
    op.create_table(
        "entries",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("encoding", "turn", "power")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("memo", "cause", "working", "order_id")),
        sa.Column("reverses", sa.Integer, nullable=False),
        sa.Column("act", sa.Text, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
    )
    op.create_index("entries_by_turn", "entries", ["turn"])
    op.create_index("entries_by_act", "entries", ["act", "turn"])
    op.create_table(
        "postings",
        sa.Column("entry", sa.Integer, sa.ForeignKey("entries.number"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("resource", sa.Text, nullable=False),
        sa.Column("units", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "documents",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    for table in ("entries", "postings", "documents"):
        for verb in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER no_{verb}_{table} BEFORE {verb} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
            )
