"""An exposure report, as it is handed out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from lineal.governance.gaps import Gap
from lineal.monitoring.incidents.records import AlertDelivery

# What arrives: the values, their hashes, perhaps anything, or only a say in rows and counts.
Arrives = Literal["values", "hashed", "unknown", "rows"]
# It is unlikely where the writes of the time are known, and none of them fits.
Certainty = Literal["confirmed", "possible", "unlikely"]


@dataclass(slots=True)
class ExposureEvidence:
    """A run, or a logged statement by its `shape`. `by` is the job or the user."""

    time: datetime
    by: str
    state: str
    run_id: str | None = None
    shape: str | None = None


@dataclass(slots=True)
class ExposedColumn:
    name: str
    effect: Arrives
    tags: list[str]


@dataclass(slots=True)
class ExposedPlace:
    """It held the data from `since` to `until`; a null is no known bound.

    A `stored` one keeps a copy, or may.
    `effect` is the strongest that arrives, and `whole` what holds for all of its columns.
    `tags` are those of personal data. It is `former` if the lineage to it has since been removed.
    """

    name: str
    id: str
    kind: str
    stored: bool
    depth: int
    effect: Arrives
    whole: Arrives | None
    columns: list[ExposedColumn]
    certainty: Certainty
    since: datetime | None
    until: datetime | None
    received: ExposureEvidence | None
    rebuilt: ExposureEvidence | None
    fed_by: list[str]
    former: bool
    owners: list[str]
    tags: list[str]


@dataclass(slots=True)
class ExposedSystem:
    """`history_from` and `history_to` are the ends of the query history that covers it."""

    name: str
    places: list[ExposedPlace]
    history_from: datetime | None
    history_to: datetime | None


@dataclass(slots=True)
class ExposedRead:
    """No `columns` means that they are not known, or that only its rows were affected."""

    name: str
    id: str
    columns: list[str]
    reads: int


@dataclass(slots=True)
class ExposedReader:
    """`origin` is the record that shows it: a database's queries, runs, or the gateway.

    Its `confirmed` reads fell in a time when the place is known to have held the data.
    The gateway, which stands for previews and exports too, knows whether it had `signed_in`.
    `doubts` say why it is not known whether it saw the record that was asked for.
    """

    name: str
    system: str
    origin: str
    effect: Arrives
    reads: int
    confirmed: int
    first: datetime
    last: datetime
    datasets: list[ExposedRead]
    teams: list[str]
    tools: list[str]
    jobs: list[str]
    signed_in: bool | None = None
    doubts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ExposedRecord:
    """Who saw the row whose `columns` have the values of `key`. Nobody is in both lists.

    `ruled_out` counts the queries that are known not to have drawn on it. `tracked` is the dataset
    whose keys were recorded.
    """

    key: list[str]
    columns: list[str]
    certain: list[ExposedReader]
    possible: list[ExposedReader]
    ruled_out: int
    tracked: str | None = None


@dataclass(slots=True)
class ExposureAccess:
    """One way in which an account, role or team can read. `origin` is grants or share.

    `through` are the roles from its own to the one that holds the `privilege`, which is `on` a
    schema, database or server, or with a null on the `datasets` themselves. With `set_role` it
    must first switch to one of them. It `lacks` what would also be needed, such as USAGE.
    A share held from `since` to `until`, which is null if it still does.
    """

    name: str
    system: str
    origin: str
    kind: Literal["account", "role", "team", "everyone"]
    privilege: str
    on: str | None
    through: list[str]
    set_role: bool
    lacks: str | None
    datasets: list[str]
    since: datetime | None = None
    until: datetime | None = None


@dataclass(slots=True)
class Revocation:
    """Run them in their order, and `undo` in the reverse. With no `sql` no REVOKE can do it.

    `database` is the one to connect to. It `affects` the grantee and those who have its role.
    For a virtual dataset the `dialect` is shell, and `sql` a command of Lineal's.
    """

    system: str
    database: str | None
    dialect: str
    grantee: str
    sql: str | None
    undo: str | None
    affects: list[str]
    warnings: list[str]


@dataclass(slots=True)
class ExposureNotice:
    """`channels` and `deliveries` are filled by `notify_exposure`."""

    to: str
    roles: list[Literal["owner", "reader"]]
    title: str
    body: str
    channels: list[str] = field(default_factory=list)
    deliveries: list[AlertDelivery] = field(default_factory=list)


@dataclass(slots=True)
class Exposure:
    """`systems` begin with the source's own, whose places have the depth 0.

    `readers` are people, and `jobs` pipelines. The `indirect` people read only what the source
    filtered, joined or counted. `failed` are attempts that returned nothing. With a `record`
    they leave out the reads that cannot have drawn on it, and only certain ones are confirmed.
    """

    name: str
    column: str | None
    id: str | None
    since: datetime | None
    until: datetime | None
    systems: list[ExposedSystem]
    readers: list[ExposedReader]
    indirect: list[ExposedReader]
    jobs: list[ExposedReader]
    failed: list[ExposedReader]
    able: list[ExposureAccess]
    revocations: list[Revocation]
    notices: list[ExposureNotice]
    gaps: list[Gap]
    revision: int
    made: datetime
    record: ExposedRecord | None = None
