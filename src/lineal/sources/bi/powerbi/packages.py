"""Reads a .pbix or a .pbit by the members of its zip."""

from collections.abc import Callable
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.model.problems import Code
from lineal.sources.bi.containers import Archive, opened_archive
from lineal.sources.bi.loose_json import at
from lineal.sources.bi.model import Document, Elsewhere, Flaw, Node, Source
from lineal.sources.bi.power_query.connection_strings import settings_of
from lineal.sources.bi.power_query.mashup import mashup_queries
from lineal.sources.bi.power_query.queries import query_nodes
from lineal.sources.bi.powerbi.data_model import AS_TEMPLATE, stored_model
from lineal.sources.bi.powerbi.model_nodes import levels_of, model_nodes, table_id
from lineal.sources.bi.powerbi.report import Report, layout_report, pbir_report
from lineal.sources.bi.powerbi.report_nodes import Levels, ReportNodes
from lineal.sources.bi.powerbi.tabular import Model, json_of, model_of

TOOL = "powerbi"
_PBIR = "Report/definition/"


def package_document(file: Path, key: str) -> Document:
    name = file.stem
    with opened_archive(file, file.name) as archive:
        report = _report(archive, file.name)
        has_mashup = "DataMashup" in archive
        mashup = mashup_queries(archive.read("DataMashup"), file.name) if has_mashup else {}
        remote = _remote_model(archive, file.name)
        try:
            model = _model(archive, file)
        except LinealError as error:
            flaw = Flaw(Code.UNSUPPORTED, error.message, error.hint)
            return Document(TOOL, key, _without_model(report, name, mashup), (flaw,))
    if model:
        nodes = model_nodes(model, (name,), mashup)
        return Document(TOOL, key, (*nodes, *_shown(report, name, table_id, levels_of(model))))
    if remote:
        return Document(TOOL, key, _shown(report, name, lambda t: Elsewhere((remote, t)), {}))
    if report is None and not mashup:
        raise LinealError(f"{file.name} holds no model and no report.", AS_TEMPLATE)
    return Document(TOOL, key, _without_model(report, name, mashup))


def _shown(
    report: Report | None, name: str, table_of: Callable[[str], Source], levels: Levels
) -> tuple[Node, ...]:
    return tuple(ReportNodes(report, name, table_of, levels).nodes()) if report else ()


def _without_model(report: Report | None, name: str, mashup: dict[str, str]) -> tuple[Node, ...]:
    """Only the model says which of a table's fields come from its query."""
    tables: dict[str, Node] = {}

    def table_of(table: str) -> str:
        key, reads = table_id(table), (f"m:{table}",) if table in mashup else ()
        message = f"The table {table} is known only by what the report uses of it."
        flaws = (Flaw(Code.UNSUPPORTED, message, AS_TEMPLATE),)
        tables[key] = Node(key, (name, table), "semantic_model", reads=reads, flaws=flaws)
        return key

    shown = _shown(report, name, table_of, {})
    return (*query_nodes(mashup, (name, "Queries")), *tables.values(), *shown)


def _model(archive: Archive, file: Path) -> Model | None:
    if "DataModelSchema" in archive:
        return model_of(json_of(archive.read("DataModelSchema"), file.name)["model"], file.name)
    return stored_model(file, archive.size("DataModel")) if "DataModel" in archive else None


def _report(archive: Archive, name: str) -> Report | None:
    if names := {each.removeprefix(_PBIR) for each in archive.names if each.startswith(_PBIR)}:
        return pbir_report(names, lambda each: archive.read(_PBIR + each))
    return (
        layout_report(archive.read("Report/Layout"), name) if "Report/Layout" in archive else None
    )


def _remote_model(archive: Archive, name: str) -> str:
    content = archive.read("Connections") if "Connections" in archive else b""
    text = at(json_of(content or b"{}", name), "Connections", 0, "ConnectionString")
    return settings_of(text or "").get("initial catalog", "")
