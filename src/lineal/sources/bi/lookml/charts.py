"""A dashboard's element: its query, its calculations and its filters."""

import json
import re
from typing import Any

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.lookml.calculations import references_in
from lineal.sources.bi.lookml.catalog import INCLUDE_HINT, NOT_FOUND, Catalog
from lineal.sources.bi.lookml.explores import Query
from lineal.sources.bi.lookml.templates import filled
from lineal.sources.bi.model import Field, Flaw, Input

Settings = dict[str, Any]
_UNREAD: Settings = {}


def records(value: object) -> list[Settings]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def names(value: object) -> list[str]:
    """A list, a mapping's keys, or one name alone."""
    found = value if isinstance(value, list | dict) else [value]
    return [each.strip() for each in found if isinstance(each, str) and each.strip()]


class Chart:
    def __init__(self, own: str, title: str, catalog: Catalog, element: Settings) -> None:
        self._own, self._title, self._catalog = own, title, catalog
        self.fields: dict[str, Field] = {}
        self.rows: list[Input] = []
        self.flaws: list[Flaw] = []
        self._custom = self._dynamic_fields(element)
        merged = records(element.get("merged_queries"))
        listens = records(element.get("listen"))
        for index, settings in enumerate(merged):
            self._custom |= self._dynamic_fields(settings)
            self._read(settings | {"listen": listens[index] if index < len(listens) else {}})
        if not merged:
            self._read(element)
        for name, settings in self._custom.items():
            if name not in self.fields:
                self._add_custom(name, settings, None)

    def _query(self, settings: Settings) -> Query:
        constants = self._catalog.project.constants
        model, name = (filled(str(settings.get(k) or ""), constants) for k in ("model", "explore"))
        models = self._catalog.models
        # With no model named, it is the one that includes the dashboard.
        scopes = [models[model.lower()]] if model.lower() in models else list(models.values())
        scopes = [scope for scope in scopes if scope.find("explore", name)]
        scopes = [
            scope for scope in scopes if scope.find("explore", name) in scope.blocks
        ] or scopes
        explore = self._catalog.explore(scopes[0], name, "") if len(scopes) == 1 else None
        if explore is None:
            message = f"The element {self._title} reads the explore {name}, {NOT_FOUND}."
            self.flaws.append(Flaw(Code.UNKNOWN_NAME, message, INCLUDE_HINT))
        elif model and model.lower() not in models:
            message = (
                f"Dashboards name the model {model}, which was not scanned,"
                f" so the explores of {explore.scope.name} are taken."
            )
            flaw = Flaw(Code.UNKNOWN_NAME, message, "Correct `model:`, or scan that model too.")
            self._catalog.project.flaws[flaw] = None
        return Query(self._catalog, explore)

    def _read(self, settings: Settings) -> None:
        query = self._query(settings)
        keys = ("fields", "dimensions", "measures", "pivots")
        selected = [name for key in keys for name in names(settings.get(key))]
        selected = [name for name in selected if name not in self._custom]
        for name in selected:
            earlier = self.fields[name].inputs if name in self.fields else ()
            self.fields[name] = Field(name, (*earlier, query.input(name)))
        for name, custom in self._dynamic_fields(settings).items():
            self._add_custom(name, custom, query)
        listen = settings.get("listen")
        filters = [
            *names(settings.get("filters")),
            *names(list(listen.values()) if isinstance(listen, dict) else []),
            *(name for name, *_ in references_in(str(settings.get("filter_expression") or ""))),
        ]
        sorts = [name.split()[0] for name in names(settings.get("sorts"))]
        self.rows += query.rows(selected)
        self.rows += (self._input(name, Subtype.FILTER, query) for name in filters)
        # A sort on a field that is no longer shown does nothing.
        self.rows += (self._input(n, Subtype.SORT, query) for n in sorts if n in self.fields)
        for join in records(settings.get("join_fields")):
            own = names(join.get("field_name"))
            self.rows += (self._input(name, Subtype.JOIN, query) for name in own)
            for name in names(join.get("source_field_name")):
                inputs = self.fields[name].inputs if name in self.fields else ()
                self.rows += (Input(each.source, each.field, Subtype.JOIN) for each in inputs)

    def _input(self, name: str, subtype: Subtype, query: Query | None) -> Input:
        if query is None or name in self._custom:
            return Input(self._own, name, subtype)
        return query.input(name, subtype)

    def _add_custom(self, name: str, settings: Settings, query: Query | None) -> None:
        formula = str(settings.get("expression") or "")
        role = Subtype.AGGREGATION if "measure" in settings else Subtype.TRANSFORMATION
        based_on = names(settings.get("based_on")) or names(settings.get("args"))[:1]
        conditions = references_in(str(settings.get("filter_expression") or ""))
        steering = [*names(settings.get("filters")), *(each for each, *_ in conditions)]
        used = [
            *references_in(formula),
            *((each, role, "count" in str(settings.get("type"))) for each in based_on),
            *((each, Subtype.CONDITIONAL, False) for each in steering),
        ]
        self.fields[name] = Field(
            str(settings.get("label") or name),
            tuple(self._input(each, how, query).counting(counts) for each, how, counts in used),
            formula or ", ".join(based_on),
            id=name,
            is_measure="measure" in settings,
            unresolved=settings is _UNREAD,
        )

    def _dynamic_fields(self, settings: Settings) -> dict[str, Settings]:
        given = settings.get("dynamic_fields")
        try:
            listed = records(json.loads(given) if given and isinstance(given, str) else given)
        except json.JSONDecodeError:
            message = f"The dynamic_fields of the element {self._title} are not valid JSON."
            self.flaws.append(
                Flaw(Code.PARSE_ERROR, message, "Export the dashboard's LookML again.")
            )
            # A name with no view can only be one of them.
            return {name: _UNREAD for name in names(settings.get("fields")) if "." not in name}
        return {_custom_name(each): each for each in listed}


def _custom_name(settings: Settings) -> str:
    name = settings.get("table_calculation") or settings.get("measure") or settings.get("dimension")
    return str(name or re.sub(r"\W+", "_", str(settings.get("label"))).lower())
