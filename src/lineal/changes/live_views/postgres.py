"""PostgreSQL: replacing a view resets its options, and dropping it takes all that hangs on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lineal.changes import ddl
from lineal.changes.live_views.replacing import Live
from lineal.connections.address import Address
from lineal.connections.databases import Database
from lineal.sources.databases.metastore.backends import without_own_options
from lineal.sources.databases.objects import Relation
from lineal.sources.databases.postgres import queries
from lineal.sources.databases.postgres.connection import connected
from lineal.sources.databases.shared.own_queries import marked

_VIEW = marked("""
    SELECT oid, coalesce(pg_get_viewdef(oid), '') AS sql,
      array_to_string(reloptions, ', ') AS options
    FROM pg_class WHERE oid = to_regclass(%s)""")
_DEPENDENTS = marked("""
    SELECT DISTINCT coalesce(r.ev_class::regclass::text,
      pg_describe_object(d.classid, d.objid, 0)) AS name
    FROM pg_depend d
    LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    WHERE d.deptype = 'n' AND d.refclassid = 'pg_class'::regclass AND d.refobjid = %(oid)s
      AND r.ev_class IS DISTINCT FROM %(oid)s ORDER BY 1""")
_GRANTEE = "CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END"
_GRANT = f"""' ON ' || v.name || ' TO ' || {_GRANTEE}
      || CASE WHEN g.is_grantable THEN ' WITH GRANT OPTION' ELSE '' END"""
# Default privileges would give the new view grants that the old one may not have had.
_BELONGINGS = marked(f"""
    WITH v AS (SELECT *, oid::regclass::text AS name FROM pg_class WHERE oid = %(oid)s),
    a AS (SELECT *, quote_ident(attname) AS col FROM pg_attribute
      WHERE attrelid = %(oid)s AND attname = ANY(%(columns)s))
    SELECT 1 AS step, 'REVOKE ALL ON ' || v.name || ' FROM ' || {_GRANTEE} AS sql
    FROM v, pg_default_acl d, aclexplode(d.defaclacl) g
    WHERE d.defaclobjtype = 'r' AND d.defaclnamespace IN (0, v.relnamespace)
      AND pg_get_userbyid(d.defaclrole) = current_user AND g.grantee <> d.defaclrole
    UNION SELECT 2, 'GRANT ' || g.privilege_type || {_GRANT}
    FROM v, aclexplode(v.relacl) g WHERE g.grantee <> v.relowner
    UNION SELECT 2, 'GRANT ' || g.privilege_type || ' (' || a.col || ')' || {_GRANT}
    FROM v, a, aclexplode(a.attacl) g
    UNION SELECT 3, 'COMMENT ON VIEW ' || name || ' IS '
      || quote_literal(obj_description(oid, 'pg_class')) FROM v
    UNION SELECT 3, 'COMMENT ON COLUMN ' || v.name || '.' || a.col || ' IS '
      || quote_literal(col_description(v.oid, a.attnum)) FROM v, a
    UNION SELECT 4, 'ALTER VIEW ' || v.name || ' ALTER ' || a.col || ' SET DEFAULT '
      || pg_get_expr(f.adbin, f.adrelid)
    FROM v, a, pg_attrdef f WHERE f.adrelid = v.oid AND f.adnum = a.attnum
    UNION SELECT 4, pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = %(oid)s
    UNION SELECT 4, rtrim(pg_get_ruledef(oid), ';') FROM pg_rewrite
    WHERE ev_class = %(oid)s AND rulename <> '_RETURN'
    UNION SELECT 5, 'ALTER VIEW ' || name || ' OWNER TO ' || relowner::regrole::text FROM v
    ORDER BY 1, 2""")


@contextmanager
def opened(address: Address, root: Path, view: Relation, writing: bool) -> Iterator[Database]:
    with connected(without_own_options(address), view.name[0]) as database:
        database.connection.read_only = not writing
        database.all(queries.SETTINGS)
        yield database


def inspect(database: Database, now: Relation | None, wanted: Relation) -> Live:
    name = ddl.name_of(wanted, "postgres")
    view = next(iter(database.all(_VIEW, [name])), None)
    if view is None:
        return Live(None, ddl.view_statements("postgres", None, wanted))
    options = f" WITH ({view['options']})" if view["options"] else ""
    create = ddl.creation(wanted, "postgres", options)
    if not ddl.is_recreated("postgres", now, wanted):
        return Live(view["sql"], ddl.replacing(create, name, "postgres"))
    asked = {"oid": view["oid"], "columns": [column.name for column in wanted.columns]}
    kept = [row["sql"] for row in database.rows(_BELONGINGS, asked) if row["sql"]]
    dependents = ", ".join(row["name"] for row in database.rows(_DEPENDENTS, asked))
    obstacle = dependents and (
        f"PostgreSQL must drop {name} to change its columns, and these depend on it: {dependents}. "
        "Drop them, run the DDL and create them again, in one transaction."
    )
    return Live(view["sql"], [f"DROP VIEW {name}", create, *kept], obstacle)
