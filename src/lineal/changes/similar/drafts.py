"""Resolves SQL that is not scanned against the store's schemas, and stores nothing."""

import re
from functools import cache

from lineal.changes.similar.profiles import Profile, profile_of
from lineal.graph.lookup import datasets_named
from lineal.model.datasets import Authority, Dataset
from lineal.model.errors import LinealError
from lineal.model.facts import Facts, Question
from lineal.model.names import DatasetKey
from lineal.model.problems import Problem
from lineal.schemas import view
from lineal.sources.dbt.nodes import Templating
from lineal.sources.dbt.rendering import render_model
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Settings, Text
from lineal.sql.ordering import guess_order
from lineal.sql.resolve import resolve_script
from lineal.store.snapshot import Snapshot

_DBT_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_SHAPES = (view.SHAPE, view.SHAPE_ELSEWHERE, view.SHAPE_IN_CODE)
_QUERY = "(query)"


class Draft:
    def __init__(self, snapshot: Snapshot, file: str, sql: str, dialect: str | None) -> None:
        self._snapshot = snapshot
        self._known = cache(self._dataset_named)
        self._refs: set[str] = set()
        text = self._rendered(file, sql.removeprefix("\ufeff").replace("\r\n", "\n"))
        settings = Settings(rules_for(dialect).name if dialect else self._dialect_of(text))
        facts = resolve_script([text], settings, view.SchemaView(self._answer), _QUERY)
        self.problems: list[Problem] = facts.problems
        self.profile = self._profile(facts)
        if facts.problems or not self.profile.sources:
            # Jinja that needs dbt can hide the query, but not what it refers to.
            referred = (self._known(name.lower()) for name in self._refs)
            self.profile.sources |= {dataset.key for dataset in referred if dataset}
        if not self.profile.sources and not self.profile.columns:
            cause = f" {facts.problems[0].message}" if facts.problems else ""
            hint = "Give a query, a dbt model or a CREATE TABLE, and its --dialect."
            raise LinealError(f"{file} has nothing to compare.{cause}", hint)

    def _rendered(self, file: str, sql: str) -> Text:
        """The store knows a dbt node by its dbt name, so that can stand for its table."""
        if "{{" not in sql:
            return Text(file, sql)
        for call, arguments in _DBT_CALL.findall(sql):
            names = re.findall(r"""(?:^|,)\s*['"]([^'"]+)""", arguments)
            self._refs.add(".".join(names) if call == "source" else "".join(names[-1:]))
        context = Templating(relations={name: name for name in self._refs})
        return Text(file, render_model(sql, context, "this").sql, sql)

    def _dialect_of(self, text: Text) -> str:
        """That of the tables which it reads."""
        for name in guess_order(text.sql, _QUERY)[1]:
            if (dataset := self._known(name)) and dataset.platform:
                try:
                    return rules_for(dataset.platform).name
                except LinealError:
                    continue
        return ""

    def _dataset_named(self, name: str) -> Dataset | None:
        """The store may know it without its database. Of several, a table in SQL comes first."""
        keys = datasets_named(self._snapshot, name)
        if not keys and name.count(".") > 1:
            keys = datasets_named(self._snapshot, name.partition(".")[2])
        found = self._snapshot.datasets(keys, columns=True).values()
        is_ref = name in map(str.lower, self._refs)
        return min(
            found,
            key=lambda d: (is_ref and "dbt_id" not in d.attributes, not d.platform, d.key),
            default=None,
        )

    def _answer(self, question: Question) -> view.Shape | None:
        if question.topic not in _SHAPES or not (dataset := self._known(question.name)):
            return None
        columns = tuple(view.ShapeColumn(c.key, c.name, c.type) for c in dataset.columns)
        return view.Shape(dataset.name, columns, dataset.open, dataset.derived)

    def _stored(self, key: DatasetKey) -> DatasetKey:
        dataset = self._known(key.name)
        return dataset.key if dataset else key

    def _profile(self, facts: Facts) -> Profile:
        """A script of several statements is one pipeline, from what it reads to what it leaves."""
        written = {edge.target for edge in facts.dataset_edges}
        defined = {each.key for each in facts.datasets if each.authority >= Authority.CODE}
        final = (written or defined) - {edge.source for edge in facts.dataset_edges}
        return profile_of(
            (column for each in facts.datasets if each.key in final for column in each.columns),
            (
                edge._replace(source=self._stored(edge.source))
                for edge in facts.dataset_edges
                if edge.source not in written
            ),
            (edge._replace(source=self._stored(edge.source)) for edge in facts.column_edges),
        )
