"""The graph: origins, what they assert, the merged datasets, and the history of each."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TYPES = {"": sa.Text, "int": sa.Integer, "flag": sa.Boolean}


def _columns(spec: str) -> list[sa.Column[Any]]:
    pairs = (word.partition(":") for word in spec.split())
    return [sa.Column(name, _TYPES[kind], nullable=False) for name, _, kind in pairs]


def _key(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)


def _versioned(name: str, spec: str, *indexes: str) -> None:
    row_id = sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True)
    op.create_table(name, row_id, *_columns(f"{spec} since:int"))
    op.create_table(f"{name}_history", *_columns(f"{spec} since:int until:int"))
    owner = spec.partition(":")[0]
    for fields in map(str.split, (owner, *indexes)):
        op.create_index(f"ix_{name}_{fields[0]}", name, fields)
    op.create_index(f"ix_{name}_history_{owner}", f"{name}_history", [owner])


def upgrade() -> None:
    op.create_table(
        "revisions",
        _key("id"),
        sa.Column("learnt_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("happened_at", sa.DateTime(timezone=True)),
        *_columns("actor summary"),
    )
    op.create_table("sources", sa.Column("name", sa.Text, primary_key=True), *_columns("body"))
    unique_name = sa.UniqueConstraint("name", "namespace", name="uq_names")
    op.create_table("names", _key("id"), *_columns("namespace name"), unique_name)
    unique_origin = sa.UniqueConstraint("source", "key", name="uq_origins")
    op.create_table("origins", _key("id"), *_columns("source key"), unique_origin)
    op.create_table(
        "resolutions", _key("origin_id"), *_columns("reader reader_version digest needs routines")
    )
    _versioned("definitions", "origin_id:int body")
    _versioned("claims", "origin_id:int name_id:int body", "name_id")
    _versioned(
        "dataset_edges",
        "origin_id:int source_id:int target_id:int effect coverage learnt file line:int job reason",
        "source_id",
        "target_id",
    )
    _versioned(
        "column_edges",
        "origin_id:int source_id:int source_column target_id:int target_column subtype "
        "source_path target_path reveals via learnt expression file line:int position:int "
        "steps job reason",
        "source_id source_column",
        "target_id target_column",
    )
    _versioned(
        "rejections", "origin_id:int source_id:int source_column target_id:int target_column reason"
    )
    _versioned(
        "problems",
        "origin_id:int code message hint file line:int position:int name_id:int",
        "name_id",
    )
    _versioned("jobs", "origin_id:int name kind file line:int calls")
    _versioned(
        "uses",
        "origin_id:int user_kind name name_id:int column_key writes:flag file line:int",
        "name_id",
    )
    _versioned("node_types", "origin_id:int name icon description")
    _versioned("datasets", "name_id:int uuid name kind body search partial:flag", "uuid", "partial")
    _versioned(
        "columns",
        "name_id:int position:int key name type standing derivation missing:flag details "
        "lower search",
        "lower",
    )
    _versioned("labels", "name_id:int leaf spelling", "leaf")
    _versioned("links", "name_id:int dataset_id:int reason")
