"""Models and feature sets, as YAML declares them."""

import math
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from lineal.sources.curated import Curation, Name, Notes
from lineal.sources.strict import Strict

# YAML would read the version 1.10 as 1.1, so these keys of a model are taken as they are written.
VERBATIM = {"models": ("version", "trained_at")}


class CuratedData(Strict, frozen=True, kw_only=True):
    name: Name
    version: str = ""
    rows: Annotated[int, Meta(ge=0)] | None = None


Data = tuple[CuratedData | Name, ...] | Name


def data_of(given: Data) -> list[CuratedData]:
    listed = (given,) if isinstance(given, str) else given
    return [CuratedData(name=each) if isinstance(each, str) else each for each in listed]


class CuratedVersion(Strict, frozen=True, kw_only=True):
    """Its data, features and label are the model's, unless it gives its own."""

    version: Name
    trained_at: str = ""
    data: Data = ()
    features: tuple[Name, ...] = ()
    label: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, self.metrics.values())):
            raise ValueError("A metric must be a finite number")
        try:
            _ = self.trained
        except (ValueError, OverflowError):
            example = "Write it like 2026-01-31 or 2026-01-31T09:30Z"
            raise ValueError(f"trained_at {self.trained_at!r} is not a time. {example}") from None

    @property
    def trained(self) -> datetime | None:
        """A time without a zone is in UTC."""
        time = datetime.fromisoformat(self.trained_at) if self.trained_at else None
        return time and (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))


class CuratedFeatureSet(Notes, frozen=True, kw_only=True):
    name: Name
    data: tuple[Name, ...] | Name = ()
    features: tuple[Name, ...] = ()


class CuratedModel(Notes, frozen=True, kw_only=True):
    """`artifacts` are other names of it, such as the file that a training run writes."""

    name: Name
    limitations: str | tuple[str, ...] = ""
    human_oversight: str | tuple[str, ...] = ""
    risk_class: Literal["", "prohibited", "high", "limited", "minimal"] = ""
    artifacts: tuple[Name, ...] = ()
    data: Data = ()
    features: tuple[Name, ...] = ()
    label: str = ""
    versions: tuple[CuratedVersion, ...] = ()


class CurationFile(Curation, frozen=True, kw_only=True):
    feature_sets: tuple[CuratedFeatureSet, ...] = ()
    models: tuple[CuratedModel, ...] = ()
