"""What keeps answers and writes cheap in a large space."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

from lineal.store import search_index

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    _index_texts()


def _index_texts() -> None:
    columns = import_module("lineal.store.migrations.versions.0003_queries").columns
    code = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    fields = columns("gram:code block:int bits", {"code": code})
    op.create_table("search_grams", *fields, sa.PrimaryKeyConstraint("gram", "block"))
    for table in ("jobs", "jobs_history"):
        op.create_index(f"ix_{table}_name", table, ["name"])
    search_index.rebuild(op.get_bind())
