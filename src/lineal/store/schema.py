"""The store's tables. A change here needs a migration, and a test holds the two together."""

import sqlalchemy as sa

HEAD = "0001"

metadata = sa.MetaData()

_RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_TYPES = {"text": sa.Text, "int": sa.Integer, "flag": sa.Boolean}


def _columns(spec: str) -> list[sa.Column[object]]:
    """`name` is text; `name:int` and `name:flag` say otherwise. No column takes NULL."""
    pairs = (word.partition(":") for word in spec.split())
    return [sa.Column(name, _TYPES[kind or "text"], nullable=False) for name, _, kind in pairs]


class Versioned:
    """Current rows, and a twin table for past ones, which would slow every read if kept together.

    The first column owns a row: it is replaced with the others of the same owner. A row holds
    from the revision `since` up to, but not in, the revision `until`.
    """

    def __init__(self, name: str, spec: str, *indexes: str) -> None:
        self.live = sa.Table(
            name,
            metadata,
            sa.Column("id", _RowId, primary_key=True),
            *_columns(f"{spec} since:int"),
        )
        self.history = sa.Table(
            f"{name}_history", metadata, *_columns(f"{spec} since:int until:int")
        )
        self.fields = [word.partition(":")[0] for word in spec.split()]
        self.owner = self.fields[0]
        for fields in (self.owner, *indexes):
            names = fields.split()
            sa.Index(f"ix_{name}_{names[0]}", *(self.live.c[each] for each in names))
        sa.Index(f"ix_{name}_history_{self.owner}", self.history.c[self.owner])


revisions = sa.Table(
    "revisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("learnt_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("happened_at", sa.DateTime(timezone=True)),
    *_columns("actor summary"),
)

sources = sa.Table(
    "sources", metadata, sa.Column("name", sa.Text, primary_key=True), *_columns("body")
)

# Names and origins are never deleted, so that history can point at them.
names = sa.Table(
    "names",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    *_columns("namespace name"),
    sa.UniqueConstraint("name", "namespace", name="uq_names"),
)

origins = sa.Table(
    "origins",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    *_columns("source key"),
    sa.UniqueConstraint("source", "key", name="uq_origins"),
)

# What decides whether an origin must be resolved again. It is no part of the graph's history.
resolutions = sa.Table(
    "resolutions",
    metadata,
    sa.Column("origin_id", sa.Integer, primary_key=True, autoincrement=False),
    *_columns("reader reader_version digest needs routines"),
)

# What origins assert.
definitions = Versioned("definitions", "origin_id:int body")
claims = Versioned("claims", "origin_id:int name_id:int body", "name_id")
dataset_edges = Versioned(
    "dataset_edges",
    "origin_id:int source_id:int target_id:int effect coverage learnt file line:int job reason",
    "source_id",
    "target_id",
)
column_edges = Versioned(
    "column_edges",
    "origin_id:int source_id:int source_column target_id:int target_column subtype source_path "
    "target_path reveals via learnt expression file line:int position:int steps job reason",
    "source_id source_column",
    "target_id target_column",
)
rejections = Versioned(
    "rejections", "origin_id:int source_id:int source_column target_id:int target_column reason"
)
problems = Versioned(
    "problems", "origin_id:int code message hint file line:int position:int name_id:int", "name_id"
)
jobs = Versioned("jobs", "origin_id:int name kind file line:int calls")
uses = Versioned(
    "uses",
    "origin_id:int user_kind name name_id:int column_key writes:flag file line:int",
    "name_id",
)
node_types = Versioned("node_types", "origin_id:int name icon description")

# What follows from the claims of all origins together.
datasets = Versioned(
    "datasets", "name_id:int uuid name kind body search partial:flag", "uuid", "partial"
)
columns = Versioned(
    "columns",
    "name_id:int position:int key name type standing derivation missing:flag details lower search",
    "lower",
)
labels = Versioned("labels", "name_id:int leaf spelling", "leaf")
links = Versioned("links", "name_id:int dataset_id:int reason")
