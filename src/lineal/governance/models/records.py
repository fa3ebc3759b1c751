"""What is told of models, their versions and what puts them at risk."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from lineal.governance.gaps import Gap
from lineal.monitoring.records import PathStep


@dataclass(slots=True)
class ModelVersion:
    """What one training wrote. One that was given no number goes by the end of its run's id.

    It has a `run_id` unless only YAML tells of it.
    """

    version: str
    trained: datetime | None
    job: str | None
    run_id: str | None
    parameters: dict[str, str]
    metrics: dict[str, float]


@dataclass(slots=True)
class PersonalInput:
    """A tag of personal data that reaches the model through this column of the dataset `name`.

    It is not `certain` if a step on the way has no column lineage, or the features are not known.
    """

    name: str
    column: str | None
    tag: str
    masked: bool
    certain: bool
    origin: str


@dataclass(slots=True)
class ModelRisk:
    """A fault upstream, with the path from it to the model.

    `trained_during` are the versions that were trained while it lasted.
    """

    sign: str
    name: str
    column: str | None
    reason: str
    since: datetime
    ongoing: bool
    effect: str
    path: list[PathStep]
    trained_during: list[str]
    incident: int | None = None


@dataclass(slots=True)
class ModelSummary:
    """`versions` are the newest of `version_count`. The rest is about the first of them."""

    name: str
    id: str
    owners: list[str]
    risk_class: str | None
    versions: list[ModelVersion]
    version_count: int
    feature_sets: list[str]
    personal_data: list[PersonalInput]
    risks: list[ModelRisk]


@dataclass(slots=True)
class Models:
    """Those at risk come first."""

    models: list[ModelSummary]


@dataclass(slots=True)
class TrainingData:
    """`basis` says how its version is known: stated, or by the last `run` or Iceberg `snapshot`.

    `rows` were read or held, and `rows_written` by the run that `job`, `run_id` and `written` tell
    of. `other_personal` are its personal columns that are no features.
    """

    name: str
    id: str | None
    version: str | None = None
    basis: Literal["stated", "snapshot", "run", "unknown"] = "unknown"
    rows: int | None = None
    rows_written: int | None = None
    job: str | None = None
    run_id: str | None = None
    written: datetime | None = None
    writes_since: int = 0
    other_personal: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ModelFeature:
    """A column of the dataset `name`, and the source columns that gave it its values.

    It is a `candidate` where the features are not known. `sources_now` is null if unchanged.
    """

    name: str
    column: str | None
    id: str
    role: Literal["feature", "label", "candidate"]
    sources: list[str]
    sources_now: list[str] | None = None


@dataclass(slots=True)
class ModelStep:
    """A dataset on the way of the features' values. `inputs` are the ids of those that feed it."""

    name: str
    kind: str
    id: str
    inputs: list[str]


@dataclass(slots=True)
class TrainingCheck:
    """A check's last result before the training, or one of the training itself."""

    check: str
    name: str | None
    column: str | None
    passed: bool
    at: datetime


@dataclass(slots=True)
class UpstreamChange:
    name: str
    column: str | None
    message: str
    at: datetime
    revision: int


@dataclass(slots=True)
class ModelRun:
    """A training that failed, or a run that read the model."""

    job: str
    run_id: str
    state: str
    at: datetime


@dataclass(slots=True)
class ModelConsumer:
    """A dataset below the model, or a job or person that reads it or one of those."""

    name: str
    kind: str
    id: str | None = None
    owners: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ActPoint:
    """What a point of the EU AI Act asks, paraphrased. With no `evidence` it is not recorded."""

    article: int
    point: str
    asks: str
    evidence: list[str]


@dataclass(slots=True)
class ModelReport:
    """About one `version`, which is null if none is recorded. `versions` are the newest of all.

    The lineage is that of `lineage_revision`, which is null for a training before the first.
    `uses` are the newest of the `use_count` runs that read this version.
    """

    name: str
    id: str
    notice: str
    description: str | None
    owners: list[str]
    purpose: str | None
    limitations: str | None
    human_oversight: str | None
    risk_class: str | None
    update_frequency: str | None
    version: ModelVersion | None
    versions: list[ModelVersion]
    version_count: int
    failed_trainings: list[ModelRun]
    lineage_revision: int | None
    data: list[TrainingData]
    feature_sets: list[str]
    features: list[ModelFeature]
    lineage: list[ModelStep]
    personal_data: list[PersonalInput]
    checks: list[TrainingCheck]
    faults_at_training: list[ModelRisk]
    changes: list[UpstreamChange]
    risks: list[ModelRisk]
    consumers: list[ModelConsumer]
    uses: list[ModelRun]
    use_count: int
    articles: list[ActPoint]
    gaps: list[Gap]
    revision: int
    made: datetime
