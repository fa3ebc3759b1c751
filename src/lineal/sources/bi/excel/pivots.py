"""A pivot table's rows, columns, filters and values."""

from xml.etree.ElementTree import Element

from lineal.model.edges import Subtype
from lineal.sources.bi.excel.caches import Cache
from lineal.sources.bi.excel.parts import is_set
from lineal.sources.bi.model import Field, Input, Node


def pivot_node(root: Element, key: str, place: tuple[str, ...], cache: Cache) -> Node:
    settings = root.findall("pivotFields/pivotField")

    def used(index: int, subtype: Subtype = Subtype.IDENTITY) -> Input:
        return Input(cache.id, cache.fields[index].name, subtype)

    def caption(index: int) -> str:
        return (index < len(settings) and settings[index].get("name")) or cache.captions[index]

    axes = [*_indexes(root, "rowFields/field", "x"), *_indexes(root, "colFields/field", "x")]
    pages = _indexes(root, "pageFields/pageField", "fld")
    # Slicers leave their choice as hidden items too.
    hiding = [
        at for at, each in enumerate(settings) if any(is_set(i, "h") for i in each.iter("item"))
    ]
    filters = dict.fromkeys([*pages, *hiding, *_indexes(root, "filters/filter", "fld")])
    fields = [Field(caption(index), (used(index),)) for index in dict.fromkeys([*axes, *pages])]
    for each in root.iterfind("dataFields/dataField"):
        index, function = int(each.attrib["fld"]), each.get("subtotal", "sum")
        is_measure = cache.fields[index].name.startswith("[Measures].")
        formula = "" if is_measure else f"{function.upper()}({cache.captions[index]})"
        name = each.get("name") or formula or cache.captions[index]
        given = used(index, Subtype.AGGREGATION).counting(function.startswith("count"))
        fields.append(Field(name, (given,), formula, is_measure=True))
    rows = (
        *(used(index, Subtype.GROUP_BY) for index in axes),
        *(used(index, Subtype.FILTER) for index in filters),
    )
    return Node(key, (*place, root.get("name", "")), "chart", fields=tuple(fields), rows=rows)


def _indexes(root: Element, path: str, attribute: str) -> list[int]:
    """A negative one is the place of the values' own heading."""
    found = (int(each.get(attribute, "-1")) for each in root.iterfind(path))
    return [index for index in found if index >= 0]
