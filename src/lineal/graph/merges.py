"""Names that are one dataset: those that are, those that may be, and a person's say on both."""

from collections.abc import Iterator
from dataclasses import dataclass

from lineal.graph.editor import Edited, Editor, checked, pinned
from lineal.graph.likely_pairs import column_names, likely_pairs
from lineal.graph.lookup import find
from lineal.model.datasets import Dataset
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey, best_matches
from lineal.model.namespaces import system_of
from lineal.sources.curated import CuratedMerge, CuratedNamespace, Curation, Pinned
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class Merge:
    """Both names are written `name in namespace`, as `merge` and `unmerge` take them."""

    name: str
    into: str
    reason: str


@dataclass(slots=True)
class NamespaceMapping:
    namespace: str
    to: str | None
    database: str | None
    default_schema: str | None


@dataclass(slots=True)
class Merges:
    suggested: list[Merge]
    merged: list[Merge]
    namespaces: list[NamespaceMapping]


def merges(snapshot: Snapshot) -> Merges:
    """The names that may be one dataset, those that are, and the mapped namespaces."""
    datasets, links = snapshot.datasets(), snapshot.every_link()
    spelt = {claim.key: claim.name for *_, claim in snapshot.claims({key for key, _ in links})}
    merged = (
        Merge(_full(link.name, spelt[link.name]), _full(key, datasets[key].name), link.reason)
        for key, link in links
    )
    return Merges(
        sorted(_suggestions(snapshot, datasets), key=lambda each: (each.name, each.into)),
        [each for each in merged if each.name != each.into],
        [
            NamespaceMapping(rule.source, *(value or None for value in rule[1:]))
            for _, rule in sorted(snapshot.namespace_rules().items())
        ],
    )


def _full(key: DatasetKey, name: str) -> str:
    return f"{name} in {key.namespace}"


def _suggestions(snapshot: Snapshot, datasets: dict[DatasetKey, Dataset]) -> Iterator[Merge]:
    for minor, major in likely_pairs(snapshot, datasets):
        ours, theirs = map(column_names, (minor, major))
        same = "the same name" if minor.key.name == major.key.name else "one name ends the other"
        shared = f", and {len(ours & theirs)} of {len(ours | theirs)} columns" * bool(ours & theirs)
        yield Merge(_full(minor.key, minor.name), _full(major.key, major.name), same + shared)


def merge(editor: Editor, name: str, into: str) -> Edited:
    """Says that two datasets are one, which then goes by the second's name."""
    snapshot = editor.writer.snapshot()
    minor, major = find(snapshot, name), find(snapshot, into)
    if minor.column or major.column:
        raise LinealError("Only datasets can be merged.", "For columns, use `lineal link`.")
    if minor.dataset.key == major.dataset.key:
        return Edited(f"{name} and {into} are one dataset already.", None)
    edits: dict[str, Curation | None] = {
        _key("apart", tie.minor, tie.major): None
        for tie in minor.dataset.ties
        if tie.kind == "apart" and tie in major.dataset.ties
    }
    merged = CuratedMerge(name=pinned(minor), into=pinned(major))
    edits[_key("merge", minor.dataset.key, major.dataset.key)] = Curation(merges=(merged,))
    edited = editor.save(edits, f"Merged {minor.name} into {major.name}.")
    if not _are_one(editor, minor.dataset.key, major.dataset.key):
        raise LinealError("A curation file keeps these two apart.", "Change it under `merges:`.")
    return edited


def unmerge(editor: Editor, name: str, other: str | None = None) -> Edited:
    """Takes a name out of its dataset. With two datasets, says that they are not one."""
    snapshot = editor.writer.snapshot()
    found = find(snapshot, name)
    second = find(snapshot, other) if other else found
    minor, major = pinned(found._replace(column=None)), pinned(second._replace(column=None))
    was_merged = minor.key == major.key
    if was_merged:
        minor = _member(snapshot, found.dataset, [name, other or name])
    message = f"{_full(minor.key, minor.name)} is apart from {_full(major.key, major.name)}."
    if was_merged:
        own = [key for key in editor.edits() if key.startswith(f"merge {minor.key.uuid}")]
        undone = editor.save(dict.fromkeys(own), message)
        if not _are_one(editor, minor.key, major.key):
            return undone
    apart = CuratedMerge(name=minor, into=major, apart=True)
    return editor.save({_key("apart", minor.key, major.key): Curation(merges=(apart,))}, message)


def _member(snapshot: Snapshot, dataset: Dataset, typed: list[str]) -> Pinned:
    """The one of its other names that is meant."""
    others = {c.key: c.name for *_, c in snapshot.claims([dataset.key]) if c.key != dataset.key}
    if not others:
        raise LinealError(f"No other name is merged into {dataset.name}.", "See `lineal merges`.")
    spellings = {key: [name, _full(key, name)] for key, name in others.items()}
    meant = {key for each in typed for key in best_matches(each, spellings)} or set(others)
    if len(meant) > 1:
        names = sorted(spellings[key][1] for key in meant)
        raise NameLookupError(f"{dataset.name} has several other names.", "Give one:", names)
    key = meant.pop()
    return Pinned(key=key, name=others[key])


def _are_one(editor: Editor, one: DatasetKey, other: DatasetKey) -> bool:
    known = editor.writer.snapshot().goes_by([one, other])
    return len(known) == 2 and known[one] == known[other]


def _key(kind: str, minor: DatasetKey, major: DatasetKey) -> str:
    return f"{kind} {minor.uuid} {major.uuid}"


def map_namespace(
    editor: Editor, namespace: str, to: str = "", *, database: str = "", default_schema: str = ""
) -> Edited:
    """Says what a namespace in events means, past events too. With no value, withdraws that."""
    given = {"from": namespace, "to": to, "database": database, "schema": default_schema}
    rule, source = checked(given, CuratedNamespace), system_of(namespace).namespace
    if not (to or database or default_schema):
        return editor.save({f"namespace {source}": None}, f"{source} is no longer mapped.")
    if (system := system_of(namespace)).kind == "file" and system.prefix:
        message = f"{namespace} is a folder, and a mapping would apply to all of {source}."
        raise LinealError(message, "Use `lineal merge` for the datasets in it.")
    return editor.save({f"namespace {source}": Curation(namespaces=(rule,))}, f"Mapped {source}.")
