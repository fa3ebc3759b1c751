"""Reads two states of a dbt project, so that only what really differs has unequal definitions."""

from collections.abc import Iterator
from typing import Any

import msgspec

from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.sources.dbt.artifacts import REBUILD_HINT, Json
from lineal.sources.dbt.code import without_inlined
from lineal.sources.dbt.extraction import header_columns, node_of
from lineal.sources.dbt.file_configs import mapping
from lineal.sources.dbt.hooks import Hooks
from lineal.sources.dbt.lost_macros import LostMacros, note_unreadable_macros
from lineal.sources.dbt.manifest import config_of, leaf_of
from lineal.sources.dbt.nodes import Node
from lineal.sources.dbt.paired_code import CodePairer
from lineal.sources.dbt.reader import definition_of
from lineal.sources.dbt.refreshing import BUILD_SETTINGS, checksums, text_of
from lineal.sources.dbt.sides import Side, State
from lineal.sources.text_files import read_text
from lineal.sources.unreadable import unreadable

# What dbt writes for a setting that nobody gave.
_DEFAULTS = {"on_schema_change": "ignore", "lookback": 1}

Pair = tuple[list[Definition], list[Definition]]


def read_pair(base: Side | None, head: Side | None, notes: list[str]) -> Pair:
    only = base or head
    assert only is not None
    try:
        old, new = State(base or only, head or only), State(head or only, base or only)
        before, after = _Pairing(old, new, notes).definitions()
    except (AttributeError, KeyError, TypeError, msgspec.ValidationError) as error:
        message = f"A dbt manifest or project is not laid out as dbt has it ({error!r})."
        raise LinealError(message, REBUILD_HINT) from error
    return before if base else [], after if head else []


class _Pairing:
    def __init__(self, base: State, head: State, notes: list[str]) -> None:
        self._base, self._head, self._notes = base, head, notes
        base.take_names(head)
        head.add_absent(base)
        base.add_absent(head)
        note_unreadable_macros(base, head)
        self._lost = LostMacros(base, head)
        self._hooks = {state: Hooks(state) for state in (base, head)}
        self._code = CodePairer(base, head)
        self._catalogs = self._catalog(base), self._catalog(head)

    def definitions(self) -> Pair:
        before: list[Definition] = []
        after: list[Definition] = []
        for key in self._head.items | self._base.items:
            old, new = self._nodes(key)
            after += [definition_of(new)] if new else []
            before += [after[-1] if old == new else definition_of(old)] if old else []
        for state, definitions in ((self._base, before), (self._head, after)):
            definitions += (unreadable(name, name, e) for name, e in state.failures.items())
        return before, after

    def _catalog(self, state: State) -> Json:
        try:
            return state.catalog()
        except LinealError as error:
            self._notes.append(f"A dbt catalog is left out: {error.message}")
            return {}

    def _nodes(self, key: str) -> tuple[Node | None, Node | None]:
        catalog = {key: {"columns": dict(self._shared_columns(key))}}
        old, new = (self._node(state, key, catalog) for state in (self._base, self._head))
        if old and new:
            if set(old.parents) == set(new.parents):
                old.parents = new.parents
            if new.resource == "test" and bool(old.code) != bool(new.code):
                old.code = new.code = old.code or new.code
            self._code.pair(old, new)
        if (old or new) and key.startswith("seed."):
            self._read_seeds(key, old, new)
        return old, new

    def _node(self, state: State, key: str, catalog: Json) -> Node | None:
        item = state.items.get(key)
        if item is None or key in state.absent:
            return None
        if item.get("compiled_code"):
            sql = state.renamed(without_inlined(item["compiled_code"], item), key)
            item = item | {"compiled_code": sql, "extra_ctes": ()}
        node = node_of(state.manifest, catalog, item)
        node.attributes |= {name: value for name, value in _attributes(item) if value}
        hooks = self._hooks[state].of(item)
        if writing := self._hooks[state].writing(hooks, item):
            node.attributes["hooks"] = writing
        if state is self._head and (lost := self._lost.called_by(item, [h for _, h in hooks])):
            node.attributes["lost_macros"] = lost
            if node.resource == "test":
                message = f"The test {item['name']} needs the macro {lost[0]}, which has gone."
                state.failures[node.file] = LinealError(message, "Restore it, or drop the test.")
        if node.code:
            # Which macros a manifest lists depends on the command that wrote it.
            node.code.macros = self._code.digests(state, node.code.template)
            node.code.variables = {}
        return node

    def _shared_columns(self, key: str) -> Iterator[tuple[str, Json]]:
        """Either catalog may be old, so both sides get all that is known of what has no SQL."""
        old, new = self._base.items.get(key), self._head.items.get(key)
        items = [item for item in (new, old) if item]
        if items[0]["resource_type"] == "source":
            is_known = len(set(map(leaf_of, items))) == 1
        else:
            is_known = items[0].get("language") == "python" and len(set(map(text_of, items))) == 1
            is_known = is_known or key.startswith("seed.")
        entries = [catalog.get(key) or {} for catalog in self._catalogs[::-1] if is_known]
        columns = [column for entry in entries for column in _in_order(entry)]
        if columns and items[0]["resource_type"] == "source":
            columns += ({"name": name} for item in items for name in item.get("columns") or ())
        first = {column["name"].lower(): column for column in reversed(columns)}
        for index, name in enumerate(dict.fromkeys(c["name"].lower() for c in columns)):
            yield name, first[name] | {"index": index}

    def _read_seeds(self, key: str, old: Node | None, new: Node | None) -> None:
        """The file says what a seed holds. Without it, the manifest's checksum has to."""
        sums, headed = [], []
        states = (self._base, self._head)
        for state, node, catalog in zip(states, (old, new), self._catalogs, strict=True):
            if node is None:
                continue
            item = state.items[key]
            if (text := _seed_text(state, node)) is not None:
                node.catalogued = header_columns(state.manifest, item, text, node.catalogued)
                sums.append(checksums(text))
                headed.append(node)
            else:
                recorded = mapping(item.get("checksum"))
                sums.append([recorded["checksum"]] if recorded.get("name") == "sha256" else [])
                own = {column["name"].lower() for column in _in_order(catalog.get(key) or {})}
                node.catalogued = tuple(c for c in node.catalogued if c[0].lower() in own)
            node.attributes |= {"checksum": sums[-1][0]} if sums[-1] else {}
        if old and new and (not all(sums) or set(sums[0]) & set(sums[1])):
            known = next((n for n in (*headed[::-1], new, old) if n.catalogued), new)
            old.catalogued = new.catalogued = known.catalogued
            for each in filter(None, sums):
                old.attributes["checksum"] = new.attributes["checksum"] = each[0]


def _in_order(entry: Json) -> list[Json]:
    return sorted((entry.get("columns") or {}).values(), key=lambda c: c.get("index") or 0)


def _seed_text(state: State, node: Node) -> str | None:
    folder = state.side.folder
    if folder is None or node.file.startswith(("dbt_packages/", "/", "..")) or not node.file:
        return None
    try:
        return read_text(folder / node.file, state.side.settings.encoding)
    except LinealError as error:
        state.failures[node.file] = error
        return None


def _attributes(item: Json) -> Iterator[tuple[str, Any]]:
    config = config_of(item)
    if config.get("materialized") == "incremental" or item["resource_type"] == "snapshot":
        stated = ((name, config.get(name)) for name in BUILD_SETTINGS)
        yield "build", {name: v for name, v in stated if v and v != _DEFAULTS.get(name)}
    if mapping(config.get("contract")).get("enforced") is True:
        columns = (item.get("columns") or {}).items()
        yield "contract", [[name, column.get("data_type") or ""] for name, column in columns]
