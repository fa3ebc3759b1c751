"""Profiles datasets where the command runs, and sends the figures to the store."""

import re
from datetime import UTC, datetime
from statistics import mode
from typing import Any

import msgspec

from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.connections.file_systems import ConnectionLostError
from lineal.graph.places import DataPlaces
from lineal.graph.records import ProblemRecord
from lineal.graph.times import when_given
from lineal.model.errors import LinealError
from lineal.model.problems import Code
from lineal.model.profiles import Profile, ValueKind
from lineal.model.runs import microseconds
from lineal.monitoring.profiling.measuring import measure
from lineal.monitoring.profiling.records import ProfileReport, measured
from lineal.sources.config import working_project
from lineal.sources.data.access import DataAccess
from lineal.sources.data.live import DataPlace, NoAccessError
from lineal.sources.profiling import Profiling

_SAVED_AT_ONCE = 200
_ABOUT_NAMES = re.compile(
    r"(Binder|Catalog) Error|no such \w+:|(relation|column) \S+ does not exist|View '.*' references"
)
_CONVERSION = re.compile(r"Conversion Error|invalid input syntax")


def access_for(lineal: Any, seconds: float | None = None) -> DataAccess:
    """On a server, it reaches only what the server's lineal.yml lists."""
    return DataAccess(working_project(), only_listed=lineal._is_served, seconds=seconds)


def profile(
    lineal: Any,
    name: str | None = None,
    *,
    upstream: bool = False,
    at: str | datetime | None = None,
) -> ProfileReport:
    """Measures a dataset, a source or a selector's datasets, and stores the figures.

    With no name, every scanned table, view and file. `upstream` adds what the name is traced to.
    `at` is the time to store them under, if not now.
    """
    report, settings = ProfileReport(_moment(at)), working_project().config.profiles
    found: DataPlaces = lineal._data_places(name, upstream=upstream)
    _check_any(found, name)
    is_one = name is not None and len(found.places) == 1
    places = [each for each in found.places if is_one or not settings.excludes(each.name)]
    for each in found.missing if name else ():
        message = f"{each.name} is in no scanned database or file."
        report.problems.append(_problem(LinealError(message, each.hint), each.name, None))
    when = microseconds(report.at)
    with access_for(lineal) as access:
        profiles = [p for place in places if (p := _profiled(access, place, settings, report))]
    for start in range(0, len(profiles), _SAVED_AT_ONCE):
        lineal._record_profiles(msgspec.to_builtins(profiles[start : start + _SAVED_AT_ONCE]))
    report.anomalies = lineal._profile_anomalies(when).anomalies
    return report


def _profiled(
    access: DataAccess, place: DataPlace, settings: Profiling, report: ProfileReport
) -> Profile | None:
    when = microseconds(report.at)
    try:
        with access.open(place) as data:
            found = measure(data, place, settings, when)
    except LinealError as error:
        report.problems.append(_problem(error, place.name, place.source.name))
        is_evidence = _is_about_dataset(error)
        return Profile(place.key, when, error=_without_values(error)) if is_evidence else None
    report.profiles.append(measured(place.name, found))
    report.notes += (f"{place.name}.{c.name}: {c.doubt}." for c in data.columns if c.doubt)
    wanted = settings.stated_freshness(place.name)
    if wanted and not any(
        c.name.lower() == wanted.lower() and c.kind is ValueKind.TIME for c in data.columns
    ):
        hint = "Correct `freshness` under `profiles:` in lineal.yml."
        mistake = LinealError(f"{place.name} has no date or time named {wanted}.", hint)
        report.problems.append(_problem(mistake, place.name, place.source.name))
    return found


def _moment(at: str | datetime | None) -> datetime:
    when = datetime.now(UTC) if at is None else when_given(at, start=True)
    if isinstance(when, int):
        raise LinealError(f"{at!r} is not a time.", "Write it like 2026-01-31T09:30Z, or 2d.")
    return when


def _check_any(found: DataPlaces, name: str | None) -> None:
    if not found.places:
        message = f"{name} is in no scanned database or file." if name else ""
        hint = mode([each.hint for each in found.missing] or ["Scan one, by its path or URL."])
        raise LinealError(message or "No database or data file has been scanned.", hint)


def _is_about_dataset(error: LinealError) -> bool:
    is_cut_off = isinstance(error, DatabaseError) and error.is_fatal
    return not (is_cut_off or isinstance(error, NoAccessError | ConnectionLostError))


def _without_values(error: LinealError) -> str:
    """A database's message can quote a row, unless it is about names or privileges."""
    if not isinstance(error, DatabaseError):
        return error.message
    cause = _cause(error)
    if error.failure is not Failure.OTHER or _ABOUT_NAMES.match(cause):
        return cause
    return "A value cannot be converted." if _CONVERSION.match(cause) else "Its query fails."


def _cause(error: DatabaseError) -> str:
    return re.sub(r" LINE \d+:.*", "", error.message.partition(": ")[2])


def _problem(error: LinealError, dataset: str, source: str | None) -> ProblemRecord:
    if isinstance(error, DatabaseError) and not error.is_fatal:
        is_denied = error.failure is Failure.PRIVILEGE
        hint = "Grant this user SELECT on it" if is_denied else "Mend it, scan again if it is gone"
        hint += ", or exclude it under `profiles:` in lineal.yml."
        error = LinealError(f"{dataset} cannot be read: {_cause(error)}", hint)
    return ProblemRecord(
        Code.UNREADABLE_SOURCE, error.message, error.hint, None, None, None, dataset, source
    )
