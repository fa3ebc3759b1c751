"""The prefixes that change a load's shape: CROSSTABLE, HIERARCHY, GENERIC and INTERVALMATCH."""

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Pass
from lineal.sources.bi.qlik.steps import Loaded, Steps, united
from lineal.sources.bi.qlik.tables import Tables
from lineal.sources.bi.qlik.unknowns import as_written

_NAMED_BY_DATA = ("generic", "semantic", "hierarchy", "crosstable")
# By their places among the arguments: each new field, and the field that gives its values.
_HIERARCHIES = {"hierarchy": {3: 2, 5: 4, 7: 1}, "hierarchybelongsto": {3: 0, 4: 2, 5: 1}}


def reshaped(table: Loaded, prefixes: dict[str, list[str]], tables: Tables) -> Loaded:
    if matched := prefixes.get("intervalmatch"):
        return _matched(table, matched[0], tables)
    turning = prefixes.get("crosstable", [])
    if len(turning) > 1 and not table.stars:
        return _turned(table, tables.steps, *turning[:3])
    for prefix in _HIERARCHIES:
        if len(prefixes.get(prefix, ())) > 2:
            table = _expanded(table, prefix, prefixes[prefix], tables.steps)
    prefix = next((name for name in _NAMED_BY_DATA if name in prefixes), "")
    return _named_by_data(table, prefix, turning[:2], tables.steps) if prefix else table


def _named_by_data(table: Loaded, prefix: str, made: list[str], steps: Steps) -> Loaded:
    message = f"Not all fields that {prefix.upper()} makes in {as_written(table.name)} are known."
    head = steps.add(
        table.name,
        fields=tuple(Field(name, unresolved=True) for name in made),
        passes=(Pass(table.head),),
        reads=(table.head,),
        flaws=(Flaw(Code.UNSUPPORTED, message, LINK_HINT),),
    )
    return Loaded(
        table.name, head, united(table.fields, made), frozenset([head]), None, table.files
    )


def _expanded(table: Loaded, prefix: str, given: list[str], steps: Steps) -> Loaded:
    formula = f"{prefix.title()}({', '.join(given)})"
    links = tuple(Input(table.head, name, Subtype.CONDITIONAL) for name in given[:2])
    fields = tuple(
        Field(
            given[new],
            (Input(table.head, given[old] or given[2], Subtype.TRANSFORMATION), *links),
            formula,
        )
        for new, old in _HIERARCHIES[prefix].items()
        if any(given[new : new + 1])
    )
    head = steps.add(table.name, fields=fields, passes=(Pass(table.head),))
    return table._replace(
        head=head, fields=united(table.fields, (f.name for f in fields)), rows=None
    )


def _turned(table: Loaded, steps: Steps, attribute: str, data: str, count: str = "1") -> Loaded:
    kept = int(count) if count.isdecimal() else 1
    formula = f"CrossTable({attribute}, {data}, {kept})"
    turned = tuple(Input(table.head, name, Subtype.TRANSFORMATION) for name in table.fields[kept:])
    fields = Field(attribute, formula=formula), Field(data, turned, formula)
    head = steps.add(table.name, fields=fields, passes=(Pass(table.head, table.fields[kept:]),))
    return Loaded(table.name, head, (*table.fields[:kept], attribute, data), files=table.files)


def _matched(table: Loaded, name: str, tables: Tables) -> Loaded:
    holders = tables.holding(name)
    point = Field(name, tuple(Input(each.head, name) for each in holders), unresolved=not holders)
    rows = [Input(each.head, name, Subtype.JOIN) for each in holders]
    rows += [Input(table.head, each, Subtype.JOIN) for each in table.fields]
    passes = (Pass(table.head),)
    head = tables.steps.add(table.name, fields=(point,), passes=passes, rows=tuple(rows))
    return table._replace(head=head, fields=united([name], table.fields), rows=None)
