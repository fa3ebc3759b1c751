"""What many runs say about one job or dataset: for each register, the newest value wins."""

from collections.abc import Iterator, Mapping
from typing import Any

from lineal.model.names import DatasetKey
from lineal.model.runs import RERUN_NAMESPACE, RunKind, RunState
from lineal.sources.openlineage import facets, intake, learning
from lineal.sources.openlineage.folding import FoldedRun, Touched, is_reference
from lineal.sources.openlineage.intake import Json
from lineal.sources.openlineage.naming import RawName, named

# A stamp and a value for each facet, and for each of the names below.
Registers = dict[str, tuple[str, Any]]

# These begin with a blank, which keeps them apart from facets.
EXISTS, RENAMED_FROM, PARENT, SCHEDULE = " exists", " renamed from", " parent", " schedule"
DECLARED_COLUMNS, IS_PARTIAL, RETIRED = " declared columns", " partial schema", " retired"
SPELLING, READ_COLUMN, TRAINED = " name ", " read ", " trained"


def absorb(registers: Registers, newer: Registers) -> None:
    """At an equal stamp the second wins: it comes from a fuller picture of the same run."""
    for name, entry in newer.items():
        held = registers.get(name)
        if held is None or entry[0] >= held[0]:
            registers[name] = entry


def values_of(registers: Registers) -> Json:
    return {name: value for name, (_, value) in registers.items() if value is not None}


def job_registers(stamp: str, event: Json) -> Registers:
    """A job is described by all of its events, however their runs ended."""
    given = event["job"].get("facets")
    registers: Registers = {
        name: (stamp, None if type(value) is dict and value.get("_deleted") is True else value)
        for name, value in (given.items() if isinstance(given, dict) else ())
        if value is not None and name[:1] != " "
    }
    own = event["run"].get("facets") if event.get("run") else None
    if isinstance(own, dict):
        if (parent := own.get("parent")) and is_reference(parent) and not _is_lent(event, parent):
            registers[PARENT] = stamp, [parent["job"]["namespace"], parent["job"]["name"]]
        if schedule := _schedule(own.get("airflowDagRun") or own.get("airflow")):
            registers[SCHEDULE] = stamp, schedule
    return registers


def _is_lent(event: Json, parent: Json) -> bool:
    """A job does not become part of the rerun that once ran it."""
    return bool(parent["job"]["namespace"] == RERUN_NAMESPACE != event["job"]["namespace"])


def parent_job(values: Mapping[str, Any]) -> RawName | None:
    """The run's facet wins over the job's."""
    if PARENT in values:
        return values[PARENT][0], values[PARENT][1]
    facet = values.get("parent")
    job = facet.get("job", facet) if isinstance(facet, dict) else None
    return (job["namespace"], job["name"]) if job and intake.is_named(job) else None


def _schedule(airflow: Any) -> str | None:
    dag = airflow.get("dag") if isinstance(airflow, dict) else None
    if not isinstance(dag, dict):
        return None
    timetable = dag.get("timetable")
    stated = (
        timetable.get("expression") if isinstance(timetable, dict) else None,
        dag.get("timetable_summary"),
        dag.get("schedule_interval"),
    )
    return next((each for each in stated if isinstance(each, str) and each != "None"), None)


def renamed_from(touched: Touched) -> RawName | None:
    change = facets.read(touched.facets, "lifecycleStateChange", facets.Lifecycle)
    old = change.previous_identifier if change else None
    if old is None or not intake.is_named({"namespace": old.namespace, "name": old.name}):
        return None
    raw = old.namespace, old.name
    return raw if named(*raw).key != named(*touched.raw).key else None


def is_drop(touched: Touched) -> bool:
    change = facets.read(touched.facets, "lifecycleStateChange", facets.Lifecycle)
    return change is not None and change.lifecycle_state_change.upper() == "DROP"


def real_outputs(run: FoldedRun, outputs: dict[DatasetKey, Touched]) -> dict[DatasetKey, Touched]:
    """dbt names an audit table for every test, but makes one only with `store_failures`."""
    if not (run.job_type.is_dbt and run.job_type.kind == "test"):
        return outputs
    return {key: each for key, each in outputs.items() if _stores_failures(each)}


def _stores_failures(touched: Touched) -> bool:
    model = facets.read(touched.facets, "dbt_model", facets.DbtModel)
    return bool(
        (model and (model.config or {}).get("store_failures")) or "schema" in touched.facets
    )


def dataset_registers(run: FoldedRun) -> dict[DatasetKey, Registers]:
    """Nothing from an attempt counts: it may name columns and tables that do not exist."""
    found: dict[DatasetKey, Registers] = {}
    if run.took_effect:
        for key, registers in _statements(run):
            if key in found:
                absorb(found[key], registers)
            else:
                found[key] = registers
    return found


def _statements(run: FoldedRun) -> Iterator[tuple[DatasetKey, Registers]]:
    for key, touched in run.inputs.items():
        yield key, _of_input(touched)
    outputs = real_outputs(run, run.outputs)
    has_ended = run.state is RunState.COMPLETE or run.job is None
    stamp = run.end or run.last
    renames = {k: old for k, each in outputs.items() if has_ended and (old := renamed_from(each))}
    # Before the outputs, since in a swap a name is given up and taken again by one run.
    for old in renames.values():
        yield named(*old).key, {EXISTS: (stamp, False), _spelling(old): (stamp, list(old))}
    trained = _trained(outputs) if learning.is_training(run.job_type.kind) else None
    for key, touched in outputs.items():
        registers = _of_any(touched)
        if key == trained:
            registers[TRAINED] = stamp, True
        if "schema" in registers:
            registers[IS_PARTIAL] = registers["schema"][0], run.job_type.is_dbt
        if run.job is None and "columnLineage" in registers:
            registers[DECLARED_COLUMNS] = registers["columnLineage"]
        is_write = has_ended and run.kind is RunKind.REPORTED
        if is_write or (has_ended and touched.facets.get("lifecycleStateChange")):
            registers[EXISTS] = stamp, not is_drop(touched)
        if key in renames:
            registers[RENAMED_FROM] = stamp, list(renames[key])
        yield key, registers


def _trained(outputs: Mapping[DatasetKey, Touched]) -> DatasetKey | None:
    """Where a training does not say which output is its model, the only one that can be."""
    if any(learning.is_model(key, each.facets) for key, each in outputs.items()):
        return None
    tables = {key for key, each in outputs.items() if named(*each.raw).platform}
    fitting = [key for key in outputs if key not in tables and learning.may_be_model(key.name)]
    return fitting[0] if len(fitting) == 1 else None


def _spelling(raw: RawName) -> str:
    return f"{SPELLING}{raw[0]} {raw[1]}"


def _of_any(touched: Touched) -> Registers:
    stamps = touched.facets.stamps
    registers: Registers = {
        name: (stamps[name], value) for name, value in touched.facets.items() if name[:1] != " "
    }
    registers[_spelling(touched.raw)] = touched.stamp, list(touched.raw)
    return registers


def _of_input(touched: Touched) -> Registers:
    """An input's schema may list only what was read, so it adds columns and drops none."""
    registers = _of_any(touched)
    stamp, schema = registers.get("schema", ("", None))
    if schema is not None:
        del registers["schema"]
        fields = schema.get("fields") if isinstance(schema, dict) else None
        for position, each in enumerate(fields if isinstance(fields, list) else ()):
            if isinstance(each, dict) and isinstance(name := each.get("name"), str):
                registers[READ_COLUMN + name] = stamp, [position, each]
    return registers
