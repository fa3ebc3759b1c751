"""Semantic models and metrics, as formulas over the columns of what they read."""

import re
from collections.abc import Iterator

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.manifest import Manifest
from lineal.sources.dbt.nodes import Formula

_FILTER_REFERENCE = re.compile(r"\b(Dimension|TimeDimension|Entity|Metric)\(\s*['\"](\w+)['\"]")


def formulas(manifest: Manifest, item: Json) -> tuple[Formula, ...]:
    if item["resource_type"] == "semantic_model":
        return tuple(_semantic_model(manifest, item))
    if item["resource_type"] != "metric":
        return ()
    return tuple(
        _metric(manifest, item) if "type_params" in item else _legacy_metric(manifest, item)
    )


def _semantic_model(manifest: Manifest, item: Json) -> Iterator[Formula]:
    for model in manifest.parents(item)[:1]:
        for section in ("entities", "dimensions", "measures"):
            for each in item.get(section) or ():
                expression = str(each.get("expr") or each["name"])
                yield Formula(
                    name=each["name"],
                    expression=_aggregate(each.get("agg"), expression),
                    source=manifest.relation(model),
                )


def _aggregate(method: str | None, expression: str) -> str:
    if not method:
        return expression
    if method == "count_distinct":
        return f"count(distinct {expression})"
    function = {"average": "avg", "percentile": "median", "sum_boolean": "sum"}.get(method, method)
    return f"{function}({expression})"


def _metric(manifest: Manifest, item: Json) -> Iterator[Formula]:
    """A metric is a dataset with one column, which has the metric's name."""
    parameters, name = item["type_params"], item["name"]
    conversion = parameters.get("conversion_type_params") or {}
    measures = [
        parameters.get("measure"),
        conversion.get("base_measure"),
        conversion.get("conversion_measure"),
    ]
    inputs = [
        *measures,
        parameters.get("numerator"),
        parameters.get("denominator"),
        *(parameters.get("metrics") or ()),
    ]
    names = [each["name"] for each in inputs if each]
    expression = str(parameters.get("expr") or " / ".join(names))
    for parent in manifest.parents(item):
        if parent["resource_type"] == "metric":
            yield Formula(
                name=name,
                expression=expression,
                source=manifest.relation(parent),
                column=parent["name"],
            )
        elif inline := parameters.get("metric_aggregation_params"):
            for model in manifest.parents(parent)[:1]:
                text = _aggregate(inline.get("agg"), str(inline.get("expr") or expression or name))
                yield Formula(name=name, expression=text, source=manifest.relation(model))
        for measure in parent.get("measures") or ():
            if any(each and each["name"] == measure["name"] for each in measures):
                yield Formula(
                    name=name,
                    expression=expression,
                    source=manifest.relation(parent),
                    column=measure["name"],
                    aggregates=True,
                )
    for holder in filter(None, (item, *inputs)):
        for condition in (holder.get("filter") or {}).get("where_filters") or [
            holder.get("filter") or {}
        ]:
            yield from _filter(manifest, item, condition.get("where_sql_template") or "")


def _filter(manifest: Manifest, item: Json, template: str) -> Iterator[Formula]:
    """`Dimension('order__status')` is `status` of the model whose own entity is `order`."""
    for kind, reference in _FILTER_REFERENCE.findall(template):
        *entities, column = reference.split("__")
        if kind == "Metric":
            owners = [
                i
                for i in manifest.items.values()
                if i["resource_type"] == "metric" and i["name"] == column
            ]
        else:
            models = [*manifest.parents(item), *manifest.items.values()]
            owners = [
                model
                for model in models
                if _offers(model, entities[-1] if entities else "", column)
            ]
        for owner in owners[:1]:
            yield Formula(
                expression=" ".join(template.split()),
                source=manifest.relation(owner),
                column=column,
            )


def _offers(model: Json, entity: str, name: str) -> bool:
    if model["resource_type"] != "semantic_model":
        return False
    entities = model.get("entities") or []
    own = {
        model.get("primary_entity"),
        *(e["name"] for e in entities if e.get("type") != "foreign"),
    }
    names = {each["name"] for each in (*entities, *(model.get("dimensions") or ()))}
    return name in names and (not entity or entity in own)


def _legacy_metric(manifest: Manifest, item: Json) -> Iterator[Formula]:
    """Those of dbt 1.3 to 1.5, which read a model directly."""
    name, expression = item["name"], str(item.get("expression") or "")
    for parent in manifest.parents(item):
        source = manifest.relation(parent)
        if parent["resource_type"] == "metric":
            yield Formula(name=name, expression=expression, source=source, column=parent["name"])
            continue
        yield Formula(
            name=name,
            expression=_aggregate(item.get("calculation_method"), expression),
            source=source,
        )
        for dimension in filter(None, (item.get("timestamp"), *(item.get("dimensions") or ()))):
            if dimension != name:
                yield Formula(name=dimension, expression=dimension, source=source)
        for each in item.get("filters") or ():
            yield Formula(
                expression=f"{each['field']} {each['operator']} {each['value']}", source=source
            )
