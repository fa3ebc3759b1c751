"""Between the graph's datasets and jobs, and those that runs name."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from lineal.model.datasets import Dataset
from lineal.model.errors import NameLookupError
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, best_matches
from lineal.model.runs import ReportedDataset
from lineal.sources.openlineage.naming import Named, RawName, ruled
from lineal.store.snapshot import Snapshot

_Label = TypeVar("_Label")
_CANDIDATES_SHOWN = 30


def graph_keys(snapshot: Snapshot, names: Collection[RawName]) -> dict[RawName, DatasetKey]:
    """For those of these names in events that are in the graph."""
    rules = snapshot.namespace_rules()
    return _placed(snapshot, {raw: ruled(raw, rules.get) for raw in names})


def keys_of_reported(
    snapshot: Snapshot, datasets: Collection[ReportedDataset]
) -> dict[int, DatasetKey]:
    """Their names are keys already, which only a namespace's rule can change."""
    rules = snapshot.namespace_rules()
    meant = {
        each.id: ruled((each.namespace, each.name), rules.get)
        if each.namespace in rules
        else Named(DatasetKey(each.namespace, each.name), each.name)
        for each in datasets
    }
    return _placed(snapshot, meant)


def _placed(snapshot: Snapshot, meant: Mapping[_Label, Named]) -> dict[_Label, DatasetKey]:
    """A failed run's table may be known only from its code, under a name without a host."""

    def hostless(each: Named) -> DatasetKey:
        is_hostless = each.key.namespace == DEFAULT_NAMESPACE
        return DatasetKey(DEFAULT_NAMESPACE, each.name if is_hostless else each.key.name)

    known = snapshot.goes_by({key for each in meant.values() for key in (each.key, hostless(each))})
    found = {}
    for label, each in meant.items():
        other = hostless(each)
        # One that is linked to another host is not this one, and a bare name says too little.
        fits = known.get(other) == other and "." in other.name
        if key := known.get(each.key) or (other if fits else None):
            found[label] = key
    return found


def reported_as(snapshot: Snapshot, dataset: Dataset) -> list[ReportedDataset]:
    """Under all of its names, and those that it had before a rename."""
    keys, frontier = {dataset.key}, [dataset]
    while frontier:
        renames = [tie for each in frontier for tie in each.ties if tie.kind == "rename"]
        now = snapshot.goes_by({end for tie in renames for end in (tie.minor, tie.major)})
        earlier = {now[tie.minor] for tie in renames if now[tie.major] in keys} - keys
        keys |= earlier
        frontier = list(snapshot.datasets(earlier).values())
    members = [*keys, *(link.name for key in keys for link in snapshot.links(key))]
    candidates = snapshot.log.datasets_with_leaf({key.leaf for key in members})
    meant = keys_of_reported(snapshot, candidates)
    return [each for each in candidates if meant.get(each.id) in keys]


def jobs_named(snapshot: Snapshot, name: str) -> dict[int, RawName]:
    """By its whole name, a dotted ending, or `name in namespace`."""
    every = snapshot.log.job_names()
    spellings = {number: [job, f"{job} in {space}"] for number, (space, job) in every.items()}
    return {number: every[number] for number in best_matches(name.strip(), spellings)}


def one_job(snapshot: Snapshot, name: str) -> int:
    found = jobs_named(snapshot, name)
    if len(found) == 1:
        return next(iter(found))
    if found:
        raise several_jobs(name, sorted(f"{job} in {space}" for space, job in found.values()))
    raise NameLookupError(f"No job is named {name}.", "`lineal jobs` lists them.")


def several_jobs(name: str, ids: Sequence[str]) -> NameLookupError:
    message = f"{name} could mean any of these {len(ids)} jobs."
    return NameLookupError(message, "Give more of the name:", ids[:_CANDIDATES_SHOWN])
