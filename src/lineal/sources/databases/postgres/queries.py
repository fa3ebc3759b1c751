"""The queries on pg_catalog. Each reads one kind of thing for a whole database."""

from lineal.sources.databases.shared.own_queries import marked

# Lineal's own store can be in the same database.
_STORE_SCHEMAS = """SELECT s.oid FROM pg_namespace s JOIN pg_class v ON v.relnamespace = s.oid
    WHERE s.nspname ~ '^lineal_' AND v.relname = 'alembic_version'"""
_USER_SCHEMA = f"""n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    AND n.oid NOT IN ({_STORE_SCHEMAS})"""


def _in_no_extension(catalog: str, alias: str) -> str:
    return f"""NOT EXISTS (SELECT FROM pg_depend e WHERE e.deptype = 'e'
        AND e.classid = '{catalog}'::regclass AND e.objid = {alias}.oid)"""


_KINDS = "('r', 'p', 'v', 'm', 'f')"
_RELATIONS = f"""pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    AND c.relkind IN {_KINDS} AND {_USER_SCHEMA} AND {_in_no_extension("pg_class", "c")}"""


def _role(oid: str) -> str:
    """A role that is itself named PUBLIC keeps its quotes."""
    return f"""coalesce(nullif(pg_get_userbyid({oid})::text, 'PUBLIC'), '"PUBLIC"')"""


_GRANTEE = f"CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE {_role('g.grantee')} END AS grantee"
_GRANTOR = f"""CASE g.grantor WHEN c.relowner THEN '' ELSE {_role("g.grantor")} END AS grantor,
    g.is_grantable AS grantable"""

DATABASES = marked(
    "SELECT datname AS name FROM pg_database WHERE datallowconn AND NOT datistemplate ORDER BY 1"
)
# Since version 16 each membership says whether it inherits, and whether it allows SET ROLE.
MEMBERS = marked(f"""
    SELECT {_role("m.roleid")} AS role_name, {_role("m.member")} AS member_name,
      coalesce((o ->> 'inherit_option')::boolean, r.rolinherit) AS inherits
    FROM pg_auth_members m JOIN pg_roles r ON r.oid = m.member, to_jsonb(m) o
    WHERE r.rolname !~ '^pg_'
      AND ((o ->> 'inherit_option')::boolean OR (o ->> 'set_option')::boolean) IS NOT FALSE""")
GROUPS = marked(f"SELECT {_role('oid')} AS name FROM pg_roles WHERE NOT rolcanlogin ORDER BY 1")
SUPERUSERS = marked(
    f"SELECT {_role('oid')} AS grantee, 'SUPERUSER' AS privilege FROM pg_roles WHERE rolsuper"
)
DEFAULTS = marked(
    "SELECT current_database() AS name, current_setting('search_path') AS search_path"
)
# With no search path, the text of views names every table in full. Their locks are not waited
# for long, since others would queue behind.
SETTINGS = marked("""
    SELECT set_config('search_path', 'pg_catalog', true), set_config('lock_timeout', '30s', true),
      set_config('standard_conforming_strings', 'on', true), set_config('jit', 'off', true)""")

# Measuring a table waits for whoever has it locked, so then the planner's figure does.
RELATIONS = marked(f"""
    SELECT c.oid, n.nspname AS schema, c.relname AS name, c.relkind AS kind,
      pg_get_userbyid(c.relowner) AS owner, d.description AS comment,
      coalesce(nullif(pg_stat_get_live_tuples(c.oid), 0), nullif(c.reltuples, -1)::bigint) AS rows,
      CASE WHEN c.relkind NOT IN ('r', 'm') THEN NULL
        WHEN c.oid IN (SELECT coalesce(relation, 0) FROM pg_locks
          WHERE mode = 'AccessExclusiveLock')
        THEN c.relpages * current_setting('block_size')::bigint
        ELSE pg_total_relation_size(c.oid) END AS bytes
    FROM {_RELATIONS}
    LEFT JOIN pg_description d
      ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
    ORDER BY 2, 3""")
COLUMNS = marked(f"""
    SELECT c.oid, a.attname AS name, format_type(a.atttypid, a.atttypmod) AS type,
      d.description AS comment, pg_get_expr(f.adbin, f.adrelid) AS expression,
      (SELECT option_value FROM pg_options_to_table(a.attfdwoptions)
        WHERE option_name = 'column_name') AS remote_name
    FROM {_RELATIONS}
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_description d
      ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = a.attnum
    LEFT JOIN pg_attrdef f ON f.adrelid = c.oid AND f.adnum = a.attnum AND a.attgenerated <> ''
    ORDER BY c.oid, a.attnum""")


def _names(numbers: str, table: str) -> str:
    return f"""ARRAY(SELECT attname::text FROM unnest({numbers}) WITH ORDINALITY u (attnum, place)
        JOIN pg_attribute USING (attnum) WHERE attrelid = {table} ORDER BY place)"""


# A key to a partitioned table is repeated for each of its partitions.
KEYS = marked(f"""
    SELECT k.conrelid AS oid, k.contype AS kind, {_names("k.conkey", "k.conrelid")} AS columns,
      n.nspname AS schema, c.relname AS name, {_names("k.confkey", "k.confrelid")} AS referenced
    FROM pg_constraint k
    LEFT JOIN pg_class c ON c.oid = k.confrelid LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE k.contype = 'p' OR k.contype = 'f' AND k.conparentid = 0
    ORDER BY k.conname""")
PARENTS = marked(f"""
    SELECT i.inhrelid AS oid, n.nspname AS schema, c.relname AS name
    FROM {_RELATIONS} JOIN pg_inherits i ON i.inhparent = c.oid ORDER BY i.inhseqno""")
DEPENDENCIES = marked(f"""
    SELECT r.ev_class AS oid, n.nspname AS schema, c.relname AS name,
      array_remove(array_agg(DISTINCT a.attname::text), NULL) AS columns
    FROM pg_rewrite r
    JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass
      AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> r.ev_class
    JOIN pg_class c ON c.oid = d.refobjid AND c.relkind IN {_KINDS}
    JOIN pg_namespace n ON n.oid = c.relnamespace AND {_USER_SCHEMA}
    LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = d.refobjsubid AND a.attnum > 0
    WHERE r.ev_type = '1' GROUP BY 1, 2, 3 ORDER BY 2, 3""")
# User mappings, which hold the passwords, are never read.
FOREIGN_TABLES = marked("""
    SELECT t.ftrelid AS oid, s.srvname AS server, w.fdwname AS wrapper,
      (SELECT json_object_agg(option_name, option_value)
        FROM pg_options_to_table(coalesce(s.srvoptions, '{}') || t.ftoptions)
        WHERE option_name IN ('host', 'port', 'dbname', 'schema_name', 'table_name', 'filename')
      ) AS options
    FROM pg_foreign_table t JOIN pg_foreign_server s ON s.oid = t.ftserver
    JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw""")
GRANTS = marked(f"""
    SELECT c.oid, {_GRANTEE}, g.privilege_type AS privilege, '' AS column_name, {_GRANTOR}
    FROM {_RELATIONS}, aclexplode(c.relacl) g WHERE g.grantee <> c.relowner
    UNION ALL
    SELECT a.attrelid, {_GRANTEE}, g.privilege_type, a.attname::text, {_GRANTOR}
    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid, aclexplode(a.attacl) g
    WHERE a.attacl IS NOT NULL AND NOT a.attisdropped""")
CONTAINER_GRANTS = marked(f"""
    SELECT n.nspname::text AS schema, {_GRANTEE}, g.privilege_type AS privilege
    FROM pg_namespace n, aclexplode(coalesce(n.nspacl, acldefault('n', n.nspowner))) g
    WHERE {_USER_SCHEMA}
    UNION ALL
    SELECT '', {_GRANTEE}, g.privilege_type
    FROM pg_database d, aclexplode(coalesce(d.datacl, acldefault('d', d.datdba))) g
    WHERE d.datname = current_database()
    UNION ALL
    SELECT '', {_role("datdba")}, 'DATABASE OWNER'
    FROM pg_database WHERE datname = current_database()""")
VIEW_TEXTS = marked("SELECT oid, pg_get_viewdef(oid) AS sql FROM unnest(%s::oid[]) AS oid")
PROGRAMS = marked(f"""
    SELECT n.nspname AS schema, p.proname AS name,
      CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END AS kind,
      '(' || oidvectortypes(p.proargtypes) || ')' AS signature, pg_get_functiondef(p.oid) AS sql,
      p.oid IN (SELECT tgfoid FROM pg_trigger WHERE coalesce(tgoldtable, tgnewtable) IS NOT NULL)
        AS needs_trigger
    FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
    JOIN pg_language l ON l.oid = p.prolang AND l.lanname NOT IN ('c', 'internal')
    WHERE p.prokind IN ('f', 'p') AND {_USER_SCHEMA} AND {_in_no_extension("pg_proc", "p")}""")
# A partition's copy of its parent's trigger is left out.
TRIGGERS = marked(f"""
    SELECT c.oid, t.tgname AS name, pg_get_triggerdef(t.oid) AS sql
    FROM {_RELATIONS} JOIN pg_trigger t ON t.tgrelid = c.oid
    WHERE NOT t.tgisinternal AND t.tgenabled <> 'D' AND NOT EXISTS (SELECT FROM pg_depend d
      WHERE d.classid = 'pg_trigger'::regclass AND d.objid = t.oid AND d.deptype = 'P')
    UNION ALL
    SELECT c.oid, r.rulename, pg_get_ruledef(r.oid)
    FROM {_RELATIONS} JOIN pg_rewrite r ON r.ev_class = c.oid
    WHERE r.ev_type <> '1' AND r.ev_enabled <> 'D'""")

STATEMENTS_SCHEMA = marked("""
    SELECT extnamespace::regnamespace::text AS schema,
      to_regclass(extnamespace::regnamespace || '.pg_stat_statements_info') IS NOT NULL AS has_info
    FROM pg_extension WHERE extname = 'pg_stat_statements'""")


# What the owner of a store asks of tables with the names of the store's.
_ON_STORE = rf"""(SELECT relowner AS userid,
      '(FROM|INTO|UPDATE|JOIN|COPY|TABLE|ON) \(*"?(' || string_agg(DISTINCT relname, '|') || ')\M'
        AS pattern
    FROM pg_class WHERE relnamespace IN ({_STORE_SCHEMAS}) AND relkind = 'r' AND relname ~ '^\w+$'
    GROUP BY 1) store"""


def statements(schema: str, has_info: bool) -> str:
    """`schema` was quoted by the server. The view's columns depend on its version."""
    reset = f"(SELECT stats_reset FROM {schema}.pg_stat_statements_info)" if has_info else "NULL"
    return marked(f"""
        SELECT s.*, pg_get_userbyid(s.userid) AS rolname, current_database() AS datname,
          {reset} AS stats_reset, statement_timestamp() AS captured_at
        FROM {schema}.pg_stat_statements s LEFT JOIN {_ON_STORE} USING (userid)
        WHERE s.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND s.query ~ store.pattern IS NOT TRUE""")
