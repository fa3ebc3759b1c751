"""Query history, what it touches, sizes, teams and scans."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_TYPES: dict[str, sa.types.TypeEngine[Any]] = {
    "": sa.Text(),
    "int": sa.Integer(),
    "big": sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
}
_TABLES = {
    "shapes": ("id", "id:big body"),
    "callers": ("id", "id:big source user_name application job basis"),
    "queries": (
        "second mark",
        "second:big mark:big at:big shape_id:big caller_id:big outcome:int calls:big "
        "duration:big? row_count:big? literal:?",
    ),
    "tallies": (
        "shape_id caller_id",
        "shape_id:big caller_id:big queries:big succeeded:big failed:big duration:big "
        "first_at:big last_at:big took_at:big",
    ),
    "bookmarks": ("source name", "source name body"),
    "memberships": ("project kind name member", "project kind name member"),
    "sizes": ("name namespace", "name namespace source row_count:big? byte_count:big?"),
    "scans": (
        "source",
        "source project:? location schedule timezone fault due:big? holder leased_until:big? "
        "started:big? ended:big? error summary",
    ),
}
_INDEXES = (
    *(("callers", "source"), ("queries", "shape_id")),
    *(("touches", "origin_id"), ("touches", "name_id"), ("touches_history", "origin_id")),
    *(("columns_history", "until"), ("column_edges_history", "until")),
)


def columns(spec: str, more_types: dict[str, Any] | None = None) -> list[sa.Column[Any]]:
    types = _TYPES | (more_types or {})
    pairs = (word.partition(":") for word in spec.split())
    return [
        sa.Column(name, types[kind.rstrip("?")], nullable=kind.endswith("?"), autoincrement=False)
        for name, _, kind in pairs
    ]


def upgrade() -> None:
    touch = "origin_id:int name_id:int column_key role detail since:int"
    op.create_table("touches", sa.Column("id", _TYPES["big"], primary_key=True), *columns(touch))
    op.create_table("touches_history", *columns(f"{touch} until:int"))
    for name, (key, spec) in _TABLES.items():
        primary = sa.PrimaryKeyConstraint(*key.split())
        op.create_table(name, *columns(spec), primary, sqlite_with_rowid=name != "queries")
    for table, field in _INDEXES:
        op.create_index(f"ix_{table}_{field}", table, [field])
