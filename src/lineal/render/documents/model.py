"""A model's version, traced to its data, under Articles 12 to 14 of the EU AI Act."""

from collections.abc import Iterator
from dataclasses import replace

from lineal.governance.models.articles import TITLES, data_version
from lineal.governance.models.records import ModelReport
from lineal.model.phrases import counted, some_of
from lineal.render.documents import model_tables as tables
from lineal.render.documents.gaps import gaps_section
from lineal.render.documents.model_tables import NOT_RECORDED, when
from lineal.render.documents.parts import (
    Arrow,
    Box,
    Cell,
    Diagram,
    Document,
    Section,
    Tone,
    facts,
    listing,
)
from lineal.render.models import personal_counts

_MOST_NAMED = 3
_BELOW = {
    12: (tables.versions, tables.checks, tables.past_faults, tables.changes, tables.uses),
    13: (tables.data, tables.features, tables.personal_data, tables.figures),
    14: (tables.risks, tables.consumers),
}


def document(result: ModelReport) -> Document:
    version, revision = result.version, result.lineage_revision
    about = facts(
        ("Description", result.description),
        ("Trained", (when(version.trained) or NOT_RECORDED) if version else None),
        ("Declared risk class", result.risk_class or NOT_RECORDED),
        ("Feature sets", ", ".join(result.feature_sets)),
        ("Lineage", f"As of revision {revision}" if revision else "The earliest that is known"),
        ("Revision", result.revision),
        ("Made", when(result.made)),
    )
    subject = f"{result.name}, version {version.version}" if version else result.name
    sections = [
        *(Section(paragraphs=[result.notice]), *_diagram(result)),
        *(*_articles(result), gaps_section(result.gaps)),
    ]
    summary = Cell(" ".join(_summary(result)), "bad" if result.risks else "plain")
    return Document("Model traceability", subject, summary, about, sections)


def _summary(result: ModelReport) -> Iterator[str]:
    named = [f"{each.name} ({data_version(each)})" for each in result.data]
    count = sum(each.role == "feature" for each in result.features)
    through = f"through {counted(count, 'feature')}" if count else "through unknown features"
    if not result.data:
        yield "No training data is recorded."
    elif result.version:
        yield f"Trained on {some_of(named, _MOST_NAMED)}, {through}."
    else:
        names = some_of([each.name for each in result.data], _MOST_NAMED)
        yield f"No version is recorded. The model draws on {names}, {through}."
    if result.personal_data:
        yield f"Columns with personal data: {personal_counts(result.personal_data)}."
    elif result.data:
        yield "No tag of personal data reaches it."
    if result.risks:
        yield f"It is at risk from {counted(len(result.risks), 'fault')} upstream."
    if count := sum(gap.on_path for gap in result.gaps):
        yield f"{counted(count, 'gap')} could hide more."


def _diagram(result: ModelReport) -> Iterator[Section]:
    tones: dict[str | None, Tone] = {each.path[0].id: "bad" for each in result.risks}
    tones[result.id] = "code"
    steps = result.lineage[::-1]
    boxes = [Box(s.id, s.name, s.kind.replace("_", " "), tones.get(s.id, "plain")) for s in steps]
    if arrows := [Arrow(source, each.id) for each in steps for source in each.inputs]:
        legend = (
            "The values of the features and the label flow downwards to the model, which is blue. "
            "A dataset with a fault is red. Those that only decide rows are not drawn."
        )
        yield Section("Diagram", paragraphs=[legend], diagram=Diagram(boxes, arrows))


def _articles(result: ModelReport) -> Iterator[Section]:
    for number, title in TITLES.items():
        rows = [
            (each.point, each.asks, "\n".join(each.evidence) or NOT_RECORDED)
            for each in result.articles
            if each.article == number
        ]
        yield listing(f"Article {number}: {title}", ("Point", "It asks", "Evidence"), rows, "")
        yield from (replace(section(result), level=2) for section in _BELOW[number])
