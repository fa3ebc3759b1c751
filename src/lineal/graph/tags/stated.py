"""The tags and overrides that sources and people state."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from lineal.graph.tags.spelling import covers, is_class_key, is_personal, parts
from lineal.model.datasets import Column, Dataset
from lineal.model.names import DatasetKey, path_steps
from lineal.model.tags import FIELD_MARK, OVERRIDE_PREFIX, RULES_KEY, TagRule
from lineal.store.snapshot import Snapshot

Place = tuple[DatasetKey, str]
_DETAIL = re.compile(r"_(?:type|category|level)$")
_STATES = ("stopped", "masked", "clear")


class Stated(NamedTuple):
    """`column` is empty for a whole dataset, and `path` for a whole column."""

    tag: str
    dataset: DatasetKey
    column: str = ""
    path: str = ""


class Override(NamedTuple):
    tag: str
    path: str
    state: str
    reason: str


@dataclass(slots=True)
class Statements:
    tags: list[Stated] = field(default_factory=list)
    overrides: dict[Place, list[Override]] = field(default_factory=dict)

    def by_tag(self) -> dict[str, list[Stated]]:
        """Each tag under one of its spellings, the shortest."""
        same: dict[tuple[str, ...], list[Stated]] = defaultdict(list)
        for each in self.tags:
            same[parts(each.tag)].append(each)
        return {_plainest(group): group for _, group in sorted(same.items())}

    def override(self, tag: str, dataset: DatasetKey, column: str, path: str) -> Override | None:
        """The nearest: a field's before its column's, and that before the dataset's."""
        for place in ((dataset, column), (dataset, "")):
            if place in self.overrides:
                fitting = [
                    each
                    for each in self.overrides[place]
                    if covers(each.tag, tag) and _holds(each.path, path)
                ]
                if fitting:
                    return max(fitting, key=lambda each: (len(each.path), len(each.tag)))
        return None

    def note(self, dataset: DatasetKey, subject: Dataset | Column, tags: list[str]) -> None:
        column = subject.key if isinstance(subject, Column) else ""
        for tag, path in map(_with_field, tags):
            self.tags.append(Stated(tag, dataset, column, path if column else ""))
        for name, value in subject.attributes.items():
            state, _, reason = str(value).partition(": ")
            if name.startswith(OVERRIDE_PREFIX) and state in _STATES:
                said = Override(*_with_field(name.removeprefix(OVERRIDE_PREFIX)), state, reason)
                self.overrides.setdefault((dataset, column), []).append(said)


def statements(snapshot: Snapshot) -> Statements:
    return snapshot.remembered("tag statements", lambda: _statements(snapshot))


def stored_rules(snapshot: Snapshot) -> list[TagRule]:
    def read() -> list[TagRule]:
        listed = [d.content.get("tag_rules", ()) for d in snapshot.definitions_ending(RULES_KEY)]
        return msgspec.convert([rule for rules in listed for rule in rules], list[TagRule])

    return snapshot.remembered("tag rules", read)


def own_tags(subject: Dataset | Column) -> list[str]:
    """Its tags, its classification, and what its dbt `meta` says of either."""
    classes = [str(subject.attributes.get("classification") or "")]
    return [tag for tag in (*subject.tags, *classes, *_in_meta(subject)) if tag.strip()]


def _statements(snapshot: Snapshot) -> Statements:
    found = Statements()
    datasets, columns = snapshot.annotated()
    for key, column in columns:
        found.note(key, column, own_tags(column))
    pinpointed = {each.dataset for each in found.tags if is_personal(each.tag)}
    for dataset in datasets:
        # `contains_pii` on a model only sums up its columns, if those say which.
        summary = set(_in_meta(dataset)) - set(dataset.tags) if dataset.key in pinpointed else ()
        tags = [tag for tag in own_tags(dataset) if not (tag in summary and is_personal(tag))]
        found.note(dataset.key, dataset, tags)
    found.tags = sorted(set(found.tags))
    return found


def _in_meta(subject: Dataset | Column) -> Iterator[str]:
    meta = subject.attributes.get("meta")
    for key, given in meta.items() if isinstance(meta, dict) else ():
        name = _DETAIL.sub("", parts(str(key))[0])
        if not is_class_key(name):
            continue
        for value in given if isinstance(given, list) else [given]:
            if value and isinstance(value, str | int) and str(value).lower() not in ("false", "no"):
                is_yes = str(value).lower() in ("true", "yes", "1")
                yield name if is_yes else f"{name}:{value}"


def _with_field(text: str) -> tuple[str, str]:
    tag, _, path = text.partition(FIELD_MARK)
    return tag.strip(), path.strip()


def _holds(outer: str, path: str) -> bool:
    steps = path_steps(outer)
    return path_steps(path)[: len(steps)] == steps


def _plainest(group: list[Stated]) -> str:
    return min({each.tag for each in group}, key=lambda tag: (len(tag), tag.swapcase()))
