"""Where code and the live catalog disagree."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from lineal.changes.history_sql import masked, shown_texts
from lineal.graph.lookup import find
from lineal.graph.records import Namer
from lineal.model.datasets import Authority, Dataset, declared_columns, defining
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, OriginId
from lineal.model.problems import Code
from lineal.sql.stored_types import stored_otherwise
from lineal.store.search_index import Flag
from lineal.store.snapshot import Snapshot

# A scan drops the edges that a live view lacks, so only its problem still tells of them.
_READS = re.compile(r"only( in the (?:code|database) it reads .*?)(?:; |\.$)")

_Claim = tuple[OriginId, Dataset]


@dataclass(slots=True)
class TypeDrift:
    column: str
    code: str
    database: str


@dataclass(slots=True)
class DriftedDataset:
    """`missing` says that the database lacks it, though its schema was catalogued.

    `differences` tell all of it in words. The two texts are a view's, with secrets masked.
    """

    name: str
    id: str
    file: str | None
    line: int | None
    missing: bool = False
    differences: list[str] = field(default_factory=list)
    only_in_code: list[str] = field(default_factory=list)
    only_in_database: list[str] = field(default_factory=list)
    types: list[TypeDrift] = field(default_factory=list)
    code_sql: str | None = None
    database_sql: str | None = None


@dataclass(slots=True)
class Drift:
    """`compared` counts the datasets of the code that a live catalog has, or should have."""

    datasets: list[DriftedDataset]
    compared: int


def drift(snapshot: Snapshot, name: str | None = None) -> Drift:
    """Where code and the live catalog disagree, in all datasets or in one."""
    wanted = None if name is None else [find(snapshot, name).dataset.key]
    claims: dict[DatasetKey, list[_Claim]] = defaultdict(list)
    for key, origin, claim in snapshot.claims(wanted):
        claims[key].append((origin, claim))
    live = {key: c for key, own in claims.items() for c in own if _is_live(c[1])}
    reported: dict[DatasetKey | None, list[str]] = defaultdict(list)
    for problem in snapshot.problems(wanted):
        if problem.code is Code.DRIFT:
            reported[problem.dataset].append(problem.message)
    namer, found = Namer(snapshot.datasets(wanted), snapshot.sources()), []
    for key, own in claims.items():
        code = _code(own)
        if code is None or not (key in live or _is_expected(code[1], _live_schemas(snapshot))):
            continue
        place = namer.file(code[1].file, code[0]), code[1].line or None
        found.append(each := DriftedDataset(namer.dataset(key), key.uuid, *place))
        if key in live:
            _compare(each, [c for _, c in own if not _is_live(c)], live[key][1], reported[key])
        else:
            each.missing, each.differences = True, ["The database does not have it."]
        if each.differences:
            each.code_sql = _text(snapshot, code)
            each.database_sql = _text(snapshot, live[key]) if key in live else None
    drifted = sorted((each for each in found if each.differences), key=lambda each: each.name)
    return Drift(drifted, len(found))


def _live_schemas(snapshot: Snapshot) -> set[tuple[str, str]]:
    def read() -> set[tuple[str, str]]:
        claims = snapshot.claims([each.key for each in snapshot.flagged(Flag.CATALOGUED)])
        live = {key: claim for key, _, claim in claims if _is_live(claim)}
        return {_schema(claim.key) for claim in live.values()}

    return snapshot.remembered("live schemas", read)


def _is_live(claim: Dataset) -> bool:
    return claim.authority is Authority.LIVE_CATALOG and claim.kind in ("table", "view")


def _code(claims: list[_Claim]) -> _Claim | None:
    own = [c for c in claims if c[1].authority is Authority.CODE and not c[1].curated]
    best = max(own, key=lambda claim: not claim[1].open, default=None)
    return best if best and "dropped" not in best[1].attributes else None


def _schema(key: DatasetKey) -> tuple[str, str]:
    return key.namespace, key.name.rpartition(".")[0].lower()


def _is_expected(claim: Dataset, schemas: set[tuple[str, str]]) -> bool:
    """Code with no connection is meant for any catalogued schema of its full name."""
    if claim.kind not in ("table", "view") or claim.attributes.get("materialized") == "ephemeral":
        return False
    namespace, name = _schema(claim.key)
    anywhere = namespace == DEFAULT_NAMESPACE and any(name == other for _, other in schemas)
    return anywhere or (namespace, name) in schemas


def _compare(found: DriftedDataset, code: list[Dataset], live: Dataset, told: list[str]) -> None:
    best = defining([each for each in code if each.authority is Authority.CODE]) or code[0]
    altering = [each for each in code if each is best or each.authority < best.authority]
    own = {
        c.name.lower(): c for c in declared_columns([best, *(c for c in altering if c is not best)])
    }
    real = {column.name.lower(): column for column in live.columns}
    if real:
        found.only_in_code = [c.name for k, c in own.items() if k not in real and not live.open]
        found.only_in_database = [c.name for k, c in real.items() if k not in own and not best.open]
    found.types = [
        TypeDrift(real[key].name, column.type, real[key].type)
        for key, column in own.items()
        if key in real
        and not best.derived
        and stored_otherwise(column.type, real[key].type, live.platform)
    ]
    found.differences = [
        *(f"Only the code has the column {name}." for name in found.only_in_code),
        *(f"Only the database has the column {name}." for name in found.only_in_database),
        *(
            f"{t.column} is {t.code} in the code and {t.database} in the database."
            for t in found.types
        ),
        *(f"Only{words}." for message in told for words in _READS.findall(message)),
    ]
    if best.kind != live.kind and not (
        best.attributes.get("materialized") or live.attributes.get("materialized")
    ):
        found.differences.append(
            f"It is a {best.kind} in the code and a {live.kind} in the database."
        )


def _text(snapshot: Snapshot, claim: _Claim) -> str | None:
    origin, dataset = claim
    texts = [shown_texts(each, compiled=True) for each in snapshot.definitions(*origin)]
    own = next(
        (each.get(dataset.file) or next(iter(each.values())) for each in texts if each), None
    )
    return masked(own)
