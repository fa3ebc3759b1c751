"""The Open Data Contract Standard, version 3. The keys are those of its JSON schemas."""

from lineal.model.contracts import BOUNDS, MOMENTS, Contract, Kind, kind_of_type
from lineal.sources.contracts.building import KINDS, Builder
from lineal.sources.contracts.nodes import Node, is_on, items_of
from lineal.sources.contracts.odcs_quality import add_quality
from lineal.sql.word_sets import word_set

_SHARED = "id name tags description authoritativeDefinitions customProperties"
_ELEMENT = f"{_SHARED} physicalType physicalName businessName logicalType relationships quality"
_TOP = word_set(
    f"{_SHARED} version kind apiVersion tenant status servers dataProduct domain schema support "
    "price team roles slaDefaultElement slaProperties contractCreatedTs"
)
_OBJECT = word_set(f"{_ELEMENT} dataGranularityDescription properties")
_PROPERTY = word_set(
    f"{_ELEMENT} primaryKey primaryKeyPosition logicalTypeOptions required unique partitioned "
    "partitionKeyPosition classification encryptedName transformSourceObjects transformLogic "
    "transformDescription examples criticalDataElement properties items"
)
_SLA = word_set("id property value valueExt unit element driver description scheduler schedule")
OPTIONS = {
    **{"minimum": "min", "maximum": "max", "multipleOf": "multiple_of", "pattern": "pattern"},
    **{"exclusiveMinimum": "exclusive_min", "exclusiveMaximum": "exclusive_max"},
    **{"minLength": "min_length", "maxLength": "max_length"},
}
_OTHER_OPTIONS = word_set(
    "format timezone defaultTimezone maxProperties minProperties required maxItems minItems "
    "uniqueItems"
)
_FORMATS = {
    "email": r"^[^@\s]+@[^@\s]+\.[^@\s]+$",
    "uuid": r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$",
}


def odcs_contracts(root: Node, name: str) -> list[Contract]:
    given = root.entries()
    version = given.get("apiVersion")
    if "datasetName" in given or (version and not version.text().lstrip("v").startswith("3")):
        hint = "Lineal reads version 3, which has `schema` and `properties`. Convert it to that."
        raise (version or root).error("this is not version 3 of the standard", hint)
    keys = root.keyed(sorted(_TOP))
    if "kind" in keys:
        keys["kind"].choice(["DataContract"])
    title = keys["name"].text() if "name" in keys and not keys["name"].is_null else name
    objects = [_Object(each, title) for each in items_of(keys, "schema")]
    if not objects:
        raise root.error("the contract has no `schema`", "List its tables there.")
    for each in items_of(keys, "slaProperties"):
        _service_level(objects, each, keys.get("slaDefaultElement"))
    return [each.built.contract(alias=each.name) for each in objects]


def _physical(node: Node, keys: dict[str, Node]) -> str:
    name = node.needs("name", keys).text()
    return keys["physicalName"].text() if "physicalName" in keys else name


class _Object:
    def __init__(self, node: Node, title: str) -> None:
        keys = node.keyed(sorted(_OBJECT))
        self.dataset, self.name = _physical(node, keys), keys["name"].text()
        self.built = Builder(title, self.dataset, node)
        self._physical: dict[str, str] = {}
        self._key: list[str] = []
        for each in items_of(keys, "properties"):
            self._property(each)
        if self._key:
            self.built.key(node, *self._key)
        self._shared(keys)

    def column(self, node: Node, name: str = "") -> str:
        name = name or node.text()
        return self.built.named(node, self._physical.get(name, name))

    def _property(self, node: Node) -> None:
        keys = node.keyed(sorted(_PROPERTY))
        name, options = _physical(node, keys), _options(keys)
        self._physical[keys["name"].text()] = name
        kind = _kind(keys)
        written = options["format"].text() if "format" in options and kind in MOMENTS else ""
        self.built.column(node, name, kind, written)
        self._key += [name] if is_on(keys, "primaryKey") else []
        for rule in ("required", "unique"):
            if is_on(keys, rule):
                self.built.add(rule, keys[rule], name)
        for key in options:
            self._option(name, key, options)
        for key in ("properties", "items"):
            if key in keys:
                _check_nested(keys[key])
                self.built.skip(key, keys[key], "nested fields are not checked", name)
        self._shared(keys, name)

    def _option(self, column: str, key: str, options: dict[str, Node]) -> None:
        node, rule, built = options[key], OPTIONS.get(key, ""), self.built
        if rule in BOUNDS:
            # Before 3.1, exclusiveMinimum is a flag on minimum.
            flag = options.get(f"exclusive{key.title()}")
            if flag and _is_flag(flag) and flag.truth():
                built.bound(f"exclusive_{rule}", node, column)
            elif not _is_flag(node):
                built.bound(rule, node, column)
        elif rule == "pattern":
            built.pattern(node, column)
        elif rule:
            built.measure(rule, node, column)
        elif key == "format" and node.text() in _FORMATS:
            built.add("pattern", node, column, values=(node.text(), _FORMATS[node.text()]))
        else:
            built.skip(key, node, "Lineal has no such rule", column)

    def _shared(self, keys: dict[str, Node], *column: str) -> None:
        for each in items_of(keys, "quality"):
            add_quality(self.built, each, column, self.column)
        for each in items_of(keys, "relationships"):
            each.keyed(("type", "from", "to", "customProperties"))
            self.built.skip("relationships", each, "it needs another dataset", *column)


def _is_flag(node: Node) -> bool:
    return node.text().lower() in ("true", "false")


def _options(keys: dict[str, Node]) -> dict[str, Node]:
    node = keys.get("logicalTypeOptions")
    return node.keyed([*OPTIONS, *sorted(_OTHER_OPTIONS)]) if node and not node.is_null else {}


def _kind(keys: dict[str, Node]) -> Kind:
    physical = kind_of_type(keys["physicalType"].text() if "physicalType" in keys else "")
    logical = Kind(keys["logicalType"].choice(KINDS)) if "logicalType" in keys else physical
    # Before 3.1, a timestamp or a time is a `date` too.
    is_finer = logical is Kind.DATE and physical in (Kind.TIMESTAMP, Kind.TIME)
    return physical if is_finer else logical


def _check_nested(node: Node) -> None:
    for each in node.each():
        keys = each.keyed(sorted(_PROPERTY))
        _options(keys)
        _kind(keys)
        for key in keys.keys() & {"properties", "items"}:
            _check_nested(keys[key])


def _service_level(objects: list[_Object], node: Node, default: Node | None) -> None:
    keys = node.keyed(sorted(_SLA))
    name, value = node.needs("property", keys).text(), node.needs("value", keys)
    element = keys.get("element", default)
    if name.lower() not in ("latency", "ly", "freshness") or element is None:
        reason = "only a latency that names its element can be told from data"
        objects[0].built.skip(name, node, reason)
        return
    span = value.text() + (keys["unit"].text() if "unit" in keys else "")
    for each in element.text().split(","):
        table, _, column = each.strip().rpartition(".")
        owners = [o for o in objects if table in (o.name, o.dataset, "")]
        if len(owners) == 1:
            owners[0].built.freshness(value, owners[0].column(element, column), span)
        else:
            objects[0].built.skip(name, node, f"`{each.strip()}` is in no one object of the schema")
