"""What a version was trained on: its data, its features and its label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lineal.governance.gaps import Gap
from lineal.governance.models.finding import is_feature_set
from lineal.governance.models.versions import Training, declarations_of
from lineal.graph.lookup import datasets_named
from lineal.graph.reported import graph_keys
from lineal.model.datasets import FEATURES, MODELS_NAMESPACE, Dataset
from lineal.model.edges import Learnt, Subtype
from lineal.model.merging import is_missing
from lineal.model.names import DatasetKey
from lineal.model.runs import time_of
from lineal.scan.projecting import folded
from lineal.schemas.view import Match, ShapeColumn
from lineal.sources.curated_models import CuratedVersion, data_of
from lineal.sources.model_declarations import Declaration
from lineal.sources.model_features import FeatureNames
from lineal.sources.openlineage import learning
from lineal.sources.openlineage.definitions import lineage_of
from lineal.sources.openlineage.folding import FoldedRun, Touched
from lineal.sources.openlineage.measures import volume_of
from lineal.sources.openlineage.naming import named
from lineal.sources.openlineage.stated import Names, stated_by
from lineal.store.snapshot import Snapshot

Role = Literal["feature", "label", "candidate"]


@dataclass(slots=True)
class Read:
    version: str = ""
    rows: int | None = None


class Input(NamedTuple):
    """A column by its name or, with none, all of a dataset."""

    dataset: DatasetKey
    column: str
    role: Role = "feature"


@dataclass(slots=True)
class Inputs:
    """`revision` was current when the training began, and is 0 before the first."""

    revision: int
    data: dict[DatasetKey, Read] = field(default_factory=dict)
    stated: list[Input] = field(default_factory=list)
    # The names in a model's signature, which are sought among the data's columns.
    signature: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    def has(self, role: Role) -> bool:
        return any(each.role == role for each in self.stated)

    def read(self, key: DatasetKey, version: str = "", rows: int | None = None) -> None:
        own = self.data.setdefault(key, Read())
        own.version, own.rows = own.version or version, rows if own.rows is None else own.rows


def inputs_of(snapshot: Snapshot, model: Dataset, training: Training | None) -> Inputs:
    """The run's word goes first, then YAML's, then the graph's."""
    began = training.began if training else None
    found = Inputs(snapshot.revision if began is None else snapshot.revision_at(time_of(began)))
    if training and training.run and training.output:
        _add_reported(found, snapshot, training.run, training.output)
    _add_declared(found, snapshot, model, training.declared if training else None)
    if not found.has("feature"):
        _add_drawn(found, snapshot, model, training is not None)
    for each in found.stated:
        found.read(each.dataset)
    if found.data.pop(model.key, None) and training:
        message = "It goes on from an earlier version, so it holds what that was trained on too."
        found.gaps.append(Gap("continued", message, "See that version's report.", model.name))
    logical = [key for key in found.data if key.namespace == MODELS_NAMESPACE]
    logical = [key for key, each in snapshot.datasets(logical).items() if is_feature_set(each)]
    past = snapshot.at(found.revision)
    for edge in past.dataset_edges("target", logical) or snapshot.dataset_edges("target", logical):
        found.read(snapshot.goes_by([edge.source]).get(edge.source, edge.source))
    return found


def _add_reported(found: Inputs, snapshot: Snapshot, run: FoldedRun, output: Touched) -> None:
    """A step that names no input was given those of its pipeline."""
    above = [] if run.inputs else list(snapshot.log.runs([run.parent_id or ""]).values())
    readers = [run, *folded(snapshot.log, above).values()]
    reads = [each for reader in readers for each in reader.inputs.values()]
    keys = graph_keys(snapshot, [each.raw for each in reads])
    for each in reads:
        key, version = named(*each.raw).key, learning.version_in(each.facets)
        if not version and learning.is_model(key, each.facets):
            version = learning.version_in_path(key.name)
        found.read(keys.get(each.raw, key), version, volume_of(each).rows)
    lineage = lineage_of(run)
    names = Names([*lineage.inputs, *lineage.outputs], snapshot.namespace_rules().get)
    stated, own = stated_by(lineage, names), names.of(output.raw)
    sources = [source.key for source, target in stated.pairs if target == own]
    known, label = snapshot.goes_by(sources), learning.label_in(run.facets)
    for key in sources:
        found.read(known.get(key, key))
    for flow in (each for each in stated.flows if each.target == own and each.target_column):
        role: Role = "label" if flow.target_column == label else "feature"
        key = known.get(flow.source.key, flow.source.key)
        found.stated.append(Input(key, flow.source_column, role))
    found.signature = learning.signature_in(output.facets)


def _add_declared(
    found: Inputs, snapshot: Snapshot, model: Dataset, version: CuratedVersion | None
) -> None:
    """What YAML said of the model at the time goes before what it says now."""
    past = snapshot.at(found.revision)
    today, then = (_fullest(declarations_of(side, model)) for side in (snapshot, past))
    is_then = bool(then and then.model and then.model.features and not version)
    if not (declaration := then if is_then else today) or not (declared := declaration.model):
        return
    names = FeatureNames(lambda name: _matches(snapshot, past, name))
    for each in data_of((version and version.data) or (() if found.data else declared.data)):
        if match := names.dataset(each.name):
            found.read(match.key, each.version, each.rows)
    data = [*map(_as_match, snapshot.datasets(found.data, columns=True).values())]
    if not found.has("feature"):
        features = names.features((version and version.features) or declared.features, data)
        found.stated += [Input(d.key, c.name if c else "") for d, c in features]
        data += [d for d, _ in features if d.key not in found.data]
        if is_then and not (today and today.model and today.model.features == declared.features):
            message = "The declared features have changed since. Those of the time are shown."
            found.gaps.append(Gap("features-changed", message, "Pin them under `versions:`."))
    if (label := (version and version.label) or declared.label) and not found.has("label"):
        labels = names.features([label], list({each.key: each for each in data}.values()))
        found.stated += [Input(d.key, c.name, "label") for d, c in labels if c]
    for name, fault in names.faults.items():
        place = declaration.file, declaration.lines.get(name, declaration.line)
        found.gaps.append(Gap("unknown-name", fault, "Correct it, or scan it.", None, *place))


def _fullest(declarations: list[Declaration]) -> Declaration | None:
    return max(
        declarations, key=lambda each: bool(each.model and each.model.features), default=None
    )


def _matches(snapshot: Snapshot, past: Snapshot, name: str) -> list[Match]:
    """With the columns of the time, as a feature may have been dropped since."""
    then = past.datasets(datasets_named(past, name), columns=True)
    today = snapshot.datasets(datasets_named(snapshot, name), columns=True) or then
    return [_as_match(dataset, then.get(key)) for key, dataset in today.items()]


def _as_match(dataset: Dataset, then: Dataset | None = None) -> Match:
    had = then.columns if then else ()
    every = had if had and dataset.kind == "feature_set" else (*had, *dataset.columns)
    columns = tuple({each.key: ShapeColumn(each.key, each.name) for each in every}.values())
    features = (then and then.attributes.get(FEATURES)) or dataset.attributes.get(FEATURES, ())
    return Match(dataset.key, dataset.name, columns, (), dataset.kind, dataset.open, (*features,))


def _add_drawn(found: Inputs, snapshot: Snapshot, model: Dataset, is_version: bool) -> None:
    """From SQL, an exposure or a link. The edges of other runs are those of other versions."""
    edges = snapshot.column_edges("target", [model.key])
    own = (e for e in edges if e.learnt in (Learnt.PARSED, Learnt.MANUAL))
    found.stated += [Input(*e[:2]) for e in own if e.subtype is not Subtype.MENTION and e[3]]
    for link in () if found.data else snapshot.dataset_edges("target", [model.key]):
        if not (is_version and link.learnt in (Learnt.REPORTED, Learnt.INFERRED)):
            found.read(link.source)


def columns_of(inputs: Inputs, datasets: dict[DatasetKey, Dataset]) -> list[Input]:
    """By their keys. Without stated features, any column of the data may be one."""
    stated = [*inputs.stated]
    data = [datasets[key] for key in inputs.data if key in datasets]
    if not inputs.has("feature"):
        wanted = {name.lower() for name in inputs.signature}
        signed = [Input(d.key, c.key) for d in data for c in d.columns if c.name.lower() in wanted]
        stated += signed or _implied(data)
    keyed = [each._replace(column=_key(datasets.get(each[0]), each.column)) for each in stated]
    labels = {each[:2] for each in keyed if each.role == "label"}
    own = dict.fromkeys(each for each in keyed if each.role == "label" or each[:2] not in labels)
    return sorted(own, key=lambda each: each.role == "label")


def _implied(data: list[Dataset]) -> Iterator[Input]:
    sets = [each for each in data if is_feature_set(each) and each.columns]
    for each in sets:
        names: Iterable[str] = each.attributes.get(FEATURES) or (c.key for c in each.columns)
        yield from (Input(each.key, name) for name in names)
    behind = any(each.key.namespace == MODELS_NAMESPACE for each in sets)
    for each in () if behind else (each for each in data if each not in sets):
        is_vague = not each.columns or (each.open and each.kind != "model")
        names = [*(c.key for c in each.columns if not is_missing(c, each)), *[""] * is_vague]
        yield from (Input(each.key, name, "candidate") for name in names)


def _key(dataset: Dataset | None, name: str) -> str:
    alike = [c for c in (dataset.columns if dataset else ()) if c.name.lower() == name.lower()]
    exact = [c for c in alike if name in (c.name, c.key)]
    return (exact or alike)[0].key if alike else name.lower()
