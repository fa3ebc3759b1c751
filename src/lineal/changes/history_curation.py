"""What people and documentation have said anew: notes, links and merges."""

from collections.abc import Collection, Iterator

from lineal.changes.history_records import HistoryChange
from lineal.changes.history_records import HistoryKind as Kind
from lineal.changes.history_step import Step
from lineal.changes.history_words import about
from lineal.model.datasets import Column, Dataset
from lineal.model.edges import Learnt
from lineal.model.names import DatasetKey
from lineal.model.phrases import shortened
from lineal.model.tags import OVERRIDE_PREFIX
from lineal.store.snapshot import Snapshot

_ATTRIBUTES = (
    *("purpose", "classification", "update_frequency", "reason", "handling"),
    *("certified", "authoritative", "deprecated", "replacement", "tier"),
)
_LONGEST_SHOWN = 80

# A source and a target, each with its column or none.
_Ends = tuple[DatasetKey, str, DatasetKey, str]


def curation_changes(step: Step, keys: Collection[DatasetKey]) -> Iterator[HistoryChange]:
    kept = sorted(key for key in keys if key in step.old and key in step.new)
    old, new = (side.datasets(kept, columns=True) for side in (step.before, step.after))
    for key in kept:
        yield from _notes(new[key], None, old[key], new[key])
        columns = {column.key: column for column in old[key].columns}
        for column in (each for each in new[key].columns if each.key in columns):
            yield from _notes(new[key], column.name, columns[column.key], column)
        yield from _merges(step, new[key])
    yield from _links(step, kept)


def _said(subject: Dataset | Column) -> dict[str, str]:
    owners = (
        subject.owners if isinstance(subject, Dataset) else subject.attributes.get("owners", ())
    )
    notes = {"owner": ", ".join(owners), "description": subject.description}
    notes["tags"] = ", ".join(subject.tags)
    notes |= {
        f"override of {name.removeprefix(OVERRIDE_PREFIX)}": str(value)
        for name, value in subject.attributes.items()
        if name.startswith(OVERRIDE_PREFIX)
    }
    return notes | {n.replace("_", " "): _spelt(subject.attributes.get(n, "")) for n in _ATTRIBUTES}


def _spelt(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _notes(
    dataset: Dataset, column: str | None, old: Dataset | Column, new: Dataset | Column
) -> Iterator[HistoryChange]:
    if old == new:
        return
    earlier = _said(old)
    for field, now in (dict.fromkeys(earlier, "") | _said(new)).items():
        if now != (was := earlier.get(field, "")):
            shown = shortened(now, _LONGEST_SHOWN)
            words = (
                f'{field.capitalize()} set to "{shown}".'
                if now
                else f"{field.capitalize()} removed."
            )
            yield about(
                dataset, Kind.CURATED, words, column=column, before=was or None, after=now or None
            )


def _merges(step: Step, dataset: Dataset) -> Iterator[HistoryChange]:
    old, new = ({link.name for link in s.links(dataset.key)} for s in (step.before, step.after))
    for keys, words in ((new - old, "Merged with"), (old - new, "No longer one with")):
        for key in sorted(keys):
            yield about(dataset, Kind.CURATED, f"{words} {key.name} in {key.namespace}.")


def _links(step: Step, keys: list[DatasetKey]) -> Iterator[HistoryChange]:
    (linked, wrong), (links, wrongs) = (_stated(s, keys) for s in (step.before, step.after))
    for ends, words in (
        (links - linked, "Linked from {} by hand."),
        (linked - links, "The link from {} was withdrawn."),
        (wrongs - wrong, "The edge from {} was marked wrong."),
        (wrong - wrongs, "The edge from {} is no longer marked wrong."),
    ):
        for source, source_column, target, column in sorted(ends):
            known = step.after.datasets([source]) or step.before.datasets([source])
            name = ".".join(filter(None, (next(iter(known.values()), source).name, source_column)))
            yield about(step.new[target], Kind.CURATED, words.format(name), column=column or None)


def _stated(snapshot: Snapshot, keys: list[DatasetKey]) -> tuple[set[_Ends], set[_Ends]]:
    """The links made by hand into these datasets, and the edges marked wrong."""
    tables = [e for e in snapshot.dataset_edges("target", keys) if e.learnt is Learnt.MANUAL]
    edges = snapshot.column_edges("target", {edge.target for edge in tables})
    links = {edge[:4] for edge in edges if edge.learnt is Learnt.MANUAL}
    detailed = {(source, target) for source, _, target, _ in links}
    links |= {(e.source, "", e.target, "") for e in tables if e[:2] not in detailed}
    return links, {each[:4] for each in snapshot.rejections() if each.target in set(keys)}
