"""The store's tables. A change here needs a migration, and a test holds the two together."""

from typing import Any

import sqlalchemy as sa

HEAD = "0007"
# The shared part in which served queries wait.
JOURNAL = "_journal"

metadata = sa.MetaData()

_RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class _Code(sa.TypeDecorator[str]):
    """Text that sorts by its bytes, whatever the database's locale."""

    impl = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    cache_ok = True

    def coerce_compared_value(self, op: object, value: object) -> sa.Text:
        """Or each parameter would get a COLLATE too, which BETWEEN does not take."""
        return sa.Text()


_TYPES: dict[str, sa.types.TypeEngine[Any]] = {
    "": sa.Text(),
    "code": _Code(),
    "int": sa.Integer(),
    "big": _RowId,
    "flag": sa.Boolean(),
}


def _columns(spec: str) -> list[sa.Column[object]]:
    """`name` is text, and `name:int` says otherwise. Only one that ends in `?` takes NULL."""
    pairs = (word.partition(":") for word in spec.split())
    return [
        sa.Column(name, _TYPES[kind.rstrip("?")], nullable=kind.endswith("?"), autoincrement=False)
        for name, _, kind in pairs
    ]


def plain_table(
    within: sa.MetaData, name: str, key: str, spec: str, *indexes: str, clustered: bool = False
) -> sa.Table:
    """A table without history. SQLite keeps a `clustered` one in its key's index alone."""
    primary = sa.PrimaryKeyConstraint(*key.split())
    table = sa.Table(name, within, *_columns(spec), primary, sqlite_with_rowid=not clustered)
    for fields in map(str.split, indexes):
        sa.Index(f"ix_{name}_{'_'.join(fields)}", *table.c[*fields])
    return table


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
            for table in (self.live, self.history):
                sa.Index(f"ix_{table.name}_{names[0]}", *table.c[*names])


revisions = sa.Table(
    "revisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("learnt_at", sa.DateTime(timezone=True), nullable=False, index=True),
    sa.Column("happened_at", sa.DateTime(timezone=True)),
    *_columns("actor summary"),
)

sources = sa.Table(
    "sources", metadata, sa.Column("name", sa.Text, primary_key=True), *_columns("body")
)
# The sources as each revision saw them. A scan from another checkout changes only the table above.
source_states = Versioned("source_states", "name body schedule timezone")
# The last commit of each file that a revision changed.
commits = plain_table(
    metadata, "commits", "revision source file", "revision:int source file id author subject"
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
    sa.Index("ix_resolutions_reader", "reader", "reader_version"),
)
# Finds the origins that ask about a name or claim it. A term is a digest.
terms = plain_table(
    metadata,
    "terms",
    "term origin_id name_id",
    "term:big origin_id:int name_id:int",
    "origin_id",
    clustered=True,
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
jobs = Versioned(
    "jobs", "origin_id:int name kind file line:int calls namespace parent owners", "name"
)
uses = Versioned(
    "uses",
    "origin_id:int user_kind name name_id:int column_key writes:flag file line:int",
    "name_id",
)
touches = Versioned("touches", "origin_id:int name_id:int column_key role detail", "name_id")
node_types = Versioned("node_types", "origin_id:int name icon description")
namespace_rules = Versioned("namespace_rules", "origin_id:int source target in_database in_schema")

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
# Follows from the rows above, of all revisions: see search_index.py.
search_grams = plain_table(metadata, "search_grams", "gram block", "gram:code block:int bits")

# Finds what has gone since a revision, where there can be millions of rows.
for _past in (columns.history, column_edges.history):
    sa.Index(f"ix_{_past.name}_until", _past.c.until)
# Finds what one revision did.
for _table in (definitions, claims, datasets, dataset_edges):
    for _bound in (_table.live.c.since, *_table.history.c["since", "until"]):
        sa.Index(f"ix_{_bound.table.name}_{_bound.name}", _bound)

# What pipelines reported. All but the events and what was set aside can be made again from them.
events = plain_table(metadata, "events", "id", "id:code at:big? source body learnt:big?", "at")
set_aside = plain_table(metadata, "set_aside", "id", "id:code at:big source reason body")
runs = plain_table(
    metadata,
    "runs",
    "id",
    "id:code job_id:big kind state parent_id:code? invocation:code? at:big started:big? "
    "ended:big? lineage:big error rows_in:big? rows_out:big? checks:int failed_checks:int basis",
    *("at", "job_id at", "job_id lineage", "parent_id", "invocation"),
)
# Most runs complete, so only the others need an index by state.
INCOMPLETE = runs.c.state != sa.literal_column("'COMPLETE'")


def _only_incomplete(index: sa.Index, connection: sa.Connection, **_: Any) -> None:
    """A keyword `postgresql_where` would make every command import that dialect."""
    index.dialect_options[connection.dialect.name]["where"] = INCOMPLETE


for _fields in (("state", "at"), ("job_id", "state", "at")):
    _index = sa.Index(f"ix_runs_{'_'.join(_fields)}", *runs.c[*_fields])
    sa.event.listen(_index, "before_create", _only_incomplete)
run_counts = plain_table(
    metadata,
    "run_counts",
    "subject_id role state is_top",
    "subject_id:big role state is_top:flag number:big",
    clustered=True,
)
transfers = plain_table(
    metadata,
    "transfers",
    "run_id dataset_id role",
    "run_id:code dataset_id:big role at:big row_count:big? byte_count:big? file_count:big?",
    "dataset_id role at run_id",
)
reported_jobs = plain_table(
    metadata,
    "reported_jobs",
    "id",
    "id:big namespace name registers digest last_run_id:code? lineage_run_id:code? listed:flag",
)
reported_datasets = plain_table(
    metadata, "reported_datasets", "id", "id:big namespace name leaf registers digest", "leaf"
)

# Query history. Times and durations are in microseconds.
shapes = plain_table(metadata, "shapes", "id", "id:big body")
callers = plain_table(
    metadata, "callers", "id", "id:big source user_name application job basis", "source"
)
queries = plain_table(
    metadata,
    "queries",
    "second mark",
    "second:big mark:big at:big shape_id:big caller_id:big outcome:int calls:big duration:big? "
    "row_count:big? literal:?",
    "shape_id",
    clustered=True,
)
tallies = plain_table(
    metadata,
    "tallies",
    "shape_id caller_id",
    "shape_id:big caller_id:big queries:big succeeded:big failed:big duration:big first_at:big "
    "last_at:big took_at:big",
)
bookmarks = plain_table(metadata, "bookmarks", "source name", "source name body")
memberships = plain_table(
    metadata, "memberships", "project kind name member", "project kind name member"
)
sizes = plain_table(
    metadata,
    "sizes",
    "name namespace",
    "name namespace source row_count:big? byte_count:big?",
)
# Each source's last scan and its next. `project` is set while a server lists it from lineal.yml.
scans = plain_table(
    metadata,
    "scans",
    "source",
    "source project:? location schedule timezone fault due:big? holder leased_until:big? "
    "started:big? ended:big? error summary",
)

# Who may read a virtual dataset, and whose rows are tracked.
rules = Versioned("rules", "name_id:int kind name key_columns")
# What the queries that Lineal itself ran have read. A key is a salted digest.
served_touches = plain_table(
    metadata,
    "served_touches",
    "shape_id position",
    "shape_id:big position:int name_id:int column_key role detail",
    "name_id",
)
drawings = plain_table(
    metadata,
    "drawings",
    "name_id second mark",
    "name_id:int second:big mark:big salt key_set:big doubt",
    clustered=True,
)
drawn_keys = plain_table(
    metadata, "drawn_keys", "digest key_set", "digest:big key_set:big", clustered=True
)

# What was pruned, as digests, so that no rescan brings it back: see pruned.py.
pruned_events = plain_table(metadata, "pruned_events", "id", "id:big source:big")
pruned_queries = plain_table(
    metadata, "pruned_queries", "minute source first", "minute:big source:big first:big marks"
)

# Monitoring. A body is a record of model/ or monitoring/, as JSON.
profiles = plain_table(
    metadata, "profiles", "name namespace basis at", "name namespace basis at:big body"
)
contract_checks = plain_table(
    metadata,
    "contract_checks",
    "name namespace contract at",
    "name namespace contract at:big passed:flag body",
)
incidents = plain_table(
    metadata,
    "incidents",
    "id",
    "id:int cause state opened:big updated:big body",
    *("cause", "state"),
)
deliveries = plain_table(
    metadata,
    "deliveries",
    "id",
    "id:code incident_id:int? channel made:big due:big? attempts:int sent:big? error body",
    *("due", "incident_id"),
)
# Watches, how far monitoring has judged, what is due or pruned, and the like: see notes.py.
monitor_notes = plain_table(metadata, "monitor_notes", "name", "name:code body")
