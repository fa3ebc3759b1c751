"""The queries on information_schema. `%s` takes the names of the databases."""

from lineal.sources.databases.shared.own_queries import marked

READ_ONLY = marked("SET SESSION TRANSACTION READ ONLY")
SERVER = marked("""
    SELECT version() AS version, database() AS name, @@log_output AS log_output,
      @@general_log AS general_log""")
OWN_GRANTS = marked("SHOW GRANTS")
DATABASES = marked("SELECT schema_name AS name FROM information_schema.schemata")

_OF = "table_schema AS db, table_name AS name"
TABLES = marked(f"""
    SELECT {_OF}, table_type, table_comment, table_rows, data_length + index_length AS bytes
    FROM information_schema.tables WHERE table_schema IN %s""")
COLUMNS = marked(f"""
    SELECT {_OF}, ordinal_position, column_name, column_type, column_comment, generation_expression
    FROM information_schema.columns WHERE table_schema IN %s""")
KEYS = marked(f"""
    SELECT {_OF}, constraint_name, ordinal_position, column_name,
      referenced_table_schema AS referenced_schema, referenced_table_name AS referenced_name,
      referenced_column_name AS referenced_column
    FROM information_schema.key_column_usage WHERE table_schema IN %s""")
VIEWS = marked(f"""
    SELECT {_OF}, view_definition FROM information_schema.views WHERE table_schema IN %s""")
# MySQL has it from 8.0.13 on.
VIEW_USAGE = marked("""
    SELECT view_schema AS db, view_name AS name, table_schema, table_name
    FROM information_schema.view_table_usage WHERE view_schema IN %s""")
TABLE_GRANTS = marked(f"""
    SELECT {_OF}, grantee, privilege_type AS privilege
    FROM information_schema.table_privileges WHERE table_schema IN %s""")
COLUMN_GRANTS = marked(f"""
    SELECT {_OF}, grantee, privilege_type AS privilege, column_name
    FROM information_schema.column_privileges WHERE table_schema IN %s""")
DATABASE_GRANTS = marked("""
    SELECT table_schema AS db, grantee, privilege_type AS privilege
    FROM information_schema.schema_privileges""")
SERVER_GRANTS = marked("""
    SELECT grantee, privilege_type AS privilege FROM information_schema.user_privileges
    WHERE privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE', 'SUPER')""")
MYSQL_MEMBERS = marked(
    """SELECT from_user AS role, from_host AS role_host, to_user AS user, to_host AS host
    FROM mysql.role_edges"""
)
MARIADB_MEMBERS = marked("SELECT role, user, host FROM mysql.roles_mapping")
MARIADB_ROLES = marked("SELECT user FROM mysql.user WHERE CAST(is_role AS BINARY) = 'Y'")
# For its roles information_schema adds what they inherit, and omits what they have on the server.
MARIADB_ROLE_READS = marked("""
    SELECT user, '' AS db, '' AS name, '' AS column_name FROM mysql.user
      WHERE CAST(is_role AS BINARY) = 'Y' AND CAST(select_priv AS BINARY) = 'Y'
    UNION ALL SELECT user, db, '', '' FROM mysql.db WHERE host = '' AND select_priv = 'Y'
    UNION ALL SELECT user, db, table_name, '' FROM mysql.tables_priv
      WHERE host = '' AND find_in_set('Select', table_priv)
    UNION ALL SELECT user, db, table_name, column_name FROM mysql.columns_priv
      WHERE host = '' AND find_in_set('Select', column_priv)""")

ROUTINES = marked("""
    SELECT routine_schema AS db, routine_name AS name, routine_type AS kind,
      dtd_identifier AS returns, routine_definition AS body
    FROM information_schema.routines
    WHERE routine_schema IN %s AND routine_type IN ('PROCEDURE', 'FUNCTION')""")
PARAMETERS = marked("""
    SELECT specific_schema AS db, specific_name AS name, routine_type AS kind, ordinal_position,
      parameter_mode, parameter_name, dtd_identifier
    FROM information_schema.parameters WHERE specific_schema IN %s AND ordinal_position > 0""")
TRIGGERS = marked("""
    SELECT trigger_schema AS db, trigger_name AS name, 'TRIGGER' AS kind, action_timing,
      event_manipulation, event_object_table, action_statement AS body
    FROM information_schema.triggers WHERE trigger_schema IN %s""")


def log_rows(table: str, clock: str, columns: str) -> str:
    """In the order of writing, since the table is a file. `%s` is a time in microseconds.

    A connection logs in its own time zone, so a row can seem to lie in the future.
    """
    at = f"CAST(unix_timestamp(l.{clock}) * 1000000 AS UNSIGNED)"
    return marked(f"""
        SELECT {at} AS {clock}, user_host, thread_id, {columns} FROM mysql.{table} l
        WHERE {at} > %s AND l.{clock} <= now(6)""")


GENERAL_LOG = log_rows("general_log", "event_time", "command_type, argument")
SLOW_LOG = log_rows("slow_log", "start_time", "db, query_time, rows_sent, sql_text")
