"""The facts of a declared model or feature set. Each feature is a column of it."""

from collections.abc import Iterable, Sequence
from typing import Any

from lineal.model.datasets import (
    FEATURES,
    MODELS_NAMESPACE,
    Authority,
    Column,
    Dataset,
    Derivation,
    Standing,
)
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Learnt, Subtype
from lineal.model.facts import Facts
from lineal.model.identity import Tie
from lineal.model.merging import as_one_claim
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey
from lineal.model.problems import Code, Problem
from lineal.schemas.view import Match, SchemaView
from lineal.sources.curated_models import CuratedFeatureSet, CuratedModel, Data, data_of
from lineal.sources.curation_notes import attributes_of, owners_of
from lineal.sources.model_declarations import Declaration
from lineal.sources.model_features import Feature, FeatureNames, features_of
from lineal.sql.naming import location_name

_HINT = "Correct it, give more of its name, or scan its source."


def declared_facts(declaration: Declaration, schemas: SchemaView) -> Facts:
    return _Resolver(declaration, schemas).facts


class _Resolver:
    def __init__(self, declaration: Declaration, schemas: SchemaView) -> None:
        self._schemas = schemas
        self._declaration = declaration
        self._names = FeatureNames(schemas.matches)
        self._claims: dict[DatasetKey, list[Dataset]] = {}
        self._where: dict[str, Any] = {"file": declaration.file, "line": declaration.line}
        self.facts = Facts()
        if declaration.model:
            self._model(declaration.model)
        elif declaration.feature_set:
            self._feature_set(declaration.feature_set)
        self.facts.datasets = [*map(as_one_claim, self._claims.values())]
        self.facts.dataset_edges = list(dict.fromkeys(self.facts.dataset_edges))
        self.facts.column_edges = list(dict.fromkeys(self.facts.column_edges))
        self.facts.problems = [
            Problem(Code.UNKNOWN_NAME, fault, _HINT, declaration.file, line)
            for name, fault in self._names.faults.items()
            if (line := declaration.lines.get(name, declaration.line))
        ]

    def _model(self, model: CuratedModel) -> None:
        """A table that is called as the model is another thing."""
        kinds = ("model", "file") if "/" in model.name or "." in model.name else ("model",)
        fitting = [each for each in self._schemas.matches(model.name) if each.kind in kinds]
        if (own := self._own(model.name, fitting)) is None:
            return
        told = {"limitations": model.limitations, "human_oversight": model.human_oversight}
        texts = {k: text if isinstance(text, str) else "\n".join(text) for k, text in told.items()}
        self._describe(own, model, "model", texts | {"risk_class": model.risk_class})
        for name in model.artifacts:
            self._join(name, own)
        self._learn(own, model.data, model.features, model.label)
        for each in model.versions:
            features, label = each.features or model.features, each.label or model.label
            self._learn(own, each.data or model.data, features, label)

    def _feature_set(self, declared: CuratedFeatureSet) -> None:
        """One that is named after a table is that table, which keeps its kind."""
        fitting = [m for m in self._schemas.matches(declared.name) if m.kind != "model"]
        data = self._datasets(declared.data)
        if (own := self._own(declared.name, [m for m in fitting if m in data] or fitting)) is None:
            return
        is_new = own.key.namespace == MODELS_NAMESPACE
        data = data or ([] if is_new else [own])
        features = self._names.features(declared.features, data)
        features = features if declared.features else [f for d in data for f in features_of(d)]
        listed = list(dict.fromkeys(each.column.name for each in features if each.column))
        self._describe(own, declared, "feature_set" if is_new else "", {})
        self._claim(own, attributes={} if is_new else {FEATURES: listed})
        self._feed(own, features)

    def _own(self, name: str, fitting: Sequence[Match]) -> Match | None:
        if len(fitting) > 1:
            names = " or ".join(sorted(f"{m.name} in {m.key.namespace}" for m in fitting)[:5])
            self._names.faults[name] = f"{name} could be {names}."
            return None
        return fitting[0] if fitting else Match(DatasetKey(MODELS_NAMESPACE, name), name, ())

    def _describe(
        self, own: Match, notes: CuratedModel | CuratedFeatureSet, kind: str, more: dict[str, str]
    ) -> None:
        is_new = own.key.namespace == MODELS_NAMESPACE
        self._claim(
            own,
            kind=kind,
            authority=Authority.DOCUMENTATION if is_new else Authority.REFERENCE,
            description=notes.description,
            owners=owners_of(notes),
            tags=notes.tags,
            attributes=attributes_of(notes) | {name: text for name, text in more.items() if text},
        )

    def _join(self, name: str, own: Match) -> None:
        """A path or URL need not be known yet, since it says all."""
        found = self._schemas.spelt(name)
        if not found and ("/" in name or "." in name):
            place = location_name(name, DEFAULT_NAMESPACE)
            found = (Match(place.key, place.key.name, ()),)
        elif not found:
            self._names.faults[name] = f"Nothing is named {name}."
        for other in (each for each in found if each.key != own.key):
            for end in (other, own):
                self._claim(end, ties=(Tie("merge", other.key, own.key),))

    def _datasets(self, given: Data) -> list[Match]:
        return [found for each in data_of(given) if (found := self._names.dataset(each.name))]

    def _learn(self, own: Match, given: Data, names: Sequence[str], label: str) -> None:
        """Beside stated features, the data has a say only through its rows."""
        data = self._datasets(given)
        sets = [each for each in data if each.kind == "feature_set" or each.features]
        known_faults = dict(self._names.faults)
        features = (
            self._names.features(names, data)
            if names
            else [f for d in sets for f in features_of(d)]
        )
        holders = list(dict.fromkeys((*data, *(each.dataset for each in features))))
        labels = self._names.features([label], holders) if label else []
        if len(data) < len(data_of(given)):
            # The columns of a dataset that is missing are no further mistakes.
            self._names.faults = known_faults
        unexplained = [Feature(each, None) for each in data if not features]
        self._feed(own, [*features, *labels, *unexplained])
        fed = {each.dataset.key for each in (*features, *labels, *unexplained)}
        for each in (each for each in data if each.key not in fed):
            self._link(each, own, Effect.ROWS, Coverage.NO_COLUMNS)

    def _feed(self, own: Match, features: Iterable[Feature]) -> None:
        for source, column in (each for each in features if each.dataset.key != own.key):
            self._link(source, own, Effect.VALUES, Coverage.TRACED if column else Coverage.UNKNOWN)
            if column is None:
                continue
            key = column.name.lower()
            self._claim(source, columns=(Column(column.key, column.name, "", Standing.USED),))
            made = Column(key, column.name, "", Standing.USED, Derivation.DERIVED)
            self._claim(own, columns=(made,))
            ends = source.key, column.key, own.key, key
            edge = ColumnEdge(*ends, Subtype.IDENTITY, learnt=Learnt.DECLARED, **self._where)
            self.facts.column_edges.append(edge)

    def _link(self, source: Match, own: Match, effect: Effect, coverage: Coverage) -> None:
        if source.key != own.key:
            self._claim(source)
            edge = DatasetEdge(
                source.key, own.key, effect, coverage, Learnt.DECLARED, **self._where
            )
            self.facts.dataset_edges.append(edge)

    def _claim(self, dataset: Match, **fields: Any) -> None:
        claim = Dataset(dataset.key, dataset.name, curated=True, **self._where, **fields)
        self._claims.setdefault(dataset.key, []).append(claim)
