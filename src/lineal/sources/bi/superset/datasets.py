"""A dataset: a table or a query, with its columns, calculated columns and metrics."""

from collections.abc import Callable

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.loose_json import Record, record, records, text
from lineal.sources.bi.model import Connection, Field, Flaw, Input, Node, Pass, Source, Sql, Table
from lineal.sources.bi.sql_formulas import columns_in
from lineal.sources.bi.superset.assets import Asset
from lineal.sources.bi.superset.databases import connection_of
from lineal.sources.bi.superset.templating import rendered
from lineal.sql.naming import UNKNOWN_MARK

ABSENT_HINT = "Scan the whole export, with its databases, datasets and charts."
_FORMULA_HINT = "Correct it in Superset, or add its edges with `lineal link`."


class Dataset:
    """With no asset it stands for one that is not in the export, of which nothing is known."""

    def __init__(self, asset: Asset | None, database: Asset | None = None) -> None:
        self.id = asset.uuid if asset else ""
        self.is_known = asset is not None
        self._name = asset.name if asset else ""
        self._data = data = asset.data if asset else {}
        self._database = database
        self._variables = record(data.get("template_params"))
        self._columns = _named(data.get("columns"), "column_name")
        self._metrics = _named(data.get("metrics"), "metric_name")
        self._sql = text(data.get("sql")).strip()
        self.time_column = text(data.get("main_dttm_col"))
        catalog, schema = text(data.get("catalog")), text(data.get("schema"))
        given = Connection()
        if database:
            given = connection_of(text(database.data.get("sqlalchemy_uri")), database.name)
        self._connection = structs.replace(
            given, database=catalog or given.database, schema=schema or given.schema
        )
        parts = (catalog, schema, self._name) if schema else (self._name,)
        self._source: Source = (
            f"{self.id} sql" if self._sql or not asset else Table(self._connection, parts)
        )

    def has_column(self, name: str) -> bool:
        return name.lower() in self._columns

    def has_metric(self, name: str) -> bool:
        return name.lower() in self._metrics

    def metric_id(self, name: str) -> str:
        """A metric can have a column's name."""
        return f"{name} (metric)" if self.has_column(name) and self.has_metric(name) else name

    def ad_hoc(self, name: str, sql: str, flaws: list[Flaw]) -> Field:
        """A chart's own SQL, which can also use columns that the dataset does not list."""
        return self._formula(name, sql, flaws, lambda c: self.has_column(c) or self.has_metric(c))

    def nodes(self, shell: Node) -> list[Node]:
        flaws: list[Flaw] = []
        if self._database is None:
            message = f"The database of {self._name} is not in the export."
            flaws.append(Flaw(Code.UNKNOWN_NAME, message, ABSENT_HINT))
        fields = [self._field(each, "column_name", flaws) for each in self._columns.values()]
        fields += [self._field(each, "metric_name", flaws) for each in self._metrics.values()]
        steps = []
        if isinstance(self._source, str):
            sql, doubts = rendered(self._sql, self._variables, self._name)
            flaws += doubts
            query = Sql(self._connection, sql)
            steps.append(Node(self._source, shell.name, inline=True, sql=query, file=shell.file))
        own = structs.replace(
            shell,
            fields=tuple(fields),
            passes=() if self._columns else (Pass(self._source),),
            rows=(Input(self._source),),
            flaws=tuple(flaws),
        )
        return [*steps, own]

    def _field(self, data: Record, key: str, flaws: list[Flaw]) -> Field:
        name, sql = text(data[key]), text(data.get("expression")).strip()
        is_metric = key == "metric_name"

        def is_computed(other: str) -> bool:
            found = self._columns.get(other.lower()) or self._metrics.get(other.lower()) or {}
            return bool(found.get("expression")) and found is not data

        field = Field(name, (Input(self._source, name),))
        return structs.replace(
            self._formula(name, sql, flaws, is_computed) if sql else field,
            name=self.metric_id(name) if is_metric else name,
            type=text(data.get("type")),
            description=text(data.get("description") or data.get("verbose_name")),
            is_measure=is_metric,
        )

    def _formula(
        self, name: str, formula: str, flaws: list[Flaw], is_own: Callable[[str], bool]
    ) -> Field:
        sql, doubts = rendered(formula, self._variables, name)
        uses = columns_in(sql, self._connection.platform)
        if uses is None:
            message = f"The SQL of {name} cannot be parsed."
            doubts.append(Flaw(Code.UNSUPPORTED, message, _FORMULA_HINT))
        inputs = []
        for used, subtype, reveals in uses or ():
            if column := self._column_meant(used):
                source = self.id if is_own(column) else self._source
                inputs.append(Input(source, column, subtype).hiding(reveals))
            else:
                message = f"The SQL of {name} uses {used}, which is outside its dataset."
                doubts.append(Flaw(Code.UNSUPPORTED, message, _FORMULA_HINT))
        flaws += doubts
        rows = Input(self.id, subtype=Subtype.AGGREGATION)
        return Field(name, tuple(inputs) or (rows,), formula, unresolved=bool(doubts))

    def _column_meant(self, used: str) -> str:
        """Before a dot stands the dataset, or a column with fields of its own."""
        first, dot, last = used.partition(".")
        if UNKNOWN_MARK in used.lower():
            return ""
        if not dot or self.has_column(used):
            return used
        if first.lower() in (self._name.lower(), "virtual_table"):
            return last
        return first if self.has_column(first) else ""


def _named(listed: object, key: str) -> dict[str, Record]:
    return {text(each[key]).lower(): each for each in records(listed) if text(each.get(key))}
