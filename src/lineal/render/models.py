"""The list of models for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from lineal.governance.models.records import ModelRisk, Models, ModelSummary, PersonalInput
from lineal.model.phrases import counted, dotted
from lineal.render.pieces import heading, moment, name, table, text

_MOST_RISKS = 8


def models_lines(found: Models, at_risk: bool) -> Iterator[RenderableType]:
    if found.models:
        headers = "model", "versions", "newest", "trained", "feature sets", "personal data"
        yield table([*headers, "risk class", ""], map(_row, found.models))
    elif at_risk:
        yield text("No model has a known fault upstream.")
    else:
        yield text("There are no models. Declare them under `models:` in lineal.yml, and scan.")
    for each in (each for each in found.models if each.risks):
        yield from heading(f"Faults above {each.name}", len(each.risks))
        for risk in each.risks[:_MOST_RISKS]:
            yield from _risk_lines(risk)
        if rest := each.risks[_MOST_RISKS:]:
            yield text((f"  … and {len(rest):,} more: see `lineal model {each.name}`.", "dim"))


def _row(model: ModelSummary) -> list[str | Text]:
    newest = model.versions[0] if model.versions else None
    return [
        *(name(model.name), f"{model.version_count:,}"),
        *((newest.version, moment(newest.trained)) if newest else ("", "")),
        *(", ".join(model.feature_sets), personal_counts(model.personal_data)),
        *(model.risk_class or "", text(("at risk" * bool(model.risks), "bold red"))),
    ]


def personal_counts(personal: list[PersonalInput]) -> str:
    """A column counts once, by its gravest tag."""
    states = {(each.name, each.column): personal_state(each) for each in reversed(personal)}
    listed = list(reversed(states.values()))
    return ", ".join(f"{listed.count(state):,} {state}" for state in dict.fromkeys(listed))


def personal_state(each: PersonalInput) -> str:
    return ("" if each.certain else "possibly ") + ("masked" if each.masked else "clear")


def path_text(risk: ModelRisk) -> str:
    return " → ".join(dotted(step.name, step.column) for step in risk.path)


def trained_text(risk: ModelRisk) -> str:
    if not (versions := risk.trained_during):
        return "No version was trained since it began."
    return f"Trained while it lasted: {counted(len(versions), 'version')} ({', '.join(versions)})."


def _risk_lines(risk: ModelRisk) -> Iterator[RenderableType]:
    notes = [f"since {moment(risk.since)}", "" if risk.ongoing else "now over"]
    notes += [f"by {risk.effect}", f"incident {risk.incident}" if risk.incident else ""]
    told = f"  ({', '.join(filter(None, notes))})", "dim"
    yield text("  ", name(risk.name, risk.column), f"  {risk.reason}", told)
    yield text((f"    {path_text(risk)}", "dim"))
    yield text((f"    {trained_text(risk)}", "yellow" if risk.trained_during else "dim"))
