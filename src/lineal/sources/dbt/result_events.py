"""Turns dbt's results into events: a run for the invocation, and one below it for each node."""

import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from lineal.model.errors import LinealError
from lineal.model.runs import Event
from lineal.model.sources import SourceSettings
from lineal.sources.dbt.artifacts import Json, load_json
from lineal.sources.dbt.manifest import Manifest
from lineal.sources.dbt.result_datasets import PRODUCER, Datasets, check_of, facet
from lineal.sources.dbt.result_files import RUNNING_COMMANDS
from lineal.sources.dbt.results import Result, Results, utc
from lineal.sources.openlineage.folding import SAVED_FACET
from lineal.sources.openlineage.intake import BadEventError, checked

JOB_NAMESPACE = "dbt"
_ID_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, PRODUCER)
_HINT = "Run dbt again, or delete the file."
_FAILURES_NAMED = 5
_FAULTS = (
    *(msgspec.ValidationError, BadEventError),
    *(AttributeError, KeyError, TypeError, OverflowError, UnicodeError),
)


def events_of(file: Path, manifest: Manifest | None, settings: SourceSettings) -> Iterator[Event]:
    """It raises for results that cannot be used only after giving those that can."""
    try:
        whole = msgspec.convert(load_json(file), Results, strict=False)
    except msgspec.ValidationError as error:
        raise _misshapen(file, [str(error)]) from None
    except LinealError as error:
        raise LinealError(error.message, _HINT) from None
    if whole.command not in RUNNING_COMMANDS:
        return
    results, faults = [], []
    for number, given in enumerate(whole.results, 1):
        try:
            results.append(msgspec.convert(given, Result, strict=False))
        except (msgspec.ValidationError, UnicodeError) as error:
            faults.append(f"result {number}: {error}")
    results = [result for result in results if result.is_run]
    unknown = [result for result in results if result.end_type == "OTHER"]
    faults += [f"{each.unique_id[:200]} has the status {each.status[:40]}" for each in unknown]
    invocation = _Invocation(whole, results, manifest, Datasets(manifest, settings))
    for result in (*results, None) if results else ():
        try:
            yield from invocation.node_events(result) if result else invocation.own_events()
        except _FAULTS as error:
            cause = error.message if isinstance(error, LinealError) else repr(error)
            faults.append(f"{result.unique_id[:200] if result else 'metadata'}: {cause}")
    if faults:
        raise _misshapen(file, faults)


def run_id_of(invocation: str, command: str, node: str) -> str:
    return str(uuid.uuid5(_ID_NAMESPACE, f"{invocation} {command} {node}"))


def _misshapen(file: Path, faults: list[str]) -> LinealError:
    more = f", and {len(faults) - 1:,} more" if len(faults) > 1 else ""
    first = ascii(faults[0].replace("`", "").rstrip("."))[1:-1]
    return LinealError(f"{file.name} is not laid out as dbt writes it ({first}{more}).", _HINT)


class _Invocation:
    def __init__(
        self, whole: Results, results: list[Result], manifest: Manifest | None, datasets: Datasets
    ) -> None:
        self._whole = whole
        self._results = results
        self._datasets = datasets
        self._ended = utc(whole.metadata.generated_at)
        self._id = whole.metadata.invocation_id or self._ended.isoformat()
        project = (manifest.project if manifest else "") or _usual_package(results)
        self._job = "-".join(filter(None, ("dbt", whole.command, project)))
        written_by = manifest.data["metadata"].get("invocation_id") if manifest else None
        self._wrote_manifest = written_by == self._id

    def own_events(self) -> Iterator[Event]:
        stated = self._whole.metadata.invocation_started_at
        counted = self._ended - timedelta(seconds=self._whole.elapsed_time or 0)
        starts = [utc(stated) if stated else counted, *(each.started for each in self._results)]
        failed = [each.unique_id for each in self._results if each.end_type == "FAIL"]
        start, end = (self._event("", "JOB") for _ in range(2))
        if failed:
            names = ", ".join(failed[:_FAILURES_NAMED]) + ", …" * (len(failed) > _FAILURES_NAMED)
            message = f"{len(failed):,} of {len(self._results):,} nodes failed: {names}"
            end["run"]["facets"]["errorMessage"] = facet(message=message, programmingLanguage="SQL")
        yield _stamped(start, "START", min(filter(None, starts)))
        yield _stamped(end, "FAIL" if failed else "COMPLETE", self._ended)

    def node_events(self, result: Result) -> Iterator[Event]:
        start, end = (self._event(result.unique_id, result.resource.upper()) for _ in range(2))
        item = self._datasets.item(result)
        check = check_of(result, item)
        end["inputs"] = self._datasets.inputs(result, check)
        end["outputs"] = self._datasets.outputs(result)
        if check and not any("inputFacets" in each for each in end["inputs"]):
            end["run"]["facets"]["test"] = facet(tests=[_as_test(check)])
        if result.end_type == "FAIL":
            stale = check and check.get("actual") and f"The check failed: {check['actual']}."
            message = str(result.message or result.error or stale or result.status)
            end["run"]["facets"]["errorMessage"] = facet(message=message, programmingLanguage="SQL")
        if sql := result.compiled_code or (self._wrote_manifest and item.get("compiled_code")):
            if item.get("language") == "python":
                end["job"]["facets"]["sourceCode"] = facet(language="python", sourceCode=sql)
            else:
                dialect = self._datasets.settings.dialect or None
                end["job"]["facets"]["sql"] = facet(query=sql.strip(), dialect=dialect)
        # First, so that a bad one leaves no run that seems to be running still.
        yield _stamped(end, result.end_type, result.ended or self._ended)
        if result.started and result.end_type != "OTHER":
            yield _stamped(start, "START", result.started)

    def _event(self, node: str, job_type: str) -> Json:
        """With no node it is the invocation's own."""
        event = self._reference(node)
        version = self._whole.metadata.dbt_version
        event["run"]["facets"] = {
            SAVED_FACET: facet(),
            "dbt_run": facet(invocation_id=self._id),
            **({"parent": facet(**self._reference(""))} if node else {}),
            **({"dbt_version": facet(version=version)} if version and not node else {}),
        }
        event["job"]["facets"] = {
            "jobType": facet(processingType="BATCH", integration="DBT", jobType=job_type)
        }
        return event

    def _reference(self, node: str) -> Json:
        job = {"namespace": JOB_NAMESPACE, "name": node or self._job}
        return {"run": {"runId": run_id_of(self._id, self._whole.command, node)}, "job": job}


def _stamped(event: Json, kind: str, time: datetime) -> Event:
    return checked(event | {"eventType": kind, "eventTime": time.isoformat(), "producer": PRODUCER})


def _as_test(check: Json) -> Json:
    """For a check that belongs to no one dataset."""
    rest = {name: value for name, value in check.items() if name not in ("assertion", "success")}
    status = "pass" if check["success"] else "fail"
    return {"name": check["assertion"], "type": check["assertion"], "status": status} | rest


def _usual_package(results: list[Result]) -> str:
    packages = [each.unique_id.split(".")[1] for each in results if "." in each.unique_id]
    return max(sorted(set(packages)), key=packages.count, default="")
