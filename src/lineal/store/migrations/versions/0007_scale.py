"""What keeps answers and writes cheap in a large space."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

from lineal.store import search_index
from lineal.store.run_counts import recount

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    _mark_pruned()
    _count_runs()
    _index_texts()
    _file_origins()


def _index_texts() -> None:
    columns = import_module("lineal.store.migrations.versions.0003_queries").columns
    code = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    fields = columns("gram:code block:int bits", {"code": code})
    op.create_table("search_grams", *fields, sa.PrimaryKeyConstraint("gram", "block"))
    for table in ("jobs", "jobs_history"):
        op.create_index(f"ix_{table}_name", table, ["name"])
    search_index.rebuild(op.get_bind())


def _count_runs() -> None:
    columns = import_module("lineal.store.migrations.versions.0003_queries").columns
    fields = columns("subject_id:big role state is_top:flag number:big", {"flag": sa.Boolean()})
    primary = sa.PrimaryKeyConstraint("subject_id", "role", "state", "is_top")
    op.create_table("run_counts", *fields, primary, sqlite_with_rowid=False)
    where = sa.text("state != 'COMPLETE'")
    for keys in (["state", "at"], ["job_id", "state", "at"]):
        name = f"ix_runs_{'_'.join(keys)}"
        op.create_index(name, "runs", keys, sqlite_where=where, postgresql_where=where)
    recount(op.get_bind())


def _file_origins() -> None:
    """The next write fills the table."""
    columns = import_module("lineal.store.migrations.versions.0003_queries").columns
    primary = sa.PrimaryKeyConstraint("term", "origin_id", "name_id")
    fields = columns("term:big origin_id:int name_id:int")
    op.create_table("terms", *fields, primary, sqlite_with_rowid=False)
    op.create_index("ix_terms_origin_id", "terms", ["origin_id"])
    op.create_index("ix_resolutions_reader", "resolutions", ["reader", "reader_version"])


def _mark_pruned() -> None:
    columns = import_module("lineal.store.migrations.versions.0003_queries").columns
    op.create_table("pruned_events", *columns("id:big source:big"), sa.PrimaryKeyConstraint("id"))
    primary = sa.PrimaryKeyConstraint("minute", "source", "first")
    op.create_table("pruned_queries", *columns("minute:big source:big first:big marks"), primary)
