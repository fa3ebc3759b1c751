"""A report's pages and visuals, from its one-file layout or from the files of PBIR."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from lineal.sources.bi.loose_json import at
from lineal.sources.bi.powerbi.tabular import Json, json_of


class Shown(NamedTuple):
    """A field of a visual. `name` is empty unless its author gave it one."""

    name: str
    expression: Json
    native_name: str = ""


class Visual(NamedTuple):
    """`tables` are its query's aliases. `formats` can take colours and texts from fields."""

    type: str
    shown: list[Shown]
    tables: list[Json]
    filters: list[Json]
    order: object
    formats: list[object]
    file: str = ""


class Page(NamedTuple):
    name: str
    visuals: list[Visual]
    filters: list[Json]
    file: str = ""


class Report(NamedTuple):
    """`extensions` are the tables that it adds measures to."""

    pages: list[Page]
    filters: list[Json]
    extensions: list[Json]


def layout_report(data: bytes, name: str) -> Report:
    def inner(holder: Json, key: str) -> Any:
        value = holder.get(key)
        return json_of(value, name) if value and isinstance(value, str) else value or None

    def visuals(section: Json) -> Iterator[Visual]:
        for container in section.get("visualContainers") or ():
            if single := at(inner(container, "config"), "singleVisual"):
                yield _layout_visual(single, inner(container, "filters") or [])

    layout = json_of(data, name)
    sections = sorted(layout.get("sections") or (), key=lambda each: each.get("ordinal") or 0)
    pages = [
        Page(_page_name(each), list(visuals(each)), inner(each, "filters") or [])
        for each in sections
    ]
    extensions = at(inner(layout, "config"), "modelExtensions") or ()
    tables = [table for each in extensions for table in each.get("entities") or ()]
    return Report(pages, inner(layout, "filters") or [], tables)


def _page_name(page: Json) -> str:
    return page.get("displayName") or page.get("name") or "Page"


def _layout_visual(single: Json, filters: list[Json]) -> Visual:
    query = single.get("prototypeQuery") or {}
    shown = [
        Shown(
            at(single, "columnProperties", each.get("Name", ""), "displayName") or "",
            each,
            each.get("NativeReferenceName") or "",
        )
        for each in query.get("Select") or ()
    ]
    shown += _parameters(list((single.get("queryFieldParametersByRole") or {}).values()), "expr")
    formats: list[object] = [
        single.get("vcObjects") or {},
        single.get("objects") or {},
        query.get("Transform"),
    ]
    kind, tables = single.get("visualType") or "visual", query.get("From") or []
    return Visual(kind, shown, tables, filters, query.get("OrderBy"), formats)


def _parameters(roles: list[Any], key: str) -> list[Shown]:
    return [Shown("", each[key]) for role in roles for each in role or () if key in each]


def pbir_report(names: Collection[str], read: Callable[[str], bytes], folder: str = "") -> Report:
    """`names` are the paths under `definition`. `folder` is that one's, unless it is in a zip."""

    def content(name: str) -> Any:
        return json_of(read(name), f"{folder}{name}") if name in names else {}

    def page(name: str) -> Page:
        start = f"{name.removesuffix('page.json')}visuals/"
        files = sorted(n for n in names if n.startswith(start) and n.endswith("/visual.json"))
        visuals = [_pbir_visual(content(each), folder and folder + each) for each in files]
        own = content(name)
        return Page(_page_name(own), visuals, _filters(own), folder and folder + name)

    pages = [page(name) for name in sorted(names) if name.endswith("/page.json")]
    extensions = content("reportExtensions.json").get("entities") or []
    return Report(pages, _filters(content("report.json")), extensions)


def _filters(holder: Json) -> list[Json]:
    return at(holder, "filterConfig", "filters") or []


def _pbir_visual(container: Json, file: str) -> Visual:
    visual = container.get("visual") or {}
    roles = (at(visual, "query", "queryState") or {}).values()
    shown = [
        Shown(each.get("displayName") or "", each["field"], each.get("nativeQueryRef") or "")
        for role in roles
        for each in role.get("projections") or ()
        if "field" in each
    ]
    shown += _parameters([role.get("fieldParameters") for role in roles], "parameterExpr")
    formats: list[object] = [
        visual.get("visualContainerObjects") or {},
        visual.get("objects") or {},
    ]
    kind, order = visual.get("visualType") or "visual", at(visual, "query", "sortDefinition")
    return Visual(kind, shown, [], _filters(container), order, formats, file)
