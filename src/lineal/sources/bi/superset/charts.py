"""A chart's fields, and what filters, groups and sorts its rows."""

from collections.abc import Iterator

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.loose_json import Record, decoded, items, record, records, text
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node
from lineal.sources.bi.superset.assets import Asset
from lineal.sources.bi.superset.controls import (
    TIME,
    controls_of,
    holds_metrics,
    is_built_in,
    is_raw,
)
from lineal.sources.bi.superset.datasets import ABSENT_HINT, Dataset

_NO_RANGE = ("", "No filter")
_SORTS = ("timeseries_limit_metric", "timeseries_limit_metric_b", "series_limit_metric", "orderby")
_SPATIAL = {
    "latlong": ("lonCol", "latCol"),
    "delimited": ("lonlatCol",),
    "geohash": ("geohashCol",),
}
# What stands in a control in place of a field.
_NO_FIELDS = ("Auto", "__timestamp")


class Chart:
    def __init__(self, asset: Asset, dataset: Dataset) -> None:
        self._asset, self._dataset = asset, dataset
        self._params = record(asset.data.get("params"))
        self._type = text(asset.data.get("viz_type") or self._params.get("viz_type"))
        self._flaws: list[Flaw] = []

    def node(self, shell: Node) -> Node:
        fields: dict[str, Field] = {}
        for field in self._fields():
            first = fields.setdefault(field.name.lower(), field)
            inputs = tuple(dict.fromkeys((*first.inputs, *field.inputs)))
            fields[field.name.lower()] = structs.replace(first, inputs=inputs)
        rows = [Input(self._dataset.id), *self._filters(), *self._sorts()]
        if any(field.is_measure for field in fields.values()):
            dimensions = (field for field in fields.values() if not field.is_measure)
            rows += [used for field in dimensions for used in _as(field, Subtype.GROUP_BY)]
        self._note_gaps(bool(fields))
        return structs.replace(
            shell,
            fields=tuple(fields.values()),
            rows=tuple(dict.fromkeys(rows)),
            reads=() if fields else (self._dataset.id,),
            flaws=tuple(self._flaws),
            attributes=shell.attributes | {"visual": self._type},
        )

    def _note_gaps(self, has_fields: bool) -> None:
        name = self._asset.name
        if not self._dataset.is_known:
            message = f"The dataset of the chart {name} is not in the export."
            self._flaws.append(Flaw(Code.UNKNOWN_NAME, message, ABSENT_HINT))
        elif self._type == "deck_multi":
            message = f"{name} names its layers by ids, which an export does not keep."
            self._flaws.append(Flaw(Code.UNSUPPORTED, message, LINK_HINT))
        elif not has_fields:
            message = f"The settings of {name}, a {self._type} chart, name no field."
            self._flaws.append(Flaw(Code.UNSUPPORTED, message, LINK_HINT))

    def _fields(self) -> Iterator[Field]:
        params = self._params | {TIME: self._time_column() or self._dataset.time_column}
        controls = controls_of(self._type, params)
        if is_built_in(self._type):
            for control in controls:
                yield from self._named(params.get(control), holds_metrics(control))
            return
        # A plug-in's controls can have any name, but the query that it sent is saved too.
        queries = records(record(self._asset.data.get("query_context")).get("queries"))
        values = [(key, query.get(key)) for query in queries for key in ("columns", "metrics")]
        for control, value in values or params.items():
            if values or control in controls or any(map(_is_ad_hoc, records(value))):
                yield from self._named(value, holds_metrics(control))

    def _time_column(self) -> object:
        return self._params.get(TIME) or self._params.get("granularity")

    def _named(self, value: object, is_metric: bool) -> Iterator[Field]:
        for item in items(value):
            if isinstance(item, dict):
                yield from self._described(item, is_metric)
            elif isinstance(item, str) and item and item not in _NO_FIELDS:
                dataset = self._dataset
                is_saved = dataset.has_metric(item) and (is_metric or not dataset.has_column(item))
                used = Input(dataset.id, dataset.metric_id(item) if is_saved else item)
                yield Field(item, (used,), is_measure=is_metric or is_saved)

    def _described(self, item: Record, is_metric: bool) -> Iterator[Field]:
        label, sql = text(item.get("label")), text(item.get("sqlExpression"))
        column = text(record(item.get("column")).get("column_name") or item.get("column"))
        if sql and item.get("expressionType") != "SIMPLE":
            field = self._dataset.ad_hoc(label or sql, sql, self._flaws)
            yield structs.replace(field, is_measure=is_metric)
        elif item.get("aggregate") and column:
            formula = f"{text(item['aggregate'])}({column})"
            counted = text(item["aggregate"]).upper().startswith("COUNT")
            used = Input(self._dataset.id, column, Subtype.AGGREGATION, counted=counted)
            yield Field(label or formula, (used,), formula, is_measure=True)
        elif item.get("type") == "metric":
            yield from self._named(item.get("value"), True)
        else:
            spatial = [item.get(key) for key in _SPATIAL.get(text(item.get("type")), ())]
            yield from self._named([*spatial, column, item.get("column_name")], False)
            yield from self._named([item.get("metric"), item.get("metric_name")], True)

    def _filters(self) -> Iterator[Input]:
        params = self._params
        second = params.get("adhoc_filters_b") if self._type == "mixed_timeseries" else None
        old = [{"subject": each.get("col")} for each in records(params.get("filters"))]
        old += [{"sqlExpression": params.get(key)} for key in ("where", "having")]
        if time := self._time_column():
            period = params.get("time_range") or params.get("since") or params.get("until")
            old.append({"subject": time, "operator": "TEMPORAL_RANGE", "comparator": period})
        for each in (*records(params.get("adhoc_filters")), *records(second), *old):
            yield from filter_inputs(each, self._dataset, self._flaws)

    def _sorts(self) -> Iterator[Input]:
        if is_raw(self._type, self._params) or self._type == "gantt_chart":
            pairs = (items(decoded(each)) for each in items(self._params.get("order_by_cols")))
            fields = self._named([pair[0] for pair in pairs if pair], False)
        else:
            values = [each for key in _SORTS for each in items(self._params.get(key))]
            fields = self._named(values, True)
        return (used for field in fields for used in _as(field, Subtype.SORT))


def filter_inputs(given: Record, dataset: Dataset, flaws: list[Flaw]) -> Iterator[Input]:
    subject = given.get("subject")
    is_simple = given.get("expressionType") == "SIMPLE" or "sqlExpression" not in given
    sql = text((record(subject) if is_simple else given).get("sqlExpression"))
    if sql.strip():
        yield from _as(dataset.ad_hoc("a filter", sql, flaws), Subtype.FILTER)
    elif is_simple and (name := text(subject)):
        operator, value = text(given.get("operator")), text(given.get("comparator"))
        if operator != "TEMPORAL_RANGE" or value not in _NO_RANGE:
            shown = f"{name} {operator} …" if given.get("comparator") else f"{name} {operator}"
            yield Input(dataset.id, name, Subtype.FILTER, expression=shown.strip())
        elif dataset.has_column(name):
            # It filters nothing until a dashboard gives it a range.
            yield Input(dataset.id, name, Subtype.MENTION, expression=f"{name}: no time range")


def _is_ad_hoc(item: Record) -> bool:
    return "expressionType" in item and "clause" not in item


def _as(field: Field, subtype: Subtype) -> Iterator[Input]:
    for used in field.inputs:
        yield structs.replace(used, subtype=subtype, expression=field.formula or field.name)
