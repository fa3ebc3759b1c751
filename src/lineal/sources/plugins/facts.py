"""The facts of a table or a flow that a plugin has stated."""

from msgspec import structs

from lineal.model.datasets import Authority, Column, Dataset, Derivation, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Learnt, Subtype
from lineal.model.facts import Facts
from lineal.model.problems import Code, Problem
from lineal.schemas.view import SchemaView
from lineal.sources.openlineage.naming import Named, named
from lineal.sources.plugins.items import Flow, Table
from lineal.sql.cursor import Part
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Settings
from lineal.sql.naming import Naming
from lineal.sql.redaction import without_credentials


def stated_facts(item: Table | Flow, file: str, settings: Settings, schemas: SchemaView) -> Facts:
    if isinstance(item, Table):
        return Facts([_declared(item, _named(item, settings), file)])
    source, target = (_End(each, settings, schemas) for each in (item.source, item.target))
    edges = [
        ColumnEdge(
            *(source.key, source.use(name, Derivation.SOURCE)),
            *(target.key, target.use(made, Derivation.DERIVED)),
            Subtype.IDENTITY if isinstance(sources, str) else Subtype.TRANSFORMATION,
            learnt=Learnt.DECLARED,
            file=file,
            line=item.line,
        )
        for made, sources in item.columns.items()
        for name in ([sources] if isinstance(sources, str) else sources)
    ]
    link = DatasetEdge(source.key, target.key, learnt=Learnt.DECLARED, file=file, line=item.line)
    hint = "Correct the name, or scan the table's newer definition."
    problems = [
        Problem(Code.UNKNOWN_COLUMN, message, hint, file, item.line, dataset=target.key)
        for message in (*source.faults, *target.faults)
    ]
    coverage = Coverage.TRACED if edges else Coverage.UNKNOWN
    claims = [source.claim()] if source.key == target.key else [source.claim(), target.claim()]
    return Facts(claims, [link._replace(coverage=coverage)], edges, problems)


def _named(table: Table, settings: Settings) -> Named:
    if table.namespace:
        return named(without_credentials(table.namespace), table.name)
    parts = [Part(each.strip('"'), each.startswith('"')) for each in table.name.split(".")]
    return Named(*Naming(rules_for(settings.dialect), settings).default(parts), settings.dialect)


def _claim(table: Table, name: Named) -> Dataset:
    return Dataset(name.key, name.name, table.kind or name.kind, platform=name.platform)


def _declared(table: Table, name: Named, file: str) -> Dataset:
    columns = {name.column_key(each): each for each in table.columns}
    return structs.replace(
        _claim(table, name),
        authority=Authority.SAVED_CATALOG if columns else Authority.DOCUMENTATION,
        columns=tuple(Column(*each) for each in columns.items()),
        open=not columns,
        description=table.description,
        file=file,
        line=table.line,
    )


class _End:
    """A flow's source or target. Its columns are spelt as its definition has them."""

    def __init__(self, table: Table, settings: Settings, schemas: SchemaView) -> None:
        self._table = table
        self._name = _named(table, settings)
        self.key = self._name.key
        self._shape = schemas.shape(self.key)
        known = self._shape.columns if self._shape else ()
        self._keys = {c.name.lower(): c.key for c in known} | {c.name: c.key for c in known}
        self._used: dict[str, Column] = {}
        self.faults: list[str] = []

    def use(self, name: str, derivation: Derivation) -> str:
        found = self._keys.get(name) or self._keys.get(name.lower())
        key = found or self._name.column_key(name)
        if not found and self._shape and not self._shape.open and key not in self._used:
            self.faults.append(f"{self._name.name} has no column {name}.")
        self._used[key] = Column(key, name, standing=Standing.USED, derivation=derivation)
        return key

    def claim(self) -> Dataset:
        return structs.replace(_claim(self._table, self._name), columns=tuple(self._used.values()))
