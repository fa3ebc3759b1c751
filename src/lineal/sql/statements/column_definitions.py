"""The column list of CREATE TABLE, and one column of ALTER TABLE."""

from typing import NamedTuple

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.naming import dotted
from lineal.sql.passages import NUMBER, STRING
from lineal.sql.query.context import Context
from lineal.sql.statements.names import Name
from lineal.sql.word_sets import word_set

_ALWAYS_CONSTRAINTS = phrases(
    "CONSTRAINT, PRIMARY KEY, FOREIGN KEY, PERIOD FOR, SUPPLEMENTAL LOG, WATERMARK FOR, SCOPE FOR, "
    "UNIQUE KEY, UNIQUE INDEX, FULLTEXT KEY, SPATIAL KEY, UNIQUE CLUSTERED, UNIQUE NONCLUSTERED, "
    "FULLTEXT INDEX, SPATIAL INDEX, UNIQUE NULLS, EXCLUDE USING, UNIQUE CLUSTERED INDEX, "
    "UNIQUE NONCLUSTERED INDEX, UNIQUE USING"
)
# These are also fine names for a column.
_MAYBE_CONSTRAINTS = word_set("UNIQUE CHECK KEY INDEX FULLTEXT SPATIAL EXCLUDE PROJECTION")
_INDEX_KINDS = word_set("CLUSTERED NONCLUSTERED USING UNIQUE")
_PARAMETRIC_TYPES = word_set("NULLABLE LOWCARDINALITY ARRAY MAP TUPLE ROW STRUCT")
_AFTER_TYPE = word_set(
    "NOT NULL DEFAULT UNIQUE REFERENCES CHECK CONSTRAINT COMMENT COLLATE GENERATED AS IDENTITY "
    "AUTO_INCREMENT AUTOINCREMENT ENCODE DISTKEY SORTKEY OPTIONS MATERIALIZED ALIAS CODEC TTL "
    "MASKING MASK TAG FIRST AFTER PERSISTED ROWGUIDCOL SPARSE ON"
) | {"PRIMARY KEY", "CHARACTER SET", "FOREIGN KEY"}


class ColumnDefinition(NamedTuple):
    name: Name
    type: str
    description: str
    formula: Cursor | None
    generated: bool
    # All that follows the type.
    options: Cursor


def is_constraint(item: Cursor) -> bool:
    if item.sees(*_ALWAYS_CONSTRAINTS):
        return True
    probe = item.copy()
    if probe.skip() not in _MAYBE_CONSTRAINTS or probe.word in _PARAMETRIC_TYPES:
        return False
    if probe.word != "(":
        probe.skip()
    if probe.word in _INDEX_KINDS or probe.has("TYPE"):
        return True
    return probe.word == "(" and probe.peek() not in (NUMBER, STRING, "MAX")


def column_definition(ctx: Context, item: Cursor) -> ColumnDefinition:
    at = item.at
    parts = item.name()
    text = dotted(parts)
    name = Name(ctx.fold(text, parts[-1].quoted), text, at)
    end = item.find(_AFTER_TYPE)
    if item.word in ("STRUCT", "ARRAY", "MAP") and item.peek() == "<":
        end = max(index for index in item.positions() if item.words[index] in (">", "<")) + 1
    kind = item.cut(end).text
    is_identity = ctx.session.language.identity_takes_no_value and item.has("IDENTITY")
    if is_identity:
        # As SQL Server shows it. This is how the files that insert into the table learn of it.
        kind += " IDENTITY"
    options = item.after("OPTIONS")
    described = (
        options.group().after("DESCRIPTION =") if options.word == "(" else item.after("COMMENT")
    )
    formula = item.after("AS", "MATERIALIZED", "ALIAS")
    computed = bool(formula) and not formula.sees("IDENTITY", "ROW START", "ROW END")
    generated = computed or is_identity
    expression = (
        formula.cut(formula.find(_AFTER_TYPE | {"STORED", "VIRTUAL"})) if computed else None
    )
    description = described.string() or ""
    return ColumnDefinition(name, kind, description, expression or None, generated, item)
