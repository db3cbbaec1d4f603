"""A column for what each entry is. It is empty in those that exist, so their hashes hold."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("entries", sa.Column("facts", sa.Text, nullable=False, server_default=""))
