"""What the graph needs of a job's run or of a dataset. Equal lineage gives an equal definition."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct, structs

from lineal.model.datasets import BUILT_IN_KINDS
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey, leaf_of
from lineal.model.runs import RunKind, RunState
from lineal.sources.openlineage import descriptions, facets, intake, learning
from lineal.sources.openlineage.descriptions import Registers
from lineal.sources.openlineage.folding import FoldedRun, Touched
from lineal.sources.openlineage.measures import checks_of
from lineal.sources.openlineage.naming import RawName, named
from lineal.sources.openlineage.reader import READER

# These differ at every run of a dbt model, and change nothing.
_DBT_NOISE = re.compile(r'(?<=__dbt_tmp)\d+|/\* \{"app": "dbt".*?\*/', re.DOTALL)
_ONLY_ASKS = re.compile(r"\s*(?:select|describe|show)\b", re.IGNORECASE)


class _Record(Struct, kw_only=True, omit_defaults=True):
    pass


class Endpoint(_Record, kw_only=True):
    """An input or output. `tables` are symlinks too, and `structs` its columns with fields."""

    raw: RawName
    symlinks: list[RawName] = []
    tables: list[RawName] = []
    structs: list[str] = []
    # Of an output: its columns where the event lists them all, and where they come from.
    columns: list[str] = []
    lineage: facets.ColumnLineage | None = None
    is_dropped: bool = False


class JobLineage(_Record, kw_only=True):
    job: RawName
    kind: str = "job"
    parent: str = ""
    owners: list[str] = []
    schedule: str = ""
    is_dbt: bool = False
    is_declared: bool = False
    inputs: list[Endpoint] = []
    outputs: list[Endpoint] = []
    entries: list[facets.LineageEntry] = []
    sql: list[str] = []
    dialect: str = ""
    # Each check's name, dataset and column.
    checks: list[tuple[str, RawName, str]] = []
    gaps: list[str] = []
    faults: list[str] = []


class Description(_Record, kw_only=True):
    """`fields` are all of its columns if it `is_complete`."""

    spellings: list[RawName]
    fields: list[facets.Field] = []
    is_complete: bool = False
    kind: str = ""
    description: str = ""
    owners: list[str] = []
    tags: list[facets.Tag] = []
    symlinks: list[facets.Identifier] = []
    exposures: list[facets.Exposure] = []
    is_dropped: bool = False
    renamed_from: RawName | None = None
    entry: facets.LineageEntry | None = None
    lineage: facets.ColumnLineage | None = None
    faults: list[str] = []


def job_key(job: RawName) -> str:
    return f"job {job[1]} in {job[0]}"


def dataset_key(key: DatasetKey) -> str:
    return f"dataset {key.name} in {key.namespace}"


def job_definition(
    job: RawName, registers: Registers, run: FoldedRun | None, statements: Iterable[FoldedRun]
) -> Definition:
    values = descriptions.values_of(registers)
    lineage = lineage_of(run, statements) if run else JobLineage(job=job)
    lineage.kind = (facets.read(values, "jobType", facets.JobType) or facets.JobType()).kind
    lineage.parent = (descriptions.parent_job(values) or ("", ""))[1]
    lineage.owners = owners_in(values)
    lineage.schedule = values.get(descriptions.SCHEDULE) or ""
    defines, reads = (
        tuple(sorted({named(*end.raw).key.leaf for end in side}))
        for side in (lineage.outputs, lineage.inputs)
    )
    return Definition(job_key(job), READER, {"job": msgspec.to_builtins(lineage)}, defines, reads)


def owners_in(values: Mapping[str, Any], faults: list[str] | None = None) -> list[str]:
    ownership = facets.read(values, "ownership", facets.Ownership, faults)
    return [owner.name for owner in (ownership.owners if ownership else None) or ()]


def lineage_of(
    run: FoldedRun, statements: Iterable[FoldedRun] = (), attempts: bool = False
) -> JobLineage:
    """`statements` are the runs below it, whose SQL counts where it has none of its own.

    With `attempts`, it keeps outputs that need not exist.
    """
    assert run.job is not None
    view, faults = run.view, list[str]()
    outputs = view.outputs if attempts else descriptions.real_outputs(run, view.outputs)
    steps = [step for step in statements if step.is_statement and step.state is RunState.COMPLETE]
    # dbt cuts a seed's INSERT short in its log, and it reads no table anyway.
    steps = [] if run.job_type.kind == "seed" else steps
    ordered = [run] if run.job_facets.get("sql") else sorted(steps, key=lambda step: step.first)
    sql = [s for each in ordered if (s := facets.read(each.job_facets, "sql", facets.Sql, faults))]
    texts = [_DBT_NOISE.sub("", each.query) for each in sql]
    gaps = facets.read(run.facets, "extractionError", facets.ExtractionError)
    entries = (
        facets.read({"lineage": entry}, "lineage", facets.LineageEntry, faults)
        for _, (_, entry) in sorted(view.entries.items())
    )
    return JobLineage(
        job=run.job,
        is_dbt=run.job_type.is_dbt,
        is_declared=run.kind is RunKind.DECLARED,
        inputs=[_endpoint(each) for _, each in sorted(view.inputs.items())],
        outputs=[_output(each, run, faults) for _, each in sorted(outputs.items())],
        entries=[entry for entry in entries if entry is not None],
        sql=[text for text in texts if ordered == [run] or not _ONLY_ASKS.match(text)],
        dialect=next((each.dialect for each in sql if each.dialect), ""),
        checks=sorted({(c.name, c.dataset, c.column or "") for c in checks_of(run) if c.dataset}),
        gaps=sorted({e.error_message[:300] for e in gaps.errors or ()} or {""}) if gaps else [],
        faults=sorted(set(faults)),
    )


def _fields(touched: Touched) -> list[facets.Field]:
    return (facets.read(touched.facets, "schema", facets.Schema) or facets.Schema()).fields or []


def _symlinks(values: Mapping[str, Any], faults: list[str] | None) -> list[facets.Identifier]:
    listed = facets.read(values, "symlinks", facets.Symlinks, faults) or facets.Symlinks()
    return [each for each in listed.identifiers or () if intake.is_named(msgspec.to_builtins(each))]


def _endpoint(touched: Touched) -> Endpoint:
    links = _symlinks(touched.facets, None)
    return Endpoint(
        raw=touched.raw,
        symlinks=[(each.namespace, each.name) for each in links if not each.is_table],
        tables=[(each.namespace, each.name) for each in links if each.is_table],
        structs=[each.name for each in _fields(touched) if each.fields],
    )


def _output(touched: Touched, run: FoldedRun, faults: list[str]) -> Endpoint:
    endpoint = _endpoint(touched)
    endpoint.columns = [] if run.job_type.is_dbt else [each.name for each in _fields(touched)]
    endpoint.lineage = facets.read(touched.facets, "columnLineage", facets.ColumnLineage, faults)
    if endpoint.lineage is not None and run.job_type.is_dbt:
        endpoint.lineage = _without_ctes(endpoint.lineage)
    endpoint.is_dropped = descriptions.is_drop(touched)
    return endpoint


def _without_ctes(lineage: facets.ColumnLineage) -> facets.ColumnLineage:
    """dbt's emitter takes some CTEs for tables. A real one has a schema, as dbt writes it."""
    fields = {}
    for name, given in (lineage.fields or {}).items():
        if real := [each for each in given.input_fields or () if "." in (each.name or "")]:
            fields[name] = structs.replace(given, input_fields=real)
    return structs.replace(lineage, fields=fields)


def dataset_definition(key: DatasetKey, registers: Registers) -> Definition:
    values, faults = descriptions.values_of(registers), list[str]()
    fields, is_complete = _columns(registers, faults)
    documentation = facets.read(values, "documentation", facets.Documentation, faults)
    tags = facets.read(values, "tags", facets.Tags, faults) or facets.Tags()
    exposures = facets.read(values, "dbt_exposures", facets.Exposures) or facets.Exposures()
    declared = {"columnLineage": values.get(descriptions.DECLARED_COLUMNS)}
    description = Description(
        spellings=sorted(v for name, v in values.items() if name.startswith(descriptions.SPELLING)),
        fields=fields,
        is_complete=is_complete,
        kind=_kind(values),
        description=(documentation and documentation.description) or "",
        owners=owners_in(values, faults),
        tags=tags.tags or [],
        symlinks=_symlinks(values, faults),
        exposures=exposures.exposures or [],
        is_dropped=values.get(descriptions.EXISTS) is False,
        renamed_from=values.get(descriptions.RENAMED_FROM),
        entry=facets.read(values, "lineage", facets.LineageEntry, faults),
        lineage=facets.read(declared, "columnLineage", facets.ColumnLineage, faults),
        faults=faults,
    )
    content = {"dataset": msgspec.to_builtins(description)}
    return Definition(dataset_key(key), READER, content, (leaf_of(key.name),))


def _columns(registers: Registers, faults: list[str]) -> tuple[list[facets.Field], bool]:
    """Those of the last write, then any that have been read since."""
    stamp, facet = registers.get("schema", ("", None))
    written = facets.read({"schema": facet}, "schema", facets.Schema, faults) or facets.Schema()
    fields = {each.name.lower(): each for each in written.fields or ()}
    is_complete = bool(fields) and not registers.get(descriptions.IS_PARTIAL, ("", False))[1]
    since = sorted(
        (value[0], name, value[1])
        for name, (seen, value) in registers.items()
        if name.startswith(descriptions.READ_COLUMN) and seen > stamp
    )
    for *_, given in since:
        if each := facets.read({"schema": given}, "schema", facets.Field):
            fields.setdefault(each.name.lower(), each)
    return list(fields.values()), is_complete


def _kind(values: Mapping[str, Any]) -> str:
    stated = facets.read(values, "datasetType", facets.DatasetType)
    model = facets.read(values, "dbt_model", facets.DbtModel)
    kind = stated.dataset_type if stated else (model and (model.config or {}).get("materialized"))
    kinds = {"topic": "stream", "ephemeral": "view", "materialized_view": "view"}
    kinds |= {each: each for each in BUILT_IN_KINDS}
    learnt = learning.kind_in(values) or ("model" if descriptions.TRAINED in values else "")
    return learning.kind_called(str(kind)) or learnt or kinds.get(str(kind).lower(), "")
