"""Reads curation: lineal.yml, `*.lineal.yml` files, and the edits that commands make."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from lineal.model.datasets import BUILT_IN_KINDS, Authority, Dataset, NodeType
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Learnt, Rejection, Subtype
from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.identity import Tie
from lineal.model.merging import as_one_claim
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, best_matches
from lineal.model.namespaces import NamespaceRule, system_of
from lineal.model.problems import Code, Problem
from lineal.model.tags import RULES_KEY
from lineal.model.virtual import NAMESPACE
from lineal.model.zones import zone_named
from lineal.schemas.view import Match, SchemaView, ShapeColumn
from lineal.sources.base_reader import BaseReader
from lineal.sources.config import CONFIG_NAME, Config
from lineal.sources.curated import (
    CuratedColumn,
    CuratedDataset,
    CuratedLink,
    CuratedMerge,
    Curation,
    Notes,
    Pinned,
)
from lineal.sources.curated_models import VERBATIM, CurationFile
from lineal.sources.curation_notes import attributes_of, column_of, owners_of
from lineal.sources.model_declarations import declaration_of, declarations
from lineal.sources.protocol import Location
from lineal.sources.slas import SLAS_KEY
from lineal.sources.text_files import read_text
from lineal.sources.unreadable import unreadable
from lineal.sources.yaml_files import Document

READER = "curation"


def curation_definition(
    key: str, curation: Curation, file: str = "", lines: dict[str, list[int]] | None = None
) -> Definition:
    content = {"curation": msgspec.to_builtins(curation), "file": file, "lines": lines or {}}
    return Definition(key, READER, content)


def _slas_definition(config: Config, file: str) -> Definition:
    """It states no facts. A time without a zone of its own is in the project's."""
    zoned = [
        structs.replace(sla, timezone=sla.timezone or _zone(config)) if sla.finish_by else sla
        for sla in config.slas
    ]
    content = curation_definition(file, Curation(), file).content
    slas = msgspec.json.decode(msgspec.json.encode(zoned))
    return Definition(f"{file}{SLAS_KEY}", READER, content | {"slas": slas})


def _rules_definition(config: Config, file: str) -> Definition:
    content = curation_definition(file, Curation(), file).content
    rules = msgspec.json.decode(msgspec.json.encode(config.tag_rules))
    return Definition(f"{file}{RULES_KEY}", READER, content | {"tag_rules": rules})


def _zone(config: Config) -> str:
    return config.timezone and str(zone_named(config.timezone))


def curation_of(definition: Definition) -> Curation:
    return msgspec.convert(definition.content["curation"], Curation)


def added_key(name: str) -> DatasetKey:
    """As SQL with no connection would name it."""
    folded = name.lower()
    return DatasetKey(
        DEFAULT_NAMESPACE, folded.removeprefix("public.") if folded.count(".") == 1 else folded
    )


class CurationReader(BaseReader):
    def accepts(self, file: Path, alone: bool) -> bool:
        endings = (".yml", ".yaml") if alone else (".lineal.yml", ".lineal.yaml")
        return file.name.lower().endswith(endings)

    def read(self, location: Location) -> Iterator[Definition]:
        for file in location.files:
            name = location.relative(file)
            try:
                document = Document(read_text(file, location.settings.encoding), name, VERBATIM)
                whole = document.typed(Config if file.name == CONFIG_NAME else CurationFile)
                assert isinstance(whole, Config | CurationFile)
                declared = dict(declarations(whole.models, whole.feature_sets, document, name))
            except LinealError as error:
                yield unreadable(name, name, error)
                continue
            curation = Curation(**{key: getattr(whole, key) for key in Curation.__struct_fields__})
            lines = {
                key: [document.line(key, index) for index in range(len(getattr(whole, key)))]
                for key in ("datasets", "links", "merges")
            }
            if curation != Curation():
                yield curation_definition(name, curation, name, lines)
            yield from (Definition(key, READER, content) for key, content in declared.items())
            if isinstance(whole, Config) and whole.slas:
                yield _slas_definition(whole, name)
            if isinstance(whole, Config) and whole.tag_rules:
                yield _rules_definition(whole, name)

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        if declaration := declaration_of(definition):
            from lineal.sources.model_facts import declared_facts

            return declared_facts(declaration, schemas)
        return _Resolver(definition, schemas).facts


class _Resolver:
    def __init__(self, definition: Definition, schemas: SchemaView) -> None:
        curation = curation_of(definition)
        self._schemas = schemas
        self._file: str = definition.content["file"]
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
        lines = definition.content["lines"]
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
