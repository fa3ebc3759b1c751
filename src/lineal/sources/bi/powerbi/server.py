"""The service's semantic models, reports and dashboards. It tells nothing of visuals."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.model.errors import LinealError
from lineal.model.problems import Code
from lineal.sources.bi.documents import definition_of
from lineal.sources.bi.model import Document, Elsewhere, Flaw, Node
from lineal.sources.bi.powerbi import scanner
from lineal.sources.bi.powerbi.model_nodes import DATE_TABLES, model_nodes
from lineal.sources.bi.powerbi.packages import TOOL
from lineal.sources.bi.powerbi.tabular import Json, model_of
from lineal.sources.protocol import Found, Site, Unread

_KINDS = ("datasets", "reports", "dashboards")
_DETAIL = (
    "Turn on the tenant settings for detailed metadata and for DAX and mashup expressions in the "
    "admin APIs, then refresh the model."
)
_WIDEN = "Scan its model's workspace too, or the report's file."


class _Item(NamedTuple):
    kind: str
    workspace: str
    name: tuple[str, ...]
    content: Json


def fetch(site: Site) -> Iterator[Found]:
    workspaces: list[Json] = []
    is_whole = True
    with scanner.connected(site.address) as api:
        for number, batch in enumerate(scanner.workspace_batches(api), 1):
            try:
                workspaces += scanner.scanned(api, batch)
            except DatabaseError as error:
                if error.failure is not Failure.OTHER:
                    raise
                is_whole = False
                yield Unread(f"batch {number} of workspaces", error)
    items = {each.content["id"]: each for each in _items(workspaces, site)}
    home = scanner.host_of(site.address)
    for identifier, item in items.items():
        key = f"{item.kind}/{identifier}"
        try:
            nodes = [_owned(node, item, home) for node in _nodes(item, items)]
        except LinealError as error:
            yield Unread(key, error)
        else:
            # Its model may be in the batch that failed.
            is_doubtful = not is_whole and item.kind != "datasets" and any(n.flaws for n in nodes)
            document = Document(TOOL, key, tuple(nodes), home=home)
            yield (is_doubtful and site.previous(key)) or definition_of(document, site.settings)


def _items(workspaces: list[Json], site: Site) -> Iterator[_Item]:
    """A report is usually named like its model, and two of a kind can share a name."""
    repeats: Counter[str] = Counter()
    for workspace in sorted(workspaces, key=lambda each: str(each.get("id"))):
        place = workspace.get("name") or workspace.get("id", "")
        for kind in _KINDS:
            listed = (each for each in workspace.get(kind) or () if each.get("id"))
            for each in sorted(listed, key=lambda each: each["id"]):
                name = each.get("name") or each.get("displayName") or each["id"]
                is_copy_in_app = each.get("originalReportObjectId") or each.get("originalReportId")
                if not (site.excludes(place, name) or is_copy_in_app):
                    path = (place, "Dashboards") if kind == "dashboards" else (place,)
                    repeats[label := f"{kind}/{place}/{name}".lower()] += 1
                    name = name if repeats[label] == 1 else f"{name} ({repeats[label]})"
                    yield _Item(kind, workspace.get("id", ""), (*path, name), each)


def _nodes(item: _Item, items: dict[str, _Item]) -> list[Node]:
    if item.kind == "datasets":
        return _model(item)
    if item.kind == "reports":
        return [_reading(Node("report", item.name, "dashboard"), item.content, items)]
    tiles = []
    for number, tile in enumerate(item.content.get("tiles") or ()):
        name = (*item.name, tile.get("title") or "Tile")
        if tile.get("datasetId"):
            node = Node(f"tile:{number}", name, "chart", parent="dashboard")
            tiles.append(_reading(node, tile, items))
    return [*tiles, Node("dashboard", item.name, "dashboard", reads=tuple(t.id for t in tiles))]


def _reading(node: Node, content: Json, items: dict[str, _Item]) -> Node:
    model = items.get(content.get("datasetId", ""))
    if model is None:
        message = f"The model of {node.name[-1]} is not among those scanned."
        return structs.replace(node, flaws=(Flaw(Code.UNKNOWN_NAME, message, _WIDEN),))
    names = [(*model.name, each["name"]) for each in _tables(model)] or [(*model.name, "Model")]
    return structs.replace(node, reads=tuple(map(Elsewhere, names)))


def _tables(model: _Item) -> list[Json]:
    tables = model.content.get("tables") or ()
    return [each for each in tables if not each.get("name", DATE_TABLES[0]).startswith(DATE_TABLES)]


def _model(item: _Item) -> list[Node]:
    content = item.content
    if not _tables(item):
        cause = content.get("schemaRetrievalError") or "no reason given"
        message = f"Power BI sent no tables for {item.name[-1]} ({cause})."
        flaws = (Flaw(Code.UNSUPPORTED, message, _DETAIL),)
        return [Node("model", (*item.name, "Model"), "semantic_model", flaws=flaws)]
    tables = [each | {"partitions": _partitions(each)} for each in content["tables"]]
    known = {key: content.get(key) for key in ("expressions", "roles", "relationships")}
    return model_nodes(model_of(known | {"tables": tables}, item.name[-1]), item.name, {})


def _partitions(table: Json) -> list[Json]:
    kinds = {each.get("columnType") for each in table.get("columns") or ()}
    kind = "calculated" if "CalculatedTableColumn" in kinds else "m"
    texts = (each.get("expression") for each in table.get("source") or ())
    return [{"source": {"type": kind, "expression": text}} for text in texts if text]


def _owned(node: Node, item: _Item, home: str) -> Node:
    content = item.content
    users = (
        each.get("emailAddress") or each.get("displayName")
        for each in content.get("users") or ()
        if any(key.endswith("AccessRight") and value == "Owner" for key, value in each.items())
    )
    makers = content.get("configuredBy"), content.get("createdBy")
    owners = tuple(dict.fromkeys(filter(None, (*makers, *users))))
    site = f"app.{home.removeprefix('api.')}" if home.startswith("api.") else home
    url = f"https://{site}/groups/{item.workspace}/{item.kind}/{content['id']}"
    description = node.description or content.get("description") or ""
    attributes = node.attributes | {"url": url}
    if (details := content.get("endorsementDetails") or {}).get("endorsement") == "Certified":
        by = f" by {details['certifiedBy']}" if details.get("certifiedBy") else ""
        attributes["certified"] = f"Certified in Power BI{by}."
    return structs.replace(node, owners=owners, attributes=attributes, description=description)
