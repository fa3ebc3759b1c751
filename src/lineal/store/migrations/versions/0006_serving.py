"""Shares, suspensions and tracking, and what the queries that Lineal runs have read."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_TABLES = {
    "served_touches": (
        "shape_id position",
        "shape_id:big position:int name_id:int column_key role detail",
    ),
    "drawings": ("name_id second mark", "name_id:int second:big mark:big salt key_set:big doubt"),
    "drawn_keys": ("digest key_set", "digest:big key_set:big"),
}


def upgrade() -> None:
    columns = import_module("lineal.store.migrations.versions.0003_queries").columns
    rule = "name_id:int kind name key_columns since:int"
    big = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table("rules", sa.Column("id", big, primary_key=True), *columns(rule))
    op.create_table("rules_history", *columns(f"{rule} until:int"))
    for name, (key, spec) in _TABLES.items():
        primary = sa.PrimaryKeyConstraint(*key.split())
        op.create_table(name, *columns(spec), primary, sqlite_with_rowid=name == "served_touches")
    for table in ("rules", "rules_history", "served_touches"):
        op.create_index(f"ix_{table}_name_id", table, ["name_id"])
