"""Each model and feature set in YAML is an origin of its own, so that others can refer to it."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from lineal.model.facts import Definition
from lineal.sources.curated_models import CuratedFeatureSet, CuratedModel, CuratedVersion
from lineal.sources.yaml_files import Document, YamlError

MODEL_KEY = "#model "
_SET_KEY = "#feature set "


class Declaration(Struct, frozen=True, omit_defaults=True):
    """Of a `model` or else of a `feature_set`. `lines` has the line of each text in it."""

    file: str
    line: int
    lines: dict[str, int]
    feature_set: CuratedFeatureSet | None = None
    model: CuratedModel | None = None


def declaration_of(definition: Definition) -> Declaration | None:
    content = definition.content.get("declaration")
    return msgspec.convert(content, Declaration) if content else None


def declarations(
    models: Sequence[CuratedModel], sets: Sequence[CuratedFeatureSet], document: Document, file: str
) -> Iterator[tuple[str, dict[str, object]]]:
    """The key and content of each definition."""

    def content(section: str, index: int, **what: Any) -> dict[str, object]:
        place = file, document.line(section, index), document.lines_of_texts(section, index)
        whole = Declaration(*place, **what)
        return {"declaration": msgspec.json.decode(msgspec.json.encode(whole))}

    _require_distinct(sets, document, file, "feature_sets")
    _require_distinct(models, document, file, "models")
    for index, each in enumerate(sets):
        yield f"{file}{_SET_KEY}{each.name}", content("feature_sets", index, feature_set=each)
    for index, model in enumerate(models):
        _require_distinct(model.versions, document, file, "models", index, "versions")
        yield f"{file}{MODEL_KEY}{model.name}", content("models", index, model=model)


def _require_distinct(
    listed: Sequence[CuratedModel | CuratedFeatureSet | CuratedVersion],
    document: Document,
    file: str,
    *steps: str | int,
) -> None:
    seen = set()
    for index, each in enumerate(listed):
        name = f"version {each.version}" if isinstance(each, CuratedVersion) else each.name
        if name.lower() in seen:
            line = document.line(*steps, index)
            raise YamlError(file, line, f"{name} is listed twice", "Join the two entries.")
        seen.add(name.lower())
