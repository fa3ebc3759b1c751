"""The traceability report of one version of a model."""

from collections.abc import Iterator
from datetime import UTC, datetime

from lineal.governance.gaps import Gap, cut_short, gaps_around
from lineal.governance.models import evidence
from lineal.governance.models.articles import NOTICE, articles
from lineal.governance.models.data_versions import training_data
from lineal.governance.models.finding import model_named
from lineal.governance.models.listing import Study
from lineal.governance.models.past_graph import PastGraph
from lineal.governance.models.records import ModelFeature, ModelReport, TrainingData
from lineal.governance.models.risks import Faults, lingering
from lineal.governance.models.versions import MOST_LISTED
from lineal.graph.tags.spelling import is_personal
from lineal.graph.tags.stated import statements
from lineal.graph.walk import DEFAULT_LIMIT
from lineal.model.datasets import Authority
from lineal.model.merging import is_missing
from lineal.model.phrases import in_utc, some_of
from lineal.store.snapshot import Snapshot

_RECORD_IT = "Use `record_training`, or give it under `models:` in lineal.yml."


def model(snapshot: Snapshot, name: str, *, version: str | None = None) -> ModelReport:
    """What a model's version was trained on, arranged by Articles 12 to 14 of the EU AI Act.

    `version` is its number or its run's id, and by default the newest.
    """
    study = Study(snapshot, model_named(snapshot, name), None if version is None else str(version))
    own, trainings, training, then = study.model, study.trainings, study.training, study.then
    data, overlapping = training_data(snapshot, study.inputs, then, training)
    faults = Faults(snapshot, {*study.now.datasets, *then.datasets})
    past = faults.at_training(then, training)
    uses = evidence.uses_of(snapshot, trainings, training)
    began, ways = training and training.began, (then, study.now)
    notes = ("purpose", "limitations", "human_oversight", "risk_class", "update_frequency")
    purpose, limitations, oversight, risk_class, frequency = map(study.note, notes)
    report = ModelReport(
        *(own.name, own.key.uuid, NOTICE, own.description or None, list(own.owners)),
        *(purpose, limitations, oversight, risk_class, frequency),
        version=training.record if training else None,
        versions=trainings.records,
        version_count=len(trainings.versions),
        failed_trainings=trainings.failed[:MOST_LISTED],
        lineage_revision=study.inputs.revision or None,
        data=data,
        feature_sets=then.feature_sets,
        features=list(_features(study)),
        lineage=then.steps(),
        personal_data=then.personal_data(),
        checks=evidence.checks_before(snapshot, then, training) if training else [],
        faults_at_training=past,
        changes=evidence.changes_since(snapshot, study.inputs, ways, began) if began else [],
        risks=faults.risks(study.now, trainings.versions) + lingering(past),
        consumers=evidence.consumers_of(snapshot, own),
        uses=uses[:MOST_LISTED],
        use_count=len(uses),
        articles=[],
        gaps=[
            *_version_gaps(study),
            *_data_gaps(study, data, overlapping),
            *_unknown_names(study),
            *_lineage_gaps(snapshot, study),
        ],
        revision=snapshot.revision,
        made=datetime.now(UTC),
    )
    report.articles = articles(report)
    return report


def _features(study: Study) -> Iterator[ModelFeature]:
    namer = study.then.namer
    for each in study.then.inputs:
        key, then, now = each.dataset, study.then.sources(each), study.now.sources(each)
        is_gone = each.column and not study.now.namer.column_fact(key, each.column)
        now = [] if is_gone and namer.column_fact(key, each.column) else now
        name, column = namer.dataset(key), namer.column(key, each.column)
        yield ModelFeature(name, column, key.uuid, each.role, then, None if now == then else now)


def _version_gaps(study: Study) -> Iterator[Gap]:
    training, name = study.training, study.model.name
    if training is None:
        message = "No finished training is recorded, so this is the model as it is declared today."
        yield Gap("no-version", message, _RECORD_IT, name)
        return
    number = training.record.version
    if training.began is None:
        message = f"It is not known when version {number} was trained, so today's lineage is shown."
        yield Gap("no-training-time", message, "Give it a `trained_at`.", name)
    if (count := sum(each.record.version == number for each in study.trainings.versions)) > 1:
        message = f"{count:,} runs wrote version {number}. This report is about one of them."
        yield Gap("reused-version", message, "Give a run's id as the version.", name)


def _data_gaps(study: Study, data: list[TrainingData], overlapping: list[str]) -> Iterator[Gap]:
    name = study.model.name
    yield from study.inputs.gaps
    if not data:
        yield Gap("no-training-data", "No training data is recorded.", _RECORD_IT, name)
    if any(each.role == "candidate" for each in study.then.inputs):
        message = "The features are not recorded, so any column of the data may be one."
        yield Gap("no-features", message, _RECORD_IT, name)
    hint = "State the version that the training reads."
    for each in (each for each in data if each.basis == "unknown" and study.training):
        message = f"No version of {each.name} is stated, and no run wrote it before the training."
        yield Gap("unknown-data-version", message, hint, each.name)
    for other in overlapping:
        message = f"{other} was written while the training may have been reading it."
        yield Gap("written-during-training", message, hint, other)


def _unknown_names(study: Study) -> Iterator[Gap]:
    """A training can name anything, and a mistyped name hides the real one's personal data."""
    then, hint = study.then, "Correct the name, or scan what makes it."
    fed = {edge.target for edge in then.graph.dataset_edges("target", then.datasets)}
    for key in study.inputs.data:
        own = then.namer.datasets[key]
        if own.authority is Authority.REFERENCE and key not in fed:
            message = f"Nothing defines or feeds {own.name}, so it is not known what it holds."
            yield Gap("undefined-source", message, hint, own.name)
    for key, column, _ in (each for each in then.inputs if each.column):
        own, fact = then.namer.datasets[key], then.namer.column_fact(key, column)
        if not own.open and (fact is None or is_missing(fact, own)):
            message = f"{own.name} has no column {column}, so it is not known what that holds."
            yield Gap("unknown-name", message, hint, own.name)


def _lineage_gaps(snapshot: Snapshot, study: Study) -> Iterator[Gap]:
    then, name = study.then, study.model.name
    hint = "Scan before each training."
    if not study.inputs.revision:
        first = snapshot.revision_record(1).learnt_at
        message = (
            f"The training predates the first scan, of {in_utc(first)}. "
            "The earliest lineage that is known is shown, and may differ from that of the time."
        )
        yield Gap("before-first-scan", message, hint, name)
    elif isinstance(then.graph, PastGraph):
        later = sorted(then.namer.dataset(k) for k in then.graph.learnt_later if then.spot(k, ""))
        message = (
            f"The lineage of {some_of(later)} was learnt only after the training. "
            "It is shown as it was first seen."
        )
        yield from [Gap("learnt-later", message, hint, name)] if later else ()
    if not any(is_personal(each.tag) for each in statements(then.graph).tags):
        message = "Nothing is tagged as personal data, so none can be found."
        yield Gap("no-personal-tags", message, "Tag the source columns with `lineal tag`.", name)
    if then.walked.truncated:
        yield cut_short(DEFAULT_LIMIT)
    yield from gaps_around(then.graph, then.datasets, "upstream")
