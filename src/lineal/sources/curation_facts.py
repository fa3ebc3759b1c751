"""Turns curation into facts, looking up the names that people typed."""

from typing import Any

from msgspec import structs

from lineal.model.datasets import BUILT_IN_KINDS, Authority, Dataset, NodeType
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Learnt, Rejection, Subtype
from lineal.model.facts import Facts
from lineal.model.identity import Tie
from lineal.model.merging import as_one_claim
from lineal.model.names import DatasetKey, best_matches
from lineal.model.namespaces import NamespaceRule, system_of
from lineal.model.problems import Code, Problem
from lineal.model.virtual import NAMESPACE
from lineal.schemas.view import Match, SchemaView, ShapeColumn
from lineal.sources.curated import (
    CuratedColumn,
    CuratedDataset,
    CuratedLink,
    CuratedMerge,
    Curation,
    Notes,
    Pinned,
    added_key,
)
from lineal.sources.curation_notes import attributes_of, column_of, owners_of


def curation_facts(
    curation: Curation, file: str, lines: dict[str, list[int]], schemas: SchemaView
) -> Facts:
    """An edit made by command has no `file` and no `lines`."""
    return _Resolver(curation, file, lines, schemas).facts


class _Resolver:
    def __init__(
        self, curation: Curation, file: str, lines: dict[str, list[int]], schemas: SchemaView
    ) -> None:
        self._schemas = schemas
        self._file = file
        self._learnt = Learnt.DECLARED if self._file else Learnt.MANUAL
        self._claims: dict[DatasetKey, list[Dataset]] = {}
        self._added = {
            added_key(d.name): d for d in curation.datasets if d.kind and isinstance(d.name, str)
        }
        self.facts = Facts(
            node_types=[NodeType(t.name, t.icon, t.description) for t in curation.types],
            namespace_rules=[
                NamespaceRule(system_of(n.source).namespace, n.target, n.database, n.schema)
                for n in curation.namespaces
            ],
        )
        for index, dataset in enumerate(curation.datasets):
            self._describe(dataset, lines["datasets"][index] if lines else 0)
        for index, link in enumerate(curation.links):
            self._link(link, lines["links"][index] if lines else 0)
        for index, merge in enumerate(curation.merges):
            self._merge(merge, lines["merges"][index] if lines else 0)
        self.facts.datasets = [*map(as_one_claim, self._claims.values())]

    def _claim(self, pinned: Pinned, line: int, **fields: Any) -> None:
        claim = Dataset(pinned.key, pinned.name, file=self._file, line=line, curated=True, **fields)
        self._claims.setdefault(pinned.key, []).append(claim)

    def _describe(self, dataset: CuratedDataset, line: int) -> None:
        if dataset.kind and isinstance(dataset.name, str):
            pinned: Pinned | None = Pinned(key=added_key(dataset.name), name=dataset.name)
        else:
            pinned = self._find(dataset.name, line)
        if pinned is None:
            return
        kind = dataset.kind.lower()
        known = (*BUILT_IN_KINDS, *(each.name for each in self.facts.node_types))
        if kind and kind not in known and not self._schemas.has_kind(kind):
            hint = f"Define it under `types:`, or use one of {', '.join(known)}."
            self._problem(f"There is no kind of dataset called {kind!r}.", hint, line)
        if pinned.column:
            self._claim(
                pinned, line, columns=(column_of(pinned.column_key, pinned.column, dataset),)
            )
            return
        columns = []
        for each in dataset.columns:
            column = CuratedColumn(name=each) if isinstance(each, str) else each
            own = Pinned(
                key=pinned.key, name=pinned.name, column_key=column.name.lower(), column=column.name
            )
            if found := own if dataset.kind else self._find(f"{pinned.name}.{column.name}", line):
                columns.append(
                    structs.replace(
                        column_of(found.column_key, found.column, column), type=column.type
                    )
                )
        self._claim(
            pinned,
            line,
            kind=kind,
            authority=Authority.DOCUMENTATION if dataset.kind else Authority.REFERENCE,
            columns=tuple(columns),
            description=dataset.description,
            owners=owners_of(dataset),
            tags=dataset.tags,
            attributes=attributes_of(dataset),
        )

    def _link(self, link: CuratedLink, line: int) -> None:
        source, target = self._find(link.source, line), self._find(link.target, line)
        if source is None or target is None:
            return
        if target.column and not source.column:
            message = f"A whole dataset, {source.name}, cannot feed the one column {target.column}."
            self._problem(message, "Name a column of it, or link the two datasets.", line)
            return
        ends = source.key, source.column_key, target.key, target.column_key
        if link.wrong:
            self.facts.rejections.append(Rejection(*ends, link.reason))
            return
        for end in (source, target):
            self._claim(
                end,
                line,
                columns=(column_of(end.column_key, end.column, Notes()),) if end.column else (),
            )
        evidence: dict[str, Any] = {
            "learnt": self._learnt,
            "file": self._file,
            "line": line,
            "reason": link.reason,
        }
        picks_rows = bool(source.column and not target.column)
        effect = Effect.ROWS if picks_rows else Effect.VALUES
        coverage = Coverage.TRACED if source.column else Coverage.UNKNOWN
        self.facts.dataset_edges.append(
            DatasetEdge(source.key, target.key, effect, coverage, **evidence)
        )
        if source.column:
            subtype = Subtype.FILTER if picks_rows else Subtype.TRANSFORMATION
            self.facts.column_edges.append(ColumnEdge(*ends, subtype, **evidence))

    def _merge(self, merge: CuratedMerge, line: int) -> None:
        minor, major = self._spelt(merge.name, line), self._spelt(merge.into, line)
        if minor is not None and major is not None:
            tie = Tie("apart" if merge.apart else "merge", minor.key, major.key)
            for end in (minor, major):
                self._claim(end, line, ties=(tie,))

    def _spelt(self, name: str | Pinned, line: int) -> Pinned | None:
        """A name as origins spell it, since what it means depends on the merge itself."""
        if isinstance(name, Pinned):
            return name
        typed, has_namespace, namespace = name.rpartition(" in ")
        found = [
            Pinned(key=each.key, name=each.name)
            for each in self._schemas.spelt(typed if has_namespace else name)
            if not has_namespace or each.key.namespace == system_of(namespace).namespace
        ]
        return self._only(name, found, line)

    def _find(self, name: str | Pinned, line: int) -> Pinned | None:
        if isinstance(name, Pinned):
            self._check(name)
            return name
        found = [Pinned(key=match.key, name=match.name) for match in self._matches(name)]
        table, _, column = name.rpartition(".")
        if not found and table:
            found = [
                Pinned(key=match.key, name=match.name, column_key=each.key, column=each.name)
                for match in self._matches(table)
                for each in match.columns
                if each.name.lower() == column.lower()
            ]
        return self._only(name, found, line)

    def _only(self, name: str, found: list[Pinned], line: int) -> Pinned | None:
        if len(found) == 1:
            return found[0]
        if found:
            spelt = {p.name for p in found}
            spaced = {f"{p.name} in {p.key.namespace}" for p in found}
            names = ", ".join(sorted(spelt if len(spelt) == len(found) else spaced)[:5])
            self._problem(f"{name} could be in {names}.", "Give more of its name.", line)
        else:
            hint = "Correct it, scan its source, or add it under `datasets:` with a `kind:`."
            self._problem(f"Nothing is named {name}.", hint, line)
        return None

    def _check(self, pinned: Pinned) -> None:
        """The edit is kept, since what it refers to may come back."""
        matches = [
            match
            for match in self._schemas.matches(pinned.name, pinned.key.namespace == NAMESPACE)
            if any(member.name == pinned.key.name for member in match.members)
        ]
        keys = {"", *(column.key for match in matches for column in match.columns)}
        if not matches or pinned.column_key not in keys:
            name = ".".join(filter(None, (pinned.name, pinned.column)))
            message = f"An edit refers to {name}, which no source has any more."
            hint = f"Make the edit again under its new name, and run `lineal remove {name}`."
            self.facts.problems.append(
                Problem(Code.UNKNOWN_NAME, message, hint, dataset=pinned.key)
            )

    def _matches(self, name: str) -> list[Match]:
        matches = {match.key: match for match in self._schemas.matches(name)}
        own = best_matches(name, {key: [str(dataset.name)] for key, dataset in self._added.items()})
        for key in own:
            names = [c if isinstance(c, str) else c.name for c in self._added[key].columns]
            others = matches[key].columns if key in matches else ()
            columns = {c.key: c for c in (*(ShapeColumn(n.lower(), n) for n in names), *others)}
            matches[key] = Match(key, str(self._added[key].name), tuple(columns.values()))
        exact = [matches[key] for key in own if matches[key].name.lower() == name.lower()]
        return exact or list(matches.values())

    def _problem(self, message: str, hint: str, line: int) -> None:
        self.facts.problems.append(Problem(Code.UNKNOWN_NAME, message, hint, self._file, line))
