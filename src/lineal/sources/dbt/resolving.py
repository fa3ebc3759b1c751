"""The facts of one dbt node."""

import re

from msgspec import structs

from lineal.model.datasets import Authority, Column, Dataset, Derivation, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Learnt, Subtype
from lineal.model.facts import Facts
from lineal.model.jobs import Use
from lineal.model.names import DatasetKey
from lineal.model.problems import Code as Reason
from lineal.model.problems import Problem
from lineal.schemas.view import SchemaView, Shape, ShapeColumn
from lineal.sources.dbt.artifacts import REBUILD_HINT
from lineal.sources.dbt.nodes import Code, Formula, Node, Relation
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Text
from lineal.sql.naming import UNKNOWN_MARK, FullName, Naming
from lineal.sql.query.spelling import split_name
from lineal.sql.resolve import resolve_query

_CATALOG_HINT = "Run `dbt docs generate`, so that catalog.json lists its columns, and scan again."


class _WithOwnTable(SchemaView):
    """An incremental model reads its own table, as the last run left it."""

    def __init__(
        self, schemas: SchemaView, own: FullName, columns: tuple[ShapeColumn, ...]
    ) -> None:
        super().__init__(schemas.ask, schemas.sessions)
        self._own = own.key
        self._shape = Shape(own.text, columns, open=True, derived=False)

    def shape(self, key: DatasetKey, *, elsewhere: bool = False) -> Shape | None:
        return self._shape if key == self._own else super().shape(key, elsewhere=elsewhere)


class NodeResolver:
    def __init__(self, node: Node, schemas: SchemaView) -> None:
        self._node = node
        self._schemas = schemas
        self._rules = rules_for(node.settings.dialect)
        self._naming = Naming(self._rules, node.settings)
        self._own = self._name(node.relation)

    def facts(self) -> Facts:
        node = self._node
        if node.resource == "test":
            return self._test()
        facts = self._from_code(node.code) if node.code else self._from_formulas()
        resolved = next((d for d in facts.datasets if d.key == self._own.key and d.authority), None)
        facts.datasets = [d for d in facts.datasets if d.key != self._own.key]
        if resolved is not None and self._catalog_completes(resolved, facts):
            resolved = structs.replace(resolved, partial=False)
            facts.problems = [p for p in facts.problems if p.code is not Reason.UNKNOWN_TABLE]
        facts.datasets.append(self._described(resolved, facts))
        self._add_parents(facts, resolved is not None and not self._may_hide_tables(facts))
        if node.code is not None and node.code.outdated:
            message = "This model's file has changed or gone since dbt wrote the manifest."
            facts.problems.append(self._problem(Reason.STALE_MANIFEST, message, REBUILD_HINT))
        facts.problems = [self._in_dbt_terms(problem) for problem in facts.problems]
        return facts

    def _name(self, relation: Relation) -> FullName:
        if relation.project:
            return FullName(
                DatasetKey(f"dbt://{relation.project}", relation.name.lower()), relation.name
            )
        return self._naming.default(self._naming.split(split_name(relation.name)))

    def _problem(self, code: Reason, message: str, hint: str) -> Problem:
        return Problem(code, message, hint, self._node.file, 1, 1, self._own.key)

    def _in_dbt_terms(self, problem: Problem) -> Problem:
        hint = (
            _CATALOG_HINT
            if problem.code in (Reason.UNKNOWN_TABLE, Reason.AMBIGUOUS_COLUMN)
            else problem.hint
        )
        return problem._replace(hint=hint, dataset=problem.dataset or self._own.key)

    def _catalog_completes(self, resolved: Dataset, facts: Facts) -> bool:
        """A star over an undeclared table is no gap where the catalog says what the star gave."""
        traced = all(edge.coverage is not Coverage.UNKNOWN for edge in facts.dataset_edges)
        known = all(column.derivation is not Derivation.UNRESOLVED for column in resolved.columns)
        return bool(self._node.catalogued and resolved.passes and traced and known)

    def _may_hide_tables(self, facts: Facts) -> bool:
        return any(problem.code is Reason.NOT_COMPILED for problem in facts.problems)

    def _query(self, sql: str, code: Code, target: FullName) -> Facts:
        node = self._node
        if code.wrapper:
            sql = f"select *, {code.wrapper} from ({sql.rstrip().rstrip(';')}\n) snapshot_query"
        ephemerals = {name: self._name(relation) for name, relation in code.ephemerals.items()}
        text = Text(node.file, sql, code.template, code.first_line)
        view = _WithOwnTable(self._schemas, target, self._catalogued())
        job = node.id if node.code else ""
        return resolve_query(text, node.settings, view, target, ephemerals, job)

    def _catalogued(self) -> tuple[ShapeColumn, ...]:
        fold = self._rules.columns.key
        return tuple(
            ShapeColumn(fold(name, True), name, kind) for name, kind in self._node.catalogued
        )

    def _from_code(self, code: Code) -> Facts:
        if code.python:
            message = "This is a Python model, so only its tables are known."
            return Facts(
                problems=[
                    self._problem(
                        Reason.PYTHON_MODEL, message, "Link its columns with `lineal link`."
                    )
                ]
            )
        if code.compiled is not None or code.templating is None:
            return self._query(code.compiled or "", code, self._own)
        from lineal.sources.dbt.rendering import render_model, syntax_error

        sql, doubts = render_model(code.template, code.templating, self._node.relation.name)
        facts = self._query(sql, code, self._own)
        uncertain = (Reason.TEMPLATE, Reason.PARSE_ERROR, Reason.UNSUPPORTED)
        if not doubts and not any(problem.code in uncertain for problem in facts.problems):
            return facts
        message = "This model is not compiled and its Jinja needs dbt, so it is not fully traced."
        is_certain = not doubts and UNKNOWN_MARK not in sql
        faults = [p for p in facts.problems if is_certain and p.code is Reason.PARSE_ERROR]
        faults += (
            self._problem(Reason.PARSE_ERROR, f"{doubt}.", "Correct its Jinja.")
            for doubt, line in doubts
            if line and syntax_error(code.template)
        )
        facts.problems = [*faults, self._problem(Reason.NOT_COMPILED, message, REBUILD_HINT)]
        facts.column_edges = [edge._replace(learnt=Learnt.INFERRED) for edge in facts.column_edges]
        facts.dataset_edges = [
            edge._replace(coverage=Coverage.UNKNOWN, effect=Effect.VALUES)
            for edge in facts.dataset_edges
        ]
        facts.datasets = [
            structs.replace(d, open=True, partial=True) if d.key == self._own.key else d
            for d in facts.datasets
        ]
        return facts

    def _from_formulas(self) -> Facts:
        formulas = self._node.formulas
        in_sql = [formula for formula in formulas if not formula.column]
        facts = self._sql_formulas(in_sql) if in_sql else Facts()
        for formula in formulas:
            if formula.column:
                self._add_reference(facts, formula)
        if formulas and not in_sql:
            names = dict.fromkeys(formula.name for formula in formulas if formula.name)
            columns = tuple(
                Column(name.lower(), name, derivation=Derivation.DERIVED) for name in names
            )
            facts.datasets.append(
                Dataset(*self._own, authority=Authority.CODE, columns=columns, open=False)
            )
        return facts

    def _sql_formulas(self, formulas: list[Formula]) -> Facts:
        # Aliases are numbered: a name may be a keyword, or hide a column that another reads.
        named = [formula for formula in formulas if formula.name]
        items = ", ".join(f"{formula.expression} as lineal_{i}" for i, formula in enumerate(named))
        filters = " and ".join(formula.expression for formula in formulas if not formula.name)
        sql = f"select {items} from {formulas[0].source.name}" + (
            f" where {filters}" if filters else ""
        )
        facts = self._query(sql, Code(), self._own)
        names = {f"lineal_{i}": formula.name for i, formula in enumerate(named)}
        facts.column_edges = [
            edge._replace(
                target_column=names.get(edge.target_column, "").lower(),
                expression=re.sub(r" as lineal_\d+$", "", edge.expression),
                line=0,
                column=0,
            )
            for edge in facts.column_edges
        ]
        facts.dataset_edges = [edge._replace(line=0) for edge in facts.dataset_edges]
        facts.problems = [problem._replace(line=0, column=0) for problem in facts.problems]
        for index, dataset in enumerate(facts.datasets):
            if dataset.key == self._own.key and dataset.authority:
                renamed = (
                    structs.replace(c, key=names[c.key].lower(), name=names[c.key])
                    for c in dataset.columns
                    if c.key in names
                )
                facts.datasets[index] = structs.replace(
                    dataset, columns=tuple({c.key: c for c in renamed}.values())
                )
        return facts

    def _add_reference(self, facts: Facts, formula: Formula) -> None:
        source, file = self._name(formula.source), self._node.file
        value = Subtype.AGGREGATION if formula.aggregates else Subtype.TRANSFORMATION
        facts.column_edges.append(
            ColumnEdge(
                *(source.key, formula.column.lower(), self._own.key, formula.name.lower()),
                value if formula.name else Subtype.FILTER,
                learnt=Learnt.DECLARED,
                expression=formula.expression,
                file=file,
            )
        )
        effect = Effect.VALUES if formula.name else Effect.ROWS
        self._add_edge(facts, source, effect, Coverage.TRACED)

    def _add_parents(self, facts: Facts, traced: bool) -> None:
        """A parent that the SQL does not read still has to exist for dbt to build the model."""
        for parent in map(self._name, self._node.parents):
            if traced:
                self._add_edge(facts, parent, Effect.MENTION, Coverage.NO_COLUMNS)
            else:
                self._add_edge(facts, parent, Effect.VALUES, Coverage.UNKNOWN)

    def _add_edge(self, facts: Facts, source: FullName, effect: Effect, coverage: Coverage) -> None:
        if source.key == self._own.key or any(
            edge.source == source.key for edge in facts.dataset_edges
        ):
            return
        job = self._node.id if self._node.code else ""
        edge = DatasetEdge(
            source.key, self._own.key, effect, coverage, Learnt.DECLARED, self._node.file, job=job
        )
        facts.dataset_edges.append(edge)
        if all(dataset.key != source.key for dataset in facts.datasets):
            facts.datasets.append(Dataset(*source))

    def _described(self, resolved: Dataset | None, facts: Facts) -> Dataset:
        """The SQL settles the columns, since the catalog, which gives their types, may be older."""
        node = self._node
        unresolved = node.code is not None and resolved is None
        authority = Authority.SAVED_CATALOG if node.catalogued else Authority.DOCUMENTATION
        dataset = resolved or Dataset(
            *self._own, authority=authority, open=not node.catalogued, partial=unresolved
        )
        columns = self._columns(dataset, resolved is not None)
        given = {column.name.lower() for column in columns}
        gone = [name for name, _ in node.catalogued if name.lower() not in given]
        if gone:
            message = (
                f"catalog.json lists {', '.join(gone[:5])}, which this model's SQL does not give."
            )
            facts.problems.append(
                self._problem(
                    Reason.STALE_CATALOG, message, "Run `dbt docs generate` after `dbt run`."
                )
            )
        return structs.replace(
            dataset,
            kind=node.kind,
            platform="" if node.relation.project else node.settings.dialect,
            columns=tuple(columns),
            derived=node.code is not None,
            aliases=node.aliases,
            description=node.description,
            owners=node.owners,
            tags=node.tags,
            attributes=node.attributes,
            file=node.file,
            line=node.code.first_line if node.code else 0,
        )

    def _columns(self, dataset: Dataset, from_sql: bool) -> list[Column]:
        node, fold = self._node, self._rules.columns.key
        columns = {column.key: column for column in dataset.columns}
        by_name = {column.name.lower(): column.key for column in dataset.columns}
        unknown = Derivation.UNRESOLVED if node.code else Derivation.SOURCE

        def note(key: str, name: str, may_add: bool, standing: Standing, **fields: object) -> None:
            key = key if key in columns else by_name.get(name.lower(), key)
            if key not in columns and may_add:
                columns[key] = Column(key, name, standing=standing, derivation=unknown)
                by_name[name.lower()] = key
            if key in columns:
                used = (
                    {"standing": Standing.USED} if columns[key].standing is Standing.ECHOED else {}
                )
                columns[key] = structs.replace(
                    columns[key], **used, **{k: v for k, v in fields.items() if v}
                )

        for name, kind in node.catalogued:
            standing = Standing.USED if from_sql else Standing.DECLARED
            note(fold(name, True), name, dataset.open or not from_sql, standing, type=kind)
        for column in node.documented:
            key = fold(column.name, column.quoted)
            known = columns.get(by_name.get(column.name.lower(), key))
            note(
                *(key, column.name, dataset.open and "." not in column.name, Standing.USED),
                type="" if known and known.type else column.type,
                description=column.description,
                tags=column.tags,
                attributes={
                    k: v for k, v in (("meta", column.meta), ("owners", column.owners)) if v
                },
            )
        return list(columns.values())

    def _test(self) -> Facts:
        """A test defines nothing. It is kept as what it reads, so that impact can list it."""
        node, fold = self._node, self._rules.columns.key
        used = [(self._name(parent).key, "") for parent in node.parents]
        for relation, expression in node.tested:
            key = self._name(relation).key
            shape = self._schemas.shape(key)
            known = {column.name.lower(): column.key for column in shape.columns} if shape else {}
            words = (
                [expression.strip('"`[]')]
                if re.fullmatch(r'\w+|["`\[].*["`\]]', expression)
                else None
            )
            words = words or [
                word for word in re.findall(r"\w+", expression) if word.lower() in known
            ]
            used += [(key, known.get(word.lower(), fold(word, False))) for word in words]
        if node.code is not None:
            read = self._from_code(node.code)
            used += [
                (edge.source, edge.source_column)
                for edge in read.column_edges
                if edge.via != "star"
            ]
        parents = {key for key, column in used if not column}
        uses = [
            Use("test", node.relation.name, key, column, file=node.file)
            for key, column in dict.fromkeys(used)
            if key in parents
        ]
        return Facts(uses=uses)
