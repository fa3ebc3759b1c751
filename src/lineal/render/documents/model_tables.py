"""The tables of a model's report."""

from datetime import datetime

from lineal.governance.models.articles import data_version
from lineal.governance.models.records import ModelReport, ModelRisk, TrainingData
from lineal.model.phrases import dotted, in_utc
from lineal.render.documents.parts import Cell, Section, listing
from lineal.render.models import path_text, personal_state, trained_text

NOT_RECORDED = Cell("Not recorded", "warn")
_BASES = {
    "stated": "Stated for the training",
    "snapshot": "The last Iceberg commit before it",
    "run": "The last run that wrote it before",
    "unknown": "",
}


def when(time: datetime | None) -> str:
    return in_utc(time) if time else ""


def _place(name: str | None, column: str | None, id: str | None = None) -> Cell:
    return Cell(dotted(name, column), "code", id)


def _newest(shown: int, total: int) -> str:
    return f"The newest {shown:,} of {total:,}." if total > shown else ""


def versions(result: ModelReport) -> Section:
    rows: list[tuple[Cell | str | None, ...]] = [
        (
            each.version + " (this one)" * (each == result.version),
            *(when(each.trained), each.job or "Declared in YAML", Cell(each.run_id or "", "code")),
        )
        for each in result.versions
    ]
    rows += [
        (Cell(f"None: {each.state}", "dim"), when(each.at), each.job, Cell(each.run_id, "code"))
        for each in result.failed_trainings
    ]
    intro = _newest(len(result.versions), result.version_count)
    return listing("Trainings", ("Version", "When", "Job", "Run"), rows, "Not recorded.", intro)


def checks(result: ModelReport) -> Section:
    rows = [
        (
            Cell("passed", "good") if each.passed else Cell("failed", "bad"),
            *(each.check, _place(each.name, each.column), when(each.at)),
        )
        for each in result.checks
    ]
    intro = "The last result before it of each check on the way to the model, and its own."
    headings = "Result", "Check", "On", "When"
    return listing("Checks at the training", headings, rows, "Not recorded.", intro)


def _faults(title: str, faults: list[ModelRisk], empty: str) -> Section:
    rows = [
        (
            _place(each.name, each.column, each.path[0].id),
            each.reason + f" See incident {each.incident}." * bool(each.incident),
            Cell(when(each.since), "bad") if each.ongoing else f"{when(each.since)}, now over",
            *(path_text(each), trained_text(each)),
        )
        for each in faults
    ]
    return listing(title, ("Where", "Fault", "Since", "Path", "Versions"), rows, empty)


def past_faults(result: ModelReport) -> Section:
    is_dated = result.version and result.version.trained
    empty = "None is known." if is_dated else "Not recorded."
    return _faults("Faults upstream at the training", result.faults_at_training, empty)


def risks(result: ModelReport) -> Section:
    return _faults("Faults that put it at risk", result.risks, "None is known.")


def changes(result: ModelReport) -> Section:
    rows = [(when(c.at), c.revision, _place(c.name, c.column), c.message) for c in result.changes]
    headings, empty = ("When", "Revision", "Where", "Change"), "None is known in code or schemas."
    return listing("Changes upstream since the training", headings, rows, empty)


def uses(result: ModelReport) -> Section:
    rows = [
        (when(each.at), each.job, each.state, Cell(each.run_id, "code")) for each in result.uses
    ]
    intro = _newest(len(rows), result.use_count)
    headings = "When", "Job", "State", "Run"
    return listing("Runs that read it", headings, rows, "Not recorded.", intro)


def data(result: ModelReport) -> Section:
    rows = [
        (
            _place(each.name, None, each.id),
            Cell(data_version(each), "warn" if each.basis == "unknown" else "plain"),
            *(_basis(each), _rows(each), each.writes_since, ", ".join(each.other_personal)),
        )
        for each in result.data
    ]
    headings = "Dataset", "Version", "Known from", "Rows", "Writes since", "Personal, not used"
    return listing("Training data", headings, rows, "Not recorded.")


def _basis(each: TrainingData) -> str:
    return _BASES[each.basis] + f": {each.job}, {when(each.written)}" * bool(each.written)


def _rows(each: TrainingData) -> str:
    if each.rows is not None:
        return f"{each.rows:,}"
    return "unknown" if each.rows_written is None else f"{each.rows_written:,} written"


def features(result: ModelReport) -> Section:
    rows = [
        (
            *(_place(each.name, each.column, each.id), each.role),
            Cell(", ".join(each.sources), "code"),
            None
            if each.sources_now is None
            else Cell(", ".join(each.sources_now) or "gone", "warn"),
        )
        for each in result.features
    ]
    intro = "As the lineage stood at the training. A count or a constant is its own source."
    headings = "Column", "Role", "Source columns", "Now, if changed"
    return listing("Features", headings, rows, "Not recorded.", intro)


def personal_data(result: ModelReport) -> Section:
    rows = [
        (
            *(_place(each.name, each.column), each.tag),
            *(
                Cell(personal_state(each), "warn" if each.masked else "bad"),
                Cell(each.origin, "code"),
            ),
        )
        for each in result.personal_data
    ]
    intro = "Today's tags, followed along the lineage of the training."
    empty = "No tag of personal data reaches its features."
    return listing("Personal data", ("Column", "Tag", "Arrives", "Tagged at"), rows, empty, intro)


def figures(result: ModelReport) -> Section:
    metrics = result.version.metrics if result.version else {}
    parameters = result.version.parameters if result.version else {}
    rows = [("metric", name, f"{value:g}") for name, value in sorted(metrics.items())]
    rows += [("parameter", name, value) for name, value in sorted(parameters.items())]
    return listing("Metrics and parameters", ("Kind", "Name", "Value"), rows, "Not recorded.")


def consumers(result: ModelReport) -> Section:
    rows = [(_place(c.name, None, c.id), c.kind, ", ".join(c.owners)) for c in result.consumers]
    headings = "Consumer", "Kind", "Owners"
    return listing("What consumes its predictions", headings, rows, "Not recorded.")
