"""A short dbt selector for exactly the nodes that a change affects."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import Any

from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_BUILDABLE = ("model.", "seed.", "snapshot.")
# After this many choices of terms, the search settles for the best that it has found.
_MOST_TRIES = 20_000

_Node = dict[str, Any]


def smallest_selector(snapshot: Snapshot, affected: Collection[DatasetKey]) -> str | None:
    """An ephemeral model builds nothing, so it is named only where that saves terms."""
    ids = {str(each.attributes.get("dbt_id")) for each in snapshot.datasets(affected).values()}
    nodes = _nodes(snapshot, ids)
    built = {key for key, n in nodes.items() if n["attributes"].get("materialized") != "ephemeral"}
    if not (wanted := frozenset(built & ids)):
        return None
    children, names, terms = _children(nodes), _names(nodes), {}
    for key in sorted(nodes.keys() & ids):
        reaches = ((suffix, keys & built) for suffix, keys in _reaches(key, children))
        if exact := [pair for pair in reaches if pair[1] and pair[1] <= wanted]:
            suffix, keys = min(exact, key=lambda pair: (-len(pair[1]), len(pair[0])))
            terms[names[key] + suffix] = frozenset(keys)
    return " ".join(sorted(_cover(terms, wanted)))


def _nodes(snapshot: Snapshot, ids: set[str]) -> dict[str, _Node]:
    sources = (name for name, keys in snapshot.origin_keys().items() if not keys.isdisjoint(ids))
    definitions = (each for name in sources for each in snapshot.definitions(name))
    return {each.key: each.content for each in definitions if each.key.startswith(_BUILDABLE)}


def _children(nodes: dict[str, _Node]) -> dict[str, set[str]]:
    """As dbt sees them: a table that SQL names without ref() is no parent."""
    by_table = {node["relation"]["name"]: key for key, node in nodes.items()}
    children = defaultdict(set)
    for key, node in nodes.items():
        for parent in node.get("parents", ()):
            children[by_table.get(parent["name"], "")].add(key)
    return children


def _reaches(key: str, children: dict[str, set[str]]) -> Iterator[tuple[str, set[str]]]:
    found, frontier, depth = {key}, {key}, 0
    while frontier:
        yield f"+{depth}" if depth else "", found
        frontier = {child for each in frontier for child in children[each]} - found
        found, depth = found | frontier, depth + 1
    yield "+", found


def _cover(terms: dict[str, frozenset[str]], wanted: frozenset[str]) -> list[str]:
    """Tries the widest terms first, for the node that the fewest terms pick."""
    widest = sorted(terms, key=lambda term: (-len(terms[term]), len(term)))
    picking = {key: [term for term in widest if key in terms[term]] for key in wanted}
    order = sorted(wanted, key=lambda key: (len(picking[key]), key))
    best: list[str] = []
    stack, tries = [(list[str](), wanted)], 0
    while stack and not (best and tries > _MOST_TRIES):
        (chosen, left), tries = stack.pop(), tries + 1
        if not left:
            best = chosen if not best or len(chosen) < len(best) else best
        elif not best or len(chosen) + 1 < len(best):
            options = picking[next(key for key in order if key in left)]
            stack += (([*chosen, term], left - terms[term]) for term in reversed(options))
    return best


def _names(nodes: dict[str, _Node]) -> dict[str, str]:
    """dbt also takes a bare name for a package or a top folder, with all that is in it."""
    paths = {key: _qualified(key, node["file"]) for key, node in nodes.items()}
    meanings = Counter(word for path in paths.values() for word in {*path[:2], path[-1]})
    names = {}
    for key, path in paths.items():
        file = nodes[key]["file"]
        exact = ".".join(path) if file.startswith("dbt_packages/") else f"path:{file}"
        names[key] = path[-1] if meanings[path[-1]] == 1 else exact
    return names


def _qualified(key: str, file: str) -> tuple[str, ...]:
    resource, package, name = key.split(".", 2)
    parts = PurePosixPath(file).with_suffix("").parts if file else ()
    folders = parts[3 if parts[:1] == ("dbt_packages",) else 1 :]
    return package, *(folders if resource == "snapshot" else folders[:-1]), name
