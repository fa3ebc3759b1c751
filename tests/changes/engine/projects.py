"""Seeded projects, each with a change to it."""

import re
from dataclasses import dataclass, field
from random import Random

from tests.changes.engine.drafts import TYPES, Column, Draft, Relation
from tests.changes.engine.expressions import VALUES, Scope
from tests.changes.engine.queries import Statement

RESPELLINGS = {
    "reformat": lambda sql: re.sub(r" (from|where|group by|on) ", r"\n\t\1\n  ", sql) + "\n\n",
    "comments": lambda sql: "-- drop table it; 'soon\n" + sql.replace("select", "select /* , */"),
    "letter_case": lambda sql: re.sub(r"('[^']*')|\w+", lambda m: m[1] or m[0].upper(), sql),
}
RENAMES = {
    "rename_alias": "x",
    "rename_cte": "cte",
    "rename_column_followed": "c",
    "rename_view_followed": "v",
}
HARMLESS = [*RESPELLINGS, *RENAMES, "parentheses", "extract_cte"]
KINDS = [
    *HARMLESS,
    *("add_column", "drop_column", "drop_column_followed", "rename_column", "reorder_columns"),
    *("retype_column", "widen_column", "ambiguous_column", "shadowing_column", "natural_key"),
    *("expression", "constant", "literal_case", "cast", "needed_parentheses", "aggregate"),
    *("other_column", "other_side", "typo", "filter", "add_or_remove_filter", "subquery"),
    *("join_type", "join_key", "join_condition", "grouping", "having", "distinct", "union_kind"),
    *("window_order", "window_partition", "window_frame", "qualify", "limit", "star_exclude"),
    *("star_replace", "drop_view", "rename_view", "update", "delete", "merge", "two_changes"),
    *("swap_branches", "swap_join_sides", "swap_names", "swap_statements", "other_table"),
    *("only_aggregate", "rollup", "add_unnest", "add_read_column"),
]
_RETYPED = {
    "i": ("varchar", "bigint"),
    "n": ("integer", "decimal(14, 2)"),
    "s": ("varchar", "text"),
}


@dataclass
class Case:
    """Each file builds the dataset that it is named after. `renames` maps old names to new."""

    seed: int
    kind: str
    dialect: str
    before: dict
    after: dict
    renames: dict = field(default_factory=dict)


def generate(seed):
    kind = KINDS[seed % len(KINDS)]
    for attempt in range(200):
        random = Random(f"{seed}.{attempt}")
        draft = project(random, "postgres" if random.random() < 0.25 else "duckdb")
        case = Case(seed, kind, draft.dialect, draft.written({}), {})
        case.after = _changed(draft, case)
        if case.after != case.before:
            return case
    raise AssertionError(f"No project offers the change {kind}.")


def project(random, dialect):
    draft = Draft(random, dialect)
    for _ in range(3):
        _add(draft, *_source_table(draft))
        draft.tables.append(draft.relations[-1])
    for _ in range(random.randint(4, 6)):
        _add(draft, *(_filled_table if draft.chance(0.3) else _view)(draft))
    return draft


def _add(draft, relation, sql):
    draft.files[f"{len(draft.files):02}_{relation.sql}.sql"] = sql
    draft.relations.append(relation)


def _table(draft, name, columns):
    items = []
    for column in columns[1:]:
        other, wider = _RETYPED[column.type]
        kind = draft.slot(TYPES[column.type], retype_column=other, widen_column=wider)
        spelt = draft.slot(column.name, rename_column=f"{column.name}_new")
        items.append((f"{spelt} {kind}", column.name))
    tail = draft.slot(add_column=f", {draft.name('c')} integer")
    sql = f"create table {name} ({columns[0].name} integer{draft.listed(items)}{tail});\n"
    return Relation(name, columns, tail, ", {} integer"), sql


def _source_table(draft):
    columns = [Column("k", "i"), *(Column(draft.name("c"), kind) for kind in "insi")]
    return _table(draft, draft.name("raw"), columns)


def _view(draft):
    query, kind = Statement(draft).whole(), draft.random.choice(["view", "view", "table"])
    name = draft.name(kind[0])
    sql = f"create {kind} {draft.slot(name, rename_view=f'{name}_new')} as {query.sql};\n"
    return Relation(name, query.columns, query.tail), draft.slot(sql, drop_view="")


def _filled_table(draft):
    query, name = Statement(draft).whole(), draft.name("t")
    columns = [Column("k", "i"), *(Column(draft.name("c"), c.type) for c in query.columns[1:])]
    table, sql = _table(draft, name, columns)
    names = f" ({', '.join(table.names)})" * draft.chance(0.3)
    sql += f"insert into {name}{names} {query.sql};\n"
    scope, column = Scope(draft, {name: table}), columns[-1]
    value = scope.one_of(VALUES[column.type])
    inner, source, _ = scope.lookup()
    [(alias, relation)] = inner.relations.items()
    grouped = f"select {alias}.{relation.names[0]} as mk, max({inner.pick(column.type)}) as mv"
    statements = {
        "update": f"update {name} set {column.name} = {value} where {scope.condition()};\n",
        "delete": f"delete from {name} where {scope.condition()};\n",
        "merge": f"merge into {name} using ({grouped} from {source} group by 1) m "
        f"on {name}.k = m.mk when matched then update set {column.name} = m.mv"
        + draft.optional("merge", " when not matched then insert (k) values (m.mk)", 0.5)
        + ";\n",
    }
    slots = [draft.optional(*each, 0.4) for each in statements.items()]
    draft.offer_swaps("swap_statements", slots)
    return table, sql + "".join(slots)


def _changed(draft, case):
    random, kind = draft.random, case.kind
    if kind in RESPELLINGS:
        return {name: RESPELLINGS[kind](sql) for name, sql in case.before.items()}
    if kind in RENAMES:
        names = re.findall(rf"\b{RENAMES[kind]}\d+\b", "".join(case.before.values()))
        old = random.choice(names or ["nothing"])
        case.renames[old] = new = f"{old}_new"
        return {name: re.sub(rf"\b{old}\b", new, sql) for name, sql in case.before.items()}
    if kind == "drop_column_followed":
        return draft.written(_dropped_with_readers(draft))
    kinds = random.sample(sorted(draft.edits), 2) if kind == "two_changes" else [kind]
    edit = {}
    for each in kinds:
        # An early edit has more built on it.
        edits = draft.edits[each][: max(3, len(draft.edits[each]) // 2)]
        shuffled = random.sample(edits, len(edits))
        edit |= next((e for e in shuffled if draft.written(e) != case.before), {})
    return {name: sql for name, sql in draft.written(edit).items() if sql}


def _dropped_with_readers(draft):
    """Select lists follow. A filter or a join that names the column does not."""
    gone, edit = {draft.random.choice(list(draft.items.values()))}, {}
    for slot, name in draft.items.items():
        if gone & set(re.findall(r"\w+", draft.filled(slot, {}))):
            gone.add(name)
            edit[slot] = ""
    return edit
