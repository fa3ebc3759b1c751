"""Groups Power BI's files into documents. A model's folder is one, and a report's another."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from lineal.model.errors import LinealError
from lineal.sources.bi.documents import read_document
from lineal.sources.bi.loose_json import at
from lineal.sources.bi.model import Document, Elsewhere, Node
from lineal.sources.bi.power_query.connection_strings import settings_of
from lineal.sources.bi.powerbi import is_package, item_folder
from lineal.sources.bi.powerbi.model_nodes import model_nodes
from lineal.sources.bi.powerbi.packages import TOOL, package_document
from lineal.sources.bi.powerbi.report import layout_report, pbir_report
from lineal.sources.bi.powerbi.report_nodes import ReportNodes
from lineal.sources.bi.powerbi.tabular import Model, json_of, model_of
from lineal.sources.bi.powerbi.tmdl import tmdl_model
from lineal.sources.protocol import Found, Location
from lineal.sources.text_files import MAX_FILE_BYTES, read_bytes, read_text
from lineal.sources.unreadable import unreadable

_WHOLE_PROJECT = "Scan the folder that holds the whole project, or save it again in Power BI."


def read_files(location: Location) -> Iterator[Found]:
    places: dict[Path, None] = {}
    for file in location.files:
        try:
            places |= dict.fromkeys(_places(file, is_named=file == location.path))
        except LinealError as error:
            yield unreadable(_key(location, file), _key(location, file), error)
    for place in places:
        key = _key(location, place)
        yield read_document(location, key, partial(_document, location, place))


def _key(location: Location, place: Path) -> str:
    path = Path(os.path.relpath(place, location.folder)).as_posix()
    return f"{path}/" if place.is_dir() else path


def _places(file: Path, is_named: bool) -> list[Path]:
    """The files and folders that are documents, which this file stands for."""
    suffix = file.suffix.lower()
    if suffix == ".pbip":
        return _project(file) if is_named else []
    if suffix in (".pbix", ".pbit"):
        return [file]
    if folder := item_folder(file):
        return [folder]
    if suffix == ".tmdl":
        tops = (each for each in file.parents[:3] if (each / "model.tmdl").is_file())
        top = next(tops, file)
        return [top.parent if top.name == "definition" else top]
    is_in_item = suffix.startswith(".pbi") or (file.parent / "definition.pbism").is_file()
    return [file.parent if is_in_item else file]


def _project(file: Path) -> list[Path]:
    paths = (at(each, "report", "path") for each in at(_json(file), "artifacts") or ())
    reports = [_beside(file.parent, path) for path in paths if isinstance(path, str)]
    if not reports or not all(each.is_dir() for each in reports):
        raise LinealError(f"The report folder of {file.name} is missing.", _WHOLE_PROJECT)
    models = filter(None, map(_model_folder, reports))
    return [*(each for each in models if each.is_dir()), *reports]


def _beside(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path.replace("\\", "/")))


def _bytes(file: Path) -> bytes:
    return read_bytes(file, MAX_FILE_BYTES, "Split it into smaller reports or models.")


def _json(file: Path) -> Any:
    return json_of(_bytes(file), file.name) if file.is_file() else {}


def _model_folder(report: Path) -> Path | None:
    path = at(_json(report / "definition.pbir"), "datasetReference", "byPath", "path")
    return _beside(report, path) if isinstance(path, str) else None


def _name(place: Path) -> str:
    """As it is published, since reports that connect to a model call it that."""
    shown = at(_json(place / ".platform"), "metadata", "displayName")
    older = at(_json(place / "item.metadata.json"), "displayName")
    is_nameless = place.name.lower() in ("model.bim", "database.bim", "model.tmdl")
    return str(shown or older or (place.parent.name if is_nameless else place.stem))


def _document(location: Location, place: Path) -> Document:
    key = _key(location, place)
    if place.suffix.lower() in (".pbix", ".pbit") or is_package(place):
        return package_document(place, key)
    if place.suffix.lower() == ".report" or (place / "definition.pbir").is_file():
        nodes = _report(location, place)
    else:
        nodes = model_nodes(_model(location, place), (_name(place),), {})
    # A folder that is scanned by itself has a key that tells it from no other.
    return Document(TOOL, key, tuple(nodes), home=place.name if key.endswith("./") else "")


def _model(location: Location, place: Path) -> Model:
    inside = sorted(place.iterdir()) if place.is_dir() else [place]
    if bim := next((each for each in inside if each.suffix.lower() == ".bim"), None):
        content = at(_json(bim), "model")
        if content is None:
            message = f"{bim.name} holds no tabular model."
            raise LinealError(message, "Save it at compatibility level 1200 or higher.")
        return model_of(content, bim.name)
    top = place / "definition" if (place / "definition").is_dir() else place
    files = sorted(top.rglob("*.tmdl")) if place.is_dir() else [place]
    files = [each for each in files if each.parent.name not in ("cultures", "TMDLScripts")]
    if not files:
        raise LinealError(f"{place.name} has no model.bim and no TMDL files.", _WHOLE_PROJECT)
    return tmdl_model({_key(location, each): read_text(each) for each in files})


def _report(location: Location, folder: Path) -> list[Node]:
    key, top = _key(location, folder), folder / "definition"
    if top.is_dir():
        names = {each.relative_to(top).as_posix() for each in top.rglob("*.json")}
        report = pbir_report(names, lambda each: _bytes(top / each), _key(location, top))
    else:
        report = layout_report(_bytes(folder / "report.json"), f"{key}report.json")
    home = _model_folder(folder)
    model, near = (_name(home), _key(location, home)) if home else (_connected(folder), "")
    near = near.removeprefix("../")
    return list(
        ReportNodes(report, _name(folder), lambda t: Elsewhere((model, t), near), {}).nodes()
    )


def _connected(report: Path) -> str:
    given = at(_json(report / "definition.pbir"), "datasetReference", "byConnection")
    settings = settings_of(at(given, "connectionString") or "")
    identifier = settings.get("semanticmodelid") or at(given, "pbiModelDatabaseName")
    return settings.get("initial catalog") or identifier or _name(report)
