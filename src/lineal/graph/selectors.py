"""dbt-style selectors: a blank is a union, a comma an intersection, `+` adds neighbours."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property, partial

from lineal.graph.lookup import datasets_named, find
from lineal.graph.records import Namer
from lineal.model.datasets import Authority, Dataset
from lineal.model.edges import DatasetEdge
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey, OriginId
from lineal.store.snapshot import Snapshot

_TERM = re.compile(r"(?P<at>@)?(?:(?P<up>\d*)\+)?(?P<body>.+?)(?:\+(?P<down>\d*))?")
_TERMS = re.compile(r"""(?:[^\s"]|"[^"]*")+""")
_INTERSECTED = re.compile(r"""(?:^|,)((?:[^,"]|"[^"]*")*)""")
_METHOD = re.compile(r"([a-z_.]+):(?!//)(.*)")


class Selection:
    def __init__(self, snapshot: Snapshot, namer: Namer, edges: list[DatasetEdge]) -> None:
        self._snapshot = snapshot
        self._namer = namer
        self._must_match = True
        self._parents: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
        self._children: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
        for edge in edges:
            self._parents[edge.target].add(edge.source)
            self._children[edge.source].add(edge.target)

    def of(self, selectors: Iterable[str], must_match: bool = True) -> set[DatasetKey]:
        self._must_match = must_match
        unions = (union for selector in selectors for union in _TERMS.findall(selector))
        chosen = (map(self._term, _INTERSECTED.findall(union)) for union in unions)
        return {key for sets in chosen for key in set.intersection(*sets)}

    def _term(self, term: str) -> set[DatasetKey]:
        match = _TERM.fullmatch(term)
        if match is None or not match["body"].strip("+"):
            raise LinealError(
                f"The selector {term!r} names nothing.",
                "Write it like +orders, orders+2 or tag:pii.",
            )
        # A stage's name starts with @ too.
        is_stage = match["at"] and any(
            d.name.lower() == term.lower() for d in self._namer.datasets.values()
        )
        chosen = self._body(term if is_stage else match["body"].replace('"', ""))
        if match["at"] and not is_stage:
            return _spread(_spread(chosen, self._children, ""), self._parents, "")
        return _spread(chosen, self._parents, match["up"]) | _spread(
            chosen, self._children, match["down"]
        )

    def _body(self, body: str) -> set[DatasetKey]:
        method = _METHOD.fullmatch(body)
        if method is None and "://" not in body and ("/" in body or body.endswith(".sql")):
            method = (
                _METHOD.fullmatch(f"path:{body}")
                if not datasets_named(self._snapshot, body)
                else None
            )
        if method is None and "*" not in body:
            return {find(self._snapshot, body).dataset.key}
        name, pattern = method.groups() if method else ("name", body)
        values = self._methods().get(name)
        if values is None:
            raise LinealError(
                f"There is no selector method {name}:.", f"Use one of {', '.join(self._methods())}."
            )
        pattern = pattern.lower().removeprefix("./").rstrip("/")
        chosen = {
            key
            for key, d in self._namer.datasets.items()
            if any(fnmatchcase(v.lower(), pattern) for v in values(d))
        }
        if not chosen and self._must_match:
            raise LinealError(
                f"Nothing matches the selector {body}.", "Look for it with `lineal search`."
            )
        return chosen

    def _methods(self) -> dict[str, Callable[[Dataset], Iterable[str]]]:
        return {
            "name": lambda d: [
                n.split(".", skip)[-1]
                for n in (d.name, *d.aliases)
                for skip in range(n.count(".") + 1)
            ],
            "tag": lambda d: [*d.tags, *(tag for column in d.columns for tag in column.tags)],
            "path": lambda d: self._paths[d.key],
            "kind": lambda d: [d.kind],
            "owner": lambda d: d.owners,
            "file": lambda d: [path.rpartition("/")[2] for path in self._paths[d.key]],
            "resource_type": lambda d: [resource for resource, *_ in _dbt_ids(d)],
            "package": lambda d: [package for _, package, _ in _dbt_ids(d)],
            **{name: partial(_dbt_names, name) for name in ("source", "exposure", "metric")},
            "config.materialized": lambda d: [str(d.attributes.get("materialized", ""))],
        }

    @cached_property
    def _paths(self) -> dict[DatasetKey, set[str]]:
        """The files that define or write each dataset, and the folders above them."""
        files: list[tuple[DatasetKey, str, OriginId | None]] = [
            (key, c.file, origin)
            for key, origin, c in self._snapshot.claims()
            if c.authority > Authority.REFERENCE
        ]
        files += [(edge.target, edge.file, edge.origin) for edge in self._snapshot.dataset_edges()]
        paths: dict[DatasetKey, set[str]] = defaultdict(set)
        for key, file, origin in files:
            for path in (file, self._namer.file(file, origin) or ""):
                parts = path.split("/")
                paths[key].update("/".join(parts[: index + 1]) for index in range(len(parts)))
        return paths


def _dbt_ids(dataset: Dataset) -> list[list[str]]:
    """The resource type, package and name in each of its dbt ids."""
    ids = (alias.split(".", 2) for alias in dataset.aliases)
    return [parts for parts in ids if len(parts) == 3]


def _dbt_names(resource: str, dataset: Dataset) -> list[str]:
    names = [name for kind, _, name in _dbt_ids(dataset) if kind == resource]
    return [*names, *(name.partition(".")[0] for name in names)]


def _spread(
    keys: set[DatasetKey], neighbours: dict[DatasetKey, set[DatasetKey]], depth: str | None
) -> set[DatasetKey]:
    """No depth adds nothing, and an empty one goes all the way."""
    reached, frontier = set(keys), keys
    for _ in range(0 if depth is None else int(depth or len(neighbours) + 1)):
        frontier = {
            neighbour for key in frontier for neighbour in neighbours.get(key, ())
        } - reached
        if not frontier:
            break
        reached |= frontier
    return reached
