"""Profiles, the results of contracts, incidents, and the messages about them."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_TABLES = {
    "profiles": ("name namespace basis at", "name namespace basis at:big body"),
    "contract_checks": (
        "name namespace contract at",
        "name namespace contract at:big passed:flag body",
    ),
    "incidents": ("id", "id:int cause state opened:big updated:big body"),
    "deliveries": (
        "id",
        "id:code incident_id:int? channel made:big due:big? attempts:int sent:big? error body",
    ),
    "monitor_notes": ("name", "name:code body"),
}
_INDEXES = {"incidents": ("cause", "state"), "deliveries": ("due", "incident_id")}
_MORE_TYPES = {
    "flag": sa.Boolean(),
    "code": sa.Text().with_variant(sa.Text(collation="C"), "postgresql"),
}


def upgrade() -> None:
    earlier = import_module("lineal.store.migrations.versions.0003_queries")
    for name, (key, spec) in _TABLES.items():
        primary = sa.PrimaryKeyConstraint(*key.split())
        op.create_table(name, *earlier.columns(spec, _MORE_TYPES), primary)
    for table, fields in _INDEXES.items():
        for field in fields:
            op.create_index(f"ix_{table}_{field}", table, [field])
