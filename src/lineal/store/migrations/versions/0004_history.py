"""Past states of sources, when events arrived, commits, and the indexes that history reads by."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_INDEXES = {
    "revisions": ["learnt_at"],
    "source_states": ["name"],
    "source_states_history": ["name"],
    **{table: ["since"] for table in ("definitions", "claims", "datasets", "dataset_edges")},
    "definitions_history": ["since", "until"],
    "claims_history": ["since", "until", "name_id"],
    "datasets_history": ["since", "until", "uuid", "partial"],
    "dataset_edges_history": ["since", "until", "source_id", "target_id"],
    "column_edges_history": ["source_id source_column", "target_id target_column"],
    **{f"{table}_history": ["name_id"] for table in ("problems", "uses", "touches")},
    "columns_history": ["lower"],
    "labels_history": ["leaf"],
}
# Nothing says how the sources were before, so they count as having always been so.
_FIRST_STATES = """
INSERT INTO source_states (name, body, schedule, timezone, since)
SELECT name, body, coalesce(schedule, ''), coalesce(timezone, ''), 0
FROM sources LEFT JOIN scans ON scans.source = sources.name
"""


def _texts(names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names.split()]


def _numbers(names: str) -> list[sa.Column[int]]:
    return [sa.Column(n, sa.Integer, nullable=False, autoincrement=False) for n in names.split()]


def upgrade() -> None:
    big, state = sa.BigInteger().with_variant(sa.Integer(), "sqlite"), "name body schedule timezone"
    op.create_table(
        "source_states", sa.Column("id", big, primary_key=True), *_texts(state), *_numbers("since")
    )
    op.create_table("source_states_history", *_texts(state), *_numbers("since until"))
    op.create_table(
        "commits",
        *_numbers("revision"),
        *_texts("source file id author subject"),
        sa.PrimaryKeyConstraint("revision", "source", "file"),
    )
    op.add_column("events", sa.Column("learnt", big))
    op.execute(_FIRST_STATES)
    for table, indexes in _INDEXES.items():
        for fields in map(str.split, indexes):
            op.create_index(f"ix_{table}_{fields[0]}", table, fields)
